/* Compares the scalars of a log with a baseline's, step by step. The baseline waits in a temporary file. */
#ifndef TFEV_JUDGE_DIFF_H
#define TFEV_JUDGE_DIFF_H

#include "judge/verdict.h"

enum tfev_diff_alignment {
	TFEV_DIFF_UNSET,
	TFEV_DIFF_EXACT,  /* A point is compared with the baseline's at the same place. */
	TFEV_DIFF_INTERP, /* Or else with the line between the baseline's points on either side. */
};

struct tfev_diff_options {
	struct tfev_query query; /* With one LOG. */
	const char *baseline;

	/* Each is [GLOB=]VALUE. For a tag, the last that has a matching glob counts, or else the last without
	 * one. */
	struct tfev_words rtol, atol, worse;

	const char *x_tag; /* May be NULL. */
	enum tfev_diff_alignment alignment;
	struct tfev_optional_number smoothing;

	size_t skip_first;  /* Steps of each tag. */
	bool allow_missing; /* Steps that only the baseline has. */
	bool allow_extra;   /* Runs, tags and steps that only the log has. */
};

TFEV_MUST_USE enum tfev_status tfev_diff(const struct tfev_diff_options *options,
                                         struct tfev_verdict *verdict, struct tfev_env *env,
                                         struct tfev_error *err);

#endif
