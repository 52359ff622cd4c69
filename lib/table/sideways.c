#include "table/sideways.h"

#include <math.h>

#include "base/parse.h"
#include "table/names.h"
#include "table/words.h"

#define FEWEST_STEPS 3
#define MOST_LABELS 8
#define MOST_TITLES 5
#define MOST_NAMES 64 /* The rows that are looked at in a table without a row of steps. */

static bool names_runs(struct tfev_str corner)
{
	return tfev_is_label_name(corner) && tfev_tag_rank(corner) == TFEV_NO_RANK;
}

/* Makes a cell such as "epoch_3" its number. Returns whether the cell is a step. */
static bool read_as_step(struct tfev_entry *cell)
{
	struct tfev_str count;

	if (tfev_split_named_count(cell->text, &count)) {
		cell->text = count;
		cell->is_number = tfev_parse_double(count, &cell->number);
	}
	return cell->is_number && cell->number == floor(cell->number);
}

static bool is_word(const struct tfev_entry *cell)
{
	return cell->text.size && !tfev_is_digit(cell->text.data[0]) && !cell->is_number;
}

static size_t count_labels(const struct tfev_entry *cells, size_t count)
{
	size_t labels = 1;

	while (labels < count && !cells[labels].is_number)
		labels++;
	return labels;
}

static bool are_labels(const struct tfev_entry *names, const struct tfev_entry *below, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!is_word(&names[i]) || tfev_step_rank(names[i].text) < TFEV_NO_RANK ||
		    !(tfev_is_label_name(names[i].text) || is_word(&below[i])))
			return false;
	return true;
}

static bool is_sideways(const struct tfev_rows *rows)
{
	const struct tfev_row *first = rows->rows.items;

	if (rows->rows.count < 2 || first[0].count <= FEWEST_STEPS || first[0].problem || first[1].count < 2)
		return false;

	struct tfev_entry *cells = tfev_row_entries(rows, &first[0]);
	const struct tfev_entry *below = tfev_row_entries(rows, &first[1]);
	struct tfev_str corner = cells[0].text;
	size_t labels = 1;

	while (labels < first[0].count && !read_as_step(&cells[labels]))
		labels++;
	if (first[0].count - labels < FEWEST_STEPS || first[1].count <= labels ||
	    labels != count_labels(cells, first[0].count))
		return false;
	for (size_t i = labels + 1; i < first[0].count; i++)
		if (!read_as_step(&cells[i]) || cells[i].number <= cells[i - 1].number)
			return false;
	if (labels > 1)
		return labels <= MOST_LABELS && are_labels(cells, below, labels);
	if (names_runs(corner))
		return true;
	return is_word(below) && (corner.size == 0 || tfev_tag_rank(corner) < TFEV_NO_RANK ||
	                          tfev_step_rank(corner) < TFEV_NO_RANK);
}

/* Makes the head's `steps` the first two rows below any titles. A delimiter may trail the first. */
static enum tfev_status parse_top(struct tfev_str text, struct tfev_csv_head *head, size_t *titles,
                                  struct tfev_error *err)
{
	struct tfev_rows *rows = &head->steps;

	TFEV_TRY(tfev_csv_parse(&head->dialect, text, 1, MOST_TITLES, rows, err));
	*titles = tfev_rows_count_titles(rows);
	if (*titles == rows->rows.count) {
		tfev_rows_clear(rows);
		return TFEV_OK;
	}
	text = tfev_str_between(rows->rows.items[*titles].text.data, text.data + text.size);
	tfev_rows_clear(rows);
	TFEV_TRY(tfev_csv_parse(&head->dialect, text, 1, 2, rows, err));

	struct tfev_row *first = rows->rows.items;

	if (rows->rows.count && first->count > 1 &&
	    tfev_row_entries(rows, first)[first->count - 1].text.size == 0)
		first->count--;
	return TFEV_OK;
}

static enum tfev_status take_steps(struct tfev_str text, struct tfev_csv_head *head, struct tfev_error *err)
{
	struct tfev_rows *steps = &head->steps;
	size_t titles;

	TFEV_TRY(parse_top(text, head, &titles, err));
	if (!is_sideways(steps)) {
		steps->entries.count = 0;
		return TFEV_OK;
	}

	const struct tfev_row *first = steps->rows.items;

	steps->entries.count = first->count;
	for (size_t i = 0; i < first->count; i++)
		TFEV_TRY(tfev_arena_keep(&steps->arena, &steps->entries.items[i].text, err));
	head->size = (size_t)(first->text.data + first->text.size - text.data);
	head->header = (struct tfev_str){0};
	head->width = 0;
	head->titles = titles;
	head->has_series_in_rows = true;
	return TFEV_OK;
}

/* As "loss,0.5,0.4" is. */
static bool is_named_series(const struct tfev_rows *rows, const struct tfev_row *row)
{
	const struct tfev_entry *cells = tfev_row_entries(rows, row);

	for (size_t i = 1; i < row->count; i++)
		if (!cells[i].is_number && cells[i].text.size)
			return false;
	return row->count > 2 && is_word(cells) && !tfev_str_ends(cells->text, ":");
}

