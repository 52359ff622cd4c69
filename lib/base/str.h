/* A borrowed run of bytes. Tags may hold NUL, so text from a log is never a C string. */
#ifndef TFEV_BASE_STR_H
#define TFEV_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/compiler.h"
#include "base/endian.h"

struct tfev_str {
	const char *data; /* May be NULL when size is 0. */
	size_t size;
};

#define TFEV_STR(literal) ((struct tfev_str){"" literal, sizeof(literal) - 1})

/* The two arguments of "%.*s", cut so that a message keeps room for its cause. */
#define TFEV_FMT(text) (int)TFEV_MIN((text).size, 320), (text).data ? (text).data : ""

static inline struct tfev_str tfev_str(const char *text)
{
	return (struct tfev_str){text, text ? strlen(text) : 0};
}

static inline struct tfev_str tfev_str_between(const char *begin, const char *end)
{
	return (struct tfev_str){begin, (size_t)(end - begin)};
}

/* The first `size` bytes, and what follows them. size must not exceed text.size. */
static inline struct tfev_str tfev_str_head(struct tfev_str text, size_t size)
{
	return (struct tfev_str){text.data, size};
}

static inline struct tfev_str tfev_str_skip(struct tfev_str text, size_t size)
{
	return size ? (struct tfev_str){text.data + size, text.size - size} : text;
}

/* Compares a word at a time: tags are short, and a call to memcmp for each point shows in the profile. */
static TFEV_INLINE bool tfev_str_equal(struct tfev_str a, struct tfev_str b)
{
	if (a.size != b.size)
		return false;
	if (a.size < 8) {
		for (size_t i = 0; i < a.size; i++)
			if (a.data[i] != b.data[i])
				return false;
		return true;
	}
	for (size_t i = 0; i + 8 < a.size; i += 8)
		if (tfev_load64(a.data + i) != tfev_load64(b.data + i))
			return false;
	return tfev_load64(a.data + a.size - 8) == tfev_load64(b.data + a.size - 8);
}

static inline bool tfev_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool tfev_is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool tfev_is_space(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline char tfev_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Whether a path, which may be NULL, stands for stdin or stdout. */
bool tfev_is_dash(const char *path);

int tfev_str_compare(struct tfev_str a, struct tfev_str b); /* Bytewise, whatever the locale. */
bool tfev_str_is(struct tfev_str text, const char *word);
bool tfev_str_is_caseless(struct tfev_str text, const char *word);
bool tfev_str_starts(struct tfev_str text, const char *prefix);
bool tfev_str_has_prefix(struct tfev_str text, struct tfev_str prefix); /* The prefix may hold a NUL. */
bool tfev_str_ends(struct tfev_str text, const char *suffix);
bool tfev_str_has(struct tfev_str text, char byte);
size_t tfev_str_count(struct tfev_str text, char byte);
struct tfev_str tfev_str_trim(struct tfev_str text);

/* The longest start of a that b has too. */
struct tfev_str tfev_str_common_start(struct tfev_str a, struct tfev_str b);

/* The start of text, up to and including its last newline. */
struct tfev_str tfev_str_whole_lines(struct tfev_str text);

/* The position of text in a NULL-terminated list of words, ignoring ASCII case, or -1. */
int tfev_str_index(struct tfev_str text, const char *const *words);

/* If *text starts with prefix, removes it and returns true. */
bool tfev_str_take(struct tfev_str *text, const char *prefix);

/* Moves what precedes the first separator from *rest to *field. After the last field rest->data is NULL, and
 * the next call returns false. "a," has two fields. */
bool tfev_str_split(struct tfev_str *rest, char separator, struct tfev_str *field);

/* Splits at the last separator. Returns false, and sets nothing, if there is none. */
bool tfev_str_split_last(struct tfev_str text, char separator, struct tfev_str *before,
                         struct tfev_str *after);

#endif
