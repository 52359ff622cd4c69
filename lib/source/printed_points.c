#include "source/printed_points.h"

#include <math.h>
#include <sys/stat.h>

#include "base/clock.h"

#define MOST_WAITING 65536    /* Points that wait for the next step. Beyond that they take the last. */
#define LONGEST_SILENCE 86400 /* Seconds, after which no more lines are expected in a growing file. */
#define ANCHORS (TFEV_BY_EPOCH | TFEV_BY_COUNT | TFEV_BY_NEXT | TFEV_FOLLOWS)

/* One match that holds in the current section. */
struct line {
	const struct tfev_pattern *pattern;
	struct tfev_pattern_use *use;
	const struct tfev_capture *captures;
	struct tfev_printed_run *run;
	uint64_t number;
};

/* The capture of a field that a pattern can have only once, or NULL. */
static TFEV_INLINE const struct tfev_capture *capture_of(const struct line *line, enum tfev_part_kind kind)
{
	if (!tfev_pattern_has(line->pattern, kind))
		return NULL;

	size_t index = 0;

	while (line->use->fields[index]->kind != kind)
		index++;
	return &line->captures[index];
}

/* `all_kinds` has the kinds of parts that any pattern has. */
static unsigned complete_flags(const struct tfev_pattern *pattern, unsigned all_kinds, bool step_is_given)
{
	if (step_is_given || pattern->flags & TFEV_LEADS)
		return (pattern->flags & ~(unsigned)ANCHORS) | TFEV_BY_COUNT;
	if (pattern->flags & ANCHORS || tfev_pattern_has(pattern, TFEV_PART_BATCH) ||
	    all_kinds >> TFEV_PART_STEP & 1)
		return pattern->flags;
	return pattern->flags | (all_kinds >> TFEV_PART_EPOCH & 1 ? TFEV_BY_EPOCH : TFEV_BY_COUNT);
}

static enum tfev_status add_use(struct tfev_printed_points *points, const struct tfev_pattern *pattern,
                                struct tfev_error *err)
{
	struct tfev_pattern_use use = {
		.fields = tfev_arena_alloc(&points->arena, pattern->field_count, sizeof(void *)),
		.series = tfev_arena_alloc(&points->arena, pattern->field_count, sizeof(void *)),
	};

	if (!use.fields || !use.series)
		return tfev_no_memory(err);
	for (size_t i = 0, count = 0; i < pattern->part_count; i++)
		if (pattern->parts[i].kind >= TFEV_PART_VALUE)
			use.fields[count++] = &pattern->parts[i];
	return TFEV_APPEND(points->uses, use, err);
}

static double last_written(const struct tfev_stream *stream)
{
	struct stat status;

	return stream->seekable && fstat(stream->fd, &status) == 0 ? (double)status.st_mtime : tfev_now();
}

enum tfev_status tfev_printed_points_begin(struct tfev_printed_points *points, struct tfev_error *err)
{
	const struct tfev_source *source = points->store.source;
	const struct tfev_patterns *patterns = points->patterns;
	unsigned all_kinds = 0;

	while (points->uses.count < patterns->count)
		TFEV_TRY(add_use(points, patterns->items[points->uses.count], err));
	for (size_t i = 0; i < patterns->count; i++)
		all_kinds |= patterns->items[i]->kinds;
	for (size_t i = 0; i < patterns->count; i++) {
		points->uses.items[i].flags =
			complete_flags(patterns->items[i], all_kinds, source->options->table.step_is_given);
		points->uses.items[i].lines = 0;
	}
	points->lines = points->lines_read = points->long_lines = points->holes = 0;
	points->section = TFEV_STR("");
	points->time = NAN;
	points->clock = (struct tfev_stamp_clock){.latest = last_written(&source->text.stream),
	                                          .order = source->options->table.date_order};
	tfev_printed_store_rewind(&points->store);
	return tfev_printed_find_run(&points->store, TFEV_STR(""), &points->run, err);
}

/* The day of a bare clock is guessed from the file's time, which moves while the file grows. Points would
 * then seem new to --new-only. */
