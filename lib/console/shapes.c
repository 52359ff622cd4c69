#include "console/shapes.h"

#include "base/limits.h"

#define MOST_WORDS_IN_HEADING 6

bool tfev_is_total_of_bare_bar(const struct tfev_tokens *tokens, size_t index)
{
	return index + 3 == tokens->count && tfev_token_has_kind(tokens, index, TFEV_TOKEN_NUMBER) &&
	       tfev_token_is(tokens, index - 1, "/") && tfev_token_has_kind(tokens, index - 3, TFEV_TOKEN_BAR) &&
	       (index == 3 || !tfev_token_has_kind(tokens, index - 5, TFEV_TOKEN_NUMBER)) &&
	       tfev_token_is(tokens, index + 2, "]");
}

static bool is_literal(const struct tfev_tokens *tokens, size_t index)
{
	return tfev_token_has_kind(tokens, index, TFEV_TOKEN_WORD) ||
	       tfev_token_has_kind(tokens, index, TFEV_TOKEN_MARK);
}

/* Gives the count of the numbers. A line has no control characters, so those can stand for kinds of tokens.
 */
static size_t add_layout_key(struct tfev_buf *key, const struct tfev_tokens *tokens)
{
	size_t numbers = 0;

	for (size_t i = 0; i < tokens->count; i++) {
		const struct tfev_token *token = &tokens->items[i];

		numbers += token->kind == TFEV_TOKEN_NUMBER;
		if (is_literal(tokens, i) && is_literal(tokens, i - 1))
			tfev_buf_byte(key, token->gap ? '\n' : '\r');
		if (is_literal(tokens, i) || tfev_is_total_of_bare_bar(tokens, i))
			tfev_buf_add(key, token->text);
		else
			tfev_buf_byte(key, (char)token->kind);
	}
	return numbers;
}

/* Such as "val_loss did not improve from 0.31", which says nothing of the lines below it. */
static bool is_remark_on_score(const struct tfev_line_shape *shape)
{
	const struct tfev_line_form *form = &shape->form;
	bool has_fraction = form->fields.count && TFEV_LAST(form->fields).has_point;

	return (form->is_prose || has_fraction) && tfev_names_score(shape->example);
}

/* A short line without values that names a phase is a heading, and a new epoch starts with training. */
static struct tfev_str phase_heading(const struct tfev_line_shape *shape)
{
	const struct tfev_line_form *form = &shape->form;

	if (!form->fields.count && tfev_str_ends(shape->example, ":") && tfev_names_best(shape->example))
		return TFEV_STR(TFEV_BEST_SECTION);
	if (shape->has_values || form->is_warning || form->has_bar || form->loose_words > MOST_WORDS_IN_HEADING ||
	    form->texts.size)
		return TFEV_STR("");
	if (is_remark_on_score(shape))
		return TFEV_STR("");
	if (tfev_is_other_phase(form->phase))
		return form->phase;
	for (size_t i = 0; i < form->fields.count; i++)
		if (form->fields.items[i].counter == TFEV_EPOCH)
			return TFEV_STR("train");
	return form->phase.size ? TFEV_STR("train") : TFEV_STR("");
}

/* The names of cells must outlast the line. */
static enum tfev_status read_form(struct tfev_shapes *shapes, struct tfev_line_shape *shape,
                                  struct tfev_error *err)
{
	struct tfev_arena *arena = &shapes->all.arena;
	struct tfev_str *cell_names = shapes->headers.cell_names.count ? shapes->headers.cell_names.items : NULL;

	for (size_t i = 0; i < shapes->headers.cell_names.count; i++)
		if (shapes->headers.cell_names.items[i].size)
			TFEV_TRY(tfev_arena_keep(arena, &shapes->headers.cell_names.items[i], err));
	TFEV_TRY(tfev_arena_keep(arena, &shape->example, err));
	TFEV_TRY(tfev_tokenize(&shapes->tokens, shape->example, err));
	return tfev_read_form(&shape->form, &shapes->tokens, cell_names, arena, err);
}

