#include "tensor/painter.h"

#include <inttypes.h>

enum {
	BATCH,
	HEIGHT,
	WIDTH,
	CHANNELS
};

static struct tfev_view arrange(const struct tfev_subarray *subarray, const struct tfev_picture_style *style)
{
	bool by_channel = style->tiles_are_channels && tfev_layout_axis(subarray->layout, 'C') >= 0;
	struct tfev_view view =
		tfev_layout_arrange(subarray->layout, subarray->view, by_channel ? "CHW." : "NHWC");
	uint64_t *count = &view.shape.sizes[BATCH];

	if (style->most)
		*count = TFEV_MIN(*count, style->most);
	if (style->rows)
		*count = TFEV_MIN(*count, (uint64_t)style->rows * style->columns);
	return view;
}

size_t tfev_picture_count(const struct tfev_subarray *subarray, const struct tfev_picture_style *style)
{
	return style->montage ? 1 : (size_t)arrange(subarray, style).shape.sizes[BATCH];
}

static struct tfev_shown show_value(const struct tfev_subarray *subarray, double value)
{
	bool is_narrow = tfev_dtype_class(subarray->dtype) == 'f' && subarray->dtype != TFEV_FLOAT64;

	return tfev_show(is_narrow ? tfev_float((float)value) : tfev_double(value));
}

static enum tfev_status choose_tone(struct tfev_painter *painter, const struct tfev_subarray *subarray,
                                    struct tfev_env *env, struct tfev_error *err)
{
	const char *file = subarray->member->archive->name;
	struct tfev_tone *tone = &painter->tone;
	struct tfev_view stored = painter->view;
	struct tfev_moments stats = {0};

	if (subarray->dtype == TFEV_UINT8 && !painter->style->tiles_are_channels) {
		if (tone->rule == TFEV_TONE_RANGE || tone->rule == TFEV_TONE_SCALE)
			tfev_note(env, "%s: \"%.*s\" is uint8, which passes through as it is; --rescale can change it",
			          file, TFEV_FMT(subarray->name));
		tone->rule = TFEV_TONE_AS_IS;
		return TFEV_OK;
	}

	tfev_view_sort(&stored);
	TFEV_TRY(tfev_elements_measure(subarray, &stored, &stats, err));
	tone->in_float32 = subarray->dtype == TFEV_FLOAT32;

	/* TensorFlow keeps a gray picture gray, and has none with alpha. */
	tone->needs_color = tfev_moments_nonfinite(&stats) &&
	                    (tone->rule != TFEV_TONE_NORMALIZE || painter->view.shape.sizes[CHANNELS] == 2);
	if (painter->style->tiles_are_channels) {
		*tone = (struct tfev_tone){
			.rule = TFEV_TONE_RANGE, .low = stats.min, .high = stats.max, .needs_color = tone->needs_color};
	} else if (tone->rule == TFEV_TONE_AS_IS) {
		tfev_tone_fit(tone, &stats);
		tfev_note(env, "%s: \"%.*s\" is drawn with the range %s:%s (see --range)", file,
		          TFEV_FMT(subarray->name), show_value(subarray, tone->low).text,
		          show_value(subarray, tone->high).text);
	}
	if (tfev_moments_nonfinite(&stats))
		tfev_note(env, "%s: \"%.*s\" has %" PRIu64 " NaN or infinite value%s, marked in %s", file,
		          TFEV_FMT(subarray->name), tfev_moments_nonfinite(&stats),
		          tfev_plural(tfev_moments_nonfinite(&stats)),
		          tfev_tone_channels(tone, (size_t)painter->view.shape.sizes[CHANNELS]) < 3 ? "white"
		                                                                                    : "red");
	return TFEV_OK;
}

static enum tfev_status check_shape(struct tfev_painter *painter, struct tfev_error *err)
{
	const uint64_t *sizes = painter->view.shape.sizes;

	if (sizes[CHANNELS] > 4)
		return tfev_fail_with_advice(err, "pick some with --slice or --split",
		                             "a picture has 1 to 4 channels, not %" PRIu64, sizes[CHANNELS]);
	return tfev_canvas_resize(&painter->tile, sizes[WIDTH], sizes[HEIGHT], 0, err);
}

