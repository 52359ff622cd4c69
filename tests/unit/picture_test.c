/* Painting, and PNG files read back by libpng. */
#include <png.h>

#include "format/png.h"
#include "support/check.h"

/* The first three are TensorFlow 1's own results. */
TEST(tones_map_values_to_bytes)
{
	static const struct {
		struct tfev_tone tone;
		double values[4];
		struct tfev_str pixels;
	} cases[] = {
		{{.rule = TFEV_TONE_NORMALIZE}, {0, 0.25, 0.5, 1}, BYTES("\0\x3F\x7F\xFF")},
		{{.rule = TFEV_TONE_NORMALIZE}, {-1, -0.5, 0, 0.5}, BYTES("\1\x40\x80\xBF")},
		{{.rule = TFEV_TONE_NORMALIZE}, {0, 1e-7, NAN, 0}, BYTES("\0\0\xFF\0")},
		{{.rule = TFEV_TONE_RANGE, .low = -1, .high = 1}, {-2, 0, 0.5, 2}, BYTES("\0\x80\xBF\xFF")},
		{{.rule = TFEV_TONE_SCALE, .scale = 10}, {-1, 0.19, 25, 26}, BYTES("\0\1\xFA\xFF")},
		{{.needs_color = true}, {0, 7, INFINITY, 255}, BYTES("\0\0\0\7\7\7\xFF\0\0\xFF\xFF\xFF")},
		{{.colormap = TFEV_VIRIDIS}, {0, 255, 0, 255}, BYTES("\x44\1\x54\xFD\xE7\x25\x44\1\x54\xFD\xE7\x25")},
	};
	char pixels[12];

	EACH (i, cases) {
		tfev_paint(&cases[i].tone, cases[i].values, 4, 1, (uint8_t *)pixels);
		assert_bytes(tfev_str_between(pixels, pixels + 4 * tfev_tone_channels(&cases[i].tone, 1)),
		             cases[i].pixels);
	}
}

static void assert_decodes_to(struct tfev_str png, const struct tfev_canvas *canvas)
{
	png_image image = {.version = PNG_IMAGE_VERSION};

	assert_true(png_image_begin_read_from_memory(&image, png.data, png.size));
	assert_true(image.width == canvas->width && image.height == canvas->height);
	assert_int_equal(PNG_IMAGE_PIXEL_CHANNELS(image.format), canvas->channels);
	assert_true(png_image_finish_read(&image, NULL, tfev_buf_room(&built, canvas->bytes.size), 0, NULL));
	built.size = canvas->bytes.size;
	assert_bytes(take_built(), tfev_buf_str(&canvas->bytes));
}

/* The automatic level treats flat and noisy pictures differently. */
TEST(a_png_has_the_pixels_of_its_canvas)
{
	static const int levels[] = {TFEV_PNG_AUTOMATIC, TFEV_PNG_AUTOMATIC, 0, 9};
	struct tfev_canvas canvas = {0};
	struct tfev_buf png = {0};

	for (int round = 0; round < 60; round++) {
		size_t noise = one_in(2) ? 1 : 500;
		size_t width = 1 + random_below(one_in(10) ? 400 : 40);
		size_t height = 1 + random_below(200);

		assert_ok(tfev_canvas_resize(&canvas, width, height, 1 + random_below(4), &failure));
		for (size_t i = 0; i < canvas.bytes.size; i++)
			canvas.bytes.data[i] = (char)(one_in(noise) ? random_bits() : i / 1000);
		assert_ok(tfev_png_encode(&canvas, RANDOM_OF(levels), &png, &failure));
		assert_decodes_to(tfev_buf_str(&png), &canvas);
	}
	assert_fails(tfev_canvas_resize(&canvas, 20000, 20000, 1, &failure), TFEV_INVALID, "past the limit");
	tfev_buf_free(&canvas.bytes);
	tfev_buf_free(&png);
}

RUN_TESTS(CASE(tones_map_values_to_bytes), CASE(a_png_has_the_pixels_of_its_canvas))
