/* Makes the pictures of a tensor, one after another. */
#ifndef TFEV_TENSOR_PAINTER_H
#define TFEV_TENSOR_PAINTER_H

#include "array/paint.h"
#include "tensor/select.h"

/* Zeroed, it gives each picture of a batch by itself, in a range that suits the array. */
struct tfev_picture_style {
	struct tfev_tone tone; /* A rule of TFEV_TONE_AS_IS leaves the choice to the painter. */
	bool montage;
	bool tiles_are_channels;    /* Each channel of the first example is a gray tile, all in one range. */
	size_t rows, columns;       /* The grid of a montage; 0 for a near-square one. */
	size_t padding, zoom, most; /* `most` limits the pictures. A zoom or limit of 0 is none. */
};

/* Zeroed, it can be closed. */
struct tfev_painter {
	size_t left; /* The pictures that are still to come. */

	/* Private. */
	const struct tfev_picture_style *style;
	struct tfev_view view; /* As NHWC. */
	struct tfev_tone tone;
	struct tfev_elements elements;
	struct tfev_canvas tile;
	double *values;
	size_t block; /* The pixels that `values` has room for. */
};

/* How many pictures a subarray with a known layout gives. */
size_t tfev_picture_count(const struct tfev_subarray *subarray, const struct tfev_picture_style *style);

/* The subarray is not empty, and its layout is known. Notes say which range was chosen. Close the painter
 * even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_painter_open(struct tfev_painter *painter,
                                                 const struct tfev_subarray *subarray,
                                                 const struct tfev_picture_style *style, struct tfev_env *env,
                                                 struct tfev_error *err);

/* Paints the next picture. Call it only while `left` is not 0. */
TFEV_MUST_USE enum tfev_status tfev_painter_next(struct tfev_painter *painter, struct tfev_canvas *canvas,
                                                 struct tfev_error *err);

void tfev_painter_close(struct tfev_painter *painter);

#endif
