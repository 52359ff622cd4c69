/* The scalars of whole runs in memory, for the commands that go through many series side by side. A point
 * usually takes 8 bytes, since steps are usually evenly spaced and values of one type. */
#ifndef TFEV_READ_PACKED_CURVE_H
#define TFEV_READ_PACKED_CURVE_H

#include "read/scan.h"

/* Zeroed, it is empty. */
struct tfev_packed_curve {
	size_t count;
	TFEV_VEC(uint64_t) value_bits;
	TFEV_VEC(double) times; /* Empty unless the loader keeps times. */

	uint64_t first_step, stride;
	TFEV_VEC(int64_t) steps; /* Empty as long as those two give every step. */
	enum tfev_number_type type;
	TFEV_VEC(uint8_t) types; /* Empty as long as every value has that type. */
};

static inline int64_t tfev_packed_step(const struct tfev_packed_curve *curve, size_t index)
{
	return curve->steps.count ? curve->steps.items[index]
	                          : (int64_t)(curve->first_step + index * curve->stride);
}

static inline struct tfev_number tfev_packed_value(const struct tfev_packed_curve *curve, size_t index)
{
	return (struct tfev_number){.natural = curve->value_bits.items[index],
	                            curve->types.count ? (enum tfev_number_type)curve->types.items[index]
	                                               : curve->type};
}

static inline double tfev_packed_time(const struct tfev_packed_curve *curve, size_t index)
{
	return curve->times.count ? curve->times.items[index] : NAN;
}

/* Gets one run's curves, in a map from tags, sorted. It may take the map over, and leave a zeroed one. */
typedef enum tfev_status tfev_curves_fn(void *context, const struct tfev_run *run, struct tfev_map *curves,
                                        struct tfev_error *err);

struct tfev_curve_loader {
	/* Set `query`, `overlap` and `env`, and perhaps `last` and `sorts`. With `x_tag`, the curves have only
	 * the points with an x, and its tfev_x_key in the place of their steps. */
	struct tfev_scan scan;
	bool keeps_times;
	bool widens; /* Applies tfev_batch_widen. */
	tfev_curves_fn *each;
	void *context;
};

/* Loads the selected scalars of a log, a run at a time. Open the log with tfev_scan_log_flags. */
TFEV_MUST_USE enum tfev_status tfev_curves_load(struct tfev_curve_loader *loader, const struct tfev_log *log,
                                                struct tfev_error *err);

void tfev_curves_free(struct tfev_map *curves);

#endif
