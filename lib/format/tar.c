#include "format/tar.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/parse.h"

#define READ_SIZE (128 * TFEV_KIB)
#define LARGEST_SIZE ((uint64_t)1 << 62) /* So that sums of offsets and sizes cannot overflow. */

/* In the header of an old GNU sparse file, and in each block that continues it: whether another follows. */
#define SPARSE_HEADER_GOES_ON 482
#define SPARSE_BLOCK_GOES_ON 504

struct header {
	char name[100];
	char mode_and_owner[24];
	char size[12];
	char time[12];
	char checksum[8];
	char type;
	char link_target[100];
	char magic[8];
	char owner_names_and_device[80];
	char prefix[155];
	char padding[12];
};

_Static_assert(sizeof(struct header) == TFEV_TAR_BLOCK, "a header is one block");

/* What the headers before a member's own have said about it. Its names wait in the tar's buffers. */
struct extensions {
	bool has_size;
	uint64_t size;
	bool is_sparse;
};

#define TEXT_OF(field) ((struct tfev_str){field, strnlen(field, sizeof(field))})

/* A number is octal text or, after a first byte of 128, binary with its highest byte first. */
static bool parse_number(const char *field, size_t size, uint64_t *number)
{
	size_t at = 0;

	*number = 0;
	if (field[0] == '\x80') {
		for (at = 1; at < size && *number < (LARGEST_SIZE >> 8); at++)
			*number = *number << 8 | (uint8_t)field[at];
		return at == size;
	}
	while (at < size && field[at] == ' ')
		at++;
	for (; at < size && field[at] >= '0' && field[at] <= '7'; at++)
		*number = *number << 3 | (uint64_t)(field[at] - '0');
	return at == size || field[at] == ' ' || field[at] == '\0';
}

/* The checksum is the sum of the bytes, with spaces in its own place. Some old writers took them as signed.
 */
static bool is_header(const struct header *header)
{
	struct header blanked = *header;
	uint64_t checksum, size;
	int64_t sum = 0, signed_sum = 0;

	memset(blanked.checksum, ' ', sizeof blanked.checksum);
	for (size_t i = 0; i < sizeof blanked; i++) {
		sum += ((const uint8_t *)&blanked)[i];
		signed_sum += ((const int8_t *)&blanked)[i];
	}
	return parse_number(header->checksum, sizeof header->checksum, &checksum) && checksum != 0 &&
	       ((int64_t)checksum == sum || (int64_t)checksum == signed_sum) &&
	       parse_number(header->size, sizeof header->size, &size);
}

bool tfev_is_tar(struct tfev_str start)
{
	const struct header *header = (const struct header *)start.data;

	if (start.size < sizeof *header)
		return false;
	return memcmp(header->magic, "ustar\0", 6) == 0 || memcmp(header->magic, "ustar  ", 8) == 0 ||
	       is_header(header);
}

static enum tfev_status cut_short(struct tfev_tar *tar, struct tfev_error *err)
{
	tar->has_ended = true;
	return tfev_fail(err, TFEV_CORRUPT, "%s: the tar archive is cut short at byte %" PRIu64,
	                 tar->stream->name, tar->position);
}

/* Adds at least one byte to the buffer, and `size` at most. Gives TFEV_END at the end of the stream. */
static enum tfev_status read_some(struct tfev_tar *tar, struct tfev_buf *into, uint64_t size,
                                  struct tfev_error *err)
{
	size_t before = into->size;
	enum tfev_status status = tfev_stream_append(tar->stream, into, (size_t)TFEV_MIN(size, READ_SIZE), err);

	tar->position += into->size - before;
	tar->has_ended = status != TFEV_OK;
	return status;
}

/* Replaces the buffer's content by the next `size` bytes. */
static enum tfev_status read_exactly(struct tfev_tar *tar, struct tfev_buf *into, uint64_t size,
                                     struct tfev_error *err)
{
	for (into->size = 0; into->size < size;)
		TFEV_TRY(read_some(tar, into, size - into->size, err));
	return TFEV_OK;
}

static enum tfev_status skip_to_next_header(struct tfev_tar *tar, struct tfev_error *err)
{
	struct tfev_stream *stream = tar->stream;

	if (stream->seekable && !stream->inflater && tar->position < tar->next_header) {
		tar->position = TFEV_MIN(tar->next_header, stream->size);
		tfev_stream_seek(stream, tar->position);
	}
	while (tar->position < tar->next_header) {
		tar->block.size = 0;
		TFEV_TRY(read_some(tar, &tar->block, tar->next_header - tar->position, err));
	}
	return TFEV_OK;
}

