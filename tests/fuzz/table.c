/* A whole table in any text format, as `tfev import` reads it: encoding, dialect, header, roles and values.
 */
#include "base/utf8.h"
#include "console/named_rows.h"
#include "support/fuzz.h"
#include "table/metrics.h"
#include "table/plan.h"

static enum tfev_status observe(void *table, const struct tfev_metric_row *row, struct tfev_error *err)
{
	touch(row->run);
	REQUIRE(row->values.count > 0 && (!row->time.given || isfinite(row->time.value)));
	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_metric *value = &row->values.items[i];

		touch(value->tag.data ? value->tag : tfev_column_tag(table, value->column));
	}
	return TFEV_OK;
}

static void read_table(struct tfev_table *table)
{
	struct tfev_buf description = {0};
	struct tfev_error err;

	if (table->syntax.holds_events || !accepted(tfev_table_plan(table, &err), &err))
		return;
	if (accepted(tfev_table_read(table, observe, table, &err), &err)) {
		tfev_plan_remark(table);
		tfev_plan_describe(table, &description);
		REQUIRE(tfev_utf8_valid(tfev_buf_str(&description)));
	}
	tfev_buf_free(&description);
}

void fuzz(struct tfev_str input)
{
	struct tfev_table_options options = {.skip_bad = input.size % 2,
	                                     .may_grow = input.size % 7 == 0,
	                                     .parse_printed_row = tfev_parse_named_row};
	const char *elements[] = {"*", "*/*"}; /* The second asks for the elements of lists. */
	struct tfev_table table = {0};
	struct tfev_env env = {0};
	struct tfev_text text;
	struct tfev_error err;

	if (input.size % 5 == 0)
		options.keys = (struct tfev_words){.items = elements, .count = TFEV_COUNT(elements)};
	REQUIRE(tfev_text_open(&text, as_file(input), &err) == TFEV_OK);
	if (accepted(tfev_table_open(&table, &text, NULL, &options, &env, &err), &err))
		read_table(&table);
	tfev_table_close(&table);
}
