#include "base/vec.h"

#include <string.h>

bool tfev_vec_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t grown = TFEV_MAX(wanted, *capacity + *capacity / 2 + 4);
	size_t bytes;
	void *items;

	if (__builtin_mul_overflow(grown, item_size, &bytes))
		return false;

	memcpy(&items, items_address, sizeof items);
	items = realloc(items, bytes);
	if (!items)
		return false;

	memcpy(items_address, &items, sizeof items);
	*capacity = grown;
	return true;
}

void tfev_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, item_size, compare);
}

void *tfev_calloc(size_t count, size_t item_size)
{
	return calloc(TFEV_MAX(count, 1), TFEV_MAX(item_size, 1));
}
