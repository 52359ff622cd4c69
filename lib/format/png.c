#include "format/png.h"

#include <png.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/limits.h"

#define NOISY_SHARE 0.45 /* The least share of a noisy picture's size that run lengths leave. */
#define PLOT_SHARE 0.05

#define SAMPLE_SIZE 8192
#define SAMPLE_SLOTS 4096
#define REPEAT_SIZE 8

/* Averaging suits noise, but blurs the exact repeats that a search finds. */
#define EXACT_FILTERS (PNG_ALL_FILTERS & ~PNG_FILTER_AVG)

struct method {
	int level, strategy, filters;
};

/* With sizes checked beforehand, libpng can only fail for lack of memory. */
static void on_error(png_structp png, png_const_charp message)
{
	png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
}

static void on_flush(png_structp png)
{
}

static void on_write(png_structp png, png_bytep bytes, size_t size)
{
	tfev_buf_add(png_get_io_ptr(png), (struct tfev_str){(const char *)bytes, size});
}

static bool write_picture(png_structp png, png_infop info, const struct tfev_canvas *canvas,
                          struct method method)
{
	static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
	                                  PNG_COLOR_TYPE_RGB_ALPHA};

	if (setjmp(png_jmpbuf(png)))
		return false;
	png_set_compression_level(png, method.level);
	png_set_compression_strategy(png, method.strategy);
	png_set_compression_mem_level(png, MAX_MEM_LEVEL);
	png_set_compression_buffer_size(png, 128 * TFEV_KIB);
	png_set_filter(png, PNG_FILTER_TYPE_BASE, method.filters);
	png_set_IHDR(png, info, (png_uint_32)canvas->width, (png_uint_32)canvas->height, 8,
	             color_types[canvas->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
	             PNG_FILTER_TYPE_DEFAULT);
	png_write_info(png, info);
	for (size_t y = 0; y < canvas->height; y++)
		png_write_row(png, (png_const_bytep)canvas->bytes.data + y * canvas->width * canvas->channels);
	png_write_end(png, NULL);
	return true;
}

static enum tfev_status encode(const struct tfev_canvas *canvas, struct method method, struct tfev_buf *out,
                               struct tfev_error *err)
{
	png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
	png_infop info = png ? png_create_info_struct(png) : NULL;

	out->size = 0;
	if (info)
		png_set_write_fn(png, out, on_write, on_flush);

	bool written = info && write_picture(png, info, canvas, method);

	png_destroy_write_struct(&png, &info);
	return written ? tfev_buf_status(out, err) : tfev_no_memory(err);
}

static enum tfev_status try_to_shrink(const struct tfev_canvas *canvas, struct method method,
                                      struct tfev_buf *best, struct tfev_error *err)
{
	struct tfev_buf other = {0};
	enum tfev_status status = encode(canvas, method, &other, err);

	if (status == TFEV_OK && other.size < best->size) {
		best->size = 0;
		tfev_buf_join(best, &other);
	}
	tfev_buf_free(&other);
	return status;
}

/* Up is a third quicker than Paeth, and little worse unless slopes go on from row to row in the middle. */
static int choose_filter(const struct tfev_canvas *canvas)
{
	size_t stride = canvas->width * canvas->channels;
	const uint8_t *row = (const uint8_t *)canvas->bytes.data + canvas->height / 2 * stride;
	uint64_t from_above = 0;
	uint64_t from_slope = 0;

	for (size_t i = canvas->channels; canvas->height > 1 && i < stride; i++) {
		int rise = row[i] - (row - stride)[i];

		from_above += (uint64_t)abs(rise);
		from_slope +=
			(uint64_t)abs(rise - (row[i - canvas->channels] - (row - stride)[i - canvas->channels]));
	}
	return from_slope < from_above / 2 ? PNG_FILTER_PAETH : PNG_FILTER_UP;
}

/* Whether a stretch from the middle has much that run lengths cannot see: tiles, or gray stored as colour. */
static bool has_repeats(const struct tfev_canvas *canvas)
{
	size_t size = TFEV_MIN(canvas->bytes.size, SAMPLE_SIZE);
	const char *sample = canvas->bytes.data + (canvas->bytes.size - size) / 2;
	uint64_t seen[SAMPLE_SLOTS] = {0};
	size_t repeats = 0;
	size_t grays = 0;

	for (const char *at = sample; at + REPEAT_SIZE <= sample + size; at++) {
		uint64_t word = tfev_load64(at);
		uint64_t *slot = &seen[(word * UINT64_C(0x9E3779B97F4A7C15) >> 32) % SAMPLE_SLOTS];

		repeats += *slot == word;
		grays += at[0] == at[1] && at[1] == at[2];
		*slot = word;
	}
	return repeats > size / 8 || grays > size / 5;
}

enum tfev_status tfev_png_encode(const struct tfev_canvas *canvas, int level, struct tfev_buf *out,
                                 struct tfev_error *err)
{
	if (level != TFEV_PNG_AUTOMATIC)
		return encode(canvas,
		              (struct method){level, Z_DEFAULT_STRATEGY, level ? PNG_ALL_FILTERS : PNG_FILTER_NONE},
		              out, err);

	TFEV_TRY(encode(canvas, (struct method){1, Z_RLE, choose_filter(canvas)}, out, err));
	double share = (double)out->size / (double)canvas->bytes.size;

	if (share > NOISY_SHARE && !has_repeats(canvas))
		return TFEV_OK;

	/* A long search ends quickly only in a picture that is mostly background. */
	level = share < PLOT_SHARE ? 9 : 6;
	TFEV_TRY(try_to_shrink(canvas, (struct method){level, Z_DEFAULT_STRATEGY, PNG_FILTER_NONE}, out, err));
	TFEV_TRY(try_to_shrink(canvas, (struct method){level, Z_FILTERED, EXACT_FILTERS}, out, err));
	return try_to_shrink(canvas, (struct method){level, Z_DEFAULT_STRATEGY, EXACT_FILTERS}, out, err);
}
