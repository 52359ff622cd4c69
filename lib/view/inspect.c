#include "view/inspect.h"

#include "base/file.h"
#include "base/match.h"
#include "view/series_totals.h"
#include "view/sparkline.h"

enum column {
	RUN,
	FILE_NAME,
	TAG,
	KIND,
	TAGS,
	COUNT,
	FIRST_STEP,
	LAST_STEP,
	FIRST_TIME,
	LAST_TIME,
	MIN,
	MAX,
	LAST,
	NONFINITE,
	BYTES,
	TREND,
	COLUMN_COUNT
};

#define MOST_EMPTY_NAMES 5

#define BY(grouping) (1U << TFEV_BY_##grouping)
#define TOTALS (BY(RUN) | BY(KIND) | BY(FILE))
#define ALWAYS (BY(TAG) | TOTALS)

static const struct {
	const char *name;
	enum tfev_column_type type;
	unsigned groupings;
	unsigned dispensable;
} columns[COLUMN_COUNT] = {
	[RUN] = {"run", TFEV_COLUMN_TEXT, ALWAYS & ~BY(KIND), 0},
	[FILE_NAME] = {"file", TFEV_COLUMN_TEXT, BY(FILE), 0},
	[TAG] = {"tag", TFEV_COLUMN_TEXT, BY(TAG), 0},
	[KIND] = {"kind", TFEV_COLUMN_TEXT, BY(TAG) | BY(KIND), 1},
	[TAGS] = {"tags", TFEV_COLUMN_INTEGER, TOTALS, 0},
	[COUNT] = {"count", TFEV_COLUMN_INTEGER, ALWAYS, 0},
	[FIRST_STEP] = {"first_step", TFEV_COLUMN_INTEGER, ALWAYS, 9},
	[LAST_STEP] = {"last_step", TFEV_COLUMN_INTEGER, ALWAYS, 3},
	[FIRST_TIME] = {"first_time", TFEV_COLUMN_REAL, ALWAYS, 11},
	[LAST_TIME] = {"last_time", TFEV_COLUMN_REAL, ALWAYS, 10},
	[MIN] = {"min", TFEV_COLUMN_REAL, BY(TAG), 5},
	[MAX] = {"max", TFEV_COLUMN_REAL, BY(TAG), 6},
	[LAST] = {"last", TFEV_COLUMN_REAL, BY(TAG), 0},
	[NONFINITE] = {"nonfinite", TFEV_COLUMN_INTEGER, ALWAYS, 8},
	[BYTES] = {"bytes", TFEV_COLUMN_INTEGER, ALWAYS, 4},
	[TREND] = {"trend", TFEV_COLUMN_TEXT, BY(TAG), 2},
};

struct row {
	struct tfev_str run, name, trend; /* The name is a tag or a file. */
	enum tfev_kind kind;
	uint64_t tags;
	struct tfev_series_totals totals;

	struct tfev_cell key; /* For sorting. */
	size_t position;
	bool reverse;
};

struct series_state {
	struct tfev_series_totals totals;
	struct tfev_sparkline sparkline; /* Allocated only if trends are shown. */
};

struct inspection {
	const struct tfev_inspect_options *options;
	struct tfev_sheet sheet;
	bool shows_trends;
	int sort_column;
	TFEV_VEC(struct row) held;
	struct tfev_arena arena;
	struct tfev_buf trend;
	struct row kinds[TFEV_KIND_COUNT];
	struct tfev_series_list in_file;
	size_t empty_runs;           /* The number of runs without any point. */
	struct tfev_buf empty_names; /* The first few of their names. */
};

static bool is_shown(const struct inspection *inspection, enum column column)
{
	return (columns[column].groupings >> inspection->options->by & 1) &&
	       (column != TREND || inspection->shows_trends);
}

struct cells {
	struct tfev_cell of[COLUMN_COUNT];
};

