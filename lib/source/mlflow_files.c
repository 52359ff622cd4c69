/* A run in MLflow's file store:
 *
 *     EXPERIMENT/meta.yaml
 *     EXPERIMENT/RUN/meta.yaml
 *     EXPERIMENT/RUN/metrics/KEY    a line for each point
 *     EXPERIMENT/RUN/params/KEY     the value
 *     EXPERIMENT/RUN/tags/KEY       the value
 *
 * A slash in a key makes a subdirectory. */
#include <errno.h>

#include "base/directory.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/parse.h"
#include "source/mlflow.h"
#include "tracker/database.h"
#include "tracker/mlflow_text.h"

#define ID_SIZE 32
#define READ_SIZE (64 * TFEV_KIB)
#define BATCH_SIZE 256

struct reader {
	struct tfev_mlflow *mlflow;
	bool is_in_archive;            /* The run's files are then among those of the source. */
	char directory[PATH_MAX];      /* The run's, as the user would name it. */
	char real_directory[PATH_MAX]; /* The same without links and dots. */
	struct tfev_mlflow_about about;
	struct tfev_tracker_run run;
	struct tfev_buf text, value;
	struct tfev_words paths;
	struct tfev_arena arena;
};

/* A metric's file while it is being read. */
struct metric {
	const char *path;
	struct tfev_tracker_series *series;
	uint64_t offset;           /* Of the next line. */
	struct tfev_damage damage; /* The bad lines just before that one. Empty if there are none. */
	struct tfev_batch batch;
	struct tfev_sample room[BATCH_SIZE];
};

static bool is_id(struct tfev_str name)
{
	for (size_t i = 0; i < name.size; i++)
		if (!tfev_str_has(TFEV_STR("0123456789abcdef"), name.data[i]))
			return false;
	return name.size == ID_SIZE;
}

static bool is_journal(struct tfev_str name)
{
	name = tfev_path_drop_compression(name);
	for (size_t i = 0; i < TFEV_JOURNAL_KINDS; i++)
		if (tfev_str_ends(name, tfev_journal_endings[i]))
			return tfev_is_mlflow_name(tfev_str_head(name, name.size - strlen(tfev_journal_endings[i])));
	return false;
}

bool tfev_holds_mlflow_companions(struct tfev_str parent, struct tfev_str name)
{
	if (is_journal(name))
		return true;
	return (tfev_str_is(name, "metrics") || tfev_str_is(name, "params") || tfev_str_is(name, "tags")) &&
	       is_id(parent);
}

