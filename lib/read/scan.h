/* The one loop through which every command reads a log. It hands a visitor each point in a fixed order: runs
 * sorted, files by name, then file order. Threads read, check and decode ahead, but unless it allows more,
 * the visitor is called for one thing at a time. It sees the same with any number of them. */
#ifndef TFEV_READ_SCAN_H
#define TFEV_READ_SCAN_H

#include "base/map.h"
#include "read/catalog.h"
#include "record/reader.h"
#include "summary/content.h"

/* The points of one tag in one run. A tag that a writer used for two kinds has a series for each. */
struct tfev_series {
	struct tfev_str tag; /* Ends in a NUL. */
	enum tfev_kind kind;
	enum tfev_kind first_kind; /* Of the tag's first value. */
	bool selected;
	void *state; /* The visitor's: state_size bytes, zeroed at first. */

	/* Private. */
	struct tfev_series
		*successor; /* The series whose point came next last time, which it usually does again. */
	struct tfev_series *sibling;
	uint64_t surplus; /* Points still to pass over, for tfev_scan.last. */
	struct tfev_overlap_plan plan;
};

struct tfev_series_list {
	struct tfev_series **items;
	size_t count, capacity;
};

/* Valid only during the call that receives it; the series lasts until its run ends. */
struct tfev_point {
	const struct tfev_item *item;
	struct tfev_series *series;
	const struct tfev_run *run;
	const struct tfev_file *file;
	struct tfev_span span; /* That the item came from. */
	bool selected;
	const void *prepared; /* What the visitor's `prepare` made for the item, or NULL if it was not called. */
};

static inline uint64_t tfev_point_offset(const struct tfev_point *point)
{
	return point->span.offset + (uint64_t)(point->item->record.data - point->span.bytes.data);
}

/* Any function may be NULL. One that gives TFEV_END ends the scan with TFEV_OK. */
struct tfev_visitor {
	enum tfev_status (*point)(void *context, const struct tfev_point *point, struct tfev_error *err);
	enum tfev_status (*end_file)(void *context, const struct tfev_run *run, const struct tfev_file *file,
	                             struct tfev_error *err);

	/* Gets all the run's series, selected or not, sorted by tag. */
	enum tfev_status (*end_run)(void *context, const struct tfev_run *run,
	                            const struct tfev_series_list *series, struct tfev_error *err);

	/* Replaces the usual remark. */
	enum tfev_status (*damage)(void *context, const struct tfev_run *run, const struct tfev_file *file,
	                           const struct tfev_damage *damage, struct tfev_error *err);

	/* Work on items that threads can do ahead, touching nothing but `slots`: prepared_size bytes for each. */
	void (*prepare)(const struct tfev_item *items, size_t count, void *slots);
	size_t prepared_size;

	size_t state_size;
	void (*release)(void *state);
	bool sees_unselected; /* Also gets the points that the query does not select. */

	/* `point` changes nothing but its series' state, and there is no `end_file` or `damage`. Threads may then
	 * call it for several runs at once, and again with fresh series. */
	bool keeps_to_series;
};

struct tfev_scan {
	const struct tfev_query *query; /* Its `kinds` and `overlap` are not used here, but the next two. */
	unsigned kinds;
	enum tfev_overlap overlap; /* Applied before the ranges of steps and times. Unset means all. */
	uint64_t last;             /* If not 0, only so many points at the end of each series. */

	const struct tfev_visitor *visitor;
	void *context;
	struct tfev_env *env;
	bool quiet;           /* No remarks at all, for a pass that another will repeat. */
	bool counts_silently; /* No remark on displaced points. */

	uint64_t displaced; /* Counts what the overlap rule dropped. */
	uint64_t bytes_done, bytes_total;
	struct tfev_tag_hints *hints;
};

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
 * the earlier run. Holds one file open at a time. `overlap` and `last` must be unset. */
TFEV_MUST_USE enum tfev_status tfev_scan_interleaved(struct tfev_scan *scan, const struct tfev_run *runs,
                                                     size_t count, struct tfev_error *err);

/* The usual remarks, for visitors that handle these things themselves. */
void tfev_remark_damage(struct tfev_env *env, const struct tfev_file *file, const struct tfev_damage *damage);
void tfev_remark_displaced(struct tfev_env *env, uint64_t count, enum tfev_overlap rule);

/* Puts "FILE: byte N, tag "TAG": " before the message of a failure. Returns status. */
enum tfev_status tfev_point_locate(const struct tfev_point *point, enum tfev_status status,
                                   struct tfev_error *err);

/* Reads what a point shows. A malformed value is remarked on as damage, and gives TFEV_END. */
TFEV_MUST_USE enum tfev_status tfev_point_content(const struct tfev_point *point,
                                                  struct tfev_content *content, struct tfev_env *env,
                                                  struct tfev_error *err);

/* Fills a run's map from a point of hparams, if it is still empty: as in TensorBoard, only the first set
 * counts. */
TFEV_MUST_USE enum tfev_status tfev_point_hparams(const struct tfev_point *point, struct tfev_map *hparams,
                                                  struct tfev_env *env, struct tfev_error *err);

#endif
