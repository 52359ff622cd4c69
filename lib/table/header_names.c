/* Reads the name of each column from the header, and from the rows around it. */
#include <inttypes.h>

#include "base/buf.h"
#include "base/map.h"
#include "table/names.h"
#include "table/sample.h"

static enum tfev_status add_name(struct tfev_csv_head *head, struct tfev_str name, struct tfev_error *err)
{
	TFEV_TRY(tfev_arena_keep(&head->names.arena, &name, err));
	return TFEV_APPEND(head->names.entries, (struct tfev_entry){.text = name}, err);
}

static enum tfev_status add_names(struct tfev_table_sample *sample, size_t index, struct tfev_error *err)
{
	for (size_t i = 0; i < tfev_sample_row(sample, index)->count; i++)
		TFEV_TRY(add_name(sample->head, tfev_sample_cells(sample, index)[i].text, err));
	return TFEV_OK;
}

static enum tfev_status find_repeats(const struct tfev_table_sample *sample, size_t index, bool *repeats,
                                     struct tfev_error *err)
{
	struct tfev_map seen = {0};
	size_t count = 0;
	bool failed = false;

	for (size_t i = 0; i < tfev_sample_row(sample, index)->count && !failed; i++) {
		struct tfev_str name = tfev_sample_cells(sample, index)[i].text;

		count += name.size > 0;
		failed = name.size && !tfev_map_put(&seen, name, 1);
	}
	*repeats = seen.count < count;
	tfev_map_free(&seen);
	return failed ? tfev_no_memory(err) : TFEV_OK;
}

/* Two rows make names such as "val/loss". An empty cell in the upper one continues the cell to its left. */
static enum tfev_status add_joined_names(struct tfev_table_sample *sample, size_t upper,
                                         struct tfev_error *err)
{
	struct tfev_str group = {0};

	for (size_t i = 0; i < tfev_sample_row(sample, upper)->count; i++) {
		struct tfev_str above = tfev_sample_cells(sample, upper)[i].text;
		struct tfev_str below = tfev_sample_cells(sample, upper + 1)[i].text;
		struct tfev_buf name = {0};
		struct tfev_entry entry = {0};

		group = above.size || below.size == 0 ? above : group;
		tfev_buf_add(&name, group);
		tfev_buf_text(&name, group.size && below.size ? "/" : "");
		tfev_buf_add(&name, below);
		TFEV_TRY(tfev_arena_take(&sample->head->names.arena, &name, &entry.text, err));
		TFEV_TRY(TFEV_APPEND(sample->head->names.entries, entry, err));
	}
	return TFEV_OK;
}

static bool are_two_levels(const struct tfev_table_sample *sample, size_t upper)
{
	if (upper >= sample->rows.rows.count - 1 ||
	    tfev_sample_row(sample, upper)->count != tfev_sample_row(sample, upper + 1)->count)
		return false;

	struct tfev_cell_counts above = tfev_sample_count(sample, upper);
	struct tfev_cell_counts below = tfev_sample_count(sample, upper + 1);

	return above.words > 1 && below.words > 1 && above.values + below.values == 0 &&
	       !tfev_sample_holds_units(sample, upper + 1);
}

/* The offset at which a cell ends in its line, which must have no quotes. */
static size_t edge_of(const struct tfev_table_sample *sample, size_t index, size_t column)
{
	struct tfev_str cell = tfev_sample_cells(sample, index)[column].text;

	return cell.size ? (size_t)(cell.data + cell.size - tfev_sample_row(sample, index)->text.data) : 0;
}

/* The offset at which a cell starts in its line, which must have no quotes. */
static size_t start_of(const struct tfev_table_sample *sample, size_t index, size_t column)
{
	return edge_of(sample, index, column) - tfev_sample_cells(sample, index)[column].text.size;
}

/* The offset at which the name above a cell would end. A last column of text stands flush left. */
static size_t name_edge(const struct tfev_table_sample *sample, size_t header, size_t data, size_t column)
{
	struct tfev_str line = tfev_sample_row(sample, header)->text;
	struct tfev_str name =
		tfev_str_trim(tfev_str_skip(line, TFEV_MIN(line.size, start_of(sample, data, column))));

	if (column > 1 && tfev_sample_cells(sample, data)[column].text.size &&
	    column + 1 == tfev_sample_row(sample, data)->count && name.size &&
	    name.data == line.data + start_of(sample, data, column) && tfev_is_space(name.data[-1]) &&
	    !memmem(name.data, name.size, "  ", 2) &&
	    tfev_sample_is_word(sample, &tfev_sample_cells(sample, data)[column]))
		return (size_t)(name.data + name.size - line.data);
	return edge_of(sample, data, column);
}

