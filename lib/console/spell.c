#include "console/spell.h"

static bool has_field_for_time(const struct tfev_line_shape *shape)
{
	for (size_t i = 0; i < shape->form.fields.count; i++)
		if (shape->quantities[i]->use == TFEV_PART_TIME)
			return true;
	return false;
}

static struct tfev_part part_of_field(const struct tfev_quantity *quantity, const struct tfev_tokens *tokens,
                                      size_t index)
{
	bool is_used = quantity->family->is_read && quantity->use > TFEV_PART_IGNORED;

	if (!is_used && tokens->items[index].kind == TFEV_TOKEN_FILLER)
		return (struct tfev_part){.kind = TFEV_PART_FILLER};
	if (tfev_is_total_of_bare_bar(tokens, index) || (!is_used && quantity->field->kind == TFEV_FIELD_TEXT))
		return (struct tfev_part){TFEV_PART_TEXT, tokens->items[index].text};
	return is_used ? (struct tfev_part){quantity->use, quantity->tag}
	               : (struct tfev_part){.kind = TFEV_PART_IGNORED};
}

void tfev_spell_shape(struct tfev_buf *out, const struct tfev_line_shape *shape,
                      const struct tfev_tokens *tokens, struct tfev_spelling spelling)
{
	const struct tfev_family *family = shape->family;
	bool wants_stamp = spelling.takes_stamp && family->is_read && !has_field_for_time(shape);
	size_t field = 0;

	tfev_spell_flags(out, TFEV_WHOLE_LINE | (family->is_read ? spelling.flags | family->flags : 0),
	                 spelling.is_heading ? shape->heading : TFEV_STR(""), spelling.under);
	for (size_t i = 0; i < tokens->count; i++) {
		const struct tfev_token *token = &tokens->items[i];
		struct tfev_part part = {TFEV_PART_TEXT, token->text};

		if (field < shape->form.fields.count && shape->form.fields.items[field].token == i) {
			part = part_of_field(shape->quantities[field++], tokens, i);
		} else if (token->kind == TFEV_TOKEN_STAMP && wants_stamp) {
			part = (struct tfev_part){.kind = TFEV_PART_TIME};
			wants_stamp = false;
		} else if (token->kind >= TFEV_TOKEN_STAMP) {
			part = (struct tfev_part){.kind = TFEV_PART_FILLER};
		}
		tfev_buf_repeat(out, ' ', token->gap != TFEV_GAP_NONE);
		tfev_spell_part(out, part);
	}
}
