/* npy headers and zip files. */
#include "format/npy.h"
#include "format/npz_writer.h"
#include "support/check.h"

/* From Python's zipfile: the member "a.npy", which holds "hello hello hello", deflated. */
static const struct tfev_str deflated_zip =
	BYTES("\x50\x4B\x03\x04\x14\x00\x00\x00\x08\x00\x00\x00\x21\x00\x80\x88\xF9\xE5\x0A\x00\x00\x00\x11\x00"
          "\x00\x00\x05\x00\x00\x00\x61\x2E\x6E\x70\x79\xCB\x48\xCD\xC9\xC9\x57\xC8\x40\x90\x00\x50\x4B\x01"
          "\x02\x14\x03\x14\x00\x00\x00\x08\x00\x00\x00\x21\x00\x80\x88\xF9\xE5\x0A\x00\x00\x00\x11\x00\x00"
          "\x00\x05\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80\x01\x00\x00\x00\x00\x61\x2E\x6E\x70\x79"
          "\x50\x4B\x05\x06\x00\x00\x00\x00\x01\x00\x01\x00\x33\x00\x00\x00\x2D\x00\x00\x00\x00\x00");

static enum tfev_status parse_header(const char *dict, struct tfev_npy *npy)
{
	size_t version = 1 + random_below(3);
	size_t size;

	tfev_buf_text(&built, TFEV_NPY_MAGIC);
	tfev_buf_little_endian(&built, version, 2);
	tfev_buf_little_endian(&built, strlen(dict) + 2, version == 1 ? 2 : 4);
	tfev_buf_printf(&built, "%s \n", dict);
	assert_ok(tfev_npy_header_size(tfev_buf_str(&built), &size, &failure));
	assert_int_equal(size, built.size);
	return tfev_npy_parse(take_built(), npy, &failure);
}

TEST(headers_are_python_literals)
{
	static const char *const cases[][2] = {
		{"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }", "float32 (2, 3)"},
		{"{\"shape\":(3L,),\"fortran_order\":True,\"descr\":\">u2\"}", "uint16 (3,) big fortran"},
		{"{'descr': '|b1', 'fortran_order': False, 'shape': ()}", "bool ()"},
		{"{'descr': '<f2', 'fortran_order': False, 'shape': (0, 3)}", "float16 (0, 3)"},
		{"{'descr': '|V2', 'fortran_order': False, 'shape': ()}", "bfloat16 ()"},
		{"{'descr': '<U2', 'fortran_order': False, 'shape': ()}", "strings ()"},
		{"{'descr': '<M8[s]', 'fortran_order': False, 'shape': ()}", "dates or durations ()"},
		{"{'descr': [('a]', [('b', '<i4')])], 'fortran_order': False, 'shape': (1,)}",
	     "structured records (1,)"},
	};
	struct tfev_npy npy;

	EACH (i, cases) {
		assert_ok(parse_header(cases[i][0], &npy));
		tfev_buf_printf(&built, "%s %s%s%s",
		                npy.type.holds ? npy.type.holds : tfev_dtype_name(npy.type.dtype),
		                tfev_show_shape(&npy.shape).text, npy.type.big_endian ? " big" : "",
		                npy.fortran_order ? " fortran" : "");
		assert_built(cases[i][1]);
	}
	assert_ok(parse_header("{'descr': '<f16', 'fortran_order': False, 'shape': ()}", &npy));
	assert_non_null(npy.type.holds);
}

