#include "console/fields.h"

#include <math.h>

#include "console/naming.h"

#define DEEPEST_BRACKET 16
#define LONGEST_LIST 32 /* Later elements get no name. */

struct bracket {
	enum {
		PLAIN,
		LIST,   /* dice: [0.5, 0.6] */
		OBJECT, /* "data": {"loss": 0.5} */
		ASIDE,  /* loss 0.5 (avg 0.6) */
		CALL,   /* Conv(groups=3) */
	} kind;
	struct tfev_name name; /* Of the list, of the object, or of the value that the aside is about. */
	size_t first_field;
	size_t elements;
};

struct reader {
	const struct tfev_tokens *tokens;
	const struct tfev_str *cell_names;
	struct tfev_line_form *form;
	struct tfev_arena *arena;

	bool *is_in_name;                         /* For each token. */
	size_t floor;                             /* The first token that a name may still take. */
	size_t name_start;                        /* The first token of the last field's name. */
	struct bracket brackets[DEEPEST_BRACKET]; /* The first stands for the line itself. */
	size_t depth;                             /* May be beyond the array. */
};

static struct bracket *innermost(struct reader *reader)
{
	return &reader->brackets[TFEV_MIN(reader->depth, DEEPEST_BRACKET - 1)];
}

/* The field of the token, if that is the last one so far. */
static struct tfev_line_field *field_at(const struct reader *reader, size_t token)
{
	struct tfev_line_form *form = reader->form;

	return form->fields.count && TFEV_LAST(form->fields).token == token ? &TFEV_LAST(form->fields) : NULL;
}

static void give_name(struct reader *reader, struct tfev_line_field *field, struct tfev_name name)
{
	field->naming = name.naming;
	field->name = name.text;
	field->counter = tfev_counter_kind_of(name.text);

	/* As in "Train: 3 [50/100]". */
	if (name.text.size && tfev_phase_in(name.text).size == name.text.size && !field->has_point)
		field->counter = TFEV_MAYBE_STEP;
	for (size_t i = name.first; i < name.end; i++)
		reader->is_in_name[i] = true;
	reader->name_start = name.first;
	reader->floor = TFEV_MAX(reader->floor, name.end);
}

static enum tfev_status join_names(struct reader *reader, struct tfev_str first, const char *between,
                                   struct tfev_str *name, struct tfev_error *err)
{
	struct tfev_buf joined = {0};

	tfev_buf_add(&joined, first);
	tfev_buf_text(&joined, between);
	tfev_buf_add(&joined, *name);
	return tfev_arena_take(reader->arena, &joined, name, err);
}

/* The named value that the token ends, as "5" and "9" both do in "correct: 5/9"; or NULL. */
static const struct tfev_line_field *value_ending_at(const struct reader *reader, size_t token)
{
	const struct tfev_line_field *field = field_at(reader, token);

	if (field && field->kind == TFEV_FIELD_TOTAL)
		field--;
	return field && field->kind == TFEV_FIELD_NUMBER && field->naming && !field->counter ? field : NULL;
}

static enum tfev_status open_bracket(struct reader *reader, size_t at, struct tfev_error *err)
{
	const struct tfev_tokens *tokens = reader->tokens;
	const struct bracket outer = *innermost(reader);
	const struct tfev_line_field *value = value_ending_at(reader, at - 1);
	bool is_round = tfev_token_is(tokens, at, "(");
	struct bracket bracket = {PLAIN, tfev_name_before(tokens, at, reader->floor), reader->form->fields.count,
	                          0};
	bool has_sign = bracket.name.naming == TFEV_NAMED_BY_SIGN;
	bool touches_word = !tokens->items[at].gap && tfev_token_has_kind(tokens, at - 1, TFEV_TOKEN_WORD);

