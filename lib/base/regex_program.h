/* A compiled regular expression: the steps that regex_compile.c makes and regex.c runs. Private to those two.
 *
 *     a|b    CHOICE  a  JUMP  b
 *     a*     LOOP_START  LOOP  LOOP_AGAIN  a  JUMP
 *     (a)    SAVE  a  SAVE
 *     (?=a)  LOOK  a  ACCEPT */
#ifndef TFEV_BASE_REGEX_PROGRAM_H
#define TFEV_BASE_REGEX_PROGRAM_H

#include "base/regex.h"
#include "base/utf8.h"

#define TFEV_REGEX_UNBOUNDED SIZE_MAX

enum tfev_regex_operation {
	TFEV_REGEX_SET, /* One character that is among the `count` members from `index` on. */
	TFEV_REGEX_START,
	TFEV_REGEX_END,
	TFEV_REGEX_LINE_END, /* The end, or just before a last newline. */
	TFEV_REGEX_BOUNDARY,
	TFEV_REGEX_SAVE,      /* Notes the position as the start (2 * group) or end (one more) in `index`. */
	TFEV_REGEX_REFERENCE, /* The text of the group `index` again. */
	TFEV_REGEX_CHOICE,    /* Goes on, and if that fails, jumps. */
	TFEV_REGEX_JUMP,
	TFEV_REGEX_LOOP_START, /* Resets the loop `index`. */
	TFEV_REGEX_LOOP,       /* Chooses between another round and the jump out of the loop. */
	TFEV_REGEX_LOOP_AGAIN, /* Begins a round beyond the least number. */
	TFEV_REGEX_LOOK,       /* Tries the next steps from `count` characters back, and then jumps. */
	TFEV_REGEX_ACCEPT,
};

struct tfev_regex_step {
	enum tfev_regex_operation operation;
	bool is_negated, is_lazy;
	size_t index, count;
	size_t least, most; /* The bounds on a loop's rounds. */
	ptrdiff_t jump;     /* The distance from this step to the target of its jump. */
};

/* A part of a set: a class such as \d, or else a range of characters. */
struct tfev_regex_member {
	bool (*is_in_class)(uint32_t code);
	bool is_negated;
	uint32_t first, last;
};

/* Removes the first character. A byte that is not UTF-8 gets a code of its own, as in Python's file names. */
static inline uint32_t tfev_regex_next_character(struct tfev_str *text)
{
	uint8_t byte = (uint8_t)text->data[0];
	uint32_t code = tfev_utf8_next(text);

	return code == TFEV_BAD_UTF8 ? 0xDC00U + byte : code;
}

#endif
