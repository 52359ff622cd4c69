#include "expr/series_reader.h"

#include <inttypes.h>

#include "expr/arithmetic.h"
#include "expr/series_function.h"

/* An operand is a series, or a number or a truth that is the same at every step. */
struct operand {
	struct tfev_series_reader *reader; /* NULL for a constant. */
	struct tfev_number constant;
};

struct tfev_series_reader {
	const struct tfev_node *node;
	const char *owner;
	struct operand left, right;
	struct tfev_series_function function;

	/* For a tag. */
	const struct tfev_measured_tag *tag;
	struct tfev_str tag_name;
	bool needs_order_check;
	struct tfev_curve_reader stored;

	/* The latest points, in `room`. For a condition, a value is that of the first series that it compares, or
	 * NaN if it is undecided. */
	struct tfev_batch points;
	bool holds[TFEV_BLOCK_POINTS];
	size_t used; /* How many of `points` have been taken. */
	struct tfev_step_extent extent;
	uint64_t kept; /* For a series function, the points that it was given. */
	struct tfev_sample room[TFEV_BLOCK_POINTS];
};

static enum tfev_status refill(struct tfev_series_reader *reader, struct tfev_result *result,
                               struct tfev_error *err);

static enum tfev_status read_tag(struct tfev_series_reader *reader, struct tfev_error *err)
{
	const struct tfev_measured_tag *tag = reader->tag;
	uint64_t next = reader->extent.count;
	struct tfev_batch points;

	if (next >= tag->count)
		return TFEV_OK;
	if (tag->scratch) {
		TFEV_TRY(tfev_curve_reader_load(&reader->stored, next, err));
		points = reader->stored.block;
	} else {
		points = tfev_batch_slice(&tag->curve.points, (size_t)next,
		                          (size_t)TFEV_MIN(tag->count, next + TFEV_BLOCK_POINTS));
	}
	for (size_t i = 0; i < points.count; i++)
		tfev_batch_set(&reader->points, i, tfev_batch_at(&points, i));
	reader->points.count = points.count;
	tfev_batch_widen(&reader->points);
	return TFEV_OK;
}

/* Gives TFEV_END if a series has no further point. */
static enum tfev_status await_point(struct tfev_series_reader *reader, struct tfev_result *result,
                                    struct tfev_error *err)
{
	if (!reader || reader->used < reader->points.count)
		return TFEV_OK;
	TFEV_TRY(refill(reader, result, err));
	return reader->points.count ? TFEV_OK : TFEV_END;
}

static struct tfev_number value_of(const struct operand *operand)
{
	return operand->reader ? operand->reader->points.values[operand->reader->used] : operand->constant;
}

static bool truth_of(const struct operand *operand)
{
	return operand->reader ? operand->reader->holds[operand->reader->used] : operand->constant.integer != 0;
}

static bool decide(const struct tfev_series_reader *reader, struct tfev_number a, struct tfev_number b)
{
	switch (reader->node->operation) {
	case TFEV_OP_NOT:
		return !truth_of(&reader->left);
	case TFEV_OP_AND:
		return truth_of(&reader->left) && truth_of(&reader->right);
	case TFEV_OP_OR:
		return truth_of(&reader->left) || truth_of(&reader->right);
	default:
		return tfev_order_holds(reader->node->operation, tfev_number_compare(a, b));
	}
}

/* Adds the result for the operands' next points, which have one step. */
static void add_result(struct tfev_series_reader *reader)
{
	struct tfev_series_reader *left = reader->left.reader;
	struct tfev_series_reader *right = reader->right.reader;
	const struct tfev_series_reader *first = left ? left : right;
	struct tfev_sample point = tfev_batch_at(&first->points, first->used);
	struct tfev_number a = value_of(&reader->left);
	struct tfev_number b = value_of(&reader->right);

	if (left && right)
		point.wall_time = fmax(point.wall_time, right->points.times[right->used]);
	if (!tfev_is_condition(reader->node))
		point.value = tfev_calculate(reader->node->operation, a, b);
	else if (tfev_is_nan(a) || tfev_is_nan(b))
		point.value = tfev_double(NAN);
	else
		reader->holds[reader->points.count] = decide(reader, a, b);
	tfev_batch_set(&reader->points, reader->points.count++, point);
}

/* For operators and the functions of numbers. Two series pair at the steps that they share. */
static enum tfev_status combine(struct tfev_series_reader *reader, struct tfev_result *result,
                                struct tfev_error *err)
{
	struct tfev_series_reader *left = reader->left.reader;
	struct tfev_series_reader *right = reader->right.reader;

	while (reader->points.count < TFEV_BLOCK_POINTS) {
		TFEV_TRY(await_point(left, result, err));
		TFEV_TRY(await_point(right, result, err));

		int order =
			left && right ? TFEV_ORDER(left->points.steps[left->used], right->points.steps[right->used]) : 0;

		if (order == 0)
			add_result(reader);
		if (left && order <= 0)
			left->used++;
		if (right && order >= 0)
			right->used++;
	}
	return TFEV_OK;
}