	if (outer.kind == CALL || (is_round && touches_word && !tfev_counter_kind_of(bracket.name.text))) {
		bracket.kind = CALL;
	} else if (tfev_token_is(tokens, at, "{")) {
		bracket.kind = OBJECT;
		bracket.name.text.size = outer.kind == OBJECT && has_sign ? bracket.name.text.size : 0;
		if (bracket.name.text.size && outer.name.text.size)
			TFEV_TRY(join_names(reader, outer.name.text, "/", &bracket.name.text, err));
	} else if (is_round && value) {
		bracket.kind = ASIDE;
		bracket.name.text = value->name;
	} else if (has_sign || tfev_counter_kind_of(bracket.name.text)) {
		bracket.kind = LIST;
	}
	reader->depth++;
	*innermost(reader) = bracket;
	return TFEV_OK;
}

static enum tfev_status add_index(struct reader *reader, struct tfev_line_field *field, size_t index,
                                  struct tfev_error *err)
{
	struct tfev_buf name = {0};

	tfev_buf_add(&name, field->name);
	tfev_buf_printf(&name, "/%zu", index);
	return tfev_arena_take(reader->arena, &name, &field->name, err);
}

static enum tfev_status name_element(struct reader *reader, struct bracket *list,
                                     struct tfev_line_field *field, struct tfev_error *err)
{
	size_t index = list->elements++;
	struct tfev_line_field *first = &reader->form->fields.items[list->first_field];

	if (index >= LONGEST_LIST)
		return TFEV_OK;
	give_name(reader, field, list->name);
	if (index == 0)
		return TFEV_OK;

	/* In "step: [2, 10]" the coarser counter comes first. */
	if (field->counter) {
		first->name = TFEV_STR("epoch");
		first->counter = TFEV_EPOCH;
		return TFEV_OK;
	}
	if (index == 1)
		TFEV_TRY(add_index(reader, first, 0, err));
	return add_index(reader, field, index, err);
}

/* For the number after the "/" in "5/100", or after the "of" in "5 of 100". */
static void take_total(struct reader *reader, struct tfev_line_field *field)
{
	struct tfev_line_field *count = field - 1;
	struct tfev_str first_name;
	struct tfev_str second_name;

	field->kind = count->has_point || field->has_point ? TFEV_FIELD_SECOND : TFEV_FIELD_TOTAL;
	count->has_total = field->kind == TFEV_FIELD_TOTAL;

	/* As in "step/max_steps: 5/100". */
	if (count->has_total && !count->counter &&
	    tfev_str_split_last(count->name, '/', &first_name, &second_name))
		count->counter = tfev_counter_kind_of(first_name);
	if (!count->has_total || count->naming || count->kind == TFEV_FIELD_ARGUMENT)
		return;

	struct tfev_name name = tfev_name_after(reader->tokens, field->token);

	count->kind = TFEV_FIELD_NUMBER;
	if (tfev_counter_kind_of(name.text))
		give_name(reader, count, name);
}

static bool follows_count(const struct reader *reader, const struct tfev_line_field *field)
{
	static const char *const between[] = {"/", "of", "von", "sur", "из", NULL};
	size_t at = field->token;

	return field > reader->form->fields.items && field[-1].token + 2 == at &&
	       field[-1].kind != TFEV_FIELD_TEXT &&
	       tfev_str_index(reader->tokens->items[at - 1].text, between) >= 0;
}

static bool ends_range(const struct reader *reader, const struct tfev_line_field *field)
{
	const struct tfev_tokens *tokens = reader->tokens;
	size_t at = field->token;

	return field > reader->form->fields.items && field[-1].token + 2 == at && !field[-1].has_point &&
	       !field->has_point && tfev_token_is(tokens, at - 1, "-") && !tokens->items[at - 1].gap &&
	       !tokens->items[at].gap;
}

/* The values of "batch 1-10" are those at batch 10. */
static void take_end_of_range(struct reader *reader, struct tfev_line_field *field)
{
	struct tfev_line_field *start = field - 1;
	struct tfev_name unit = tfev_name_after(reader->tokens, field->token);

	if (tfev_counter_kind_of(unit.text)) {
		give_name(reader, field, unit);
	} else {
		field->naming = start->naming;
		field->name = start->name;
		field->counter = start->counter;
	}
	*start = (struct tfev_line_field){.token = start->token, .kind = TFEV_FIELD_ARGUMENT};
}

