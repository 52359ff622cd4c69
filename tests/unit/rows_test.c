/* Rows of CSV and of JSON, and the numerals in their cells. */
#include "base/escape.h"
#include "support/check.h"
#include "support/row_oracle.h"
#include "table/json_rows.h"
#include "table/numeral.h"

static struct tfev_rows rows;

/* Adds "LINE<cell><key=cell>" to `built` for each row. */
static void describe_rows(void)
{
	for (size_t i = 0; i < rows.rows.count; i++) {
		const struct tfev_row *row = &rows.rows.items[i];

		tfev_buf_printf(&built, "%d%s", (int)row->line, row->problem ? "!" : "");
		for (size_t j = 0; j < row->count && !row->problem; j++) {
			const struct tfev_entry *entry = &rows.entries.items[row->first + j];

			tfev_buf_printf(&built, "<%.*s%s%.*s>", TFEV_FMT(entry->key), entry->key.data ? "=" : "",
			                TFEV_FMT(entry->text));
		}
	}
	tfev_rows_clear(&rows);
}

TEST(delimited_text_splits_by_its_dialect)
{
	static const struct {
		struct tfev_dialect dialect;
		const char *text, *rows;
	} cases[] = {
		{{.delimiter = ','}, "1, 2 ,\r\n\n,,\n3", "1<1><2><>4<3>"},
		{{.delimiter = ','}, "\"a,\"\"b\"\"\nc\",5\"\nd\n", "1<a,\"b\"\nc><5\">3<d>"},
		{{.delimiter = ','}, "1\n\"a\n2\n", "1<1>2!"},
		{{.delimiter = ';', .has_comments = true}, "# \"\n---|---\n#N/A;1,5\n", "3<#N/A><1,5>"},
		{{.delimiter = TFEV_SPACES}, "  1 \t 2  \n", "1<1><2>"},
		{{.delimiter = TFEV_GAPS}, "train loss   val loss\n", "1<train loss><val loss>"},
		{{.delimiter = ',', .is_dump = true}, " a ,'=b\n", "1< a ><=b>"},
		{{.delimiter = '\t', .is_dump = true}, "\"a\\tb\t'=b\n", "1<\"a\tb><'=b>"},
	};

	EACH (i, cases) {
		assert_ok(tfev_csv_parse(&cases[i].dialect, tfev_str(cases[i].text), 1, SIZE_MAX, &rows, &failure));
		describe_rows();
		assert_built(cases[i].rows);
	}
}

TEST(any_cell_of_a_dump_is_read_back)
{
	struct tfev_buf cell = {0};

	for (int i = 0; i < 10000; i++) {
		struct tfev_dialect dialect = {.delimiter = one_in(2) ? ',' : '\t', .is_dump = true};

		cell.size = 0;
		add_random_text(&cell, random_below(6), "a1 ,\"'=-#\\n\n\r\t");
		tfev_buf_printf(&built, "1%c", dialect.delimiter);
		if (dialect.delimiter == ',')
			tfev_escape_csv(&built, tfev_buf_str(&cell), true);
		else
			tfev_escape_tsv(&built, tfev_buf_str(&cell));
		tfev_buf_byte(&built, '\n');
		assert_ok(tfev_csv_parse(&dialect, take_built(), 1, SIZE_MAX, &rows, &failure));
		assert_true(rows.rows.count == 1 && rows.entries.count == 2);
		assert_bytes(rows.entries.items[1].text, tfev_buf_str(&cell));
		tfev_rows_clear(&rows);
	}
	tfev_buf_free(&cell);
}

TEST(where_blocks_are_cut_changes_no_row)
{
	static const char delimiters[] = {',', '\t', TFEV_SPACES, TFEV_GAPS, TFEV_NO_DELIMITER};
	static const char *const parts[] = {"\n", "\n", "\"", "\"",  ",", " ",   "  ",
	                                    "\t", "\r", "#",  "1.5", "a", "---", "\xEF\xBB\xBF"};

	for (int i = 0; i < 40000; i++) {
		struct tfev_dialect dialect = {.delimiter = RANDOM_OF(delimiters), .has_comments = one_in(2)};

		for (size_t left = random_below(16); left > 0; left--)
			tfev_buf_text(&built, RANDOM_OF(parts));

		struct tfev_str text = take_built();

		assert_no_fault(csv_cut_fault(&dialect, text, random_below(text.size + 1)), text);
	}
}