static struct cells cells_of(const struct row *row)
{
	const struct tfev_series_totals *totals = &row->totals;
	struct cells cells = {{
		[RUN] = tfev_text_cell(row->run),
		[FILE_NAME] = tfev_text_cell(row->name),
		[TAG] = tfev_text_cell(row->name),
		[KIND] = tfev_text_cell(tfev_str(tfev_kind_names[row->kind])),
		[TAGS] = tfev_count_cell(row->tags),
		[COUNT] = tfev_count_cell(totals->count),
		[FIRST_STEP] = tfev_number_cell(tfev_integer(totals->first_step)),
		[LAST_STEP] = tfev_number_cell(tfev_integer(totals->last_step)),
		[FIRST_TIME] = tfev_time_cell(totals->first_time),
		[LAST_TIME] = tfev_time_cell(totals->last_time),
		[MIN] = tfev_number_cell(totals->min),
		[MAX] = tfev_number_cell(totals->max),
		[LAST] = tfev_number_cell(totals->last),
		[NONFINITE] = row->kind == TFEV_SCALAR ? tfev_count_cell(totals->nonfinite) : (struct tfev_cell){0},
		[BYTES] = tfev_bytes_cell(totals->bytes),
		[TREND] = tfev_text_cell(row->trend),
	}};

	for (enum column column = FIRST_STEP; totals->count == 0 && column <= LAST; column++)
		cells.of[column] = (struct tfev_cell){0};
	return cells;
}

static enum tfev_status write_row(struct inspection *inspection, const struct row *row,
                                  struct tfev_error *err)
{
	struct cells cells = cells_of(row);

	for (enum column column = 0; column < COLUMN_COUNT; column++)
		if (is_shown(inspection, column))
			tfev_sheet_add(&inspection->sheet, cells.of[column]);
	return tfev_sheet_end_row(&inspection->sheet, err);
}

static enum tfev_status add_row(struct inspection *inspection, struct row row, struct tfev_error *err)
{
	if (!inspection->options->sort)
		return write_row(inspection, &row, err);

	TFEV_TRY(tfev_arena_keep(&inspection->arena, &row.name, err));
	TFEV_TRY(tfev_arena_keep(&inspection->arena, &row.trend, err));
	row.key = cells_of(&row).of[inspection->sort_column];
	row.position = inspection->held.count;
	row.reverse = inspection->options->reverse;
	return TFEV_APPEND(inspection->held, row, err);
}

static bool has_no_key(const struct row *row)
{
	return row->key.type != TFEV_CELL_TEXT && isnan(tfev_number_real(row->key.number));
}

/* Names sort upwards and numbers downwards, which puts the interesting rows first. */
static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;
	int order = has_no_key(a) - has_no_key(b);

	if (!has_no_key(a) && !has_no_key(b)) {
		order = a->key.type == TFEV_CELL_TEXT ? tfev_str_compare(a->key.text, b->key.text)
		                                      : tfev_number_compare(b->key.number, a->key.number);
		order = a->reverse ? -order : order;
	}
	return order ? order : TFEV_ORDER(a->position, b->position);
}

static enum tfev_status find_extremes(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->batches.count; i++)
		chunk->batches.items[i].extremes = tfev_batch_extremes(&chunk->batches.items[i].points);
	return TFEV_OK;
}

static enum tfev_status add_batches(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	struct inspection *inspection = context;

	for (size_t i = 0; i < chunk->batches.count; i++) {
		const struct tfev_series_batch *batch = &chunk->batches.items[i];
		struct series_state *state = batch->series->state;

		if (state->totals.count == 0 && inspection->options->by == TFEV_BY_FILE)
			TFEV_TRY(TFEV_APPEND(inspection->in_file, batch->series, err));
		tfev_series_totals_add(&state->totals, batch);
		if (inspection->shows_trends && batch->series->kind == TFEV_SCALAR)
			for (size_t j = 0; j < batch->points.count; j++)
				tfev_sparkline_add(&state->sparkline, tfev_number_real(batch->points.values[j]));
	}
	return TFEV_OK;
}