static enum tfev_status describe(struct tfev_shapes *shapes, struct tfev_line_shape *shape,
                                 struct tfev_error *err)
{
	const struct tfev_line_form *form = &shape->form;

	TFEV_TRY(read_form(shapes, shape, err));
	shapes->field_count += form->fields.count + 1;
	shape->quantities = tfev_arena_alloc(&shapes->all.arena, form->fields.count, sizeof(void *));
	if (!shape->quantities)
		return tfev_no_memory(err);
	for (size_t i = 0; i < form->fields.count; i++)
		shape->has_values |=
			!form->fields.items[i].counter && tfev_field_may_be_value(form, &form->fields.items[i]);

	shape->table_line = shapes->headers.kind;
	shape->heads_table = shape->table_line == TFEV_BOX_SECTION;
	shape->heading = shape->heads_table ? shapes->headers.section : phase_heading(shape);
	shape->layout->table_sections += tfev_shape_is_row(shape);
	return TFEV_OK;
}

/* Sets *found to NULL if the shape is new and there is no room for it. */
static enum tfev_status find_shape(struct tfev_shapes *shapes, struct tfev_str line,
                                   struct tfev_line_shape **found, struct tfev_error *err)
{
	struct tfev_str section =
		shapes->headers.kind == TFEV_NOT_IN_TABLE ? shapes->phase : shapes->headers.section;
	struct tfev_buf *key = &shapes->key;

	key->size = 0;

	size_t numbers = add_layout_key(key, &shapes->tokens);
	size_t layout_size = key->size;

	tfev_buf_byte(key, '\0');
	tfev_buf_add(key, section);
	TFEV_TRY(tfev_buf_status(key, err));
	*found = tfev_map_find(&shapes->all, tfev_buf_str(key));
	if (*found || numbers > TFEV_MAX_PRINTED_NUMBERS)
		return TFEV_OK;
	shapes->is_full |= shapes->field_count > TFEV_MAX_SHAPE_FIELDS;
	if (shapes->is_full)
		return TFEV_OK;

	struct tfev_line_layout *layout =
		tfev_map_put(&shapes->layouts, tfev_str_head(tfev_buf_str(key), layout_size), sizeof *layout);

	*found = layout ? tfev_map_put(&shapes->all, tfev_buf_str(key), sizeof **found) : NULL;
	if (!*found)
		return tfev_no_memory(err);
	**found = (struct tfev_line_shape){
		.example = line, .layout = layout, .index = shapes->all.count - 1, .section = section};
	return describe(shapes, *found, err);
}

/* The value of the line's finest counter, or 0. */
static double count_in(const struct tfev_line_shape *shape, const double *values)
{
	for (size_t i = shape->form.fields.count; i-- > 0;) {
		const struct tfev_line_field *field = &shape->form.fields.items[i];

		if (field->counter || field->has_total || field->is_leading)
			return values[i];
	}
	return 0;
}

static void follow_headers(struct tfev_shapes *shapes, struct tfev_line_shape *shape)
{
	struct tfev_line_shape *header =
		shapes->headers.is_far_from_header ? shapes->sure_header : shapes->previous;

	if (shapes->headers.kind == TFEV_FIRST_ROW && header) {
		header->heading = shapes->headers.section;
		header->heads_table = true;
	}
	shapes->previous = shape;
	if (shapes->headers.is_sure_header)
		shapes->sure_header = shape;
}

