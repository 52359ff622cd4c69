/* The inner loop of the statistics. Values are dealt in turn to four lanes that each keep their own sums, so
 * the results are the same bits whether or not the processor handles the lanes at once. Private to lib/array.
 */
#ifndef TFEV_ARRAY_SUMS_H
#define TFEV_ARRAY_SUMS_H

#include <stddef.h>
#include <stdint.h>

#define TFEV_LANES 4

struct tfev_sums {
	double min[TFEV_LANES], max[TFEV_LANES];
	double positive[TFEV_LANES], other[TFEV_LANES]; /* If a value is not finite, one of these is not. */
	double squares[TFEV_LANES];
	double offsets[TFEV_LANES], offset_squares[TFEV_LANES]; /* From the very first value. */
	int64_t zero_count[TFEV_LANES], positive_count[TFEV_LANES];
};

/* count is a multiple of TFEV_LANES, and not 0. */
struct tfev_sums tfev_sums_of(const double *values, size_t count);

/* The same, never with vector instructions that a processor may lack. */
struct tfev_sums tfev_sums_plainly(const double *values, size_t count);

#endif
