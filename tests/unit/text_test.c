/* Text files in their encodings, JSON documents, and the headers of pictures and sounds. */
#include "format/text.h"

#include "format/json.h"
#include "format/media.h"
#include "support/check.h"

/* Adds "NUMBER:LINE|" to `built` for each line. */
static void list_lines(struct tfev_str content)
{
	struct tfev_text text;
	struct tfev_str line;
	uint64_t number;
	enum tfev_status status;

	assert_ok(tfev_text_open(&text, scratch_file("text", content), &failure));
	while ((status = tfev_text_line(&text, &line, &number, &failure)) == TFEV_OK) {
		tfev_buf_printf(&built, "%d:", (int)number);
		tfev_text_add_utf8(&built, line);
		tfev_buf_byte(&built, '|');
	}
	assert_int_equal(status, TFEV_END);
	tfev_text_close(&text);
}

TEST(every_way_to_save_text_gives_the_same_lines)
{
	static const struct tfev_str files[] = {
		BYTES("x€\n\ny"),
		BYTES("\xEF\xBB\xBFx€\r\n\r\ny\r\n"),
		BYTES("x€\r\ry\r"),
		BYTES("x\x80\n\ny\n"),
		BYTES("\xFF\xFEx\0\xAC\x20\n\0\n\0y\0"),
		BYTES("\xFE\xFF\0x\x20\xAC\0\n\0\n\0y"),
	};

	EACH (i, files) {
		list_lines(files[i]);
		assert_built("1:x€|2:|3:y|");
		add_compressed(&built, files[i], TFEV_GZIP);
		list_lines(take_built());
		assert_built("1:x€|2:|3:y|");
	}
}

/* Whatever the size of a read, pairs that start at odd units are split by one. */
TEST(surrogate_pairs_survive_the_ends_of_reads)
{
	tfev_buf_text(&built, "\xFF\xFE");
	for (int i = 0; i < 100000; i++)
		tfev_buf_add(&built, TFEV_STR("\x3D\xD8\0\xDE"));
	list_lines(take_built());
	assert_int_equal(built.size, 3 + 4 * 100000);
	assert_int_equal(tfev_str_count(take_built(), '\xF0'), 100000);
}

static enum tfev_status reprint_json(struct tfev_str text)
{
	cJSON *root;

	TFEV_TRY(tfev_json_parse(text, 10, &root, &failure));
	tfev_json_print(&built, root);
	cJSON_Delete(root);
	return TFEV_OK;
}

TEST(json_keeps_what_cjson_alone_would_lose)
{
	static const char *const cases[][2] = {
		{" [9007199254740993, 0.30000000000000004, 1e999] ", "[9007199254740993,0.30000000000000004,1e999]"},
		{"{\"a\\u0000b\": \"\\\\u0000\", \"NaN\": [null, true]}",
	     "{\"a\\u0000b\":\"\\\\u0000\",\"NaN\":[null,true]}"},
		{"\"\\ud83d\\ude00 caf\xE9\"", "\"😀 café\""},
		{"\"\xF8\x88 1\"", "\"øˆ 1\""},
	};
	struct tfev_str number;
	cJSON *root;

	EACH (i, cases) {
		assert_ok(reprint_json(tfev_str(cases[i][0])));
		assert_built(cases[i][1]);
	}
	assert_ok(tfev_json_parse(TFEV_STR("[-Infinity, \"1\"]"), 1, &root, &failure));
	assert_true(tfev_json_number(root->child, &number) && tfev_str_is(number, "-Infinity"));
	assert_true(tfev_json_is_string(root->child->next));
	cJSON_Delete(root);
}

TEST(bad_json_is_refused_with_its_line)
{
	static const char *const cases[][2] = {
		{"[1, 2,\n3,\n:]", "line 12: not valid JSON at `:]`"},
		{"[1, 2,\n3,\n]", "line 11: not valid JSON: a comma with nothing after it"},
		{"{\"a\": 1}\n{\"a\": 2}", "line 11: not valid JSON at `{"},
		{"[1,", "line 10: the JSON ends too soon"},
		{"[1.2.3]", "a malformed number"},
		{"[\"a]", "never closed"},
		{"{1: 2}", "line 10: "},
	};

	EACH (i, cases)
		assert_fails(reprint_json(tfev_str(cases[i][0])), TFEV_INVALID, cases[i][1]);
	tfev_buf_repeat(&built, '[', 100000);
	assert_fails(reprint_json(take_built()), TFEV_INVALID, "100 levels of nesting");
}

TEST(a_json_value_has_a_size_only_once_it_is_whole)
{
	struct tfev_str value = TFEV_STR("{\"a}\\\"\": [1, {}]} ");

	for (size_t size = 0; size <= value.size; size++)
		assert_int_equal(tfev_json_value_size(tfev_str_head(value, size)),
		                 size + 1 >= value.size ? value.size - 1 : 0);
	assert_true(tfev_looks_like_json(TFEV_STR(" [-1")) && !tfev_looks_like_json(TFEV_STR("[INFO] loss")));
}

TEST(media_are_told_by_their_headers)
{
	static const struct {
		struct tfev_str bytes;
		const char *description;
	} cases[] = {
		{BYTES("\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\1\0\0\0\0\3\10\6\0\0\0....\0\0\0\0IEND...."),
	     "png 256x3x4 whole"},
		{BYTES("\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\1\0\0\0\0\3\10\0\0\0\0...."), "png 256x3x1"},
		{BYTES("\xFF\xD8\xFF\xE0\0\4..\xFF\xC0\0\13\10\0\2\0\3\1...\xFF\xD9"), "jpg 3x2x1 whole"},
		{BYTES("GIF89a\5\0\6\0\0\0\0,\0\0\0\0\5\0\6\0\0\2\2D\1\0;"), "gif 5x6x3 whole"},
		{BYTES("GIF89a\5\0\6\0\0\0\0,\0\0\0\0\5\0\6\0\0\2\2D"), "gif 5x6x3"},
		{BYTES("GIF89a\5\0\6\0\0\0\0;"), "gif 5x6x3"}, /* Pillow refuses a GIF without a frame. */
		{BYTES("RIFF....WAVEfmt \20\0\0\0\1\0\2\0\x40\x1F\0\0....\4\0\20\0data\50\0\0\0"),
	     "wav 0x0x2 10 at 8000"},
		{BYTES("\x89PNG"), "bin 0x0x0"},
	};

	EACH (i, cases) {
		struct tfev_media media = tfev_media_identify(cases[i].bytes);

		tfev_buf_printf(&built, "%s %ux%ux%u%s", media.extension, media.width, media.height, media.channels,
		                media.complete ? " whole" : "");
		if (media.sample_rate)
			tfev_buf_printf(&built, " %u at %u", media.frames, media.sample_rate);
		assert_built(cases[i].description);
	}
	assert_null(tfev_media_identify(TFEV_STR("<svg><script>")).mime_type);
}

RUN_TESTS(CASE(every_way_to_save_text_gives_the_same_lines), CASE(surrogate_pairs_survive_the_ends_of_reads),
          CASE(json_keeps_what_cjson_alone_would_lose), CASE(bad_json_is_refused_with_its_line),
          CASE(a_json_value_has_a_size_only_once_it_is_whole), CASE(media_are_told_by_their_headers))