static enum tfev_status transform(struct tfev_series_reader *reader, struct tfev_result *result,
                                  struct tfev_error *err)
{
	struct tfev_series_reader *source = reader->left.reader;
	bool filters = tfev_is_condition(source->node);

	while (reader->points.count < TFEV_BLOCK_POINTS) {
		TFEV_TRY(await_point(source, result, err));

		size_t index = source->used++;
		struct tfev_sample point = tfev_batch_at(&source->points, index);

		if (filters && tfev_is_nan(point.value))
			return tfev_report_undecided(source->node, point.step, result);
		if (filters && !source->holds[index])
			continue;
		reader->kept++;
		TFEV_TRY(tfev_series_function_apply(&reader->function, &point, err));
		if (point.value.type)
			tfev_batch_set(&reader->points, reader->points.count++, point);
	}
	return TFEV_OK;
}

static enum tfev_status refill(struct tfev_series_reader *reader, struct tfev_result *result,
                               struct tfev_error *err)
{
	struct tfev_batch *points = &reader->points;

	reader->used = points->count = 0;
	if (result->has_problem)
		return TFEV_OK;
	if (reader->tag)
		TFEV_TRY(read_tag(reader, err));
	else if (tfev_is_series_function(reader->node))
		TFEV_TRY(tfev_end_is_ok(transform(reader, result, err)));
	else
		TFEV_TRY(tfev_end_is_ok(combine(reader, result, err)));

	if (points->count) {
		reader->extent.first = reader->extent.count ? reader->extent.first : points->steps[0];
		reader->extent.last = points->steps[points->count - 1];
		reader->extent.count += points->count;
	}
	return TFEV_OK;
}

enum tfev_status tfev_series_reader_next(struct tfev_series_reader *reader, struct tfev_batch *points,
                                         struct tfev_result *result, struct tfev_error *err)
{
	TFEV_TRY(refill(reader, result, err));
	*points = reader->points;
	for (size_t i = 0; tfev_is_condition(reader->node) && i < points->count; i++)
		if (!reader->holds[i] && !tfev_is_nan(points->values[i]))
			points->values[i].type = TFEV_NO_NUMBER;
	return TFEV_OK;
}

void tfev_series_reader_rewind(struct tfev_series_reader *reader)
{
	if (!reader)
		return;
	tfev_series_reader_rewind(reader->left.reader);
	tfev_series_reader_rewind(reader->right.reader);
	tfev_series_function_reset(&reader->function);
	reader->used = reader->points.count = 0;
	reader->extent.count = reader->kept = 0;
}

uint64_t tfev_series_reader_revision(const struct tfev_series_reader *reader)
{
	if (!reader)
		return 0;
	if (reader->tag)
		return reader->tag->revision + (reader->needs_order_check ? reader->tag->count : 0);
	return tfev_series_reader_revision(reader->left.reader) +
	       tfev_series_reader_revision(reader->right.reader);
}

struct tfev_step_extent tfev_series_reader_extent(const struct tfev_series_reader *reader)
{
	return reader->extent;
}

/* Under --overlap all a tag's steps may go back, and pairing would then pass over points without a word. */
static enum tfev_status check_order(struct tfev_series_reader *reader, struct tfev_result *result,
                                    struct tfev_error *err)
{
	int64_t last = INT64_MIN;

	do {
		TFEV_TRY(refill(reader, result, err));
		for (size_t i = 0; i < reader->points.count; last = reader->points.steps[i++]) {
			if (reader->points.steps[i] >= last)
				continue;
			result->tag = result->unusable = reader->tag_name;
			result->step = tfev_integer(reader->points.steps[i]);
			return tfev_leave_open(result,
			                       "\"%.*s\" goes back from step %" PRId64 " to %" PRId64
			                       ", so it cannot be paired with another series under --overlap all",
			                       TFEV_SHORT(reader->tag_name), last, reader->points.steps[i]);
		}
	} while (reader->points.count);
	tfev_series_reader_rewind(reader);
	return TFEV_OK;
}

static enum tfev_status open_reader(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                    bool is_paired, struct tfev_series_reader **opened,
                                    struct tfev_result *result);

static enum tfev_status open_tag(const struct tfev_evaluator *evaluator, struct tfev_series_reader *reader,
                                 bool is_paired, struct tfev_result *result)
{
	struct tfev_str first_tag = result->tag;

	reader->tag = tfev_find_tag(evaluator, reader->node, result);
	if (!reader->tag)
		return TFEV_OK;
	reader->tag_name = result->tag;
	reader->stored =
		(struct tfev_curve_reader){.curve = &reader->tag->stored, .scratch = reader->tag->scratch};
	if (first_tag.size)
		result->tag = first_tag;
	reader->needs_order_check = is_paired && !reader->tag->steps_rise;
	return reader->needs_order_check ? check_order(reader, result, evaluator->err) : TFEV_OK;
}

static enum tfev_status open_operand(const struct tfev_evaluator *evaluator, const struct tfev_node *user,
                                     const struct tfev_node *node, bool is_paired, struct operand *operand,
                                     struct tfev_result *result)
{
	struct tfev_result constant;

