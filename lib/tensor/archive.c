#include "tensor/archive.h"

#include <inttypes.h>

#include "base/file.h"
#include "format/crc32.h"
#include "record/foreign.h"
#include "tensor/checkpoint.h"

#define READ_SIZE (256 * TFEV_KIB)

static const struct tfev_view single_number = {0};

static const char *file_of(const struct tfev_member *member)
{
	return member->shard ? member->shard : member->archive->name;
}

enum tfev_status tfev_member_locate(const struct tfev_member *member, enum tfev_status status,
                                    struct tfev_error *err)
{
	if (status != TFEV_INVALID)
		return status;
	if (member->key.size == 0)
		return tfev_locate(err, status, "%s", file_of(member));
	return tfev_locate(err, status, "%s: array \"%.*s\"", file_of(member), TFEV_FMT(member->key));
}

enum tfev_status tfev_member_set_unreadable(struct tfev_archive *archive, struct tfev_member *member,
                                            const char *what, struct tfev_str name, struct tfev_error *err)
{
	struct tfev_buf description = {0};
	struct tfev_str kept;

	tfev_buf_printf(&description, "%s \"%.*s\", which tfev cannot read", what, TFEV_FMT(name));
	TFEV_TRY(tfev_arena_take(&archive->arena, &description, &kept, err));
	member->type.holds = kept.data;
	member->type.may_hide_nan = true;
	if (!member->view)
		member->view = &single_number;
	return TFEV_OK;
}

enum tfev_status tfev_read_range(const struct tfev_stream *file, uint64_t offset, uint64_t size,
                                 struct tfev_buf *buf, struct tfev_error *err)
{
	buf->size = 0;
	if (size > TFEV_MAX_DOCUMENT)
		return tfev_fail(err, TFEV_INVALID, "%s: is larger than the limit of %zu MiB", file->name,
		                 TFEV_MAX_DOCUMENT / TFEV_MIB);
	if (offset <= file->size && size <= file->size - offset) {
		if (!tfev_buf_room(buf, (size_t)size))
			return tfev_no_memory(err);
		TFEV_TRY(tfev_read_at(file->fd, buf->data, (size_t)size, file->start + offset, &buf->size, file->name,
		                      err));
	}
	if (buf->size < size)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: byte %" PRIu64 ": the file is cut short, or still being written", file->name,
		                 file->size);
	return TFEV_OK;
}

enum tfev_status tfev_member_open(struct tfev_member_reader *reader, const struct tfev_member *member,
                                  struct tfev_error *err)
{
	const struct tfev_stream *file = &member->archive->stream;

	*reader = (struct tfev_member_reader){.member = member};
	if (member->shard || file->fd < 0) {
		TFEV_TRY(tfev_stream_open(&reader->reopened, member->shard ? member->shard : file->path, err));
		file = &reader->reopened;
	}
	tfev_stream_borrow(&reader->stream, file->fd, file->start + member->stored.offset,
	                   member->stored.stored_size, file_of(member));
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
		reader->crc = member->has_crc ? tfev_crc32(reader->crc, fresh) : 0;
		reader->position += fresh.size;
		size -= fresh.size;
	}
	if (!member->has_crc || reader->position < member->stored.size)
		return TFEV_OK;
	if (!member->partial_crc)
		return tfev_member_check_crc(member, reader->crc, err);
	*member->partial_crc = reader->crc;
	return TFEV_OK;
}

enum tfev_status tfev_member_check_crc(const struct tfev_member *member, uint32_t crc, struct tfev_error *err)
{
	if (crc != member->stored.crc)
		return tfev_fail(err, TFEV_INVALID, "its CRC checksum does not match, so the file is damaged");
	return TFEV_OK;
}

void tfev_member_close(struct tfev_member_reader *reader)
{
	tfev_stream_close(&reader->stream);
	tfev_stream_close(&reader->reopened);
}

