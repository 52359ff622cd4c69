/* A binary heap over an array of pointers, for merging sorted sequences. items[0] goes before all others. */
#ifndef TFEV_BASE_HEAP_H
#define TFEV_BASE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* The caller allocates `items`, with room for all that it will push. */
struct tfev_heap {
	void **items;
	size_t count;
	bool (*goes_before)(const void *a, const void *b);
};

static inline void tfev_heap_push(struct tfev_heap *heap, void *item)
{
	size_t at = heap->count++;

	for (; at > 0 && heap->goes_before(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
}

static inline void *tfev_heap_pop(struct tfev_heap *heap)
{
	void *first = heap->items[0];
	void *item = heap->items[--heap->count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && heap->goes_before(heap->items[child + 1], heap->items[child]);
		if (!heap->goes_before(heap->items[child], item))
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = item;
	return first;
}

#endif
