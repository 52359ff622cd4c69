/* The values of expressions for one run, a line each. */
#ifndef TFEV_VIEW_GET_H
#define TFEV_VIEW_GET_H

#include "base/sink.h"
#include "read/scan.h"

struct tfev_get_options {
	struct tfev_query query;
	struct tfev_words expressions;
	const char *baseline;
};

/* Prints all the values or, if any does not exist, none: then *is_missing is set, and a remark says why. */
TFEV_MUST_USE enum tfev_status tfev_get(const struct tfev_get_options *options, struct tfev_sink *out,
                                        bool *is_missing, struct tfev_env *env, struct tfev_error *err);

#endif
