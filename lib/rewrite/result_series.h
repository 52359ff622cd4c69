/* The series of one run of a rewrite's result. Each input series gets its new tag here, and the input series
 * that get the same tag are joined. */
#ifndef TFEV_REWRITE_RESULT_SERIES_H
#define TFEV_REWRITE_RESULT_SERIES_H

#include "read/scan.h"
#include "rewrite/counts.h"
#include "rewrite/references.h"
#include "rewrite/rewrite.h"
#include "rewrite/thinning.h"
#include "write/splice.h"

/* Under concat each input has its own, since inputs then cannot overlap. */
struct tfev_result_series {
	struct tfev_str tag;
	enum tfev_kind kind;
	struct tfev_str mesh_name; /* The new name of the mesh that the series is a part of, or empty. */
	bool is_renamed;
	uint64_t first_tag_hash;             /* The hash of the first input tag, to notice a second one. */
	const struct tfev_run *first_input;  /* The input run that had the series first. */
	const struct tfev_run *latest_input; /* The input run of the latest point. */
	struct tfev_result_series *next;     /* A series with the same tag, but another kind or input. */
	struct tfev_result_file *file;       /* The file that the series goes to, if the run is split. */

	struct tfev_series_selection selection; /* The series' state in tfev_result_run.selection. */
	struct tfev_series_selection shown;     /* The series' state in tfev_result_run.shown. */
	bool is_thinned;                        /* By the first input series, if several are joined. */
	struct tfev_thinning thinning;
	struct tfev_saved_metadata saved;
};

/* What becomes of an input series. */
struct tfev_series_target {
	bool is_known;
	struct tfev_result_series *series; /* NULL if the input series is not selected, or is not of summaries. */
	struct tfev_str new_tag;           /* The tag in the result; its data is NULL if the tag stays. */
};

/* Set the first six members; the rest start zeroed. */
struct tfev_result_run {
	const struct tfev_rewrite_options *options;
	struct tfev_env *env;
	struct tfev_rewrite_counts *counts;
	struct tfev_renames *renames;
	struct tfev_layout_check *layouts;
	size_t root_size; /* The bytes at the start of every run's name that flatten leaves out. */

	struct tfev_tag_hints *thin_hints; /* For the globs of --thin. May be NULL. */
	bool thins_any;                    /* Some series is thinned, in this run or an earlier one. */

	const struct tfev_run *inputs; /* The input runs that are joined into this run. */
	size_t input_count;
	struct tfev_map by_tag;          /* From a tag to its first struct tfev_result_series. */
	struct tfev_selection selection; /* Which points the overlap rule and the ranges keep. */
	struct tfev_selection shown;     /* Which written points TensorBoard will show, if overlaps are kept. */
	const struct tfev_run *graph_input;    /* The first input run that had a graph event. */
	struct tfev_buf tag, prefix, metadata; /* Room for making each of these. */
};

static inline struct tfev_result_series *tfev_result_series_at(const struct tfev_result_run *result,
                                                               size_t index)
{
	return TFEV_CONTAINER(result->selection.series.items[index], struct tfev_result_series, selection);
}

/* The number that a point shares with the START markers that apply to it. Inputs that are kept apart do not
 * resume each other, and neither do the sub-runs of a folded run. */
uint32_t tfev_input_of(const struct tfev_result_run *result, const struct tfev_point *point);

/* For the first point of an input series in each pass. Only a pass that `reports` counts and remarks. */
TFEV_MUST_USE enum tfev_status tfev_find_target(struct tfev_result_run *result,
                                                const struct tfev_point *point, bool reports,
                                                struct tfev_series_target *target, struct tfev_error *err);

/* Whether the series' points may name tags, so that tfev_follow_renames must see those that are written. */
static inline bool tfev_names_tags(const struct tfev_result_series *series)
{
	return series->selection.is_timeless || series->mesh_name.size;
}

/* *metadata is what the point is to get, or has NULL data if the point keeps its own. It is replaced, until
 * the next call, if it names a tag that changes. */
TFEV_MUST_USE enum tfev_status tfev_follow_renames(struct tfev_result_run *result,
                                                   const struct tfev_point *point, struct tfev_str *metadata,
                                                   struct tfev_error *err);

/* Frees the series, which leaves the struct ready for the next run. */
void tfev_result_run_clear(struct tfev_result_run *result);

#endif
