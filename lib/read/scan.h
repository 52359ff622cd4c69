/* The one loop through which every command reads a log. The order is fixed: runs sorted, files by name, then
 * file order. A visitor sees the same whatever the number of threads.
 *
 * A visitor that computes takes batches: `reduce` does the work for each chunk of a file on any thread, and
 * `merge` adds up the results in order. A visitor that needs whole values or records takes points. */
#ifndef TFEV_READ_SCAN_H
#define TFEV_READ_SCAN_H

#include "read/chunk.h"
#include "read/x_series.h"
#include "summary/hints.h"

/* Any function may be NULL. One that gives TFEV_END ends the scan with TFEV_OK. Apart from the first two,
 * they are called one at a time, and may change anything. */
struct tfev_visitor {
	/* Before a series' first point. It may clear series->selected or set series->selection.ignores_overlap.
	 * Other functions may be running, so it changes nothing else but the series' state. */
	enum tfev_status (*start_series)(void *context, const struct tfev_run *run, struct tfev_series *series,
	                                 struct tfev_error *err);

	/* Runs for several chunks at once. It changes only the chunk, and reads only what nothing changes after
	 * start_series. */
	enum tfev_status (*reduce)(const void *context, struct tfev_chunk *chunk, struct tfev_error *err);

	/* If a series is to be sorted and there is no end_file, its batches come in order of step. Some of them
	 * may then come at the end of the run, in chunks without rows. */
	enum tfev_status (*merge)(void *context, const struct tfev_chunk *chunk, struct tfev_error *err);

	/* Gets each selected point in file order. If there is a `merge`, it gets no scalars. */
	enum tfev_status (*point)(void *context, const struct tfev_point *point, struct tfev_error *err);

	/* Most runs have no overlaps, so a visitor with this function is shown the points while the selection is
	 * still looking for some. It is called for each series after each pass that showed points. If `is_void`,
	 * overlaps were found: forget the points, and the run is shown again. To be shown it again in any case,
	 * set *again. */
	enum tfev_status (*end_pass)(void *context, struct tfev_series *series, bool is_void, bool *again,
	                             struct tfev_error *err);

	enum tfev_status (*end_file)(void *context, const struct tfev_run *run, const struct tfev_file *file,
	                             struct tfev_error *err);

	/* Gets all the run's series, selected or not, sorted by tag. */
	enum tfev_status (*end_run)(void *context, const struct tfev_run *run,
	                            const struct tfev_series_list *series, struct tfev_error *err);

	/* Replaces the usual remark. */
	enum tfev_status (*damage)(void *context, const struct tfev_run *run, const struct tfev_file *file,
	                           const struct tfev_damage *damage, struct tfev_error *err);

	size_t state_size;
	void (*release)(void *state);
	bool sees_unselected; /* `point` also gets the points that are not kept. */
	bool reads_rows;      /* `reduce` and `merge` use the chunk's rows, so no batches are made. */
};

struct tfev_scan {
	const struct tfev_query *query; /* For the LOGs, the tags, the ranges and `skim`. */
	unsigned kinds;                 /* The kinds to select: the query's, or the command's default. */
	enum tfev_overlap overlap;      /* The rule, likewise. Unset means TFEV_OVERLAP_ALL. */
	uint64_t last;                  /* As in tfev_selection_options, and so is `sorts`. */
	bool sorts;
	const char *x_tag; /* --x TAG, or NULL: see read/x_series.h. Only tfev_scan_log reads it. */

	const struct tfev_visitor *visitor;
	void *context;
	struct tfev_env *env;
	bool quiet;            /* No remarks at all, for a scan that another will repeat. */
	bool needs_every_file; /* A file that is removed before it is read is an error, not a warning. */
	bool copies_records;   /* The LOGs are opened with TFEV_LOG_FOR_COPYING. */
	bool counts_silently;  /* No remark on displaced points. */

	/* Results. */
	uint64_t displaced;
	bool found_overlap;
	bool found_clash; /* Folding gave two series one tag, and a note has said so. */

	/* Set by tfev_scan_log. Callers of the other functions may set them. */
	uint64_t bytes_done, bytes_total;
	struct tfev_tag_hints *hints;
	struct tfev_x_series *x_series;
};

/* How many threads are worth starting for so many bytes of event files. */
size_t tfev_threads_for(const struct tfev_env *env, uint64_t bytes);

/* The tfev_log_flags that a scan needs its log opened with. */
unsigned tfev_scan_log_flags(const struct tfev_scan *scan);

/* Reads some runs, one after another. */
TFEV_MUST_USE enum tfev_status tfev_scan_runs(struct tfev_scan *scan, const struct tfev_run *runs,
                                              size_t count, struct tfev_error *err);

/* Reads all runs of a log, then remarks on displaced points and on tag globs that matched nothing. */
TFEV_MUST_USE enum tfev_status tfev_scan_log(struct tfev_scan *scan, const struct tfev_log *log,
                                             struct tfev_error *err);

/* The same, opening the query's log first. */
TFEV_MUST_USE enum tfev_status tfev_scan(struct tfev_scan *scan, struct tfev_error *err);

/* Reads runs side by side, their records in order of wall time, but each run's in its own order; ties go to
 * the earlier run. Holds one file open at a time. For a visitor of points, with `overlap` and `last` unset.
 */
TFEV_MUST_USE enum tfev_status tfev_scan_interleaved(struct tfev_scan *scan, const struct tfev_run *runs,
                                                     size_t count, struct tfev_error *err);

#endif
