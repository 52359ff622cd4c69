/* A statistic that the scan could not compute, because it is of a series expression or its window was not
 * known. The series is read from its stored tags, as many times as the window needs. */
#include <inttypes.h>
#include <stdio.h>

#include "expr/arguments.h"
#include "expr/arithmetic.h"
#include "expr/kept_statistics.h"

struct job {
	const struct tfev_evaluator *evaluator;
	const struct tfev_limit *limit; /* May be NULL. */
	struct tfev_result *result;
	struct tfev_node resolved;
	struct tfev_series_reader *reader;
	struct tfev_aggregate aggregate;
};

enum tfev_status tfev_resolve_arguments(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                        struct tfev_node *resolved, struct tfev_result *result)
{
	*resolved = *node;
	for (const struct tfev_node *argument = node->right; argument && !result->has_problem;
	     argument = argument->right) {
		struct tfev_result value;

		TFEV_TRY(tfev_evaluate_operand(evaluator, argument->left, node, &value));

		const char *wanted =
			value.has_problem ? NULL : tfev_set_argument(resolved, argument->argument, value.number, true);

		if (wanted)
			(void)tfev_leave_open(&value, "%.*s is %s, but %.*s needs %s", TFEV_SHORT(argument->source),
			                      tfev_show(value.number).text, TFEV_SHORT(node->source), wanted);
		if (value.has_problem)
			*result = value;
	}
	return TFEV_OK;
}

static void keep_offenders(const struct tfev_limit *limit, const struct tfev_batch *points)
{
	for (size_t i = 0; i < points->count; i++)
		if (tfev_is_nan(points->values[i]) ||
		    tfev_order_holds(limit->operation, tfev_number_compare(points->values[i], limit->number)) !=
		        limit->holds)
			points->values[i].type = TFEV_NO_NUMBER;
}

static enum tfev_status make_pass(struct job *job, struct tfev_aggregate *aggregate)
{
	struct tfev_error *err = job->evaluator->err;
	struct tfev_batch points;

	tfev_series_reader_rewind(job->reader);
	do {
		TFEV_TRY(tfev_series_reader_next(job->reader, &points, job->result, err));
		if (job->limit)
			keep_offenders(job->limit, &points);
		TFEV_TRY(tfev_aggregate_add(aggregate, &points, NULL, err));
	} while (points.count);
	return tfev_aggregate_end_pass(aggregate, err);
}

/* Rounds up, so that a share of some points is never none. The margin is for a product such as 1000 * 1.1
 * that is a hair above its true value. */
static uint64_t share_of(uint64_t count, double percent)
{
	return (uint64_t)fmax(ceil((double)count * percent / 100 * (1 - 0x1p-50)), 1);
}

static enum tfev_status resolve_shares(struct job *job)
{
	struct tfev_window *window = &job->resolved.window;
	struct tfev_node counting = {.function = TFEV_FN_COUNT,
	                             .window = {.from = window->from, .to = window->to}};
	struct tfev_aggregate counter = {.node = &counting};

	TFEV_TRY(make_pass(job, &counter));

	uint64_t count = counter.value.type ? counter.value.natural : 0;

	if (window->first_percent > 0)
		window->first = share_of(count, window->first_percent);
	count = window->first ? TFEV_MIN(count, window->first) : count;
	if (window->last_percent > 0) {
		window->last = share_of(count, window->last_percent);
		tfev_aggregate_expect(&job->aggregate, count);
	}
	return TFEV_OK;
}

static enum tfev_status report_empty_window(const struct job *job, struct tfev_step_extent extent)
{
	const struct tfev_node *node = &job->resolved;

	job->result->unusable = node->source;
	if (node->function == TFEV_FN_AT && !node->window.from.given && !node->window.to.given)
		return tfev_leave_open(
			job->result, "%.*s has no point at step %" PRId64 "; it has steps %" PRId64 " to %" PRId64,
			TFEV_SHORT(node->left->source), node->number.integer, extent.first, extent.last);
	return tfev_leave_open(job->result,
	                       "the window of %.*s is empty; the series has steps %" PRId64 " to %" PRId64,
	                       TFEV_SHORT(node->source), extent.first, extent.last);
}

static void take_value(const struct job *job)
{
	const struct tfev_aggregate *aggregate = &job->aggregate;
	struct tfev_result *result = job->result;
	const char *remark = NULL;

	result->number = tfev_value_of(job->evaluator, aggregate);
	if (aggregate->outcome == TFEV_NEVER_HOLDS)
		return;
	result->step = tfev_integer(aggregate->step);
	if (aggregate->outcome == TFEV_MET_NAN)
		remark = "is NaN";
	else if (aggregate->filters && job->resolved.function == TFEV_FN_COUNT)
		remark = "first holds";
	if (remark)
		(void)snprintf(result->message, sizeof result->message, "%.*s %s at step %" PRId64,
		               TFEV_SHORT(job->resolved.left->source), remark, aggregate->step);
}