static enum tfev_status check_size(const struct tfev_member *member, struct tfev_error *err)
{
	uint64_t claimed = tfev_view_count(member->view) * tfev_dtype_size(member->type.dtype);
	uint64_t size = member->stored.size - member->header_size;

	if (member->type.holds || claimed == size)
		return TFEV_OK;
	return tfev_fail(
		err, TFEV_INVALID,
		"the header claims %s of shape %s, which is %" PRIu64 " bytes, but the file holds %" PRIu64 " (%s)",
		tfev_dtype_name(member->type.dtype), tfev_show_shape(&member->view->shape).text, claimed, size,
		claimed > size ? "it may be cut short" : "several arrays may have been saved in a row");
}

static enum tfev_status read_header(struct tfev_member_reader *reader, struct tfev_member *member,
                                    struct tfev_buf *header, struct tfev_error *err)
{
	uint64_t size = member->stored.size;

	TFEV_TRY(tfev_member_open(reader, member, err));
	TFEV_TRY(tfev_member_read(reader, header, (size_t)TFEV_MIN(size, TFEV_NPY_PREAMBLE), err));
	TFEV_TRY(tfev_npy_header_size(tfev_buf_str(header), &member->header_size, err));
	if (member->header_size > size)
		return tfev_fail(err, TFEV_INVALID, "byte 8: the npy header claims more bytes than there are");
	return tfev_member_read(reader, header, member->header_size - header->size, err);
}

static enum tfev_status describe_npy(struct tfev_archive *archive, struct tfev_member *member,
                                     struct tfev_error *err)
{
	struct tfev_member_reader reader = {0};
	struct tfev_buf header = {0};
	struct tfev_npy npy;
	enum tfev_status status = read_header(&reader, member, &header, err);

	if (status == TFEV_OK)
		status = tfev_npy_parse(tfev_buf_str(&header), &npy, err);
	tfev_member_close(&reader);
	tfev_buf_free(&header);
	TFEV_TRY(status);

	struct tfev_view view = tfev_view_of(&npy.shape, npy.fortran_order);

	member->type = npy.type;
	TFEV_TRY(tfev_archive_keep_view(archive, &view, &member->view, err));
	return check_size(member, err);
}

static enum tfev_status add_stored(struct tfev_archive *archive, struct tfev_str name,
                                   struct tfev_zip_content stored, struct tfev_error *err)
{
	struct tfev_member member = {.archive = archive,
	                             .key = name,
	                             .type.holds = "no NumPy array",
	                             .view = &single_number,
	                             .stored = stored,
	                             .has_crc = archive->has_names};

	/* The Finder of macOS adds a file of attributes for each one that it zips. */
	bool is_array =
		!archive->has_names || (tfev_str_ends(name, ".npy") && !tfev_str_starts(name, "__MACOSX/"));

	member.key.size -= archive->has_names && is_array ? strlen(".npy") : 0;
	TFEV_TRY(tfev_arena_keep(&archive->arena, &member.key, err));
	if (is_array)
		TFEV_TRY(tfev_member_locate(&member, describe_npy(archive, &member, err), err));
	return TFEV_APPEND(archive->members, member, err);
}

static bool is_packed_checkpoint(const struct tfev_zip_member *member)
{
	return tfev_has_checkpoint_name(member->name) && !tfev_str_ends(member->name, ".index.json") &&
	       !tfev_str_starts(member->name, "__MACOSX/");
}

