/* A summary value in full, as the file has it. lib/summary says what it means. */
#ifndef TFEV_EVENT_VALUE_H
#define TFEV_EVENT_VALUE_H

#include "array/array.h"
#include "array/histogram.h"
#include "event/item.h"

struct tfev_image {
	int64_t width, height, channels; /* Each size is 0 if unknown. */
	struct tfev_str encoded;
};

struct tfev_audio {
	double sample_rate;
	int64_t channels, frames;
	struct tfev_str encoded;
};

/* The rows of a PR curve's tensor, which has a column for each threshold. */
enum tfev_pr_row {
	TFEV_PR_TRUE_POSITIVES,
	TFEV_PR_FALSE_POSITIVES,
	TFEV_PR_TRUE_NEGATIVES,
	TFEV_PR_FALSE_NEGATIVES,
	TFEV_PR_PRECISION,
	TFEV_PR_RECALL,
	TFEV_PR_ROWS,
};

/* Values of TensorFlow's DataType. */
#define TFEV_TENSOR_OF_FLOATS 1
#define TFEV_TENSOR_OF_STRINGS 7

struct tfev_tensor {
	int code;                /* TensorFlow's DataType. */
	struct tfev_array array; /* Any tensor has a shape and a count; only one that stores numbers has data. */
	const struct tfev_str *strings; /* The elements of a tensor of strings; otherwise NULL. */
	bool is_numeric;   /* The tensor is of real numbers, and array.dtype is set, even if it stores none. */
	bool is_misplaced; /* The numbers were in a field for another type, where TensorBoard does not look. */
};

struct tfev_value {
	enum tfev_form form; /* The form says whether histogram, image, audio or tensor is set. */
	struct tfev_histogram histogram;
	struct tfev_image image;
	struct tfev_audio audio;
	struct tfev_tensor tensor;
	struct tfev_str plugin_content; /* What the value's metadata holds for its plugin. */
};

/* The result lives as long as the arena. Gives TFEV_INVALID if the value contradicts itself. */
TFEV_MUST_USE enum tfev_status tfev_value_unpack(const struct tfev_item *item, struct tfev_arena *arena,
                                                 struct tfev_value *value, struct tfev_error *err);

/* The serialized metadata of a value. Its data is NULL if there is none. */
struct tfev_str tfev_item_metadata(const struct tfev_item *item);

/* The program that a version event names as the file's writer; empty if it names none. */
struct tfev_str tfev_item_writer(const struct tfev_item *item);

#endif
