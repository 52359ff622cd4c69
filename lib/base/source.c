#include "base/source.h"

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

#define COMPRESSED_BLOCK (32 * TFEV_KIB)

struct tfev_inflater {
	z_stream stream;
	enum tfev_compression compression;
	bool between_members;
	bool output_pending; /* The last call filled its buffer, so zlib may hold more. */
	const char *fault;   /* Held back until the bytes before it have been handed out. */
};

static enum tfev_status open_path(struct tfev_source *source, struct tfev_error *err)
{
	source->fd = open(source->path, O_RDONLY | O_CLOEXEC);
	source->owns_fd = source->fd >= 0;
	return source->owns_fd ? TFEV_OK : tfev_fail_errno(err, "%s", source->name);
}

enum tfev_status tfev_source_open(struct tfev_source *source, const char *path, struct tfev_error *err)
{
	bool is_stdin = tfev_is_dash(path);
	struct stat info;

	*source = (struct tfev_source){.path = path, .name = is_stdin ? "stdin" : path, .fd = STDIN_FILENO};
	if (!is_stdin)
		TFEV_TRY(open_path(source, err));
	if (fstat(source->fd, &info) != 0)
		return tfev_fail_errno(err, "%s", source->name);
	if (S_ISDIR(info.st_mode))
		return tfev_fail(err, TFEV_INVALID, "%s: is a directory, not a file", source->name);

	/* Files under /proc claim to be empty, so an empty file is read like a pipe. */
	off_t start = S_ISREG(info.st_mode) ? lseek(source->fd, 0, SEEK_CUR) : -1;

	source->seekable = start >= 0 && start < info.st_size;
	if (source->seekable) {
		source->start = (uint64_t)start;
		source->size = (uint64_t)(info.st_size - start);
	}
	return TFEV_OK;
}

void tfev_source_borrow(struct tfev_source *source, int fd, uint64_t start, uint64_t size, const char *name)
{
	*source = (struct tfev_source){.name = name, .fd = fd, .seekable = true, .start = start, .size = size};
}

static enum tfev_status read_stored(struct tfev_source *source, void *into, size_t size, size_t *got,
                                    struct tfev_error *err)
{
	*got = 0;
	if (source->seekable) {
		if (source->offset >= source->size)
			return TFEV_OK;
		if (source->fd < 0)
			TFEV_TRY(open_path(source, err));
		TFEV_TRY(tfev_read_at(source->fd, into, (size_t)TFEV_MIN(size, source->size - source->offset),
		                      source->start + source->offset, got, source->name, err));
	} else {
		ssize_t count;

		while ((count = read(source->fd, into, size)) < 0)
			if (errno != EINTR)
				return tfev_fail_errno(err, "%s: cannot read", source->name);
		*got = (size_t)count;
	}
	source->offset += *got;
	return TFEV_OK;
}

static struct tfev_str bytes_ahead(const struct tfev_source *source)
{
	return tfev_str_skip(tfev_buf_str(&source->ahead), source->ahead_used);
}

