/* Paths, directories, sources and sinks. */
#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/sink.h"
#include "base/tempfile.h"
#include "support/check.h"

/* Adds to `built`, in reads of the given size. */
static enum tfev_status drain(struct tfev_stream *stream, size_t size)
{
	enum tfev_status status = TFEV_OK;

	while (status == TFEV_OK)
		status = tfev_stream_append(stream, &built, size, &failure);
	return tfev_end_is_ok(status);
}

static enum tfev_status inflate_all(struct tfev_str stored, enum tfev_compression compression, size_t size)
{
	struct tfev_stream stream;

	open_bytes(&stream, stored, false);
	assert_ok(tfev_stream_inflate(&stream, compression, &failure));

	enum tfev_status status = drain(&stream, size);

	tfev_stream_close(&stream);
	return status;
}

TEST(paths_come_apart)
{
	static const char *const cases[][4] = {
		{"a/b.c.csv/", "a", "b.c.csv", "b.c"},
		{"x.csv.gz", ".", "x.csv.gz", "x"},
		{"/.hidden", "/", ".hidden", ".hidden"},
		{"a//b", "a", "b", "b"},
	};

	EACH (i, cases) {
		assert_text(tfev_path_parent(tfev_str(cases[i][0])), cases[i][1]);
		assert_text(tfev_path_base(tfev_str(cases[i][0])), cases[i][2]);
		assert_text(tfev_path_stem(tfev_str(cases[i][0])), cases[i][3]);
	}
}

static bool exists(const char *name)
{
	return access(scratch_path(name), F_OK) == 0;
}

static void make_directories(const char *name)
{
	struct tfev_tempfiles set = {0};

	assert_ok(tfev_tempfiles_mkdir(&set, scratch_path(name), false, &failure));
	tfev_tempfiles_keep(&set);
}

static void append_to(struct tfev_tempfile *file, const char *text)
{
	int fd;

	assert_ok(tfev_tempfile_open(file, &fd, &failure));
	assert_ok(tfev_finish_file(fd, tfev_write_all(fd, tfev_str(text), "", &failure), false, "", &failure));
}

TEST(only_the_directories_that_were_made_are_discarded)
{
	struct tfev_tempfiles set = {0};

	make_directories("old");
	assert_ok(tfev_tempfiles_mkdir(&set, scratch_path("old/a//b/"), false, &failure));
	assert_true(exists("old/a/b"));
	assert_fails(tfev_tempfiles_mkdir(&set, scratch_file("file", TFEV_STR("")), false, &failure), TFEV_IO,
	             "is not a directory");
	assert_fails(tfev_tempfiles_mkdir(&set, scratch_path("file/a"), false, &failure), TFEV_IO,
	             "cannot create");
	tfev_tempfiles_discard(&set);
	assert_true(!exists("old/a") && exists("old") && exists("file"));
}

TEST(a_discard_spares_what_was_committed_and_what_was_there_before)
{
	struct tfev_tempfiles set = {0};
	struct tfev_tempfile *committed, *abandoned, *taken;
	struct tfev_stream stream;
	int fd;

	assert_ok(tfev_tempfiles_mkdir(&set, scratch_path("new"), false, &failure));
	assert_ok(tfev_tempfiles_add_in(&set, scratch_path("new"), ".a-", "", &committed, &failure));
	assert_ok(tfev_tempfiles_add(&set, scratch_path("new/abandoned"), "", &abandoned, &failure));
	assert_ok(tfev_tempfiles_add(&set, scratch_file("new/theirs", TFEV_STR("")), "shown", &taken, &failure));
	append_to(committed, "ab");
	append_to(abandoned, "x");
	append_to(committed, "c");
	assert_fails(tfev_tempfile_open(taken, &fd, &failure), TFEV_IO, "shown: cannot write: File exists");
	assert_ok(tfev_tempfile_commit(committed, scratch_path("new/target"), true, &failure));
	tfev_tempfiles_discard(&set);

	assert_true(!exists("new/abandoned") && exists("new/theirs"));
	assert_ok(tfev_stream_open(&stream, scratch_path("new/target"), &failure));
	assert_ok(tfev_stream_read_all(&stream, &built, &failure));
	assert_built("abc");
	tfev_stream_close(&stream);
}

TEST(removing_entries_goes_by_the_prefix_and_follows_no_link)
{
	make_directories("top/tree/a");
	make_directories("top/other");
	scratch_file("top/other/file", TFEV_STR("x"));
	assert_int_equal(symlink(scratch_path("top/other"), scratch_path("top/tree/a/link")), 0);
	assert_ok(tfev_remove_entries(scratch_path("top"), "tr", &failure));
	assert_true(!exists("top/tree") && exists("top/other/file"));
}

