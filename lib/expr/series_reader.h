/* Computes a series expression, such as val/loss - train/loss, a few hundred points at a time. There is a
 * reader for each part of the expression, which asks those of its operands for points, so no series is ever
 * whole in memory. Private to lib/expr. */
#ifndef TFEV_EXPR_SERIES_READER_H
#define TFEV_EXPR_SERIES_READER_H

#include "expr/evaluate_parts.h"

struct tfev_series_reader;

/* Evaluates the numbers within the series, and finds its tags. If the result then has a problem, do not read.
 * Close the reader even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_series_reader_open(const struct tfev_evaluator *evaluator,
                                                       const struct tfev_node *node,
                                                       struct tfev_series_reader **reader,
                                                       struct tfev_result *result);

/* Gives the next points, which the caller may change, or none at the end. If the tags then grow, it goes on.
 * For a condition, a value is TFEV_NO_NUMBER where that does not hold, and NaN where it is undecided. Stop if
 * the result has a problem. */
TFEV_MUST_USE enum tfev_status tfev_series_reader_next(struct tfev_series_reader *reader,
                                                       struct tfev_batch *points, struct tfev_result *result,
                                                       struct tfev_error *err);

void tfev_series_reader_rewind(struct tfev_series_reader *reader);

/* A number that changes when the tags change in any way that the reader cannot go on from. Accepts NULL. */
uint64_t tfev_series_reader_revision(const struct tfev_series_reader *reader);

/* Of the points since the last rewind. */
struct tfev_step_extent {
	uint64_t count;
	int64_t first, last;
};

struct tfev_step_extent tfev_series_reader_extent(const struct tfev_series_reader *reader);

/* For a series that has ended without a point: gives the result the cause as its problem. */
TFEV_MUST_USE enum tfev_status tfev_series_reader_explain(struct tfev_series_reader *reader,
                                                          struct tfev_result *result, struct tfev_error *err);

void tfev_series_reader_close(struct tfev_series_reader *reader); /* Accepts NULL. */

/* The problems of a condition over a series. */
enum tfev_status tfev_report_undecided(const struct tfev_node *condition, int64_t step,
                                       struct tfev_result *result);
enum tfev_status tfev_report_never(const struct tfev_node *condition, struct tfev_result *result);

#endif