static void see_time(struct tfev_printed_points *points, struct tfev_str text)
{
	const char *end = text.data + text.size;
	struct tfev_printed_number number;
	struct tfev_date stamp;
	double time = NAN;

	if (!tfev_scan_stamp(text.data, end, &stamp))
		time = tfev_scan_printed_number(text.data, end, TFEV_DECIMAL_POINT, &number)
		           ? tfev_unix_seconds(number.value)
		           : NAN;
	else if (stamp.month || !points->store.source->options->table.may_grow)
		time = tfev_stamp_seconds(&points->clock, &stamp);
	points->time = isfinite(time) ? time : points->time;
}

static enum tfev_status place_waiting_points(struct tfev_printed_points *points, struct tfev_printed_run *run,
                                             struct tfev_error *err)
{
	for (size_t i = 0; i < run->waiting.count; i++) {
		run->waiting.items[i].step = run->position.step;
		TFEV_TRY(tfev_printed_put(&points->store, &run->waiting.items[i], err));
	}
	run->waiting.count = 0;
	return TFEV_OK;
}

static enum tfev_status see_epoch(struct tfev_printed_points *points, struct tfev_printed_run *run,
                                  int64_t epoch, struct tfev_error *err)
{
	if (epoch != run->position.epoch)
		TFEV_TRY(tfev_printed_release_all(&points->store, run, 0, err));
	run->position.epoch = epoch;
	run->position.has_epoch = true;
	return TFEV_OK;
}

static enum tfev_status see_step(struct tfev_printed_points *points, struct tfev_printed_run *run,
                                 int64_t printed, int64_t total, struct tfev_error *err)
{
	int64_t before = run->position.step;

	tfev_position_see_step(&run->position, printed, total);
	run->has_own_steps = true;
	if (run->holding.count && run->position.step != before)
		TFEV_TRY(tfev_printed_release_all(&points->store, run, TFEV_BY_EPOCH, err));
	return run->waiting.count ? place_waiting_points(points, run, err) : TFEV_OK;
}

/* Ranks are runs that take turns, and lines that name no rank speak for them all. */
static enum tfev_status share_position(struct tfev_printed_points *points, const struct line *line,
                                       struct tfev_error *err)
{
	struct tfev_printed_run *common = points->run;

	if (tfev_pattern_has(line->pattern, TFEV_PART_EPOCH))
		TFEV_TRY(see_epoch(points, common, line->run->position.epoch, err));
	if (line->run->has_own_steps)
		common->position.step = line->run->position.step;
	else
		line->run->position.step = common->position.step;
	return TFEV_OK;
}

/* A line that names a run and has no values sets the run of the lines that follow. */
static enum tfev_status find_run(struct tfev_printed_points *points, struct line *line,
                                 struct tfev_error *err)
{
	const struct tfev_capture *name = capture_of(line, TFEV_PART_RUN);

	if (name)
		TFEV_TRY(tfev_printed_find_run(&points->store, name->text, &line->run, err));
	if (name && !tfev_pattern_has(line->pattern, TFEV_PART_VALUE))
		points->run = line->run;
	return TFEV_OK;
}

static enum tfev_status see_counters(struct tfev_printed_points *points, const struct line *line,
                                     struct tfev_error *err)
{
	const struct tfev_capture *time = capture_of(line, TFEV_PART_TIME);
	const struct tfev_capture *epoch = capture_of(line, TFEV_PART_EPOCH);
	const struct tfev_capture *step = capture_of(line, TFEV_PART_STEP);
	const struct tfev_capture *total = capture_of(line, TFEV_PART_TOTAL);
	const struct tfev_position *common = &points->run->position;

	if (time && !points->store.source->options->table.time_is_given)
		see_time(points, time->text);
	if (epoch || (line->run != points->run && common->has_epoch))
		TFEV_TRY(see_epoch(points, line->run, epoch ? (int64_t)epoch->value : common->epoch, err));
	if (step)
		TFEV_TRY(see_step(points, line->run, (int64_t)step->value, total ? (int64_t)total->value : 0, err));
	return line->run == points->run ? TFEV_OK : share_position(points, line, err);
}

