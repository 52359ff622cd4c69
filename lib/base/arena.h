/* Many small allocations that are freed together. A zeroed arena is empty. */
#ifndef TFEV_BASE_ARENA_H
#define TFEV_BASE_ARENA_H

#include "base/buf.h"

struct tfev_arena {
	struct tfev_arena_block *newest;
	size_t used; /* Bytes of the newest block that are taken. */
};

/* Zeroed, aligned for any type, and never moved. NULL if memory ran out or count * size overflows. */
TFEV_MUST_USE void *tfev_arena_alloc(struct tfev_arena *arena, size_t count, size_t size);

/* A copy with a NUL after it, or NULL. */
TFEV_MUST_USE char *tfev_arena_copy(struct tfev_arena *arena, struct tfev_str text);

/* Points *text at a copy of itself. */
TFEV_MUST_USE enum tfev_status tfev_arena_keep(struct tfev_arena *arena, struct tfev_str *text,
                                               struct tfev_error *err);

/* Points *text at a copy of what the buffer holds, and frees the buffer, also after a failure. */
TFEV_MUST_USE enum tfev_status tfev_arena_take(struct tfev_arena *arena, struct tfev_buf *buf,
                                               struct tfev_str *text, struct tfev_error *err);

/* Ends the life of every allocation. The arena can be used again. */
void tfev_arena_free(struct tfev_arena *arena);

#endif
