#include "console/wording.h"

static void set_phase(struct tfev_str *phase, struct tfev_str text)
{
	struct tfev_str found = tfev_phase_in(text);

	*phase = found.size ? found : *phase;
}

static void add_word(struct tfev_buf *words, struct tfev_str word)
{
	tfev_buf_repeat(words, ' ', words->size > 0);
	tfev_buf_add(words, word);
}

/* Sums up the words that are in no name, and gives each field the phase that was last mentioned. */
static enum tfev_status read_words(struct tfev_line_form *form, const struct tfev_tokens *tokens,
                                   const bool *is_in_name, struct tfev_arena *arena, struct tfev_error *err)
{
	struct tfev_buf lead = {0};
	struct tfev_str phase = {0};
	size_t prose_words = 0;
	size_t next_field = 0;
	bool had_value = false;

	for (size_t i = 0; i < tokens->count; i++) {
		const struct tfev_token *token = &tokens->items[i];

		if (next_field < form->fields.count && form->fields.items[next_field].token == i) {
			struct tfev_line_field *field = &form->fields.items[next_field++];

			field->phase = phase;
			field->is_label = !had_value && !field->has_point && !tfev_str_ends(token->text, "%") &&
			                  tfev_names_label(field->name);
			had_value |= tfev_field_is_named_value(field) && !field->counter;
			set_phase(&phase, token->kind == TFEV_TOKEN_WORD ? token->text : field->name);
			if (token->kind == TFEV_TOKEN_WORD || field->counter)
				set_phase(&form->phase, field->counter ? field->name : token->text);
		} else if (token->kind == TFEV_TOKEN_WORD && !is_in_name[i]) {
			form->is_warning |= !had_value && tfev_is_warning_word(token->text);
			form->loose_words += !tfev_is_level_word(token->text);
			prose_words += tfev_is_prose_word(token->text);
			set_phase(&phase, token->text);
			if (!had_value && !tfev_is_level_word(token->text))
				add_word(&lead, token->text);
			if (!had_value || !form->phase.size)
				set_phase(&form->phase, had_value && i + 2 < tokens->count ? TFEV_STR("") : token->text);
		}
	}
	form->is_prose = prose_words >= 2 || (prose_words && form->loose_words >= 6) || form->loose_words >= 10;
	return tfev_arena_take(arena, &lead, &form->lead, err);
}

static enum tfev_status gather_texts(struct tfev_line_form *form, const struct tfev_tokens *tokens,
                                     struct tfev_arena *arena, struct tfev_error *err)
{
	struct tfev_buf texts = {0};

	for (size_t i = 0; i < form->fields.count; i++)
		if (tfev_token_has_kind(tokens, form->fields.items[i].token, TFEV_TOKEN_WORD))
			add_word(&texts, tokens->items[form->fields.items[i].token].text);
	return tfev_arena_take(arena, &texts, &form->texts, err);
}

enum tfev_status tfev_read_wording(struct tfev_line_form *form, const struct tfev_tokens *tokens,
                                   const bool *is_in_name, struct tfev_arena *arena, struct tfev_error *err)
{
	TFEV_TRY(read_words(form, tokens, is_in_name, arena, err));
	return gather_texts(form, tokens, arena, err);
}
