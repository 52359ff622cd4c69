/* Sorts the sampled lines of a log by shape. Lines have one shape if they differ only in their numbers, their
 * padding and their filler, and stand in the same section. Each shape that is read becomes one pattern. */
#ifndef TFEV_CONSOLE_SHAPES_H
#define TFEV_CONSOLE_SHAPES_H

#include "console/fields.h"
#include "console/headers.h"

/* Under a heading such as "Best iteration:", a line of the training is printed again. */
#define TFEV_BEST_SECTION "best"

/* What the shapes have in common that differ only in their sections. */
struct tfev_line_layout {
	size_t table_sections; /* How many headers and sections of boxes such lines stand under. */

	/* A heading is followed by such a line, whose counter does not just go on. */
	size_t after_training_heading, after_other_heading;
	size_t lines, lines_in_other_phase;
	double last_count;
};

struct tfev_line_shape {
	struct tfev_str example; /* The first line. */
	struct tfev_line_form form;
	struct tfev_line_layout *layout;
	size_t index; /* Among all shapes. */
	size_t lines;

	enum tfev_table_line table_line;
	struct tfev_str section; /* A table's section for a row, or else the phase of the last heading. */
	struct tfev_str heading; /* The section that such a line opens, if any. */
	bool heads_table;
	bool has_values;
	bool has_decimal_comma;

	/* For console/families.h and later. */
	struct tfev_family *family;
	struct tfev_quantity **quantities; /* One for each field. */
	bool stands_apart;                 /* The shape is to be a family by itself. */
	bool has_pattern;
};

struct tfev_sampled_line {
	struct tfev_line_shape *shape; /* NULL for a rule, and for a line that is past a limit. */
	size_t first_value;            /* An index into `values`, where there is one for each field. */
	bool follows_gap;
};

/* Zeroed, it is ready for the first line. */
struct tfev_shapes {
	struct tfev_map all; /* The values are struct tfev_line_shape. */
	TFEV_VEC(struct tfev_sampled_line) lines;
	TFEV_VEC(double) values;
	bool is_full;              /* Some shapes were left out for being past a limit. */
	struct tfev_tokens tokens; /* Room to work in, which any stage may use. */

	/* Private. */
	struct tfev_map layouts;
	struct tfev_headers headers;
	struct tfev_buf key;
	struct tfev_line_shape *previous;    /* Rules aside. */
	struct tfev_line_shape *sure_header; /* The last, as console/headers.h tells them. */
	struct tfev_str phase;               /* Of the last heading. */
	bool follows_heading;                /* No line has had values since. */
	size_t field_count;
};

TFEV_MUST_USE enum tfev_status tfev_shapes_add(struct tfev_shapes *shapes, struct tfev_str line,
                                               bool follows_gap, struct tfev_error *err);

static inline struct tfev_line_shape *tfev_shape_at(const struct tfev_shapes *shapes, size_t index)
{
	return shapes->all.items[index].value;
}

/* Whether the shape is a row that a header or a box names. */
static inline bool tfev_shape_is_row(const struct tfev_line_shape *shape)
{
	return shape->table_line == TFEV_ROW || shape->table_line == TFEV_FIRST_ROW ||
	       shape->table_line == TFEV_BOX_ROW;
}

/* Whether the token is the total of a progress bar that shows no values. Such bars differ in nothing else, so
 * the total is part of the shape. */
bool tfev_is_total_of_bare_bar(const struct tfev_tokens *tokens, size_t index);

void tfev_shapes_free(struct tfev_shapes *shapes);

#endif
