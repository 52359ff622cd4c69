/* Compares two files of arrays, element by element. */
#ifndef TFEV_JUDGE_ARRAY_DIFF_H
#define TFEV_JUDGE_ARRAY_DIFF_H

#include "judge/diff.h"

/* Whether the LOG and the baseline are meant as two files of arrays. An npz file can also be the baseline of
 * a log. */
TFEV_MUST_USE enum tfev_status tfev_diff_is_of_arrays(const struct tfev_diff_options *options,
                                                      bool *is_of_arrays, struct tfev_error *err);

/* Of the query, only the tag globs apply, to the names of the arrays. */
TFEV_MUST_USE enum tfev_status tfev_diff_arrays(const struct tfev_diff_options *options,
                                                struct tfev_verdict *verdict, struct tfev_env *env,
                                                struct tfev_error *err);

#endif
