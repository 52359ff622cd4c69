/* The work of merge, edit and repair. It streams: for each run of the result it reads the inputs once,
 * or a few times if a setting must know what comes later, and copies every record that it need not change.
 *
 * A point meets the settings in this order: the selectors of tags and kinds, renaming, the changes of step,
 * the overlap rule, the ranges of steps and times (as they were in the input), and thinning. */
#ifndef TFEV_REWRITE_REWRITE_H
#define TFEV_REWRITE_REWRITE_H

#include "read/query.h"
#include "rewrite/output.h"
#include "rewrite/thinning.h"

enum tfev_rewrite_job {
	TFEV_MERGE, /* Joins the runs that have one path below their LOGs. */
	TFEV_EDIT,
	TFEV_REPAIR, /* Also mends tags that are not UTF-8 and wall times that are not finite. */
};

enum tfev_split {
	TFEV_NO_SPLIT,
	TFEV_SPLIT_BY_KIND,
	TFEV_SPLIT_BY_TAG,
	TFEV_SPLIT_BY_WRITER,
};

struct tfev_rewrite_options {
	enum tfev_rewrite_job job;
	struct tfev_query query;
	struct tfev_output_options output;
	bool in_place, no_backup;
	bool undo; /* The caller is to call tfev_undo (rewrite/undo.h) instead. */

	bool flatten, concat;
	unsigned dropped_kinds;
	struct tfev_words renames, regex_renames;
	struct tfev_optional_number scale_steps; /* Applied before the shift. */
	struct tfev_optional_integer shift_steps;
	struct tfev_optional_number shift_time;
	struct tfev_thin_options thin;
	enum tfev_split split;
};

/* Whether the series of a run go to different files. A split by writer parts the run before it is read. */
static inline bool tfev_splits_series(const struct tfev_rewrite_options *options)
{
	return options->split == TFEV_SPLIT_BY_KIND || options->split == TFEV_SPLIT_BY_TAG;
}

static inline unsigned tfev_kept_kinds(const struct tfev_rewrite_options *options)
{
	return tfev_query_kinds(&options->query, TFEV_ALL_KINDS) & ~options->dropped_kinds;
}

TFEV_MUST_USE enum tfev_status tfev_rewrite(const struct tfev_rewrite_options *options, struct tfev_env *env,
                                            struct tfev_error *err);

#endif
