/* The first container of torch.save, in which well-known pretrained models still come. It is a tar archive:
 *
 *     storages   a count; for each a pickle (ID, device, class), a number of items and the items; a list of
 * views tensors    a count; for each a pickle (ID, storage's ID, class), the rank, shape, strides and offset
 *     pickle     the object, with an ID in the place of each tensor
 *
 * Each ID is replaced by the call that a later version would have pickled, and the object is then walked as
 * any other. */
#include <inttypes.h>
#include <stdio.h>

#include "format/tar.h"
#include "tensor/checkpoint.h"
#include "tensor/torch.h"

#define LONGEST_DESCRIPTION 1024 /* Bytes in the pickle that comes before a storage. */

enum part {
	STORAGES,
	TENSORS,
	OBJECT,
	PARTS,
};

/* A storage, or a view of one. */
struct storage {
	int64_t root; /* The ID of the storage that has the items. */
	uint64_t first;
	const char *class_name;
};

struct reader {
	struct tfev_torch_file torch;
	const struct tfev_stream *file;
	struct range {
		uint64_t offset, size;
	} parts[PARTS];

	struct tfev_buf bytes;
	size_t position; /* In `bytes`. */
	struct tfev_pickles pickles;

	struct tfev_map storages; /* From each ID, in decimal, to a struct storage. */
	struct tfev_map calls;    /* From each tensor's ID to its pickle, a struct tfev_str. */
	char id[24];
};

static enum tfev_status damaged(struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "its list of storages or tensors is damaged");
}

/* Lasts until the next call. */
static struct tfev_str id_text(struct reader *reader, int64_t id)
{
	return (struct tfev_str){reader->id, (size_t)snprintf(reader->id, sizeof reader->id, "%" PRId64, id)};
}

static enum tfev_status list_parts(struct reader *reader, struct tfev_tar *tar, struct tfev_error *err)
{
	static const char *const names[] = {"storages", "tensors", "pickle", NULL};
	struct tfev_tar_member member;

	for (;;) {
		TFEV_TRY(tfev_tar_next(tar, &member, err));

		int part = tfev_str_index(member.name, names);

		if (part >= 0 && member.type == TFEV_TAR_FILE)
			reader->parts[part] = (struct range){member.offset, member.size};
	}
}

/* Gives TFEV_END for any other tar archive. */
static enum tfev_status find_parts(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_stream *file = reader->file;
	struct tfev_stream stream;
	struct tfev_tar tar = {.stream = &stream};

	tfev_stream_borrow(&stream, file->fd, file->start, file->size, file->name);

	enum tfev_status status = list_parts(reader, &tar, err);

	tfev_tar_free(&tar);
	tfev_stream_close(&stream);
	TFEV_TRY(status == TFEV_CORRUPT ? TFEV_INVALID : tfev_end_is_ok(status));
	return reader->parts[STORAGES].size && reader->parts[TENSORS].size && reader->parts[OBJECT].size
	           ? TFEV_OK
	           : TFEV_END;
}

/* Puts the start of a range into reader->bytes. The text of earlier pickles is lost. */
static enum tfev_status load(struct reader *reader, struct range range, uint64_t most, struct tfev_error *err)
{
	reader->position = 0;
	tfev_pickles_free(&reader->pickles);
	return tfev_read_range(reader->file, range.offset, TFEV_MIN(range.size, most), &reader->bytes, err);
}

static void consume(struct range *range, uint64_t size)
{
	range->offset += size;
	range->size -= size;
}

static enum tfev_status take_pickle(struct reader *reader, struct tfev_pickled **object,
                                    struct tfev_error *err)
{
	enum tfev_status status =
		tfev_pickle_read(&reader->pickles, tfev_buf_str(&reader->bytes), &reader->position, object, err);

	return status == TFEV_TRUNCATED ? TFEV_INVALID : status;
}

static enum tfev_status take_count(struct reader *reader, uint64_t *count, struct tfev_error *err)
{
	struct tfev_pickled *object;

	TFEV_TRY(take_pickle(reader, &object, err));
	return tfev_pickled_count(object, count) ? TFEV_OK : damaged(err);
}

static enum tfev_status take_number(struct reader *reader, uint64_t *number, struct tfev_error *err)
{
	if (reader->bytes.size - reader->position < sizeof *number)
		return damaged(err);
	*number = tfev_load64(reader->bytes.data + reader->position);
	reader->position += sizeof *number;
	return TFEV_OK;
}