/* Stable-Baselines3 saves a zip file of several checkpoints. Their tensors are named after them. */
static enum tfev_status add_packed_checkpoint(struct tfev_archive *archive, const struct tfev_stream *file,
                                              const struct tfev_zip_member *packed, struct tfev_error *err)
{
	size_t first = archive->members.count;
	struct tfev_stream content;
	struct tfev_str path;

	if (packed->content.deflated)
		return tfev_fail_with_advice(err, "unpack it with `unzip`",
		                             "%s: the checkpoint \"%.*s\" in this zip file is compressed", file->name,
		                             TFEV_FMT(packed->name));
	TFEV_TRY(tfev_archive_join(archive, tfev_str(file->name), "/", packed->name, &path, err));
	tfev_stream_borrow(&content, file->fd, file->start + packed->content.offset, packed->content.size,
	                   path.data);
	archive->is_checkpoint = true;

	enum tfev_status status = tfev_archive_add_shard(archive, &content, err);

	tfev_stream_close(&content);
	for (size_t i = first; i < archive->members.count && status == TFEV_OK; i++) {
		struct tfev_member *member = &archive->members.items[i];

		member->stored.offset += packed->content.offset;
		status = tfev_archive_join(archive, packed->name, member->key.size ? "/" : "", member->key,
		                           &member->key, err);
	}
	return status;
}

static enum tfev_status add_zip_members(struct tfev_archive *archive, const struct tfev_stream *file,
                                        const struct tfev_zip *zip, struct tfev_error *err)
{
	bool has_arrays = false;
	bool has_checkpoints = false;

	for (size_t i = 0; i < zip->members.count; i++) {
		TFEV_TRY(tfev_zip_require_readable(&zip->members.items[i], file->name, err));
		has_arrays |= tfev_str_ends(zip->members.items[i].name, ".npy");
		has_checkpoints |= is_packed_checkpoint(&zip->members.items[i]);
	}
	if (tfev_is_torch_zip(zip)) {
		archive->is_checkpoint = true;
		return tfev_archive_add_torch_zip(archive, file, zip, err);
	}
	if (archive->is_checkpoint || (!has_arrays && tfev_has_checkpoint_name(tfev_str(file->name)))) {
		tfev_error_set(err, "%s: this zip file is not from torch.save", file->name);
		tfev_error_hint(err,
		                "if it is from torch.export or torch.package, save the state_dict() with torch.save");
		return TFEV_INVALID;
	}
	for (size_t i = 0; i < zip->members.count; i++) {
		const struct tfev_zip_member *member = &zip->members.items[i];

		/* What lies beside checkpoints, such as their settings, is worth no note unless it may hold arrays.
		 */
		if (!has_arrays && is_packed_checkpoint(member))
			TFEV_TRY(add_packed_checkpoint(archive, file, member, err));
		else if (has_arrays || !has_checkpoints || tfev_str_ends(member->name, ".npz"))
			TFEV_TRY(add_stored(archive, member->name, member->content, err));
	}
	return TFEV_OK;
}

/* A zip file is npz unless it is PyTorch's. A shard must be the latter. */
static enum tfev_status add_zip(struct tfev_archive *archive, const struct tfev_stream *file,
                                struct tfev_error *err)
{
	struct tfev_zip zip = {0};
	enum tfev_status status = tfev_zip_read(&zip, file, err);

	if (status == TFEV_OK)
		status = add_zip_members(archive, file, &zip, err);
	tfev_zip_free(&zip);
	return status;
}

static enum tfev_status add_tar(struct tfev_archive *archive, const struct tfev_stream *file,
                                struct tfev_error *err)
{
	enum tfev_status status = tfev_archive_add_torch_tar(archive, file, err);

	if (status != TFEV_END)
		return status;
	tfev_error_set(err, "%s: this tar archive is not from torch.save", file->name);
	tfev_error_hint(err, "unpack it with `tar -xf`");
	return TFEV_INVALID;
}

/* Gives TFEV_END for a file in none of the binary formats that have names. */
static enum tfev_status add_named(struct tfev_archive *archive, const struct tfev_stream *file,
                                  struct tfev_str start, struct tfev_error *err)
{
	bool is_safetensors = tfev_is_safetensors(start);
	bool is_legacy = tfev_is_legacy_torch(start);

	if (tfev_is_zip(start) && !is_safetensors)
		return add_zip(archive, file, err);
	if (!is_safetensors && !is_legacy && !tfev_may_be_torch_tar(start, file->name))
		return TFEV_END;

