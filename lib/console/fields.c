#include "console/fields.h"

#include <math.h>

#include "console/naming.h"
#include "console/wording.h"
#include "table/names.h"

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
	field->is_extra = tfev_names_estimate(name.text) || tfev_str_ends(name.text, " took");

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

/* As in "[INFO|DP=0|TP=1]", whose numbers tell of the logger. */
static bool opens_prefix(const struct tfev_tokens *tokens, size_t at)
{
	return tfev_token_has_kind(tokens, at + 1, TFEV_TOKEN_WORD) &&
	       tfev_is_level_word(tokens->items[at + 1].text) && tfev_token_is(tokens, at + 2, "|");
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
	bool is_list_of_scores = !is_round && tfev_names_score(bracket.name.text) &&
	                         tfev_token_is(tokens, at + 2, ",]") &&
	                         tfev_str_has(tokens->items[at + 1].text, '.');
	bool touches_word = !tokens->items[at].gap && tfev_token_has_kind(tokens, at - 1, TFEV_TOKEN_WORD);

	if (reader->cell_names && reader->cell_names[at].size) {
		bracket.kind = LIST;
		bracket.name = (struct tfev_name){TFEV_NAMED_BY_SIGN, .text = reader->cell_names[at]};
	} else if (opens_prefix(tokens, at) || outer.kind == CALL ||
	           (is_round && touches_word && !tfev_counter_kind_of(bracket.name.text))) {
		bracket.kind = CALL;
	} else if (tfev_token_is(tokens, at, "{")) {
		bracket.kind = OBJECT;
		bracket.name.text.size = outer.kind == OBJECT && has_sign ? bracket.name.text.size : 0;
		if (bracket.name.text.size && outer.name.text.size)
			TFEV_TRY(join_names(reader, outer.name.text, "/", &bracket.name.text, err));
	} else if (is_round && value) {
		bracket.kind = ASIDE;
		bracket.name.text = value->name;
	} else if (has_sign || is_list_of_scores || tfev_counter_kind_of(bracket.name.text) ||
	           tfev_is_run_name(bracket.name.text)) {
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

	if (index >= LONGEST_LIST || (index && field->has_point && tfev_counter_kind_of(list->name.text)))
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
	       (!tokens->items[at].gap || field[-1].counter);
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
	if (!reader->cell_names)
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

/* The 0.6 of "loss (train/val): 0.5/0.6" or "loss/acc 0.5/0.6". */
static bool is_second_of_pair(const struct reader *reader, const struct tfev_line_field *field)
{
	return follows_count(reader, field) && tfev_token_is(reader->tokens, field->token - 1, "/") &&
	       tfev_pair_in_name(field[-1].name).size;
}

/* Gives "loss (train)" and "loss (val)". */
static enum tfev_status name_pair(struct reader *reader, struct tfev_line_field *second,
                                  struct tfev_error *err)
{
	struct tfev_str name = second[-1].name;
	struct tfev_str pair = tfev_pair_in_name(name);
	struct tfev_str before = tfev_str_between(name.data, pair.data);
	struct tfev_str after = tfev_str_skip(name, before.size + pair.size);

	second->naming = second[-1].naming;
	for (struct tfev_line_field *field = second - 1; field <= second; field++) {
		struct tfev_str half;

		(void)tfev_str_split(&pair, '/', &half);
		field->name = after;
		field->tag = TFEV_STR("");
		TFEV_TRY(join_names(reader, half, "", &field->name, err));
		TFEV_TRY(join_names(reader, before, "", &field->name, err));
	}
	return TFEV_OK;
}

/* The 0.98 of "correct: 98/100=0.98". */
static bool is_quotient(const struct reader *reader, const struct tfev_line_field *field)
{
	return field - reader->form->fields.items > 1 && field[-1].kind == TFEV_FIELD_TOTAL && field[-2].naming &&
	       !field[-2].counter && field[-1].token + 2 == field->token &&
	       tfev_token_is(reader->tokens, field->token - 1, "=");
}

static enum tfev_status name_quotient(struct reader *reader, struct tfev_line_field *field,
                                      struct tfev_error *err)
{
	field->naming = TFEV_NAMED_BY_SIGN;
	field->name = TFEV_STR("share");
	return join_names(reader, field[-2].name, " ", &field->name, err);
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
	if (field > reader->form->fields.items && tfev_is_key_of(reader->tokens, field - 1, field)) {
		field->name = reader->tokens->items[field[-1].token].text;
		return;
	}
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
	struct tfev_name name = tfev_name_of_number(tokens, field, reader->floor, reader->is_in_name);

	/* In a row, the word before a number is another cell. */
	if (reader->cell_names && name.naming != TFEV_NAMED_BY_SIGN)
		name = (struct tfev_name){0};
	if (is_second_of_pair(reader, field))
		return name_pair(reader, field, err);
	if (is_quotient(reader, field))
		return name_quotient(reader, field, err);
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
	const struct tfev_token *token = &reader->tokens->items[at];
	struct tfev_line_field field = {.token = at,
	                                .has_point = has_point(token),
	                                .has_unit = token->number.unit && token->number.unit->family != 'k'};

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

bool tfev_field_is_named_value(const struct tfev_line_field *field)
{
	return field->kind == TFEV_FIELD_NUMBER && field->naming && !field->is_extra && !field->is_label &&
	       !(field->naming == TFEV_NAMED_AFTER && field->counter);
}

bool tfev_field_may_be_value(const struct tfev_line_form *form, const struct tfev_line_field *field)
{
	return tfev_field_is_named_value(field) &&
	       (!form->is_prose || field->naming == TFEV_NAMED_BY_SIGN || tfev_names_metric(field->name));
}

static enum tfev_status read_tokens(struct reader *reader, struct tfev_error *err)
{
	for (size_t i = 0; i < reader->tokens->count; i++)
		TFEV_TRY(read_token(reader, i, err));
	return tfev_read_wording(reader->form, reader->tokens, reader->is_in_name, reader->arena, err);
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
