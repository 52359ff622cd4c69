#include "array/paint.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"

#define STOPS 9
#define DARKEST_BYTES 16 /* Values that all stay below this would be a black picture as 0:255. */

const char *const tfev_colormap_names[] = {"viridis", "magma", "coolwarm", "jet", NULL};

/* Evenly spaced samples of the maps that matplotlib has under these names. */
static const uint32_t colormaps[][STOPS] = {
	[TFEV_VIRIDIS] = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30,
                      0xFDE725},
	[TFEV_MAGMA] = {0x000004, 0x1D1147, 0x51127C, 0x832681, 0xB73779, 0xE75263, 0xFC8961, 0xFEC488, 0xFCFDBF},
	[TFEV_COOLWARM] = {0x3B4CC0, 0x6282EA, 0x8DB0FE, 0xB9D0F9, 0xDDDCDC, 0xF5C4AC, 0xF4987A, 0xDD5F4B,
                       0xB40426},
	[TFEV_JET] = {0x000080, 0x0000FF, 0x0080FF, 0x00FFFF, 0x80FF80, 0xFFFF00, 0xFF8000, 0xFF0000, 0x800000},
};

void tfev_tone_fit(struct tfev_tone *tone, const struct tfev_moments *moments)
{
	bool is_unit = moments->min >= -1 && moments->max <= 1;
	bool is_bytes =
		!tone->colormap && moments->min >= 0 && moments->max >= DARKEST_BYTES && moments->max <= 255;

	tone->rule = TFEV_TONE_RANGE;
	tone->low = is_unit ? (moments->min < 0 ? -1 : 0) : is_bytes ? 0 : moments->min;
	tone->high = is_unit ? 1 : is_bytes ? 255 : moments->max;
}

size_t tfev_tone_channels(const struct tfev_tone *tone, size_t channels)
{
	return channels <= 2 && (tone->needs_color || (tone->colormap && channels == 1)) ? channels + 2
	                                                                                 : channels;
}

static bool is_finite_pixel(const double *values, size_t channels)
{
	for (size_t i = 0; i < channels; i++)
		if (!isfinite(values[i]))
			return false;
	return true;
}

/* Finds TensorFlow's scale, and its offset as `low`. */
static void fit_picture(struct tfev_tone *tone, const double *values, size_t pixels, size_t channels)
{
	float min = 0;
	float max = 0;

	for (const double *pixel = values; pixel < values + pixels * channels; pixel += channels) {
		for (size_t i = is_finite_pixel(pixel, channels) ? 0 : channels; i < channels; i++) {
			min = fminf(min, (float)pixel[i]);
			max = fmaxf(max, (float)pixel[i]);
		}
	}

	float extent = fmaxf(-min, max);

	tone->scale = extent < 1e-6F ? 0 : (min < 0 ? 127.0F : 255.0F) / extent;
	tone->low = min < 0 ? 128 : 0;
}

static uint8_t level_of(const struct tfev_tone *tone, double value)
{
	if (tone->rule == TFEV_TONE_RANGE)
		value = (value / 2 - tone->low / 2) / (tone->high / 2 - tone->low / 2) * 255 + 0.5;
	else if (tone->rule == TFEV_TONE_SCALE)
		value = tone->in_float32 ? (float)value * (float)tone->scale : value * tone->scale;
	else if (tone->rule == TFEV_TONE_NORMALIZE)
		value = fmaf((float)value, (float)tone->scale, (float)tone->low);
	return (uint8_t)(value > 0 ? TFEV_MIN(value, 255) : 0);
}

static void look_up_color(const uint32_t *stops, uint8_t level, uint8_t *out)
{
	unsigned position = level * (STOPS - 1U);
	unsigned stop = TFEV_MIN(position / 255, STOPS - 2);
	unsigned weight = position - 255 * stop;

	for (unsigned shift = 24; shift > 0;) {
		shift -= 8;
		*out++ = (uint8_t)(((stops[stop] >> shift & 255) * (255 - weight) +
		                    (stops[stop + 1] >> shift & 255) * weight + 127) /
		                   255);
	}
}

static void paint_pixel(const struct tfev_tone *tone, const double *values, size_t channels,
                        size_t out_channels, uint8_t *out)
{
	static const uint8_t red[] = {255, 0, 0, 255};

	if (!is_finite_pixel(values, channels)) {
		memcpy(out, red, out_channels);
	} else if (tone->colormap && channels == 1) {
		look_up_color(colormaps[tone->colormap], level_of(tone, *values), out);
	} else {
		for (size_t i = 0; i < out_channels; i++)
			out[i] = level_of(tone, values[out_channels == channels ? i : i / 3]);
	}
}

void tfev_paint(const struct tfev_tone *tone, const double *values, size_t pixels, size_t channels,
                uint8_t *out)
{
	size_t out_channels = tfev_tone_channels(tone, channels);
	struct tfev_tone own = *tone;

	if (tone->rule == TFEV_TONE_AS_IS && out_channels == channels) {
		for (size_t i = 0; i < pixels * channels; i++)
			out[i] = (uint8_t)values[i];
		return;
	}
	if (tone->rule == TFEV_TONE_NORMALIZE)
		fit_picture(&own, values, pixels, channels);
	for (size_t i = 0; i < pixels; i++)
		paint_pixel(&own, values + i * channels, channels, out_channels, out + i * out_channels);
}

enum tfev_status tfev_canvas_resize(struct tfev_canvas *canvas, uint64_t width, uint64_t height,
                                    size_t channels, struct tfev_error *err)
{
	if (width > TFEV_MAX_IMAGE_SIDE || height > TFEV_MAX_IMAGE_SIDE || width * height > TFEV_MAX_PIXELS)
		return tfev_fail(err, TFEV_INVALID,
		                 "a picture of %" PRIu64 " by %" PRIu64
		                 " is past the limit of %d pixels a side and %zu in all",
		                 width, height, TFEV_MAX_IMAGE_SIDE, TFEV_MAX_PIXELS);

	canvas->width = (size_t)width;
	canvas->height = (size_t)height;
	canvas->channels = channels;
	canvas->bytes.size = 0;
	if (!tfev_buf_room(&canvas->bytes, canvas->width * canvas->height * channels))
		return tfev_no_memory(err);
	canvas->bytes.size = canvas->width * canvas->height * channels;
	return TFEV_OK;
}

void tfev_canvas_place(struct tfev_canvas *canvas, const struct tfev_canvas *tile, size_t left, size_t top,
                       size_t zoom)
{
	size_t channels = canvas->channels;

	for (size_t y = 0; y < tile->height * zoom; y++) {
		const char *from = tile->bytes.data + y / zoom * tile->width * channels;
		char *to = canvas->bytes.data + ((top + y) * canvas->width + left) * channels;

		if (zoom == 1)
			memcpy(to, from, tile->width * channels);
		for (size_t x = 0; zoom > 1 && x < tile->width * zoom; x++)
			memcpy(to + x * channels, from + x / zoom * channels, channels);
	}
}
