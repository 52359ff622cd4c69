/* Makes the pictures of a tensor, one after another. */
#ifndef TFEV_TENSOR_PAINTER_H
#define TFEV_TENSOR_PAINTER_H

#include "array/paint.h"
#include "tensor/select.h"

/* Zeroed, it gives each picture of a batch by itself, in a range that suits the array. */
struct tfev_picture_style {
	struct tfev_tone tone; /* A rule of TFEV_TONE_AS_IS leaves the choice to the painter. */
	bool montage;
	bool tiles_are_channels;    /* Of the first example, each as a gray picture over the range of them all. */
	size_t rows, columns;       /* Of a montage; 0 for a near-square one. */
	size_t padding, zoom, most; /* For the last two, 0 is as if not given. */
};

/* Zeroed, it can be closed. */
struct tfev_painter {
	size_t left; /* Pictures. */

	/* Private. */
	const struct tfev_picture_style *style;
	struct tfev_view view; /* As NHWC. */
	struct tfev_tone tone;
	struct tfev_elements elements;
	struct tfev_canvas tile;
	double *values;
	size_t block; /* The pixels that `values` has room for. */
};

/* How many pictures a subject with a known layout gives. */
size_t tfev_picture_count(const struct tfev_subject *subject, const struct tfev_picture_style *style);

/* The subject is not empty, and its layout is known. Notes say which range was chosen. Close the painter even
 * after a failure. */
TFEV_MUST_USE enum tfev_status tfev_painter_open(struct tfev_painter *painter,
                                                 const struct tfev_subject *subject,
                                                 const struct tfev_picture_style *style, struct tfev_env *env,
                                                 struct tfev_error *err);

/* While any are left. */
TFEV_MUST_USE enum tfev_status tfev_painter_next(struct tfev_painter *painter, struct tfev_canvas *canvas,
                                                 struct tfev_error *err);

void tfev_painter_close(struct tfev_painter *painter);

#endif
