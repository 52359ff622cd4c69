/* Two tests of a curve's shape, as tfev-check(1) defines them. */
#ifndef TFEV_JUDGE_TREND_H
#define TFEV_JUDGE_TREND_H

#include "judge/verdict.h"
#include "log/curve.h"

enum tfev_worse {
	TFEV_WORSE_UNSET,
	TFEV_WORSE_HIGHER,
	TFEV_WORSE_LOWER,
};

/* From TFEV_WORSE_HIGHER on, with a NULL at the end. */
extern const char *const tfev_worse_names[];

/* What is left at 0 or not given has its default. */
struct tfev_trend_options {
	enum tfev_worse worse;
	size_t spike_window;
	struct tfev_optional_number spike_factor;
	size_t plateau_window;
	struct tfev_optional_number plateau_gain;
};

/* Each gives the verdict one finding, of which the caller has set the run and the tag. */
typedef enum tfev_status tfev_trend_fn(const struct tfev_curve *curve,
                                       const struct tfev_trend_options *options, struct tfev_finding finding,
                                       struct tfev_verdict *verdict, struct tfev_error *err);
tfev_trend_fn tfev_judge_spikes, tfev_judge_plateau;

#endif