/* Whether the number is what a counter introduces, as in "Epoch 3: 0.5" or "cost after step 9 is 0.5". */
static bool follows_counter(const struct reader *reader, const struct tfev_line_field *field)
{
	const struct tfev_line_field *first = reader->form->fields.items;
	size_t sign = field->token - 1;

	if (field == first || !field->has_point || field[-1].token + 1 != sign ||
	    !(tfev_token_joins(reader->tokens, sign) || tfev_token_links(reader->tokens, sign)))
		return false;
	field -= field[-1].kind == TFEV_FIELD_TOTAL ? 2 : 1;
	return field->counter || (field->is_leading && !field->has_point);
}

/* In "loss 200 0.5" and "loss 200: 0.5", the step stands between the name and its value. */
static bool follows_named_step(const struct reader *reader, const struct tfev_line_field *field)
{
	if (field == reader->form->fields.items || !field->has_point)
		return false;

	const struct tfev_line_field *before = field - 1;

	return before->token + 1 + tfev_token_is(reader->tokens, before->token + 1, ":") == field->token &&
	       before == reader->form->fields.items && before->naming == TFEV_NAMED_BY_SPACE &&
	       !before->has_point && tfev_is_plain_score(before->name);
}

static void take_name_of_step(struct tfev_line_field *field)
{
	struct tfev_line_field *step = field - 1;

	field->naming = step->naming;
	field->name = step->name;
	step->name = TFEV_STR("step");
	step->counter = TFEV_MAYBE_STEP;
}

static void name_loose_number(struct reader *reader, struct tfev_line_field *field)
{
	const struct tfev_tokens *tokens = reader->tokens;
	size_t at = field->token;

	if (follows_counter(reader, field)) {
		struct tfev_name name = tfev_name_before_counter(tokens, reader->name_start);

		name = name.naming ? name : tfev_name_after(tokens, at);
		give_name(reader, field,
		          name.naming ? name : (struct tfev_name){TFEV_NAMED_BY_SPACE, .text = TFEV_STR("value")});
		return;
	}
	give_name(reader, field, tfev_name_after(tokens, at));
	field->is_leading =
		at == 0 ||
		(at == 2 && tfev_token_is_wall(tokens, 1) && field_at(reader, at) != reader->form->fields.items) ||
		(tfev_token_is(tokens, at - 1, "[") && tfev_token_is(tokens, at + 1, "],")) ||
		(tfev_token_is(tokens, at - 1, ",") && tfev_token_is(tokens, at - 3, "[") &&
	     tfev_token_is(tokens, at + 1, "]")) ||
		(tfev_token_is(tokens, at + 1, ":") && tokens->items[at].gap);
}

/* In "correct: 98/100 (98%)" the share is the metric that people want. */
static enum tfev_status name_aside(struct reader *reader, const struct bracket *aside,
                                   struct tfev_line_field *field, struct tfev_name name,
                                   struct tfev_error *err)
{
	bool is_share =
		field[-1].kind == TFEV_FIELD_TOTAL && tfev_str_ends(reader->tokens->items[field->token].text, "%");

	if (!name.naming && !is_share) {
		field->kind = TFEV_FIELD_SECOND;
		return TFEV_OK;
	}
	give_name(reader, field,
	          name.naming ? name : (struct tfev_name){TFEV_NAMED_BY_SIGN, .text = TFEV_STR("%")});
	if (field->counter || tfev_names_metric(field->name))
		return TFEV_OK;
	return join_names(reader, aside->name.text, " ", &field->name, err);
}

static bool is_argument(const struct bracket *bracket, struct tfev_name name)
{
	return bracket->kind == CALL && !tfev_is_plain_score(name.text) &&
	       tfev_counter_kind_of(name.text) != TFEV_SURELY_STEP;
}

/* After a counter, every word before a number belongs to its tag. */
static void give_plain_name(struct reader *reader, struct tfev_line_field *field, struct tfev_name name)
{
	give_name(reader, field, name);
	for (const struct tfev_line_field *before = reader->form->fields.items; before < field; before++)
		if (before->counter && innermost(reader)->kind != OBJECT)
			field->tag = tfev_name_as_printed(reader->tokens, name, field->token);
}

