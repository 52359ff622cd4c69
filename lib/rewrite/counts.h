/* What a rewrite kept, dropped and mended, and the notes that say so. */
#ifndef TFEV_REWRITE_COUNTS_H
#define TFEV_REWRITE_COUNTS_H

#include <stdint.h>

#include "base/env.h"

struct tfev_rewrite_counts {
	uint64_t runs, kept, unselected, displaced, thinned, hidden;
	uint64_t other_kept, other_dropped, starts_dropped;
	uint64_t files_copied, files_left; /* Files other than event files. */
	uint64_t tags_mended, times_mended, bytes_lost, bytes_written;
};

void tfev_rewrite_counts_remark(const struct tfev_rewrite_counts *counts, bool dry_run, struct tfev_env *env);

#endif