static bool is_all_zero(struct tfev_str block)
{
	return tfev_str_count(block, '\0') == block.size;
}

/* Reads on past the marker of the end: archives may have been joined, and the checksum of a compressed one
 * comes last. */
static enum tfev_status find_header(struct tfev_tar *tar, struct header *header, struct tfev_error *err)
{
	TFEV_TRY(skip_to_next_header(tar, err));
	for (;;) {
		enum tfev_status status = read_exactly(tar, &tar->block, TFEV_TAR_BLOCK, err);
		bool is_zero = is_all_zero(tfev_buf_str(&tar->block));

		tar->follows_marker = tar->block.size ? is_zero : tar->follows_marker;
		TFEV_TRY(status);
		if (is_zero)
			continue;

		memcpy(header, tar->block.data, sizeof *header);

		bool was_lost = tar->is_lost;

		tar->is_lost = !is_header(header);
		if (!tar->is_lost)
			return TFEV_OK;
		if (!was_lost)
			return tfev_fail(err, TFEV_CORRUPT, "%s: the tar header at byte %" PRIu64 " is damaged",
			                 tar->stream->name, tar->position - TFEV_TAR_BLOCK);
	}
}

static void expect_data(struct tfev_tar *tar, uint64_t size)
{
	tar->data_end = tar->position + size;
	tar->next_header = (tar->data_end + TFEV_TAR_BLOCK - 1) / TFEV_TAR_BLOCK * TFEV_TAR_BLOCK;
}

static void replace(struct tfev_buf *buf, struct tfev_str text)
{
	buf->size = 0;
	tfev_buf_add(buf, tfev_str_head(text, strnlen(text.data, text.size)));
}

/* A pax record is "LENGTH KEY=VALUE\n", where the length is that of the whole record. */
static bool take_pax_record(struct tfev_str *records, struct tfev_str *key, struct tfev_str *value)
{
	struct tfev_str rest = *records, digits;
	int64_t length;

	if (!tfev_str_split(&rest, ' ', &digits) || !tfev_parse_integer(digits, &length) ||
	    length < (int64_t)digits.size + 3 || (uint64_t)length > records->size ||
	    records->data[length - 1] != '\n')
		return false;
	*value = tfev_str_between(rest.data, records->data + length - 1);
	*records = tfev_str_skip(*records, (size_t)length);
	return tfev_str_split(value, '=', key) && value->data;
}

static bool apply_pax_records(struct tfev_tar *tar, struct tfev_str records, struct extensions *extensions)
{
	bool has_sparse_name = false;

	while (records.size && records.data[0]) {
		struct tfev_str key, value;
		int64_t size;

		if (!take_pax_record(&records, &key, &value))
			return false;
		extensions->is_sparse |= tfev_str_starts(key, "GNU.sparse.");
		if (tfev_str_is(key, "GNU.sparse.name")) {
			replace(&tar->name, value);
			has_sparse_name = true;
		} else if (tfev_str_is(key, "path") && !has_sparse_name) {
			replace(&tar->name, value);
		} else if (tfev_str_is(key, "linkpath")) {
			replace(&tar->link_target, value);
		} else if (tfev_str_is(key, "size")) {
			if (!tfev_parse_integer(value, &size) || (uint64_t)size > LARGEST_SIZE)
				return false;
			extensions->has_size = true;
			extensions->size = (uint64_t)size;
		}
	}
	return true;
}

/* Whether a header only describes the next member: GNU's long name or link target, or pax records. */
static bool is_extension(const struct header *header)
{
	return header->type && strchr("LKxX", header->type);
}

static enum tfev_status read_extension(struct tfev_tar *tar, char type, uint64_t size,
                                       struct extensions *extensions, struct tfev_error *err)
{
	uint64_t start = tar->position - TFEV_TAR_BLOCK;

	expect_data(tar, size);
	if (size > TFEV_MAX_LINE)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: byte %" PRIu64 ": a tar header is larger than the limit of %zu MiB",
		                 tar->stream->name, start, TFEV_MAX_LINE / TFEV_MIB);
	TFEV_TRY(read_exactly(tar, &tar->extension, size, err));

	struct tfev_str text = tfev_buf_str(&tar->extension);

	if (type == 'L' || type == 'K')
		replace(type == 'L' ? &tar->name : &tar->link_target, text);
	else if (!apply_pax_records(tar, text, extensions))
		return tfev_fail(err, TFEV_CORRUPT, "%s: the pax header at byte %" PRIu64 " is damaged",
		                 tar->stream->name, start);
	return TFEV_OK;
}

