#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/limits.h"

/* Blocks start small because a merge may hold an arena for each of thousands of inputs. */
#define FIRST_BLOCK 512
#define LARGEST_BLOCK (256 * TFEV_KIB)

struct tfev_arena_block {
	struct tfev_arena_block *older;
	size_t size;
	alignas(max_align_t) char bytes[];
};

static bool add_block(struct tfev_arena *arena, size_t needed)
{
	size_t usual = arena->newest ? TFEV_MIN(arena->newest->size * 2, LARGEST_BLOCK) : FIRST_BLOCK;
	size_t size = TFEV_MAX(needed, usual);
	struct tfev_arena_block *block = calloc(1, sizeof *block + size);

	if (!block)
		return false;
	block->older = arena->newest;
	block->size = size;
	arena->newest = block;
	arena->used = 0;
	return true;
}

void *tfev_arena_alloc(struct tfev_arena *arena, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
		return NULL;
	bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
	if ((!arena->newest || bytes > arena->newest->size - arena->used) && !add_block(arena, bytes))
		return NULL;

	arena->used += bytes;
	return arena->newest->bytes + arena->used - bytes;
}

char *tfev_arena_copy(struct tfev_arena *arena, struct tfev_str text)
{
	char *copy = tfev_arena_alloc(arena, text.size + 1, 1);

	if (copy && text.size)
		memcpy(copy, text.data, text.size);
	return copy;
}

enum tfev_status tfev_arena_keep(struct tfev_arena *arena, struct tfev_str *text, struct tfev_error *err)
{
	const char *copy = tfev_arena_copy(arena, *text);

	if (!copy)
		return tfev_no_memory(err);
	text->data = copy;
	return TFEV_OK;
}

enum tfev_status tfev_arena_take(struct tfev_arena *arena, struct tfev_buf *buf, struct tfev_str *text,
                                 struct tfev_error *err)
{
	*text = (struct tfev_str){buf->failed ? NULL : tfev_arena_copy(arena, tfev_buf_str(buf)), buf->size};
	tfev_buf_free(buf);
	return text->data ? TFEV_OK : tfev_no_memory(err);
}

void tfev_arena_free(struct tfev_arena *arena)
{
	while (arena->newest) {
		struct tfev_arena_block *older = arena->newest->older;

		free(arena->newest);
		arena->newest = older;
	}
	arena->used = 0;
}
