/* Which points of a run survive. Every command asks this module, whether it reads, computes or rewrites.
 *
 * The overlap rule applies first, then the ranges of steps and times, then `last`. What describes the whole
 * run (hparams, graphs and layouts) is timeless: no rule and no range drops it.
 *
 * A point's fate can depend on the points after it. So that no series has to be held in memory, the caller
 * shows the selection all points several times, always in the same order:
 *
 *     tfev_selection_start, and tfev_selection_add for each series
 *     until tfev_selection_is_ready: tfev_selection_decide for each point, then tfev_selection_end_pass
 *     once more, with fates that are final; without `last`, as many times as needed
 *
 * Memory grows with the jumps back and the START markers, and by a bit a point if steps are written twice. */
#ifndef TFEV_READ_SELECTION_H
#define TFEV_READ_SELECTION_H

#include "base/sorter.h"
#include "read/query.h"

enum tfev_fate {
	TFEV_KEPT,
	TFEV_KEPT_OUT_OF_ORDER, /* The series is to be sorted, and from this point on it is not. */
	TFEV_DISPLACED,         /* In range, but dropped by the overlap rule. */
	TFEV_NOT_SELECTED,      /* Out of range, or not among the last points. */
};

static inline bool tfev_is_kept(enum tfev_fate fate)
{
	return fate <= TFEV_KEPT_OUT_OF_ORDER;
}

struct tfev_selection_options {
	const struct tfev_query *ranges; /* Only its steps, since and until are used. */
	enum tfev_overlap rule;
	uint64_t last; /* If not 0, only so many points at the end of each series. */
	bool sorts;    /* Sort by step even under TFEV_OVERLAP_ALL. TFEV_OVERLAP_LAST always sorts. */
};

/* The points before `position` survive only at steps below `step`. */
struct tfev_cut {
	uint64_t position;
	int64_t step;
};

/* They rise in position and in step. */
struct tfev_cuts {
	struct tfev_cut *items;
	size_t count, capacity;
};

/* The selection's state for one series. Set the first three members; the rest start zeroed. */
struct tfev_series_selection {
	bool is_timeless;
	bool ignores_overlap;
	uint32_t input; /* Only the START markers with the same number apply to the series. */

	uint32_t index; /* Its place in tfev_selection.series. */
	bool is_out_of_order;
	uint64_t position; /* Points so far in this pass. */
	int64_t last_step;
	uint64_t surplus;               /* Points still to pass over before the last ones. */
	struct tfev_overlaps *overlaps; /* NULL as long as the steps rise. */
};

struct tfev_selection {
	struct tfev_selection_options options;
	enum {
		TFEV_FIND_OVERLAPS,
		TFEV_FIND_OVERWRITTEN, /* For TFEV_OVERLAP_LAST, if steps go back. */
		TFEV_COUNT_SURVIVORS,  /* For `last`. */
		TFEV_SELECT,
	} pass;
	bool found_overlap; /* If not, the fates of the pass TFEV_FIND_OVERLAPS were right, apart from `last`. */
	bool found_jump_back;
	uint64_t displaced; /* In the current pass. */

	TFEV_VEC(struct tfev_series_selection *) series;
	TFEV_VEC(struct tfev_cuts) starts; /* The START markers of each input. Their positions are ordinals. */
	struct tfev_sorter writes;
};

/* A point as the selection sees it. */
struct tfev_candidate {
	uint64_t ordinal; /* Rises from point to point over all series of the run, START markers included. */
	int64_t step;
	bool is_in_range; /* By tfev_is_in_range. A rewrite asks that before it changes the step. */
};

/* For the first value of a series, or an event. */
bool tfev_is_timeless(const struct tfev_item *item, enum tfev_kind kind);

static inline bool tfev_is_in_range(const struct tfev_query *query, int64_t step, double wall_time)
{
	return (!query->steps.given || (step >= query->steps.first && step <= query->steps.last)) &&
	       (!query->since.given || wall_time >= query->since.value) &&
	       (!query->until.given || wall_time <= query->until.value);
}

/* Whether an event displaces the earlier points of every series, from its step on. */
static inline bool tfev_purges(enum tfev_overlap rule, const struct tfev_item *item)
{
	return rule == TFEV_OVERLAP_PURGE && tfev_item_is_start(item) && item->step > 0;
}

/* The passes that are certain to be needed, the one that selects included. */
unsigned tfev_selection_passes(const struct tfev_selection_options *options);

void tfev_selection_start(struct tfev_selection *selection, struct tfev_selection_options options);

/* The series must stay where it is until the selection is freed. It may be added in any pass. */
TFEV_MUST_USE enum tfev_status tfev_selection_add(struct tfev_selection *selection,
                                                  struct tfev_series_selection *series,
                                                  struct tfev_error *err);

static inline bool tfev_selection_is_ready(const struct tfev_selection *selection)
{
	return selection->pass == TFEV_SELECT;
}

/* The general case of tfev_selection_decide. */
TFEV_MUST_USE enum tfev_status tfev_selection_decide_fully(struct tfev_selection *selection,
                                                           struct tfev_series_selection *series,
                                                           struct tfev_candidate point, enum tfev_fate *fate,
                                                           struct tfev_error *err);

/* Under TFEV_OVERLAP_ERROR an overlap gives TFEV_INVALID; the caller adds the place to the message. */
TFEV_MUST_USE static TFEV_INLINE enum tfev_status
tfev_selection_decide(struct tfev_selection *selection, struct tfev_series_selection *series,
                      struct tfev_candidate point, enum tfev_fate *fate, struct tfev_error *err)
{
	if (!point.is_in_range || point.step <= series->last_step || series->overlaps ||
	    selection->starts.count || selection->options.last)
		return tfev_selection_decide_fully(selection, series, point, fate, err);
	series->position++;
	series->last_step = point.step;
	*fate = TFEV_KEPT;
	return TFEV_OK;
}

/* The steps of some consecutive points of a series. */
struct tfev_step_span {
	int64_t first, last;
	uint32_t count;
	bool rises;
};

/* A shortcut for deciding on each of those points. Returns true if all are kept, and then counts them as
 * seen. Returns false, and changes nothing, if they must be decided one by one. */
bool tfev_selection_keeps_all(struct tfev_selection *selection, struct tfev_series_selection *series,
                              const struct tfev_step_span *steps);

/* For an event that tfev_purges. */
TFEV_MUST_USE enum tfev_status tfev_selection_purge(struct tfev_selection *selection, uint32_t input,
                                                    struct tfev_candidate marker, struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_selection_end_pass(struct tfev_selection *selection,
                                                       struct tfev_error *err);

void tfev_selection_free(struct tfev_selection *selection);

#endif
