/* Finds the words that name a number, before or after it. Private to lib/console. */
#ifndef TFEV_CONSOLE_NAMING_H
#define TFEV_CONSOLE_NAMING_H

#include "console/fields.h"

/* The tokens from `first` up to `end`. */
struct tfev_name {
	enum tfev_naming naming;
	size_t first, end;
	struct tfev_str text;
};

/* The name of what starts at the token `value`. It takes no token before `floor`. */
struct tfev_name tfev_name_before(const struct tfev_tokens *tokens, size_t value, size_t floor);

/* The name with any "is" between it and the token `value`, which is the tag of "step 3 loss is 0.5". */
struct tfev_str tfev_name_as_printed(const struct tfev_tokens *tokens, struct tfev_name name, size_t value);

/* The name in "0.5 avg loss," or "1000 tok/s". */
struct tfev_name tfev_name_after(const struct tfev_tokens *tokens, size_t value);

/* The name in "cost after epoch 3: 0.5", where `counter` is the first token of "epoch". */
struct tfev_name tfev_name_before_counter(const struct tfev_tokens *tokens, size_t counter);

/* The name before the number; or else a score earlier in its sentence, as in "f1 (micro avg) 0.5".
 * `is_in_name` has an entry for each token. */
struct tfev_name tfev_name_of_number(const struct tfev_tokens *tokens, const struct tfev_line_field *field,
                                     size_t floor, const bool *is_in_name);

/* Whether the name and the number are such as "(trainer:732)", "core.trainer:732" or "main:train:732". */
bool tfev_is_place_in_source(const struct tfev_tokens *tokens, const struct tfev_line_field *field,
                             struct tfev_name name);

/* Whether the token is a word such as "is", which joins a name to its value in a sentence. */
bool tfev_token_links(const struct tfev_tokens *tokens, size_t index);

/* The two phases or the two scores in "train/val loss" or "loss/acc"; or nothing. */
struct tfev_str tfev_pair_in_name(struct tfev_str name);

/* Whether the word of one field names the number of the other, as in {"key": "accuracy", "value": 0.5}. */
bool tfev_is_key_of(const struct tfev_tokens *tokens, const struct tfev_line_field *key,
                    const struct tfev_line_field *field);

#endif
