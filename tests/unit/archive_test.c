/* Archives that are cut or have a byte flipped: no record is lost in silence, and none is made up. */
#include <tfev_config.h>

#include "read/catalog.h"
#include "record/reader.h"
#include "support/check.h"

/* What could be read of an archive. */
struct reading {
	struct tfev_buf records; /* Those of all runs, in order. */
	struct tfev_buf names;
	bool complained;
};

static void read_file(const struct tfev_file *file, const struct reading *whole, struct reading *reading)
{
	struct tfev_stream stream;
	struct tfev_reader reader;
	struct tfev_span span;

	assert_ok(tfev_file_open(file, &stream, &failure));

	enum tfev_status status = tfev_reader_start(&reader, &stream, 4096, &failure);

	while (status == TFEV_OK || status == TFEV_CORRUPT || status == TFEV_TRUNCATED) {
		status = tfev_reader_next(&reader, 0, &span, &failure);
		reading->complained |= status != TFEV_OK && status != TFEV_END && status != TFEV_TRUNCATED;
		if (status != TFEV_OK)
			continue;
		assert_true(!whole || memmem(tfev_buf_str(&whole->records).data, whole->records.size, span.bytes.data,
		                             span.bytes.size));
		tfev_buf_add(&reading->records, span.bytes);
	}
	tfev_reader_free(&reader);
	tfev_stream_close(&stream);
}

static struct reading read_archive(const char *path, const struct reading *whole)
{
	struct reading reading = {0};
	struct tfev_env env = {0};
	struct tfev_log log;
	enum tfev_status status = tfev_log_open_path(&log, path, 0, &env, &failure);

	assert_true(status == TFEV_OK || status == TFEV_INVALID);
	reading.complained = status != TFEV_OK || env.damaged || log.unread.count;
	for (size_t i = 0; status == TFEV_OK && i < log.runs.count; i++) {
		/* In a zip file, no checksum covers the bits that make a member a link. */
		if (tfev_str_is(log.runs.items[i].name, "latest"))
			continue;
		tfev_buf_printf(&reading.names, "%s ", log.runs.items[i].name.data);
		for (size_t j = 0; j < log.runs.items[i].file_count; j++)
			read_file(&log.runs.items[i].files[j], whole, &reading);
	}
	tfev_log_free(&log);
	return reading;
}

static void free_reading(struct reading *reading)
{
	tfev_buf_free(&reading->records);
	tfev_buf_free(&reading->names);
}

static void check_spoiled(struct tfev_str bytes, const struct reading *whole)
{
	struct reading reading = read_archive(scratch_file("archive", bytes), whole);
	bool is_whole = tfev_str_equal(tfev_buf_str(&reading.names), tfev_buf_str(&whole->names)) &&
	                tfev_str_equal(tfev_buf_str(&reading.records), tfev_buf_str(&whole->records));

	assert_no_fault(reading.complained || is_whole ? NULL : "a loss went unmentioned", bytes);
	free_reading(&reading);
}

static void cut_and_flip(const char *path)
{
	struct reading whole = read_archive(path, NULL);
	struct tfev_stream stream;
	struct tfev_buf bytes = {0};

	assert_false(whole.complained);
	assert_text(tfev_buf_str(&whole.names), "a b ");
	assert_ok(tfev_stream_open(&stream, path, &failure));
	assert_ok(tfev_stream_read_all(&stream, &bytes, &failure));

	for (size_t at = 0; at < bytes.size; at++) {
		/* The shortest starts could be those of an event file that has just been made. */
		if (at >= TFEV_FRAME_HEADER)
			check_spoiled((struct tfev_str){bytes.data, at}, &whole);
		bytes.data[at] ^= 0x11;
		check_spoiled(tfev_buf_str(&bytes), &whole);
		bytes.data[at] ^= 0x11;
	}
	tfev_stream_close(&stream);
	tfev_buf_free(&bytes);
	free_reading(&whole);
}

TEST(a_spoiled_zip)
{
	cut_and_flip("tests/data/archives/logs.zip");
}

TEST(a_spoiled_tar)
{
	cut_and_flip("tests/data/archives/logs.tar");
}

TEST(a_spoiled_tar_in_gzip)
{
	cut_and_flip("tests/data/archives/logs.tar.gz");
}

TEST(a_spoiled_tar_in_zstd)
{
	if (!TFEV_HAVE_ZSTD)
		skip();
	cut_and_flip("tests/data/archives/logs.tar.zst");
}

RUN_TESTS(CASE(a_spoiled_zip), CASE(a_spoiled_tar), CASE(a_spoiled_tar_in_gzip), CASE(a_spoiled_tar_in_zstd))