TEST(bad_headers_are_refused)
{
	static const char *const cases[][2] = {
		{"{'descr': '<f4', 'shape': ()}", "not a dict of descr"},
		{"{'descr': 'f4'}", "\"descr\" is malformed"},
		{"{'shape': (-1,)}", "\"shape\" is malformed"},
		{"{'shape': (1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)}", "32 dimensions"},
		{"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "more than any file"},
	};
	struct tfev_npy npy;
	size_t size;

	EACH (i, cases)
		assert_fails(parse_header(cases[i][0], &npy), TFEV_INVALID, cases[i][1]);
	assert_fails(tfev_npy_header_size(TFEV_STR("\x93NUMPY\4\0\0\0\0\0"), &size, &failure), TFEV_INVALID,
	             "version 4");
	assert_fails(tfev_npy_header_size(TFEV_STR("\x93NUMPY\2\0\0\0\0\1"), &size, &failure), TFEV_INVALID,
	             "cannot have");
}

TEST(an_array_is_written_as_numpy_saves_it)
{
	struct tfev_buf wanted = {0};

	tfev_buf_add(&wanted, TFEV_STR("\x93NUMPY\1\0v\0"));
	tfev_buf_printf(&wanted, "%-117s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }");
	tfev_buf_add(&wanted, TFEV_STR("\0\0\xC0\x3F"));
	tfev_npy_add(&built, &(struct tfev_array){TFEV_BFLOAT16, {1, {1}}, 1, "\xC0\x3F"});
	assert_bytes(take_built(), tfev_buf_str(&wanted));
	tfev_buf_free(&wanted);
}

/* Adds "NAME=CONTENT;" to `built` for each member. */
static enum tfev_status list_members(struct tfev_str file)
{
	struct tfev_stream stream, part;
	struct tfev_zip zip = {0};

	open_bytes(&stream, file, false);

	enum tfev_status status = tfev_zip_read(&zip, &stream, &failure);

	for (size_t i = 0; status == TFEV_OK && i < zip.members.count; i++) {
		const struct tfev_zip_member *member = &zip.members.items[i];

		status = tfev_zip_require_readable(member, stream.name, &failure);
		if (status != TFEV_OK)
			break;
		tfev_stream_borrow(&part, stream.fd, member->content.offset, member->content.stored_size, "member");
		if (member->content.deflated)
			assert_ok(tfev_stream_inflate(&part, TFEV_DEFLATE, &failure));
		tfev_buf_printf(&built, "%.*s=", TFEV_FMT(member->name));
		status = tfev_stream_read_all(&part, &built, &failure);
		tfev_buf_byte(&built, ';');
		tfev_stream_close(&part);
	}
	tfev_zip_free(&zip);
	tfev_stream_close(&stream);
	return status;
}

TEST(a_zip_file_is_read_whole_and_refused_if_cut_anywhere)
{
	assert_ok(list_members(deflated_zip));
	assert_built("a.npy=hello hello hello;");
	for (size_t size = 1; size < deflated_zip.size; size++)
		assert_fails(list_members(tfev_str_head(deflated_zip, size)), TFEV_INVALID, "cut short");
}

TEST(a_directory_that_lies_is_refused)
{
	static const struct {
		size_t offset; /* From the directory's entry. */
		char byte;
		const char *cause;
	} cases[] = {
		{8, 1, "is encrypted"},
		{10, 12, "compressed in another way"},
		{22, 1, "more bytes than the file holds"},
		{27, 1, "stored bytes can hold"},
		{29, 1, "directory is damaged"},
		{42, 1, "header is damaged"},
		{45, 1, "points outside"},
		{46, 'b', "name differs"},
		{61, 2, "as many members"},
	};
	size_t entry = tfev_load32(deflated_zip.data + deflated_zip.size - 6);

	EACH (i, cases) {
		tfev_buf_add(&built, deflated_zip);
		built.data[entry + cases[i].offset] = cases[i].byte;
		assert_fails(list_members(take_built()), TFEV_INVALID, cases[i].cause);
	}
}

TEST(written_members_never_share_a_name)
{
	static const char *const keys[] = {"a", "a", "a~2", "b\n"};
	struct tfev_npz_writer writer = {0};
	struct tfev_buf content = {0};

	EACH (i, keys) {
		tfev_buf_printf(&content, "%zu", i);
		tfev_npz_add(&writer, &built, tfev_str(keys[i]), &content);
	}
	tfev_npz_end(&writer, &built);
	assert_ok(list_members(take_built()));
	assert_built("a.npy=0;a~2.npy=01;a~2~2.npy=012;b\\n.npy=0123;");
	tfev_buf_free(&content);
}

RUN_TESTS(CASE(headers_are_python_literals), CASE(bad_headers_are_refused),
          CASE(an_array_is_written_as_numpy_saves_it),
          CASE(a_zip_file_is_read_whole_and_refused_if_cut_anywhere), CASE(a_directory_that_lies_is_refused),
          CASE(written_members_never_share_a_name))
