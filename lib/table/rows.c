#include "table/rows.h"

#include "base/parse.h"

enum tfev_status tfev_rows_begin(struct tfev_rows *rows, struct tfev_str text, uint64_t line,
                                 struct tfev_error *err)
{
	struct tfev_row row = {.text = text, .line = line, .first = rows->entries.count};

	return TFEV_APPEND(rows->rows, row, err);
}

enum tfev_status tfev_rows_add(struct tfev_rows *rows, struct tfev_str key, struct tfev_str text,
                               struct tfev_error *err)
{
	double number = 0;
	bool is_number = tfev_parse_double(text, &number);

	TFEV_TRY(tfev_rows_add_number(rows, key, text, number, err));
	TFEV_LAST(rows->entries).is_number = is_number;
	return TFEV_OK;
}

size_t tfev_rows_count_titles(const struct tfev_rows *rows)
{
	for (size_t index = 0; index < rows->rows.count; index++) {
		const struct tfev_row *row = &rows->rows.items[index];
		size_t filled = 0;

		for (size_t i = 0; i < row->count; i++)
			filled += tfev_row_entries(rows, row)[i].text.size > 0;
		if (filled > 1 || row->problem)
			return index;
	}
	return rows->rows.count;
}

void tfev_rows_clear(struct tfev_rows *rows)
{
	rows->rows.count = rows->entries.count = 0;
	tfev_arena_free(&rows->arena);
}

void tfev_rows_free(struct tfev_rows *rows)
{
	free(rows->rows.items);
	free(rows->entries.items);
	tfev_arena_free(&rows->arena);
	*rows = (struct tfev_rows){0};
}
