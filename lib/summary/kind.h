/* What kind of thing an item is, whichever of the legacy and tensor encodings it uses. */
#ifndef TFEV_SUMMARY_KIND_H
#define TFEV_SUMMARY_KIND_H

#include "event/item.h"

enum tfev_kind {
	TFEV_SCALAR,
	TFEV_HISTOGRAM,
	TFEV_IMAGE,
	TFEV_AUDIO,
	TFEV_TEXT,
	TFEV_HPARAMS,
	TFEV_PR_CURVE,
	TFEV_TENSOR, /* For any other plugin, or none. */
	TFEV_GRAPH,
	TFEV_OTHER,
	TFEV_KIND_COUNT,
};

/* Sets of kinds are bit masks. */
#define TFEV_KIND(kind) (1U << (kind))
#define TFEV_SUMMARY_KINDS (TFEV_KIND(TFEV_GRAPH) - 1)
#define TFEV_ALL_KINDS (TFEV_KIND(TFEV_KIND_COUNT) - 1)

extern const char *const tfev_kind_names[TFEV_KIND_COUNT + 1];

enum tfev_kind tfev_kind_by_form(const struct tfev_item *item, enum tfev_kind first);

/* A tensor goes by its plugin. TensorFlow 1 names that only on a tag's first value, so one without metadata
 * takes `first`, the kind of that value; for the first value itself, pass TFEV_TENSOR. Every TFEV_SCALAR item
 * has a number. */
static TFEV_INLINE enum tfev_kind tfev_kind_of(const struct tfev_item *item, enum tfev_kind first)
{
	if (item->form == TFEV_FORM_SIMPLE)
		return TFEV_SCALAR;
	if (item->number.type != TFEV_NO_NUMBER && item->plugin.size == 7 &&
	    memcmp(item->plugin.data, "scalars", 7) == 0)
		return TFEV_SCALAR;
	return tfev_kind_by_form(item, first);
}

/* TensorFlow 2 stores a graph or a Keras model as a tensor. Its kind is TFEV_TENSOR, but it is what the
 * Graphs tab shows. */
static inline bool tfev_is_graph_tensor(const struct tfev_item *item)
{
	return tfev_str_starts(item->plugin, "graph_");
}

/* Adds a comma-separated list of names to *kinds. "all" is every kind. */
TFEV_MUST_USE enum tfev_status tfev_kinds_parse(const char *list, unsigned *kinds, struct tfev_error *err);

/* Whether a value is meant as a scalar but is no single number, so that its kind is TFEV_TENSOR. `first` is
 * the kind of its tag's first value. */
bool tfev_is_misshapen_scalar(const struct tfev_item *item, enum tfev_kind first);

#endif
