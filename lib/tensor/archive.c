#include "tensor/archive.h"

#include <inttypes.h>

#include "format/crc32.h"

#define READ_SIZE (256 * TFEV_KIB)

enum tfev_status tfev_member_locate(const struct tfev_member *member, enum tfev_status status,
                                    struct tfev_error *err)
{
	if (status != TFEV_INVALID)
		return status;
	if (member->key.size == 0)
		return tfev_locate(err, status, "%s", member->archive->name);
	return tfev_locate(err, status, "%s: array \"%.*s\"", member->archive->name, TFEV_FMT(member->key));
}

enum tfev_status tfev_member_open(struct tfev_member_reader *reader, const struct tfev_member *member,
                                  struct tfev_error *err)
{
	const struct tfev_stream *file = &member->archive->stream;

	*reader = (struct tfev_member_reader){.member = member};
	if (file->fd < 0) {
		TFEV_TRY(tfev_stream_open(&reader->reopened, file->path, err));
		file = &reader->reopened;
	}
	tfev_stream_borrow(&reader->stream, file->fd, file->start + member->stored.offset,
	                   member->stored.stored_size, member->archive->name);
	return member->stored.deflated ? tfev_stream_inflate(&reader->stream, TFEV_DEFLATE, err) : TFEV_OK;
}

enum tfev_status tfev_member_read(struct tfev_member_reader *reader, struct tfev_buf *buf, size_t size,
                                  struct tfev_error *err)
{
	const struct tfev_member *member = reader->member;

	/* In pieces, so that memory follows the bytes that are really there. */
	while (size) {
		size_t before = buf->size;
		enum tfev_status status = tfev_stream_append(&reader->stream, buf, TFEV_MIN(size, READ_SIZE), err);
		struct tfev_str fresh = tfev_str_skip(tfev_buf_str(buf), before);

		if (status == TFEV_END || status == TFEV_CORRUPT)
			return tfev_fail(err, TFEV_INVALID, "byte %" PRIu64 " of its data: %s", reader->position,
			                 status == TFEV_END ? "it ends before the size that it claims"
			                                    : "the compressed data is damaged");
		TFEV_TRY(status);
		reader->crc = member->archive->is_npz ? tfev_crc32(reader->crc, fresh) : 0;
		reader->position += fresh.size;
		size -= fresh.size;
	}
	if (reader->position == member->stored.size && reader->crc != member->stored.crc)
		return tfev_fail(err, TFEV_INVALID, "its CRC checksum does not match, so the file is damaged");
	return TFEV_OK;
}

void tfev_member_close(struct tfev_member_reader *reader)
{
	tfev_stream_close(&reader->stream);
	tfev_stream_close(&reader->reopened);
}

static enum tfev_status parse_header(struct tfev_member_reader *reader, struct tfev_member *member,
                                     struct tfev_buf *header, struct tfev_error *err)
{
	uint64_t size = member->stored.size;
	uint64_t count = 0;

	TFEV_TRY(tfev_member_open(reader, member, err));
	TFEV_TRY(tfev_member_read(reader, header, (size_t)TFEV_MIN(size, TFEV_NPY_PREAMBLE), err));
	TFEV_TRY(tfev_npy_header_size(tfev_buf_str(header), &member->header_size, err));
	if (member->header_size > size)
		return tfev_fail(err, TFEV_INVALID, "byte 8: the npy header claims more bytes than there are");
	TFEV_TRY(tfev_member_read(reader, header, member->header_size - header->size, err));
	TFEV_TRY(tfev_npy_parse(tfev_buf_str(header), &member->npy, err));
	if (member->npy.holds || !tfev_shape_count(&member->npy.shape, &count))
		return TFEV_OK;

	uint64_t claimed = count * tfev_dtype_size(member->npy.dtype);

	if (claimed != size - member->header_size)
		return tfev_fail(err, TFEV_INVALID,
		                 "the header claims %s of shape %s, which is %" PRIu64
		                 " bytes, but the file holds %" PRIu64 " (%s)",
		                 tfev_dtype_name(member->npy.dtype), tfev_show_shape(&member->npy.shape).text,
		                 claimed, size - member->header_size,
		                 claimed > size - member->header_size
		                     ? "it may be cut short"
		                     : "several arrays may have been saved in a row");
	return TFEV_OK;
}

