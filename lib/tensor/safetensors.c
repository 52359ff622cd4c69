/* A safetensors file is the size of its header, the header, which is JSON, and the tensors without gaps. */
#include <inttypes.h>

#include "base/map.h"
#include "base/parse.h"
#include "format/json.h"
#include "record/frame.h"
#include "tensor/checkpoint.h"

#define SIZE_BYTES 8
#define LARGEST_HEADER 100000000 /* The format's own limit. */

static const struct {
	const char *name;
	enum tfev_dtype dtype;
} dtypes[] = {
	{"BOOL", TFEV_BOOL},
	{"I8", TFEV_INT8},
	{"I16", TFEV_INT16},
	{"I32", TFEV_INT32},
	{"I64", TFEV_INT64},
	{"U8", TFEV_UINT8},
	{"U16", TFEV_UINT16},
	{"U32", TFEV_UINT32},
	{"U64", TFEV_UINT64},
	{"F16", TFEV_FLOAT16},
	{"BF16", TFEV_BFLOAT16},
	{"F32", TFEV_FLOAT32},
	{"F64", TFEV_FLOAT64},
	{"F8_E4M3", TFEV_FLOAT8_E4M3FN},
	{"F8_E5M2", TFEV_FLOAT8_E5M2},
	{"F8_E4M3FNUZ", TFEV_FLOAT8_E4M3FNUZ},
	{"F8_E5M2FNUZ", TFEV_FLOAT8_E5M2FNUZ},
	{"F8_E8M0", TFEV_FLOAT8_E8M0FNU},
};

struct reader {
	struct tfev_archive *archive;
	const struct tfev_stream *file;
	uint64_t data_start;
	struct tfev_buf header;
	cJSON *root;
	struct tfev_map names;
};

/* An event file starts with a size too, and the checksum after it may look like JSON. */
bool tfev_is_safetensors(struct tfev_str start)
{
	if (start.size < SIZE_BYTES + 2 || tfev_load64(start.data) > LARGEST_HEADER ||
	    (start.size >= TFEV_FRAME_HEADER && tfev_frame_is_header(start.data)))
		return false;

	char second = start.data[SIZE_BYTES + 1];

	return start.data[SIZE_BYTES] == '{' && (second == '"' || second == '}' || tfev_is_space(second));
}

/* Reads a list of at most TFEV_MAX_RANK integers of 0 or more. */
static bool read_counts(const cJSON *tensor, const char *key, struct tfev_shape *counts)
{
	const cJSON *list = cJSON_GetObjectItemCaseSensitive(tensor, key);
	struct tfev_str text;
	int64_t count;

	if (!cJSON_IsArray(list))
		return false;
	TFEV_JSON_EACH (item, list) {
		if (counts->rank == TFEV_MAX_RANK || !tfev_json_number(item, &text) ||
		    !tfev_parse_integer(text, &count) || count < 0)
			return false;
		counts->sizes[counts->rank++] = (uint64_t)count;
	}
	return true;
}

static enum tfev_status read_type(struct tfev_archive *archive, struct tfev_member *member, const char *name,
                                  uint64_t count, struct tfev_error *err)
{
	for (size_t i = 0; i < TFEV_COUNT(dtypes); i++) {
		if (strcmp(name, dtypes[i].name) != 0)
			continue;

		uint64_t size = count * tfev_dtype_size(dtypes[i].dtype);

		member->npy.dtype = dtypes[i].dtype;
		if (size == member->stored.size)
			return TFEV_OK;
		return tfev_fail(err, TFEV_INVALID,
		                 "%s of shape %s takes %" PRIu64 " bytes, but the offsets span %" PRIu64, name,
		                 tfev_show_shape(&member->npy.shape).text, size, member->stored.size);
	}
	return tfev_member_set_unreadable(archive, member, "the type", tfev_str(name), err);
}

static enum tfev_status describe(struct reader *reader, const cJSON *tensor, struct tfev_member *member,
                                 struct tfev_error *err)
{
	const cJSON *type = cJSON_GetObjectItemCaseSensitive(tensor, "dtype");
	bool *is_taken = tfev_map_put(&reader->names, member->key, sizeof *is_taken);
	struct tfev_shape offsets = {0};
	uint64_t count;

	if (!is_taken)
		return tfev_no_memory(err);
	if (*is_taken)
		return tfev_fail(err, TFEV_INVALID, "the header lists it twice");
	*is_taken = true;

