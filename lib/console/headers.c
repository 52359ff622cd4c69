#include "console/headers.h"

#include "base/limits.h"
#include "table/words.h"

#define FEWEST_SURE_NAMES 3

struct tfev_header {
	struct tfev_str section;
	struct tfev_str names; /* Each with a newline after it. */
};

static enum tfev_status copy_line(struct tfev_buf *copy, struct tfev_str line, struct tfev_error *err)
{
	copy->size = 0;
	tfev_buf_add(copy, line);
	return tfev_buf_status(copy, err);
}

/* Names without numbers, with room between them, and a score among them: "epoch   loss   time". */
static bool is_sure_header(const struct tfev_tokens *tokens)
{
	struct tfev_line_cells cells;
	bool has_score = false;

	for (size_t i = tfev_end_of_prefix(tokens); i < tokens->count && tokens->items[i].kind != TFEV_TOKEN_BAR;
	     i++)
		if (tokens->items[i].kind == TFEV_TOKEN_NUMBER)
			return false;
	tfev_line_cells_split(&cells, tokens, TFEV_GAP_WIDE);
	for (size_t i = 0; i < cells.count && cells.count >= FEWEST_SURE_NAMES; i++)
		has_score |= tfev_names_score(tfev_line_cell_text(&cells, i));
	return has_score;
}

static enum tfev_status keep_header(struct tfev_headers *headers, const struct tfev_line_cells *names,
                                    struct tfev_error *err)
{
	headers->text.size = 0;
	for (size_t i = 0; i < names->count; i++) {
		struct tfev_str name =
			tfev_line_cell_is_name(names, i) ? tfev_line_cell_text(names, i) : TFEV_STR("");

		name.size -= tfev_str_ends(name, ")") && !tfev_str_has(name, '(');
		tfev_buf_add(&headers->text, name);
		tfev_buf_byte(&headers->text, '\n');
	}
	TFEV_TRY(tfev_buf_status(&headers->text, err));

	struct tfev_header *header = tfev_map_put(&headers->known, tfev_buf_str(&headers->text), sizeof *header);
	struct tfev_buf section = {0};

	if (!header)
		return tfev_no_memory(err);
	headers->latest[names->count] = headers->found = header;
	if (header->names.size)
		return TFEV_OK;
	header->names = TFEV_LAST(headers->known).key;
	tfev_buf_printf(&section, "table%zu", headers->known.count);
	return tfev_arena_take(&headers->known.arena, &section, &header->section, err);
}

/* Sets `found` if the line names the row's cells, unless that is set already. Only a sure header may have
 * more names than the row has cells. */
static enum tfev_status try_header(struct tfev_headers *headers, const struct tfev_buf *line,
                                   const struct tfev_line_cells *row, struct tfev_error *err)
{
	struct tfev_line_cells names;

	if (headers->found || line->size == 0)
		return TFEV_OK;
	TFEV_TRY(tfev_tokenize(&headers->tokens, tfev_buf_str(line), err));
	tfev_line_cells_split(&names, &headers->tokens, TFEV_GAP_WIDE);

	bool has_empty_cells = names.count > row->count && is_sure_header(&headers->tokens);

	if (names.count != row->count && !has_empty_cells)
		tfev_line_cells_split(&names, &headers->tokens, TFEV_GAP_SPACE);
	if ((names.count == row->count || has_empty_cells) && tfev_line_cells_match(&names, row, headers->above))
		return keep_header(headers, &names, err);
	return TFEV_OK;
}

static enum tfev_status find_header(struct tfev_headers *headers, const struct tfev_line_cells *row,
                                    struct tfev_error *err)
{
	headers->found = NULL;
	TFEV_TRY(try_header(headers, &headers->previous_line, row, err));
	headers->is_far_from_header = !headers->found;
	if (!headers->sure_header_has_rows)
		TFEV_TRY(try_header(headers, &headers->sure_header, row, err));
	if (headers->found) {
		headers->kind = TFEV_FIRST_ROW;
		headers->sure_header_has_rows = true;
		return TFEV_OK;
	}

