#include "format/png.h"

#include <png.h>
#include <zlib.h>

#include "base/limits.h"

#define FLAT_RATIO \
	6 /* A picture that run lengths alone shrink this much has repeats that are worth a search. */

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

static enum tfev_status try_to_shrink(const struct tfev_canvas *canvas, int filters, struct tfev_buf *best,
                                      struct tfev_error *err)
{
	struct tfev_buf other = {0};
	enum tfev_status status =
		encode(canvas, (struct method){Z_DEFAULT_COMPRESSION, Z_DEFAULT_STRATEGY, filters}, &other, err);

	if (status == TFEV_OK && other.size < best->size) {
		best->size = 0;
		tfev_buf_join(best, &other);
	}
	tfev_buf_free(&other);
	return status;
}

enum tfev_status tfev_png_encode(const struct tfev_canvas *canvas, int level, struct tfev_buf *out,
                                 struct tfev_error *err)
{
	if (level != TFEV_PNG_AUTOMATIC)
		return encode(canvas,
		              (struct method){level, Z_DEFAULT_STRATEGY, level ? PNG_ALL_FILTERS : PNG_FILTER_NONE},
		              out, err);

	TFEV_TRY(encode(canvas, (struct method){1, Z_RLE, PNG_FILTER_UP}, out, err));
	if (out->size > canvas->bytes.size / FLAT_RATIO)
		return TFEV_OK;
	TFEV_TRY(try_to_shrink(canvas, PNG_FILTER_NONE, out, err));
	return try_to_shrink(canvas, PNG_ALL_FILTERS, out, err);
}