TEST(json_values_become_rows)
{
	static const char *const cases[][2] = {
		{"{\"step\": 1, \"loss\": \"0.5\", \"acc\": null}", "7<step=1><loss=0.5><acc=>"},
		{"{\"val\": {\"a\\u00e9\": NaN, \"b\": [1]}, \"ok\": true}", "7<val/aé=NaN><val/b=[...]><ok=true>"},
		{"[1, 2e3]", "7<1><2e3>"},
		{"0.5", "7<value=0.5>"},
		{"{\"a\": 1,}", "7!"},
	};

	EACH (i, cases) {
		assert_ok(tfev_rows_begin(&rows, tfev_str(cases[i][0]), 7, &failure));
		assert_ok(tfev_json_parse_row(&rows, &failure));
		describe_rows();
		assert_built(cases[i][1]);
	}
}

TEST(the_quick_parser_of_json_lines_agrees_with_cjson)
{
	static const char *const keys[] = {"step", "val/loss", "", "a b", "a,:}", "é", "\\n"};
	static const char *const values[] = {"1",    "-0",  "0.25", "1e-3",  "1E+400",  "9007199254740993",
	                                     "01",   "1.",  "null", "\"x\"", "\"1.5\"", "\"\"",
	                                     "true", "NaN", "[1]",  "{}"};
	size_t taken_count = 0;
	bool taken;

	for (int i = 0; i < 40000; i++) {
		for (size_t member = 0, count = 1 + random_below(3); member < count; member++) {
			tfev_buf_printf(&built, "%c%s\"%s\":", member ? ',' : '{', one_in(2) ? " " : "", RANDOM_OF(keys));
			tfev_buf_repeat(&built, ' ', random_below(2));
			tfev_buf_text(&built, RANDOM_OF(values));
		}
		tfev_buf_byte(&built, '}');
		while (one_in(2))
			mutate(&built);

		struct tfev_str line = take_built();

		assert_no_fault(json_row_fault(line, &taken), line);
		taken_count += taken;
	}
	assert_true(taken_count > 4000);
}

TEST(numerals_are_read_with_either_decimal_mark)
{
	/* The text, its plain form with a point and with a comma as the mark, and its unit. */
	static const char *const cases[][4] = {
		{"1,234", "1234", "1.234", NULL},
		{"1,234.5", "1234.5", "", NULL},
		{"1.234,5 MB", "", "1234.5", "MB"},
		{"0,123", "", "0.123", NULL},
		{"\u22121 234e-2", "-1234e-2", "-1234e-2", NULL},
		{"37 %", "37", "37", "%"},
		{"tensor(0.5, device='cuda:0')", "0.5", "", NULL},
		{"-1.#INF", "-inf", "-inf", NULL},
		{"1.2.3", "", "", NULL},
		{"3 cats", "", "", NULL},
	};
	char room[TFEV_NUMERAL_ROOM];

	EACH (i, cases) {
		struct tfev_numeral numeral = tfev_numeral_read(tfev_str(cases[i][0]));

		assert_text(tfev_numeral_plain(&numeral, TFEV_DECIMAL_POINT, room), cases[i][1]);
		assert_text(tfev_numeral_plain(&numeral, TFEV_DECIMAL_COMMA, room), cases[i][2]);
		assert_text(tfev_str(numeral.unit ? numeral.unit->name : NULL), cases[i][3]);
		assert_false(numeral.is_missing);
	}
	assert_true(tfev_numeral_read(TFEV_STR(" N/A ")).is_missing);
}

RUN_TESTS(CASE(delimited_text_splits_by_its_dialect), CASE(any_cell_of_a_dump_is_read_back),
          CASE(where_blocks_are_cut_changes_no_row), CASE(json_values_become_rows),
          CASE(the_quick_parser_of_json_lines_agrees_with_cjson),
          CASE(numerals_are_read_with_either_decimal_mark))
