/* Cuts a printed line into words, numbers and marks. */
#ifndef TFEV_CONSOLE_TOKENS_H
#define TFEV_CONSOLE_TOKENS_H

#include "base/vec.h"
#include "console/number.h"

enum tfev_token_kind {
	TFEV_TOKEN_WORD,
	TFEV_TOKEN_NUMBER,
	TFEV_TOKEN_MARK, /* One character that is neither, or a row of dots. */
	TFEV_TOKEN_STAMP,
	TFEV_TOKEN_BAR,
	TFEV_TOKEN_FILLER,
};

struct tfev_token {
	enum tfev_token_kind kind;
	enum tfev_gap {
		TFEV_GAP_NONE,
		TFEV_GAP_SPACE,
		TFEV_GAP_WIDE, /* A tab, or several spaces. */
	} gap;             /* What stands before the token. */
	struct tfev_str text;
	struct tfev_printed_number number; /* Only for a number. */
};

struct tfev_tokens {
	struct tfev_token *items;
	size_t count, capacity;
};

/* Replaces the tokens with those of the line, which they point into. */
TFEV_MUST_USE enum tfev_status tfev_tokenize(struct tfev_tokens *tokens, struct tfev_str line,
                                             struct tfev_error *err);

/* Whether the token exists, and is one of the ASCII marks. An index before the first has wrapped around. */
bool tfev_token_is(const struct tfev_tokens *tokens, size_t index, const char *marks);
static inline bool tfev_token_has_kind(const struct tfev_tokens *tokens, size_t index,
                                       enum tfev_token_kind kind)
{
	return index < tokens->count && tokens->items[index].kind == kind;
}

/* Whether the token joins a name to a value, as ":" and "=" do. */
bool tfev_token_joins(const struct tfev_tokens *tokens, size_t index);

/* Whether the token is an upright line between cells. */
bool tfev_token_is_wall(const struct tfev_tokens *tokens, size_t index);

#endif