static enum tfev_status name_number(struct reader *reader, struct tfev_line_field *field,
                                    struct tfev_error *err)
{
	const struct tfev_tokens *tokens = reader->tokens;
	struct bracket *bracket = innermost(reader);
	size_t at = field->token;
	struct tfev_name name = reader->cell_names
	                            ? (struct tfev_name){0}
	                            : tfev_name_of_number(tokens, field, reader->floor, reader->is_in_name);

	if (follows_count(reader, field))
		take_total(reader, field);
	else if (ends_range(reader, field))
		take_end_of_range(reader, field);
	else if (follows_named_step(reader, field))
		take_name_of_step(field);
	else if (reader->cell_names && reader->cell_names[at].size)
		give_name(reader, field, (struct tfev_name){TFEV_NAMED_BY_SIGN, .text = reader->cell_names[at]});
	else if (is_argument(bracket, name) || tfev_is_place_in_source(tokens, field, name))
		field->kind = TFEV_FIELD_ARGUMENT;
	else if (bracket->kind == LIST && tfev_token_is(tokens, at - 1, "[(,"))
		return name_element(reader, bracket, field, err);
	else if (bracket->kind == ASIDE)
		return name_aside(reader, bracket, field, name, err);
	else if (name.naming)
		give_plain_name(reader, field, name);
	else
		name_loose_number(reader, field);

	if (bracket->kind == OBJECT && bracket->name.text.size && field->naming)
		return join_names(reader, bracket->name.text, "/", &field->name, err);
	return TFEV_OK;
}

static bool has_point(const struct tfev_token *token)
{
	struct tfev_str digits = tfev_str_between(token->text.data, token->number.digits_end);

	return token->number.value != floor(token->number.value) || isinf(token->number.value) ||
	       (tfev_str_has(digits, '.') && !token->number.unit) || tfev_str_has(digits, 'e');
}

static enum tfev_status add_number(struct reader *reader, size_t at, struct tfev_error *err)
{
	struct tfev_line_field field = {.token = at, .has_point = has_point(&reader->tokens->items[at])};

	TFEV_TRY(TFEV_APPEND(reader->form->fields, field, err));
	TFEV_TRY(name_number(reader, &TFEV_LAST(reader->form->fields), err));
	reader->floor = TFEV_MAX(reader->floor, at + 1);
	return TFEV_OK;
}

/* A word is a value after "=", or in quotes after a colon. After a bare colon it may begin the next name. */
static enum tfev_status add_any_text_value(struct reader *reader, size_t at, struct tfev_error *err)
{
	const struct tfev_tokens *tokens = reader->tokens;
	bool is_quoted = tfev_token_is(tokens, at - 1, "\"'") && tfev_token_joins(tokens, at - 2);
	struct tfev_line_field field = {.token = at, .kind = TFEV_FIELD_TEXT};

	if (!is_quoted && !(tfev_token_is(tokens, at - 1, "=") && !tfev_token_is(tokens, at + 1, "=(")))
		return TFEV_OK;

	struct tfev_name name = tfev_name_before(tokens, at, reader->floor);

	if (!name.naming)
		return TFEV_OK;
	name.end = at + 1;
	give_name(reader, &field, name);
	field.counter = TFEV_NO_COUNTER;
	return TFEV_APPEND(reader->form->fields, field, err);
}

static enum tfev_status read_token(struct reader *reader, size_t at, struct tfev_error *err)
{
	const struct tfev_tokens *tokens = reader->tokens;
	enum tfev_token_kind kind = tokens->items[at].kind;

	reader->form->has_bar |= kind == TFEV_TOKEN_BAR;
	if (kind == TFEV_TOKEN_NUMBER)
		return add_number(reader, at, err);
	if (kind == TFEV_TOKEN_WORD || kind == TFEV_TOKEN_FILLER)
		return add_any_text_value(reader, at, err);
	if (tfev_token_is(tokens, at, "([{"))
		return open_bracket(reader, at, err);
	reader->depth -= reader->depth && tfev_token_is(tokens, at, ")]}");
	return TFEV_OK;
}

