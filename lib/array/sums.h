/* The inner loop of array/moments. Values go in turn to four lanes that each keep their own sums, so the
 * results are the same bits whether or not the processor handles the lanes at once. Private to lib/array. */
#ifndef TFEV_ARRAY_SUMS_H
#define TFEV_ARRAY_SUMS_H

#include <stddef.h>
#include <stdint.h>

#define TFEV_LANES 4

struct tfev_sums {
	double min[TFEV_LANES], max[TFEV_LANES];
	double positive[TFEV_LANES]; /* The sum of the values above 0. */
	double other[TFEV_LANES];    /* The sum of all other values, NaNs included. */
	double squares[TFEV_LANES];
	double offsets[TFEV_LANES], offset_squares[TFEV_LANES]; /* An offset is a value less values[0]. */
	int64_t zero_count[TFEV_LANES], positive_count[TFEV_LANES];
};

/* count is a multiple of TFEV_LANES, and not 0. */
struct tfev_sums tfev_sums_of(const double *values, size_t count);

/* As tfev_sums_of, but never with vector instructions that a processor may lack. */
struct tfev_sums tfev_sums_plainly(const double *values, size_t count);

#endif
