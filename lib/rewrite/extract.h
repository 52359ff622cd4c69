/* Saves what a log holds as ordinary files, with an index.csv. */
#ifndef TFEV_REWRITE_EXTRACT_H
#define TFEV_REWRITE_EXTRACT_H

#include "read/query.h"
#include "rewrite/output.h"

struct tfev_extract_options {
	struct tfev_query query;
	struct tfev_output_options output;
	const char *name_template;
	size_t last;   /* If not 0, only so many points at the end of each series. */
	bool per_step; /* A run's tensors and histograms go into one npz file for each step. */
	bool verbatim; /* No guard against spreadsheet formulas in the index. */
};

TFEV_MUST_USE enum tfev_status tfev_extract(const struct tfev_extract_options *options, struct tfev_env *env,
                                            struct tfev_error *err);

#endif
