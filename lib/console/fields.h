/* Reads one line by itself: which name goes with which number. What the numbers are for is decided later,
 * from all the lines that are like this one. */
#ifndef TFEV_CONSOLE_FIELDS_H
#define TFEV_CONSOLE_FIELDS_H

#include "base/arena.h"
#include "console/tokens.h"
#include "table/words.h"

struct tfev_line_field {
	size_t token; /* An index into the line's tokens. */

	enum tfev_field_kind {
		TFEV_FIELD_NUMBER,
		TFEV_FIELD_TOTAL,    /* The 100 of "5/100". */
		TFEV_FIELD_SECOND,   /* The 0.6 of "loss 0.5 (0.6)". */
		TFEV_FIELD_ARGUMENT, /* The 3 of "Conv(groups=3)". */
		TFEV_FIELD_TEXT,     /* The word in "mode=fast". */
	} kind;

	enum tfev_naming {
		TFEV_UNNAMED,
		TFEV_NAMED_BY_SIGN,  /* "loss: 0.5", or a cell of a table. */
		TFEV_NAMED_BY_SPACE, /* "loss 0.5" */
		TFEV_NAMED_AFTER,    /* "0.5 loss" */
	} naming;

	struct tfev_str name;
	struct tfev_str tag;            /* If not empty, the tag that it wants in place of its name. */
	struct tfev_str phase;          /* The last word such as "val" before the name. */
	enum tfev_counter_kind counter; /* What the name suggests. */
	bool is_label;                  /* It tells who printed the line, as a rank or a fold does. */
	bool is_extra; /* Such as "remaining: 5s". It is stored only if its line is read for other values. */
	bool has_total;
	bool has_point;  /* It is written with a decimal point or an exponent. */
	bool has_unit;   /* Such as seconds or bytes. */
	bool is_rounded; /* Some line has it as "12K". From console/shapes.h. */
	bool is_leading; /* It is written as a line's number: "[10]", "10:", or first in the line. */
};

struct tfev_line_form {
	TFEV_VEC(struct tfev_line_field) fields; /* One for each number and each text value, in order. */
	struct tfev_str lead;                    /* The words before the first value that are in no name. */
	struct tfev_str texts;                   /* The text values. */
	struct tfev_str phase;                   /* From the lead, the counters' names and the text values. */
	size_t loose_words;                      /* Words that are in no name. */
	bool has_bar, is_prose, is_warning;
};

/* `cell_names` is NULL, or has an entry for each token: the name that a table's header gives it, if any. The
 * form's texts point into the line or the arena. Free form->fields.items even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_read_form(struct tfev_line_form *form, const struct tfev_tokens *tokens,
                                              const struct tfev_str *cell_names, struct tfev_arena *arena,
                                              struct tfev_error *err);

/* Whether the field is a number with a name, and no label, extra or amount. */
bool tfev_field_is_named_value(const struct tfev_line_field *field);

/* Whether the field has a name that could become a tag. */
bool tfev_field_may_be_value(const struct tfev_line_form *form, const struct tfev_line_field *field);

#endif
