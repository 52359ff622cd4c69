#include "read/reading.h"

#include "base/file.h"
#include "summary/hints.h"

#define BYTES_PER_THREAD (512 * TFEV_KIB)
#define MOST_THREADS 8 /* By then the ordered stage is the limit. */

enum tfev_pass tfev_first_pass(const struct tfev_scan *scan)
{
	return tfev_overlap_needs_plan(scan->overlap) ? TFEV_PASS_PLAN : tfev_next_pass(scan, TFEV_PASS_PLAN);
}

enum tfev_pass tfev_next_pass(const struct tfev_scan *scan, enum tfev_pass pass)
{
	return pass == TFEV_PASS_PLAN && !scan->last ? TFEV_PASS_VISIT : pass + 1;
}

size_t tfev_scan_threads(const struct tfev_scan *scan, uint64_t bytes)
{
	return (size_t)TFEV_MIN(TFEV_MIN(scan->env->threads, MOST_THREADS), bytes / BYTES_PER_THREAD);
}

void tfev_series_hint(const struct tfev_scan *scan, const struct tfev_series *series)
{
	if (TFEV_KIND(series->kind) & TFEV_SUMMARY_KINDS)
		tfev_tag_hints_see(scan->hints, series->tag, series->kind, scan->kinds & TFEV_KIND(series->kind));
}

void tfev_reading_start(struct tfev_reading *reading, struct tfev_scan *scan, const struct tfev_run *run)
{
	*reading = (struct tfev_reading){.scan = scan, .run = run, .pass = tfev_first_pass(scan)};
}

static enum tfev_status start_series(struct tfev_reading *reading, struct tfev_series **slot,
                                     struct tfev_str tag, enum tfev_kind kind, enum tfev_kind first_kind,
                                     struct tfev_error *err)
{
	const struct tfev_scan *scan = reading->scan;
	struct tfev_series *series = tfev_arena_alloc(&reading->tags.arena, 1, sizeof *series);
	void *state = tfev_arena_alloc(&reading->tags.arena, 1, scan->visitor->state_size);
	bool kind_selected = scan->kinds & TFEV_KIND(kind);

	if (!series || !state)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_arena_keep(&reading->tags.arena, &tag, err));
	*series = (struct tfev_series){
		.tag = tag,
		.kind = kind,
		.first_kind = first_kind,
		.selected = kind_selected && tfev_query_has_tag(scan->query, tag, kind),
		.state = state,
	};
	tfev_series_hint(scan, series);
	*slot = series;
	return TFEV_APPEND(reading->series, series, err);
}

static enum tfev_status look_up_series(struct tfev_reading *reading, const struct tfev_item *item,
                                       struct tfev_series **found, struct tfev_error *err)
{
	struct tfev_series **slot = &reading->events[item->form];

	if (tfev_item_is_value(item))
		slot = tfev_map_put(&reading->tags, item->tag, sizeof(struct tfev_series *));
	if (!slot)
		return tfev_no_memory(err);

	enum tfev_kind kind = tfev_kind_of(item, *slot ? (*slot)->kind : TFEV_TENSOR);
	enum tfev_kind first_kind = *slot ? (*slot)->kind : kind;

	while (*slot && (*slot)->kind != kind)
		slot = &(*slot)->sibling;
	if (!*slot)
		TFEV_TRY(start_series(reading, slot, item->tag, kind, first_kind, err));

	*found = *slot;
	if (reading->previous && tfev_item_is_value(item))
		reading->previous->successor = *found;
	return TFEV_OK;
}

/* Training loops log their tags in the same order each step, so guessing spares nearly every hash lookup. */
static TFEV_INLINE enum tfev_status find_series(struct tfev_reading *reading, struct tfev_point *point,
                                                struct tfev_error *err)
{
	struct tfev_series *guess = reading->previous ? reading->previous->successor : NULL;

	if (guess && tfev_str_equal(guess->tag, point->item->tag) &&
	    tfev_kind_of(point->item, guess->first_kind) == guess->kind)
		point->series = guess;
	else
		TFEV_TRY(look_up_series(reading, point->item, &point->series, err));
	reading->previous = point->series;
	return TFEV_OK;
}

