/* A file of named arrays: npz, npy, or text (tensor/from_text.h). The elements of binary files stay on disk
 * until tensor/elements.h reads them. */
#ifndef TFEV_TENSOR_ARCHIVE_H
#define TFEV_TENSOR_ARCHIVE_H

#include "format/npy.h"
#include "format/zip.h"
#include "table/options.h"

struct tfev_member {
	const struct tfev_archive *archive;
	struct tfev_str key; /* Has a NUL after it. Empty for a file's only, nameless array. */
	struct tfev_npy npy;

	const char *memory;   /* The elements, if they are not in the file. */
	const int64_t *steps; /* For a table's column that is grouped by step: one for each element. */

	struct tfev_zip_member stored; /* Where the bytes are. An npy file has no checksum. */
	size_t header_size;
};

/* Zeroed, an archive can be closed. It must not move while it is open. */
struct tfev_archive {
	const char *name; /* For messages. */
	struct tfev_stream stream;
	bool is_npz;
	bool is_table; /* The members are the columns that the options picked, without the step. */
	TFEV_VEC(struct tfev_member) members;
	struct tfev_str picture; /* Instead of members: a PNG, JPEG or GIF file. */
	struct tfev_arena arena;
};

/* Takes over a stream of npz or npy from which nothing has been read, and zeroes it. Close the archive even
 * after a failure. */
TFEV_MUST_USE enum tfev_status tfev_archive_open(struct tfev_archive *archive, struct tfev_stream *stream,
                                                 struct tfev_error *err);

/* Adds an array of doubles, which are copied. */
TFEV_MUST_USE enum tfev_status tfev_archive_add(struct tfev_archive *archive, struct tfev_str key,
                                                const struct tfev_shape *shape, const double *values,
                                                size_t count, struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_archive_add_list(struct tfev_archive *archive, struct tfev_str key,
                                                     const double *values, size_t count,
                                                     struct tfev_error *err);

/* Makes a name of two parts with `glue` between them. It lasts as long as the archive is open. */
TFEV_MUST_USE enum tfev_status tfev_archive_join(struct tfev_archive *archive, struct tfev_str first,
                                                 const char *glue, struct tfev_str second,
                                                 struct tfev_str *name, struct tfev_error *err);

/* A member that borrows doubles in the machine's own byte order. */
struct tfev_member tfev_member_in_memory(const struct tfev_archive *archive, struct tfev_str key,
                                         const struct tfev_shape *shape, const double *values);

/* Puts "FILE: array "KEY": " before the message of a failure. Returns status. */
enum tfev_status tfev_member_locate(const struct tfev_member *member, enum tfev_status status,
                                    struct tfev_error *err);

/* Fails with TFEV_INVALID, and the member as the place. */
#define tfev_member_fail(member, err, ...) \
	tfev_member_locate(member, tfev_fail(err, TFEV_INVALID, __VA_ARGS__), err)

void tfev_archive_close(struct tfev_archive *archive);

/* A member's bytes, header and all, from first to last. Zeroed, it can be closed. */
struct tfev_member_reader {
	const struct tfev_member *member;
	struct tfev_stream stream;
	struct tfev_stream reopened; /* The file, opened again if the archive's stream is parked. */
	uint64_t position;
	uint32_t crc;
};

TFEV_MUST_USE enum tfev_status tfev_member_open(struct tfev_member_reader *reader,
                                                const struct tfev_member *member, struct tfev_error *err);

/* Adds exactly `size` bytes to the buffer. The read that reaches the member's end checks its checksum. */
TFEV_MUST_USE enum tfev_status tfev_member_read(struct tfev_member_reader *reader, struct tfev_buf *buf,
                                                size_t size, struct tfev_error *err);

void tfev_member_close(struct tfev_member_reader *reader);

#endif
