/* Sorts any number of entries in a few megabytes. Entries gather in memory, go to a temporary file as sorted
 * sections, and are merged from there. The sort is stable. */
#ifndef TFEV_BASE_SORTER_H
#define TFEV_BASE_SORTER_H

#include "base/scratch.h"
#include "base/vec.h"

/* Entries are sorted by group, and within a group by number. */
struct tfev_sort_key {
	int64_t number;
	uint32_t group;
	uint32_t size; /* Of the entry's data. The sorter sets it. */
};

/* Zeroed, it is empty. */
struct tfev_sorter {
	TFEV_VEC(struct tfev_sorter_entry) entries;
	struct tfev_buf data; /* Of the entries in memory. */
	TFEV_VEC(struct tfev_sorter_section) sections;
	struct tfev_scratch scratch;
};

TFEV_MUST_USE enum tfev_status tfev_sorter_add(struct tfev_sorter *sorter, struct tfev_sort_key key,
                                               struct tfev_str data, struct tfev_error *err);

/* Calls a function for each entry in order, and then frees the sorter. The data is not aligned. */
typedef enum tfev_status tfev_sorted_fn(void *context, struct tfev_sort_key key, struct tfev_str data,
                                        struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_sorter_drain(struct tfev_sorter *sorter, tfev_sorted_fn *each,
                                                 void *context, struct tfev_error *err);

/* Leaves it empty. */
void tfev_sorter_free(struct tfev_sorter *sorter);

#endif