/* Whether each row has a name of its own and then only numbers, and some name is that of a score. Rows with
 * names such as "resnet" are more likely records, and in "loss,10,0.5" the 10 may be a step. */
static bool are_named_series(const struct tfev_rows *rows)
{
	bool has_score = false;

	for (size_t i = 0; i < rows->rows.count; i++) {
		const struct tfev_entry *cells = tfev_row_entries(rows, &rows->rows.items[i]);

		if (!is_named_series(rows, &rows->rows.items[i]))
			return false;
		for (size_t j = 0; j < i; j++)
			if (tfev_str_equal(cells->text, tfev_row_entries(rows, &rows->rows.items[j])->text))
				return false;
		has_score |= tfev_names_score(cells->text) &&
		             (tfev_str_has(cells[1].text, '.') || rows->rows.items[i].count > 3);
	}
	return has_score;
}

static enum tfev_status see_if_named_series(struct tfev_str text, struct tfev_csv_head *head,
                                            struct tfev_error *err)
{
	struct tfev_rows rows = {0};
	enum tfev_status status = tfev_csv_parse(&head->dialect, text, 1, MOST_NAMES, &rows, err);

	if (status == TFEV_OK && are_named_series(&rows)) {
		head->has_series_in_rows = true;
		head->size = head->width = head->titles = 0;
	}
	tfev_rows_free(&rows);
	return status;
}

enum tfev_status tfev_sideways_detect(struct tfev_str text, struct tfev_csv_head *head,
                                      struct tfev_error *err)
{
	if (head->dialect.is_dump || head->width == 0)
		return TFEV_OK;
	TFEV_TRY(take_steps(text, head, err));
	return head->has_series_in_rows || head->header.data ? TFEV_OK : see_if_named_series(text, head, err);
}

static enum tfev_status add_keyed(struct tfev_rows *rows, struct tfev_str key, struct tfev_entry entry,
                                  struct tfev_error *err)
{
	entry.key = key;
	TFEV_TRY(TFEV_APPEND(rows->entries, entry, err));
	TFEV_LAST(rows->rows).count++;
	return TFEV_OK;
}

static enum tfev_status add_count(struct tfev_rows *rows, size_t count, struct tfev_error *err)
{
	struct tfev_buf digits = {0};
	struct tfev_str text;

	tfev_buf_printf(&digits, "%zu", count);
	TFEV_TRY(tfev_arena_take(&rows->arena, &digits, &text, err));
	return tfev_rows_add_number(rows, TFEV_STR("step"), text, (double)count, err);
}

/* Several labels keep their names, and get their roles as in any long table. */
static struct tfev_str key_of_label(struct tfev_str name, size_t labels)
{
	if (labels > 1)
		return name;
	return names_runs(name) ? TFEV_STR("run") : TFEV_STR("tag");
}

static enum tfev_status turn_row(const struct tfev_rows *steps, struct tfev_rows *rows, struct tfev_row row,
                                 struct tfev_error *err)
{
	bool has_steps = steps->entries.count > 0;
	size_t labels = count_labels(steps->entries.items, steps->entries.count);

	while (row.count > 1 && rows->entries.items[row.first + row.count - 1].text.size == 0)
		row.count--;
	if (has_steps && row.count > steps->entries.count && !row.problem)
		row.problem = "the row has more values than the first row has steps";
	if (row.problem)
		return TFEV_APPEND(rows->rows, row, err);
	for (size_t i = labels; i < row.count; i++) {
		TFEV_TRY(tfev_rows_begin(rows, row.text, row.line, err));
		for (size_t j = 0; j < labels; j++)
			TFEV_TRY(add_keyed(
				rows, has_steps ? key_of_label(steps->entries.items[j].text, labels) : TFEV_STR("tag"),
				rows->entries.items[row.first + j], err));
		TFEV_TRY(has_steps ? add_keyed(rows, TFEV_STR("step"), steps->entries.items[i], err)
		                   : add_count(rows, i - labels, err));
		TFEV_TRY(add_keyed(rows, TFEV_STR("value"), rows->entries.items[row.first + i], err));
		TFEV_LAST(rows->rows).unterminated = row.unterminated && i + 1 == row.count;
	}
	return TFEV_OK;
}

enum tfev_status tfev_sideways_turn(const struct tfev_csv_head *head, struct tfev_rows *rows,
                                    struct tfev_error *err)
{
	size_t parsed = rows->rows.count;

	for (size_t i = 0; i < parsed; i++)
		TFEV_TRY(turn_row(&head->steps, rows, rows->rows.items[i], err));
	rows->rows.count -= parsed;
	if (parsed)
		memmove(rows->rows.items, rows->rows.items + parsed, rows->rows.count * sizeof *rows->rows.items);
	return TFEV_OK;
}
