#include "read/run_scan.h"

#include "read/run_series.h"
#include "source/source.h"

/* A point that waits to be sorted. Its step is in the sorter's key. */
struct waiting_point {
	double wall_time;
	uint64_t value_bits;
	uint32_t value_type, bytes;
};

static struct tfev_selection_options selection_options(const struct tfev_scan *scan)
{
	return (struct tfev_selection_options){scan->query, scan->overlap, scan->last, scan->sorts};
}

static bool shows_first_pass(const struct tfev_scan *scan)
{
	return scan->visitor->end_pass && !scan->last;
}

unsigned tfev_scan_passes(const struct tfev_scan *scan)
{
	struct tfev_selection_options options = selection_options(scan);

	return shows_first_pass(scan) ? 1 : tfev_selection_passes(&options);
}

unsigned tfev_scan_log_flags(const struct tfev_scan *scan)
{
	struct tfev_selection_options options = selection_options(scan);
	bool rereads = tfev_selection_passes(&options) > 1 || scan->x_tag;

	return (rereads ? TFEV_LOG_REREAD : 0) | (scan->copies_records ? TFEV_LOG_FOR_COPYING : 0);
}

void tfev_run_scan_start(struct tfev_run_scan *run_scan, struct tfev_scan *scan, const struct tfev_run *run)
{
	*run_scan = (struct tfev_run_scan){.scan = scan, .run = run};
	tfev_selection_start(&run_scan->selection, selection_options(scan));
	run_scan->is_showing = tfev_selection_is_ready(&run_scan->selection) || shows_first_pass(scan);
	if (scan->x_series)
		run_scan->x_reader = tfev_x_reader(scan->x_series, run);
}

enum tfev_status tfev_run_scan_wants(struct tfev_run_scan *run_scan, const struct tfev_file *file,
                                     const struct tfev_item *item, bool *is_wanted, struct tfev_error *err)
{
	struct tfev_series *series;

	run_scan->file = file;
	TFEV_TRY(tfev_run_scan_find_series(run_scan, item, &series, err));
	*is_wanted |= series->selected && (series->selection.is_timeless ||
	                                   tfev_is_in_range(run_scan->scan->query, item->step, item->wall_time));
	return TFEV_OK;
}

/* Two groups have one series if, say, only the first of its values has metadata. Their rows may alternate. */
static enum tfev_status find_series_of_groups(struct tfev_run_scan *run_scan, struct tfev_chunk *chunk,
                                              struct tfev_error *err)
{
	for (size_t i = 0; i < chunk->groups.count; i++) {
		struct tfev_chunk_group *group = chunk->groups.items[i];

		group->is_decided = true;
		group->fate = TFEV_NOT_SELECTED;
		if (group->example.form == TFEV_FORM_INVALID)
			continue;
		if (run_scan->run->is_folded || group->run != run_scan->run)
			TFEV_TRY(tfev_run_scan_find_series(run_scan, &group->example, &group->series, err));
		group->run = run_scan->run;
		if (group->series->group)
			group->is_decided = group->series->group->is_decided = !group->series->selected;
		else
			group->series->group = group;
		group->leader = group->series->group;
	}
	return TFEV_OK;
}

/* Returns whether that settled all rows. */
static bool decide_groups(struct tfev_run_scan *run_scan, struct tfev_chunk *chunk)
{
	bool are_decided = true;

	for (size_t i = 0; i < chunk->groups.count; i++) {
		struct tfev_chunk_group *group = chunk->groups.items[i];
		struct tfev_series *series = group->series;

		if (!series)
			continue;
		series->group = NULL;
		if (series->selected && group->is_decided) {
			group->is_decided =
				tfev_selection_keeps_all(&run_scan->selection, &series->selection, &group->steps);
			group->fate = TFEV_KEPT;
		}
		are_decided &= group->is_decided && group->example.form != TFEV_FORM_SESSION_LOG;
	}
	return are_decided;
}

