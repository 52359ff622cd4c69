/* The array options of histogram, image and summarize: which members to take, and how to look at them. */
#ifndef TFEV_TENSOR_SELECT_H
#define TFEV_TENSOR_SELECT_H

#include "tensor/elements.h"

struct tfev_array_options {
	struct tfev_table_options table; /* --key, --exclude, --name and --step-col apply to all formats. */
	int layout;                      /* 0, or one more than its place in tfev_layout_names. */
	const char *slice, *split, *rescale;
	bool gray;
	int dtype; /* Not 0 if void arrays are bfloat16. */
};

static inline const char *tfev_key_option(const struct tfev_table_options *options)
{
	return options->key_option ? options->key_option : "--key";
}

/* The options, parsed. */
struct tfev_selector {
	const struct tfev_array_options *options;
	struct tfev_env *env;
	bool feature_maps; /* For guessing layouts. */

	struct tfev_slice slice;
	struct {
		struct tfev_str name;
		struct tfev_range channels;
	} parts[TFEV_MAX_PARTS];
	size_t part_count;
	struct tfev_rescaling rescaling;
};

struct tfev_subarrays {
	struct tfev_subarray *items;
	size_t count, capacity;
};

/* A wrong option gives TFEV_USAGE. */
TFEV_MUST_USE enum tfev_status tfev_selector_start(struct tfev_selector *selector,
                                                   const struct tfev_array_options *options,
                                                   struct tfev_env *env, struct tfev_error *err);

/* Whether --key and --exclude let a member through, and it holds numbers; a note says what else it holds. */
bool tfev_member_is_usable(const struct tfev_member *member, const struct tfev_table_options *options,
                           bool void_is_bfloat16, struct tfev_env *env);

/* Adds the subarrays for a member: one, or one for each part of --split. The member's archive keeps their
 * names and views, and they borrow from the selector. */
TFEV_MUST_USE enum tfev_status tfev_select(const struct tfev_selector *selector,
                                           const struct tfev_member *member, struct tfev_str name,
                                           struct tfev_subarrays *subarrays, struct tfev_archive *archive,
                                           struct tfev_error *err);

/* The failure for a subarray whose layout is needed, but unknown or not the one that was asked for. */
TFEV_MUST_USE enum tfev_status tfev_refuse_layout(const struct tfev_subarray *subarray,
                                                  struct tfev_error *err);

/* "LOW:HIGH": two finite numbers that differ. */
TFEV_MUST_USE bool tfev_interval_parse(struct tfev_str text, double ends[2]);

/* A key without the ":0" that TensorFlow puts after a tensor's name. */
struct tfev_str tfev_key_name(struct tfev_str key);

#endif