static void follow_headings(struct tfev_shapes *shapes, struct tfev_line_shape *shape, const double *values)
{
	struct tfev_line_layout *layout = shape->layout;
	bool is_other_phase = tfev_is_other_phase(shapes->phase);

	follow_headers(shapes, shape);
	if (shape->heading.size && !shape->heads_table) {
		shapes->phase = shape->heading;
		shapes->follows_heading = true;
	}
	if (!shape->has_values)
		return;
	if (shapes->follows_heading && !is_other_phase)
		layout->after_training_heading++;
	else if (shapes->follows_heading && layout->lines && count_in(shape, values) <= layout->last_count)
		layout->after_other_heading++;
	layout->last_count = count_in(shape, values);
	layout->lines++;
	layout->lines_in_other_phase += is_other_phase;
	shapes->follows_heading = false;
}

static enum tfev_status add_values(struct tfev_shapes *shapes, struct tfev_line_shape *shape,
                                   struct tfev_error *err)
{
	size_t first = shapes->values.count;

	TFEV_TRY(TFEV_RESERVE(shapes->values, first + shape->form.fields.count + 1, err));
	for (size_t i = 0; i < shape->form.fields.count; i++) {
		struct tfev_line_field *field = &shape->form.fields.items[i];
		const struct tfev_printed_number *number = &shapes->tokens.items[field->token].number;
		bool is_text = field->kind == TFEV_FIELD_TEXT;
		double factor = !is_text && number->unit && number->unit->family == 'k' ? number->unit->factor : 1;

		shapes->values.items[shapes->values.count++] =
			is_text ? (double)(uint32_t)tfev_hash(shapes->tokens.items[field->token].text, 0)
					: number->value * factor;
		field->is_rounded |= factor > 1;
		shape->has_decimal_comma |= field->naming && !is_text && number->has_decimal_comma;
	}
	shape->lines++;
	follow_headings(shapes, shape, &shapes->values.items[first]);
	return TFEV_OK;
}

/* Rows with different cells empty have one shape, and no pattern could tell which name a number has. */
static void forget_names_in_doubt(const struct tfev_headers *headers, struct tfev_line_shape *shape)
{
	bool is_in_doubt = false;

	if (!tfev_shape_is_row(shape) || shape->has_pattern || headers->cell_names.count == 0)
		return;
	for (size_t i = 0; i < shape->form.fields.count; i++) {
		const struct tfev_line_field *field = &shape->form.fields.items[i];
		struct tfev_str name = headers->cell_names.items[field->token];

		is_in_doubt |= name.size && field->naming && !tfev_str_equal(name, field->name);
	}
	for (size_t i = 0; i < shape->form.fields.count && is_in_doubt; i++) {
		struct tfev_line_field *field = &shape->form.fields.items[i];

		*field = (struct tfev_line_field){field->token, field->kind, .has_point = field->has_point};
	}
	shape->has_values &= !is_in_doubt;
}

enum tfev_status tfev_shapes_add(struct tfev_shapes *shapes, struct tfev_str line, bool follows_gap,
                                 struct tfev_error *err)
{
	struct tfev_sampled_line sampled = {.first_value = shapes->values.count, .follows_gap = follows_gap};

	shapes->follows_heading &= !follows_gap;
	TFEV_TRY(tfev_tokenize(&shapes->tokens, line, err));
	TFEV_TRY(tfev_headers_see(&shapes->headers, line, &shapes->tokens, err));
	if (shapes->headers.kind != TFEV_RULE)
		TFEV_TRY(find_shape(shapes, line, &sampled.shape, err));
	if (sampled.shape) {
		forget_names_in_doubt(&shapes->headers, sampled.shape);
		TFEV_TRY(add_values(shapes, sampled.shape, err));
	}
	return TFEV_APPEND(shapes->lines, sampled, err);
}

void tfev_shapes_free(struct tfev_shapes *shapes)
{
	for (size_t i = 0; i < shapes->all.count; i++)
		free(tfev_shape_at(shapes, i)->form.fields.items);
	tfev_map_free(&shapes->all);
	tfev_map_free(&shapes->layouts);
	tfev_headers_free(&shapes->headers);
	tfev_buf_free(&shapes->key);
	free(shapes->lines.items);
	free(shapes->values.items);
	free(shapes->tokens.items);
}
