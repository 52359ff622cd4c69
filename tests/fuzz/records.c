/* The record reader. A fuzzer cannot guess checksums, so an input writes HEAD where it wants a header's
 * checksum, and DATA where it wants that of a payload. */
#include "record/frame.h"
#include "support/fuzz.h"

static void mend(char *at, size_t size, const char *mark)
{
	if (memcmp(at + size, mark, 4) == 0)
		tfev_store32(at + size, tfev_crc_mask(tfev_crc32c((struct tfev_str){at, size})));
}

/* From the back, so that a record inside another is finished first. */
static void mend_checksums(struct tfev_buf *log)
{
	for (size_t left = TFEV_FRAME_HEADER; left <= log->size; left++) {
		char *header = log->data + log->size - left;

		mend(header, 8, "HEAD");
		if (tfev_frame_is_header(header) && tfev_frame_size(header) <= left)
			mend(header + TFEV_FRAME_HEADER, tfev_load32(header), "DATA");
	}
}

static struct stretches read_log(const char *path, struct tfev_str content, size_t block, bool as_pipe)
{
	struct stretches found = {0};
	struct tfev_stream stream;
	struct tfev_error err;

	REQUIRE(tfev_stream_open(&stream, path, &err) == TFEV_OK);
	stream.seekable &= !as_pipe;
	require_no(reader_fault(&stream, block, content, &found));
	tfev_stream_close(&stream);
	return found;
}

/* As far as it goes. */
static void inflate_log(const char *path, struct tfev_buf *log)
{
	struct tfev_stream stream;
	struct tfev_error err;

	log->size = 0;
	REQUIRE(tfev_stream_open(&stream, path, &err) == TFEV_OK);
	REQUIRE(tfev_stream_inflate(&stream, TFEV_GZIP, &err) == TFEV_OK);
	(void)accepted(tfev_stream_read_all(&stream, log, &err), &err);
	tfev_stream_close(&stream);
}

void fuzz(struct tfev_str input)
{
	struct tfev_buf log = {0};

	tfev_buf_add(&log, input);
	mend_checksums(&log);

	const char *path = as_file(tfev_buf_str(&log));

	if (tfev_compression_of_records(tfev_buf_str(&log)))
		inflate_log(path, &log);

	/* The result may not depend on how the bytes arrive. */
	struct stretches whole = read_log(path, tfev_buf_str(&log), 64 * TFEV_KIB, false);
	struct stretches pieces = read_log(path, tfev_buf_str(&log), 1 + input.size / 8, input.size % 2);

	REQUIRE(whole.count == pieces.count);
	for (size_t i = 0; i < whole.count; i++)
		REQUIRE(whole.items[i].end == pieces.items[i].end && whole.items[i].status == pieces.items[i].status);
	free(whole.items);
	free(pieces.items);
	tfev_buf_free(&log);
}