	for (size_t i = 0; i < row->count; i++)
		headers->above[i] = i;
	headers->found = headers->latest[row->count];
	TFEV_TRY(try_header(headers, &headers->sure_header, row, err));
	headers->kind = headers->found ? TFEV_ROW : TFEV_NOT_IN_TABLE;
	return TFEV_OK;
}

static enum tfev_status clear_cell_names(struct tfev_headers *headers, const struct tfev_tokens *tokens,
                                         struct tfev_error *err)
{
	TFEV_TRY(TFEV_RESERVE(headers->cell_names, tokens->count, err));
	headers->cell_names.count = tokens->count;
	memset(headers->cell_names.items, 0, tokens->count * sizeof *headers->cell_names.items);
	return TFEV_OK;
}

static enum tfev_status see_row(struct tfev_headers *headers, const struct tfev_line_cells *cells,
                                struct tfev_error *err)
{
	if (!tfev_line_cells_are_row(cells))
		return TFEV_OK;
	TFEV_TRY(find_header(headers, cells, err));
	if (!headers->found)
		return TFEV_OK;
	TFEV_TRY(clear_cell_names(headers, cells->tokens, err));
	headers->section = headers->found->section;

	struct tfev_str names = headers->found->names;
	struct tfev_str name;

	for (size_t column = 0, i = 0; i < cells->count && tfev_str_split(&names, '\n', &name); column++) {
		if (headers->above[i] != column)
			continue;
		if (tfev_line_cell_is_number(cells, i))
			headers->cell_names.items[cells->items[i].first] = name;
		i++;
	}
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

static enum tfev_status see_box_row(struct tfev_headers *headers, const struct tfev_line_cells *cells,
                                    struct tfev_error *err)
{
	bool is_indented = cells->tokens->items[cells->items[0].first].gap == TFEV_GAP_WIDE;

	headers->kind = TFEV_BOX_ROW;
	headers->section = is_indented ? headers->box_section : TFEV_STR("");
	headers->text.size = 0;
	tfev_buf_add(&headers->text, headers->section);
	tfev_buf_add(&headers->text, tfev_line_cell_text(cells, 0));
	TFEV_TRY(clear_cell_names(headers, cells->tokens, err));
	headers->cell_names.items[cells->items[1].first] = tfev_buf_str(&headers->text);
	return tfev_buf_status(&headers->text, err);
}

/* Such as "-----", with or without a logger's prefix. */
static bool is_rule(const struct tfev_tokens *tokens)
{
	size_t size = 0;

	for (size_t i = tfev_end_of_prefix(tokens); i < tokens->count; i++) {
		if (i == 0 && tokens->items[i].kind == TFEV_TOKEN_STAMP)
			continue;
		if (tokens->items[i].kind != TFEV_TOKEN_MARK && tokens->items[i].kind != TFEV_TOKEN_BAR)
			return false;
		size += tokens->items[i].text.size;
	}
	return size > 2;
}

static enum tfev_status see_cells(struct tfev_headers *headers, const struct tfev_line_cells *cells,
                                  struct tfev_error *err)
{
	const struct tfev_tokens *tokens = cells->tokens;
	bool is_boxed = cells->count && cells->items[0].walls && tfev_token_is_wall(tokens, tokens->count - 1) &&
	                tfev_line_cell_is_name(cells, 0);

	if (is_boxed && cells->count == 1 && tfev_token_is(tokens, cells->items[0].end - 1, "/"))
		return see_box_section(headers, tfev_line_cell_text(cells, 0), err);
	if (is_boxed && cells->count == 2 && tfev_line_cell_is_number(cells, 1))
		return see_box_row(headers, cells, err);
	TFEV_TRY(see_row(headers, cells, err));
	if (headers->kind != TFEV_NOT_IN_TABLE || cells->has_walls)
		return TFEV_OK;

	/* A cell may have spaces in it, as "0.5 ± 0.1" has. */
	struct tfev_line_cells wide;

