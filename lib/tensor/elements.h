/* Reads a tensor's elements as doubles, in order and in blocks. Memory follows how far the view goes back in
 * the file, which for most views is not at all. */
#ifndef TFEV_TENSOR_ELEMENTS_H
#define TFEV_TENSOR_ELEMENTS_H

#include "array/bit_counts.h"
#include "array/layout.h"
#include "array/moments.h"
#include "tensor/archive.h"

/* Maps one range of values linearly onto another. */
struct tfev_rescaling {
	double from[2], to[2];
};

/* A member as the array options make it look. */
struct tfev_subarray {
	struct tfev_str name; /* Has a NUL after it. */
	const struct tfev_member *member;
	const struct tfev_view *view;
	const char *asked_layout; /* NULL if the layout is a guess. */
	enum tfev_dtype dtype;    /* The type of the elements after the options. */
	struct tfev_layout layout;

	const struct tfev_rescaling *rescaling; /* May be NULL. */
	int64_t gray_stride; /* If not 0, each element is made of three that lie so far apart. */
};

struct tfev_subarray tfev_subarray_of(const struct tfev_member *member);

#define TFEV_ELEMENT_BLOCK 2048 /* Doubles that stay in the first-level cache. */

/* Zeroed, it can be closed. */
struct tfev_elements {
	const struct tfev_subarray *subarray;
	uint64_t left;

	/* Private. */
	struct tfev_view view;
	size_t item_size;
	uint64_t index[TFEV_MAX_RANK];
	int64_t offset;
	uint64_t lookback;
	struct tfev_member_reader reader;
	struct tfev_buf window;
	uint64_t window_start; /* The offset of the window's first element. */
};

/* The subarray is borrowed. `view` is its own, or a rearrangement of that. */
TFEV_MUST_USE enum tfev_status tfev_elements_open(struct tfev_elements *elements,
                                                  const struct tfev_subarray *subarray,
                                                  const struct tfev_view *view, struct tfev_error *err);

/* count must not exceed elements->left. The read that takes the last element also checks the member's
 * checksum. */
TFEV_MUST_USE enum tfev_status tfev_elements_read(struct tfev_elements *elements, double *out, size_t count,
                                                  struct tfev_error *err);

/* The same, but gives the elements in the member's own type, little-endian. Rescaling and gray do not apply.
 */
TFEV_MUST_USE enum tfev_status tfev_elements_copy(struct tfev_elements *elements, char *out, size_t count,
                                                  struct tfev_error *err);

void tfev_elements_close(struct tfev_elements *elements);

/* Reads all elements of such a view, and gives them to a function in blocks. */
typedef void tfev_block_fn(void *context, const double *values, size_t count);
TFEV_MUST_USE enum tfev_status tfev_elements_each(const struct tfev_subarray *subarray,
                                                  const struct tfev_view *view, tfev_block_fn *each,
                                                  void *context, struct tfev_error *err);

/* Adds them to the statistics. */
TFEV_MUST_USE enum tfev_status tfev_elements_measure(const struct tfev_subarray *subarray,
                                                     const struct tfev_view *view, struct tfev_moments *stats,
                                                     struct tfev_error *err);

/* Starts the patterns, and counts them for a member of 8 or 16 bits. Rescaling and gray do not apply. */
TFEV_MUST_USE enum tfev_status tfev_elements_count_patterns(const struct tfev_subarray *subarray,
                                                            const struct tfev_view *view,
                                                            struct tfev_bit_counts *patterns,
                                                            struct tfev_error *err);

/* Reads a whole member as exact steps, into memory that the caller frees, also after a failure. Gives
 * TFEV_END if any element is not a whole number. */
TFEV_MUST_USE enum tfev_status tfev_member_steps(const struct tfev_member *member, int64_t **steps,
                                                 struct tfev_error *err);

#endif
