/* Turns what a program wrote to a terminal into the lines that a person saw there, each redraw of a progress
 * bar among them. */
#ifndef TFEV_CONSOLE_SCREEN_H
#define TFEV_CONSOLE_SCREEN_H

#include "base/arena.h"

/* Zeroed, it can be started or freed. */
struct tfev_screen {
	size_t long_lines;     /* Lines that were passed over for being past TFEV_MAX_PRINTED_LINE. */
	size_t holes;          /* Runs of NUL bytes that were passed over, each with the line that it cut off. */
	struct tfev_buf clean; /* Room for changing a line. A failed allocation shows here. */

	/* Private. */
	struct tfev_str rest;
	size_t plain_bytes; /* So many bytes of the rest are known to need no cleaning. */
	struct tfev_arena cleaned_lines;
};

/* Borrows the output. */
void tfev_screen_start(struct tfev_screen *screen, struct tfev_str output);
void tfev_screen_free(struct tfev_screen *screen);

/* Gives the next line that is not blank, trimmed, as UTF-8 without colours or control characters. A newline,
 * a carriage return or a backspace ends a line. The line is valid until the next start. */
TFEV_MUST_USE bool tfev_screen_next(struct tfev_screen *screen, struct tfev_str *line);

/* The start of some output, up to and including its last line end. */
struct tfev_str tfev_screen_whole_lines(struct tfev_str output);

/* Whether whole lines end with one that is still on the screen, where the next will be drawn over it. */
bool tfev_screen_ends_in_redraw(struct tfev_str lines);

static inline bool tfev_is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline const char *tfev_skip_blanks(const char *at, const char *end)
{
	while (at < end && tfev_is_blank(*at))
		at++;
	return at;
}

static inline const char *tfev_skip_digits(const char *at, const char *end)
{
	while (at < end && tfev_is_digit(*at))
		at++;
	return at;
}

/* Whether the byte is an ASCII letter, a digit or "_". */
static inline bool tfev_is_word_byte(char c)
{
	return tfev_is_letter(c) || tfev_is_digit(c) || c == '_';
}

#endif