static enum tfev_status find_series(struct tfev_printed_points *points, const struct line *line,
                                    struct tfev_error *err)
{
	struct tfev_pattern_use *use = line->use;

	for (size_t i = 0; i < line->pattern->field_count; i++)
		if (use->fields[i]->text.size)
			TFEV_TRY(tfev_printed_find_series(&points->store, line->run, use->fields[i]->text,
			                                  &use->series[i], err));
	use->run = line->run;
	return TFEV_OK;
}

static TFEV_INLINE double in_unit_of(struct tfev_printed_series *series, const struct tfev_capture *capture)
{
	const struct tfev_unit *unit = capture->unit;

	series->unit = series->unit ? series->unit : unit;
	if (!unit || unit == series->unit || unit->family != series->unit->family)
		return capture->value;
	return capture->value * unit->factor / series->unit->factor;
}

/* A bar that starts again within an epoch is another bar, whose values must not replace this one's. */
static enum tfev_status see_progress(struct tfev_printed_points *points, struct tfev_printed_series *series,
                                     double progress, struct tfev_error *err)
{
	bool starts_again = progress < series->pass.progress;

	series->pass.progress = progress;
	return starts_again ? tfev_printed_release(&points->store, series, err) : TFEV_OK;
}

static enum tfev_status wait_for_step(struct tfev_printed_points *points,
                                      const struct tfev_printed_point *point, struct tfev_error *err)
{
	struct tfev_printed_run *run = point->series->run;

	if (run->waiting.count == MOST_WAITING)
		TFEV_TRY(place_waiting_points(points, run, err));
	return TFEV_APPEND(run->waiting, *point, err);
}

/* For a line that leads or follows, this is the number of the leading line, from 0. */
static TFEV_INLINE int64_t take_step(struct tfev_printed_run *run, unsigned flags)
{
	if (!(flags & (TFEV_LEADS | TFEV_FOLLOWS)))
		return flags & TFEV_BY_EPOCH ? run->position.epoch : run->position.step;
	run->leading_lines += (flags & TFEV_LEADS) != 0;
	return TFEV_MAX(run->leading_lines - 1, 0);
}

static enum tfev_status give_values(struct tfev_printed_points *points, const struct line *line,
                                    struct tfev_error *err)
{
	const struct tfev_capture *batch = capture_of(line, TFEV_PART_BATCH);
	const struct tfev_capture *progress = capture_of(line, TFEV_PART_PROGRESS);
	struct tfev_printed_point point = {.time = points->time, .line = line->number, .flags = line->use->flags};

	if (progress) {
		const struct tfev_capture *total = capture_of(line, TFEV_PART_TOTAL);

		/* At its start, a bar still shows the values of the one before. */
		if (progress->value == 0)
			return TFEV_OK;
		points->is_bar_short = total && progress->value < total->value;
	}
	if (line->use->run != line->run)
		TFEV_TRY(find_series(points, line, err));
	point.step = take_step(line->run, point.flags);
	for (size_t i = 0; i < line->pattern->field_count; i++) {
		point.series = line->use->series[i];
		if (!point.series || !point.series->is_wanted)
			continue;
		point.value = in_unit_of(point.series, &line->captures[i]);
		if (batch)
			point.step = tfev_running_count_see(&point.series->pass.batch, (int64_t)batch->value, true);
		if (progress)
			TFEV_TRY(see_progress(points, point.series, progress->value, err));
		TFEV_TRY(point.flags & TFEV_BY_NEXT ? wait_for_step(points, &point, err)
		                                    : tfev_printed_put(&points->store, &point, err));
	}
	return TFEV_OK;
}

static enum tfev_status count_line(struct tfev_printed_points *points, struct tfev_pattern_use *use,
                                   struct tfev_str text, struct tfev_error *err)
{
	use->lines++;
	if (use->example.size)
		return TFEV_OK;
	use->example = text;
	return tfev_arena_keep(&points->arena, &use->example, err);
}

