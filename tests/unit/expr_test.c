/* The expression language over one small run. The expected values are worked out by hand. */
#include "event/encode.h"
#include "expr/evaluate.h"
#include "support/check.h"

static struct tfev_buf records;

/* At the steps 0, 10, 20... and the times 0, 60, 120... */
static void add_curve(const char *tag, const float *values, int count)
{
	for (int i = 0; i < count; i++) {
		tfev_encode_scalar(&built, tfev_str(tag), values[i]);
		tfev_encode_summary_record(&records, 10 * i, 60 * i, take_built());
	}
}

/* Adds the value, or "?" for none; then "!" if there is a problem. */
static enum tfev_status add_result(void *context, const struct tfev_binding *binding, struct tfev_error *err)
{
	struct tfev_result result;

	TFEV_TRY(tfev_evaluate(binding, binding->expr->root, &result, err));
	tfev_buf_printf(&built, "%s%s%s", built.size ? " " : "",
	                result.number.type ? tfev_show(result.number).text : "?", result.has_problem ? "!" : "");
	return TFEV_OK;
}

static enum tfev_status evaluate_run(void *expr, const struct tfev_run *run,
                                     struct tfev_measured_run *measured, struct tfev_error *err)
{
	return tfev_expr_each_binding(expr, &(struct tfev_scope){.run = measured, .now = 1000}, add_result, NULL,
	                              err);
}

static enum tfev_status evaluate(struct tfev_str text)
{
	struct tfev_query everything = {0};
	struct tfev_env env = {0};
	struct tfev_measurer measurer = {0};
	struct tfev_exprs exprs = {0};
	struct tfev_log log;

	if (records.size == 0) {
		add_curve("loss", (float[]){5, 1, 3, 7}, 4);
		add_curve("val/acc", (float[]){0.1F}, 1);
		add_curve("val/bad", (float[]){1, NAN, 2}, 3);
	}
	assert_ok(tfev_log_open_path(&log, scratch_file("tfevents", tfev_buf_str(&records)), 0, &env, &failure));

	enum tfev_status status = tfev_exprs_add(&exprs, text, 0, &failure);

	/* The run is evaluated without a baseline, whatever the expression asks for. */
	exprs.uses_baseline = false;
	if (status == TFEV_OK)
		status = tfev_measurer_start(&measurer, &exprs, &everything, NULL, &env, &failure);
	if (status == TFEV_OK)
		status = tfev_measure_log(&measurer, &log, evaluate_run, exprs.items, &failure);
	tfev_measurer_free(&measurer);
	tfev_exprs_free(&exprs);
	tfev_log_free(&log);
	return status;
}

static void assert_results(const char *const cases[][2], size_t count)
{
	for (size_t i = 0; i < count; i++) {
		assert_ok(evaluate(tfev_str(cases[i][0])));
		assert_for(cases[i][0], tfev_str_is(take_built(), cases[i][1]));
	}
}

TEST(operators_bind_as_in_python)
{
	static const char *const cases[][2] = {
		{"1 + 2 * 3", "7"},
		{"10 - 3 - 2", "5"},
		{"12 / 4 / 2", "1.5"},
		{"-(1 - 3) * abs(-2)", "4"},
		{"1 < 2 or 1 > 2 and 1 > 2", "1"},
		{"not 1 < 2 or 1 < 2", "1"},
		{"1h30m / 1m", "90"},
		{"9007199254740992 + 1", "9007199254740993"},
		{"9223372036854775807 + 1", "9.223372036854776e+18"},
	};

	assert_results(cases, TFEV_COUNT(cases));
}

TEST(functions_see_their_window)
{
	static const char *const cases[][2] = {
		{"loss", "7"},
		{"mean(loss)", "4"},
		{"median(loss)", "4"},
		{"std(loss, last=2)", "2"},
		{"sum(loss, from=10, to=20)", "4"},
		{"max(loss, first=3)", "5"},
		{"argmin(loss)", "10"},
		{"count(loss, last=2m)", "3"},
		{"first(loss, to=20, last=2)", "1"},
		{"at(loss, 20)", "3"},
		{"quantile(loss, 0.25)", "2.5"},
		{"ema(loss, decay=0)", "7"},
		{"age(loss)", "820"},
		{"at(loss, 15)", "?!"},
		{"last(val/acc) <= 0.1", "1"},
		{"last_step(val/*)", "0 20"},
	};

	assert_results(cases, TFEV_COUNT(cases));
}

TEST(nan_and_missing_tags_never_make_a_condition_pass)
{
	static const char *const cases[][2] = {
		{"max(val/bad)", "nan"},      {"max(val/bad, last=1)", "2"},   {"nonfinite(val/bad)", "1"},
		{"mean(val/bad) != 1", "?!"}, {"not mean(val/bad) > 1", "?!"}, {"loss > 0 or typo > 0", "1!"},
		{"last(none/*) > 0", "?!"},   {"baseline(loss) > 0", "?!"},
	};

	assert_results(cases, TFEV_COUNT(cases));
}

TEST(a_syntax_error_names_its_column)
{
	static const char *const cases[][2] = {
		{"1 +", "column 4: expected a number"},
		{"maen(loss)", "column 1: there is no function \"maen\"; did you mean \"mean\"?"},
		{"loss = 1", "column 6: equality is written =="},
		{"1 < 2 < 3", "column 7: comparisons do not chain"},
		{"1 and 2 < 3", "column 1: expected a condition"},
		{"mean(é, last=0)", "column 14: expected a count"},
		{"last('loss)", "column 6: the quote is never closed"},
	};

	EACH (i, cases)
		assert_fails(evaluate(tfev_str(cases[i][0])), TFEV_USAGE, cases[i][1]);
}

TEST(depth_and_length_are_limited)
{
	static const char *const repeats[] = {"(", "-", "not ", "abs(", "1+"};

	EACH (i, repeats) {
		for (int j = 0; j < 100000; j++)
			tfev_buf_text(&built, repeats[i]);
		assert_fails(evaluate(take_built()), TFEV_USAGE, "past the limit");
	}
}

RUN_TESTS(CASE(operators_bind_as_in_python), CASE(functions_see_their_window),
          CASE(nan_and_missing_tags_never_make_a_condition_pass), CASE(a_syntax_error_names_its_column),
          CASE(depth_and_length_are_limited))