static enum tfev_status skip_sparse_map(struct tfev_tar *tar, const struct header *header,
                                        struct tfev_error *err)
{
	for (bool goes_on = ((const char *)header)[SPARSE_HEADER_GOES_ON]; goes_on;) {
		TFEV_TRY(read_exactly(tar, &tar->block, TFEV_TAR_BLOCK, err));
		goes_on = tar->block.data[SPARSE_BLOCK_GOES_ON];
	}
	return TFEV_OK;
}

static enum tfev_tar_type type_of(char type, struct tfev_str name, bool is_sparse)
{
	switch (type) {
	case '\0':
	case '0':
	case '7':
		if (tfev_str_ends(name, "/"))
			return TFEV_TAR_DIRECTORY;
		return is_sparse ? TFEV_TAR_SPARSE_FILE : TFEV_TAR_FILE;
	case 'S':
		return TFEV_TAR_SPARSE_FILE;
	case '1':
		return TFEV_TAR_HARD_LINK;
	case '2':
		return TFEV_TAR_SYMBOLIC_LINK;
	case '5':
	case 'D':
		return TFEV_TAR_DIRECTORY;
	default:
		return TFEV_TAR_OTHER;
	}
}

/* Takes from the header whichever name no extension has given. */
static enum tfev_status complete_names(struct tfev_tar *tar, const struct header *header,
                                       struct tfev_error *err)
{
	/* GNU's own form keeps times where ustar has the prefix. */
	bool has_prefix = memcmp(header->magic, "ustar\0", 6) == 0 && header->prefix[0];

	if (tar->name.size == 0) {
		if (has_prefix) {
			tfev_buf_add(&tar->name, TEXT_OF(header->prefix));
			tfev_buf_byte(&tar->name, '/');
		}
		tfev_buf_add(&tar->name, TEXT_OF(header->name));
	}
	if (tar->link_target.size == 0)
		tfev_buf_add(&tar->link_target, TEXT_OF(header->link_target));
	TFEV_TRY(tfev_buf_status(&tar->name, err));
	return tfev_buf_status(&tar->link_target, err);
}

static enum tfev_status read_member(struct tfev_tar *tar, struct tfev_tar_member *member,
                                    struct tfev_error *err)
{
	struct extensions extensions = {0};
	struct header header;
	uint64_t size;

	tar->name.size = tar->link_target.size = 0;
	for (;;) {
		TFEV_TRY(find_header(tar, &header, err));
		parse_number(header.size, sizeof header.size, &size);
		if (!is_extension(&header))
			break;
		TFEV_TRY(read_extension(tar, header.type, size, &extensions, err));
	}
	TFEV_TRY(complete_names(tar, &header, err));
	if (header.type == 'S')
		TFEV_TRY(skip_sparse_map(tar, &header, err));

	/* Links, devices and directories have no data, whatever size they claim. */
	bool has_data = header.type < '1' || header.type > '6';

	*member = (struct tfev_tar_member){
		.type = type_of(header.type, tfev_buf_str(&tar->name), extensions.is_sparse),
		.name = tfev_buf_str(&tar->name),
		.link_target = tfev_buf_str(&tar->link_target),
		.offset = tar->position,
	};
	if (has_data)
		member->size = extensions.has_size ? extensions.size : size;
	expect_data(tar, member->size);
	return TFEV_OK;
}

enum tfev_status tfev_tar_next(struct tfev_tar *tar, struct tfev_tar_member *member, struct tfev_error *err)
{
	if (tar->has_ended)
		return TFEV_END;

	enum tfev_status status = read_member(tar, member, err);

	return status == TFEV_END && !tar->follows_marker ? cut_short(tar, err) : status;
}

enum tfev_status tfev_tar_read(struct tfev_tar *tar, struct tfev_str *data, struct tfev_error *err)
{
	if (tar->position >= tar->data_end)
		return TFEV_END;
	tar->block.size = 0;

	enum tfev_status status = read_some(tar, &tar->block, tar->data_end - tar->position, err);

	*data = tfev_buf_str(&tar->block);
	return status == TFEV_END ? cut_short(tar, err) : status;
}

void tfev_tar_free(struct tfev_tar *tar)
{
	tfev_buf_free(&tar->name);
	tfev_buf_free(&tar->link_target);
	tfev_buf_free(&tar->extension);
	tfev_buf_free(&tar->block);
}
