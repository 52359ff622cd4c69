/* The words of an expression. Private to lib/expr. */
#ifndef TFEV_EXPR_LEXER_H
#define TFEV_EXPR_LEXER_H

#include "base/arena.h"
#include "base/number.h"

struct tfev_lexer {
	struct tfev_str source, rest;
	struct tfev_arena *arena;
	struct tfev_error *err;
};

/* The place of the next word; spaces and comments, from # to the end of a line, are passed over. */
const char *tfev_lexer_place(struct tfev_lexer *lexer);

/* Each takes the next word if it is that: punctuation, a keyword, or a number or duration. */
bool tfev_lexer_sign(struct tfev_lexer *lexer, const char *sign);
bool tfev_lexer_keyword(struct tfev_lexer *lexer, const char *keyword);
bool tfev_lexer_number(struct tfev_lexer *lexer, struct tfev_number *number, bool *is_duration);

/* Whether a comma, a closing parenthesis or the end comes next. */
bool tfev_lexer_ends_argument(const struct tfev_lexer *lexer);

/* Whether a bare tag in a function's argument would end right here. */
bool tfev_lexer_ends_word(const struct tfev_lexer *lexer);

/* As tfev_lexer_sign, but anything else is a syntax error. */
TFEV_MUST_USE enum tfev_status tfev_lexer_expect(struct tfev_lexer *lexer, const char *sign);

/* A tag, bare or in quotes, copied to the arena. As an argument it ends only at a space, a comma or a
 * parenthesis; elsewhere at + and the comparison signs too. `what` is for the error if there is none. */
TFEV_MUST_USE enum tfev_status tfev_lexer_name(struct tfev_lexer *lexer, bool is_argument, const char *what,
                                               struct tfev_str *name);

/* Gives the message of a failure its column and excerpt. Returns TFEV_USAGE. */
enum tfev_status tfev_lexer_point_at(const struct tfev_lexer *lexer, const char *place);

#define tfev_syntax_error(lexer, place, ...)                                             \
	(tfev_error_set((lexer)->err, __VA_ARGS__), (void)tfev_lexer_point_at(lexer, place), \
	 (enum tfev_status)TFEV_USAGE)

#endif
