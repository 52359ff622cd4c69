/* The runs in MLflow's SQLite store. Each table is read once from start to end, and the points are sorted
 * here: older stores have no index by run, and a query that sorts would keep a job from writing while it
 * lasts. */
#include <float.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/sorter.h"
#include "record/foreign.h"
#include "source/mlflow.h"
#include "tracker/database.h"

struct run {
	struct tfev_mlflow_about about;
	struct tfev_tracker_run out;
};

struct point {
	double time, value;
	uint64_t position; /* Among the rows. */
};

struct reader {
	struct tfev_mlflow *mlflow;
	struct tfev_map experiments; /* From IDs to struct experiment. */
	struct tfev_map runs;        /* From IDs to struct run, without the deleted ones. */
	struct run *run;             /* That of the last row. */
	struct tfev_buf id;

	TFEV_VEC(void *) series; /* The handles, by their group in the sorter. */
	struct tfev_sorter sorter;
	uint64_t rows;

	/* The sorted points that have one series and step. */
	struct tfev_sort_key tie;
	TFEV_VEC(struct point) tied;
};

struct experiment {
	struct tfev_str name;
	bool is_deleted;
};

/* An experiment's ID is a number in some tables and text in others. */
static enum tfev_status read_id(struct reader *reader, const struct tfev_database_cell *cell,
                                struct tfev_str *id, struct tfev_error *err)
{
	reader->id.size = 0;
	if (cell->type == TFEV_DATABASE_INTEGER)
		tfev_buf_printf(&reader->id, "%" PRId64, cell->integer);
	tfev_buf_add(&reader->id, cell->text);
	*id = tfev_buf_str(&reader->id);
	return tfev_buf_status(&reader->id, err);
}

static const struct tfev_database_table experiments = {
	"experiments", {"experiment_id", "name", "lifecycle_stage"}, 2};

static enum tfev_status see_experiment(void *context, const struct tfev_database_cell *cells,
                                       struct tfev_error *err)
{
	struct reader *reader = context;
	struct tfev_str id;

	TFEV_TRY(read_id(reader, &cells[0], &id, err));

	struct experiment *experiment = tfev_map_put(&reader->experiments, id, sizeof *experiment);

	if (!experiment)
		return tfev_no_memory(err);
	*experiment = (struct experiment){cells[1].text, tfev_str_is(cells[2].text, TFEV_MLFLOW_DELETED)};
	return tfev_arena_keep(&reader->experiments.arena, &experiment->name, err);
}

static const struct tfev_database_table runs = {
	"runs", {"run_uuid", "experiment_id", "name", "start_time", "lifecycle_stage"}, 2};

static enum tfev_status see_run(void *context, const struct tfev_database_cell *cells, struct tfev_error *err)
{
	struct reader *reader = context;
	struct tfev_mlflow_about about = {
		.id = cells[0].text, .name = cells[2].text, .start_time = cells[3].real / 1000};

	TFEV_TRY(read_id(reader, &cells[1], &about.experiment, err));

	const struct experiment *experiment = tfev_map_find(&reader->experiments, about.experiment);

	if ((experiment && experiment->is_deleted) || tfev_str_is(cells[4].text, TFEV_MLFLOW_DELETED))
		return TFEV_OK;
	if (about.id.size == 0)
		return tfev_fail(err, TFEV_INVALID, "the run has no ID");
	if (experiment)
		about.experiment = experiment->name;
	TFEV_TRY(tfev_arena_keep(&reader->runs.arena, &about.id, err));
	TFEV_TRY(tfev_arena_keep(&reader->runs.arena, &about.name, err));
	TFEV_TRY(tfev_arena_keep(&reader->runs.arena, &about.experiment, err));

	struct run *run = tfev_map_put(&reader->runs, about.id, sizeof *run);

	if (!run)
		return tfev_no_memory(err);
	run->about = about;
	return TFEV_OK;
}

/* NULL for a run that is deleted, or that began after the table of runs was read. */
static struct run *find_run(struct reader *reader, struct tfev_str id)
{
	if (!reader->run || !tfev_str_equal(id, reader->run->about.id))
		reader->run = tfev_map_find(&reader->runs, id);
	return reader->run;
}

static const struct tfev_database_table tags = {"tags", {"run_uuid", "key", "value"}, 3};

static enum tfev_status see_tag(void *context, const struct tfev_database_cell *cells, struct tfev_error *err)
{
	struct reader *reader = context;
	struct run *run = find_run(reader, cells[0].text);

	if (!run || !tfev_str_is(cells[1].text, TFEV_MLFLOW_NAME_TAG) || cells[2].text.size == 0)
		return TFEV_OK;
	run->about.name = cells[2].text;
	return tfev_arena_keep(&reader->runs.arena, &run->about.name, err);
}

static const struct tfev_database_table params = {"params", {"run_uuid", "key", "value"}, 3};

