/* The scan of one run: it sorts a chunk's groups into series, asks read/selection.h which points are kept,
 * and calls the visitor. The three ways to come by chunks (scan.c, interleave.c and follow.c) all end here.
 * Private to lib/read. */
#ifndef TFEV_READ_RUN_SCAN_H
#define TFEV_READ_RUN_SCAN_H

#include "read/folded_tags.h"
#include "read/scan.h"

struct tfev_run_scan {
	struct tfev_scan *scan;
	const struct tfev_run *run;
	struct tfev_selection selection;
	struct tfev_sorter out_of_order; /* Points that wait for the end of the pass. */
	uint64_t ordinal;                /* Rows so far in this pass. */
	unsigned passes_done;
	bool is_showing, has_shown; /* Whether the visitor sees this pass, and whether it saw an earlier one. */

	struct tfev_curve_reader x_reader; /* For the points that are shown one by one. */
	uint64_t points_without_x;         /* So far in this pass. */

	struct tfev_map tags; /* To the first series of each. */
	struct tfev_series *events[TFEV_FORM_INVALID];
	struct tfev_series_list series;
	struct tfev_series *latest_series;

	struct tfev_folded_tags folded_tags;
	const struct tfev_file *file; /* The file whose series are being looked up. */
};

/* The passes that a run takes if it has no overlaps. */
unsigned tfev_scan_passes(const struct tfev_scan *scan);

void tfev_run_scan_start(struct tfev_run_scan *run_scan, struct tfev_scan *scan, const struct tfev_run *run);

/* The stages for a decoded chunk. Each of `attach` and `merge` must get the chunks in order, one at a time.
 */
TFEV_MUST_USE enum tfev_status tfev_run_scan_attach(struct tfev_run_scan *run_scan, struct tfev_chunk *chunk,
                                                    const struct tfev_file *file, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_run_scan_reduce(const struct tfev_run_scan *run_scan,
                                                    struct tfev_chunk *chunk, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_run_scan_merge(struct tfev_run_scan *run_scan,
                                                   const struct tfev_chunk *chunk, struct tfev_error *err);

/* All three, one after the other. */
TFEV_MUST_USE enum tfev_status tfev_run_scan_take(struct tfev_run_scan *run_scan, struct tfev_chunk *chunk,
                                                  const struct tfev_file *file, struct tfev_error *err);

/* The part of `merge` that shows points, for the rows from `begin` up to `end`. */
TFEV_MUST_USE enum tfev_status tfev_run_scan_show_rows(struct tfev_run_scan *run_scan,
                                                       const struct tfev_chunk *chunk, size_t begin,
                                                       size_t end, struct tfev_error *err);

/* Sets *is_wanted if the item might be kept. */
TFEV_MUST_USE enum tfev_status tfev_run_scan_wants(struct tfev_run_scan *run_scan,
                                                   const struct tfev_file *file, const struct tfev_item *item,
                                                   bool *is_wanted, struct tfev_error *err);

/* Damage and the like is told of in one pass only: the first that the visitor sees. */
static inline bool tfev_run_scan_is_telling(const struct tfev_run_scan *run_scan)
{
	return run_scan->is_showing && !run_scan->has_shown;
}

TFEV_MUST_USE enum tfev_status tfev_run_scan_damage(struct tfev_run_scan *run_scan,
                                                    const struct tfev_file *file,
                                                    const struct tfev_damage *damage, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_run_scan_end_file(struct tfev_run_scan *run_scan,
                                                      const struct tfev_file *file, struct tfev_error *err);

/* Reports the damage in what a converted file was made from. tfev_run_scan_end_file does this too. */
TFEV_MUST_USE enum tfev_status tfev_run_scan_source_damage(struct tfev_run_scan *run_scan,
                                                           const struct tfev_file *file,
                                                           struct tfev_error *err);

/* Sets *again and prepares another pass, or else tells the visitor that the run has ended. */
TFEV_MUST_USE enum tfev_status tfev_run_scan_end_pass(struct tfev_run_scan *run_scan, bool *again,
                                                      struct tfev_error *err);

void tfev_run_scan_free(struct tfev_run_scan *run_scan); /* Accepts a zeroed one. */

#endif