static bool is_named_value(const struct tfev_line_field *field)
{
	return field->kind == TFEV_FIELD_NUMBER && field->naming && !tfev_names_estimate(field->name) &&
	       !field->is_label && !(field->naming == TFEV_NAMED_AFTER && field->counter);
}

bool tfev_field_may_be_value(const struct tfev_line_form *form, const struct tfev_line_field *field)
{
	return is_named_value(field) &&
	       (!form->is_prose || field->naming == TFEV_NAMED_BY_SIGN || tfev_names_metric(field->name));
}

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
static enum tfev_status read_words(struct reader *reader, struct tfev_error *err)
{
	struct tfev_line_form *form = reader->form;
	struct tfev_buf lead = {0};
	struct tfev_str phase = {0};
	size_t prose_words = 0;
	size_t next_field = 0;
	bool had_value = false;

	for (size_t i = 0; i < reader->tokens->count; i++) {
		const struct tfev_token *token = &reader->tokens->items[i];

		if (next_field < form->fields.count && form->fields.items[next_field].token == i) {
			struct tfev_line_field *field = &form->fields.items[next_field++];

			field->phase = phase;
			field->is_label = !had_value && !field->has_point && !tfev_str_ends(token->text, "%") &&
			                  tfev_names_label(field->name);
			had_value |= is_named_value(field) && !field->counter;
			set_phase(&phase, token->kind == TFEV_TOKEN_WORD ? token->text : field->name);
			if (token->kind == TFEV_TOKEN_WORD || field->counter)
				set_phase(&form->phase, field->counter ? field->name : token->text);
		} else if (token->kind == TFEV_TOKEN_WORD && !reader->is_in_name[i]) {
			form->is_warning |= !had_value && tfev_is_warning_word(token->text);
			form->loose_words += !tfev_is_level_word(token->text);
			prose_words += tfev_is_prose_word(token->text);
			set_phase(&phase, token->text);
			if (!had_value && !tfev_is_level_word(token->text))
				add_word(&lead, token->text);
			if (!had_value || !form->phase.size)
				set_phase(&form->phase,
				          had_value && i + 2 < reader->tokens->count ? TFEV_STR("") : token->text);
		}
	}
	form->is_prose = prose_words >= 2 || (prose_words && form->loose_words >= 6) || form->loose_words >= 10;
	return tfev_arena_take(reader->arena, &lead, &form->lead, err);
}

static enum tfev_status gather_texts(struct reader *reader, struct tfev_error *err)
{
	struct tfev_line_form *form = reader->form;
	struct tfev_buf texts = {0};

	for (size_t i = 0; i < form->fields.count; i++)
		if (tfev_token_has_kind(reader->tokens, form->fields.items[i].token, TFEV_TOKEN_WORD))
			add_word(&texts, reader->tokens->items[form->fields.items[i].token].text);
	return tfev_arena_take(reader->arena, &texts, &form->texts, err);
}

static enum tfev_status read_tokens(struct reader *reader, struct tfev_error *err)
{
	for (size_t i = 0; i < reader->tokens->count; i++)
		TFEV_TRY(read_token(reader, i, err));
	TFEV_TRY(read_words(reader, err));
	return gather_texts(reader, err);
}

enum tfev_status tfev_read_form(struct tfev_line_form *form, const struct tfev_tokens *tokens,
                                const struct tfev_str *cell_names, struct tfev_arena *arena,
                                struct tfev_error *err)
{
	struct reader reader = {.tokens = tokens, .cell_names = cell_names, .form = form, .arena = arena};

	*form = (struct tfev_line_form){0};
	reader.is_in_name = tfev_calloc(tokens->count, sizeof *reader.is_in_name);
	if (!reader.is_in_name)
		return tfev_no_memory(err);

	enum tfev_status status = read_tokens(&reader, err);

	free(reader.is_in_name);
	return status;
}
