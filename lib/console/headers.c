#include "console/headers.h"

#include "table/words.h"

struct tfev_header {
	struct tfev_str section;
	struct tfev_str names; /* Each with a newline after it. */
};

struct cells {
	struct cell {
		size_t first, end; /* Tokens. */
	} items[TFEV_WIDEST_HEADER];
	size_t count; /* 0 if there are too many. */
};

static bool has_wall(const struct tfev_tokens *tokens)
{
	for (size_t i = 0; i < tokens->count; i++)
		if (tfev_token_is_wall(tokens, i))
			return true;
	return false;
}

/* Cells end at walls if there are any, and otherwise at gaps. A progress bar ends the last. */
static void split_cells(const struct tfev_tokens *tokens, enum tfev_gap least_gap, struct cells *cells)
{
	bool goes_by_walls = has_wall(tokens);

	cells->count = 0;
	for (size_t i = 0; i < tokens->count && tokens->items[i].kind != TFEV_TOKEN_BAR; i++) {
		bool starts = goes_by_walls ? tfev_token_is_wall(tokens, i - 1) : tokens->items[i].gap >= least_gap;

		if (tfev_token_is_wall(tokens, i) ||
		    tfev_token_has_kind(tokens, i + tfev_token_joins(tokens, i), TFEV_TOKEN_BAR))
			continue;
		if (cells->count == TFEV_WIDEST_HEADER - 1) {
			cells->count = 0;
			return;
		}
		if (starts || cells->count == 0)
			cells->items[cells->count++].first = i;
		TFEV_LAST(*cells).end = i + 1;
	}
}

static struct tfev_str text_of(const struct tfev_tokens *tokens, struct cell cell)
{
	struct tfev_str last = tokens->items[cell.end - 1].text;

	return tfev_str_between(tokens->items[cell.first].text.data, last.data + last.size);
}

/* "0.5" or "1/8". */
static bool is_number(const struct tfev_tokens *tokens, struct cell cell)
{
	size_t size = cell.end - cell.first;

	return tfev_token_has_kind(tokens, cell.first, TFEV_TOKEN_NUMBER) &&
	       (size == 1 || (size == 3 && tfev_token_is(tokens, cell.first + 1, "/")));
}

static bool is_name(const struct tfev_tokens *tokens, struct cell cell)
{
	struct tfev_str text = text_of(tokens, cell);
	size_t word = cell.first + tfev_token_is(tokens, cell.first, "#%");

	if (tfev_str_is(text, "#"))
		return true;
	return word < cell.end && tfev_token_has_kind(tokens, word, TFEV_TOKEN_WORD) &&
	       !tfev_is_prose_word(text) && !tfev_token_joins(tokens, cell.end - 1) && !tfev_str_has(text, '=');
}

static bool is_row(const struct tfev_tokens *tokens, const struct cells *cells)
{
	size_t numbers = 0;

	for (size_t i = 0; i < cells->count; i++)
		numbers += is_number(tokens, cells->items[i]);
	return numbers >= 2 && 2 * numbers > cells->count;
}

static bool is_header_of(const struct tfev_tokens *header, const struct cells *names,
                         const struct tfev_tokens *row, const struct cells *values)
{
	if (names->count != values->count)
		return false;
	for (size_t i = 0; i < values->count; i++)
		if (is_number(row, values->items[i]) && !is_name(header, names->items[i]))
			return false;
	return true;
}

static enum tfev_status keep_header(struct tfev_headers *headers, const struct cells *names,
                                    struct tfev_error *err)
{
	const struct tfev_tokens *tokens = &headers->previous_tokens;

	headers->text.size = 0;
	for (size_t i = 0; i < names->count; i++) {
		struct tfev_str name =
			is_name(tokens, names->items[i]) ? text_of(tokens, names->items[i]) : TFEV_STR("");

		name.size -= tfev_str_ends(name, ")") && !tfev_str_has(name, '(');
		tfev_buf_add(&headers->text, name);
		tfev_buf_byte(&headers->text, '\n');
	}
	TFEV_TRY(tfev_buf_status(&headers->text, err));

	struct tfev_header *header = tfev_map_put(&headers->known, tfev_buf_str(&headers->text), sizeof *header);
	struct tfev_buf section = {0};

	if (!header)
		return tfev_no_memory(err);
	headers->latest[names->count] = header;
	headers->kind = TFEV_FIRST_ROW;
	if (header->names.size)
		return TFEV_OK;
	header->names = TFEV_LAST(headers->known).key;
	tfev_buf_printf(&section, "table%zu", headers->known.count);
	return tfev_arena_take(&headers->known.arena, &section, &header->section, err);
}

static enum tfev_status look_for_header(struct tfev_headers *headers, const struct tfev_tokens *row,
                                        const struct cells *values, struct tfev_error *err)
{
	struct cells names;

	TFEV_TRY(tfev_tokenize(&headers->previous_tokens, tfev_buf_str(&headers->previous_line), err));
	split_cells(&headers->previous_tokens, TFEV_GAP_SPACE, &names);
	if (names.count != values->count)
		split_cells(&headers->previous_tokens, TFEV_GAP_WIDE, &names);
	return is_header_of(&headers->previous_tokens, &names, row, values) ? keep_header(headers, &names, err)
	                                                                    : TFEV_OK;
}