static enum tfev_status see_param(void *context, const struct tfev_database_cell *cells,
                                  struct tfev_error *err)
{
	struct run *run = find_run(context, cells[0].text);

	return run ? tfev_mlflow_add_param(&run->about, cells[1].text, cells[2].text, err) : TFEV_OK;
}

static enum tfev_status give_point(const struct reader *reader, void *series, int64_t step,
                                   struct point point, struct tfev_error *err)
{
	const struct tfev_consumer *consumer = reader->mlflow->consumer;
	struct tfev_number value = tfev_double(point.value);

	return consumer->add_block(consumer->context,
	                           &(struct tfev_block){&series, 1, {1, &step, &point.time, &value}}, err);
}

static const struct tfev_database_table metrics = {
	"metrics", {"run_uuid", "key", "value", "timestamp", "step", "is_nan"}, 4};

/* MLflow stores a NaN as 0 with a flag, and an infinity as the largest double. */
static double value_of(const struct tfev_database_cell *value, const struct tfev_database_cell *is_nan)
{
	if (is_nan->integer)
		return NAN;
	return fabs(value->real) == DBL_MAX ? copysign(INFINITY, value->real) : value->real;
}

static enum tfev_status see_metric(void *context, const struct tfev_database_cell *cells,
                                   struct tfev_error *err)
{
	struct reader *reader = context;
	struct run *run = find_run(reader, cells[0].text);
	struct point point = {cells[3].real / 1000, value_of(&cells[2], &cells[5]), reader->rows++};
	struct tfev_tracker_series *series;

	if (!run || !run->out.is_wanted)
		return TFEV_OK;
	if (cells[2].type == TFEV_DATABASE_TEXT || cells[3].type == TFEV_DATABASE_TEXT ||
	    (cells[4].type != TFEV_DATABASE_INTEGER && cells[4].type != TFEV_DATABASE_NULL))
		return tfev_fail(err, TFEV_INVALID, "the value or the time is no number, or the step no integer");
	TFEV_TRY(tfev_tracker_run_series(&run->out, cells[1].text, &series, err));
	if (!series->is_wanted)
		return TFEV_OK;
	if (!series->handle) {
		series->number = (int64_t)reader->series.count;
		TFEV_TRY(tfev_tracker_series_open(&run->out, series, TFEV_SCALAR, err));
		TFEV_TRY(TFEV_APPEND(reader->series, series->handle, err));
	}

	/* What is added to a store that is followed must come after what it held. */
	if (reader->mlflow->source->options->is_followed)
		return give_point(reader, series->handle, cells[4].integer, point, err);
	return tfev_sorter_add(&reader->sorter,
	                       (struct tfev_sort_key){cells[4].integer, .group = (uint32_t)series->number},
	                       (struct tfev_str){(const char *)&point, sizeof point}, err);
}

static int compare_points(const void *left, const void *right)
{
	const struct point *a = left;
	const struct point *b = right;
	int order = TFEV_ORDER(fmax(a->time, -INFINITY), fmax(b->time, -INFINITY)); /* A NaN goes first. */

	return order ? order : TFEV_ORDER(a->position, b->position);
}

static enum tfev_status give_tied(struct reader *reader, struct tfev_error *err)
{
	if (reader->tied.count > 1)
		TFEV_SORT(reader->tied, compare_points);
	for (size_t i = 0; i < reader->tied.count; i++)
		TFEV_TRY(give_point(reader, reader->series.items[reader->tie.group], reader->tie.number,
		                    reader->tied.items[i], err));
	reader->tied.count = 0;
	return TFEV_OK;
}

static enum tfev_status see_sorted(void *context, struct tfev_sort_key key, struct tfev_str data,
                                   struct tfev_error *err)
{
	struct reader *reader = context;
	struct point point;

	if (key.group != reader->tie.group || key.number != reader->tie.number)
		TFEV_TRY(give_tied(reader, err));
	reader->tie = key;
	memcpy(&point, data.data, sizeof point);
	return TFEV_APPEND(reader->tied, point, err);
}

static enum tfev_status read_tables(struct reader *reader, struct tfev_database *database,
                                    struct tfev_error *err)
{
	TFEV_TRY(tfev_database_each_row(database, &experiments, see_experiment, reader, err));
	TFEV_TRY(tfev_database_each_row(database, &runs, see_run, reader, err));
	TFEV_TRY(tfev_database_each_row(database, &tags, see_tag, reader, err));
	TFEV_TRY(tfev_database_each_row(database, &params, see_param, reader, err));
	for (size_t i = 0; i < reader->runs.count; i++) {
		struct run *run = reader->runs.items[i].value;

		TFEV_TRY(tfev_mlflow_open_run(reader->mlflow, &run->about, &run->out, err));
		tfev_map_free(&run->about.hparams);
	}
	return tfev_database_each_row(database, &metrics, see_metric, reader, err);
}

/* An open database, and the files that it is read from. */
struct store {
	struct tfev_database database;
	struct tfev_stream stream, journals[TFEV_JOURNAL_KINDS];
	char journal_paths[TFEV_JOURNAL_KINDS][PATH_MAX];
};