static size_t state_size(const struct inspection *inspection)
{
	return inspection->shows_trends ? sizeof(struct series_state) : offsetof(struct series_state, sparkline);
}

static enum tfev_status forget_if_void(void *context, struct tfev_series *series, bool is_void, bool *again,
                                       struct tfev_error *err)
{
	if (is_void)
		memset(series->state, 0, state_size(context));
	return TFEV_OK;
}

/* In totals for a run or a file, events that are not summaries count only their bytes, unless asked for. */
static void add_to_total(const struct inspection *inspection, struct row *total,
                         const struct tfev_series *series)
{
	const struct tfev_inspect_options *options = inspection->options;
	const struct series_state *state = series->state;

	if ((TFEV_KIND(series->kind) & TFEV_SUMMARY_KINDS) || options->query.kinds ||
	    options->by == TFEV_BY_KIND) {
		total->tags += state->totals.count > 0;
		tfev_series_totals_join(&total->totals, &state->totals);
	} else {
		total->totals.bytes += state->totals.bytes;
	}
}

static enum tfev_status end_file(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                 struct tfev_error *err)
{
	struct inspection *inspection = context;
	struct row total = {.run = run->name, .name = tfev_path_base(tfev_str(file->path))};

	for (size_t i = 0; i < inspection->in_file.count; i++) {
		struct series_state *state = inspection->in_file.items[i]->state;

		add_to_total(inspection, &total, inspection->in_file.items[i]);
		state->totals = (struct tfev_series_totals){0};
	}
	inspection->in_file.count = 0;
	return add_row(inspection, total, err);
}

static enum tfev_status add_tag_row(struct inspection *inspection, const struct tfev_run *run,
                                    const struct tfev_series *series, struct tfev_error *err)
{
	const struct series_state *state = series->state;

	if (state->totals.count == 0)
		return TFEV_OK;

	inspection->trend.size = 0;
	if (inspection->shows_trends)
		tfev_sparkline_draw(&state->sparkline, inspection->sheet.out->unicode, &inspection->trend);
	TFEV_TRY(tfev_buf_status(&inspection->trend, err));
	return add_row(inspection,
	               (struct row){.run = run->name,
	                            .name = series->tag,
	                            .trend = tfev_buf_str(&inspection->trend),
	                            .kind = series->kind,
	                            .totals = state->totals},
	               err);
}

/* A run without points has no row among the tags or kinds, so a note names it. */
static void count_if_empty(struct inspection *inspection, const struct tfev_run *run,
                           const struct tfev_series_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (TFEV_KIND(list->items[i]->kind) & (TFEV_SUMMARY_KINDS | inspection->options->query.kinds))
			return;
	if (inspection->empty_runs++ < MOST_EMPTY_NAMES)
		tfev_buf_printf(&inspection->empty_names, "%s\"%.*s\"", inspection->empty_runs > 1 ? ", " : "",
		                TFEV_FMT(run->name));
}

static enum tfev_status note_empty_runs(const struct inspection *inspection, struct tfev_env *env,
                                        struct tfev_error *err)
{
	size_t count = inspection->empty_runs;

	TFEV_TRY(tfev_buf_status(&inspection->empty_names, err));
	if (count)
		tfev_note(env, "%zu run%s no points: %.*s%s", count, count == 1 ? " holds" : "s hold",
		          TFEV_FMT(tfev_buf_str(&inspection->empty_names)),
		          count > MOST_EMPTY_NAMES ? " and more, which --by run lists" : "");
	return TFEV_OK;
}

static enum tfev_status end_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *list, struct tfev_error *err)
{
	struct inspection *inspection = context;
	enum tfev_inspect_by by = inspection->options->by;
	struct row total = {.run = run->name};

