#include "table/csv.h"

#include "base/escape.h"
#include "base/limits.h"
#include "base/parse.h"
#include "base/utf8.h"

struct cell {
	struct tfev_str text; /* Without quotes and padding. */
	bool quoted;
	const char *next; /* The next cell or, after a row's last, its line end. NULL if a quote is not closed. */
	bool is_last;
};

static bool is_padding(const struct tfev_dialect *dialect, char c)
{
	return c == '\r' || (!dialect->is_dump && (c == ' ' || (c == '\t' && dialect->delimiter != '\t')));
}

static const char *skip_padding(const struct tfev_dialect *dialect, const char *at, const char *end)
{
	while (at < end && is_padding(dialect, *at))
		at++;
	return at;
}

static bool ends_cell(const struct tfev_dialect *dialect, const char *at, const char *end)
{
	if (at == end || *at == '\n' || (*at == '\t' && tfev_dialect_is_aligned(dialect)))
		return true;
	if (dialect->delimiter == TFEV_GAPS)
		return *at == ' ' && at + 1 < end && at[1] == ' ';
	return *at == dialect->delimiter;
}

static const char *closing_quote(const char *opening, const char *end)
{
	for (const char *at = opening + 1; (at = memchr(at, '"', (size_t)(end - at))); at += 2)
		if (at + 1 == end || at[1] != '"')
			return at;
	return NULL;
}

/* Whether the cell is a time of day, and " AM" or " PM" follows it. */
static bool has_half_of_day(const struct tfev_dialect *dialect, const char *begin, const char *at,
                            const char *end)
{
	struct tfev_str rest = tfev_str_between(at, end);

	return (tfev_str_take(&rest, " AM") || tfev_str_take(&rest, " PM")) &&
	       (ends_cell(dialect, rest.data, end) || rest.data[0] == '\r') &&
	       tfev_str_has(tfev_str_between(begin, at), ':');
}

static struct cell scan_cell(const struct tfev_dialect *dialect, const char *at, const char *end)
{
	const char *begin = skip_padding(dialect, at, end);
	bool opens_quote = begin < end && *begin == '"' && !(dialect->is_dump && dialect->delimiter == '\t');
	const char *closing = opens_quote ? closing_quote(begin, end) : NULL;

	if (opens_quote && !closing)
		return (struct cell){.is_last = true};
	for (at = closing ? closing : begin; !ends_cell(dialect, at, end);)
		at++;
	if (dialect->delimiter == TFEV_SPACES && has_half_of_day(dialect, begin, at, end))
		at += strlen(" AM");

	struct cell cell = {.text = tfev_str_between(begin, at)};

	while (cell.text.size && is_padding(dialect, cell.text.data[cell.text.size - 1]))
		cell.text.size--;
	cell.quoted = closing && closing + 1 == cell.text.data + cell.text.size;
	if (cell.quoted)
		cell.text = tfev_str_between(begin + 1, closing);

	if (tfev_dialect_is_aligned(dialect))
		at = skip_padding(dialect, at, end);
	cell.is_last = at == end || *at == '\n';
	cell.next = at + (!cell.is_last && !tfev_dialect_is_aligned(dialect));
	return cell;
}

/* A spreadsheet's error values also start with #. */
static bool is_comment(const struct tfev_dialect *dialect, struct tfev_str line)
{
	static const char *const errors[] = {"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!"};

	for (size_t i = 0; i < TFEV_COUNT(errors); i++)
		if (tfev_str_starts(line, errors[i]))
			return false;
	if (!dialect->has_comments || !tfev_str_starts(line, "#"))
		return false;

	struct tfev_str first;

	return !dialect->hash_may_be_data || tfev_str_starts(line, "# ") ||
	       (tfev_str_split(&line, '\n', &first) && !tfev_dialect_is_aligned(dialect) &&
	        !tfev_str_has(first, dialect->delimiter));
}

static const char *line_end(const char *at, const char *end)
{
	const char *newline = memchr(at, '\n', (size_t)(end - at));

	return newline ? newline : end;
}

static bool is_ruled_line(const char *at, const char *end)
{
	size_t run = 0;
	size_t longest = 0;
	bool has_bar = false;

	for (; at < end && *at != '\n'; at++) {
		if (!tfev_str_has(TFEV_STR("-=+|: \t\r"), *at))
			return false;
		run = *at == '-' || *at == '=' || *at == ':' ? run + 1 : 0;
		longest = TFEV_MAX(longest, run);
		has_bar |= *at == '|';
	}
	return longest >= (has_bar ? 2 : 3);
}

static bool is_left_out(const struct tfev_dialect *dialect, const char *at, const char *end)
{
	if (tfev_is_digit(*at) || dialect->is_dump)
		return false;
	at = skip_padding(dialect, at, end);
	return is_comment(dialect, tfev_str_between(at, end)) || is_ruled_line(at, end);
}

size_t tfev_csv_whole_rows(const struct tfev_dialect *dialect, struct tfev_str text)
{
	text = tfev_str_whole_lines(text);
	if (!tfev_str_has(text, '"'))
		return text.size;

	const char *end = text.data + text.size;

	for (const char *row = text.data; row < end;) {
		/* A restarted logger may write the mark at the start of any row. */
		bool has_mark = tfev_str_starts(tfev_str_between(row, end), TFEV_BYTE_ORDER_MARK);
		struct cell cell = {.next = row + (has_mark ? strlen(TFEV_BYTE_ORDER_MARK) : 0)};

		if (is_left_out(dialect, cell.next, end))
			cell = (struct cell){.next = line_end(row, end), .is_last = true};
		while (!cell.is_last)
			cell = scan_cell(dialect, cell.next, end);
		if (!cell.next)
			return (size_t)(row - text.data);
		row = cell.next + 1;
	}
	return text.size;
}

