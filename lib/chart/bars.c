#include "chart/bars.h"

/* False if the bucket has no place on an axis. */
static bool finite_edges(const struct tfev_bucket *bucket, struct tfev_bounds *edges)
{
	edges->low = isfinite(bucket->left) ? bucket->left : bucket->right;
	edges->high = isfinite(bucket->right) ? bucket->right : bucket->left;
	return isfinite(edges->low) && bucket->count > 0 && isfinite(bucket->count);
}

/* Where an edge lies, in bars from the left. An edge very near a bar's edge is moved there, so that rounding
 * gives the next bar no tiny share. */
static double place_of(const struct tfev_bars *bars, double edge)
{
	double place = tfev_bounds_share(bars->bounds, edge) * (double)bars->count;

	return fabs(place - round(place)) < 1e-3 ? round(place) : place;
}

static void spread(struct tfev_bars *bars, struct tfev_bounds edges, double count)
{
	double left = place_of(bars, edges.low);
	double right = place_of(bars, edges.high);
	size_t first = TFEV_MIN((size_t)left, bars->count - 1);

	if (right <= left) {
		bars->heights[first] += count;
		return;
	}
	for (size_t i = first; (double)i < right; i++)
		bars->heights[i] += count * ((fmin(right, (double)i + 1) - fmax(left, (double)i)) / (right - left));
}

/* Whether every bucket has a bar to itself. */
static bool fits_buckets(const struct tfev_bars *bars, const struct tfev_distribution *distribution)
{
	for (size_t i = 0; i < distribution->size; i++)
		if (place_of(bars, distribution->buckets[i].right) != (double)(i + 1))
			return false;
	return true;
}

struct tfev_bars tfev_bars_make(const struct tfev_distribution *distribution, size_t most)
{
	struct tfev_bars bars = {.bounds = TFEV_NO_BOUNDS, .count = distribution->size};
	struct tfev_bounds edges;

	for (size_t i = 0; i < distribution->size; i++) {
		if (finite_edges(&distribution->buckets[i], &edges)) {
			tfev_bounds_add(&bars.bounds, edges.low);
			tfev_bounds_add(&bars.bounds, edges.high);
		}
	}

	most = TFEV_MIN(most, TFEV_MOST_BARS);
	if (bars.bounds.low >= bars.bounds.high)
		bars.count = most - (most % 2 == 0); /* So that one bar is in the middle. */
	else if (bars.count > most || !fits_buckets(&bars, distribution))
		bars.count = most;

	for (size_t i = 0; i < distribution->size; i++)
		if (finite_edges(&distribution->buckets[i], &edges))
			spread(&bars, edges, distribution->buckets[i].count);
	return bars;
}

struct tfev_axis tfev_bars_axis(const struct tfev_bars *bars, size_t parts)
{
	double tallest = 0;

	for (size_t i = 0; i < bars->count; i++)
		tallest = fmax(tallest, bars->heights[i]);
	return tfev_axis_widened(tallest >= 1 ? TFEV_AXIS_WHOLE : TFEV_AXIS_LINEAR,
	                         (struct tfev_bounds){0, tallest > 0 && isfinite(tallest) ? tallest : -1}, parts);
}
