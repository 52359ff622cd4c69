#include "format/zip.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/utf8.h"
#include "format/crc32.h"

#define LOCAL_SIZE 30
#define ENTRY_SIZE 46
#define END_SIZE 22
#define LOCATOR_SIZE 20
#define END64_SIZE 56
#define IN_ZIP64 UINT32_MAX /* A field's value when the real one is in the zip64 extra field. */
#define ZIP64_EXTRA 1
#define METHOD_DEFLATE 8
#define MADE_ON_UNIX 3
#define FLAG_ENCRYPTED 1
#define FLAG_UTF8 0x800
#define VERSION_ZIP64 45
#define DATE_1980 0x21

static enum tfev_status broken(const struct tfev_stream *stream, uint64_t offset, const char *cause,
                               struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "%s: byte %" PRIu64 ": %s", stream->name, offset, cause);
}

/* Replaces the buffer's content by a part of the file that starts with the signature. */
static enum tfev_status read_part(const struct tfev_stream *stream, uint64_t offset, uint64_t size,
                                  const char *signature, struct tfev_buf *buf, struct tfev_error *err)
{
	if (offset > stream->size || size > stream->size - offset || size > TFEV_MAX_DOCUMENT)
		return broken(stream, offset, "the zip directory points outside the file", err);

	buf->size = 0;
	if (!tfev_buf_room(buf, (size_t)size))
		return tfev_no_memory(err);
	TFEV_TRY(tfev_read_at(stream->fd, buf->data, (size_t)size, stream->start + offset, &buf->size,
	                      stream->name, err));
	if (buf->size < size || (size && !tfev_str_starts(tfev_buf_str(buf), signature)))
		return broken(stream, offset, "a zip header is damaged", err);
	return TFEV_OK;
}

/* The same for a part that must reach up to `end`. In zip files that were saved in a row, the last one's
 * offsets lead into the first, which would be read in the place of all. */
static enum tfev_status read_part_before(const struct tfev_stream *stream, uint64_t offset, uint64_t size,
                                         uint64_t end, const char *signature, struct tfev_buf *buf,
                                         struct tfev_error *err)
{
	if (offset < end && size < end - offset)
		return broken(
			stream, end,
			"the zip directory is out of place: the file is damaged, or several were saved in a row", err);
	return read_part(stream, offset, size, signature, buf, err);
}

static enum tfev_status read_directory(struct tfev_buf *buf, const struct tfev_stream *stream,
                                       uint64_t *count, struct tfev_error *err)
{
	uint64_t tail = TFEV_MIN(stream->size, LOCATOR_SIZE + END_SIZE + UINT16_MAX);
	const char *end = NULL;

	TFEV_TRY(read_part(stream, stream->size - tail, tail, "", buf, err));
	for (size_t back = END_SIZE; back <= buf->size && !end; back++)
		if (memcmp(buf->data + buf->size - back, "PK\5\6", 4) == 0)
			end = buf->data + buf->size - back;
	if (!end)
		return broken(stream, stream->size,
		              "the zip directory is missing: the file is cut short, or still being written", err);

	uint64_t end_offset = stream->size - tail + (uint64_t)(end - buf->data);

	*count = tfev_load16(end + 10);
	if (end - buf->data < LOCATOR_SIZE || memcmp(end - LOCATOR_SIZE, "PK\6\7", 4) != 0)
		return read_part_before(stream, tfev_load32(end + 16), tfev_load32(end + 12), end_offset, "PK\1\2",
		                        buf, err);

	TFEV_TRY(read_part_before(stream, tfev_load64(end - LOCATOR_SIZE + 8), END64_SIZE,
	                          end_offset - LOCATOR_SIZE, "PK\6\6", buf, err));
	*count = tfev_load64(buf->data + 32);
	return read_part(stream, tfev_load64(buf->data + 48), tfev_load64(buf->data + 40), "PK\1\2", buf, err);
}

static void read_zip64_extra(struct tfev_str extras, struct tfev_zip_content *content)
{
	uint64_t *fields[] = {&content->size, &content->stored_size, &content->offset};

	while (extras.size >= 4 && tfev_load16(extras.data + 2) <= extras.size - 4) {
		struct tfev_str values = {extras.data + 4, tfev_load16(extras.data + 2)};
		bool is_zip64 = tfev_load16(extras.data) == ZIP64_EXTRA;

		extras = tfev_str_skip(extras, 4 + values.size);
		for (size_t i = 0; is_zip64 && i < TFEV_COUNT(fields); i++) {
			if (*fields[i] == IN_ZIP64 && values.size >= 8) {
				*fields[i] = tfev_load64(values.data);
				values = tfev_str_skip(values, 8);
			}
		}
	}
}

