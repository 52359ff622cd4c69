/* A safetensors file is the size of its header, the header, which is JSON, and the tensors without gaps. */
#include <inttypes.h>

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
	bool has_located; /* The failure is that of a tensor, and not of the JSON. */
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

		member->type.dtype = dtypes[i].dtype;
		if (size == member->stored.size)
			return TFEV_OK;
		return tfev_fail(err, TFEV_INVALID,
		                 "%s of shape %s takes %" PRIu64 " bytes, but the offsets span %" PRIu64, name,
		                 tfev_show_shape(&member->view->shape).text, size, member->stored.size);
	}
	return tfev_member_set_unreadable(archive, member, "the type", tfev_str(name), err);
}

static enum tfev_status describe(struct reader *reader, const cJSON *tensor, struct tfev_member *member,
                                 struct tfev_error *err)
{
	const cJSON *type = cJSON_GetObjectItemCaseSensitive(tensor, "dtype");
	struct tfev_shape shape = {0}, offsets = {0};
	uint64_t count;

	if (!type || !tfev_json_is_string(type))
		return tfev_fail(err, TFEV_INVALID, "the header gives it no dtype");
	if (!read_counts(tensor, "shape", &shape) || !tfev_shape_count(&shape, &count))
		return tfev_fail(err, TFEV_INVALID, TFEV_BAD_SHAPE, TFEV_MAX_RANK);
	if (!read_counts(tensor, "data_offsets", &offsets) || offsets.rank != 2 ||
	    offsets.sizes[0] > offsets.sizes[1])
		return tfev_fail(err, TFEV_INVALID, "its data_offsets are not a beginning and an end");

	TFEV_TRY(tfev_member_set_shape(reader->archive, member, &shape, err));
	member->stored.offset = reader->data_start + offsets.sizes[0];
	member->stored.size = member->stored.stored_size = offsets.sizes[1] - offsets.sizes[0];
	return read_type(reader->archive, member, type->valuestring, count, err);
}

static enum tfev_status add_tensor(void *context, const struct tfev_json_member *entry,
                                   struct tfev_error *err)
{
	struct reader *reader = context;
	struct tfev_member member = {.archive = reader->archive, .key = entry->key};
	cJSON *tensor;

	if (tfev_str_is(entry->key, "__metadata__"))
		return tfev_json_check(entry->value, entry->line, err);
	TFEV_TRY(tfev_arena_keep(&reader->archive->arena, &member.key, err));
	TFEV_TRY(tfev_json_parse(entry->value, entry->line, &tensor, err));

	enum tfev_status status = describe(reader, tensor, &member, err);

	cJSON_Delete(tensor);
	reader->has_located = status == TFEV_INVALID;
	if (reader->has_located)
		return tfev_locate(err, status, "%s: array \"%.*s\"", reader->file->name, TFEV_FMT(member.key));
	TFEV_TRY(status);
	return TFEV_APPEND(reader->archive->members, member, err);
}

static int compare_keys(const void *left, const void *right)
{
	return tfev_str_compare(((const struct tfev_member *)left)->key,
	                        ((const struct tfev_member *)right)->key);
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

	enum tfev_status status =
		tfev_json_each_member(tfev_buf_str(&reader->header), 1, add_tensor, reader, err);

	if (status == TFEV_END)
		return tfev_fail(err, TFEV_INVALID, "%s: the safetensors header is no JSON object", file->name);
	return reader->has_located ? status : tfev_locate(err, status, "%s: the safetensors header", file->name);
}

static enum tfev_status add_tensors(struct reader *reader, struct tfev_error *err)
{
	size_t first = reader->archive->members.count;

	TFEV_TRY(read_header(reader, err));

	size_t count = reader->archive->members.count - first;
	struct tfev_member *members = count ? &reader->archive->members.items[first] : NULL;

	tfev_sort(members, count, sizeof *members, compare_keys);
	for (size_t i = 1; i < count; i++)
		if (tfev_str_equal(members[i - 1].key, members[i].key))
			return tfev_fail(err, TFEV_INVALID, "%s: array \"%.*s\": the header lists it twice",
			                 reader->file->name, TFEV_FMT(members[i].key));
	tfev_sort(members, count, sizeof *members, compare_places);
	return check_tiling(reader, first, err);
}

enum tfev_status tfev_archive_add_safetensors(struct tfev_archive *archive, const struct tfev_stream *file,
                                              struct tfev_error *err)
{
	struct reader reader = {.archive = archive, .file = file};
	enum tfev_status status = add_tensors(&reader, err);

	tfev_buf_free(&reader.header);
	return status;
}
