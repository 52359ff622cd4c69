#include "console/bare_numbers.h"

#include "console/counters.h"

#define FEWEST_LINES 4
#define FAR_COMMONER 2 /* So many times the lines of the lead. */

static const struct tfev_quantity *counter_of(const struct tfev_family *family)
{
	if (family->epoch && family->epoch->seen.rises + 1 == family->seen.lines)
		return family->epoch;
	return family->step ? family->step : tfev_find_odd_step(family);
}

static bool is_bare_value(const struct tfev_line_field *field, const struct tfev_quantity *counter)
{
	return field->kind == TFEV_FIELD_NUMBER && !field->naming && field->token > counter->field->token;
}

/* A fraction, or a share as in "Epoch 3: 9129 / 10000". */
static bool has_bare_measurement(const struct tfev_family *family, const struct tfev_quantity *counter)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];
		bool is_share = quantity->field->has_total && counter == family->epoch;

		if (is_bare_value(quantity->field, counter) && tfev_quantity_varies(quantity) &&
		    (quantity->field->has_point || is_share))
			return true;
	}
	return false;
}

/* Such as "# step loss", whose names are better than any that could be given here. */
static bool may_have_header(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_line_shape *above =
		family->seen.first ? families->shapes->lines.items[family->seen.first - 1].shape : NULL;

	return above && above->form.fields.count == 0 && tfev_names_metric(above->example);
}

static bool is_bare_report(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_line_shape *shape = family->shape;
	size_t lines_with_names = families->lead ? families->lead->seen.distinct : 0;

	if (family->is_settled || shape->has_values || shape->form.loose_words || shape->form.has_bar)
		return false;
	if (family->seen.lines < FEWEST_LINES || family->seen.lines <= FAR_COMMONER * lines_with_names)
		return false;

	const struct tfev_quantity *counter = counter_of(family);

	return counter && counter->seen.rises && has_bare_measurement(family, counter) &&
	       !may_have_header(families, family);
}

/* From 1, and parted by blanks, as the reader of tables counts. */
static size_t column_of(const struct tfev_tokens *tokens, size_t token)
{
	size_t column = 1;

	for (size_t i = 1; i <= token; i++)
		column += tokens->items[i].gap != TFEV_GAP_NONE;
	return column;
}

static enum tfev_status name_by_columns(struct tfev_shapes *shapes, struct tfev_family *family,
                                        struct tfev_error *err)
{
	struct tfev_line_shape *shape = tfev_shape_at(shapes, family->shape->index);
	const struct tfev_quantity *counter = counter_of(family);

	TFEV_TRY(tfev_tokenize(&shapes->tokens, shape->example, err));
	for (size_t i = 0; i < shape->form.fields.count; i++) {
		struct tfev_line_field *field = &shape->form.fields.items[i];
		struct tfev_buf name = {0};

		if (!is_bare_value(field, counter))
			continue;
		tfev_buf_printf(&name, "column%zu", column_of(&shapes->tokens, field->token));
		TFEV_TRY(tfev_arena_take(&shapes->all.arena, &name, &field->name, err));
		field->naming = TFEV_NAMED_BY_SIGN;
		field->has_total = false;
		shape->quantities[i]->may_be_value = true;
	}
	family->is_bare = true;
	return TFEV_OK;
}

enum tfev_status tfev_name_bare_numbers(struct tfev_families *families, bool *has_named,
                                        struct tfev_error *err)
{
	for (size_t i = 0; i < families->all.count; i++) {
		*has_named = is_bare_report(families, families->all.items[i]);
		if (*has_named)
			return name_by_columns(families->shapes, families->all.items[i], err);
	}
	*has_named = false;
	return TFEV_OK;
}

/* A comment is none. */
static bool is_message(const struct tfev_line_shape *shape)
{
	return tfev_is_letter(shape->example.data[0]) || (shape->has_values && shape->example.data[0] != '#');
}

bool tfev_stands_among_messages(const struct tfev_shapes *shapes, const struct tfev_family *family)
{
	for (size_t i = family->seen.first - (family->seen.first > 0); i < shapes->lines.count; i++) {
		const struct tfev_line_shape *shape = shapes->lines.items[i].shape;

		if (!shape || tfev_shape_is_row(shape) || !is_message(shape))
			continue;
		/* Words alone may be a header. */
		if (i > family->seen.first || shape->form.fields.count || tfev_str_has(shape->example, ':'))
			return true;
	}
	return false;
}