enum tfev_status tfev_zip_require_readable(const struct tfev_zip_member *member, const char *file,
                                           struct tfev_error *err)
{
	if (!member->is_encrypted && !member->has_other_method)
		return TFEV_OK;
	tfev_error_set(err, "%s: member \"%.*s\" is %s", file, TFEV_FMT(member->name),
	               member->is_encrypted ? "encrypted" : "compressed in another way than deflate");
	tfev_error_hint(err, "unpack the zip archive with `7z x`");
	return TFEV_INVALID;
}

static enum tfev_status take_entry(struct tfev_str *rest, struct tfev_zip_member *member,
                                   struct tfev_error *err)
{
	struct tfev_zip_content *content = &member->content;
	const char *entry = rest->data;
	size_t size = rest->size < ENTRY_SIZE ? SIZE_MAX
	                                      : (size_t)ENTRY_SIZE + tfev_load16(entry + 28) +
	                                            tfev_load16(entry + 30) + tfev_load16(entry + 32);

	if (size > rest->size || !tfev_str_starts(*rest, "PK\1\2"))
		return tfev_fail(err, TFEV_INVALID, "the zip directory is damaged");
	*rest = tfev_str_skip(*rest, size);
	*member = (struct tfev_zip_member){
		.name = {entry + ENTRY_SIZE, tfev_load16(entry + 28)},
		.content = {.offset = tfev_load32(entry + 42),
	                .stored_size = tfev_load32(entry + 20),
	                .size = tfev_load32(entry + 24),
	                .crc = tfev_load32(entry + 16),
	                .deflated = tfev_load16(entry + 10) == METHOD_DEFLATE},
		.is_link = entry[5] == MADE_ON_UNIX && S_ISLNK(tfev_load16(entry + 40)),
	};
	read_zip64_extra((struct tfev_str){member->name.data + member->name.size, tfev_load16(entry + 30)},
	                 content);

	member->is_encrypted = tfev_load16(entry + 8) & FLAG_ENCRYPTED;
	member->has_other_method = tfev_load16(entry + 10) && !content->deflated;
	if (member->is_encrypted || member->has_other_method)
		return TFEV_OK;
	if (content->deflated ? content->size / TFEV_MAX_DEFLATE_RATIO > content->stored_size
	                      : content->size != content->stored_size)
		return tfev_fail(err, TFEV_INVALID,
		                 "member \"%.*s\" claims %" PRIu64 " bytes, more than its %" PRIu64
		                 " stored bytes can hold",
		                 TFEV_FMT(member->name), content->size, content->stored_size);
	return TFEV_OK;
}

/* The local header's lengths may differ from the directory's, and only they tell where the data begins. */
static enum tfev_status find_data(const struct tfev_stream *stream, struct tfev_zip_member *member,
                                  struct tfev_buf *local, struct tfev_error *err)
{
	struct tfev_zip_content *content = &member->content;

	TFEV_TRY(read_part(stream, content->offset, LOCAL_SIZE + member->name.size, "PK\3\4", local, err));
	if (!tfev_str_equal(member->name, tfev_str_skip(tfev_buf_str(local), LOCAL_SIZE)))
		return broken(stream, content->offset, "a member's name differs from the one in the zip directory",
		              err);
	content->offset += (uint64_t)LOCAL_SIZE + tfev_load16(local->data + 26) + tfev_load16(local->data + 28);
	if (content->offset > stream->size || content->stored_size > stream->size - content->offset)
		return broken(stream, content->offset, "a member claims more bytes than the file holds", err);
	return TFEV_OK;
}

/* The characters of the bytes from 128 on, in the encoding of names that are not UTF-8. */
static const char code_page_437[] = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒ"
									"áíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
									"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
									"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00A0";

/* Some programs write UTF-8 without the flag that says so, so any name that is valid UTF-8 stays. */
static enum tfev_status decode_name(struct tfev_zip *zip, struct tfev_str *name, struct tfev_error *err)
{
	struct tfev_buf decoded = {0};

	if (tfev_utf8_valid(*name))
		return TFEV_OK;
	for (size_t i = 0; i < name->size; i++) {
		struct tfev_str table = tfev_str(code_page_437);
		uint32_t code = (uint8_t)name->data[i];

		for (uint32_t byte = 128; byte <= (uint8_t)name->data[i]; byte++)
			code = tfev_utf8_next(&table);
		tfev_utf8_add(&decoded, code);
	}
	return tfev_arena_take(&zip->names, &decoded, name, err);
}

static enum tfev_status read_members(struct tfev_zip *zip, const struct tfev_stream *stream,
                                     struct tfev_buf *local, struct tfev_error *err)
{
	uint64_t count;
	uint64_t stored = 0;

	TFEV_TRY(read_directory(&zip->directory, stream, &count, err));
	for (struct tfev_str rest = tfev_buf_str(&zip->directory); rest.size;) {
		struct tfev_zip_member member;
		enum tfev_status status = take_entry(&rest, &member, err);

		TFEV_TRY(tfev_locate(err, status, "%s", stream->name));
		TFEV_TRY(find_data(stream, &member, local, err));
		TFEV_TRY(decode_name(zip, &member.name, err));
		TFEV_TRY(TFEV_APPEND(zip->members, member, err));
		stored += member.content.stored_size;
		if (stored > stream->size)
			return broken(stream, member.content.offset, "the members overlap", err);
	}
	if (count != zip->members.count && count != UINT16_MAX)
		return broken(stream, stream->size, "the zip directory does not have as many members as it says",
		              err);
	return TFEV_OK;
}

