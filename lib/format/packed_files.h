/* The files of a zip or tar archive, ready to be read at any offset. Members that are stored as they are stay
 * in the archive. The wanted ones among the others are inflated into one temporary file. */
#ifndef TFEV_FORMAT_PACKED_FILES_H
#define TFEV_FORMAT_PACKED_FILES_H

#include "base/stream.h"
#include "format/member_tree.h"

enum tfev_packing {
	TFEV_NOT_PACKED,
	TFEV_PACKED_ZIP,
	TFEV_PACKED_TAR, /* Plain or compressed. */
};

/* Set the first four members, and zero the rest. The streams are borrowed. */
struct tfev_packed_files {
	struct tfev_stream *archive; /* Seekable, and at its start. */
	struct tfev_stream *scratch; /* The temporary file. Members are added at its end, and its size grows. */
	bool (*is_wanted)(const struct tfev_member_node *member);
	struct tfev_env *env; /* Hears of the progress. */

	struct tfev_member_tree tree; /* Of two members with one path, it has the later. */
	const char *damage;           /* The first damage through which members may have been lost, or NULL. */
	uint64_t inflated_size;
};

/* Looks at the start of a seekable stream, which it leaves as it is. */
TFEV_MUST_USE enum tfev_status tfev_packing_of(struct tfev_stream *stream, enum tfev_packing *packing,
                                               struct tfev_error *err);

/* Free the files even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_packed_files_read(struct tfev_packed_files *files,
                                                      enum tfev_packing packing, struct tfev_error *err);
void tfev_packed_files_free(struct tfev_packed_files *files);

#endif
