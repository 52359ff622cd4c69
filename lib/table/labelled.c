#include "table/labelled.h"

#include "base/limits.h"
#include "table/json_rows.h"
#include "table/names.h"
#include "table/numeral.h"

#define BREAKS " \t\r|,;{}[]\""

static void skip_any(struct tfev_str *text, const char *bytes)
{
	while (text->size && tfev_str_has(tfev_str(bytes), text->data[0]))
		*text = tfev_str_skip(*text, 1);
}

/* The comma in 1,234 ends nothing. */
static struct tfev_str take_until(struct tfev_str *text, const char *bytes)
{
	struct tfev_str word = tfev_str_head(*text, 0);

	for (; word.size < text->size; word.size++) {
		const char *at = text->data + word.size;
		bool is_in_number = *at == ',' && word.size && word.size + 1 < text->size && tfev_is_digit(at[-1]) &&
		                    tfev_is_digit(at[1]);

		if (!is_in_number && tfev_str_has(tfev_str(bytes), *at))
			break;
	}
	*text = tfev_str_skip(*text, word.size);
	return word;
}

/* Digits, and then one of the bytes in `after` or the end. Takes only the digits. */
static bool take_count(struct tfev_str *text, const char *after, struct tfev_str *count)
{
	struct tfev_str rest = *text;

	skip_any(&rest, "0123456789");
	*count = tfev_str_head(*text, text->size - rest.size);
	if (count->size == 0 || (rest.size && !tfev_str_has(tfev_str(after), rest.data[0])))
		return false;
	*text = rest;
	return true;
}

/* "[10]" or "10:" at the start of the line. */
static bool take_leading_count(struct tfev_labels *labels)
{
	struct tfev_str rest = labels->rest;
	const char *closing = tfev_str_take(&rest, "[") ? "]" : ":";

	if (!take_count(&rest, closing, &labels->number) || rest.size < 2 || !tfev_is_space(rest.data[1]))
		return false;
	labels->name = TFEV_STR("iteration");
	labels->rest = tfev_str_skip(rest, 1);
	return true;
}

/* "10", "10/100" or "[10]" after the name of a counter. */
static bool take_counter(struct tfev_labels *labels, struct tfev_str name)
{
	struct tfev_str rest = labels->rest;

	skip_any(&rest, " :=[");
	if (tfev_str_has(name, '/') || tfev_step_rank(name) == TFEV_NO_RANK ||
	    !take_count(&rest, " \t\r|;:/]", &labels->number))
		return false;
	labels->name = name;
	labels->rest = rest;
	return true;
}

/* A unit belongs to the number, unless it is the next name. */
static bool take_number(struct tfev_labels *labels)
{
	struct tfev_str rest = labels->rest;

	skip_any(&rest, " '\"");

	struct tfev_str nearby = tfev_str_head(rest, TFEV_MIN(rest.size, TFEV_NUMERAL_ROOM));

	labels->number = take_until(&nearby, BREAKS "'=");
	rest = tfev_str_skip(rest, labels->number.size);
	labels->number.size -= tfev_str_ends(labels->number, ")") && !tfev_str_has(labels->number, '(');

	struct tfev_numeral numeral = tfev_numeral_read(labels->number);
	struct tfev_str after = rest;

	if (!tfev_numeral_is_number(&numeral))
		return false;
	if (!numeral.unit && tfev_str_take(&after, " ")) {
		struct tfev_str unit = take_until(&after, BREAKS);
		struct tfev_str both = tfev_str_between(labels->number.data, unit.data + unit.size);

		if (tfev_numeral_read(both).unit) {
			labels->number = both;
			rest = after;
		}
	}
	labels->rest = rest;
	return true;
}

static bool is_part_of_name(struct tfev_str word)
{
	static const char *const levels[] = {"debug", "info", "warning", NULL};

	(void)tfev_str_take(&word, "(");
	return word.size && (tfev_is_letter(word.data[0]) || word.data[0] == '_' || (word.data[0] & 0x80)) &&
	       tfev_str_index(word, levels) < 0;
}

static bool take_joint(struct tfev_labels *labels)
{
	struct tfev_str *rest = &labels->rest;

	return tfev_str_take(rest, ":") || tfev_str_take(rest, "=") || tfev_str_take(rest, " =") ||
	       (labels->had_counter && tfev_str_starts(*rest, " "));
}

/* A name before a colon may be several words with single spaces between them. */
static bool take_pair(struct tfev_labels *labels)
{
	struct tfev_str *rest = &labels->rest;
	struct tfev_str name = {0};

	for (skip_any(rest, BREAKS ":='"); rest->size; skip_any(rest, BREAKS ":='")) {
		struct tfev_str word = take_until(rest, BREAKS ":=");
		bool continues = name.size && name.data + name.size + 1 == word.data && word.data[-1] == ' ';

		word.size -= tfev_str_ends(word, "'");
		name = is_part_of_name(word)
		           ? tfev_str_between(continues ? name.data : word.data, word.data + word.size)
		           : TFEV_STR("");
		(void)tfev_str_take(rest, "\"");
		labels->is_counter = name.size && take_counter(labels, tfev_str_starts(*rest, ":") ? name : word);
		if (labels->is_counter)
			return true;

		labels->name = tfev_str_starts(*rest, "=") ? word : name;
		if (name.size && take_joint(labels) && take_number(labels))
			return true;
	}
	return false;
}

bool tfev_labels_next(struct tfev_labels *labels)
{
	labels->is_counter = !labels->has_started && take_leading_count(labels);
	labels->has_started = true;

	bool found = labels->is_counter || take_pair(labels);

	labels->had_counter |= labels->is_counter;
	return found;
}

enum tfev_status tfev_labelled_parse_row(struct tfev_rows *rows, struct tfev_error *err)
{
	struct tfev_row *row = &TFEV_LAST(rows->rows);
	struct tfev_labels labels = {.rest = row->text};
	const char *object = memmem(row->text.data, row->text.size, "{\"", 2);

	if (object && tfev_str_ends(row->text, "}")) {
		row->text = tfev_str_skip(row->text, (size_t)(object - row->text.data));
		return tfev_json_parse_row(rows, err);
	}
	while (row->count <= TFEV_MAX_COLUMNS && tfev_labels_next(&labels))
		TFEV_TRY(tfev_rows_add(rows, labels.name, labels.number, err));
	if (row->count > TFEV_MAX_COLUMNS)
		row->problem = TFEV_TOO_MANY_COLUMNS;
	return TFEV_OK;
}
