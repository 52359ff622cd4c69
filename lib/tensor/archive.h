/* A file of named arrays: npz, npy, a checkpoint (tensor/checkpoint.h), or text (tensor/from_text.h). The
 * elements of binary files stay on disk until tensor/elements.h reads them. */
#ifndef TFEV_TENSOR_ARCHIVE_H
#define TFEV_TENSOR_ARCHIVE_H

#include "array/view.h"
#include "base/map.h"
#include "format/npy.h"
#include "format/zip.h"
#include "table/options.h"

/* What a member is to its file. All but the first occur only in the files of torch.save. */
enum tfev_member_role {
	TFEV_ROLE_ARRAY,
	TFEV_ROLE_SETTING,   /* An integer beside the tensors, which serves only as the step. */
	TFEV_ROLE_NUMPY,     /* A NumPy array beside the tensors. Judges read it, and others if --key asks. */
	TFEV_ROLE_ATTRIBUTE, /* What a module holds outside its state_dict. It is read as a NumPy array is, and
	                      * another file may lack it.
	                      */
};

struct tfev_member {
	const struct tfev_archive *archive;
	struct tfev_str key; /* Has a NUL after it. Empty for a file's only, nameless array. */
	struct tfev_element_type type;
	const struct tfev_view *view; /* The shape, and the order in which the elements are stored. */

	enum tfev_member_role role;
	bool may_be_infinite; /* Infinity here is usual, as in a mask or a best score, and no fault. */
	bool lacks_rows;      /* For a table's column: it has no cell in some row where another column has one. */
	bool has_crc;         /* stored.crc is to be checked. */

	const char *memory;   /* The elements, if they are not in the file: doubles in native order, or else
	                         little-endian. */
	const int64_t *steps; /* For a table's column that is grouped by step: one for each element. */

	const char *shard; /* The path of the file that has the bytes, unless that is the archive's. */
	struct tfev_zip_content stored; /* Where in the file they are. */
	size_t header_size;             /* The bytes there that come before the elements. */
	uint32_t
		*partial_crc; /* For a piece of a member: gets the piece's checksum, which cannot be checked alone. */
};

/* Zeroed, an archive can be closed. It must not move while it is open. */
struct tfev_archive {
	const char *name; /* For messages. */
	struct tfev_stream stream;
	struct tfev_buf path_in_folder; /* If `name` is a folder: the stream's path. */
	bool has_names;                 /* An npz file or a checkpoint, unlike npy and text. */
	bool is_checkpoint;
	bool is_table; /* The members are the columns that the options picked, without the step. */
	TFEV_VEC(struct tfev_member) members;
	struct tfev_str media; /* Instead of members: a PNG, JPEG, GIF or WAV file. */
	struct tfev_map views; /* See tfev_archive_keep_view. */
	struct tfev_arena arena;
};

/* Takes over a stream of npz, npy or a checkpoint from which nothing has been read, and zeroes it. Close the
 * archive even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_archive_open(struct tfev_archive *archive, struct tfev_stream *stream,
                                                 struct tfev_error *err);

/* Adds the tensors of a file that an index names, or that lies in a zip file. */
TFEV_MUST_USE enum tfev_status tfev_archive_add_shard(struct tfev_archive *archive, struct tfev_stream *file,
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

/* Points *kept at a copy of the view that lasts as long as the archive is open. A view is large, and a
 * checkpoint has many tensors of few shapes, so equal views share one copy. */
TFEV_MUST_USE enum tfev_status tfev_archive_keep_view(struct tfev_archive *archive,
                                                      const struct tfev_view *view,
                                                      const struct tfev_view **kept, struct tfev_error *err);

/* The same for a member of this shape in row-major order. tfev_shape_count must accept the shape. */
TFEV_MUST_USE enum tfev_status tfev_member_set_shape(struct tfev_archive *archive, struct tfev_member *member,
                                                     const struct tfev_shape *shape, struct tfev_error *err);

/* A member that borrows a view, and doubles in the machine's own byte order. */
struct tfev_member tfev_member_in_memory(const struct tfev_archive *archive, struct tfev_str key,
                                         const struct tfev_view *view, const double *values);

/* Marks a member as holding numbers that tfev cannot read. Messages then name them as: WHAT "NAME". If it has
 * no view yet, it gets that of a single number. */
TFEV_MUST_USE enum tfev_status tfev_member_set_unreadable(struct tfev_archive *archive,
                                                          struct tfev_member *member, const char *what,
                                                          struct tfev_str name, struct tfev_error *err);

#define TFEV_BAD_SHAPE "its shape is malformed, too large, or has more than %d dimensions"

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

/* Fails, with the cause alone, unless `crc` is the member's checksum. */
TFEV_MUST_USE enum tfev_status tfev_member_check_crc(const struct tfev_member *member, uint32_t crc,
                                                     struct tfev_error *err);

/* Replaces the buffer's content by a part of a seekable file that must be there, and be a document's size. */
TFEV_MUST_USE enum tfev_status tfev_read_range(const struct tfev_stream *file, uint64_t offset, uint64_t size,
                                               struct tfev_buf *buf, struct tfev_error *err);

#endif
