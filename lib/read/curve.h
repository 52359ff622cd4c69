/* A series held in memory, for the commands that compute. The overlap rule is applied as points arrive, so
 * one pass is enough and a live log can keep adding to it. */
#ifndef TFEV_READ_CURVE_H
#define TFEV_READ_CURVE_H

#include "read/scan.h"

struct tfev_sample {
	int64_t step;
	double wall_time;
	struct tfev_number number; /* TFEV_NO_NUMBER unless the kind is scalar. */
};

/* A zeroed curve is empty. */
struct tfev_curve {
	struct tfev_sample *items;
	size_t count, capacity;
	enum tfev_kind kind;
	bool unsorted;
	uint64_t displaced;
};

/* Lets a point displace what the rule says, and then adds it if it is `wanted`. Under TFEV_OVERLAP_ERROR an
 * overlap gives TFEV_INVALID. */
TFEV_MUST_USE enum tfev_status tfev_curve_add(struct tfev_curve *curve, struct tfev_sample sample,
                                              bool wanted, enum tfev_overlap rule, struct tfev_error *err);

/* Drops the points at steps >= step from a sorted curve. */
void tfev_curve_cut(struct tfev_curve *curve, int64_t step);

/* Sorts by step, keeping the order of equal steps; for TFEV_OVERLAP_LAST, only the last of those. */
TFEV_MUST_USE enum tfev_status tfev_curve_sort(struct tfev_curve *curve, enum tfev_overlap rule,
                                               struct tfev_error *err);

/* In a sorted curve, the index of the first point at or after a step; `count` if there is none. */
size_t tfev_curve_search(const struct tfev_curve *curve, int64_t step);

/* The curves and hparams of one run. Set `rule`; the rest starts zeroed. */
struct tfev_curves {
	enum tfev_overlap rule;
	struct tfev_map tags;    /* To struct tfev_curve. Of two kinds, the scalars or else the first. */
	struct tfev_map hparams; /* To struct tfev_hparam. */
};

/* The curve for a tag, added if need be. */
TFEV_MUST_USE enum tfev_status tfev_curves_open(struct tfev_curves *curves, struct tfev_str tag,
                                                enum tfev_kind kind, struct tfev_curve **curve,
                                                struct tfev_error *err);

/* At a series' first point: lists its tag if it is selected, and sets *curve if its points are to be kept
 * too, which is when a glob in `kept` matches, or that is NULL. */
TFEV_MUST_USE enum tfev_status tfev_curves_admit(struct tfev_curves *curves, const struct tfev_series *series,
                                                 const struct tfev_words *kept, struct tfev_curve **curve,
                                                 struct tfev_error *err);

/* For a visitor that sees unselected points, on a scan with no overlap rule of its own. Give it every point,
 * with the series' curve if that is to be kept, and NULL otherwise. It also picks up START markers and
 * hparams. */
TFEV_MUST_USE enum tfev_status tfev_curves_take(struct tfev_curves *curves, struct tfev_curve *curve,
                                                const struct tfev_point *point, struct tfev_env *env,
                                                struct tfev_error *err);

/* Call before the curves are used, and after adding more. Sorts the tags, and applies TFEV_OVERLAP_LAST.
 * Curves under TFEV_OVERLAP_ALL stay in file order; all others rise in step. Adds to *displaced. */
TFEV_MUST_USE enum tfev_status tfev_curves_settle(struct tfev_curves *curves, uint64_t *displaced,
                                                  struct tfev_error *err);

/* Leaves it empty, with its rule. */
void tfev_curves_free(struct tfev_curves *curves);

/* Gets one run's settled curves. It may take them over, leaving a zeroed struct with the same rule. */
typedef enum tfev_status tfev_curves_fn(void *context, const struct tfev_run *run, struct tfev_curves *curves,
                                        struct tfev_error *err);

/* Loads the selected scalars of a log, a run at a time. The rule is the query's, or TFEV_OVERLAP_RESUME. */
TFEV_MUST_USE enum tfev_status tfev_curves_load(const struct tfev_log *log, const struct tfev_query *query,
                                                tfev_curves_fn *each, void *context, struct tfev_env *env,
                                                struct tfev_error *err);

/* The same, but it lists the selected tags of every kind, and keeps the points of only those that match a
 * glob in `kept`. For NULL it is tfev_curves_load. */
TFEV_MUST_USE enum tfev_status tfev_curves_load_some(const struct tfev_log *log,
                                                     const struct tfev_query *query,
                                                     const struct tfev_words *kept, tfev_curves_fn *each,
                                                     void *context, struct tfev_env *env,
                                                     struct tfev_error *err);

/* Walks several sorted curves in step. Start each cursor with `next` at 0. */
struct tfev_cursor {
	const struct tfev_curve *curve; /* May be NULL. */
	size_t next;
	const struct tfev_sample *here; /* Its point at the current step, or NULL. */
};

/* Moves to the lowest step that any cursor has left. A step that a curve repeats comes up again. */
bool tfev_cursors_advance(struct tfev_cursor *cursors, size_t count, int64_t *step);

#endif
