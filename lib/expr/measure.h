/* Reads a log, and computes for each run what some expressions ask of it. expr/evaluate.h takes it from
 * there. */
#ifndef TFEV_EXPR_MEASURE_H
#define TFEV_EXPR_MEASURE_H

#include "expr/aggregate.h"
#include "read/scan.h"

#define TFEV_CLOCK_SLACK 300 /* Seconds by which the clock of the writer may be ahead. */

struct tfev_measured_tag {
	enum tfev_kind kind;
	bool steps_rise;

	/* The count and the steps of the selected points. They stay 0 if the tag needs no points. */
	uint64_t count;
	int64_t first_step, last_step;
	bool is_counted; /* A pass has ended, so the count, the steps and the curve are complete. */

	bool holds_curve;
	struct tfev_curve curve;

	/* A series expression reads its points. They are in `stored` once there is a scratch file; a tag that is
	 * followed has them in `curve`. */
	bool is_stored;
	struct tfev_stored_curve stored;
	const struct tfev_scratch *scratch;

	/* For a tag that is followed: how often points that it had were displaced, and the entries of
	 * expr/kept_statistics.h. */
	uint64_t revision;
	struct tfev_map *kept_statistics;

	bool widens; /* Its batches go through tfev_batch_widen. */
	size_t aggregate_count;
	struct tfev_aggregate aggregates[]; /* One for each function that names the tag, sorted by node. */
};

/* The node must be a function that names the tag, and one that suits its kind. */
const struct tfev_aggregate *tfev_measured_aggregate(const struct tfev_measured_tag *tag,
                                                     const struct tfev_node *node);

/* Zeroed, it is empty. */
struct tfev_measured_run {
	struct tfev_map
		tags; /* Sorted, to pointers. Of two kinds under one tag, the scalars or else the first. */
	struct tfev_map hparams; /* To struct tfev_hparam. */
	bool inherits_hparams;   /* Any that it has are a relative's. */
	TFEV_VEC(struct tfev_measured_tag *) owned;
};

static inline const struct tfev_measured_tag *tfev_measured_tag_at(const struct tfev_measured_run *run,
                                                                   size_t index)
{
	return *(struct tfev_measured_tag **)run->tags.items[index].value;
}

/* NULL if the run has no such tag among those that are selected. */
const struct tfev_measured_tag *tfev_measured_tag_named(const struct tfev_measured_run *run,
                                                        struct tfev_str name);

/* Takes over a series' tag, unless it fails. The caller sorts run->tags if need be. */
TFEV_MUST_USE enum tfev_status tfev_measured_run_add(struct tfev_measured_run *run,
                                                     const struct tfev_series *series,
                                                     struct tfev_measured_tag *tag, struct tfev_error *err);

void tfev_measured_run_free(struct tfev_measured_run *run); /* Leaves it empty. */

/* Gets each run once it has been read. It may take the run over, and leave a zeroed one; its stored tags then
 * last as long as the measurer. */
typedef enum tfev_status tfev_measured_fn(void *context, const struct tfev_run *run,
                                          struct tfev_measured_run *measured, struct tfev_error *err);

struct tfev_measurer {
	struct tfev_scan scan;
	struct tfev_words curve_globs; /* The caller may add globs of scalars to hold whole. They are borrowed. */
	bool wants_hparams;            /* A run without hparams inherits them. The caller may set it. */
	struct tfev_map baseline;      /* From the names of its runs to struct tfev_measured_run. */

	struct tfev_map
		nodes_by_prefix; /* The functions, by the text before their glob's first special character. */
	size_t longest_prefix;
	bool stores_times;
	struct tfev_scratch scratch, baseline_scratch; /* For the stored tags. */
	bool keeps_scratch;                            /* A run that was taken over needs it. */
	struct tfev_measured_run run;                  /* The one that is being read. */
	tfev_measured_fn *each;
	void *context;
};

/* Also reads the baseline, if a path is given. Fails if the expressions need one and there is none, or the
 * reverse. The expressions and the query are borrowed. Free the measurer even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_measurer_start(struct tfev_measurer *measurer,
                                                   const struct tfev_exprs *exprs,
                                                   const struct tfev_query *query, const char *baseline,
                                                   struct tfev_env *env, struct tfev_error *err);

/* Open the log with TFEV_LOG_REREAD. */
TFEV_MUST_USE enum tfev_status tfev_measure_log(struct tfev_measurer *measurer, const struct tfev_log *log,
                                                tfev_measured_fn *each, void *context,
                                                struct tfev_error *err);

void tfev_measurer_free(struct tfev_measurer *measurer);

/* The visitor behind tfev_measure_log, with the measurer as its context. Another visitor can call its
 * functions, if its own state begins with a pointer to a struct tfev_measured_tag. */
extern const struct tfev_visitor tfev_measuring_visitor;

/* Makes the tag for a selected series. Whoever does not add it to a run frees it with the visitor's
 * `release`. */
TFEV_MUST_USE enum tfev_status tfev_measured_tag_new(const struct tfev_measurer *measurer,
                                                     const struct tfev_series *series,
                                                     struct tfev_measured_tag **tag, struct tfev_error *err);

/* Makes the tag for a series and adds it to a run. The caller sorts run->tags if need be. */
TFEV_MUST_USE enum tfev_status tfev_measured_run_add_new(struct tfev_measured_run *run,
                                                         const struct tfev_measurer *measurer,
                                                         const struct tfev_series *series,
                                                         struct tfev_measured_tag **tag,
                                                         struct tfev_error *err);

static inline bool tfev_measured_tag_needs_points(const struct tfev_measured_tag *tag)
{
	return tag && (tag->aggregate_count || tag->holds_curve || tag->is_stored);
}

#endif