enum tfev_status tfev_zip_read(struct tfev_zip *zip, const struct tfev_stream *stream, struct tfev_error *err)
{
	struct tfev_buf local = {0};
	enum tfev_status status = read_members(zip, stream, &local, err);

	tfev_buf_free(&local);
	return status;
}

void tfev_zip_free(struct tfev_zip *zip)
{
	free(zip->members.items);
	tfev_buf_free(&zip->directory);
	tfev_arena_free(&zip->names);
	*zip = (struct tfev_zip){0};
}

/* The fields that a local header and a directory entry share. Every member is written as zip64. */
static void add_description(struct tfev_buf *out, uint32_t crc, size_t name_size, size_t extra_values)
{
	tfev_buf_little_endian(out, VERSION_ZIP64, 2);
	tfev_buf_little_endian(out, FLAG_UTF8, 2);
	tfev_buf_little_endian(out, 0, 4); /* Stored, at midnight. */
	tfev_buf_little_endian(out, DATE_1980, 2);
	tfev_buf_little_endian(out, crc, 4);
	tfev_buf_little_endian(out, IN_ZIP64, 4);
	tfev_buf_little_endian(out, IN_ZIP64, 4);
	tfev_buf_little_endian(out, name_size, 2);
	tfev_buf_little_endian(out, 4 + 8 * extra_values, 2);
}

static void add_name_and_extra(struct tfev_buf *out, struct tfev_str name, const uint64_t *values,
                               size_t count)
{
	tfev_buf_add(out, name);
	tfev_buf_little_endian(out, ZIP64_EXTRA, 2);
	tfev_buf_little_endian(out, 8 * count, 2);
	for (size_t i = 0; i < count; i++)
		tfev_buf_little_endian(out, values[i], 8);
}

void tfev_zip_add_header(struct tfev_zip_writer *writer, struct tfev_buf *out, struct tfev_str name,
                         struct tfev_str content)
{
	struct tfev_buf *entry = &writer->directory;
	uint32_t crc = tfev_crc32(0, content);
	const uint64_t values[] = {content.size, content.size, writer->offset};
	size_t start = out->size;

	name.size = TFEV_MIN(name.size, UINT16_MAX);
	tfev_buf_text(out, "PK\3\4");
	add_description(out, crc, name.size, 2);
	add_name_and_extra(out, name, values, 2);

	tfev_buf_text(entry, "PK\1\2");
	tfev_buf_little_endian(entry, VERSION_ZIP64, 2);
	add_description(entry, crc, name.size, 3);
	tfev_buf_repeat(entry, '\0', 10); /* No comment, the first disk, no attributes. */
	tfev_buf_little_endian(entry, IN_ZIP64, 4);
	add_name_and_extra(entry, name, values, 3);

	writer->offset += out->size - start + content.size;
	writer->count++;
}

static void add_zip64_end(const struct tfev_zip_writer *writer, struct tfev_buf *out)
{
	tfev_buf_text(out, "PK\6\6");
	tfev_buf_little_endian(out, END64_SIZE - 12, 8);
	tfev_buf_little_endian(out, VERSION_ZIP64 << 16 | VERSION_ZIP64, 4);
	tfev_buf_little_endian(out, 0, 8);
	tfev_buf_little_endian(out, writer->count, 8);
	tfev_buf_little_endian(out, writer->count, 8);
	tfev_buf_little_endian(out, writer->directory.size, 8);
	tfev_buf_little_endian(out, writer->offset, 8);

	tfev_buf_text(out, "PK\6\7");
	tfev_buf_little_endian(out, 0, 4);
	tfev_buf_little_endian(out, writer->offset + writer->directory.size, 8);
	tfev_buf_little_endian(out, 1, 4);
}

void tfev_zip_add_end(struct tfev_zip_writer *writer, struct tfev_buf *out)
{
	tfev_buf_join(out, &writer->directory);
	if (writer->count)
		add_zip64_end(writer, out);

	tfev_buf_text(out, "PK\5\6");
	tfev_buf_little_endian(out, 0, 4);
	tfev_buf_little_endian(out, TFEV_MIN(writer->count, UINT16_MAX), 2);
	tfev_buf_little_endian(out, TFEV_MIN(writer->count, UINT16_MAX), 2);
	tfev_buf_little_endian(out, TFEV_MIN(writer->directory.size, IN_ZIP64), 4);
	tfev_buf_little_endian(out, TFEV_MIN(writer->offset, IN_ZIP64), 4);
	tfev_buf_little_endian(out, 0, 2);
	tfev_buf_free(&writer->directory);
}