static enum tfev_status clear_cell_names(struct tfev_headers *headers, const struct tfev_tokens *tokens,
                                         struct tfev_error *err)
{
	TFEV_TRY(TFEV_RESERVE(headers->cell_names, tokens->count, err));
	headers->cell_names.count = tokens->count;
	memset(headers->cell_names.items, 0, tokens->count * sizeof *headers->cell_names.items);
	return TFEV_OK;
}

static enum tfev_status see_row(struct tfev_headers *headers, const struct tfev_tokens *tokens,
                                const struct cells *cells, struct tfev_error *err)
{
	TFEV_TRY(look_for_header(headers, tokens, cells, err));

	const struct tfev_header *header = headers->latest[cells->count];
	struct tfev_str name;

	if (!header)
		return TFEV_OK;
	TFEV_TRY(clear_cell_names(headers, tokens, err));
	headers->kind = headers->kind == TFEV_FIRST_ROW ? TFEV_FIRST_ROW : TFEV_ROW;
	headers->section = header->section;

	struct tfev_str names = header->names;

	for (size_t i = 0; i < cells->count && tfev_str_split(&names, '\n', &name); i++)
		if (is_number(tokens, cells->items[i]))
			headers->cell_names.items[cells->items[i].first] = name;
	return TFEV_OK;
}

static enum tfev_status see_box_section(struct tfev_headers *headers, struct tfev_str name,
                                        struct tfev_error *err)
{
	struct tfev_header *header = tfev_map_put(&headers->known, name, sizeof *header);

	if (!header)
		return tfev_no_memory(err);
	if (!header->section.size)
		header->section = TFEV_LAST(headers->known).key;
	headers->kind = TFEV_BOX_SECTION;
	headers->section = headers->box_section = header->section;
	return TFEV_OK;
}

static enum tfev_status see_box_row(struct tfev_headers *headers, const struct tfev_tokens *tokens,
                                    const struct cells *cells, struct tfev_error *err)
{
	bool is_indented = tokens->items[cells->items[0].first].gap == TFEV_GAP_WIDE;

	headers->kind = TFEV_BOX_ROW;
	headers->section = is_indented ? headers->box_section : TFEV_STR("");
	headers->text.size = 0;
	tfev_buf_add(&headers->text, headers->section);
	tfev_buf_add(&headers->text, text_of(tokens, cells->items[0]));
	TFEV_TRY(clear_cell_names(headers, tokens, err));
	headers->cell_names.items[cells->items[1].first] = tfev_buf_str(&headers->text);
	return tfev_buf_status(&headers->text, err);
}

static bool is_rule(struct tfev_str line, const struct tfev_tokens *tokens)
{
	for (size_t i = 0; i < tokens->count; i++)
		if (tokens->items[i].kind != TFEV_TOKEN_MARK && tokens->items[i].kind != TFEV_TOKEN_BAR)
			return false;
	return line.size > 2;
}

static enum tfev_status see_cells(struct tfev_headers *headers, const struct tfev_tokens *tokens,
                                  const struct cells *cells, struct tfev_error *err)
{
	bool is_boxed = cells->count && tfev_token_is_wall(tokens, 0) &&
	                tfev_token_is_wall(tokens, tokens->count - 1) && is_name(tokens, cells->items[0]);

	if (is_boxed && cells->count == 1 && tfev_token_is(tokens, cells->items[0].end - 1, "/"))
		return see_box_section(headers, text_of(tokens, cells->items[0]), err);
	if (is_boxed && cells->count == 2 && is_number(tokens, cells->items[1]))
		return see_box_row(headers, tokens, cells, err);
	return is_row(tokens, cells) ? see_row(headers, tokens, cells, err) : TFEV_OK;
}

enum tfev_status tfev_headers_see(struct tfev_headers *headers, struct tfev_str line,
                                  const struct tfev_tokens *tokens, struct tfev_error *err)
{
	headers->kind = is_rule(line, tokens) ? TFEV_RULE : TFEV_NOT_IN_TABLE;
	headers->section = TFEV_STR("");
	headers->cell_names.count = 0;
	if (headers->kind == TFEV_RULE) {
		headers->box_section = TFEV_STR("");
		return TFEV_OK;
	}

	struct cells cells;

	split_cells(tokens, TFEV_GAP_SPACE, &cells);
	TFEV_TRY(see_cells(headers, tokens, &cells, err));

	bool is_row_without_header =
		headers->kind == TFEV_NOT_IN_TABLE && cells.count == tokens->count && is_row(tokens, &cells);

	/* A first row with empty cells must not hide the header from the second. */
	if (is_row_without_header)
		return TFEV_OK;
	headers->previous_line.size = 0;
	tfev_buf_add(&headers->previous_line, line);
	return tfev_buf_status(&headers->previous_line, err);
}

void tfev_headers_free(struct tfev_headers *headers)
{
	free(headers->cell_names.items);
	free(headers->previous_tokens.items);
	tfev_map_free(&headers->known);
	tfev_buf_free(&headers->previous_line);
	tfev_buf_free(&headers->text);
}
