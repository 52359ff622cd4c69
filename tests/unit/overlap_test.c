/* The two-pass plan and the curve in memory, both held to the rules as the manual words them. */
#include "read/curve.h"
#include "support/check.h"

#define LONGEST 24

struct history {
	size_t count;
	int64_t steps[LONGEST];
	bool is_start[LONGEST]; /* A START marker, not a point. */
};

static const enum tfev_overlap rules[] = {TFEV_OVERLAP_ALL, TFEV_OVERLAP_RESUME, TFEV_OVERLAP_PURGE,
                                          TFEV_OVERLAP_LAST};

static struct history random_history(enum tfev_overlap rule)
{
	struct history history = {.count = random_below(LONGEST + 1)};
	int64_t step = -3;

	for (size_t i = 0; i < history.count; i++) {
		step += one_in(4) ? -(int64_t)random_below(6) : 1 + (int64_t)random_below(2);
		history.steps[i] = one_in(100) ? (one_in(2) ? INT64_MAX : INT64_MIN) : step;
		history.is_start[i] = rule == TFEV_OVERLAP_PURGE && one_in(8);
	}
	return history;
}

static bool survives(const struct history *history, size_t index, enum tfev_overlap rule)
{
	for (size_t later = index + 1; later < history->count && rule != TFEV_OVERLAP_ALL; later++)
		if (rule == TFEV_OVERLAP_LAST ? history->steps[later] == history->steps[index]
		                              : history->steps[later] <= history->steps[index])
			return false;
	return !history->is_start[index];
}

static void check_plan(const struct history *history, enum tfev_overlap rule)
{
	struct tfev_overlap_plan plan = {0};

	for (size_t i = 0; i < history->count; i++)
		assert_ok(history->is_start[i] ? tfev_overlap_cut(&plan, history->steps[i], &failure)
		                               : tfev_overlap_add(&plan, rule, history->steps[i], &failure));
	for (int pass = 0; pass < 2; pass++) {
		assert_ok(tfev_overlap_rewind(&plan, &failure));
		for (size_t i = 0; i < history->count; i++)
			if (!history->is_start[i])
				assert_int_equal(tfev_overlap_keeps(&plan, history->steps[i]), survives(history, i, rule));
	}
	tfev_overlap_free(&plan);
}

/* A sample's time is its place in the history. */
static void check_curve(const struct history *history, enum tfev_overlap rule)
{
	struct tfev_curve curve = {0};
	size_t points = 0;
	size_t survivors = 0;

	for (size_t i = 0; i < history->count; i++) {
		struct tfev_sample sample = {.step = history->steps[i], .wall_time = (double)i};

		if (history->is_start[i])
			tfev_curve_cut(&curve, sample.step);
		else
			assert_ok(tfev_curve_add(&curve, sample, true, rule, &failure));
		points += !history->is_start[i];
		survivors += survives(history, i, rule);
	}
	assert_ok(tfev_curve_sort(&curve, rule, &failure));
	assert_int_equal(curve.count, survivors);
	assert_int_equal(curve.displaced, points - survivors);

	for (size_t i = 0; i < curve.count; i++) {
		const struct tfev_sample *sample = &curve.items[i];
		bool rises = i == 0 || sample[-1].step < sample->step;

		assert_true(survives(history, (size_t)sample->wall_time, rule));
		assert_true(rises || (sample[-1].step == sample->step && sample[-1].wall_time < sample->wall_time));
		assert_int_equal(tfev_curve_search(&curve, sample->step) == i, rises);
	}
	free(curve.items);
}

TEST(plans_and_curves_keep_what_the_rules_say)
{
	for (int i = 0; i < 20000; i++) {
		enum tfev_overlap rule = RANDOM_OF(rules);
		struct history history = random_history(rule);

		if (tfev_overlap_needs_plan(rule))
			check_plan(&history, rule);
		check_curve(&history, rule);
	}
}

TEST(the_rule_error_fails_at_a_repeated_step)
{
	struct tfev_overlap_plan plan = {0};
	struct tfev_curve curve = {0};
	struct tfev_sample sample = {.step = -1};

	assert_ok(tfev_overlap_add(&plan, TFEV_OVERLAP_ERROR, -1, &failure));
	assert_fails(tfev_overlap_add(&plan, TFEV_OVERLAP_ERROR, -1, &failure), TFEV_INVALID,
	             "step -1 follows step -1");
	assert_ok(tfev_curve_add(&curve, sample, true, TFEV_OVERLAP_ERROR, &failure));
	assert_fails(tfev_curve_add(&curve, sample, true, TFEV_OVERLAP_ERROR, &failure), TFEV_INVALID, "follows");
	tfev_overlap_free(&plan);
	free(curve.items);
}

TEST(cursors_walk_curves_in_step)
{
	struct tfev_sample first[] = {{.step = 1}, {.step = 3}, {.step = 3}};
	struct tfev_sample second[] = {{.step = 2}, {.step = 3}};
	struct tfev_curve curves[] = {{.items = first, .count = 3}, {.items = second, .count = 2}};
	struct tfev_cursor cursors[] = {{.curve = &curves[0]}, {.curve = NULL}, {.curve = &curves[1]}};

	for (int64_t step; tfev_cursors_advance(cursors, TFEV_COUNT(cursors), &step);) {
		tfev_buf_printf(&built, " %d:", (int)step);
		EACH (i, cursors)
			tfev_buf_byte(&built, cursors[i].here ? 'x' : '-');
	}
	assert_built(" 1:x-- 2:--x 3:x-x 3:x--");
}

RUN_TESTS(CASE(plans_and_curves_keep_what_the_rules_say), CASE(the_rule_error_fails_at_a_repeated_step),
          CASE(cursors_walk_curves_in_step))