static bool has_directory_beside(const char *file, const char *name)
{
	struct tfev_str parent = tfev_path_parent(tfev_str(file));
	char path[PATH_MAX];
	struct tfev_error ignored; /* No directory has a path that is too long. */
	struct stat info;

	return tfev_path_format(path, &ignored, "%.*s/%s", (int)parent.size, parent.data, name) == TFEV_OK &&
	       stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Whether the directory that holds the file is named as a run's. */
static bool lies_below_id(const struct tfev_tracker_file *file)
{
	char directory[PATH_MAX], real_directory[PATH_MAX];
	struct tfev_error ignored; /* The parent's path is the shorter one. */

	if (is_id(tfev_path_base(tfev_path_parent(tfev_str(file->path)))))
		return true;
	return !file->holder && tfev_path_copy_parent(directory, file->path, &ignored) == TFEV_OK &&
	       realpath(directory, real_directory) && is_id(tfev_path_base(tfev_str(real_directory)));
}

bool tfev_mlflow_is_in_run(const struct tfev_tracker_file *meta)
{
	if (lies_below_id(meta))
		return true;

	/* A run may have been copied under another name. */
	return !meta->holder && has_directory_beside(meta->path, "metrics") &&
	       (has_directory_beside(meta->path, "params") || has_directory_beside(meta->path, "tags"));
}

bool tfev_is_mlflow_run_directory(const struct tfev_tracker_file *directory)
{
	return tfev_str_is(tfev_path_base(tfev_str(directory->path)), "metrics") && lies_below_id(directory);
}

/* Gives TFEV_END if there is no regular file at the path. Close the stream even after a failure. */
static enum tfev_status open_file(const struct reader *reader, const char *path, struct tfev_stream *stream,
                                  struct tfev_error *err)
{
	return tfev_tracker_companion_open(reader->mlflow->source, reader->is_in_archive, path, stream, err);
}

/* Puts a small file into reader->text. One that is absent is empty. */
static enum tfev_status read_file(struct reader *reader, const char *path, struct tfev_error *err)
{
	struct tfev_stream stream;
	enum tfev_status status = open_file(reader, path, &stream, err);

	reader->text.size = 0;
	if (status == TFEV_OK)
		status = tfev_stream_read_all(&stream, &reader->text, err);
	tfev_stream_close(&stream);
	return tfev_end_is_ok(status);
}

static enum tfev_status read_below(struct reader *reader, struct tfev_str directory, const char *name,
                                   struct tfev_error *err)
{
	char path[PATH_MAX];

	TFEV_TRY(tfev_path_format(path, err, "%.*s/%s", (int)directory.size, directory.data, name));
	return read_file(reader, path, err);
}

static bool is_of_desktop(struct tfev_str name)
{
	return tfev_str_is(name, ".DS_Store") || tfev_str_starts(name, "._");
}

struct listing {
	struct reader *reader;
	const char *directory;
};

static enum tfev_status list_entry(const void *context, int directory, const char *name,
                                   struct tfev_error *err)
{
	const struct listing *listing = context;
	struct reader *reader = listing->reader;
	char path[PATH_MAX];
	struct stat info;

	if (is_of_desktop(tfev_str(name)))
		return TFEV_OK;
	TFEV_TRY(tfev_path_format(path, err, "%s/%s", listing->directory, name));

	/* A circle of links ends in a path that has too many of them. */
	if (stat(path, &info) != 0)
		return tfev_fail_errno(err, "%s", path);
	if (S_ISDIR(info.st_mode))
		return tfev_each_entry(path, list_entry, &(struct listing){reader, path}, err);
	if (!S_ISREG(info.st_mode)) {
		tfev_note(reader->mlflow->source->env, "%s: skipped: not a regular file", path);
		return TFEV_OK;
	}

	const char *copy = tfev_arena_copy(&reader->arena, tfev_str(path));

	if (!copy)
		return tfev_no_memory(err);
	return TFEV_APPEND(reader->paths, copy, err);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Fills reader->paths with the files below one of the run's subdirectories, in order. */
static enum tfev_status list_files(struct reader *reader, const char *subdirectory, struct tfev_error *err)
{
	const struct tfev_source *source = reader->mlflow->source;
	char top[PATH_MAX];

	reader->paths.count = 0;
	TFEV_TRY(tfev_path_format(top, err, "%s/%s%s", reader->directory, subdirectory,
	                          reader->is_in_archive ? "/" : ""));
	if (reader->is_in_archive) {
		for (size_t i = tfev_tracker_search_files(source, top);
		     i < source->file_count && tfev_str_starts(tfev_str(source->files[i].path), top); i++)
			if (!source->files[i].is_directory &&
			    !is_of_desktop(tfev_path_base(tfev_str(source->files[i].path))))
				TFEV_TRY(TFEV_APPEND(reader->paths, source->files[i].path, err));
		return TFEV_OK;
	}
	TFEV_TRY(tfev_each_entry(top, list_entry, &(struct listing){reader, top}, err));
	TFEV_SORT(reader->paths, compare_paths);
	return TFEV_OK;
}

/* reader->text as a param or a tag. The first versions of MLflow ended those with a newline. */
static struct tfev_str stored_value(const struct reader *reader)
{
	struct tfev_str value = tfev_buf_str(&reader->text);

	value.size -= tfev_str_ends(value, "\n");
	return value;
}

/* Sets *value from the YAML in reader->text, unless the key is absent or empty there. */
static enum tfev_status take_value(struct reader *reader, const char *key, struct tfev_str *value,
                                   struct tfev_error *err)
{
	tfev_mlflow_meta_value(tfev_buf_str(&reader->text), key, &reader->value);
	TFEV_TRY(tfev_buf_status(&reader->value, err));
	if (reader->value.size == 0)
		return TFEV_OK;
	*value = tfev_buf_str(&reader->value);
	return tfev_arena_keep(&reader->arena, value, err);
}

/* Gives TFEV_END if the YAML in reader->text is that of something deleted. */
static enum tfev_status check_stage(struct reader *reader, struct tfev_error *err)
{
	struct tfev_str stage = {0};

	TFEV_TRY(take_value(reader, "lifecycle_stage", &stage, err));
	return tfev_str_is(stage, TFEV_MLFLOW_DELETED) ? TFEV_END : TFEV_OK;
}

static bool is_in_trash(const struct reader *reader)
{
	struct tfev_str experiment = tfev_path_parent(tfev_str(reader->real_directory));

	return tfev_str_is(tfev_path_base(experiment), ".trash") ||
	       tfev_str_is(tfev_path_base(tfev_path_parent(experiment)), ".trash");
}

/* Gives TFEV_END if the run is deleted, or is something else, such as a dataset or a logged model. */
static enum tfev_status read_run_meta(struct reader *reader, struct tfev_error *err)
{
	struct tfev_mlflow_about *about = &reader->about;
	struct tfev_str name = tfev_path_base(tfev_str(reader->real_directory));
	struct tfev_str start_time = {0};

	TFEV_TRY(read_below(reader, tfev_str(reader->directory), TFEV_MLFLOW_META, err));
	TFEV_TRY(check_stage(reader, err));
	TFEV_TRY(take_value(reader, "run_uuid", &about->id, err));
	TFEV_TRY(take_value(reader, "run_id", &about->id, err));
	TFEV_TRY(take_value(reader, "experiment_id", &about->experiment, err));
	TFEV_TRY(take_value(reader, "name", &about->name, err));
	TFEV_TRY(take_value(reader, "run_name", &about->name, err));
	TFEV_TRY(take_value(reader, "start_time", &start_time, err));
	about->start_time = tfev_parse_double(start_time, &about->start_time) && isfinite(about->start_time)
	                        ? about->start_time / 1000
	                        : NAN;

	/* MLflow writes the file anew when a run ends, so a job that is killed can leave it empty or cut. */
	if (about->id.size == 0 || about->experiment.size == 0) {
		TFEV_TRY(list_files(reader, "metrics", err));
		if (!is_id(name) || reader->paths.count == 0)
			return TFEV_END;
		tfev_remark(reader->mlflow->source->env, TFEV_WARNING,
		            "%s: its " TFEV_MLFLOW_META " is missing or lacks the IDs; the run is read all the same",
		            reader->directory);
	}
	if (about->experiment.size == 0)
		about->experiment = tfev_path_base(tfev_path_parent(tfev_str(reader->real_directory)));
	if (is_id(name))
		about->id = name;
	return TFEV_OK;
}

/* Gives TFEV_END if the experiment is deleted. Without its meta.yaml, its ID stands for its name. */
static enum tfev_status read_experiment_meta(struct reader *reader, struct tfev_error *err)
{
	struct tfev_str id = {0};

	TFEV_TRY(read_below(reader, tfev_path_parent(tfev_str(reader->real_directory)), TFEV_MLFLOW_META, err));
	TFEV_TRY(take_value(reader, "experiment_id", &id, err));
	if (id.size == 0)
		return TFEV_OK;
	TFEV_TRY(check_stage(reader, err));
	return take_value(reader, "name", &reader->about.experiment, err);
}

typedef enum tfev_status key_fn(struct reader *reader, const char *path, struct tfev_str key,
                                struct tfev_error *err);

/* Calls a function for each file below one of the run's subdirectories, in the order of their keys. */
static enum tfev_status each_key(struct reader *reader, const char *subdirectory, key_fn *each,
                                 struct tfev_error *err)
{
	size_t key_start = strlen(reader->directory) + 1 + strlen(subdirectory) + 1;

	TFEV_TRY(list_files(reader, subdirectory, err));
	for (size_t i = 0; i < reader->paths.count; i++)
		TFEV_TRY(each(reader, reader->paths.items[i], tfev_str(reader->paths.items[i] + key_start), err));
	return TFEV_OK;
}

static enum tfev_status read_param(struct reader *reader, const char *path, struct tfev_str key,
                                   struct tfev_error *err)
{
	TFEV_TRY(read_file(reader, path, err));
	return tfev_mlflow_add_param(&reader->about, key, stored_value(reader), err);
}

static enum tfev_status give_batch(const struct reader *reader, struct metric *metric, struct tfev_error *err)
{
	const struct tfev_consumer *consumer = reader->mlflow->consumer;

	if (metric->batch.count == 0)
		return TFEV_OK;
	TFEV_TRY(tfev_tracker_series_open(&reader->run, metric->series, TFEV_SCALAR, err));
	TFEV_TRY(consumer->add_block(consumer->context,
	                             &(struct tfev_block){&metric->series->handle, 1, metric->batch}, err));
	metric->batch.count = 0;
	return TFEV_OK;
}

static enum tfev_status end_damage(const struct reader *reader, struct metric *metric, struct tfev_error *err)
{
	struct tfev_damage damage = metric->damage;

	metric->damage.begin = metric->damage.end = metric->offset;
	return damage.end > damage.begin ? tfev_tracker_run_damage(&reader->run, metric->path, damage, err)
	                                 : TFEV_OK;
}

/* The line has its line end, unless it is the start of one that is too long. */
static enum tfev_status take_line(const struct reader *reader, struct metric *metric, struct tfev_str line,
                                  struct tfev_error *err)
{
	struct tfev_sample point;

	metric->offset += line.size;
	if (tfev_str_ends(line, "\n") && tfev_mlflow_parse_point(line, &point)) {
		tfev_batch_set(&metric->batch, metric->batch.count++, point);
	} else if (tfev_str_trim(line).size) {
		metric->damage.end = metric->offset;
		return TFEV_OK;
	}
	TFEV_TRY(end_damage(reader, metric, err));
	return metric->batch.count == BATCH_SIZE ? give_batch(reader, metric, err) : TFEV_OK;
}

static enum tfev_status take_whole_lines(struct reader *reader, struct metric *metric, struct tfev_error *err)
{
	struct tfev_str rest = tfev_buf_str(&reader->text);

	for (const char *end; (end = memchr(rest.data, '\n', rest.size));) {
		struct tfev_str line = tfev_str_between(rest.data, end + 1);

		TFEV_TRY(take_line(reader, metric, line, err));
		rest = tfev_str_skip(rest, line.size);
	}
	if (rest.size > TFEV_MAX_LINE) {
		TFEV_TRY(take_line(reader, metric, rest, err));
		rest.size = 0;
	}
	tfev_buf_consume(&reader->text, reader->text.size - rest.size);
	return TFEV_OK;
}

static enum tfev_status read_points(struct reader *reader, struct metric *metric, struct tfev_stream *stream,
                                    struct tfev_error *err)
{
	enum tfev_status status;

	reader->text.size = 0;
	while ((status = tfev_stream_append(stream, &reader->text, READ_SIZE, err)) == TFEV_OK)
		TFEV_TRY(take_whole_lines(reader, metric, err));
	TFEV_TRY(tfev_end_is_ok(status));
	TFEV_TRY(give_batch(reader, metric, err));
	TFEV_TRY(end_damage(reader, metric, err));

	/* A last line without its end may lack digits too. What does not begin with a time, such as the zeros
	 * that a crash leaves, is no line. */
	struct tfev_str rest = tfev_str_trim(tfev_buf_str(&reader->text));

	metric->damage.end += reader->text.size;
	metric->damage.unfinished = rest.size == 0 || tfev_is_digit(rest.data[0]);
	if (metric->damage.unfinished)
		metric->damage.cause = "unfinished last record";
	return end_damage(reader, metric, err);
}

static enum tfev_status read_metric(struct reader *reader, const char *path, struct tfev_str key,
                                    struct tfev_error *err)
{
	struct metric metric = {.path = path, .damage.cause = "a line is not a time, a value and a step"};
	struct tfev_stream stream;
	bool has_news = false;

	TFEV_TRY(tfev_tracker_run_series(&reader->run, key, &metric.series, err));
	TFEV_TRY(tfev_tracker_find_news(reader->mlflow->consumer, path, UINT64_MAX, &has_news, err));
	if (!metric.series->is_wanted || !has_news)
		return TFEV_OK;
	metric.batch = tfev_batch_in(metric.room, BATCH_SIZE);

	enum tfev_status status = open_file(reader, path, &stream, err);

	if (status == TFEV_OK)
		status = read_points(reader, &metric, &stream, err);
	tfev_stream_close(&stream);
	return tfev_end_is_ok(status);
}

/* Gives TFEV_END for what is to be left out. */
static enum tfev_status read_run(struct reader *reader, const char *entry, struct tfev_error *err)
{
	struct tfev_mlflow_about *about = &reader->about;

	TFEV_TRY(tfev_path_copy_parent(reader->directory, entry, err));
	if (reader->is_in_archive)
		memcpy(reader->real_directory, reader->directory, sizeof reader->directory);
	else if (!realpath(reader->directory, reader->real_directory))
		return errno == ENOENT ? TFEV_END : tfev_fail_errno(err, "%s", reader->directory);
	if (is_in_trash(reader))
		return TFEV_END;
	TFEV_TRY(read_run_meta(reader, err));
	TFEV_TRY(read_experiment_meta(reader, err));

	TFEV_TRY(read_below(reader, tfev_str(reader->directory), "tags/" TFEV_MLFLOW_NAME_TAG, err));
	if (stored_value(reader).size) {
		about->name = stored_value(reader);
		TFEV_TRY(tfev_arena_keep(&reader->arena, &about->name, err));
	}
	TFEV_TRY(each_key(reader, "params", read_param, err));
	TFEV_TRY(tfev_mlflow_open_run(reader->mlflow, about, &reader->run, err));
	return reader->run.is_wanted ? each_key(reader, "metrics", read_metric, err) : TFEV_OK;
}

enum tfev_status tfev_mlflow_read_directory(struct tfev_mlflow *mlflow, const struct tfev_tracker_file *entry,
                                            struct tfev_error *err)
{
	struct reader reader = {.mlflow = mlflow, .is_in_archive = entry->holder != NULL};
	enum tfev_status status = read_run(&reader, entry->path, err);

	tfev_tracker_run_free(&reader.run);
	tfev_map_free(&reader.about.hparams);
	tfev_buf_free(&reader.text);
	tfev_buf_free(&reader.value);
	free(reader.paths.items);
	tfev_arena_free(&reader.arena);
	return tfev_end_is_ok(status);
}
