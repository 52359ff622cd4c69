#include "console/cells.h"

#include "table/words.h"

#define LONGEST_PREFIX 12 /* Tokens up to a logger's level. */

size_t tfev_end_of_prefix(const struct tfev_tokens *tokens)
{
	size_t end = 0;

	for (size_t i = 0; i < TFEV_MIN(tokens->count, LONGEST_PREFIX) && !end; i++)
		if (tfev_token_has_kind(tokens, i, TFEV_TOKEN_WORD) && tfev_is_level_word(tokens->items[i].text))
			end = i + 1;
	if (!end && tfev_token_is(tokens, 0, "[") && tfev_token_has_kind(tokens, 1, TFEV_TOKEN_STAMP) &&
	    tfev_token_is(tokens, 2, "]"))
		end = 2;
	while (end && end < tokens->count) {
		bool is_source = !tfev_token_has_kind(tokens, end, TFEV_TOKEN_NUMBER) &&
		                 !tfev_token_is_wall(tokens, end) && tfev_token_is(tokens, end + 1, "-:]");

		if (!is_source && !tfev_token_is(tokens, end, "-:]"))
			break;
		end++;
	}
	return end;
}

/* The token after the list, such as "[0.5, 0.6]", that starts at `first`; or 0 if there is none. */
static size_t end_of_list(const struct tfev_tokens *tokens, size_t first)
{
	size_t at = first;

	while (tfev_token_is(tokens, at, at == first ? "[" : ",") &&
	       tfev_token_has_kind(tokens, at + 1, TFEV_TOKEN_NUMBER))
		at += 2;
	return at > first && tfev_token_is(tokens, at, "]") ? at + 1 : 0;
}

/* A row may have fewer walls than its header, as "250| 0.5  0.25" has. */
static bool starts_walled_cell(const struct tfev_tokens *tokens, size_t index)
{
	return tfev_token_is_wall(tokens, index - 1) ||
	       (tokens->items[index].gap && tfev_token_has_kind(tokens, index, TFEV_TOKEN_NUMBER) &&
	        tfev_token_has_kind(tokens, index - 1, TFEV_TOKEN_NUMBER));
}

void tfev_line_cells_split(struct tfev_line_cells *cells, const struct tfev_tokens *tokens,
                           enum tfev_gap least_gap)
{
	size_t start = tfev_end_of_prefix(tokens);
	size_t walls = 0;

	cells->tokens = tokens;
	cells->count = 0;
	cells->has_walls = false;
	for (size_t i = start; i < tokens->count; i++)
		cells->has_walls |= tfev_token_is_wall(tokens, i);

	for (size_t i = start; i < tokens->count && tokens->items[i].kind != TFEV_TOKEN_BAR; i++) {
		bool starts = cells->has_walls ? starts_walled_cell(tokens, i) : tokens->items[i].gap >= least_gap;

		walls += tfev_token_is_wall(tokens, i);
		if (tfev_token_is_wall(tokens, i) ||
		    tfev_token_has_kind(tokens, i + tfev_token_joins(tokens, i), TFEV_TOKEN_BAR))
			continue;
		if (cells->count == TFEV_WIDEST_HEADER - 1) {
			cells->count = 0;
			return;
		}
		if (starts || cells->count == 0)
			cells->items[cells->count++] = (struct tfev_line_cell){.first = i, .walls = walls};
		TFEV_LAST(*cells).end = TFEV_MAX(i + 1, end_of_list(tokens, i));
		i = TFEV_LAST(*cells).end - 1;
	}
}

struct tfev_str tfev_line_cell_text(const struct tfev_line_cells *cells, size_t index)
{
	struct tfev_str first = cells->tokens->items[cells->items[index].first].text;
	struct tfev_str last = cells->tokens->items[cells->items[index].end - 1].text;

	return tfev_str_between(first.data, last.data + last.size);
}