enum tfev_status tfev_painter_open(struct tfev_painter *painter, const struct tfev_subarray *subarray,
                                   const struct tfev_picture_style *style, struct tfev_env *env,
                                   struct tfev_error *err)
{
	struct tfev_canvas *tile = &painter->tile;

	*painter = (struct tfev_painter){.style = style, .view = arrange(subarray, style), .tone = style->tone};
	TFEV_TRY(tfev_member_locate(subarray->member, check_shape(painter, err), err));
	TFEV_TRY(choose_tone(painter, subarray, env, err));

	size_t channels = (size_t)painter->view.shape.sizes[CHANNELS];

	if (painter->tone.colormap && channels > 1)
		tfev_note(env, "%s: \"%.*s\" has %zu channels, so --colormap does not apply to it",
		          subarray->member->archive->name, TFEV_FMT(subarray->name), channels);
	TFEV_TRY(tfev_canvas_resize(tile, tile->width, tile->height, tfev_tone_channels(&painter->tone, channels),
	                            err));

	/* Only TensorFlow's rule needs to see a whole picture at once. */
	painter->block = painter->tone.rule == TFEV_TONE_NORMALIZE ? tile->width * tile->height
	                                                           : TFEV_ELEMENT_BLOCK / channels;
	painter->values = tfev_calloc(painter->block * channels, sizeof *painter->values);
	if (!painter->values)
		return tfev_no_memory(err);
	painter->left = tfev_picture_count(subarray, style);
	return tfev_elements_open(&painter->elements, subarray, &painter->view, err);
}

/* The length of so many tiles with padding between them; beyond any limit if that overflows. */
static uint64_t extent(size_t tiles, size_t side, size_t zoom, size_t padding)
{
	double length = (double)tiles * (double)side * (double)zoom + (double)(tiles - 1) * (double)padding;

	return (uint64_t)fmin(length, 0x1p62);
}

static enum tfev_status paint_tile(struct tfev_painter *painter, struct tfev_error *err)
{
	struct tfev_canvas *tile = &painter->tile;
	size_t channels = (size_t)painter->view.shape.sizes[CHANNELS];
	size_t pixels = tile->width * tile->height;

	for (size_t done = 0; done < pixels; done += painter->block) {
		size_t count = TFEV_MIN(pixels - done, painter->block);

		TFEV_TRY(tfev_elements_read(&painter->elements, painter->values, count * channels, err));
		tfev_paint(&painter->tone, painter->values, count, channels,
		           (uint8_t *)tile->bytes.data + done * tile->channels);
	}
	return TFEV_OK;
}

enum tfev_status tfev_painter_next(struct tfev_painter *painter, struct tfev_canvas *canvas,
                                   struct tfev_error *err)
{
	const struct tfev_picture_style *style = painter->style;
	struct tfev_canvas *tile = &painter->tile;
	size_t tiles = style->montage ? (size_t)painter->view.shape.sizes[BATCH] : 1;
	size_t columns = style->columns ? style->columns : (size_t)ceil(sqrt((double)tiles));
	size_t rows = style->rows ? style->rows : (tiles + columns - 1) / columns;
	size_t zoom = TFEV_MAX(style->zoom, 1);
	enum tfev_status status =
		tfev_canvas_resize(canvas, extent(columns, tile->width, zoom, style->padding),
	                       extent(rows, tile->height, zoom, style->padding), tile->channels, err);

	TFEV_TRY(tfev_member_locate(painter->elements.subarray->member, status, err));
	if (style->montage)
		memset(canvas->bytes.data, 0, canvas->bytes.size);
	for (size_t i = 0; i < tiles; i++) {
		TFEV_TRY(paint_tile(painter, err));
		tfev_canvas_place(canvas, tile, i % columns * (tile->width * zoom + style->padding),
		                  i / columns * (tile->height * zoom + style->padding), zoom);
	}
	painter->left--;
	return TFEV_OK;
}

void tfev_painter_close(struct tfev_painter *painter)
{
	tfev_elements_close(&painter->elements);
	tfev_buf_free(&painter->tile.bytes);
	free(painter->values);
	*painter = (struct tfev_painter){0};
}