static enum tfev_status unescape(const struct tfev_dialect *dialect, struct tfev_str *text,
                                 struct tfev_arena *arena, struct tfev_error *err)
{
	struct tfev_buf plain = {0};

	if (dialect->is_dump && dialect->delimiter == '\t')
		tfev_unescape_tsv(&plain, *text);
	else
		for (size_t i = 0; i < text->size; i += text->data[i] == '"' ? 2 : 1)
			tfev_buf_byte(&plain, text->data[i]);
	return tfev_arena_take(arena, &plain, text, err);
}

static enum tfev_status add_cell(const struct tfev_dialect *dialect, struct cell cell, struct tfev_rows *rows,
                                 struct tfev_error *err)
{
	bool is_dumped_tsv = dialect->is_dump && dialect->delimiter == '\t';

	if (is_dumped_tsv ? tfev_str_has(cell.text, '\\') : cell.quoted && tfev_str_has(cell.text, '"'))
		TFEV_TRY(unescape(dialect, &cell.text, &rows->arena, err));
	if (!dialect->is_dump)
		cell.text = tfev_str_trim(cell.text);
	else if (!is_dumped_tsv)
		cell.text = tfev_unguard_csv(cell.text);
	return tfev_rows_add(rows, (struct tfev_str){0}, cell.text, err);
}

/* Nearly every cell is a bare number, which needs no second look. Adds those that come next, up to the limit
 * of columns, and moves the cell past them. */
static enum tfev_status add_bare_numbers(char separator, struct cell *cell, const char *end,
                                         struct tfev_rows *rows, struct tfev_error *err)
{
	size_t first = TFEV_LAST(rows->rows).first;
	size_t count = rows->entries.count;
	const char *at = cell->next;
	bool is_last = false;

	for (; !is_last && count - first <= TFEV_MAX_COLUMNS; count++) {
		TFEV_TRY(TFEV_RESERVE(rows->entries, count + 1, err));

		struct tfev_entry *entry = &rows->entries.items[count];

		*entry = (struct tfev_entry){.is_number = true};

		const char *stop = tfev_scan_double(at, end, &entry->number);

		if (!stop || stop == end || (*stop != separator && *stop != '\n'))
			break;
		entry->text = tfev_str_between(at, stop);
		is_last = *stop == '\n';
		at = stop + 1;
	}
	if (count > rows->entries.count)
		*cell = (struct cell){.next = at - is_last, .is_last = is_last};
	rows->entries.count = count;
	TFEV_LAST(rows->rows).count = count - first;
	return TFEV_OK;
}

/* Fills the last row, and moves *at to its line end. */
static enum tfev_status parse_cells(const struct tfev_dialect *dialect, const char **at, const char *end,
                                    struct tfev_rows *rows, struct tfev_error *err)
{
	struct tfev_row *row = &TFEV_LAST(rows->rows);
	char separator = tfev_dialect_is_aligned(dialect) ? '\n' : dialect->delimiter;
	struct cell cell = {.next = *at};

	while (!cell.is_last && row->count <= TFEV_MAX_COLUMNS) {
		TFEV_TRY(add_bare_numbers(separator, &cell, end, rows, err));
		if (!cell.is_last && row->count <= TFEV_MAX_COLUMNS) {
			cell = scan_cell(dialect, cell.next, end);
			TFEV_TRY(add_cell(dialect, cell, rows, err));
		}
	}

	if (!cell.next)
		row->problem = "a quote is never closed";
	else if (row->count > TFEV_MAX_COLUMNS)
		row->problem = TFEV_TOO_MANY_COLUMNS;
	*at = cell.next ? line_end(cell.next, end) : end;
	row->ends_input = (cell.next ? *at : line_end(row->text.data, end)) == end;
	row->unterminated = row->ends_input && !cell.quoted && row->count <= TFEV_MAX_COLUMNS;
	return TFEV_OK;
}

static bool is_blank(const struct tfev_rows *rows, const struct tfev_row *row)
{
	for (size_t i = 0; i < row->count; i++)
		if (tfev_str_trim(rows->entries.items[row->first + i].text).size)
			return false;
	return !row->problem;
}

enum tfev_status tfev_csv_parse(const struct tfev_dialect *dialect, struct tfev_str text, uint64_t line,
                                size_t most, struct tfev_rows *rows, struct tfev_error *err)
{
	bool has_quotes = tfev_str_has(text, '"');
	const char *end = text.data + text.size;

	for (; text.size && rows->rows.count < most; line++) {
		(void)tfev_str_take(&text, TFEV_BYTE_ORDER_MARK);

		const char *at = text.data;

		if (at == end || is_left_out(dialect, at, end)) {
			at = line_end(at, end);
		} else {
			TFEV_TRY(tfev_rows_begin(rows, text, line, err));
			TFEV_TRY(parse_cells(dialect, &at, end, rows, err));

			struct tfev_row *row = &TFEV_LAST(rows->rows);

			row->text = tfev_str_between(text.data, at);
			line += has_quotes ? tfev_str_count(row->text, '\n') : 0;
			rows->rows.count -= is_blank(rows, row);
		}
		text = tfev_str_between(at + (at < end), end);
	}
	return TFEV_OK;
}