static enum tfev_status id_at(const struct tfev_pickled *tuple, size_t index, int64_t *id,
                              struct tfev_error *err)
{
	const struct tfev_pickled *item = tfev_pickled_at(tuple, index);

	if (!tfev_pickled_is(item, TFEV_PICKLED_INTEGER))
		return damaged(err);
	*id = item->integer;
	return TFEV_OK;
}

static enum tfev_status put_storage(struct reader *reader, int64_t id, struct storage content,
                                    struct tfev_error *err)
{
	struct storage *storage = tfev_map_put(&reader->storages, id_text(reader, id), sizeof *storage);

	if (!storage)
		return tfev_no_memory(err);
	*storage = content;
	return TFEV_OK;
}

static enum tfev_status find_storage(struct reader *reader, const struct tfev_pickled *tuple,
                                     struct storage *storage, struct tfev_error *err)
{
	int64_t id = 0;

	TFEV_TRY(id_at(tuple, 1, &id, err));

	const struct storage *found = tfev_map_find(&reader->storages, id_text(reader, id));

	if (!found)
		return damaged(err);
	*storage = *found;
	return TFEV_OK;
}

static enum tfev_status take_storage(struct reader *reader, struct range *rest, struct tfev_error *err)
{
	struct tfev_pickled *description;
	uint64_t count = 0;
	int64_t id = 0;

	TFEV_TRY(load(reader, *rest, LONGEST_DESCRIPTION, err));
	TFEV_TRY(take_pickle(reader, &description, err));
	TFEV_TRY(id_at(description, 0, &id, err));
	TFEV_TRY(take_number(reader, &count, err));
	consume(rest, reader->position);

	const struct tfev_torch_storage_class *class = tfev_torch_find_class(tfev_pickled_at(description, 2));

	if (!class || count > rest->size / class->item_size)
		return damaged(err);
	TFEV_TRY(tfev_torch_add_storage(&reader->torch, id_text(reader, id),
	                                tfev_zip_plain(rest->offset, count * class->item_size), err));
	consume(rest, count * class->item_size);
	return put_storage(reader, id, (struct storage){id, 0, class->name}, err);
}

/* A view is (ID, storage's ID, offset, size). */
static enum tfev_status add_view(struct reader *reader, const struct tfev_pickled *view,
                                 struct tfev_error *err)
{
	struct storage storage = {0};
	int64_t id = 0;

	TFEV_TRY(id_at(view, 0, &id, err));
	TFEV_TRY(find_storage(reader, view, &storage, err));
	if (storage.root == id || storage.first || !tfev_pickled_count(tfev_pickled_at(view, 2), &storage.first))
		return damaged(err);
	return put_storage(reader, id, storage, err);
}

static enum tfev_status read_storages(struct reader *reader, struct tfev_error *err)
{
	struct range rest = reader->parts[STORAGES];
	struct tfev_pickled *views;
	uint64_t count = 0;

	TFEV_TRY(load(reader, rest, LONGEST_DESCRIPTION, err));
	TFEV_TRY(take_count(reader, &count, err));
	consume(&rest, reader->position);
	for (uint64_t i = 0; i < count; i++)
		TFEV_TRY(take_storage(reader, &rest, err));

	TFEV_TRY(load(reader, rest, UINT64_MAX, err));
	TFEV_TRY(take_pickle(reader, &views, err));
	for (size_t i = 0; tfev_pickled_at(views, i); i++)
		TFEV_TRY(add_view(reader, tfev_pickled_at(views, i), err));
	return TFEV_OK;
}

/* Adds the opcodes for a tuple of the next numbers. */
static enum tfev_status take_tuple(struct reader *reader, uint32_t size, struct tfev_buf *out,
                                   struct tfev_error *err)
{
	uint64_t number = 0;

	tfev_buf_byte(out, '(');
	for (uint32_t i = 0; i < size; i++) {
		TFEV_TRY(take_number(reader, &number, err));
		tfev_buf_printf(out, "I%" PRIu64 "\n", number);
	}
	tfev_buf_byte(out, 't');
	return TFEV_OK;
}

/* Adds the opcodes for _rebuild_tensor(storage, offset, shape, strides). The offset is last in the file. */
static enum tfev_status take_call(struct reader *reader, const struct storage *storage, struct tfev_buf *out,
                                  struct tfev_error *err)
{
	struct tfev_str root = id_text(reader, storage->root);
	uint64_t rank = 0, offset = 0;

