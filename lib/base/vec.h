/* Growable arrays of any type. A zeroed one is empty; free(vec.items) releases it. The macros evaluate `vec`
 * more than once. */
#ifndef TFEV_BASE_VEC_H
#define TFEV_BASE_VEC_H

#include <stdbool.h>
#include <stdlib.h>

#include "base/error.h"

#define TFEV_VEC(type)          \
	struct {                    \
		type *items;            \
		size_t count, capacity; \
	}

/* Makes room for `wanted` items in all. */
#define TFEV_RESERVE(vec, wanted, err)                                                                       \
	((wanted) <= (vec).capacity || tfev_vec_grow(&(vec).items, &(vec).capacity, wanted, sizeof *(vec).items) \
	     ? TFEV_OK                                                                                           \
	     : tfev_no_memory(err))

#define TFEV_APPEND(vec, item, err)                                                                      \
	(TFEV_RESERVE(vec, (vec).count + 1, err) == TFEV_OK ? ((vec).items[(vec).count++] = (item), TFEV_OK) \
	                                                    : TFEV_NOMEM)

#define TFEV_LAST(vec) ((vec).items[(vec).count - 1])
#define TFEV_SORT(vec, compare) tfev_sort((vec).items, (vec).count, sizeof *(vec).items, compare)

/* Borrowed C strings: operands, and options that may be repeated. */
struct tfev_words {
	const char **items;
	size_t count, capacity;
};

TFEV_MUST_USE bool tfev_vec_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size);

/* qsort, but it accepts the NULL of an empty array. */
void tfev_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

/* calloc, but NULL always means failure, also for a count of 0. */
TFEV_MUST_USE void *tfev_calloc(size_t count, size_t item_size);

#endif