/* Reads `block` bytes at a time until `wanted` are ahead or the input ends. */
static enum tfev_status read_ahead(struct tfev_source *source, size_t wanted, size_t block,
                                   struct tfev_error *err)
{
	for (size_t got = 1; got && bytes_ahead(source).size < wanted; source->ahead.size += got) {
		tfev_buf_consume(&source->ahead, source->ahead_used);
		source->ahead_used = 0;

		char *room = tfev_buf_room(&source->ahead, block);

		if (!room)
			return tfev_no_memory(err);
		TFEV_TRY(read_stored(source, room, block, &got, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_source_peek(struct tfev_source *source, size_t wanted, struct tfev_str *bytes,
                                  struct tfev_error *err)
{
	TFEV_TRY(read_ahead(source, wanted, TFEV_MAX(wanted, 64), err));
	*bytes = bytes_ahead(source);
	return TFEV_OK;
}

enum tfev_status tfev_source_inflate(struct tfev_source *source, enum tfev_compression compression,
                                     struct tfev_error *err)
{
	source->inflater = calloc(1, sizeof *source->inflater);
	if (!source->inflater)
		return tfev_no_memory(err);
	source->inflater->compression = compression;
	if (inflateInit2(&source->inflater->stream, compression == TFEV_GZIP ? MAX_WBITS + 16 : -MAX_WBITS) !=
	    Z_OK)
		return tfev_no_memory(err);
	return TFEV_OK;
}

/* One call of inflate, which may give no output. */
static enum tfev_status inflate_some(struct tfev_source *source, void *into, size_t size, size_t *got,
                                     struct tfev_error *err)
{
	struct tfev_inflater *inflater = source->inflater;
	z_stream *stream = &inflater->stream;
	struct tfev_str input = bytes_ahead(source);

	stream->next_in = (Bytef *)input.data;
	stream->avail_in = (uInt)input.size;
	stream->next_out = into;
	stream->avail_out = (uInt)size;

	int result = inflate(stream, Z_NO_FLUSH);

	source->ahead_used += input.size - stream->avail_in;
	*got = size - stream->avail_out;
	inflater->between_members = result == Z_STREAM_END;
	inflater->output_pending = result != Z_STREAM_END && stream->avail_out == 0;

	if (result == Z_MEM_ERROR)
		return tfev_no_memory(err);
	if (result == Z_STREAM_END)
		inflateReset(stream);
	else if (result != Z_OK && result != Z_BUF_ERROR)
		inflater->fault = "is corrupt";
	return TFEV_OK;
}

static enum tfev_status read_inflated(struct tfev_source *source, void *into, size_t size, size_t *got,
                                      struct tfev_error *err)
{
	struct tfev_inflater *inflater = source->inflater;

	for (*got = 0; *got == 0 && size > 0;) {
		if (inflater->fault)
			return tfev_fail(err, TFEV_CORRUPT, "%s: the compressed data %s at byte %" PRIu64, source->name,
			                 inflater->fault, source->offset - bytes_ahead(source).size);
		if (inflater->between_members && inflater->compression == TFEV_DEFLATE)
			break;
		if (!inflater->output_pending)
			TFEV_TRY(read_ahead(source, 1, COMPRESSED_BLOCK, err));

		struct tfev_str input = bytes_ahead(source);

		if (inflater->between_members && input.size == 0)
			break;
		if (inflater->between_members && input.data[0] == 0)
			source->ahead_used++; /* Padding after a member, which gzip(1) allows too. */
		else if (input.size == 0 && !inflater->output_pending)
			inflater->fault = "is cut short";
		else
			TFEV_TRY(inflate_some(source, into, TFEV_MIN(size, 1024 * TFEV_MIB), got, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_source_read(struct tfev_source *source, void *into, size_t size, size_t *got,
                                  struct tfev_error *err)
{
	struct tfev_str ahead = bytes_ahead(source);

	if (source->inflater)
		return read_inflated(source, into, size, got, err);
	if (ahead.size == 0)
		return read_stored(source, into, size, got, err);

	*got = TFEV_MIN(size, ahead.size);
	memcpy(into, ahead.data, *got);
	source->ahead_used += *got;
	return TFEV_OK;
}

enum tfev_status tfev_source_append(struct tfev_source *source, struct tfev_buf *buf, size_t size,
                                    struct tfev_error *err)
{
	char *room = tfev_buf_room(buf, size);
	size_t got;

	if (!room)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_source_read(source, room, size, &got, err));
	buf->size += got;
	return got ? TFEV_OK : TFEV_END;
}

enum tfev_status tfev_source_read_all(struct tfev_source *source, struct tfev_buf *buf,
                                      struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	while (status == TFEV_OK) {
		if (buf->size > TFEV_MAX_DOCUMENT || source->size > TFEV_MAX_DOCUMENT)
			return tfev_fail(err, TFEV_INVALID, "%s: is larger than the limit of %zu MiB", source->name,
			                 TFEV_MAX_DOCUMENT / TFEV_MIB);
		status = tfev_source_append(source, buf, 256 * TFEV_KIB, err);
	}
	return tfev_end_is_ok(status);
}

bool tfev_source_ready(struct tfev_source *source, double seconds)
{
	struct pollfd wanted = {.fd = source->fd, .events = POLLIN};

	if (source->seekable || bytes_ahead(source).size ||
	    (source->inflater && source->inflater->output_pending))
		return true;
	return poll(&wanted, 1, (int)(TFEV_MAX(seconds, 0) * 1000)) != 0;
}

void tfev_source_seek(struct tfev_source *source, uint64_t offset)
{
	struct tfev_inflater *inflater = source->inflater;

	source->offset = offset;
	source->ahead.size = source->ahead_used = 0;
	if (inflater) {
		inflateReset(&inflater->stream);
		inflater->between_members = inflater->output_pending = false;
		inflater->fault = NULL;
	}
}

static enum tfev_status copy_to_scratch(struct tfev_source *source, int scratch, struct tfev_env *env,
                                        struct tfev_error *err)
{
	struct tfev_buf block = {0};
	enum tfev_status status = TFEV_OK;

	for (uint64_t done = 0; status == TFEV_OK; block.size = 0) {
		status = tfev_source_append(source, &block, 128 * TFEV_KIB, err);
		if (status == TFEV_OK)
			status = tfev_write_all(scratch, tfev_buf_str(&block), "temporary file", err);
		done += block.size;
		if (env)
			tfev_progress(env, done, 0);
	}
	tfev_buf_free(&block);
	return tfev_end_is_ok(status);
}

enum tfev_status tfev_source_spool(struct tfev_source *source, struct tfev_env *env, struct tfev_error *err)
{
	int scratch;

	if (source->seekable)
		return TFEV_OK;
	TFEV_TRY(tfev_open_scratch(&scratch, err));

	enum tfev_status status = copy_to_scratch(source, scratch, env, err);

	if (source->owns_fd)
		close(source->fd);
	source->fd = scratch;
	source->path = NULL;
	source->owns_fd = source->seekable = true;
	source->size = (uint64_t)lseek(scratch, 0, SEEK_CUR);
	tfev_source_seek(source, 0);
	return status;
}

void tfev_source_park(struct tfev_source *source)
{
	if (!source->seekable || !source->owns_fd || !source->path)
		return;
	close(source->fd);
	source->fd = -1;
	source->owns_fd = false;
}

void tfev_source_close(struct tfev_source *source)
{
	if (source->inflater)
		inflateEnd(&source->inflater->stream);
	if (source->owns_fd)
		close(source->fd);
	free(source->inflater);
	tfev_buf_free(&source->ahead);
	*source = (struct tfev_source){0};
}
