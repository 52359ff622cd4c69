/* Statistics across runs, such as the seeds of an experiment: each run gives one value. */
#ifndef TFEV_ARRAY_REDUCTION_H
#define TFEV_ARRAY_REDUCTION_H

#include "base/number.h"
#include "base/vec.h"

enum tfev_reduction {
	TFEV_REDUCE_MEAN,
	TFEV_REDUCE_MEDIAN,
	TFEV_REDUCE_MIN,
	TFEV_REDUCE_MAX,
	TFEV_REDUCE_SUM,
	TFEV_REDUCE_STD,  /* The standard deviation of a population, which divides by n. */
	TFEV_REDUCE_SD,   /* The standard deviation of a sample, which divides by n - 1. */
	TFEV_REDUCE_SEM,  /* The standard error of the mean. */
	TFEV_REDUCE_CI95, /* Half the width of the mean's 95% confidence interval, by Student's t. */
	TFEV_REDUCE_IQM,  /* The mean without the lowest and the highest quarter, each rounded down. */
	TFEV_REDUCE_N,
	TFEV_REDUCTION_COUNT,
};

extern const char *const tfev_reduction_names[TFEV_REDUCTION_COUNT + 1];

/* Whether the result is a distance from the mean, which can stand after a plus-minus sign. */
static inline bool tfev_reduction_is_spread(enum tfev_reduction reduction)
{
	return reduction >= TFEV_REDUCE_STD && reduction <= TFEV_REDUCE_CI95;
}

/* A list without repeats. */
struct tfev_reductions {
	enum tfev_reduction items[TFEV_REDUCTION_COUNT];
	size_t count;
};

bool tfev_reductions_have(const struct tfev_reductions *reductions, enum tfev_reduction reduction);

/* Adds a reduction, unless the list has it already. */
void tfev_reductions_add(struct tfev_reductions *reductions, enum tfev_reduction reduction);

/* Each of `lists` has names separated by commas. Without any, the list `usual` is taken. */
TFEV_MUST_USE enum tfev_status tfev_reductions_parse(const struct tfev_words *lists, const char *usual,
                                                     struct tfev_reductions *reductions,
                                                     struct tfev_error *err);

/* If *name ends in a slash and the name of a reduction, as "best/sd" does, removes those and returns true. */
bool tfev_take_reduction_suffix(struct tfev_str *name, enum tfev_reduction *reduction);

/* Sets results[i] for reductions->items[i], and may reorder the values, of which there must be at least one.
 * As in NumPy, a NaN among the values makes every result but n NaN, and one value has NaN as its sd, sem and
 * ci95. */
void tfev_reduce_values(const struct tfev_reductions *reductions, double *values, size_t count,
                        double *results);

/* A result as a number to print: n is an integer. */
static inline struct tfev_number tfev_reduction_number(enum tfev_reduction reduction, double result)
{
	return reduction == TFEV_REDUCE_N ? tfev_unsigned((uint64_t)result) : tfev_double(result);
}

#endif
