/* The two usual containers of torch.save. A zip file has one folder, with the pickle as data.pkl and each
 * storage as data/KEY. A legacy file is five pickles in a row, and then each storage after its number of
 * items. */
#include <inttypes.h>

#include "tensor/checkpoint.h"
#include "tensor/torch.h"

#define LEGACY_MAGIC "\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19"
#define LEGACY_MAGIC_AS_TEXT "L119547037146038801333356L" /* In protocol 1. */
#define LEGACY_MAGIC_END 32                               /* It lies before this byte. */
#define FIRST_READ (256 * TFEV_KIB)

enum legacy_pickle {
	MAGIC,
	VERSION,
	SYSTEM,
	OBJECT,
	STORAGE_KEYS,
	LEGACY_PICKLES,
};

struct reader {
	struct tfev_torch_file torch;
	const struct tfev_stream *file;
	struct tfev_buf bytes;
	struct tfev_pickles pickles;
	struct tfev_map item_sizes; /* In a legacy file: from each storage's key to a size_t. */
};

static enum tfev_status finish(struct reader *reader, enum tfev_status status)
{
	tfev_map_free(&reader->torch.storages);
	tfev_map_free(&reader->item_sizes);
	tfev_pickles_free(&reader->pickles);
	tfev_buf_free(&reader->bytes);
	return status == TFEV_TRUNCATED ? TFEV_INVALID : status;
}

static enum tfev_status walk(struct reader *reader, struct tfev_pickled *root, struct tfev_error *err)
{
	enum tfev_status status = tfev_torch_walk(&reader->torch, root, err);

	return tfev_locate(err, status, "%s", reader->file->name);
}

/* A member's name without the folder, which is named after the file as it was first saved. */
static struct tfev_str inner_name(const struct tfev_zip_member *member)
{
	struct tfev_str rest = member->name;
	struct tfev_str folder;

	(void)tfev_str_split(&rest, '/', &folder);
	return rest;
}

static const struct tfev_zip_member *find_record(const struct tfev_zip *zip, const char *name)
{
	for (size_t i = 0; i < zip->members.count; i++)
		if (tfev_str_is(inner_name(&zip->members.items[i]), name))
			return &zip->members.items[i];
	return NULL;
}

bool tfev_is_torch_zip(const struct tfev_zip *zip)
{
	return find_record(zip, "data.pkl") && (find_record(zip, "version") || find_record(zip, ".data/version"));
}

/* Replaces reader->bytes. */
static enum tfev_status read_record(struct reader *reader, const struct tfev_zip_member *record,
                                    struct tfev_error *err)
{
	struct tfev_archive file = {.name = reader->file->name, .stream = *reader->file};
	struct tfev_member member = {
		.archive = &file, .stored = record->content, .has_crc = record->content.crc != 0};
	struct tfev_member_reader input = {0};
	enum tfev_status status = record->content.size > TFEV_MAX_DOCUMENT
	                              ? tfev_fail(err, TFEV_INVALID, "it is larger than the limit of %zu MiB",
	                                          TFEV_MAX_DOCUMENT / TFEV_MIB)
	                              : tfev_member_open(&input, &member, err);

	reader->bytes.size = 0;
	if (status == TFEV_OK)
		status = tfev_member_read(&input, &reader->bytes, (size_t)record->content.size, err);
	tfev_member_close(&input);
	return status == TFEV_INVALID
	           ? tfev_locate(err, status, "%s: %.*s", file.name, TFEV_FMT(inner_name(record)))
	           : status;
}

enum tfev_status tfev_torch_add_storage(struct tfev_torch_file *file, struct tfev_str key,
                                        struct tfev_zip_content place, struct tfev_error *err)
{
	struct tfev_zip_content *storage = tfev_map_put(&file->storages, key, sizeof *storage);

	if (!storage)
		return tfev_no_memory(err);
	*storage = place;
	return TFEV_OK;
}

static enum tfev_status read_zip(struct reader *reader, const struct tfev_zip *zip, struct tfev_error *err)
{
	const struct tfev_zip_member *byte_order = find_record(zip, "byteorder");
	struct tfev_pickled *root;
	size_t position = 0;

	if (find_record(zip, "constants.pkl")) {
		tfev_error_set(err, "%s: this is a TorchScript archive, which tfev does not read",
		               reader->file->name);
		tfev_error_hint(err, "save the module's state_dict() with torch.save");
		return TFEV_INVALID;
	}
	for (size_t i = 0; i < zip->members.count; i++) {
		struct tfev_str key = inner_name(&zip->members.items[i]);

		if (tfev_str_take(&key, "data/"))
			TFEV_TRY(tfev_torch_add_storage(&reader->torch, key, zip->members.items[i].content, err));
	}
	if (byte_order)
		TFEV_TRY(read_record(reader, byte_order, err));
	reader->torch.big_endian = tfev_str_is(tfev_buf_str(&reader->bytes), "big");
	TFEV_TRY(read_record(reader, find_record(zip, "data.pkl"), err));

	enum tfev_status status =
		tfev_pickle_read(&reader->pickles, tfev_buf_str(&reader->bytes), &position, &root, err);

