#include "view/sparkline.h"

#include <math.h>

#define LEVELS 8

void tfev_sparkline_add(struct tfev_sparkline *line, double value)
{
	if (line->count >> line->doublings == TFEV_SPARK_BINS) {
		for (size_t i = 0; i < TFEV_SPARK_BINS; i++)
			line->sums[i] = i < TFEV_SPARK_BINS / 2 ? line->sums[2 * i] + line->sums[2 * i + 1] : 0;
		line->doublings++;
	}
	line->sums[line->count++ >> line->doublings] += value;
}

static double mean_of_bins(const struct tfev_sparkline *line, uint64_t first, uint64_t end)
{
	double sum = 0;

	for (uint64_t i = first; i < end; i++)
		sum += line->sums[i];
	return sum / (double)(TFEV_MIN(end << line->doublings, line->count) - (first << line->doublings));
}

void tfev_sparkline_draw(const struct tfev_sparkline *line, bool unicode, struct tfev_buf *out)
{
	static const char *const blocks[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const marks[LEVELS] = {"_", ".", ",", "-", "=", "+", "*", "#"};
	uint64_t bins = line->count ? ((line->count - 1) >> line->doublings) + 1 : 0;
	uint64_t width = TFEV_MIN(bins, TFEV_SPARK_WIDTH);
	double means[TFEV_SPARK_WIDTH];
	double low = INFINITY;
	double high = -INFINITY;

	for (uint64_t i = 0; i < width; i++) {
		means[i] = mean_of_bins(line, i * bins / width, (i + 1) * bins / width);
		if (isfinite(means[i])) {
			low = fmin(low, means[i]);
			high = fmax(high, means[i]);
		}
	}

	/* The sums of a constant series differ in their last bits, which is no trend. */
	double range = high / 2 - low / 2;
	bool flat = range <= fabs(high) * 1e-12;

	for (uint64_t i = 0; i < width; i++) {
		if (!isfinite(means[i]))
			tfev_buf_byte(out, '!');
		else
			tfev_buf_text(
				out, (unicode ? blocks
			                  : marks)[flat ? 3 : lround((means[i] / 2 - low / 2) / range * (LEVELS - 1))]);
	}
}