	/* The upper half of the rank is padding. */
	TFEV_TRY(take_number(reader, &rank, err));
	rank &= UINT32_MAX;
	if (2 * rank >= (reader->bytes.size - reader->position) / sizeof offset)
		return damaged(err);
	offset = tfev_load64(reader->bytes.data + reader->position + 2 * rank * sizeof offset);

	tfev_buf_printf(out, "ctorch._utils\n_rebuild_tensor\n((U\7storagectorch\n%s\nU%c%s", storage->class_name,
	                (char)root.size, root.data);
	tfev_buf_printf(out, "NN(NI%" PRIu64 "\nNttQI%" PRIu64 "\n", storage->first, offset);
	TFEV_TRY(take_tuple(reader, (uint32_t)rank, out, err));
	TFEV_TRY(take_tuple(reader, (uint32_t)rank, out, err));
	tfev_buf_text(out, "tR.");
	return take_number(reader, &offset, err);
}

static enum tfev_status take_tensor(struct reader *reader, struct tfev_error *err)
{
	struct tfev_pickled *description;
	struct storage storage = {0};
	struct tfev_buf opcodes = {0};
	int64_t id = 0;

	TFEV_TRY(take_pickle(reader, &description, err));
	TFEV_TRY(id_at(description, 0, &id, err));
	TFEV_TRY(find_storage(reader, description, &storage, err));

	struct tfev_str *call = tfev_map_put(&reader->calls, id_text(reader, id), sizeof *call);
	enum tfev_status status = call ? take_call(reader, &storage, &opcodes, err) : tfev_no_memory(err);

	if (status == TFEV_OK)
		status = tfev_arena_take(&reader->calls.arena, &opcodes, call, err);
	tfev_buf_free(&opcodes);
	return status;
}

static enum tfev_status read_tensors(struct reader *reader, struct tfev_error *err)
{
	uint64_t count = 0;

	TFEV_TRY(load(reader, reader->parts[TENSORS], UINT64_MAX, err));
	TFEV_TRY(take_count(reader, &count, err));
	for (uint64_t i = 0; i < count; i++)
		TFEV_TRY(take_tensor(reader, err));
	return TFEV_OK;
}

/* An ID that is a tuple stands for a class. */
static enum tfev_status replace_id(struct reader *reader, struct tfev_pickled *persistent,
                                   struct tfev_error *err)
{
	const struct tfev_pickled *id = persistent->arguments;
	struct tfev_pickled *call;
	size_t position = 0;

	if (id->type == TFEV_PICKLED_SEQUENCE)
		return TFEV_OK;

	const struct tfev_str *opcodes =
		tfev_map_find(&reader->calls, id->type == TFEV_PICKLED_INTEGER ? id_text(reader, id->integer)
	                                                                   : tfev_pickled_text(id));

	if (!opcodes)
		return tfev_fail(err, TFEV_INVALID,
		                 "it refers to a tensor that it does not have, or to a bare storage");
	TFEV_TRY(tfev_pickle_read(&reader->pickles, *opcodes, &position, &call, err));
	*persistent = *call;
	return TFEV_OK;
}

static enum tfev_status read_parts(struct reader *reader, struct tfev_error *err)
{
	struct tfev_pickled *root;

	TFEV_TRY(read_storages(reader, err));
	TFEV_TRY(read_tensors(reader, err));
	TFEV_TRY(load(reader, reader->parts[OBJECT], UINT64_MAX, err));
	TFEV_TRY(take_pickle(reader, &root, err));
	for (size_t i = 0, count = reader->pickles.persistent.count; i < count; i++)
		TFEV_TRY(replace_id(reader, reader->pickles.persistent.items[i], err));
	return tfev_torch_walk(&reader->torch, root, err);
}

bool tfev_may_be_torch_tar(struct tfev_str start, const char *name)
{
	return tfev_is_tar(start) && tfev_has_checkpoint_name(tfev_str(name));
}

enum tfev_status tfev_archive_add_torch_tar(struct tfev_archive *archive, const struct tfev_stream *file,
                                            struct tfev_error *err)
{
	struct reader reader = {.torch.archive = archive, .file = file};

	TFEV_TRY(find_parts(&reader, err));

	enum tfev_status status = read_parts(&reader, err);

	tfev_map_free(&reader.torch.storages);
	tfev_map_free(&reader.storages);
	tfev_map_free(&reader.calls);
	tfev_pickles_free(&reader.pickles);
	tfev_buf_free(&reader.bytes);
	return status == TFEV_INVALID && strcmp(err->place, file->name) != 0
	           ? tfev_locate(err, status, "%s", file->name)
	           : status;
}
