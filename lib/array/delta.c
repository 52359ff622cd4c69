#include "array/delta.h"

#include <math.h>

#include "array/sums.h"
#include "base/compiler.h"

/* Separate sums, which the processor can work on at once. */
struct lanes {
	double squares[TFEV_LANES], largest[TFEV_LANES], products[TFEV_LANES];
	double own_squares[TFEV_LANES], other_squares[TFEV_LANES];
};

static TFEV_INLINE void add_pair(struct lanes *lanes, size_t lane, double own, double other)
{
	double gap = fabs(own - other);

	lanes->squares[lane] += gap * gap;
	lanes->largest[lane] = gap > lanes->largest[lane] ? gap : lanes->largest[lane];
	lanes->products[lane] += own * other;
	lanes->own_squares[lane] += own * own;
	lanes->other_squares[lane] += other * other;
}

void tfev_delta_add(struct tfev_delta *delta, const double *own, const double *other, size_t count)
{
	struct lanes lanes = {0};
	size_t i = 0;

	for (; i + TFEV_LANES <= count; i += TFEV_LANES)
		for (size_t lane = 0; lane < TFEV_LANES; lane++)
			add_pair(&lanes, lane, own[i + lane], other[i + lane]);
	for (; i < count; i++)
		add_pair(&lanes, 0, own[i], other[i]);

	for (size_t lane = 0; lane < TFEV_LANES; lane++)
		tfev_delta_join(delta,
		                &(struct tfev_delta){lanes.squares[lane], lanes.largest[lane], lanes.products[lane],
		                                     lanes.own_squares[lane], lanes.other_squares[lane]});
}

void tfev_delta_join(struct tfev_delta *delta, const struct tfev_delta *part)
{
	delta->squares += part->squares;
	delta->largest = TFEV_MAX(delta->largest, part->largest);
	delta->products += part->products;
	delta->own_squares += part->own_squares;
	delta->other_squares += part->other_squares;
}
