#include "console/named_rows.h"

#include "base/limits.h"
#include "console/naming.h"
#include "table/json_rows.h"
#include "table/names.h"

/* "[10]" or "10:" at the start of the line. */
static bool is_line_number(const struct tfev_tokens *tokens, size_t index)
{
	bool is_bracketed = index == 1 && tfev_token_is(tokens, 0, "[") && tfev_token_is(tokens, 2, "]");

	return is_bracketed || (index == 0 && tfev_token_is(tokens, 1, ":"));
}

static enum tfev_status add_named_numbers(struct tfev_rows *rows, const struct tfev_tokens *tokens,
                                          struct tfev_error *err)
{
	size_t floor = 0;
	bool had_counter = false;

	for (size_t i = 0; i < tokens->count; i++) {
		if (tokens->items[i].kind != TFEV_TOKEN_NUMBER)
			continue;

		struct tfev_name name = tfev_name_before(tokens, i, floor);
		struct tfev_numeral numeral = tfev_numeral_read(tokens->items[i].text);

		floor = i + 1;
		if (is_line_number(tokens, i))
			name = (struct tfev_name){TFEV_NAMED_BY_SPACE, .text = TFEV_STR("iteration")};
		had_counter = had_counter || (name.naming && tfev_step_rank(name.text) < TFEV_NO_RANK);
		if (tfev_numeral_is_number(&numeral) &&
		    (had_counter ? name.naming : name.naming == TFEV_NAMED_BY_SIGN))
			TFEV_TRY(tfev_rows_add(rows, tfev_name_as_printed(tokens, name, i), tokens->items[i].text, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_parse_named_row(struct tfev_rows *rows, struct tfev_error *err)
{
	struct tfev_row *row = &TFEV_LAST(rows->rows);
	const char *object = memmem(row->text.data, row->text.size, "{\"", 2);
	struct tfev_tokens tokens = {0};

	if (object && tfev_str_ends(row->text, "}")) {
		row->text = tfev_str_skip(row->text, (size_t)(object - row->text.data));
		return tfev_json_parse_row(rows, err);
	}
	if (row->text.size > TFEV_MAX_PRINTED_LINE) {
		row->problem = "the line is past the limit for a printed line";
		return TFEV_OK;
	}

	enum tfev_status status = tfev_tokenize(&tokens, row->text, err);

	if (status == TFEV_OK)
		status = add_named_numbers(rows, &tokens, err);
	free(tokens.items);
	return status;
}