/* Gives false for a pattern that does not hold in this section. */
static bool take_match(struct tfev_printed_points *points, const struct tfev_matches *matches,
                       const struct tfev_match *match, struct tfev_str section, struct line *line)
{
	line->pattern = points->patterns->items[match->pattern];
	line->use = &points->uses.items[match->pattern];
	line->captures = &matches->captures.items[match->first_capture];
	return line->pattern->under.size == 0 || tfev_str_equal(line->pattern->under, section);
}

/* Takes the matches of one line. The counters of all its patterns hold for the values of all. */
static enum tfev_status add_line(struct tfev_printed_points *points, const struct tfev_matches *matches,
                                 const struct tfev_match *first, const struct tfev_match *end,
                                 struct tfev_error *err)
{
	struct line line = {.run = points->run, .number = points->lines + first->line + 1};
	struct tfev_str section = points->section;
	bool is_read = false;

	for (const struct tfev_match *match = first; match < end; match++) {
		if (!take_match(points, matches, match, section, &line))
			continue;
		is_read = true;
		end = line.pattern->flags & TFEV_WHOLE_LINE ? match + 1 : end;
		points->section = line.pattern->heading.size ? line.pattern->heading : points->section;
		TFEV_TRY(count_line(points, line.use, match->text, err));
		TFEV_TRY(find_run(points, &line, err));
		TFEV_TRY(see_counters(points, &line, err));
	}
	points->lines_read += is_read;
	for (const struct tfev_match *match = first; match < end; match++)
		if (take_match(points, matches, match, section, &line))
			TFEV_TRY(give_values(points, &line, err));
	return TFEV_OK;
}

static enum tfev_status add_lines(struct tfev_printed_points *points, const struct tfev_matches *matches,
                                  struct tfev_error *err)
{
	const struct tfev_match *all = matches->all.items;

	for (size_t first = 0, end = 0; first < matches->all.count; first = end) {
		while (end < matches->all.count && all[end].line == all[first].line)
			end++;
		TFEV_TRY(add_line(points, matches, &all[first], &all[end], err));
	}
	if (matches->lines)
		points->ends_in_redraw = matches->ends_in_redraw;
	points->lines += matches->lines;
	points->long_lines += matches->long_lines;
	points->holes += matches->holes;
	return tfev_printed_end_row(&points->store, err);
}

enum tfev_status tfev_printed_points_add(struct tfev_printed_points *points,
                                         const struct tfev_matches *matches, struct tfev_error *err)
{
	enum tfev_status status = add_lines(points, matches, err);

	return status == TFEV_INVALID ? tfev_locate(err, status, "%s", points->store.source->name) : status;
}

/* The step that a point waits for may yet be printed, and a bar may yet show other values. */
static void leave_for_next_time(struct tfev_printed_points *points, struct tfev_printed_run *run)
{
	if (!tfev_position_is_at_total(&run->position)) {
		points->points_for_next_time += run->waiting.count;
		run->waiting.count = 0;
	}
	if (points->ends_in_redraw || points->is_bar_short) {
		points->points_for_next_time += run->holding.count;
		run->holding.count = 0;
	}
}

enum tfev_status tfev_printed_points_end(struct tfev_printed_points *points, struct tfev_error *err)
{
	const struct tfev_source *source = points->store.source;
	bool expects_lines = source->options->table.may_grow && !source->is_live &&
	                     tfev_now() - points->clock.latest < LONGEST_SILENCE;

	for (size_t i = 0; i < points->store.runs.count; i++) {
		struct tfev_printed_run *run = points->store.runs.items[i].value;

		if (expects_lines)
			leave_for_next_time(points, run);
		TFEV_TRY(place_waiting_points(points, run, err));
		TFEV_TRY(tfev_printed_release_all(&points->store, run, 0, err));
	}
	return tfev_printed_end_row(&points->store, err);
}

void tfev_printed_points_free(struct tfev_printed_points *points)
{
	tfev_printed_store_free(&points->store);
	tfev_arena_free(&points->arena);
	free(points->uses.items);
}