TEST(a_sink_keeps_small_and_large_writes_in_order)
{
	const char *path = scratch_path("sink");
	struct tfev_buf all = {0};
	struct tfev_sink sink = {.name = path, .fd = open(path, O_WRONLY | O_CREAT, 0666)};
	struct tfev_stream stream;

	for (size_t i = 0; i < 20; i++) {
		add_random_bytes(&built, i % 10 == 9 ? 70000 : 20000);
		tfev_buf_join(&all, &built);
		assert_ok(tfev_sink_write(&sink, take_built(), &failure));
	}
	assert_ok(tfev_finish_file(sink.fd, tfev_sink_flush(&sink, &failure), false, path, &failure));
	tfev_buf_free(&sink.buf);

	assert_ok(tfev_stream_open(&stream, path, &failure));
	assert_ok(tfev_stream_read_all(&stream, &built, &failure));
	assert_bytes(take_built(), tfev_buf_str(&all));
	tfev_stream_close(&stream);
	tfev_buf_free(&all);
}

TEST(a_pipe_can_be_peeked_at_and_then_spooled)
{
	struct tfev_stream stream;
	struct tfev_str start;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	stream = (struct tfev_stream){.name = "pipe", .fd = ends[0], .owns_fd = true};
	assert_false(tfev_stream_ready(&stream, 0));
	assert_ok(tfev_write_all(ends[1], TFEV_STR("abc"), "pipe", &failure));
	assert_true(tfev_stream_ready(&stream, 0));
	assert_ok(tfev_stream_peek(&stream, 2, &start, &failure));
	assert_text(start, "abc");
	assert_ok(tfev_write_all(ends[1], TFEV_STR("def"), "pipe", &failure));
	close(ends[1]);

	assert_ok(tfev_stream_spool(&stream, NULL, &failure));
	assert_ok(drain(&stream, 4));
	tfev_stream_seek(&stream, 4);
	assert_ok(drain(&stream, 4));
	assert_built("abcdefef");
	tfev_stream_close(&stream);
}

TEST(a_file_that_grows_is_read_to_its_old_size_and_one_that_shrinks_ends_early)
{
	struct tfev_stream stream;

	open_bytes(&stream, TFEV_STR("abcdef"), false);
	assert_ok(tfev_stream_append(&stream, &built, 2, &failure));
	tfev_stream_park(&stream);
	scratch_file("input", TFEV_STR("abcdefghi"));
	assert_ok(drain(&stream, 100));
	assert_built("abcdef");

	tfev_stream_seek(&stream, 0);
	scratch_file("input", TFEV_STR("abc"));
	assert_ok(drain(&stream, 100));
	assert_built("abc");
	tfev_stream_close(&stream);
}

TEST(gzip_members_are_joined_and_a_raw_stream_ends_by_itself)
{
	struct tfev_buf stored = {0};

	add_compressed(&stored, TFEV_STR("aaaaaaaaaaaa"), TFEV_GZIP);
	add_compressed(&stored, TFEV_STR(""), TFEV_GZIP);
	add_compressed(&stored, TFEV_STR("bc"), TFEV_GZIP);
	tfev_buf_repeat(&stored, '\0', 5);
	for (size_t size = 1; size < 16; size++) {
		assert_ok(inflate_all(tfev_buf_str(&stored), TFEV_GZIP, size));
		assert_built("aaaaaaaaaaaabc");
	}

	stored.size = 0;
	add_compressed(&stored, TFEV_STR("raw"), TFEV_DEFLATE);
	tfev_buf_text(&stored, "more");
	assert_ok(inflate_all(tfev_buf_str(&stored), TFEV_DEFLATE, 2));
	assert_built("raw");
	assert_ok(inflate_all(tfev_buf_str(&stored), TFEV_DEFLATE, 0));
	assert_built("");
	tfev_buf_free(&stored);
}

TEST(broken_gzip_gives_what_it_has_and_then_fails)
{
	struct tfev_buf text = {0};
	struct tfev_buf stored = {0};

	add_random_text(&text, 400, "abc");
	add_compressed(&stored, tfev_buf_str(&text), TFEV_GZIP);
	for (size_t size = 0; size < stored.size; size++) {
		assert_fails(inflate_all((struct tfev_str){stored.data, size}, TFEV_GZIP, 64), TFEV_CORRUPT,
		             "is cut short");

		struct tfev_str got = take_built();

		assert_bytes(got, tfev_str_head(tfev_buf_str(&text), size + 8 >= stored.size ? text.size : got.size));
	}

	stored.data[stored.size - 6] ^= 1;
	assert_fails(inflate_all(tfev_buf_str(&stored), TFEV_GZIP, 64), TFEV_CORRUPT, "is corrupt");
	assert_bytes(take_built(), tfev_buf_str(&text));
	tfev_buf_free(&text);
	tfev_buf_free(&stored);
}

RUN_TESTS(CASE(paths_come_apart), CASE(only_the_directories_that_were_made_are_discarded),
          CASE(a_discard_spares_what_was_committed_and_what_was_there_before),
          CASE(removing_entries_goes_by_the_prefix_and_follows_no_link),
          CASE(a_sink_keeps_small_and_large_writes_in_order), CASE(a_pipe_can_be_peeked_at_and_then_spooled),
          CASE(a_file_that_grows_is_read_to_its_old_size_and_one_that_shrinks_ends_early),
          CASE(gzip_members_are_joined_and_a_raw_stream_ends_by_itself),
          CASE(broken_gzip_gives_what_it_has_and_then_fails))
