/* Headers of several levels, as pandas writes them for a pivot table or for several statistics. */
#include "table/names.h"
#include "table/sample.h"

#define MOST_LEVELS 4

/* The number of names that the row starts with, if all its other cells are empty; or else 0. */
static size_t count_index_names(const struct tfev_table_sample *sample, size_t index)
{
	const struct tfev_entry *cells = tfev_sample_cells(sample, index);
	size_t count = tfev_sample_row(sample, index)->count;
	size_t names = 0;

	while (names < count && tfev_sample_is_word(sample, &cells[names]))
		names++;
	for (size_t i = names; i < count; i++)
		if (cells[i].text.size)
			return 0;
	return names < count ? names : 0;
}

static bool names_step_above_value(const struct tfev_table_sample *sample, size_t index, size_t names)
{
	for (size_t i = 0; i < names; i++) {
		struct tfev_str name = tfev_sample_cells(sample, index)[i].text;

		if ((tfev_step_rank(name) < TFEV_NO_RANK || tfev_hints_at_step(name) ||
		     tfev_time_rank(name) < TFEV_NO_RANK) &&
		    tfev_sample_is_value(sample, &tfev_sample_cells(sample, index + 1)[i]))
			return true;
	}
	return false;
}

size_t tfev_sample_count_levels(const struct tfev_table_sample *sample)
{
	size_t top = tfev_rows_count_titles(&sample->rows);

	for (size_t i = top; i <= top + MOST_LEVELS && i + 1 < sample->rows.rows.count; i++) {
		const struct tfev_row *row = tfev_sample_row(sample, i);

		if (row->problem || row->count != tfev_sample_row(sample, i + 1)->count)
			return 0;

		size_t names = count_index_names(sample, i);

		if (names)
			return i > top + 1 && names_step_above_value(sample, i, names) ? i - top : 0;
	}
	return 0;
}

static enum tfev_status add_name(struct tfev_table_sample *sample, size_t levels, size_t column,
                                 struct tfev_error *err)
{
	struct tfev_buf name = {0};
	struct tfev_entry entry = {0};
	size_t top = sample->head->titles;
	size_t last = top + levels;
	bool is_index = tfev_sample_cells(sample, last)[column].text.size > 0;

	for (size_t i = is_index ? last : top; i <= last; i++) {
		struct tfev_str part = tfev_sample_cells(sample, i)[column].text;

		tfev_buf_text(&name, name.size && part.size ? "/" : "");
		tfev_buf_add(&name, part);
	}
	TFEV_TRY(tfev_arena_take(&sample->head->names.arena, &name, &entry.text, err));
	return TFEV_APPEND(sample->head->names.entries, entry, err);
}

enum tfev_status tfev_sample_take_levels(struct tfev_table_sample *sample, size_t levels,
                                         struct tfev_error *err)
{
	struct tfev_csv_head *head = sample->head;

	head->titles = tfev_rows_count_titles(&sample->rows);

	const struct tfev_row *last = tfev_sample_row(sample, head->titles + levels);

	for (size_t i = 0; i < last->count; i++)
		TFEV_TRY(add_name(sample, levels, i, err));
	head->header = last->text;
	head->size = (size_t)(last->text.data + last->text.size - sample->text.data);
	return tfev_arena_keep(&head->names.arena, &head->header, err);
}
