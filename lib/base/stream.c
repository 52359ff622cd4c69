#include "base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/zstd.h"

#define COMPRESSED_BLOCK (32 * TFEV_KIB)

struct tfev_inflater {
	z_stream zlib;
	struct tfev_zstd *zstd; /* Set in place of zlib, for that compression. */
	enum tfev_compression compression;
	bool between_members;
	bool output_pending; /* The last call filled its buffer, so the library may hold more. */
	const char *fault;   /* What is wrong with the data; reported once the bytes before it are handed out. */
};

static const struct {
	const char *bytes;
	enum tfev_compression compression;
} signatures[] = {
	{"\x1F\x8B\x08", TFEV_GZIP},
	{"\x28\xB5\x2F\xFD", TFEV_ZSTD},
	{"\x50\x2A\x4D\x18", TFEV_ZSTD}, /* A frame to be skipped, with which pzstd begins. */
};

static enum tfev_status open_path(struct tfev_stream *stream, struct tfev_error *err)
{
	stream->fd = open(stream->path, O_RDONLY | O_CLOEXEC);
	stream->owns_fd = stream->fd >= 0;
	return stream->owns_fd ? TFEV_OK : tfev_fail_errno(err, "%s", stream->name);
}

enum tfev_status tfev_stream_open(struct tfev_stream *stream, const char *path, struct tfev_error *err)
{
	bool is_stdin = tfev_is_dash(path);
	struct stat info;

	*stream = (struct tfev_stream){.path = path, .name = is_stdin ? "stdin" : path, .fd = STDIN_FILENO};
	if (!is_stdin)
		TFEV_TRY(open_path(stream, err));
	if (fstat(stream->fd, &info) != 0)
		return tfev_fail_errno(err, "%s", stream->name);
	if (S_ISDIR(info.st_mode))
		return tfev_fail(err, TFEV_INVALID, "%s: is a directory, not a file", stream->name);

	/* Files under /proc claim to be empty, so an empty file is read like a pipe. */
	off_t start = S_ISREG(info.st_mode) ? lseek(stream->fd, 0, SEEK_CUR) : -1;

	stream->seekable = start >= 0 && start < info.st_size;
	if (stream->seekable) {
		stream->start = (uint64_t)start;
		stream->size = (uint64_t)(info.st_size - start);
	}
	return TFEV_OK;
}

void tfev_stream_borrow(struct tfev_stream *stream, int fd, uint64_t start, uint64_t size, const char *name)
{
	*stream = (struct tfev_stream){.name = name, .fd = fd, .seekable = true, .start = start, .size = size};
}

static enum tfev_status read_stored(struct tfev_stream *stream, void *into, size_t size, size_t *got,
                                    struct tfev_error *err)
{
	*got = 0;
	if (stream->seekable) {
		if (stream->offset >= stream->size)
			return TFEV_OK;
		if (stream->fd < 0)
			TFEV_TRY(open_path(stream, err));
		TFEV_TRY(tfev_read_at(stream->fd, into, (size_t)TFEV_MIN(size, stream->size - stream->offset),
		                      stream->start + stream->offset, got, stream->name, err));
	} else {
		ssize_t count;

		while ((count = read(stream->fd, into, size)) < 0)
			if (errno != EINTR)
				return tfev_fail_errno(err, "%s: cannot read", stream->name);
		*got = (size_t)count;
	}
	stream->offset += *got;
	return TFEV_OK;
}

static struct tfev_str bytes_ahead(const struct tfev_stream *stream)
{
	return tfev_str_skip(tfev_buf_str(&stream->ahead), stream->ahead_used);
}

