/* Makes an npz file, as bytes that the caller writes out in order. */
#ifndef TFEV_FORMAT_NPZ_WRITER_H
#define TFEV_FORMAT_NPZ_WRITER_H

#include "base/map.h"
#include "format/zip.h"

/* Start it zeroed. */
struct tfev_npz_writer {
	struct tfev_zip_writer zip;
	struct tfev_map keys;
};

/* Adds a member whose content is an npy file. Control characters in the key are spelled out, and one that is
 * taken gets "~2", "~3" and so on. */
void tfev_npz_add(struct tfev_npz_writer *writer, struct tfev_buf *out, struct tfev_str key,
                  const struct tfev_buf *npy);

/* Adds the end of the file, and frees the writer. */
void tfev_npz_end(struct tfev_npz_writer *writer, struct tfev_buf *out);

void tfev_npz_writer_free(struct tfev_npz_writer *writer);

#endif
