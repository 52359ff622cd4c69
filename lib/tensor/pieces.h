/* Spreads work on arrays, or on pairs of them, over threads. A large array that lies in its file without gaps
 * is cut into pieces, and any other is one piece. The cuts do not depend on the number of threads, so neither
 * do the results. */
#ifndef TFEV_TENSOR_PIECES_H
#define TFEV_TENSOR_PIECES_H

#include "tensor/elements.h"

#define TFEV_PIECE_ELEMENTS ((uint64_t)1 << 22)

/* One array to work on. */
struct tfev_piece_item {
	const struct tfev_subarray *subarray; /* NULL for an item without work, which is only merged. */
	const struct tfev_subarray *other;    /* An array of the same shape to read beside it, or NULL. */
	bool stays_whole;

	/* If the array is cut, its pieces come in two passes. The second starts once the first is merged. */
	bool needs_two_passes;
};

struct tfev_piece {
	size_t item;
	size_t pass;
	bool is_first, is_last; /* Within its pass. Both hold for an array that is not cut. */

	/* What to read. For a pair, the two views go through the same indices in the same order. */
	const struct tfev_subarray *subarray, *other;
	struct tfev_view view, other_view;
	uint64_t position; /* The elements that come before the piece in that order. */
};

struct tfev_piece_work {
	void *context; /* The first argument of each function. */
	size_t item_count;
	struct tfev_piece_item (*item)(void *context, size_t index);

	/* `work` runs on any thread, and `merge` for one piece at a time, in order. */
	enum tfev_status (*work)(void *context, const struct tfev_piece *piece, void *result,
	                         struct tfev_error *err);
	enum tfev_status (*merge)(void *context, const struct tfev_piece *piece, void *result,
	                          struct tfev_error *err);

	/* A result is zeroed at first, and then reused until it is released. `release` may be NULL. */
	size_t result_size;
	void (*release)(void *result);
};

/* Checks each array's checksum before the last of its pieces is merged, and reports the progress. */
TFEV_MUST_USE enum tfev_status tfev_pieces_run(const struct tfev_piece_work *work, struct tfev_env *env,
                                               struct tfev_error *err);

/* The index of the element at a position in the order in which a pair of whole members is read. */
struct tfev_shape tfev_pair_index(const struct tfev_subarray *subarray, const struct tfev_subarray *other,
                                  uint64_t position);

#endif
