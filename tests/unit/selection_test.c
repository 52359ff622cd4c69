/* The selection, in passes and on a growing curve, held to the rules as the manual words them. */
#include "read/curve.h"
#include "support/check.h"

#define LONGEST 24

struct history {
	struct tfev_query ranges;
	struct tfev_selection_options options;
	size_t count;
	int64_t steps[LONGEST];
	bool is_start[LONGEST]; /* A START marker, not a point. */
};

static const enum tfev_overlap rules[] = {TFEV_OVERLAP_ALL, TFEV_OVERLAP_RESUME, TFEV_OVERLAP_PURGE,
                                          TFEV_OVERLAP_LAST};

static void make_history(struct history *history)
{
	int64_t step = -3;

	*history = (struct history){
		.ranges.steps = {one_in(2), (int64_t)random_below(3), (int64_t)random_below(12)},
		.options = {&history->ranges, RANDOM_OF(rules), .last = one_in(2) ? random_below(5) : 0},
		.count = random_below(LONGEST + 1)};
	for (size_t i = 0; i < history->count; i++) {
		step += one_in(4) ? -(int64_t)random_below(6) : 1 + (int64_t)random_below(2);
		history->steps[i] = one_in(100) ? (one_in(2) ? INT64_MAX : INT64_MIN) : step;
		history->is_start[i] = history->options.rule == TFEV_OVERLAP_PURGE && one_in(8);
	}
}

static bool survives_in_range(const struct history *history, size_t index)
{
	enum tfev_overlap rule = history->options.rule;
	const struct tfev_step_range *range = &history->ranges.steps;
	int64_t step = history->steps[index];

	for (size_t later = index + 1; later < history->count && rule != TFEV_OVERLAP_ALL; later++)
		if (rule == TFEV_OVERLAP_LAST ? history->steps[later] == step : history->steps[later] <= step)
			return false;
	return !history->is_start[index] && (!range->given || (step >= range->first && step <= range->last));
}

static bool is_selected(const struct history *history, size_t index)
{
	size_t followers = 0;

	for (size_t other = 0; other < history->count; other++)
		followers += survives_in_range(history, other) && (history->options.rule == TFEV_OVERLAP_LAST
		                                                       ? history->steps[other] > history->steps[index]
		                                                       : other > index);
	return survives_in_range(history, index) && (!history->options.last || followers < history->options.last);
}

/* Offers a random number of points to the shortcut. Returns how many it took. */
static size_t try_shortcut(struct tfev_selection *selection, const struct history *history, size_t first)
{
	struct tfev_step_span span = {history->steps[first], history->steps[first], 1, true};

	for (size_t i = first + 1; i < history->count && !history->is_start[i] && !one_in(3); i++, span.count++) {
		span.rises &= history->steps[i] > span.last;
		span.last = history->steps[i];
	}
	return tfev_selection_keeps_all(selection, selection->series.items[0], &span) ? span.count : 0;
}

static void make_pass(struct tfev_selection *selection, const struct history *history, enum tfev_fate *fates)
{
	for (size_t i = 0, taken = 0; i < history->count; i++) {
		struct tfev_candidate point = {i, history->steps[i],
		                               tfev_is_in_range(&history->ranges, history->steps[i], 0)};

		if (!taken && !history->is_start[i] && one_in(2))
			taken = try_shortcut(selection, history, i);
		fates[i] = taken ? TFEV_KEPT : TFEV_NOT_SELECTED;
		if (taken)
			taken--;
		else if (history->is_start[i])
			assert_ok(tfev_selection_purge(selection, 0, point, &failure));
		else
			assert_ok(
				tfev_selection_decide(selection, selection->series.items[0], point, &fates[i], &failure));
	}
}

TEST(passes_keep_what_the_rules_say)
{
	for (int round = 0; round < 40000; round++) {
		struct tfev_series_selection series = {0};
		struct tfev_selection selection;
		enum tfev_fate fates[LONGEST];
		struct history history;

		make_history(&history);
		tfev_selection_start(&selection, history.options);
		assert_ok(tfev_selection_add(&selection, &series, &failure));
		for (make_pass(&selection, &history, fates); !tfev_selection_is_ready(&selection);
		     make_pass(&selection, &history, fates))
			assert_ok(tfev_selection_end_pass(&selection, &failure));

		for (size_t i = 0; i < history.count; i++) {
			assert_int_equal(tfev_is_kept(fates[i]), is_selected(&history, i));

			/* A point that is not out of order comes before every kept point after it. */
			for (size_t later = i + 1; history.options.rule == TFEV_OVERLAP_LAST && later < history.count;
			     later++)
				assert_false(fates[i] == TFEV_KEPT && tfev_is_kept(fates[later]) &&
				             history.steps[later] < history.steps[i]);
		}
		tfev_selection_free(&selection);
	}
}

/* A point's time is its place in the history. */
static void grow_curve(struct tfev_curve *curve, const struct history *history)
{
	for (size_t i = 0, selected = 0; i < history->count; i++) {
		struct tfev_sample sample = {.step = history->steps[i], .wall_time = (double)i};

		assert_ok(tfev_curve_append(
			curve, &(struct tfev_batch){1, &sample.step, &sample.wall_time, &sample.value}, &failure));
		if (one_in(3) || i + 1 == history->count) {
			assert_ok(tfev_curve_select(curve, &selected, history->options, &failure));
			selected = curve->points.count;
		}
	}
}

TEST(a_growing_curve_keeps_the_same)
{
	for (int round = 0; round < 20000; round++) {
		struct tfev_curve curve = {0};
		struct history history;
		size_t survivors = 0;

		make_history(&history);
		memset(history.is_start, 0, sizeof history.is_start);
		history.options.last = 0;
		grow_curve(&curve, &history);

		for (size_t i = 0; i < history.count; i++)
			survivors += is_selected(&history, i);
		assert_int_equal(curve.points.count, survivors);
		for (size_t i = 0; i < curve.points.count; i++) {
			assert_true(is_selected(&history, (size_t)curve.points.times[i]));
			assert_true(i == 0 || (history.options.rule == TFEV_OVERLAP_ALL
			                           ? curve.points.times[i - 1] < curve.points.times[i]
			                           : curve.points.steps[i - 1] < curve.points.steps[i]));
		}
		tfev_curve_free(&curve);
	}
}

TEST(the_rule_error_fails_at_a_repeated_step_even_out_of_range)
{
	struct tfev_query everything = {0};
	struct tfev_series_selection series = {0};
	struct tfev_selection selection;
	struct tfev_candidate point = {.step = -1, .is_in_range = false};
	enum tfev_fate fate;

	tfev_selection_start(&selection,
	                     (struct tfev_selection_options){&everything, .rule = TFEV_OVERLAP_ERROR});
	assert_ok(tfev_selection_add(&selection, &series, &failure));
	assert_ok(tfev_selection_decide(&selection, &series, point, &fate, &failure));
	assert_fails(tfev_selection_decide(&selection, &series, point, &fate, &failure), TFEV_INVALID,
	             "step -1 follows step -1");
	tfev_selection_free(&selection);
}

RUN_TESTS(CASE(passes_keep_what_the_rules_say), CASE(a_growing_curve_keeps_the_same),
          CASE(the_rule_error_fails_at_a_repeated_step_even_out_of_range))
