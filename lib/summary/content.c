#include "summary/content.h"

#include "base/parse.h"
#include "format/media.h"

static enum tfev_status wrong_tensor(const struct tfev_tensor *tensor, const char *expected,
                                     struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "expected %s, found a tensor of shape %s", expected,
	                 tfev_show_shape(&tensor->array.shape).text);
}

static enum tfev_status read_legacy_histogram(struct tfev_content *content,
                                              const struct tfev_histogram *histogram, struct tfev_error *err)
{
	size_t first = 0;
	size_t end = histogram->size;

	while (first < end && histogram->counts[first] == 0)
		first++;
	while (end > first && histogram->counts[end - 1] == 0)
		end--;

	struct tfev_bucket *buckets = tfev_arena_alloc(&content->arena, end - first, sizeof *buckets);

	if (!buckets)
		return tfev_no_memory(err);
	for (size_t i = first; i < end; i++) {
		buckets[i - first] = (struct tfev_bucket){
			.left = i == first ? histogram->min : histogram->limits[i - 1],
			.right = i + 1 == end ? histogram->max : histogram->limits[i],
			.count = histogram->counts[i],
		};
	}
	content->distribution = (struct tfev_distribution){histogram->min,
	                                                   histogram->max,
	                                                   histogram->total,
	                                                   tfev_double(histogram->sum),
	                                                   tfev_double(histogram->sum_squares),
	                                                   end - first,
	                                                   buckets};
	return TFEV_OK;
}

static enum tfev_status read_tensor_histogram(struct tfev_content *content, struct tfev_error *err)
{
	const struct tfev_array *rows = &content->tensor.array;
	struct tfev_distribution *distribution = &content->distribution;

	if (!rows->data || (rows->count && (rows->shape.rank != 2 || rows->shape.sizes[1] != 3)))
		return wrong_tensor(&content->tensor, "a histogram's rows of left, right and count", err);

	*distribution = (struct tfev_distribution){.size = rows->count / 3};
	distribution->buckets = tfev_arena_alloc(&content->arena, distribution->size, sizeof(struct tfev_bucket));
	if (!distribution->buckets)
		return tfev_no_memory(err);

	for (size_t i = 0; i < distribution->size; i++) {
		double row[3];

		tfev_dtype_widen(rows->dtype, rows->data + 3 * i * tfev_dtype_size(rows->dtype), 3, row);
		distribution->buckets[i] = (struct tfev_bucket){row[0], row[1], row[2]};
		distribution->min = distribution->buckets[0].left;
		distribution->max = row[1];
		distribution->total += row[2];
	}
	return TFEV_OK;
}

/* The tensor encoding is a list of strings: the width, the height, then the pictures. */
static enum tfev_status read_images(struct tfev_content *content, const struct tfev_value *value,
                                    struct tfev_error *err)
{
	const struct tfev_tensor *tensor = &value->tensor;
	struct tfev_image shared = value->image;
	bool legacy = value->form == TFEV_FORM_IMAGE;

	if (!legacy && (!tensor->strings || tensor->array.count < 2 ||
	                !tfev_parse_integer(tensor->strings[0], &shared.width) ||
	                !tfev_parse_integer(tensor->strings[1], &shared.height)))
		return wrong_tensor(tensor, "a width, a height and images", err);

	content->count = legacy ? 1 : tensor->array.count - 2;
	content->images = tfev_arena_alloc(&content->arena, content->count, sizeof *content->images);
	if (!content->images)
		return tfev_no_memory(err);

	for (size_t i = 0; i < content->count; i++) {
		struct tfev_image *image = &content->images[i];

		*image = shared;
		if (!legacy) {
			image->encoded = tensor->strings[2 + i];
			image->channels = tfev_media_identify(image->encoded).channels;
		}
	}
	return TFEV_OK;
}

/* The tensor encoding is a row of strings for each clip: the WAV file, then a label. */
static enum tfev_status read_audio(struct tfev_content *content, const struct tfev_value *value,
                                   struct tfev_error *err)
{
	const struct tfev_tensor *tensor = &value->tensor;
	bool legacy = value->form == TFEV_FORM_AUDIO;

	if (!legacy && (!tensor->strings || (tensor->array.count && tensor->array.shape.rank == 0)))
		return wrong_tensor(tensor, "rows of audio clips", err);

