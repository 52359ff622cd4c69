/* The use of libzstd, which is optional. Private to base/stream. */
#ifndef TFEV_BASE_ZSTD_H
#define TFEV_BASE_ZSTD_H

#include "base/buf.h"

struct tfev_zstd;

/* `name` is what messages call the input. */
TFEV_MUST_USE enum tfev_status tfev_zstd_new(struct tfev_zstd **zstd, const char *name,
                                             struct tfev_error *err);

/* Takes bytes from the front of *input, up to the end of a block, and keeps what they inflate to. Gives
 * TFEV_END at the end of a frame, and TFEV_CORRUPT, with err untouched, for broken data.
 *
 * Taking and giving are separate calls because libzstd does not tell what it wrote in a call that fails. */
TFEV_MUST_USE enum tfev_status tfev_zstd_take(struct tfev_zstd *zstd, struct tfev_str *input,
                                              const char *name, struct tfev_error *err);

/* Hands out what has been inflated, and returns its size. Call it until that is less than `size`. */
size_t tfev_zstd_give(struct tfev_zstd *zstd, void *into, size_t size);

/* Makes ready for the start of a frame. */
void tfev_zstd_reset(struct tfev_zstd *zstd);

void tfev_zstd_free(struct tfev_zstd *zstd); /* Accepts NULL. */

#endif
