/* Reads a tar archive from front to back, so the stream may be compressed or a pipe. It knows the forms of
 * V7, ustar, GNU and pax, and like GNU tar it goes on at the next header after a damaged one. */
#ifndef TFEV_FORMAT_TAR_H
#define TFEV_FORMAT_TAR_H

#include "base/stream.h"

#define TFEV_TAR_BLOCK 512

enum tfev_tar_type {
	TFEV_TAR_FILE,
	TFEV_TAR_SPARSE_FILE, /* Its data is not the file's content. */
	TFEV_TAR_HARD_LINK,
	TFEV_TAR_SYMBOLIC_LINK,
	TFEV_TAR_DIRECTORY,
	TFEV_TAR_OTHER, /* A device, a FIFO or a label. */
};

struct tfev_tar_member {
	enum tfev_tar_type type;
	struct tfev_str name, link_target;
	uint64_t offset; /* Where its data begins, counted in inflated bytes. */
	uint64_t size;   /* As the header claims it. The archive may end before that. */
};

/* Set `stream`, which is borrowed, and zero the rest. */
struct tfev_tar {
	struct tfev_stream *stream;

	/* Private. */
	uint64_t position;
	uint64_t data_end, next_header;
	bool has_ended;
	bool is_lost;        /* No header has come since some damage. */
	bool follows_marker; /* The last block was one of zeros, which mark the end. */
	struct tfev_buf name, link_target, extension, block;
};

/* Whether an input that starts with these bytes is a tar archive, even if its first header is damaged. */
bool tfev_is_tar(struct tfev_str start);

/* TFEV_OK       *member is the next one. Its names are valid until the next call.
 * TFEV_END      There is none.
 * TFEV_CORRUPT  err describes damage, through which members may have been lost; call again.
 * After any other status, only free. */
TFEV_MUST_USE enum tfev_status tfev_tar_next(struct tfev_tar *tar, struct tfev_tar_member *member,
                                             struct tfev_error *err);

/* Gives some more of the current member's data, valid until the next call, or TFEV_END after all of it. After
 * TFEV_CORRUPT, go on with tfev_tar_next. */
TFEV_MUST_USE enum tfev_status tfev_tar_read(struct tfev_tar *tar, struct tfev_str *data,
                                             struct tfev_error *err);

void tfev_tar_free(struct tfev_tar *tar);

#endif