/* Whether a name ends above the end of each cell from `first` on. Names may then hold single spaces. */
static bool is_flush_right(const struct tfev_table_sample *sample, size_t header, size_t data, size_t first)
{
	struct tfev_str line = tfev_sample_row(sample, header)->text;
	size_t edge = 0;

	for (size_t i = first; i < tfev_sample_row(sample, data)->count; i++) {
		size_t previous = edge;

		edge = name_edge(sample, header, data, i);
		if (edge <= previous || edge > line.size || tfev_is_space(line.data[edge - 1]) ||
		    (edge < line.size && !tfev_is_space(line.data[edge])))
			return false;
	}
	return edge && tfev_str_trim(tfev_str_skip(line, edge)).size == 0;
}

bool tfev_sample_has_flush_header(const struct tfev_table_sample *sample)
{
	if (!tfev_dialect_is_aligned(&sample->head->dialect) || tfev_str_has(sample->text, '"'))
		return false;
	for (size_t i = 1; i < sample->rows.rows.count && i < TFEV_FIRST_ROWS; i++) {
		size_t count = tfev_sample_row(sample, i)->count;

		if (count > 3 && tfev_sample_count(sample, i).values + 1 >= count &&
		    tfev_sample_count(sample, i - 1).values == 0 && is_flush_right(sample, i - 1, i, 1))
			return true;
	}
	return false;
}

/* Whether the header has one word too many, and the first is the title of the rest, as "cpu:" is. */
static bool starts_with_title(const struct tfev_table_sample *sample, size_t header, size_t data)
{
	return tfev_sample_row(sample, header)->count == tfev_sample_row(sample, data)->count + 1 &&
	       tfev_str_ends(tfev_sample_cells(sample, header)->text, ":");
}

/* For aligned text with more names than cells. The first may be a title. Or else a
 * last name such as "Mounted on" may have spaces, if text starts right under it. */
static enum tfev_status add_surplus_names(struct tfev_table_sample *sample, size_t header, size_t data,
                                          struct tfev_error *err)
{
	const struct tfev_row *row = tfev_sample_row(sample, header);
	const struct tfev_entry *names = tfev_sample_cells(sample, header);
	size_t last = tfev_sample_row(sample, data)->count - 1;
	bool has_title = starts_with_title(sample, header, data);
	struct tfev_str rest = tfev_str_trim(tfev_str_skip(row->text, start_of(sample, header, last)));

	if (!has_title && (start_of(sample, header, last) != start_of(sample, data, last) ||
	                   !tfev_sample_is_word(sample, &tfev_sample_cells(sample, data)[last]) ||
	                   memmem(rest.data, rest.size, "  ", 2)))
		return add_names(sample, header, err);
	sample->head->is_titled = has_title;
	for (size_t i = 0; i < last; i++)
		TFEV_TRY(add_name(sample->head, names[i + has_title].text, err));
	return add_name(sample->head, has_title ? names[last + 1].text : rest, err);
}

/* pandas and R print the names of the rows first, with no name above them. R quotes them. */
static enum tfev_status add_printed_names(struct tfev_table_sample *sample, size_t header, size_t data,
                                          struct tfev_error *err)
{
	struct tfev_str line = tfev_sample_row(sample, header)->text;
	const struct tfev_row *row = tfev_sample_row(sample, data);
	bool is_one_short = tfev_sample_row(sample, header)->count + 1 == row->count &&
	                    tfev_sample_cells(sample, data)[row->count - 1].text.size;
	bool is_bare = tfev_dialect_is_aligned(&sample->head->dialect) && !tfev_str_has(row->text, '"');
	size_t indent = (size_t)(tfev_str_trim(line).data - line.data);
	bool has_row_names =
		is_bare ? edge_of(sample, data, 0) <= indent
				: tfev_str_starts(row->text, "\"") && !tfev_str_ends(tfev_str_trim(row->text), "\"");
	bool by_place = is_bare && is_flush_right(sample, header, data, has_row_names);

