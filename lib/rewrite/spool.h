/* Files that grow side by side, any number of them, in bounded memory and with few descriptors. Each has a
 * buffer. A few files stay open until they are finished, as the mount of an object store cannot append to a
 * closed file; the others are opened only to empty their buffers. */
#ifndef TFEV_REWRITE_SPOOL_H
#define TFEV_REWRITE_SPOOL_H

#include "base/sink.h"
#include "base/tempfile.h"
#include "base/vec.h"

struct tfev_spooled {
	struct tfev_tempfile *temporary; /* Where the bytes go. If NULL, to `stream`, or else nowhere. */
	struct tfev_sink *stream;
	struct tfev_buf buf;
	uint64_t size;  /* All bytes written so far, the buffered ones too. */
	bool is_listed; /* The file is in the spool's list `buffered`. */
};

/* Set `sync`; the rest starts zeroed. */
struct tfev_spool {
	bool sync;
	TFEV_VEC(struct tfev_spooled *) buffered; /* The files that may have a buffer. */
	size_t buffered_size;                     /* The bytes in all those buffers. */
	size_t held_count;                        /* How many files are being kept open. */
	struct tfev_arena arena;                  /* Holds the files; callers may allocate here too. */
};

/* The file lives as long as the spool, and is created when it is first written out. */
TFEV_MUST_USE enum tfev_status tfev_spool_add(struct tfev_spool *spool, struct tfev_tempfile *temporary,
                                              struct tfev_spooled **file, struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_spool_write(struct tfev_spool *spool, struct tfev_spooled *file,
                                                struct tfev_str bytes, struct tfev_error *err);

/* Writes out the rest of a file, and syncs it. */
TFEV_MUST_USE enum tfev_status tfev_spool_finish(struct tfev_spool *spool, struct tfev_spooled *file,
                                                 struct tfev_error *err);

/* In place of finishing a file: removes what has been written of it. */
void tfev_spool_abandon(struct tfev_spool *spool, struct tfev_spooled *file);

/* Leaves the temporary files to their set. */
void tfev_spool_free(struct tfev_spool *spool);

#endif