	archive->is_checkpoint = true;
	if (is_safetensors)
		return tfev_archive_add_safetensors(archive, file, err);
	return is_legacy ? tfev_archive_add_legacy_torch(archive, file, err) : add_tar(archive, file, err);
}

enum tfev_status tfev_archive_add_shard(struct tfev_archive *archive, struct tfev_stream *file,
                                        struct tfev_error *err)
{
	struct tfev_str start = TFEV_STR("");

	if (file->seekable)
		TFEV_TRY(tfev_stream_peek(file, TFEV_CHECKPOINT_START, &start, err));

	enum tfev_status status = add_named(archive, file, start, err);

	if (status != TFEV_END)
		return status;
	TFEV_TRY(tfev_refuse_foreign(start, file->name, err));
	return tfev_fail(err, TFEV_INVALID,
	                 "%s: this part of the checkpoint is neither safetensors nor from torch.save",
	                 file->name);
}

enum tfev_status tfev_archive_open(struct tfev_archive *archive, struct tfev_stream *stream,
                                   struct tfev_error *err)
{
	struct tfev_stream *file = &archive->stream;
	struct tfev_str start;

	*archive = (struct tfev_archive){.name = stream->name, .stream = *stream, .has_names = true};
	*stream = (struct tfev_stream){0};
	TFEV_TRY(tfev_refuse_distributed(tfev_str(file->name), file->name, err));

	enum tfev_status status = tfev_stream_spool(file, NULL, err);

	TFEV_TRY(status == TFEV_CORRUPT ? TFEV_INVALID : status);
	TFEV_TRY(tfev_stream_peek(file, TFEV_CHECKPOINT_START, &start, err));
	status = add_named(archive, file, start, err);
	if (status != TFEV_END)
		return status;
	if (tfev_is_shard_index(start, file->name)) {
		archive->is_checkpoint = true;
		return tfev_archive_add_shards(archive, file, err);
	}
	archive->has_names = false;
	return add_stored(archive, TFEV_STR(""), tfev_zip_plain(0, file->size), err);
}

enum tfev_status tfev_archive_keep_view(struct tfev_archive *archive, const struct tfev_view *view,
                                        const struct tfev_view **kept, struct tfev_error *err)
{
	uint64_t key[1 + 2 * TFEV_MAX_RANK] = {(uint64_t)view->offset};
	size_t count = 1;

	for (size_t axis = 0; axis < view->shape.rank; axis++) {
		key[count++] = view->shape.sizes[axis];
		key[count++] = (uint64_t)view->strides[axis];
	}

	struct tfev_view *copy = tfev_map_put(
		&archive->views, (struct tfev_str){(const char *)key, count * sizeof *key}, sizeof *copy);

	if (!copy)
		return tfev_no_memory(err);
	*copy = *view;
	*kept = copy;
	return TFEV_OK;
}

enum tfev_status tfev_member_set_shape(struct tfev_archive *archive, struct tfev_member *member,
                                       const struct tfev_shape *shape, struct tfev_error *err)
{
	struct tfev_view view = tfev_view_of(shape, false);

	return tfev_archive_keep_view(archive, &view, &member->view, err);
}

struct tfev_member tfev_member_in_memory(const struct tfev_archive *archive, struct tfev_str key,
                                         const struct tfev_view *view, const double *values)
{
	return (struct tfev_member){.archive = archive,
	                            .key = key,
	                            .type.dtype = TFEV_FLOAT64,
	                            .view = view,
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

	struct tfev_member member = tfev_member_in_memory(archive, key, NULL, copy);

	TFEV_TRY(tfev_member_set_shape(archive, &member, shape, err));
	return TFEV_APPEND(archive->members, member, err);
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
	tfev_buf_free(&archive->path_in_folder);
	free(archive->members.items);
	tfev_map_free(&archive->views);
	tfev_arena_free(&archive->arena);
	*archive = (struct tfev_archive){0};
}