	tfev_line_cells_split(&wide, tokens, TFEV_GAP_WIDE);
	return wide.count < cells->count ? see_row(headers, &wide, err) : TFEV_OK;
}

/* Long names go on in a second line, which leaves the cells under the short ones empty:
 *
 *     | Epoch | Mini-batch |
 *     |       |    Loss    |
 *
 * If the cells are such a line, joins them to the names of the previous line in `text`, with "/" as the
 * reader of tables does. */
static enum tfev_status join_to_names_above(struct tfev_headers *headers, const struct tfev_line_cells *cells,
                                            struct tfev_str *line, struct tfev_error *err)
{
	struct tfev_line_cells upper;
	size_t lower = 0;

	if (!cells->count || cells->items[0].walls < 2 || headers->kind != TFEV_NOT_IN_TABLE ||
	    tfev_line_cells_are_row(cells))
		return TFEV_OK;
	TFEV_TRY(tfev_tokenize(&headers->tokens, tfev_buf_str(&headers->previous_line), err));
	tfev_line_cells_split(&upper, &headers->tokens, TFEV_GAP_WIDE);
	headers->text.size = 0;
	for (size_t i = 0; i < upper.count && upper.items[i].walls == i + 1; i++) {
		tfev_buf_printf(&headers->text, "| %.*s", TFEV_FMT(tfev_line_cell_text(&upper, i)));
		if (lower < cells->count && cells->items[lower].walls == i + 1) {
			tfev_buf_byte(&headers->text, '/');
			tfev_buf_add(&headers->text, tfev_line_cell_text(cells, lower++));
		}
	}
	if (lower == cells->count && headers->text.size <= TFEV_MAX_PRINTED_LINE)
		*line = tfev_buf_str(&headers->text);
	return tfev_buf_status(&headers->text, err);
}

static enum tfev_status keep_as_possible_header(struct tfev_headers *headers, struct tfev_str line,
                                                const struct tfev_line_cells *cells, struct tfev_error *err)
{
	TFEV_TRY(join_to_names_above(headers, cells, &line, err));
	TFEV_TRY(copy_line(&headers->previous_line, line, err));

	bool is_joined = line.data == headers->text.data;

	if (is_joined)
		TFEV_TRY(tfev_tokenize(&headers->tokens, line, err));
	headers->is_sure_header =
		headers->kind == TFEV_NOT_IN_TABLE && is_sure_header(is_joined ? &headers->tokens : cells->tokens);
	if (!headers->is_sure_header)
		return TFEV_OK;
	headers->sure_header_has_rows = false;
	return copy_line(&headers->sure_header, line, err);
}

enum tfev_status tfev_headers_see(struct tfev_headers *headers, struct tfev_str line,
                                  const struct tfev_tokens *tokens, struct tfev_error *err)
{
	headers->kind = is_rule(tokens) ? TFEV_RULE : TFEV_NOT_IN_TABLE;
	headers->section = TFEV_STR("");
	headers->cell_names.count = 0;
	headers->is_sure_header = false;
	if (headers->kind == TFEV_RULE) {
		headers->box_section = TFEV_STR("");
		return TFEV_OK;
	}

	struct tfev_line_cells cells;

	tfev_line_cells_split(&cells, tokens, TFEV_GAP_SPACE);
	TFEV_TRY(see_cells(headers, &cells, err));

	/* A first row with empty cells must not hide the header from the second. */
	bool is_row_without_header =
		headers->kind == TFEV_NOT_IN_TABLE && cells.count == tokens->count && tfev_line_cells_are_row(&cells);

	return is_row_without_header ? TFEV_OK : keep_as_possible_header(headers, line, &cells, err);
}

void tfev_headers_free(struct tfev_headers *headers)
{
	free(headers->cell_names.items);
	free(headers->tokens.items);
	tfev_map_free(&headers->known);
	tfev_buf_free(&headers->previous_line);
	tfev_buf_free(&headers->sure_header);
	tfev_buf_free(&headers->text);
}
