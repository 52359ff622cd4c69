/* Writes statistics and histograms of arrays. */
#ifndef TFEV_INGEST_SUMMARIZE_H
#define TFEV_INGEST_SUMMARIZE_H

#include "ingest/stat_rules.h"
#include "tensor/select.h"
#include "write/writer.h"

/* Sees each array's statistics, with first_nonfinite counted in row-major order. */
typedef enum tfev_status tfev_inspector_fn(void *context, const struct tfev_subarray *subarray,
                                           const struct tfev_moments *stats, struct tfev_error *err);

struct tfev_summarize_options {
	struct tfev_array_options arrays;
	struct tfev_stat_options stats;
	const char *buckets;
	bool across_files;
	bool numbers_any_file; /* As in source/snapshot.h. */

	tfev_inspector_fn *inspector; /* If set, every array is measured, whatever the rules. */
	void *inspector_context;
};

TFEV_MUST_USE enum tfev_status tfev_summarize(struct tfev_writer *writer, const struct tfev_words *paths,
                                              const struct tfev_summarize_options *options,
                                              struct tfev_error *err);

#endif
