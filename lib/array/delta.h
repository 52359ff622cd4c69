/* How one array differs from another of the same shape, from one pass over both. */
#ifndef TFEV_ARRAY_DELTA_H
#define TFEV_ARRAY_DELTA_H

#include <stddef.h>

/* A zeroed struct has seen nothing. NaN and infinity spread through the sums as they do in NumPy. */
struct tfev_delta {
	double squares; /* The sum of the squared differences. */
	double largest; /* The largest absolute difference that is not NaN. */
	double products;
	double own_squares, other_squares;
};

void tfev_delta_add(struct tfev_delta *delta, const double *own, const double *other, size_t count);
void tfev_delta_join(struct tfev_delta *delta, const struct tfev_delta *part);

#endif