static enum tfev_status plan_overlap(struct tfev_reading *reading, const struct tfev_point *point,
                                     struct tfev_error *err)
{
	enum tfev_overlap rule = reading->scan->overlap;
	const struct tfev_item *item = point->item;

	if (rule == TFEV_OVERLAP_PURGE && tfev_item_is_start(item) && item->step > 0)
		for (size_t i = 0; i < reading->series.count; i++)
			TFEV_TRY(tfev_overlap_cut(&reading->series.items[i]->plan, item->step, err));

	if (!point->series->selected || !tfev_item_is_value(item))
		return TFEV_OK;
	return tfev_point_locate(point, tfev_overlap_add(&point->series->plan, rule, item->step, err), err);
}

/* For scans with an overlap rule, a range or `last`. Clears point->selected unless the point passes them. */
static enum tfev_status filter(struct tfev_reading *reading, struct tfev_point *point, struct tfev_error *err)
{
	struct tfev_scan *scan = reading->scan;
	struct tfev_series *series = point->series;

	if (reading->pass == TFEV_PASS_PLAN || scan->overlap == TFEV_OVERLAP_ERROR)
		TFEV_TRY(plan_overlap(reading, point, err));
	if (reading->pass == TFEV_PASS_PLAN || !point->selected)
		return TFEV_OK;

	point->selected = tfev_query_in_range(scan->query, point->item);
	if (tfev_overlap_needs_plan(scan->overlap) && tfev_item_is_value(point->item) &&
	    !tfev_overlap_keeps(&series->plan, point->item->step)) {
		scan->displaced += point->selected && reading->pass == TFEV_PASS_VISIT;
		point->selected = false;
	}

	if (point->selected && reading->pass == TFEV_PASS_COUNT) {
		series->surplus++;
	} else if (point->selected && series->surplus) {
		series->surplus--;
		point->selected = false;
	}
	return TFEV_OK;
}

static enum tfev_status report_invalid(struct tfev_reading *reading, const struct tfev_point *point,
                                       struct tfev_error *err)
{
	uint64_t begin = tfev_point_offset(point);
	struct tfev_damage damage = {
		.begin = begin, .end = begin + point->item->record.size, .cause = point->item->tag.data};

	return tfev_reading_damage(reading, point->file, &damage, err);
}

enum tfev_status tfev_reading_deliver(struct tfev_reading *reading, const struct tfev_file *file,
                                      struct tfev_span span, const struct tfev_item *items, size_t count,
                                      struct tfev_error *err)
{
	const struct tfev_scan *scan = reading->scan;
	const struct tfev_visitor *visitor = scan->visitor;
	bool filtered = scan->overlap > TFEV_OVERLAP_ALL || scan->last || tfev_query_has_range(scan->query);
	bool visiting = reading->pass == TFEV_PASS_VISIT && visitor->point;
	struct tfev_point point = {.run = reading->run, .file = file, .span = span};

