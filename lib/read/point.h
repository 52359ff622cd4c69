/* Series and points as a scan shows them, and what visitors say about them. */
#ifndef TFEV_READ_POINT_H
#define TFEV_READ_POINT_H

#include "base/map.h"
#include "read/catalog.h"
#include "read/selection.h"
#include "record/reader.h"
#include "summary/content.h"

/* The points of one tag in one run. A tag that a writer used for two kinds has a series for each. Events that
 * are not summaries form series too, with the name of their field as the tag. */
struct tfev_series {
	struct tfev_str tag; /* Ends in a NUL. In a folded run it is not the tag that the items store. */
	enum tfev_kind kind;
	enum tfev_kind first_kind; /* Of the tag's first value. */
	bool is_graph_tensor;      /* The first value is one, by tfev_is_graph_tensor. */
	bool selected;             /* By the selectors of tags and kinds. */
	bool is_misshapen_scalar;  /* The first value is meant as a scalar, but is no single number. */
	struct tfev_series_selection selection;
	void *state; /* The visitor's: state_size bytes, zeroed at first. */

	/* Private to read/run_scan.c. */
	struct tfev_series *sibling;    /* Of the same tag and another kind. */
	struct tfev_series *successor;  /* The series that was looked up next last time. */
	struct tfev_chunk_group *group; /* While a chunk is being attached, its first group of this series. */
};

struct tfev_series_list {
	struct tfev_series **items;
	size_t count, capacity;
};

/* Moves the states of the selected series, which must be of one kind, into a map from their tags. */
TFEV_MUST_USE enum tfev_status tfev_take_series_states(const struct tfev_series_list *list, size_t state_size,
                                                       struct tfev_map *states, struct tfev_error *err);

/* Valid only during the call that receives it; the series lasts until its run ends. */
struct tfev_point {
	const struct tfev_item *item;
	struct tfev_series *series;
	const struct tfev_run *run;
	const struct tfev_file *file;
	struct tfev_span span; /* The records that the item came from. */
	double x;              /* Its place on --x (read/x_series.h), if that is given. */
	enum tfev_fate fate;
	bool is_repeat; /* An earlier pass over the run has shown it already. */
};

static inline uint64_t tfev_point_offset(const struct tfev_point *point)
{
	return point->span.offset + (uint64_t)(point->item->record.data - point->span.bytes.data);
}

/* The usual remarks, for visitors that handle these things themselves. */
void tfev_remark_damage(struct tfev_env *env, const struct tfev_file *file, const struct tfev_damage *damage);
void tfev_remark_displaced(struct tfev_env *env, uint64_t count, enum tfev_overlap rule);

/* If the status is TFEV_INVALID, gives the error the place `FILE: byte N, tag "TAG"`. Returns status. */
enum tfev_status tfev_point_locate(const struct tfev_point *point, enum tfev_status status,
                                   struct tfev_error *err);

/* Reads what a point shows. A malformed value is remarked on as damage, and gives TFEV_END. */
TFEV_MUST_USE enum tfev_status tfev_point_content(const struct tfev_point *point,
                                                  struct tfev_content *content, struct tfev_env *env,
                                                  struct tfev_error *err);

/* Give it every point of a run. It fills the map from the first set of hparams, since only that set counts in
 * TensorBoard, and passes over all other points. */
TFEV_MUST_USE enum tfev_status tfev_point_hparams(const struct tfev_point *point, struct tfev_map *hparams,
                                                  struct tfev_env *env, struct tfev_error *err);

#endif