static enum tfev_status add_stored(struct tfev_archive *archive, struct tfev_zip_member stored,
                                   struct tfev_error *err)
{
	struct tfev_member member = {.archive = archive, .key = stored.name, .stored = stored};
	struct tfev_member_reader reader = {0};
	struct tfev_buf header = {0};

	/* The Finder of macOS adds a file of attributes for each one that it zips. */
	bool is_array =
		!archive->is_npz || (tfev_str_ends(member.key, ".npy") && !tfev_str_starts(member.key, "__MACOSX/"));

	member.key.size -= archive->is_npz && is_array ? strlen(".npy") : 0;
	member.stored.name = (struct tfev_str){0};
	member.npy.holds = "no NumPy array";
	TFEV_TRY(tfev_arena_keep(&archive->arena, &member.key, err));

	enum tfev_status status = is_array ? parse_header(&reader, &member, &header, err) : TFEV_OK;

	tfev_member_close(&reader);
	tfev_buf_free(&header);
	TFEV_TRY(tfev_member_locate(&member, status, err));
	return TFEV_APPEND(archive->members, member, err);
}

enum tfev_status tfev_archive_open(struct tfev_archive *archive, struct tfev_stream *stream,
                                   struct tfev_error *err)
{
	struct tfev_zip zip = {0};
	struct tfev_str start;

	*archive = (struct tfev_archive){.name = stream->name, .stream = *stream};
	*stream = (struct tfev_stream){0};
	TFEV_TRY(tfev_stream_peek(&archive->stream, 4, &start, err));
	archive->is_npz = tfev_is_zip(start);
	if (!archive->stream.seekable)
		TFEV_TRY(tfev_stream_spool(&archive->stream, NULL, err));
	if (!archive->is_npz)
		return add_stored(archive,
		                  (struct tfev_zip_member){.name = TFEV_STR(""),
		                                           .stored_size = archive->stream.size,
		                                           .size = archive->stream.size},
		                  err);

	enum tfev_status status = tfev_zip_read(&zip, &archive->stream, err);

	for (size_t i = 0; status == TFEV_OK && i < zip.members.count; i++)
		status = add_stored(archive, zip.members.items[i], err);
	tfev_zip_free(&zip);
	return status;
}

struct tfev_member tfev_member_in_memory(const struct tfev_archive *archive, struct tfev_str key,
                                         const struct tfev_shape *shape, const double *values)
{
	return (struct tfev_member){.archive = archive,
	                            .key = key,
	                            .npy = {.shape = *shape, .dtype = TFEV_FLOAT64},
	                            .memory = (const char *)values};
}

enum tfev_status tfev_archive_add(struct tfev_archive *archive, struct tfev_str key,
                                  const struct tfev_shape *shape, const double *values, size_t count,
                                  struct tfev_error *err)
{
	double *copy = tfev_arena_alloc(&archive->arena, count + 1, sizeof *copy);

	if (!copy)
		return tfev_no_memory(err);
	if (count)
		memcpy(copy, values, count * sizeof *copy);
	TFEV_TRY(tfev_arena_keep(&archive->arena, &key, err));
	return TFEV_APPEND(archive->members, tfev_member_in_memory(archive, key, shape, copy), err);
}

enum tfev_status tfev_archive_add_list(struct tfev_archive *archive, struct tfev_str key,
                                       const double *values, size_t count, struct tfev_error *err)
{
	return tfev_archive_add(archive, key, &(struct tfev_shape){1, {count}}, values, count, err);
}

enum tfev_status tfev_archive_join(struct tfev_archive *archive, struct tfev_str first, const char *glue,
                                   struct tfev_str second, struct tfev_str *name, struct tfev_error *err)
{
	struct tfev_buf joined = {0};

	tfev_buf_add(&joined, first);
	tfev_buf_text(&joined, glue);
	tfev_buf_add(&joined, second);
	return tfev_arena_take(&archive->arena, &joined, name, err);
}

void tfev_archive_close(struct tfev_archive *archive)
{
	tfev_stream_close(&archive->stream);
	free(archive->members.items);
	tfev_arena_free(&archive->arena);
	*archive = (struct tfev_archive){0};
}
