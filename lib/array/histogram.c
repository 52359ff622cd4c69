#include "array/histogram.h"

#include <float.h>
#include <math.h>

#include "array/tf_buckets.h"
#include "base/limits.h"
#include "base/parse.h"

enum tfev_status tfev_bucket_rule_parse(const char *text, struct tfev_bucket_rule *rule,
                                        struct tfev_error *err)
{
	struct tfev_str rest = tfev_str(text);
	struct tfev_str word;
	int64_t count;
	double edge;

	*rule = (struct tfev_bucket_rule){0};
	if (!text || tfev_str_is(rest, "tensorflow"))
		return TFEV_OK;
	if (tfev_parse_integer(rest, &count) && count >= 1 && count <= TFEV_MAX_BUCKETS) {
		rule->equal = (size_t)count;
		return TFEV_OK;
	}
	while (tfev_str_has(tfev_str(text), ',') && tfev_str_split(&rest, ',', &word)) {
		if (!tfev_parse_double(tfev_str_trim(word), &edge) || !isfinite(edge) ||
		    (rule->edges.count && edge <= TFEV_LAST(rule->edges)))
			return tfev_fail(err, TFEV_USAGE,
			                 "--buckets: edges are finite numbers that rise, unlike \"%.*s\"",
			                 TFEV_FMT(word));
		TFEV_TRY(TFEV_APPEND(rule->edges, edge, err));
	}
	if (rule->edges.count == 0)
		return tfev_fail(err, TFEV_USAGE,
		                 "--buckets is \"tensorflow\", a count from 1 to %d, or edges such as 0,0.5,1",
		                 TFEV_MAX_BUCKETS);
	return TFEV_OK;
}

static bool is_tensorflow(const struct tfev_bucket_rule *rule)
{
	return rule->equal == 0 && rule->edges.count == 0;
}

/* Places the edges as numpy.linspace does. */
static enum tfev_status make_equal_edges(struct tfev_counter *counter, const struct tfev_moments *range,
                                         struct tfev_error *err)
{
	size_t count = range->min < range->max ? counter->rule->equal : 1;
	double width = (range->max - range->min) / (double)count;

	for (size_t i = 0; i < count; i++) {
		double share = (double)i / (double)count;
		double edge =
			isfinite(width) ? range->min + (double)i * width : range->min * (1 - share) + range->max * share;

		TFEV_TRY(TFEV_APPEND(counter->edges, fmin(edge, range->max), err));
	}
	return TFEV_APPEND(counter->edges, range->max, err);
}

enum tfev_status tfev_counter_start(struct tfev_counter *counter, const struct tfev_bucket_rule *rule,
                                    const struct tfev_moments *range, struct tfev_error *err)
{
	counter->rule = rule;
	counter->edges.count = 0;
	if (rule->equal)
		TFEV_TRY(make_equal_edges(counter, range, err));
	for (size_t i = 0; i < rule->edges.count; i++)
		TFEV_TRY(TFEV_APPEND(counter->edges, rule->edges.items[i], err));

	size_t count = is_tensorflow(rule) ? TFEV_TF_SLOTS : counter->edges.count + 1;

	TFEV_TRY(TFEV_RESERVE(counter->counts, count, err));
	counter->counts.count = count;
	memset(counter->counts.items, 0, count * sizeof *counter->counts.items);
	return TFEV_OK;
}

/* The number of edges at or below the value, but the last edge belongs to the bucket before it. */
static size_t bucket_between_edges(const double *edges, size_t count, double value)
{
	const double *low = edges;

	for (size_t left = count; left > 1; left -= left / 2)
		low += low[left / 2] <= value ? left / 2 : 0;
	return (size_t)(low - edges) + (*low <= value) - (value == edges[count - 1]);
}

void tfev_counter_add(struct tfev_counter *counter, const double *values, size_t count)
{
	uint64_t *counts = counter->counts.items;

	if (is_tensorflow(counter->rule)) {
		tfev_tf_slots_add(counts, values, count);
		return;
	}
	for (size_t i = 0; i < count; i++)
		if (isfinite(values[i]))
			counts[bucket_between_edges(counter->edges.items, counter->edges.count, values[i])]++;
}

void tfev_counter_add_counted(struct tfev_counter *counter, const double *values, const uint64_t *times,
                              size_t count)
{
	uint64_t *counts = counter->counts.items;

	if (is_tensorflow(counter->rule)) {
		tfev_tf_slots_add_counted(counts, values, times, count);
		return;
	}
	for (size_t i = 0; i < count; i++)
		if (isfinite(values[i]))
			counts[bucket_between_edges(counter->edges.items, counter->edges.count, values[i])] += times[i];
}

void tfev_counter_join(struct tfev_counter *counter, const struct tfev_counter *part)
{
	for (size_t i = 0; i < counter->counts.count; i++)
		counter->counts.items[i] += part->counts.items[i];
}

/* TensorBoard narrows edges to float32, and cannot draw an infinite one. */
static double drawable(double edge)
{
	return fmax(fmin(edge, FLT_MAX), -FLT_MAX);
}

static void add_bucket(struct tfev_histogram *histogram, double limit, uint64_t count)
{
	histogram->limits[histogram->size] = limit;
	histogram->counts[histogram->size++] = (double)count;
}

/* Each stretch of empty buckets becomes one. The very first can hold nothing, and its limit would blank the
 * chart. */
static void list_tensorflow_buckets(const uint64_t *slots, struct tfev_histogram *histogram)
{
	uint64_t counts[TFEV_TF_BUCKETS];
	const double *limits = tfev_tf_buckets_of(slots, counts);

	for (size_t i = 1; i < TFEV_TF_BUCKETS; i++)
		if (counts[i] || i + 1 == TFEV_TF_BUCKETS || counts[i + 1])
			add_bucket(histogram, limits[i], counts[i]);
}

/* Without the empty buckets at either end, which TensorBoard's default reader would draw backwards. */
static void list_other_buckets(const struct tfev_counter *counter, struct tfev_histogram *histogram)
{
	size_t first = 0;
	size_t end = counter->counts.count;

	while (first + 1 < end && counter->counts.items[first] == 0)
		first++;
	while (first + 1 < end && counter->counts.items[end - 1] == 0)
		end--;
	for (size_t i = first; i < end; i++)
		add_bucket(histogram, i < counter->edges.count ? drawable(counter->edges.items[i]) : histogram->max,
		           counter->counts.items[i]);
}

enum tfev_status tfev_counter_finish(struct tfev_counter *counter, const struct tfev_moments *moments,
                                     struct tfev_histogram *histogram, struct tfev_error *err)
{
	TFEV_TRY(TFEV_RESERVE(counter->result, 2 * counter->counts.count, err));
	*histogram = (struct tfev_histogram){.min = drawable(moments->min),
	                                     .max = drawable(moments->max),
	                                     .total = (double)moments->count,
	                                     .sum = moments->sum,
	                                     .sum_squares = moments->sum_squares,
	                                     .limits = counter->result.items,
	                                     .counts = counter->result.items + counter->counts.count};
	if (is_tensorflow(counter->rule))
		list_tensorflow_buckets(counter->counts.items, histogram);
	else
		list_other_buckets(counter, histogram);
	return TFEV_OK;
}

void tfev_counter_free(struct tfev_counter *counter)
{
	free(counter->edges.items);
	free(counter->counts.items);
	free(counter->result.items);
	*counter = (struct tfev_counter){0};
}
