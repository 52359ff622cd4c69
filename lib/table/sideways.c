#include "table/sideways.h"

#include <math.h>

#include "table/names.h"

#define FEWEST_STEPS 3

static bool names_runs(struct tfev_str corner)
{
	return tfev_is_label_name(corner) && tfev_tag_rank(corner) == TFEV_NO_RANK;
}

static bool is_sideways(const struct tfev_rows *rows)
{
	const struct tfev_row *first = rows->rows.items;

	if (rows->rows.count < 2 || first[0].count <= FEWEST_STEPS || first[0].problem || first[1].count < 2)
		return false;

	const struct tfev_entry *cells = tfev_row_entries(rows, &first[0]);
	const struct tfev_entry *below = tfev_row_entries(rows, &first[1]);
	struct tfev_str corner = cells[0].text;

	for (size_t i = 1; i < first[0].count; i++)
		if (!cells[i].is_number || cells[i].number != floor(cells[i].number) ||
		    (i > 1 && cells[i].number <= cells[i - 1].number))
			return false;
	if (names_runs(corner))
		return true;
	return below->text.size && !tfev_is_digit(below->text.data[0]) && !below->is_number &&
	       (corner.size == 0 || tfev_tag_rank(corner) < TFEV_NO_RANK ||
	        tfev_step_rank(corner) < TFEV_NO_RANK);
}

static enum tfev_status take_steps(struct tfev_str text, struct tfev_csv_head *head, struct tfev_error *err)
{
	struct tfev_rows *steps = &head->steps;

	TFEV_TRY(tfev_csv_parse(&head->dialect, text, 1, 2, steps, err));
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
	head->width = head->titles = 0;
	return TFEV_OK;
}

enum tfev_status tfev_sideways_detect(struct tfev_str text, struct tfev_csv_head *head,
                                      struct tfev_error *err)
{
	return head->dialect.is_dump || head->width == 0 ? TFEV_OK : take_steps(text, head, err);
}

static enum tfev_status add_keyed(struct tfev_rows *rows, struct tfev_str key, struct tfev_entry entry,
                                  struct tfev_error *err)
{
	entry.key = key;
	TFEV_TRY(TFEV_APPEND(rows->entries, entry, err));
	TFEV_LAST(rows->rows).count++;
	return TFEV_OK;
}

static enum tfev_status turn_row(const struct tfev_rows *steps, struct tfev_rows *rows, struct tfev_row row,
                                 struct tfev_error *err)
{
	struct tfev_str corner = steps->entries.items[0].text;
	struct tfev_str label = names_runs(corner) ? TFEV_STR("run") : TFEV_STR("tag");

	while (row.count > 1 && rows->entries.items[row.first + row.count - 1].text.size == 0)
		row.count--;
	if (row.count > steps->entries.count && !row.problem)
		row.problem = "the row has more values than the first row has steps";
	if (row.problem)
		return TFEV_APPEND(rows->rows, row, err);
	for (size_t i = 1; i < row.count; i++) {
		TFEV_TRY(tfev_rows_begin(rows, row.text, row.line, err));
		TFEV_TRY(add_keyed(rows, label, rows->entries.items[row.first], err));
		TFEV_TRY(add_keyed(rows, TFEV_STR("step"), steps->entries.items[i], err));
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