/* Reads `block` bytes at a time until `wanted` are ahead or the input ends. */
static enum tfev_status read_ahead(struct tfev_stream *stream, size_t wanted, size_t block,
                                   struct tfev_error *err)
{
	for (size_t got = 1; got && bytes_ahead(stream).size < wanted; stream->ahead.size += got) {
		tfev_buf_consume(&stream->ahead, stream->ahead_used);
		stream->ahead_used = 0;

		char *room = tfev_buf_room(&stream->ahead, block);

		if (!room)
			return tfev_no_memory(err);
		TFEV_TRY(read_stored(stream, room, block, &got, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_stream_peek(struct tfev_stream *stream, size_t wanted, struct tfev_str *bytes,
                                  struct tfev_error *err)
{
	TFEV_TRY(read_ahead(stream, wanted, TFEV_MAX(wanted, 64), err));
	*bytes = bytes_ahead(stream);
	return TFEV_OK;
}

enum tfev_compression tfev_compression_of(struct tfev_str start)
{
	for (size_t i = 0; i < TFEV_COUNT(signatures); i++)
		if (tfev_str_starts(start, signatures[i].bytes))
			return signatures[i].compression;
	return TFEV_UNCOMPRESSED;
}

enum tfev_compression tfev_stream_compression(const struct tfev_stream *stream)
{
	return stream->inflater ? stream->inflater->compression : TFEV_UNCOMPRESSED;
}

enum tfev_status tfev_stream_starts_with(struct tfev_stream *stream, const char *signature, bool *fits,
                                         struct tfev_error *err)
{
	struct tfev_str start;

	*fits = true;
	for (size_t i = 0; *fits && signature[i]; i++) {
		TFEV_TRY(tfev_stream_peek(stream, i + 1, &start, err));
		*fits = start.size > i && start.data[i] == signature[i];
	}
	return TFEV_OK;
}

enum tfev_status tfev_stream_inflate_if_compressed(struct tfev_stream *stream, struct tfev_error *err)
{
	for (size_t i = 0; i < TFEV_COUNT(signatures); i++) {
		bool fits;

		TFEV_TRY(tfev_stream_starts_with(stream, signatures[i].bytes, &fits, err));
		if (fits)
			return tfev_stream_inflate(stream, signatures[i].compression, err);
	}
	return TFEV_OK;
}

enum tfev_status tfev_stream_inflate(struct tfev_stream *stream, enum tfev_compression compression,
                                     struct tfev_error *err)
{
	stream->inflater = calloc(1, sizeof *stream->inflater);
	if (!stream->inflater)
		return tfev_no_memory(err);
	stream->inflater->compression = compression;
	if (compression == TFEV_ZSTD)
		return tfev_zstd_new(&stream->inflater->zstd, stream->name, err);
	if (inflateInit2(&stream->inflater->zlib, compression == TFEV_GZIP ? MAX_WBITS + 16 : -MAX_WBITS) != Z_OK)
		return tfev_no_memory(err);
	return TFEV_OK;
}

/* One call of inflate, which may give no output. */
static enum tfev_status inflate_some(struct tfev_stream *stream, void *into, size_t size, size_t *got,
                                     struct tfev_error *err)
{
	struct tfev_inflater *inflater = stream->inflater;
	z_stream *zlib = &inflater->zlib;
	struct tfev_str input = bytes_ahead(stream);

	zlib->next_in = (Bytef *)input.data;
	zlib->avail_in = (uInt)input.size;
	zlib->next_out = into;
	zlib->avail_out = (uInt)size;

	int result = inflate(zlib, Z_NO_FLUSH);

	stream->ahead_used += input.size - zlib->avail_in;
	*got = size - zlib->avail_out;
	inflater->between_members = result == Z_STREAM_END;
	inflater->output_pending = result != Z_STREAM_END && zlib->avail_out == 0;

	if (result == Z_MEM_ERROR)
		return tfev_no_memory(err);
	if (result == Z_STREAM_END)
		inflateReset(zlib);
	else if (result != Z_OK && result != Z_BUF_ERROR)
		inflater->fault = "is corrupt";
	return TFEV_OK;
}

/* The same for zstd. */
static enum tfev_status inflate_some_zstd(struct tfev_stream *stream, void *into, size_t size, size_t *got,
                                          struct tfev_error *err)
{
	struct tfev_inflater *inflater = stream->inflater;
	struct tfev_str input = bytes_ahead(stream);

	if (inflater->output_pending) {
		*got = tfev_zstd_give(inflater->zstd, into, size);
		inflater->output_pending = *got == size;
		return TFEV_OK;
	}

	enum tfev_status status = tfev_zstd_take(inflater->zstd, &input, stream->name, err);

	stream->ahead_used = stream->ahead.size - input.size;
	inflater->between_members = status == TFEV_END;
	inflater->output_pending = status == TFEV_OK;
	if (status != TFEV_CORRUPT)
		return tfev_end_is_ok(status);
	inflater->fault = "is corrupt";
	return TFEV_OK;
}

static enum tfev_status read_inflated(struct tfev_stream *stream, void *into, size_t size, size_t *got,
                                      struct tfev_error *err)
{
	struct tfev_inflater *inflater = stream->inflater;

	for (*got = 0; *got == 0 && size > 0;) {
		if (inflater->fault)
			return tfev_fail(err, TFEV_CORRUPT, "%s: the compressed data %s at byte %" PRIu64, stream->name,
			                 inflater->fault, stream->offset - bytes_ahead(stream).size);
		if (inflater->between_members && inflater->compression == TFEV_DEFLATE)
			break;
		if (!inflater->output_pending)
			TFEV_TRY(read_ahead(stream, 1, COMPRESSED_BLOCK, err));

		struct tfev_str input = bytes_ahead(stream);

		if (inflater->between_members && input.size == 0)
			break;
		if (inflater->between_members && input.data[0] == 0)
			stream->ahead_used++; /* Padding after a member, which gzip(1) allows too. */
		else if (input.size == 0 && !inflater->output_pending)
			inflater->fault = "is cut short";
		else if (inflater->zstd)
			TFEV_TRY(inflate_some_zstd(stream, into, size, got, err));
		else
			TFEV_TRY(inflate_some(stream, into, TFEV_MIN(size, 1024 * TFEV_MIB), got, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_stream_read(struct tfev_stream *stream, void *into, size_t size, size_t *got,
                                  struct tfev_error *err)
{
	struct tfev_str ahead = bytes_ahead(stream);

	if (stream->inflater)
		return read_inflated(stream, into, size, got, err);
	if (ahead.size == 0)
		return read_stored(stream, into, size, got, err);

	*got = TFEV_MIN(size, ahead.size);
	memcpy(into, ahead.data, *got);
	stream->ahead_used += *got;
	return TFEV_OK;
}

enum tfev_status tfev_stream_sample(struct tfev_stream *stream, char *into, size_t size, size_t *got,
                                    struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;
	size_t more = 1;

	for (*got = 0; status == TFEV_OK && more && *got < size; *got += more)
		status = tfev_stream_read(stream, into + *got, size - *got, &more, err);
	return status == TFEV_CORRUPT ? TFEV_OK : status;
}

enum tfev_status tfev_stream_is_start_of(struct tfev_stream *start, struct tfev_stream *whole, bool *is_start,
                                         struct tfev_error *err)
{
	char ours[16 * TFEV_KIB], theirs[sizeof ours];
	size_t size, their_size;

	do {
		TFEV_TRY(tfev_stream_sample(start, ours, sizeof ours, &size, err));
		TFEV_TRY(tfev_stream_sample(whole, theirs, sizeof theirs, &their_size, err));
		*is_start = size <= their_size && memcmp(ours, theirs, size) == 0;
	} while (*is_start && size);

	/* Compressed data that is broken may have gone on in any way. */
	enum tfev_status status = tfev_stream_read(start, ours, 1, &size, err);

	*is_start &= status == TFEV_OK;
	return status == TFEV_CORRUPT ? TFEV_OK : status;
}

enum tfev_status tfev_stream_sample_start(const struct tfev_stream *stream, char *into, size_t size,
                                          size_t *got, struct tfev_error *err)
{
	struct tfev_stream copy;

	*got = 0;
	tfev_stream_borrow(&copy, stream->fd, stream->start, stream->size, stream->name);

	enum tfev_status status = tfev_stream_inflate_if_compressed(&copy, err);

	if (status == TFEV_OK)
		status = tfev_stream_sample(&copy, into, size, got, err);
	tfev_stream_close(&copy);
	return status;
}

enum tfev_status tfev_stream_append(struct tfev_stream *stream, struct tfev_buf *buf, size_t size,
                                    struct tfev_error *err)
{
	char *room = tfev_buf_room(buf, size);
	size_t got;

	if (!room)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_stream_read(stream, room, size, &got, err));
	buf->size += got;
	return got ? TFEV_OK : TFEV_END;
}

enum tfev_status tfev_stream_read_all(struct tfev_stream *stream, struct tfev_buf *buf,
                                      struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	while (status == TFEV_OK) {
		if (buf->size > TFEV_MAX_DOCUMENT || stream->size > TFEV_MAX_DOCUMENT)
			return tfev_fail(err, TFEV_INVALID, "%s: is larger than the limit of %zu MiB", stream->name,
			                 TFEV_MAX_DOCUMENT / TFEV_MIB);
		status = tfev_stream_append(stream, buf, 256 * TFEV_KIB, err);
	}
	return tfev_end_is_ok(status);
}

bool tfev_stream_ready(struct tfev_stream *stream, double seconds)
{
	struct pollfd wanted = {.fd = stream->fd, .events = POLLIN};

	if (stream->seekable || bytes_ahead(stream).size ||
	    (stream->inflater && stream->inflater->output_pending))
		return true;
	return poll(&wanted, 1, (int)(TFEV_MAX(seconds, 0) * 1000)) != 0;
}

void tfev_stream_seek(struct tfev_stream *stream, uint64_t offset)
{
	struct tfev_inflater *inflater = stream->inflater;

	stream->offset = offset;
	stream->ahead.size = stream->ahead_used = 0;
	if (inflater) {
		if (inflater->zstd)
			tfev_zstd_reset(inflater->zstd);
		else
			inflateReset(&inflater->zlib);
		inflater->between_members = inflater->output_pending = false;
		inflater->fault = NULL;
	}
}

static enum tfev_status copy_to_scratch(struct tfev_stream *stream, int scratch, struct tfev_env *env,
                                        struct tfev_error *err)
{
	struct tfev_buf block = {0};
	enum tfev_status status = TFEV_OK;

	for (uint64_t done = 0; status == TFEV_OK; block.size = 0) {
		status = tfev_stream_append(stream, &block, 128 * TFEV_KIB, err);
		if (status == TFEV_OK)
			status = tfev_write_all(scratch, tfev_buf_str(&block), "temporary file", err);
		done += block.size;
		if (env)
			tfev_progress(env, done, 0);
	}
	tfev_buf_free(&block);
	return tfev_end_is_ok(status);
}

enum tfev_status tfev_stream_spool(struct tfev_stream *stream, struct tfev_env *env, struct tfev_error *err)
{
	int scratch;

	if (stream->seekable && !stream->inflater)
		return TFEV_OK;
	TFEV_TRY(tfev_open_scratch(&scratch, err));

	enum tfev_status status = copy_to_scratch(stream, scratch, env, err);
	const char *name = stream->name;

	tfev_stream_close(stream);
	tfev_stream_borrow(stream, scratch, 0, (uint64_t)lseek(scratch, 0, SEEK_CUR), name);
	stream->owns_fd = true;
	return status;
}

void tfev_stream_park(struct tfev_stream *stream)
{
	if (!stream->seekable || !stream->owns_fd || !stream->path)
		return;
	close(stream->fd);
	stream->fd = -1;
	stream->owns_fd = false;
}

void tfev_stream_close(struct tfev_stream *stream)
{
	if (stream->inflater) {
		inflateEnd(&stream->inflater->zlib);
		tfev_zstd_free(stream->inflater->zstd);
	}
	if (stream->owns_fd)
		close(stream->fd);
	free(stream->inflater);
	tfev_buf_free(&stream->ahead);
	*stream = (struct tfev_stream){0};
}