static bool sorts_batches(const struct tfev_visitor *visitor)
{
	return visitor->merge && !visitor->reads_rows && !visitor->end_file;
}

static enum tfev_status decide_row(struct tfev_run_scan *run_scan, const struct tfev_chunk *chunk,
                                   struct tfev_chunk_row *row, struct tfev_candidate candidate,
                                   struct tfev_error *err)
{
	struct tfev_series_selection *series = &row->group->series->selection;
	const struct tfev_sample *sample = &row->sample;
	enum tfev_fate fate;

	candidate.is_in_range = tfev_is_in_range(run_scan->scan->query, sample->step, sample->wall_time);
	TFEV_TRY(tfev_selection_decide(&run_scan->selection, series, candidate, &fate, err));
	row->fate = (uint8_t)fate;
	if (fate != TFEV_KEPT_OUT_OF_ORDER || !run_scan->is_showing || !sorts_batches(run_scan->scan->visitor))
		return TFEV_OK;

	struct waiting_point point = {sample->wall_time, sample->value.natural, sample->value.type,
	                              tfev_row_bytes(chunk, row)};

	return tfev_sorter_add(&run_scan->out_of_order, (struct tfev_sort_key){sample->step, series->index, 0},
	                       (struct tfev_str){(const char *)&point, sizeof point}, err);
}

static enum tfev_status end_with_failure(struct tfev_chunk *chunk, const struct tfev_chunk_row *row,
                                         struct tfev_error *err)
{
	struct tfev_item room;
	struct tfev_point point = {
		.item = tfev_row_item(chunk, row, &room), .file = chunk->file, .span = chunk->span};

	tfev_point_locate(&point, TFEV_INVALID, err);
	chunk->rows.count = (size_t)(row - chunk->rows.items);
	chunk->failure = malloc(sizeof *err);
	if (!chunk->failure)
		return tfev_no_memory(err);
	*chunk->failure = *err;
	return TFEV_OK;
}