/* Gives TFEV_END if there is no such journal. That of NAME.gz is NAME-wal.gz, or else NAME-wal. */
static enum tfev_status open_journal(const struct tfev_source *source, const struct tfev_tracker_file *file,
                                     struct store *store, size_t kind, struct tfev_error *err)
{
	struct tfev_stream *journal = &store->journals[kind];
	char *path = store->journal_paths[kind];
	int size = (int)tfev_path_drop_compression(tfev_str(file->path)).size;

	TFEV_TRY(tfev_path_format(path, err, "%.*s%s%s", size, file->path, tfev_journal_endings[kind],
	                          file->path + size));

	enum tfev_status status = tfev_tracker_companion_open(source, file->holder, path, journal, err);

	if (status != TFEV_END)
		return status == TFEV_OK ? tfev_stream_inflate_if_compressed(journal, err) : status;

	/* Beside a backup, NAME-wal belongs to NAME itself. */
	TFEV_TRY(tfev_path_format(path, err, "%.*s", size, file->path));
	if (tfev_tracker_find_file(source, path) || tfev_is_regular_file(path))
		return TFEV_END;
	TFEV_TRY(tfev_path_format(path, err, "%.*s%s", size, file->path, tfev_journal_endings[kind]));
	return tfev_tracker_companion_open(source, file->holder, path, journal, err);
}

static enum tfev_status open_store(const struct tfev_source *source, const struct tfev_tracker_file *file,
                                   struct store *store, struct tfev_error *err)
{
	struct tfev_str start;

	TFEV_TRY(tfev_tracker_file_open(file, &store->stream, err));
	TFEV_TRY(tfev_stream_peek(&store->stream, TFEV_FOREIGN_START, &start, err));
	if (!store->stream.inflater)
		TFEV_TRY(tfev_refuse_foreign(start, file->path, err));

	/* SQLite finds the journals by itself only where it can open the file. */
	if (store->stream.inflater)
		store->stream.path = NULL;
	for (size_t kind = 0; !store->stream.path && kind < TFEV_JOURNAL_KINDS; kind++)
		TFEV_TRY(tfev_end_is_ok(open_journal(source, file, store, kind, err)));
	return tfev_database_open(&store->database, &store->stream, store->journals, err);
}

static enum tfev_status read_store(struct reader *reader, const struct tfev_tracker_file *file,
                                   struct tfev_error *err)
{
	struct store store = {0};
	enum tfev_status status = open_store(reader->mlflow->source, file, &store, err);

	if (status == TFEV_OK)
		status = read_tables(reader, &store.database, err);
	tfev_database_close(&store.database);
	tfev_stream_close(&store.stream);
	for (size_t kind = 0; kind < TFEV_JOURNAL_KINDS; kind++)
		tfev_stream_close(&store.journals[kind]);
	TFEV_TRY(status);
	TFEV_TRY(tfev_sorter_drain(&reader->sorter, see_sorted, reader, err));
	return give_tied(reader, err);
}

/* In WAL mode a commit is written to the "-wal" file, and readers see it only later, when the "-shm" file
 * lists it. The database itself stays as it is. */
static enum tfev_status find_news(const struct tfev_consumer *consumer, const struct tfev_tracker_file *file,
                                  bool *has_news, struct tfev_error *err)
{
	static const char *const endings[] = {"-wal", "-shm"};
	char real_path[PATH_MAX], side_file[PATH_MAX];
	const char *path = realpath(file->path, real_path) ? real_path : file->path;

	for (size_t i = 0; i < TFEV_COUNT(endings); i++) {
		TFEV_TRY(tfev_path_format(side_file, err, "%s%s", path, endings[i]));
		TFEV_TRY(tfev_tracker_find_news(consumer, side_file, UINT64_MAX, has_news, err));
	}
	return tfev_tracker_find_news(consumer, file->path, file->size, has_news, err);
}

enum tfev_status tfev_mlflow_read_database(struct tfev_mlflow *mlflow, const struct tfev_tracker_file *file,
                                           struct tfev_error *err)
{
	struct reader reader = {.mlflow = mlflow};
	bool has_news = false;

	TFEV_TRY(find_news(mlflow->consumer, file, &has_news, err));

	/* MLflow makes the file before its tables. */
	enum tfev_status status = has_news && file->size ? read_store(&reader, file, err) : TFEV_OK;

	for (size_t i = 0; i < reader.runs.count; i++) {
		struct run *run = reader.runs.items[i].value;

		tfev_map_free(&run->about.hparams);
		tfev_tracker_run_free(&run->out);
	}
	tfev_map_free(&reader.experiments);
	tfev_map_free(&reader.runs);
	tfev_buf_free(&reader.id);
	tfev_sorter_free(&reader.sorter);
	free(reader.series.items);
	free(reader.tied.items);
	return status;
}
