/* Files that grow side by side, any number of them, in bounded memory and with one descriptor. Each has a
 * buffer, and is opened only to empty that. */
#ifndef TFEV_REWRITE_SPOOL_H
#define TFEV_REWRITE_SPOOL_H

#include "base/arena.h"
#include "base/sink.h"
#include "base/vec.h"

struct tfev_spooled {
	const char *path; /* NULL to discard what is written, or to send it to `stream`. */
	const char *name; /* For messages. */
	struct tfev_sink *stream;
	struct tfev_buf buf;
	uint64_t size;
	bool exists, is_listed;
};

/* Set `sync`; the rest starts zeroed. */
struct tfev_spool {
	bool sync;
	TFEV_VEC(struct tfev_spooled *) buffered;
	size_t buffered_size;
	struct tfev_arena arena; /* Callers may keep paths here. */
};

/* The file lives as long as the spool, and is created when first written out; it must not exist by then. Path
 * and name are copied. */
TFEV_MUST_USE enum tfev_status tfev_spool_add(struct tfev_spool *spool, const char *path, const char *name,
                                              struct tfev_spooled **file, struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_spool_write(struct tfev_spool *spool, struct tfev_spooled *file,
                                                struct tfev_str bytes, struct tfev_error *err);

/* Writes out the rest of a file, and syncs it. */
TFEV_MUST_USE enum tfev_status tfev_spool_finish(struct tfev_spool *spool, struct tfev_spooled *file,
                                                 struct tfev_error *err);

/* Leaves the files as they are. */
void tfev_spool_free(struct tfev_spool *spool);

#endif
