#include "table/number_within.h"

#include "base/parse.h"
#include "table/columns.h"
#include "table/names.h"

static bool names_counter(struct tfev_str name)
{
	return tfev_step_rank(name) < TFEV_NO_RANK || tfev_hints_at_step(name);
}

static void make_count(struct tfev_entry *entry, struct tfev_str text, int64_t number)
{
	entry->text = text;
	entry->is_number = true;
	entry->number = (double)number;
}

/* A counter may be written with its total, as 10/438 or [10/438]. Under a name such as "step/max_steps", it
 * belongs to the column "step". */
static enum tfev_status drop_total(struct tfev_table *table, struct tfev_entry *entry, struct tfev_error *err)
{
	struct tfev_str text = entry->text;
	struct tfev_str count, total, name, total_name;
	int64_t number, limit;
	bool is_bare_first =
		!table->columns.has_header && entry->column->is_nameless && entry->column == tfev_column_at(table, 0);

	if (tfev_str_ends(text, "]") && tfev_str_take(&text, "["))
		text.size--;
	if (!tfev_str_split_last(text, '/', &count, &total) ||
	    !tfev_parse_integer(tfev_str_trim(count), &number) ||
	    !tfev_parse_integer(tfev_str_trim(total), &limit))
		return TFEV_OK;
	if (tfev_str_split_last(entry->column->key, '/', &name, &total_name) && names_counter(name))
		TFEV_TRY(tfev_columns_find(table, name, &entry->column, err));
	else if (!names_counter(entry->column->key) && !(is_bare_first && number <= limit))
		return TFEV_OK;
	make_count(entry, tfev_str_trim(count), number);
	return TFEV_OK;
}

/* A counter may also say what it counts, as "Epoch 3" and "checkpoint-500" do. */
static void drop_counted_thing(struct tfev_entry *entry)
{
	struct tfev_str count;
	int64_t number;

	if (tfev_split_named_count(entry->text, &count) && names_counter(entry->column->key) &&
	    tfev_parse_integer(count, &number))
		make_count(entry, count, number);
}

/* A list as Python prints it into a cell: "[0.5]" is its number, and the numbers of a longer one are counted.
 */
static void read_printed_list(struct tfev_entry *entry)
{
	struct tfev_str rest = tfev_str_trim(tfev_str_skip(tfev_str_head(entry->text, entry->text.size - 1), 1));
	char separator = tfev_str_has(rest, ',') ? ',' : ' '; /* NumPy prints no commas. */
	struct tfev_str first;
	size_t count = 1;
	double number;

	if (!tfev_str_split(&rest, separator, &first) || !tfev_parse_double(first, &number))
		return;
	for (struct tfev_str other; tfev_str_split(&rest, separator, &other);)
		count += other.size > 0;
	entry->is_number = count == 1;
	entry->origin = count > 1 ? TFEV_ORIGIN_LIST : TFEV_ORIGIN_ONLY_ELEMENT;
	entry->number = count > 1 ? (double)count : number;
	entry->text = count > 1 ? entry->text : first;
}

/* A cell such as "0.5 +/- 0.1" is its first number. */
static void drop_spread(struct tfev_entry *entry)
{
	static const char *const signs[] = {"\xC2\xB1", "\xB1", "+/-", "+-"};

	for (size_t i = 0; i < TFEV_COUNT(signs); i++) {
		const char *sign = memmem(entry->text.data, entry->text.size, signs[i], strlen(signs[i]));

		if (!sign)
			continue;

		struct tfev_str mean = tfev_str_trim(tfev_str_between(entry->text.data, sign));
		struct tfev_numeral first = tfev_numeral_read(mean);
		struct tfev_numeral second =
			tfev_numeral_read(tfev_str_between(sign + strlen(signs[i]), entry->text.data + entry->text.size));

		if (tfev_numeral_is_number(&first) && tfev_numeral_is_number(&second)) {
			entry->text = mean;
			entry->column->has_spreads = true;
		}
		return;
	}
}

enum tfev_status tfev_find_number_within(struct tfev_table *table, struct tfev_entry *entry,
                                         struct tfev_error *err)
{
	if (entry->text.size < 3 || table->options->holds_arrays)
		return TFEV_OK;
	if (entry->text.data[0] == '[' && tfev_str_ends(entry->text, "]"))
		read_printed_list(entry);
	if (tfev_is_letter(entry->text.data[0]))
		drop_counted_thing(entry);
	else
		drop_spread(entry);
	return tfev_is_digit(entry->text.data[0]) || entry->text.data[0] == '[' ? drop_total(table, entry, err)
	                                                                        : TFEV_OK;
}
