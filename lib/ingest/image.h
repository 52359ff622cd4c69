/* Writes arrays and picture files as image summaries. */
#ifndef TFEV_INGEST_IMAGE_H
#define TFEV_INGEST_IMAGE_H

#include "tensor/painter.h"
#include "write/writer.h"

struct tfev_image_options {
	struct tfev_array_options arrays;
	struct tfev_picture_style style; /* Completed from range, grid, scale and normalize. */
	const char *range, *grid;
	struct tfev_optional_number scale;
	bool normalize;
	struct tfev_optional_integer png_level;
};

TFEV_MUST_USE enum tfev_status tfev_write_images(struct tfev_writer *writer, const struct tfev_words *paths,
                                                 const struct tfev_image_options *options,
                                                 struct tfev_error *err);

#endif
