/* The state of tfev_summarize, which summarize.c and summarize_samples.c share. Private to lib/ingest. */
#ifndef TFEV_INGEST_SUMMARIZE_PARTS_H
#define TFEV_INGEST_SUMMARIZE_PARTS_H

#include "ingest/against.h"
#include "ingest/snapshot_writer.h"
#include "ingest/summarize.h"

struct tfev_task {
	struct tfev_measure_request request;
	struct tfev_stat_choice choice;
	size_t first_tag_writer; /* From there on, out.tag_writers has one for each statistic of the request. */
};

struct tfev_summarizer {
	const struct tfev_summarize_options *options;
	struct tfev_snapshot_writer out;
	struct tfev_stat_rules rules;
	struct tfev_bucket_rule buckets;
	struct tfev_against against;

	/* For one snapshot. */
	TFEV_VEC(struct tfev_task) tasks;
};

/* Makes a task for each subarray, and opens their tags. More may be opened before the step is chosen. */
TFEV_MUST_USE enum tfev_status tfev_summarizer_plan(struct tfev_summarizer *summarizer,
                                                    const struct tfev_snapshot *snapshot,
                                                    struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_summarizer_write(struct tfev_summarizer *summarizer,
                                                     const struct tfev_task *task,
                                                     const struct tfev_measures *measures,
                                                     struct tfev_error *err);

/* Takes the files as samples of the same tensors. Holds two doubles for each element of one tensor. */
TFEV_MUST_USE enum tfev_status tfev_summarize_samples(struct tfev_summarizer *summarizer,
                                                      const struct tfev_words *paths, struct tfev_error *err);

#endif
