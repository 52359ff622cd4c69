#include "read/step_walk.h"

static bool goes_before(const void *left, const void *right)
{
	const struct tfev_cursor *a = left;
	const struct tfev_cursor *b = right;

	return a->next_step != b->next_step ? a->next_step < b->next_step : a < b;
}

enum tfev_status tfev_step_walk_open(struct tfev_step_walk *walk, size_t cursor_count, struct tfev_error *err)
{
	*walk = (struct tfev_step_walk){.cursors = tfev_calloc(cursor_count, sizeof *walk->cursors),
	                                .cursor_count = cursor_count,
	                                .present = tfev_calloc(cursor_count, sizeof(struct tfev_cursor *)),
	                                .ahead = {tfev_calloc(cursor_count, sizeof(void *)), 0, goes_before}};
	return walk->cursors && walk->present && walk->ahead.items ? TFEV_OK : tfev_no_memory(err);
}

void tfev_step_walk_set(struct tfev_step_walk *walk, size_t index, const struct tfev_packed_curve *curve)
{
	static const struct tfev_packed_curve empty;
	struct tfev_cursor *cursor = &walk->cursors[index];

	*cursor = (struct tfev_cursor){.curve = curve ? curve : &empty};
	cursor->next_step = tfev_packed_step(cursor->curve, 0);
	if (cursor->curve->count)
		tfev_heap_push(&walk->ahead, cursor);
}

static int64_t lowest_ahead(const struct tfev_step_walk *walk)
{
	return ((const struct tfev_cursor *)walk->ahead.items[0])->next_step;
}

bool tfev_step_walk_next(struct tfev_step_walk *walk)
{
	struct tfev_heap *ahead = &walk->ahead;
	int64_t lowest = INT64_MAX;
	size_t count = 0;

	for (size_t i = 0; i < walk->present_count; i++) {
		struct tfev_cursor *cursor = walk->present[i];

		if (++cursor->next < cursor->curve->count) {
			cursor->next_step = tfev_packed_step(cursor->curve, cursor->next);
			lowest = TFEV_MIN(lowest, cursor->next_step);
			walk->present[count++] = cursor;
		}
	}

	/* Curves that share a step usually share the next one too, and then stay out of the heap. */
	bool may_stay = ahead->count == 0 || lowest < lowest_ahead(walk);

	walk->present_count = 0;
	for (size_t i = 0; i < count; i++) {
		if (may_stay && walk->present[i]->next_step == lowest)
			walk->present[walk->present_count++] = walk->present[i];
		else
			tfev_heap_push(ahead, walk->present[i]);
	}

	walk->step = may_stay ? lowest : lowest_ahead(walk);
	while (ahead->count && lowest_ahead(walk) == walk->step)
		walk->present[walk->present_count++] = tfev_heap_pop(ahead);
	return walk->present_count > 0;
}

void tfev_step_walk_free(struct tfev_step_walk *walk)
{
	free(walk->cursors);
	free(walk->present);
	free(walk->ahead.items);
	*walk = (struct tfev_step_walk){0};
}