	if (!node || result->has_problem)
		return TFEV_OK;
	if (node->is_series)
		return open_reader(evaluator, node, is_paired, &operand->reader, result);

	TFEV_TRY(tfev_evaluate_operand(evaluator, node, tfev_is_condition(user) ? user : NULL, &constant));
	operand->constant = tfev_as_seen(constant.number);
	if (constant.has_problem)
		*result = constant;
	return TFEV_OK;
}

static enum tfev_status open_function(const struct tfev_evaluator *evaluator,
                                      struct tfev_series_reader *reader, struct tfev_result *result)
{
	struct tfev_node resolved;

	TFEV_TRY(tfev_resolve_arguments(evaluator, reader->node, &resolved, result));
	reader->function =
		(struct tfev_series_function){.operation = resolved.operation, .argument = resolved.number};
	return TFEV_OK;
}

static enum tfev_status open_reader(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                    bool is_paired, struct tfev_series_reader **opened,
                                    struct tfev_result *result)
{
	if (node->operation == TFEV_OP_BASELINE) {
		struct tfev_evaluator inner = *evaluator;

		return tfev_enter_baseline(&inner, result)
		           ? open_reader(&inner, node->left, is_paired, opened, result)
		           : TFEV_OK;
	}

	struct tfev_series_reader *reader = *opened = calloc(1, sizeof *reader);

	if (!reader)
		return tfev_no_memory(evaluator->err);
	reader->node = node;
	reader->owner = tfev_evaluator_owner(evaluator);
	reader->points = tfev_batch_in(reader->room, TFEV_BLOCK_POINTS);
	if (node->operation == TFEV_OP_TAG)
		return open_tag(evaluator, reader, is_paired, result);

	is_paired |= node->left->is_series && node->right && node->right->is_series;
	TFEV_TRY(open_operand(evaluator, node, node->left, is_paired, &reader->left, result));
	if (tfev_is_series_function(node))
		return open_function(evaluator, reader, result);
	return open_operand(evaluator, node, node->right, is_paired, &reader->right, result);
}

enum tfev_status tfev_series_reader_open(const struct tfev_evaluator *evaluator, const struct tfev_node *node,
                                         struct tfev_series_reader **reader, struct tfev_result *result)
{
	*reader = NULL;
	return open_reader(evaluator, node, false, reader, result);
}

void tfev_series_reader_close(struct tfev_series_reader *reader)
{
	if (!reader)
		return;
	tfev_series_reader_close(reader->left.reader);
	tfev_series_reader_close(reader->right.reader);
	tfev_series_function_reset(&reader->function);
	tfev_curve_reader_free(&reader->stored);
	free(reader);
}

enum tfev_status tfev_report_undecided(const struct tfev_node *condition, int64_t step,
                                       struct tfev_result *result)
{
	result->only_met_nan = true;
	result->step = tfev_integer(step);
	return tfev_leave_open(result, "%.*s is undecided, as it meets a NaN at step %" PRId64,
	                       TFEV_SHORT(condition->source), step);
}

enum tfev_status tfev_report_never(const struct tfev_node *condition, struct tfev_result *result)
{
	return tfev_leave_open(result, "%.*s never holds", TFEV_SHORT(condition->source));
}

/* Pairing stops when either series ends, so the other's extent may not be known yet. */
static enum tfev_status read_to_end(struct tfev_series_reader *reader, struct tfev_result *result,
                                    struct tfev_error *err)
{
	do
		TFEV_TRY(refill(reader, result, err));
	while (reader->points.count);
	return TFEV_OK;
}

enum tfev_status tfev_series_reader_explain(struct tfev_series_reader *reader, struct tfev_result *result,
                                            struct tfev_error *err)
{
	struct tfev_series_reader *operands[] = {reader->left.reader, reader->right.reader};

	if (reader->tag) {
		result->tag = result->unusable = reader->tag_name;
		return tfev_leave_open(result, "the %s has no point of \"%.*s\" in the selected range", reader->owner,
		                       TFEV_SHORT(reader->tag_name));
	}
	for (size_t i = 0; i < TFEV_COUNT(operands); i++) {
		if (!operands[i])
			continue;
		TFEV_TRY(read_to_end(operands[i], result, err));
		if (result->has_problem)
			return TFEV_OK;
		if (operands[i]->extent.count == 0)
			return tfev_series_reader_explain(operands[i], result, err);
	}

	const struct tfev_node *node = reader->node;

	if (operands[0] && operands[1])
		return tfev_leave_open(result,
		                       "%.*s (steps %" PRId64 " to %" PRId64 ") and %.*s (steps %" PRId64
		                       " to %" PRId64 ") have no step in common",
		                       TFEV_SHORT(node->left->source), operands[0]->extent.first,
		                       operands[0]->extent.last, TFEV_SHORT(node->right->source),
		                       operands[1]->extent.first, operands[1]->extent.last);
	if (reader->kept == 0)
		return tfev_report_never(node->left, result);
	return tfev_leave_open(result, "%.*s needs more than the %" PRIu64 " point%s that it has",
	                       TFEV_SHORT(node->source), reader->kept, tfev_plural(reader->kept));
}
