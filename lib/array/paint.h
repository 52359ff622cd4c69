/* Turns numbers into 8-bit pixels. */
#ifndef TFEV_ARRAY_PAINT_H
#define TFEV_ARRAY_PAINT_H

#include "array/moments.h"
#include "base/buf.h"

enum tfev_colormap {
	TFEV_NO_COLORMAP,
	TFEV_VIRIDIS,
	TFEV_MAGMA,
	TFEV_COOLWARM,
	TFEV_JET,
};

/* The names of the colormaps from TFEV_VIRIDIS on, with a NULL at the end. */
extern const char *const tfev_colormap_names[];

/* The tone mapping: how a value becomes a level from 0 to 255, or a colour. */
struct tfev_tone {
	enum {
		TFEV_TONE_AS_IS,     /* The values are bytes already. */
		TFEV_TONE_RANGE,     /* low becomes 0 and high 255, rounded. */
		TFEV_TONE_SCALE,     /* Values are multiplied by `scale`, clipped and truncated. */
		TFEV_TONE_NORMALIZE, /* TensorFlow 1's rule, for each picture by itself. */
	} rule;
	double low, high, scale;
	bool in_float32;             /* Scale in float32, as NumPy would for an array of that type. */
	enum tfev_colormap colormap; /* The colormap applies only to pictures of one channel. */
	bool needs_color;            /* Make gray into RGB, so that a pixel that is not finite can be red. */
};

/* Sets the range to the first of 0:1, -1:1 and 0:255 that suits the values, or else to theirs. What gets a
 * colormap is a measurement, and never 0:255. */
void tfev_tone_fit(struct tfev_tone *tone, const struct tfev_moments *moments);

/* The channels of the result, for a picture with `channels`. */
size_t tfev_tone_channels(const struct tfev_tone *tone, size_t channels);

/* Paints one picture of 1 to 4 channels. `out` gets tfev_tone_channels bytes for each pixel. */
void tfev_paint(const struct tfev_tone *tone, const double *values, size_t pixels, size_t channels,
                uint8_t *out);

/* Rows of pixels, without gaps. */
struct tfev_canvas {
	size_t width, height, channels;
	struct tfev_buf bytes;
};

/* Sizes a zeroed or used canvas, whose pixels are then undefined. Too large a size gives TFEV_INVALID. */
TFEV_MUST_USE enum tfev_status tfev_canvas_resize(struct tfev_canvas *canvas, uint64_t width, uint64_t height,
                                                  size_t channels, struct tfev_error *err);

/* Copies a tile of as many channels to (left, top), each pixel as a square of `zoom`. It must fit. */
void tfev_canvas_place(struct tfev_canvas *canvas, const struct tfev_canvas *tile, size_t left, size_t top,
                       size_t zoom);

#endif
