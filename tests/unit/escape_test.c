/* Escapes, UTF-8 and base64. */
#include "base/escape.h"

#include <cJSON.h>

#include "base/base64.h"
#include "base/utf8.h"
#include "support/check.h"

static void add_guarded_csv(struct tfev_buf *out, struct tfev_str text)
{
	tfev_escape_csv(out, text, true);
}

static void add_verbatim_csv(struct tfev_buf *out, struct tfev_str text)
{
	tfev_escape_csv(out, text, false);
}

TEST(each_format_has_its_spelling)
{
	static const struct {
		void (*escape)(struct tfev_buf *out, struct tfev_str text);
		struct tfev_str text;
		const char *escaped;
	} cases[] = {
		{tfev_escape_terminal, BYTES("é\x1B[0m\n\0\x7F\xFF"), "é\\x1b[0m\\n\\x00\\x7f\\xff"},
		{tfev_escape_terminal, BYTES("\xC2\x9B\u202Ex\u202C"), "\\u009b\\u202ex\\u202c"},
		{add_guarded_csv, BYTES("a b"), "a b"},
		{add_guarded_csv, BYTES("a,\"b\""), "\"a,\"\"b\"\"\""},
		{add_guarded_csv, BYTES("=1+1"), "'=1+1"},
		{add_guarded_csv, BYTES("'a"), "''a"},
		{add_guarded_csv, BYTES("\rx"), "\"'\rx\""},
		{add_verbatim_csv, BYTES("@a"), "@a"},
		{tfev_escape_tsv, BYTES("a\tb\r\n\\\xFF"), "a\\tb\\r\\n\\\\\xFF"},
		{tfev_escape_json, BYTES("\"\\\n\0é\xFF"), "\"\\\"\\\\\\n\\u0000é\\ufffd\""},
		{tfev_escape_xml, BYTES("<a b='&'>\1\xEF\xBF\xBF"),
	     "&#60;a b=&#39;&#38;&#39;&#62;\\x01" TFEV_REPLACEMENT},
		{tfev_escape_markdown, BYTES("a|*b*<i>&\n"), "a\\|\\*b\\*&lt;i&gt;&amp;\\n"},
	};

	EACH (i, cases) {
		cases[i].escape(&built, cases[i].text);
		assert_built(cases[i].escaped);
	}
}

TEST(tsv_and_the_csv_guard_can_be_undone)
{
	struct tfev_buf text = {0};
	struct tfev_buf back = {0};

	for (int i = 0; i < 5000; i++) {
		text.size = back.size = 0;
		add_random_text(&text, random_below(6), "\\tn\t'=-\xFF");
		tfev_escape_tsv(&built, tfev_buf_str(&text));
		tfev_unescape_tsv(&back, take_built());
		assert_bytes(tfev_buf_str(&back), tfev_buf_str(&text));
		add_guarded_csv(&built, tfev_buf_str(&text));
		assert_bytes(tfev_unguard_csv(take_built()), tfev_buf_str(&text));
	}
	assert_text(tfev_unguard_csv(TFEV_STR("'tis")), "'tis");
	tfev_buf_free(&text);
	tfev_buf_free(&back);
}

TEST(every_character_survives_utf8_and_json)
{
	struct tfev_buf all = {0};

	for (uint32_t code = 1; code <= 0x10FFFF; code = code == 0xD7FF ? 0xE000 : code + 1) {
		tfev_utf8_add(&built, code);

		struct tfev_str encoded = take_built();

		tfev_buf_add(&all, encoded);
		assert_true(tfev_utf8_next(&encoded) == code && encoded.size == 0);
	}
	assert_int_equal(all.size, 127 + 2 * 1920 + 3 * 61440 + 4 * 1048576);

	tfev_escape_json(&built, tfev_buf_str(&all));

	cJSON *string = cJSON_Parse(tfev_buf_cstr(&built));

	take_built();
	assert_bytes(tfev_str(cJSON_GetStringValue(string)), tfev_buf_str(&all));
	cJSON_Delete(string);
	tfev_buf_free(&all);
}

/* At every distance, because ASCII is skipped many bytes at a time. */
TEST(malformed_utf8_is_found_wherever_it_is)
{
	static const char *const malformed[] = {"\x80",
	                                        "\xC0\x80",
	                                        "\xC3",
	                                        "\xE0\x9F\xBF",
	                                        "\xED\xA0\x80",
	                                        "\xF0\x8F\xBF\xBF",
	                                        "\xF4\x90\x80\x80",
	                                        "\xF8\x88\x80\x80\x80",
	                                        "\xFF"};

	EACH (i, malformed) {
		for (size_t before = 0; before < 70; before++) {
			tfev_buf_repeat(&built, 'a', before);
			tfev_buf_text(&built, malformed[i]);
			tfev_buf_repeat(&built, 'a', random_below(40));
			assert_int_equal(tfev_utf8_prefix(take_built()), before);
		}
	}
}

TEST(width_counts_terminal_columns)
{
	assert_int_equal(tfev_utf8_width(TFEV_STR("a損失e\xCC\x81")), 6);
	assert_text(tfev_utf8_head(TFEV_STR("a損失"), 4), "a損");
	assert_text(tfev_utf8_head(TFEV_STR("e\xCC\x81x"), 1), "e\xCC\x81");
	assert_text(tfev_utf8_tail(TFEV_STR("損失a"), 4), "失a");
}

TEST(base64_matches_the_vectors_of_rfc_4648)
{
	static const char *const vectors[][2] = {
		{"", ""},        {"f", "Zg=="},          {"fo", "Zm8="},
		{"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}, {"\xFB\xFF\xBF", "+/+/"}};
	static const char *const refused[] = {"Zg", "Zg=a", "Z===", "====", "Zm9\n", "Zm-_"};

	EACH (i, vectors) {
		tfev_base64_encode(&built, tfev_str(vectors[i][0]));
		assert_built(vectors[i][1]);
		assert_true(tfev_base64_decode(&built, tfev_str(vectors[i][1])));
		assert_built(vectors[i][0]);
	}
	EACH (i, refused)
		assert_for(refused[i], !tfev_base64_decode(&built, tfev_str(refused[i])));
	take_built();
}

RUN_TESTS(CASE(each_format_has_its_spelling), CASE(tsv_and_the_csv_guard_can_be_undone),
          CASE(every_character_survives_utf8_and_json), CASE(malformed_utf8_is_found_wherever_it_is),
          CASE(width_counts_terminal_columns), CASE(base64_matches_the_vectors_of_rfc_4648))