	if (!type || !tfev_json_is_string(type))
		return tfev_fail(err, TFEV_INVALID, "the header gives it no dtype");
	if (!read_counts(tensor, "shape", &member->npy.shape) || !tfev_shape_count(&member->npy.shape, &count))
		return tfev_fail(err, TFEV_INVALID, TFEV_BAD_SHAPE, TFEV_MAX_RANK);
	if (!read_counts(tensor, "data_offsets", &offsets) || offsets.rank != 2 ||
	    offsets.sizes[0] > offsets.sizes[1])
		return tfev_fail(err, TFEV_INVALID, "its data_offsets are not a beginning and an end");

	member->stored.offset = reader->data_start + offsets.sizes[0];
	member->stored.size = member->stored.stored_size = offsets.sizes[1] - offsets.sizes[0];
	return read_type(reader->archive, member, type->valuestring, count, err);
}

static enum tfev_status add_tensor(struct reader *reader, const cJSON *tensor, struct tfev_error *err)
{
	struct tfev_member member = {.archive = reader->archive};
	struct tfev_buf key = {0};

	tfev_json_add_string(&key, tensor->string);
	TFEV_TRY(tfev_arena_take(&reader->archive->arena, &key, &member.key, err));

	enum tfev_status status = describe(reader, tensor, &member, err);

	if (status == TFEV_INVALID)
		return tfev_locate(err, status, "%s: array \"%.*s\"", reader->file->name, TFEV_FMT(member.key));
	TFEV_TRY(status);
	return TFEV_APPEND(reader->archive->members, member, err);
}

static int compare_places(const void *left, const void *right)
{
	const struct tfev_member *a = left;
	const struct tfev_member *b = right;

	if (a->stored.offset != b->stored.offset)
		return TFEV_ORDER(a->stored.offset, b->stored.offset);
	if (a->stored.size != b->stored.size)
		return TFEV_ORDER(a->stored.size, b->stored.size);
	return tfev_str_compare(a->key, b->key);
}

/* The format has no checksum, so this is the only test that the header belongs to the data. */
static enum tfev_status check_tiling(const struct reader *reader, size_t first, struct tfev_error *err)
{
	const struct tfev_stream *file = reader->file;
	uint64_t end = reader->data_start;

	for (size_t i = first; i < reader->archive->members.count; i++) {
		const struct tfev_member *member = &reader->archive->members.items[i];

		if (member->stored.offset != end)
			return tfev_fail(err, TFEV_INVALID, "%s: byte %" PRIu64 ": the array \"%.*s\" %s", file->name,
			                 end, TFEV_FMT(member->key),
			                 member->stored.offset < end ? "overlaps the one before it"
			                                             : "comes after a gap");
		end += member->stored.size;
	}
	if (end == file->size)
		return TFEV_OK;
	return tfev_fail(
		err, TFEV_INVALID, "%s: the header accounts for %" PRIu64 " bytes, but the file has %" PRIu64 "%s",
		file->name, end, file->size, end > file->size ? ": it is cut short, or still being written" : "");
}

static enum tfev_status read_header(struct reader *reader, struct tfev_error *err)
{
	const struct tfev_stream *file = reader->file;

	TFEV_TRY(tfev_read_range(file, 0, SIZE_BYTES, &reader->header, err));

	uint64_t size = tfev_load64(reader->header.data);

	TFEV_TRY(tfev_read_range(file, SIZE_BYTES, size, &reader->header, err));
	reader->data_start = SIZE_BYTES + size;

	enum tfev_status status = tfev_json_parse(tfev_buf_str(&reader->header), 1, &reader->root, err);

	return tfev_locate(err, status, "%s: the safetensors header", file->name);
}

static enum tfev_status add_tensors(struct reader *reader, struct tfev_error *err)
{
	struct tfev_archive *archive = reader->archive;
	size_t first = archive->members.count;

	TFEV_TRY(read_header(reader, err));
	if (!cJSON_IsObject(reader->root))
		return tfev_fail(err, TFEV_INVALID, "%s: the safetensors header is no JSON object",
		                 reader->file->name);
	TFEV_JSON_EACH (tensor, reader->root) {
		if (strcmp(tensor->string, "__metadata__") != 0)
			TFEV_TRY(add_tensor(reader, tensor, err));
	}
	if (archive->members.count > first)
		tfev_sort(archive->members.items + first, archive->members.count - first, sizeof(struct tfev_member),
		          compare_places);
	return check_tiling(reader, first, err);
}

enum tfev_status tfev_archive_add_safetensors(struct tfev_archive *archive, const struct tfev_stream *file,
                                              struct tfev_error *err)
{
	struct reader reader = {.archive = archive, .file = file};
	enum tfev_status status = add_tensors(&reader, err);

	cJSON_Delete(reader.root);
	tfev_buf_free(&reader.header);
	tfev_map_free(&reader.names);
	return status;
}
