/* Two tests of a curve's shape, as tfev-check(1) defines them. */
#ifndef TFEV_JUDGE_TREND_H
#define TFEV_JUDGE_TREND_H

#include "expr/measure.h"
#include "judge/verdict.h"

enum tfev_worse {
	TFEV_WORSE_UNSET,
	TFEV_WORSE_HIGHER,
	TFEV_WORSE_LOWER,
};

/* From TFEV_WORSE_HIGHER on, with a NULL at the end. */
extern const char *const tfev_worse_names[];

/* What is left at 0 or not given has its default. */
struct tfev_trend_options {
	bool no_spikes, no_plateau;
	struct tfev_words curves; /* Globs. Without any: the selected tags, or else the losses. */
	enum tfev_worse worse;
	size_t spike_window;
	struct tfev_optional_number spike_factor;
	size_t plateau_window;
	struct tfev_optional_number plateau_gain;
};

static inline bool tfev_trends_are_on(const struct tfev_trend_options *options)
{
	return options->no_spikes || options->no_plateau;
}

static inline bool tfev_trends_are_tuned(const struct tfev_trend_options *options)
{
	return options->curves.count || options->worse || options->spike_window || options->spike_factor.given ||
	       options->plateau_window || options->plateau_gain.given;
}

/* Set the first three. */
struct tfev_trends {
	const struct tfev_trend_options *options;
	struct tfev_verdict *verdict;
	struct tfev_env *env;
	struct tfev_words globs; /* Borrowed. None stands for the losses. */
};

/* Checks the options, and adds to `kept` the globs of the curves that will be needed. `selected` is what
 * --tag gave. */
TFEV_MUST_USE enum tfev_status tfev_trends_start(struct tfev_trends *trends,
                                                 const struct tfev_words *selected, struct tfev_words *kept,
                                                 struct tfev_error *err);

/* For each test that is on, gives the verdict a finding for each curve, or a failure if there is none. */
TFEV_MUST_USE enum tfev_status tfev_trends_judge(const struct tfev_trends *trends, struct tfev_str run,
                                                 const struct tfev_measured_run *measured,
                                                 struct tfev_error *err);

#endif