	for (size_t i = 0; i < count; i++) {
		point.item = &items[i];
		point.prepared = reading->prepared ? reading->prepared + i * visitor->prepared_size : NULL;
		if (point.item->form == TFEV_FORM_INVALID) {
			TFEV_TRY(report_invalid(reading, &point, err));
			continue;
		}

		TFEV_TRY(find_series(reading, &point, err));
		point.selected = point.series->selected;
		if (filtered)
			TFEV_TRY(filter(reading, &point, err));
		if (visiting && (point.selected || visitor->sees_unselected))
			TFEV_TRY(visitor->point(scan->context, &point, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_reading_damage(struct tfev_reading *reading, const struct tfev_file *file,
                                     const struct tfev_damage *damage, struct tfev_error *err)
{
	const struct tfev_scan *scan = reading->scan;

	if (reading->pass != TFEV_PASS_VISIT)
		return TFEV_OK;
	if (scan->visitor->damage)
		return scan->visitor->damage(scan->context, reading->run, file, damage, err);
	if (!scan->quiet)
		tfev_remark_damage(scan->env, file, damage);
	return TFEV_OK;
}

enum tfev_status tfev_reading_end_file(struct tfev_reading *reading, const struct tfev_file *file,
                                       struct tfev_error *err)
{
	const struct tfev_scan *scan = reading->scan;

	if (reading->pass != TFEV_PASS_VISIT || !scan->visitor->end_file)
		return TFEV_OK;
	return scan->visitor->end_file(scan->context, reading->run, file, err);
}

static int compare_series(const void *left, const void *right)
{
	const struct tfev_series *a = *(struct tfev_series *const *)left;
	const struct tfev_series *b = *(struct tfev_series *const *)right;
	int order = tfev_str_compare(a->tag, b->tag);

	return order ? order : TFEV_ORDER(a->kind, b->kind);
}

enum tfev_status tfev_reading_end_pass(struct tfev_reading *reading, struct tfev_error *err)
{
	const struct tfev_scan *scan = reading->scan;

	reading->pass = tfev_next_pass(scan, reading->pass);
	if (reading->pass == TFEV_PASS_DONE) {
		if (!scan->visitor->end_run)
			return TFEV_OK;
		TFEV_SORT(reading->series, compare_series);
		return scan->visitor->end_run(scan->context, reading->run, &reading->series, err);
	}

	for (size_t i = 0; i < reading->series.count; i++) {
		struct tfev_series *series = reading->series.items[i];

		series->surplus -= TFEV_MIN(series->surplus, scan->last);
		TFEV_TRY(tfev_overlap_rewind(&series->plan, err));
	}
	return TFEV_OK;
}

void tfev_reading_free(struct tfev_reading *reading)
{
	for (size_t i = 0; i < reading->series.count; i++) {
		if (reading->scan->visitor->release)
			reading->scan->visitor->release(reading->series.items[i]->state);
		tfev_overlap_free(&reading->series.items[i]->plan);
	}
	free(reading->series.items);
	tfev_map_free(&reading->tags);
	*reading = (struct tfev_reading){0};
}

enum tfev_status tfev_feed_open(struct tfev_feed *feed, struct tfev_reading *reading,
                                const struct tfev_file *file, size_t block, struct tfev_error *err)
{
	enum tfev_status status = tfev_file_open(file, &feed->stream, err);

	feed->file = file;
	if (status == TFEV_END && reading->pass == TFEV_PASS_VISIT && !reading->scan->quiet)
		tfev_remark(reading->scan->env, TFEV_WARNING,
		            "%s: skipped: it was removed while the log was being read", file->path);
	TFEV_TRY(status);
	return tfev_reader_start(&feed->reader, &feed->stream, block, err);
}

/* Whether the damage just found means that the user named some other kind of file. */
static bool is_no_event_file(const struct tfev_feed *feed)
{
	const struct tfev_reader *reader = &feed->reader;

	return feed->file->named && !tfev_is_event_file_name(tfev_path_base(tfev_str(feed->file->path))) &&
	       tfev_reader_found_nothing(reader);
}

enum tfev_status tfev_feed_next(struct tfev_feed *feed, struct tfev_reading *reading, uint64_t limit,
                                bool *ended, struct tfev_error *err)
{
	enum tfev_status status = tfev_reader_next(&feed->reader, limit, &feed->span, err);

	feed->batch.count = 0;
	*ended = status == TFEV_END;
	if (status == TFEV_OK)
		return tfev_items_decode(&feed->batch, feed->span.bytes, err);
	if (status != TFEV_CORRUPT && status != TFEV_TRUNCATED)
		return tfev_end_is_ok(status);

	if (is_no_event_file(feed))
		return tfev_fail(
			err, TFEV_INVALID,
			"%s: byte 0: not an event file: it holds no intact record (`tfev import` turns tables into logs)",
			feed->file->path);
	return tfev_reading_damage(reading, feed->file, &feed->reader.damage, err);
}

void tfev_feed_close(struct tfev_feed *feed)
{
	tfev_reader_free(&feed->reader);
	tfev_stream_close(&feed->stream);
	tfev_items_free(&feed->batch);
	feed->file = NULL;
}