	if (is_bare && (!by_place || starts_with_title(sample, header, data)) &&
	    tfev_sample_row(sample, header)->count > row->count && !tfev_str_has(line, '"'))
		return add_surplus_names(sample, header, data, err);
	if (has_row_names && (by_place || is_one_short))
		TFEV_TRY(add_name(sample->head, TFEV_STR(""), err));
	if (!by_place)
		return add_names(sample, header, err);
	for (size_t i = has_row_names, from = 0; i < row->count; from = edge_of(sample, data, i++))
		TFEV_TRY(add_name(
			sample->head,
			tfev_str_trim(tfev_str_between(line.data + from, line.data + name_edge(sample, header, data, i))),
			err));
	return TFEV_OK;
}

/* Names that repeat are the sign of a header in two rows. *last is the last row that is taken. */
static enum tfev_status name_columns(struct tfev_table_sample *sample, size_t header, size_t data,
                                     size_t *last, struct tfev_error *err)
{
	bool has_lower_level = are_two_levels(sample, header);
	bool repeats;
	bool lower_repeats = false;

	TFEV_TRY(find_repeats(sample, header, &repeats, err));
	if (has_lower_level)
		TFEV_TRY(find_repeats(sample, header + 1, &lower_repeats, err));
	if (has_lower_level && (repeats || lower_repeats)) {
		*last = header + 1;
		return add_joined_names(sample, header, err);
	}
	if (repeats && header > 0 && are_two_levels(sample, header - 1)) {
		sample->head->titles--;
		return add_joined_names(sample, header - 1, err);
	}
	return data == TFEV_NO_ROW ? add_names(sample, header, err)
	                           : add_printed_names(sample, header, data, err);
}

/* Between the header and the data may come units, or the name that pandas has for the first column. */
static enum tfev_status pass_subheaders(struct tfev_table_sample *sample, size_t data, size_t *last,
                                        struct tfev_error *err)
{
	struct tfev_csv_head *head = sample->head;
	struct tfev_str *first_name = &head->names.entries.items->text;

	for (size_t i = *last + 1; i < data && data != TFEV_NO_ROW && head->width > 1; *last = i++) {
		size_t words = tfev_sample_count(sample, i).words;

		if (tfev_sample_is_like_data(sample, i, data))
			break;
		if (words == 1 && first_name->size == 0 && tfev_sample_cells(sample, i)->text.size) {
			*first_name = tfev_sample_cells(sample, i)->text;
			TFEV_TRY(tfev_arena_keep(&head->names.arena, first_name, err));
		} else if ((words > 1 && tfev_sample_words_above_words(sample, i, data) == 0) ||
		           tfev_sample_holds_units(sample, i)) {
			head->titles++;
		} else {
			break;
		}
	}
	return TFEV_OK;
}

enum tfev_status tfev_sample_take_header(struct tfev_table_sample *sample, size_t header, size_t data,
                                         struct tfev_error *err)
{
	struct tfev_csv_head *head = sample->head;
	const struct tfev_row *row = tfev_sample_row(sample, header);
	size_t last = header;

	if (row->problem)
		return tfev_fail(err, TFEV_INVALID, "line %" PRIu64 ": %s", row->line, row->problem);
	head->header = row->text;
	head->titles = header;
	TFEV_TRY(data == TFEV_NO_ROW ? add_names(sample, header, err)
	                             : name_columns(sample, header, data, &last, err));
	head->is_stamped = tfev_dialect_is_aligned(&head->dialect) &&
	                   tfev_is_stamped_header(tfev_sample_cells(sample, header), row->count);
	if (head->is_stamped)
		tfev_name_stamp(head->names.entries.items,
		                TFEV_MIN(tfev_stamp_size(tfev_sample_cells(sample, header), row->count),
		                         head->names.entries.count));
	for (size_t i = 0; i < header && tfev_dialect_is_aligned(&head->dialect); i++)
		tfev_find_title_date(tfev_sample_row(sample, i), tfev_sample_cells(sample, i), &head->date);
	TFEV_TRY(pass_subheaders(sample, data, &last, err));
	row = tfev_sample_row(sample, last);
	head->size = (size_t)(row->text.data + row->text.size - sample->text.data);

	/* Text in the first column, such as a tag or a colour, may start with #. */
	head->dialect.hash_may_be_data =
		tfev_tag_rank(head->names.entries.items->text) < TFEV_NO_RANK ||
		(data != TFEV_NO_ROW && tfev_sample_is_word(sample, tfev_sample_cells(sample, data)));
	return tfev_arena_keep(&head->names.arena, &head->header, err);
}
