#include "row_oracle.h"

#include "base/parse.h"
#include "oracle.h"
#include "table/json_rows.h"

/* Also holds each number, however it was found, to its text. */
static bool same_entry(const struct tfev_entry *a, const struct tfev_entry *b)
{
	double number;
	bool is_number = tfev_parse_double(a->text, &number);

	if (!tfev_str_equal(a->key, b->key) || !tfev_str_equal(a->text, b->text) || a->is_number != is_number ||
	    b->is_number != is_number)
		return false;
	return !is_number || (same_number(tfev_double(a->number), tfev_double(number)) &&
	                      same_number(tfev_double(b->number), tfev_double(number)));
}

static const char *compare_rows(const struct tfev_rows *a, const struct tfev_rows *b)
{
	if (a->rows.count != b->rows.count)
		return "the numbers of rows differ";
	for (size_t i = 0; i < a->rows.count; i++) {
		const struct tfev_row *left = &a->rows.items[i];
		const struct tfev_row *right = &b->rows.items[i];

		if (left->line != right->line || left->count != right->count || !left->problem != !right->problem)
			return "a row differs in its line, its size or its problem";
		for (size_t j = 0; j < left->count; j++)
			if (!same_entry(&a->entries.items[left->first + j], &b->entries.items[right->first + j]))
				return "an entry differs";
	}
	return NULL;
}

const char *json_row_fault(struct tfev_str line, bool *taken)
{
	struct tfev_rows quick = {0};
	struct tfev_rows plain = {0};
	struct tfev_error err;
	const char *fault = "out of memory";

	if (tfev_rows_begin(&quick, line, 1, &err) == TFEV_OK &&
	    tfev_rows_begin(&plain, line, 1, &err) == TFEV_OK && tfev_json_row_plainly(&plain, &err) == TFEV_OK) {
		*taken = tfev_json_row_quickly(&quick, &err) == TFEV_OK;
		if (*taken)
			fault = compare_rows(&quick, &plain);
		else
			fault = quick.entries.count ? "the quick parser declines, but leaves entries" : NULL;
	}
	tfev_rows_free(&quick);
	tfev_rows_free(&plain);
	return fault;
}

const char *csv_cut_fault(const struct tfev_dialect *dialect, struct tfev_str text, size_t seen)
{
	struct tfev_str head = tfev_str_head(text, tfev_csv_whole_rows(dialect, tfev_str_head(text, seen)));
	struct tfev_rows whole = {0};
	struct tfev_rows parts = {0};
	struct tfev_error err;
	const char *fault = "out of memory";

	if (tfev_csv_parse(dialect, text, 1, SIZE_MAX, &whole, &err) == TFEV_OK &&
	    tfev_csv_parse(dialect, head, 1, SIZE_MAX, &parts, &err) == TFEV_OK &&
	    tfev_csv_parse(dialect, tfev_str_skip(text, head.size), 1 + tfev_str_count(head, '\n'), SIZE_MAX,
	                   &parts, &err) == TFEV_OK)
		fault = compare_rows(&whole, &parts);
	tfev_rows_free(&whole);
	tfev_rows_free(&parts);
	return fault;
}
