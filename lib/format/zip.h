/* As much of zip as npz files and archives of logs need: stored and deflated members, and zip64. */
#ifndef TFEV_FORMAT_ZIP_H
#define TFEV_FORMAT_ZIP_H

#include "base/arena.h"
#include "base/stream.h"
#include "base/vec.h"

struct tfev_zip_content {
	uint64_t offset; /* Where the member's data begins. */
	uint64_t stored_size, size;
	uint32_t crc;
	bool deflated;
};

/* Bytes that lie in a file as they are, with no checksum. */
static inline struct tfev_zip_content tfev_zip_plain(uint64_t offset, uint64_t size)
{
	return (struct tfev_zip_content){.offset = offset, .stored_size = size, .size = size};
}

struct tfev_zip_member {
	struct tfev_str name;
	struct tfev_zip_content content;
	bool is_link;                        /* A symbolic link, whose content is its target. */
	bool is_encrypted, has_other_method; /* Either way, tfev cannot read the content. */
};

/* Zeroed, it is empty. */
struct tfev_zip {
	TFEV_VEC(struct tfev_zip_member) members;
	struct tfev_buf directory; /* Most names point into the directory. */
	struct tfev_arena names;   /* The names that had to be converted to UTF-8. */
};

static inline bool tfev_is_zip(struct tfev_str start)
{
	return tfev_str_starts(start, "PK\3\4") || tfev_str_starts(start, "PK\5\6");
}

/* Lists the members of a seekable stream. Each lies within the file, and claims no impossible size. */
TFEV_MUST_USE enum tfev_status tfev_zip_read(struct tfev_zip *zip, const struct tfev_stream *stream,
                                             struct tfev_error *err);

/* Fails unless tfev can read the member's content. `file` is for the message. */
TFEV_MUST_USE enum tfev_status tfev_zip_require_readable(const struct tfev_zip_member *member,
                                                         const char *file, struct tfev_error *err);

void tfev_zip_free(struct tfev_zip *zip);

/* Makes a zip file of stored members, as bytes that the caller writes out in order. Start it zeroed. */
struct tfev_zip_writer {
	struct tfev_buf directory;
	uint64_t offset, count;
};

/* Adds what must come before the member's content. The name is UTF-8, and at most 65535 bytes of it are used.
 */
void tfev_zip_add_header(struct tfev_zip_writer *writer, struct tfev_buf *out, struct tfev_str name,
                         struct tfev_str content);

/* Adds the end of the file, and frees the writer. */
void tfev_zip_add_end(struct tfev_zip_writer *writer, struct tfev_buf *out);

#endif