	content->count = legacy ? 1 : tensor->array.count ? (size_t)tensor->array.shape.sizes[0] : 0;
	content->clips = tfev_arena_alloc(&content->arena, content->count, sizeof *content->clips);
	if (!content->clips)
		return tfev_no_memory(err);
	if (legacy) {
		content->clips[0] = value->audio;
		return TFEV_OK;
	}
	for (size_t i = 0; i < content->count; i++) {
		struct tfev_str encoded = tensor->strings[i * (tensor->array.count / content->count)];
		struct tfev_media media = tfev_media_identify(encoded);

		content->clips[i] = (struct tfev_audio){media.sample_rate, media.channels, media.frames, encoded};
	}
	return TFEV_OK;
}

static void add_table_row(struct tfev_buf *text, const struct tfev_str *cells, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		tfev_buf_text(text, "| ");
		for (size_t j = 0; j < cells[i].size; j++) {
			if (cells[i].data[j] == '\n') {
				tfev_buf_text(text, "<br>");
				continue;
			}
			tfev_buf_repeat(text, '\\', cells[i].data[j] == '|');
			tfev_buf_byte(text, cells[i].data[j]);
		}
		tfev_buf_byte(text, ' ');
	}
	tfev_buf_text(text, "|\n");
}

static enum tfev_status read_text(struct tfev_content *content, struct tfev_error *err)
{
	const struct tfev_tensor *tensor = &content->tensor;
	const struct tfev_shape *shape = &tensor->array.shape;

	if (!tensor->strings)
		return wrong_tensor(tensor, "text", err);
	if (tensor->array.count == 1) {
		tfev_buf_add(&content->text, tensor->strings[0]);
		return tfev_buf_status(&content->text, err);
	}

	size_t columns = shape->rank > 1 ? (size_t)shape->sizes[shape->rank - 1] : 1;

	for (size_t first = 0; first < tensor->array.count; first += columns) {
		add_table_row(&content->text, &tensor->strings[first], columns);
		for (size_t i = 0; first == 0 && i < columns; i++)
			tfev_buf_text(&content->text, i + 1 < columns ? "|---" : "|---|\n");
	}
	return tfev_buf_status(&content->text, err);
}

enum tfev_status tfev_content_read(struct tfev_content *content, const struct tfev_item *item,
                                   enum tfev_kind kind, struct tfev_error *err)
{
	struct tfev_value value;

	tfev_content_free(content);
	if (kind == TFEV_SCALAR || !tfev_item_is_value(item))
		return TFEV_OK;
	TFEV_TRY(tfev_value_unpack(item, &content->arena, &value, err));
	content->tensor = value.tensor;

	switch (kind) {
	case TFEV_HISTOGRAM:
		return value.form == TFEV_FORM_HISTOGRAM ? read_legacy_histogram(content, &value.histogram, err)
		                                         : read_tensor_histogram(content, err);
	case TFEV_IMAGE:
		return read_images(content, &value, err);
	case TFEV_AUDIO:
		return read_audio(content, &value, err);
	case TFEV_TEXT:
		return read_text(content, err);
	case TFEV_HPARAMS:
		return tfev_hparams_unpack(value.plugin_content, &content->hparams, err);
	case TFEV_PR_CURVE:
		if (!value.tensor.array.data || value.tensor.array.shape.rank != 2 ||
		    value.tensor.array.shape.sizes[0] != TFEV_PR_ROWS)
			return wrong_tensor(&value.tensor, "the six rows of a PR curve", err);
		return TFEV_OK;
	default:
		return TFEV_OK;
	}
}

void tfev_content_free(struct tfev_content *content)
{
	tfev_buf_free(&content->text);
	tfev_map_free(&content->hparams);
	tfev_arena_free(&content->arena);
	*content = (struct tfev_content){0};
}

double tfev_distribution_quantile(const struct tfev_distribution *distribution, double share)
{
	double wanted = 0;

	for (size_t i = 0; i < distribution->size; i++)
		wanted += share * distribution->buckets[i].count;

	for (size_t i = 0; i < distribution->size; i++) {
		const struct tfev_bucket *bucket = &distribution->buckets[i];

		if (bucket->count > 0 && wanted <= bucket->count)
			return bucket->left + (bucket->right - bucket->left) * (wanted / bucket->count);
		wanted -= bucket->count;
	}
	return distribution->total > 0 ? distribution->max : NAN;
}