bool tfev_line_cell_is_number(const struct tfev_line_cells *cells, size_t index)
{
	const struct tfev_tokens *tokens = cells->tokens;
	struct tfev_line_cell cell = cells->items[index];

	if (!tfev_token_has_kind(tokens, cell.first, TFEV_TOKEN_NUMBER))
		return end_of_list(tokens, cell.first) == cell.end;
	if (cell.end == cell.first + 1)
		return true;

	const struct tfev_token *next = &tokens->items[cell.first + 1];

	if (tfev_token_is(tokens, cell.first + 1, "/"))
		return cell.end == cell.first + 3;

	/* A star marks a value as new, or as the best so far. */
	if (tfev_token_is(tokens, cell.first + 1, "*"))
		return cell.end == cell.first + 2;
	return tfev_str_is(next->text, "±") || (cell.end == cell.first + 2 && tfev_unit_named(next->text)) ||
	       (next->gap && tfev_token_is(tokens, cell.first + 1, "(+"));
}

bool tfev_line_cell_is_name(const struct tfev_line_cells *cells, size_t index)
{
	const struct tfev_tokens *tokens = cells->tokens;
	struct tfev_line_cell cell = cells->items[index];
	struct tfev_str text = tfev_line_cell_text(cells, index);
	size_t word = cell.first + tfev_token_is(tokens, cell.first, "#%");

	if (tfev_str_is(text, "#"))
		return true;
	return word < cell.end && tfev_token_has_kind(tokens, word, TFEV_TOKEN_WORD) &&
	       !tfev_is_prose_word(text) && !tfev_token_joins(tokens, cell.end - 1) && !tfev_str_has(text, '=');
}

bool tfev_line_cells_are_row(const struct tfev_line_cells *cells)
{
	size_t numbers = 0;
	bool has_stamp =
		cells->count && tfev_token_has_kind(cells->tokens, cells->items[0].first, TFEV_TOKEN_STAMP);

	for (size_t i = 0; i < cells->count; i++)
		numbers += tfev_line_cell_is_number(cells, i);
	return numbers >= 2 && 2 * numbers + has_stamp > cells->count;
}

/* In halves of a cell's width. */
enum alignment {
	LEFT,
	CENTRE,
	RIGHT,
};

/* Lines have lost their indentation, so places are counted from the first cell, in halves of a byte. */
static ptrdiff_t place_of(const struct tfev_line_cells *cells, size_t index, enum alignment side,
                          enum alignment origin)
{
	struct tfev_str first = tfev_line_cell_text(cells, 0);
	struct tfev_str text = tfev_line_cell_text(cells, index);

	return 2 * (text.data - first.data) + (ptrdiff_t)(side * text.size) - (ptrdiff_t)(origin * first.size);
}

static bool stands_under(const struct tfev_line_cells *names, size_t name, const struct tfev_line_cells *row,
                         size_t cell, enum alignment origin)
{
	if (names->has_walls || row->has_walls)
		return names->has_walls && row->has_walls && names->items[name].walls == row->items[cell].walls;

	/* Centring is rounded to whole bytes. */
	if (origin == CENTRE)
		return labs(place_of(names, name, CENTRE, CENTRE) - place_of(row, cell, CENTRE, CENTRE)) <= 2;
	return place_of(names, name, LEFT, origin) == place_of(row, cell, LEFT, origin) ||
	       place_of(names, name, RIGHT, origin) == place_of(row, cell, RIGHT, origin);
}

static bool match_by_place(const struct tfev_line_cells *names, const struct tfev_line_cells *row,
                           enum alignment origin, size_t *above)
{
	size_t name = 0;

	for (size_t i = 0; i < row->count; i++) {
		while (name < names->count && !stands_under(names, name, row, i, origin))
			name++;
		if (name == names->count)
			return false;
		above[i] = name++;
	}
	return true;
}

bool tfev_line_cells_match(const struct tfev_line_cells *names, const struct tfev_line_cells *row,
                           size_t above[TFEV_WIDEST_HEADER])
{
	for (size_t i = 0; i < row->count; i++)
		above[i] = i;
	if (names->count != row->count && !match_by_place(names, row, LEFT, above) &&
	    !match_by_place(names, row, RIGHT, above) && !match_by_place(names, row, CENTRE, above))
		return false;
	for (size_t i = 0; i < row->count; i++)
		if (tfev_line_cell_is_number(row, i) && !tfev_line_cell_is_name(names, above[i]))
			return false;
	return true;
}