	TFEV_TRY(tfev_locate(err, status, "%s: data.pkl", reader->file->name));
	return walk(reader, root, err);
}

enum tfev_status tfev_archive_add_torch_zip(struct tfev_archive *archive, const struct tfev_stream *file,
                                            const struct tfev_zip *zip, struct tfev_error *err)
{
	struct reader reader = {.torch.archive = archive, .file = file};

	return finish(&reader, read_zip(&reader, zip, err));
}

/* From protocol 4 on, a frame's header comes before the magic number. */
bool tfev_is_legacy_torch(struct tfev_str start)
{
	if (tfev_str_starts(start, LEGACY_MAGIC_AS_TEXT))
		return true;
	return tfev_str_starts(start, "\x80") &&
	       memmem(start.data, TFEV_MIN(start.size, LEGACY_MAGIC_END), LEGACY_MAGIC, strlen(LEGACY_MAGIC));
}

/* Nothing tells how long the pickles are, so ever more of the file is tried. */
static enum tfev_status read_legacy_pickles(struct reader *reader, struct tfev_pickled *roots[LEGACY_PICKLES],
                                            size_t *end, struct tfev_error *err)
{
	const struct tfev_stream *file = reader->file;
	enum tfev_status status = TFEV_TRUNCATED;

	for (uint64_t size = FIRST_READ; status == TFEV_TRUNCATED && reader->bytes.size < file->size; size *= 4) {
		if (size > TFEV_MAX_DOCUMENT)
			return tfev_fail(err, TFEV_INVALID, "%s: the pickle is larger than the limit of %zu MiB",
			                 file->name, TFEV_MAX_DOCUMENT / TFEV_MIB);
		tfev_pickles_free(&reader->pickles);
		TFEV_TRY(tfev_read_range(file, 0, TFEV_MIN(size, file->size), &reader->bytes, err));

		*end = 0;
		status = TFEV_OK;
		for (size_t i = 0; i < LEGACY_PICKLES && status == TFEV_OK; i++)
			status = tfev_pickle_read(&reader->pickles, tfev_buf_str(&reader->bytes), end, &roots[i], err);
	}
	return tfev_locate(err, status, "%s", file->name);
}

static enum tfev_status note_item_sizes(struct reader *reader, struct tfev_error *err)
{
	struct tfev_torch_storage storage;

	for (size_t i = 0; i < reader->pickles.persistent.count; i++) {
		if (!tfev_torch_storage_of(reader->pickles.persistent.items[i], &storage))
			continue;

		size_t *item_size = tfev_map_put(&reader->item_sizes, storage.key, sizeof *item_size);

		if (!item_size)
			return tfev_no_memory(err);
		*item_size = storage.class ? storage.class->item_size : 0;
	}
	return TFEV_OK;
}

/* Adds the storage at *offset, and moves that past it. */
static enum tfev_status add_legacy_storage(struct reader *reader, struct tfev_str key, uint64_t *offset,
                                           struct tfev_buf *scratch, struct tfev_error *err)
{
	const struct tfev_stream *file = reader->file;
	const size_t *item_size = tfev_map_find(&reader->item_sizes, key);

	if (!item_size || *item_size == 0)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: byte %" PRIu64 ": the storage \"%.*s\" is of no type that tfev knows",
		                 file->name, *offset, TFEV_FMT(key));
	TFEV_TRY(tfev_read_range(file, *offset, sizeof(uint64_t), scratch, err));

	uint64_t count = tfev_load64(scratch->data);
	uint64_t start = *offset + sizeof count;

	if (count > (file->size - start) / *item_size)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: byte %" PRIu64
		                 ": a storage passes the end: the file is cut short, or still being written",
		                 file->name, *offset);

	uint64_t size = count * *item_size;

	*offset = start + size;
	return tfev_torch_add_storage(&reader->torch, key, tfev_zip_plain(start, size), err);
}

static enum tfev_status read_legacy(struct reader *reader, struct tfev_error *err)
{
	struct tfev_pickled *roots[LEGACY_PICKLES] = {0};
	struct tfev_buf scratch = {0};
	size_t end = 0;

	TFEV_TRY(read_legacy_pickles(reader, roots, &end, err));

	enum tfev_status status = note_item_sizes(reader, err);
	uint64_t offset = end;

	for (size_t i = 0; status == TFEV_OK && tfev_pickled_at(roots[STORAGE_KEYS], i); i++)
		status = add_legacy_storage(reader, tfev_pickled_text(tfev_pickled_at(roots[STORAGE_KEYS], i)),
		                            &offset, &scratch, err);
	tfev_buf_free(&scratch);
	TFEV_TRY(status);
	if (offset < reader->file->size)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: byte %" PRIu64
		                 ": more follows the last storage; several objects may have been saved in a row",
		                 reader->file->name, offset);
	return walk(reader, roots[OBJECT], err);
}

enum tfev_status tfev_archive_add_legacy_torch(struct tfev_archive *archive, const struct tfev_stream *file,
                                               struct tfev_error *err)
{
	struct reader reader = {.torch.archive = archive, .file = file};

	return finish(&reader, read_legacy(&reader, err));
}