static enum tfev_status conclude(const struct job *job, struct tfev_series_reader *reader)
{
	const struct tfev_aggregate *aggregate = &job->aggregate;
	const struct tfev_node *series = job->resolved.left;
	struct tfev_step_extent extent = tfev_series_reader_extent(reader);

	if (extent.count == 0)
		return tfev_series_reader_explain(reader, job->result, job->evaluator->err);
	if (aggregate->outcome == TFEV_MET_NAN && aggregate->filters)
		return tfev_report_undecided(series, aggregate->step, job->result);
	if (aggregate->outcome == TFEV_NEVER_HOLDS && !aggregate->value.type)
		return tfev_report_never(series, job->result);
	if (!aggregate->value.type)
		return report_empty_window(job, extent);
	take_value(job);
	return TFEV_OK;
}

static enum tfev_status compute(struct job *job, const struct tfev_node *node, enum tfev_function function)
{
	const struct tfev_result *result = job->result;

	TFEV_TRY(tfev_series_reader_open(job->evaluator, node->left, &job->reader, job->result));
	TFEV_TRY(tfev_resolve_arguments(job->evaluator, node, &job->resolved, job->result));
	job->resolved.function = function;
	job->aggregate = (struct tfev_aggregate){.node = &job->resolved,
	                                         .filters = job->limit || tfev_is_condition(node->left)};

	if (!result->has_problem && tfev_window_has_share(&job->resolved.window))
		TFEV_TRY(resolve_shares(job));
	while (!result->has_problem && !job->aggregate.is_done)
		TFEV_TRY(make_pass(job, &job->aggregate));
	return result->has_problem ? TFEV_OK : conclude(job, job->reader);
}

/* Gives TFEV_END if the statistic must be computed afresh. That also finds out why a series has no point. */
static enum tfev_status go_on_from_kept(struct job *job, const struct tfev_node *node)
{
	struct tfev_error *err = job->evaluator->err;
	struct tfev_kept_statistic *kept;

	TFEV_TRY(tfev_kept_statistic_find(job->evaluator, node, &kept));
	if (kept)
		TFEV_TRY(tfev_kept_statistic_update(job->evaluator, node, kept));
	if (!kept || !kept->reader || tfev_series_reader_extent(kept->reader).count == 0)
		return TFEV_END;

	TFEV_TRY(tfev_aggregate_copy(&job->aggregate, &kept->aggregate, err));
	TFEV_TRY(tfev_aggregate_end_pass(&job->aggregate, err));
	job->resolved = *node;
	job->result->tag = kept->tag;
	return conclude(job, kept->reader);
}

enum tfev_status tfev_evaluate_series_statistic(const struct tfev_evaluator *evaluator,
                                                const struct tfev_node *node, const struct tfev_limit *limit,
                                                struct tfev_result *result)
{
	struct job job = {.evaluator = evaluator, .limit = limit, .result = result};

	*result = (struct tfev_result){0};

	enum tfev_status status = limit ? TFEV_END : go_on_from_kept(&job, node);

	if (status == TFEV_END)
		status = compute(&job, node, limit ? TFEV_FN_FIRST_STEP : node->function);
	tfev_aggregate_reset(&job.aggregate);
	tfev_series_reader_close(job.reader);
	return status;
}

/* A window is one stretch of steps. So the points that were counted in it are the first so many from the step
 * of the first. */
static enum tfev_status list_counted_steps(struct job *job, struct tfev_later_steps *later)
{
	int64_t first = job->result->step.integer;
	uint64_t wanted = TFEV_MIN(job->result->number.natural - 1, TFEV_LATER_STEPS);
	struct tfev_batch points = {.count = 1};

	tfev_series_reader_rewind(job->reader);
	while (points.count && later->count < wanted) {
		TFEV_TRY(tfev_series_reader_next(job->reader, &points, job->result, job->evaluator->err));
		if (job->limit)
			keep_offenders(job->limit, &points);
		for (size_t i = 0; i < points.count && later->count < wanted; i++)
			if (points.values[i].type && points.steps[i] > first)
				later->items[later->count++] = points.steps[i];
	}
	return TFEV_OK;
}

enum tfev_status tfev_list_later_steps(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                       const struct tfev_limit *limit, struct tfev_later_steps *later)
{
	struct tfev_result counted = {0};
	struct job job = {.evaluator = evaluator, .limit = limit, .result = &counted};
	enum tfev_status status = compute(&job, node, TFEV_FN_COUNT);

	if (status == TFEV_OK && !counted.has_problem && counted.step.type)
		status = list_counted_steps(&job, later);
	tfev_aggregate_reset(&job.aggregate);
	tfev_series_reader_close(job.reader);
	return status;
}
