/* How far a value may be from the baseline's: --rtol, --atol and --worse, for series and for arrays. */
#ifndef TFEV_JUDGE_TOLERANCE_H
#define TFEV_JUDGE_TOLERANCE_H

#include "judge/diff.h"
#include "judge/trend.h"

struct tfev_tolerance {
	double relative, absolute;
	enum tfev_worse worse;
};

struct tfev_tolerance tfev_tolerance_for(const struct tfev_diff_options *options, struct tfev_str tag);

/* `gap` is our value less theirs, which is the baseline's. */
static inline bool tfev_tolerance_allows(const struct tfev_tolerance *tolerance, double gap, double theirs)
{
	if (gap == 0 || !isfinite(gap))
		return gap == 0;
	if (fabs(gap) <= tolerance->absolute + (theirs == 0 ? 0 : tolerance->relative * fabs(theirs)))
		return true;
	return tolerance->worse && tolerance->worse == (gap > 0 ? TFEV_WORSE_LOWER : TFEV_WORSE_HIGHER);
}

/* Fails with TFEV_USAGE if a tolerance is malformed. */
TFEV_MUST_USE enum tfev_status tfev_check_tolerances(const struct tfev_diff_options *options,
                                                     struct tfev_error *err);

/* A mistyped glob would leave its tags with a tolerance that may be wider. */
typedef bool tfev_tag_search_fn(const void *tags, struct tfev_str glob);
void tfev_warn_of_idle_tolerances(const struct tfev_diff_options *options, tfev_tag_search_fn *has_match,
                                  const void *tags, struct tfev_env *env);

#endif