enum tfev_status tfev_run_scan_attach(struct tfev_run_scan *run_scan, struct tfev_chunk *chunk,
                                      const struct tfev_file *file, struct tfev_error *err)
{
	uint64_t first_ordinal = run_scan->ordinal;

	chunk->run = run_scan->run;
	chunk->file = run_scan->file = file;
	run_scan->ordinal += chunk->rows.count;
	TFEV_TRY(find_series_of_groups(run_scan, chunk, err));
	if (decide_groups(run_scan, chunk))
		return TFEV_OK;

	for (size_t i = 0; i < chunk->rows.count; i++) {
		struct tfev_chunk_row *row = &chunk->rows.items[i];
		struct tfev_candidate candidate = {.ordinal = first_ordinal + i, .step = row->sample.step};
		enum tfev_status status =
			row->group->is_decided ? TFEV_OK : decide_row(run_scan, chunk, row, candidate, err);

		if (status == TFEV_INVALID)
			return end_with_failure(chunk, row, err);
		TFEV_TRY(status);
		if (!row->record_size && tfev_purges(run_scan->scan->overlap, &chunk->items.items[row->position]))
			TFEV_TRY(tfev_selection_purge(&run_scan->selection, file->sub_run, candidate, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_run_scan_reduce(const struct tfev_run_scan *run_scan, struct tfev_chunk *chunk,
                                      struct tfev_error *err)
{
	const struct tfev_visitor *visitor = run_scan->scan->visitor;

	if (!run_scan->is_showing || !visitor->merge)
		return TFEV_OK;
	if (!visitor->reads_rows && !chunk->failure)
		TFEV_TRY(tfev_chunk_gather(chunk, sorts_batches(visitor) ? TFEV_KEPT : TFEV_KEPT_OUT_OF_ORDER, err));
	if (run_scan->scan->x_series)
		TFEV_TRY(tfev_x_series_fill(run_scan->scan->x_series, chunk, err));
	return visitor->reduce ? visitor->reduce(run_scan->scan->context, chunk, err) : TFEV_OK;
}

static enum tfev_status report_invalid(struct tfev_run_scan *run_scan, const struct tfev_point *point,
                                       struct tfev_error *err)
{
	uint64_t begin = tfev_point_offset(point);
	struct tfev_damage damage = {
		.begin = begin, .end = begin + point->item->record.size, .cause = point->item->tag.data};

	return tfev_run_scan_damage(run_scan, point->file, &damage, err);
}

static bool shows_points_of(const struct tfev_visitor *visitor, const struct tfev_series *series)
{
	return visitor->point && !(visitor->merge && series->kind == TFEV_SCALAR);
}

enum tfev_status tfev_run_scan_show_rows(struct tfev_run_scan *run_scan, const struct tfev_chunk *chunk,
                                         size_t begin, size_t end, struct tfev_error *err)
{
	const struct tfev_visitor *visitor = run_scan->scan->visitor;
	struct tfev_point point = {
		.run = run_scan->run, .file = chunk->file, .span = chunk->span, .is_repeat = run_scan->has_shown};
	struct tfev_item room = {0};

	for (size_t i = begin; i < end; i++) {
		const struct tfev_chunk_row *row = &chunk->rows.items[i];

		point.series = row->group->series;
		point.fate = tfev_row_fate(row);
		if (point.series && !(shows_points_of(visitor, point.series) &&
		                      (visitor->sees_unselected || tfev_is_kept(point.fate))))
			continue;
		point.item = tfev_row_item(chunk, row, &room);
		if (run_scan->x_reader.curve)
			TFEV_TRY(tfev_x_at(&run_scan->x_reader, row->sample.step, &point.x, err));
		TFEV_TRY(point.series ? visitor->point(run_scan->scan->context, &point, err)
		                      : report_invalid(run_scan, &point, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_run_scan_merge(struct tfev_run_scan *run_scan, const struct tfev_chunk *chunk,
                                     struct tfev_error *err)
{
	const struct tfev_visitor *visitor = run_scan->scan->visitor;
	bool has_rows_to_show = false;

	if (run_scan->is_showing) {
		for (size_t i = 0; i < chunk->groups.count; i++)
			has_rows_to_show |=
				!chunk->groups.items[i]->series || shows_points_of(visitor, chunk->groups.items[i]->series);
		if (has_rows_to_show)
			TFEV_TRY(tfev_run_scan_show_rows(run_scan, chunk, 0, chunk->rows.count, err));
		if (visitor->merge && run_scan->scan->x_series)
			run_scan->points_without_x += tfev_count_without_x(chunk);
		if (visitor->merge)
			TFEV_TRY(visitor->merge(run_scan->scan->context, chunk, err));
	}
	if (chunk->failure)
		*err = *chunk->failure;
	return chunk->failure ? TFEV_INVALID : TFEV_OK;
}

enum tfev_status tfev_run_scan_take(struct tfev_run_scan *run_scan, struct tfev_chunk *chunk,
                                    const struct tfev_file *file, struct tfev_error *err)
{
	TFEV_TRY(tfev_run_scan_attach(run_scan, chunk, file, err));
	TFEV_TRY(tfev_run_scan_reduce(run_scan, chunk, err));
	return tfev_run_scan_merge(run_scan, chunk, err);
}

enum tfev_status tfev_run_scan_damage(struct tfev_run_scan *run_scan, const struct tfev_file *file,
                                      const struct tfev_damage *damage, struct tfev_error *err)
{
	const struct tfev_scan *scan = run_scan->scan;

	if (!tfev_run_scan_is_telling(run_scan))
		return TFEV_OK;
	if (scan->visitor->damage)
		return scan->visitor->damage(scan->context, run_scan->run, file, damage, err);
	if (!scan->quiet)
		tfev_remark_damage(scan->env, file, damage);
	return TFEV_OK;
}

enum tfev_status tfev_run_scan_source_damage(struct tfev_run_scan *run_scan, const struct tfev_file *file,
                                             struct tfev_error *err)
{
	struct tfev_file original = *file;

	for (size_t i = 0; i < file->damage_count; i++) {
		original.path = file->damages[i].path;
		TFEV_TRY(tfev_run_scan_damage(run_scan, &original, &file->damages[i].damage, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_run_scan_end_file(struct tfev_run_scan *run_scan, const struct tfev_file *file,
                                        struct tfev_error *err)
{
	const struct tfev_scan *scan = run_scan->scan;

	TFEV_TRY(tfev_run_scan_source_damage(run_scan, file, err));
	if (!tfev_run_scan_is_telling(run_scan) || !scan->visitor->end_file)
		return TFEV_OK;
	return scan->visitor->end_file(scan->context, run_scan->run, file, err);
}

#define SORTED_BATCH_SIZE 256

/* Turns the points that waited back into batches. */
struct sorted_batch {
	struct tfev_run_scan *run_scan;
	struct tfev_series_batch batch;
	struct tfev_sample room[SORTED_BATCH_SIZE];
};

static enum tfev_status show_sorted_batch(struct sorted_batch *sorted, struct tfev_error *err)
{
	const struct tfev_scan *scan = sorted->run_scan->scan;
	struct tfev_chunk chunk = {.run = sorted->run_scan->run, .batches = {&sorted->batch, 1, 1}};

	if (!sorted->batch.series)
		return TFEV_OK;

	enum tfev_status status = scan->x_series ? tfev_x_series_fill(scan->x_series, &chunk, err) : TFEV_OK;

	if (status == TFEV_OK && scan->visitor->reduce)
		status = scan->visitor->reduce(scan->context, &chunk, err);
	if (status == TFEV_OK)
		status = tfev_run_scan_merge(sorted->run_scan, &chunk, err);
	tfev_buf_free(&chunk.x_column);
	tfev_buf_free(&chunk.output);
	return status;
}

static enum tfev_status add_sorted_point(void *context, struct tfev_sort_key key, struct tfev_str data,
                                         struct tfev_error *err)
{
	struct sorted_batch *sorted = context;
	struct tfev_series_batch *batch = &sorted->batch;
	struct tfev_series *series =
		TFEV_CONTAINER(sorted->run_scan->selection.series.items[key.group], struct tfev_series, selection);
	struct waiting_point point;

	if (series != batch->series || batch->points.count == SORTED_BATCH_SIZE) {
		TFEV_TRY(show_sorted_batch(sorted, err));
		*batch = (struct tfev_series_batch){series, .points = tfev_batch_in(sorted->room, SORTED_BATCH_SIZE)};
	}
	memcpy(&point, data.data, sizeof point);
	batch->bytes += point.bytes;
	tfev_batch_set(
		&batch->points, batch->points.count++,
		(struct tfev_sample){key.number, point.wall_time, {.natural = point.value_bits, point.value_type}});
	return TFEV_OK;
}

static enum tfev_status end_shown_pass(struct tfev_run_scan *run_scan, bool *again, struct tfev_error *err)
{
	const struct tfev_scan *scan = run_scan->scan;
	bool is_void = !tfev_selection_is_ready(&run_scan->selection) && run_scan->selection.found_overlap;
	struct sorted_batch sorted;

	sorted.run_scan = run_scan;
	sorted.batch.series = NULL;
	TFEV_TRY(tfev_sorter_drain(&run_scan->out_of_order, add_sorted_point, &sorted, err));
	TFEV_TRY(show_sorted_batch(&sorted, err));

	*again = is_void;
	for (size_t i = 0; scan->visitor->end_pass && i < run_scan->series.count; i++)
		TFEV_TRY(scan->visitor->end_pass(scan->context, run_scan->series.items[i], is_void, again, err));
	run_scan->has_shown = true;
	return TFEV_OK;
}

static int compare_series(const void *left, const void *right)
{
	const struct tfev_series *a = *(struct tfev_series *const *)left;
	const struct tfev_series *b = *(struct tfev_series *const *)right;
	int order = tfev_str_compare(a->tag, b->tag);

	return order ? order : TFEV_ORDER(a->kind, b->kind);
}

/* Whoever selects scalars and no tensors would miss such a series without a word. */
static void note_if_misshapen(const struct tfev_run_scan *run_scan, const struct tfev_series *series)
{
	const struct tfev_scan *scan = run_scan->scan;

	if (series->is_misshapen_scalar && !series->selected && !scan->quiet &&
	    (scan->kinds & TFEV_KIND(TFEV_SCALAR)) && tfev_query_has_tag(scan->query, series->tag, TFEV_SCALAR))
		tfev_note(scan->env,
		          "run \"%.*s\": left out values of the scalar \"%.*s\" that are no single number; `tfev "
		          "dump --kind tensor` shows them",
		          TFEV_FMT(run_scan->run->name), TFEV_FMT(series->tag));
}

/* The trials of a sweep all have the same clash, so one note is enough. */
static void note_first_clash(const struct tfev_run_scan *run_scan)
{
	const struct tfev_folded_tags *tags = &run_scan->folded_tags;
	struct tfev_scan *scan = run_scan->scan;

	if (!tags->clash.data || scan->found_clash || scan->quiet)
		return;
	scan->found_clash = true;
	tfev_note(scan->env,
	          "run %s: two of its folders give the tag \"%.*s\", so the second's is called \"%.*s\"",
	          run_scan->run->name.data, TFEV_FMT(tags->clash), TFEV_FMT(tags->substitute));
}

static enum tfev_status end_run(struct tfev_run_scan *run_scan, struct tfev_error *err)
{
	struct tfev_scan *scan = run_scan->scan;

	note_first_clash(run_scan);
	scan->displaced += run_scan->selection.displaced;
	if (run_scan->points_without_x)
		tfev_x_series_count_left_out(scan->x_series, run_scan->run, run_scan->points_without_x);
	scan->found_overlap |= run_scan->selection.found_overlap;
	for (size_t i = 0; i < run_scan->series.count; i++) {
		const struct tfev_series *series = run_scan->series.items[i];

		note_if_misshapen(run_scan, series);
		if (TFEV_KIND(series->kind) & TFEV_SUMMARY_KINDS)
			tfev_tag_hints_see(scan->hints, series->tag, series->kind, scan->kinds & TFEV_KIND(series->kind));
	}
	if (!scan->visitor->end_run)
		return TFEV_OK;
	TFEV_SORT(run_scan->series, compare_series);
	return scan->visitor->end_run(scan->context, run_scan->run, &run_scan->series, err);
}

enum tfev_status tfev_run_scan_end_pass(struct tfev_run_scan *run_scan, bool *again, struct tfev_error *err)
{
	*again = true;
	if (run_scan->is_showing)
		TFEV_TRY(end_shown_pass(run_scan, again, err));
	if (!*again)
		return end_run(run_scan, err);

	TFEV_TRY(tfev_selection_end_pass(&run_scan->selection, err));
	run_scan->is_showing = tfev_selection_is_ready(&run_scan->selection);
	run_scan->ordinal = run_scan->points_without_x = 0;
	run_scan->passes_done++;
	return TFEV_OK;
}

void tfev_run_scan_free(struct tfev_run_scan *run_scan)
{
	for (size_t i = 0; i < run_scan->series.count && run_scan->scan->visitor->release; i++)
		run_scan->scan->visitor->release(run_scan->series.items[i]->state);
	tfev_selection_free(&run_scan->selection);
	tfev_curve_reader_free(&run_scan->x_reader);
	tfev_sorter_free(&run_scan->out_of_order);
	free(run_scan->series.items);
	tfev_map_free(&run_scan->tags);
	tfev_folded_tags_free(&run_scan->folded_tags);
	*run_scan = (struct tfev_run_scan){0};
}