	if (by == TFEV_BY_TAG || by == TFEV_BY_KIND)
		count_if_empty(inspection, run, list);
	for (size_t i = 0; i < list->count; i++) {
		const struct tfev_series *series = list->items[i];

		if (by == TFEV_BY_TAG)
			TFEV_TRY(add_tag_row(inspection, run, series, err));
		else
			add_to_total(inspection, by == TFEV_BY_KIND ? &inspection->kinds[series->kind] : &total, series);
	}
	return by == TFEV_BY_RUN ? add_row(inspection, total, err) : TFEV_OK;
}

static enum tfev_status choose_columns(struct inspection *inspection, struct tfev_error *err)
{
	const char *names[COLUMN_COUNT + 1] = {0};
	int shown[COLUMN_COUNT];
	int count = 0;
	int choice = 0;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		if (is_shown(inspection, column)) {
			names[count] = columns[column].name;
			shown[count++] = (int)column;
		}
	}
	if (inspection->options->sort)
		TFEV_TRY(tfev_choose(tfev_str(inspection->options->sort), names, "column", &choice, err));

	for (int i = 0; i < count; i++) {
		bool sorted = inspection->options->sort && i == choice;

		if (sorted)
			inspection->sort_column = shown[i];
		tfev_sheet_typed_column(&inspection->sheet, tfev_str(names[i]), columns[shown[i]].type,
		                        sorted ? 0 : columns[shown[i]].dispensable);
	}
	return TFEV_OK;
}

static enum tfev_status inspect(struct inspection *inspection, struct tfev_log *log, struct tfev_env *env,
                                struct tfev_error *err)
{
	const struct tfev_inspect_options *options = inspection->options;
	struct tfev_visitor visitor = {
		.reduce = find_extremes,
		.merge = add_batches,
		.end_pass = options->by == TFEV_BY_FILE ? NULL : forget_if_void,
		.end_file = options->by == TFEV_BY_FILE ? end_file : NULL,
		.end_run = end_run,
		.state_size = state_size(inspection),
	};
	struct tfev_scan scan = {
		.query = &options->query,
		.kinds = tfev_query_kinds(&options->query,
	                              options->by == TFEV_BY_TAG ? TFEV_SUMMARY_KINDS : TFEV_ALL_KINDS),
		.overlap = options->query.overlap,
		.visitor = &visitor,
		.context = inspection,
		.env = env,
	};

	TFEV_TRY(choose_columns(inspection, err));
	TFEV_TRY(tfev_log_open(log, &options->query, tfev_scan_log_flags(&scan), env, err));
	TFEV_TRY(tfev_scan_log(&scan, log, err));

	for (enum tfev_kind kind = 0; kind < TFEV_KIND_COUNT; kind++) {
		inspection->kinds[kind].kind = kind;
		if (inspection->kinds[kind].totals.count)
			TFEV_TRY(add_row(inspection, inspection->kinds[kind], err));
	}
	TFEV_SORT(inspection->held, compare_rows);
	for (size_t i = 0; i < inspection->held.count; i++)
		TFEV_TRY(write_row(inspection, &inspection->held.items[i], err));
	return note_empty_runs(inspection, env, err);
}

enum tfev_status tfev_inspect(const struct tfev_inspect_options *options, struct tfev_sink *out,
                              struct tfev_env *env, struct tfev_error *err)
{
	struct inspection inspection = {.options = options};
	struct tfev_log log = {0};

	tfev_sheet_start(&inspection.sheet, out, options->sheet, TFEV_FORMAT_TABLE);
	inspection.shows_trends = out->terminal && inspection.sheet.options.format == TFEV_FORMAT_TABLE;

	enum tfev_status status = tfev_sheet_finish(&inspection.sheet, inspect(&inspection, &log, env, err), err);

	tfev_log_free(&log);
	free(inspection.held.items);
	free(inspection.in_file.items);
	tfev_arena_free(&inspection.arena);
	tfev_buf_free(&inspection.trend);
	tfev_buf_free(&inspection.empty_names);
	return status;
}
