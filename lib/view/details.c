#include "view/details.h"

#include "base/escape.h"
#include "format/json_writer.h"
#include "format/media.h"

enum column {
	KIND,
	NAME,
	VALUE,
	MIN,
	MAX,
	COUNT,
	SUM,
	SUM_SQUARES,
	BUCKETS,
	INDEX,
	WIDTH,
	HEIGHT,
	CHANNELS,
	SAMPLE_RATE,
	FRAMES,
	FORMAT,
	TEXT,
	THRESHOLD,
	TP, /* From here to RECALL, in the order of enum tfev_pr_row. */
	FP,
	TN,
	FN,
	PRECISION,
	RECALL,
	PLUGIN,
	DTYPE,
	SHAPE,
	VALUES,
	BYTES,
	COLUMN_COUNT
};

#define OF(kind) TFEV_KIND(TFEV_##kind)
#define MEDIA (OF(IMAGE) | OF(AUDIO))

static const struct {
	const char *name;
	enum tfev_column_type type;
	unsigned kinds;
} columns[COLUMN_COUNT] = {
	[KIND] = {"kind", TFEV_COLUMN_TEXT, 0},
	[NAME] = {"name", TFEV_COLUMN_TEXT, OF(HPARAMS)},
	[VALUE] = {"value", TFEV_COLUMN_REAL, OF(SCALAR) | OF(HPARAMS)},
	[MIN] = {"min", TFEV_COLUMN_REAL, OF(HISTOGRAM)},
	[MAX] = {"max", TFEV_COLUMN_REAL, OF(HISTOGRAM)},
	[COUNT] = {"count", TFEV_COLUMN_REAL, OF(HISTOGRAM)},
	[SUM] = {"sum", TFEV_COLUMN_REAL, OF(HISTOGRAM)},
	[SUM_SQUARES] = {"sum_squares", TFEV_COLUMN_REAL, OF(HISTOGRAM)},
	[BUCKETS] = {"buckets", TFEV_COLUMN_TEXT, OF(HISTOGRAM)},
	[INDEX] = {"index", TFEV_COLUMN_INTEGER, MEDIA},
	[WIDTH] = {"width", TFEV_COLUMN_INTEGER, OF(IMAGE)},
	[HEIGHT] = {"height", TFEV_COLUMN_INTEGER, OF(IMAGE)},
	[CHANNELS] = {"channels", TFEV_COLUMN_INTEGER, MEDIA},
	[SAMPLE_RATE] = {"sample_rate", TFEV_COLUMN_REAL, OF(AUDIO)},
	[FRAMES] = {"frames", TFEV_COLUMN_INTEGER, OF(AUDIO)},
	[FORMAT] = {"format", TFEV_COLUMN_TEXT, MEDIA},
	[TEXT] = {"text", TFEV_COLUMN_TEXT, OF(TEXT) | OF(OTHER)},
	[THRESHOLD] = {"threshold", TFEV_COLUMN_REAL, OF(PR_CURVE)},
	[TP] = {"tp", TFEV_COLUMN_REAL, OF(PR_CURVE)},
	[FP] = {"fp", TFEV_COLUMN_REAL, OF(PR_CURVE)},
	[TN] = {"tn", TFEV_COLUMN_REAL, OF(PR_CURVE)},
	[FN] = {"fn", TFEV_COLUMN_REAL, OF(PR_CURVE)},
	[PRECISION] = {"precision", TFEV_COLUMN_REAL, OF(PR_CURVE)},
	[RECALL] = {"recall", TFEV_COLUMN_REAL, OF(PR_CURVE)},
	[PLUGIN] = {"plugin", TFEV_COLUMN_TEXT, OF(TENSOR)},
	[DTYPE] = {"dtype", TFEV_COLUMN_TEXT, OF(TENSOR)},
	[SHAPE] = {"shape", TFEV_COLUMN_TEXT, OF(TENSOR)},
	[VALUES] = {"values", TFEV_COLUMN_TEXT, OF(TENSOR)},
	[BYTES] = {"bytes", TFEV_COLUMN_INTEGER, MEDIA | OF(GRAPH) | OF(OTHER)},
};

/* The row being filled. */
struct row {
	struct tfev_details *details;
	const struct tfev_point *point;
	struct tfev_cell cells[COLUMN_COUNT];
};

static bool is_shown(unsigned kinds, enum column column)
{
	return column == KIND ? __builtin_popcount(kinds) > 1 : (columns[column].kinds & kinds) != 0;
}

void tfev_details_start(struct tfev_details *details, struct tfev_sheet *sheet, unsigned kinds,
                        struct tfev_env *env)
{
	*details = (struct tfev_details){.sheet = sheet, .kinds = kinds, .env = env};
	tfev_sheet_columns(sheet, "run:text tag:text step:integer wall_time:real");
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		/* The value of an hparam may be a number or text. */
		bool varies = column == VALUE && (kinds & OF(HPARAMS));

		if (is_shown(kinds, column))
			tfev_sheet_typed_column(sheet, tfev_str(columns[column].name),
			                        varies ? TFEV_COLUMN_UNKNOWN : columns[column].type, 0);
	}
}

static enum tfev_status emit(const struct row *row, struct tfev_error *err)
{
	struct tfev_details *details = row->details;
	const struct tfev_point *point = row->point;

	TFEV_TRY(tfev_buf_status(&details->list, err));
	TFEV_TRY(tfev_buf_status(&details->shape, err));
	tfev_sheet_add(details->sheet, tfev_text_cell(point->run->name));
	tfev_sheet_add(details->sheet, tfev_text_cell(point->series->tag));
	tfev_sheet_add(details->sheet, tfev_number_cell(tfev_integer(point->item->step)));
	tfev_sheet_add(details->sheet, tfev_time_cell(point->item->wall_time));
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		if (is_shown(details->kinds, column))
			tfev_sheet_add(details->sheet, row->cells[column]);
	if (details->hparams)
		tfev_hparam_columns_fill(details->hparams, point->run, details->sheet);
	return tfev_sheet_end_row(details->sheet, err);
}

static struct tfev_cell real_cell(double value)
{
	return tfev_number_cell(tfev_double(value));
}

static struct tfev_cell known_cell(int64_t value)
{
	return value ? tfev_number_cell(tfev_integer(value)) : (struct tfev_cell){0};
}

static enum tfev_status write_histogram(struct row *row, const struct tfev_distribution *distribution,
                                        struct tfev_error *err)
{
	struct tfev_buf *list = &row->details->list;

	tfev_buf_byte(list, '[');
	for (size_t i = 0; i < distribution->size; i++) {
		tfev_buf_text(list, i ? ",[" : "[");
		tfev_json_add_number(list, tfev_double(distribution->buckets[i].left));
		tfev_buf_byte(list, ',');
		tfev_json_add_number(list, tfev_double(distribution->buckets[i].right));
		tfev_buf_byte(list, ',');
		tfev_json_add_number(list, tfev_double(distribution->buckets[i].count));
		tfev_buf_byte(list, ']');
	}
	tfev_buf_byte(list, ']');

	row->cells[MIN] = real_cell(distribution->min);
	row->cells[MAX] = real_cell(distribution->max);
	row->cells[COUNT] = real_cell(distribution->total);
	row->cells[SUM] = tfev_number_cell(distribution->sum);
	row->cells[SUM_SQUARES] = tfev_number_cell(distribution->sum_squares);
	row->cells[BUCKETS] = tfev_json_cell(tfev_buf_str(list));
	return emit(row, err);
}

static enum tfev_status write_media(struct row *row, const struct tfev_content *content,
                                    struct tfev_error *err)
{
	for (size_t i = 0; i < content->count; i++) {
		struct tfev_str encoded = content->images ? content->images[i].encoded : content->clips[i].encoded;

		if (content->images) {
			row->cells[WIDTH] = known_cell(content->images[i].width);
			row->cells[HEIGHT] = known_cell(content->images[i].height);
			row->cells[CHANNELS] = known_cell(content->images[i].channels);
		} else {
			row->cells[CHANNELS] = known_cell(content->clips[i].channels);
			row->cells[SAMPLE_RATE] = real_cell(content->clips[i].sample_rate);
			row->cells[FRAMES] = known_cell(content->clips[i].frames);
		}
		row->cells[INDEX] = tfev_count_cell(i);
		row->cells[FORMAT] = tfev_text_cell(tfev_str(tfev_media_identify(encoded).extension));
		row->cells[BYTES] = tfev_bytes_cell(encoded.size);
		TFEV_TRY(emit(row, err));
	}
	return content->count ? TFEV_OK : emit(row, err);
}

struct tfev_cell tfev_hparam_cell(const struct tfev_hparam *hparam)
{
	if (!hparam)
		return (struct tfev_cell){0};
	if (hparam->type == TFEV_HPARAM_BOOL)
		return tfev_bool_cell(hparam->number != 0);
	return hparam->type == TFEV_HPARAM_NUMBER ? real_cell(hparam->number) : tfev_text_cell(hparam->text);
}

static enum tfev_status write_hparams(struct row *row, const struct tfev_map *hparams, struct tfev_error *err)
{
	for (size_t i = 0; i < hparams->count; i++) {
		row->cells[NAME] = tfev_text_cell(hparams->items[i].key);
		row->cells[VALUE] = tfev_hparam_cell(hparams->items[i].value);
		TFEV_TRY(emit(row, err));
	}
	return TFEV_OK;
}

static enum tfev_status write_pr_curve(struct row *row, const struct tfev_array *curve,
                                       struct tfev_error *err)
{
	size_t thresholds = curve->count / TFEV_PR_ROWS;

	for (size_t i = 0; i < thresholds; i++) {
		row->cells[THRESHOLD] = real_cell(i ? (double)i / (double)(thresholds - 1) : 0);
		for (size_t line = 0; line < TFEV_PR_ROWS; line++)
			row->cells[TP + line] = tfev_number_cell(tfev_array_at(curve, line * thresholds + i));
		TFEV_TRY(emit(row, err));
	}
	return TFEV_OK;
}

static enum tfev_status write_tensor(struct row *row, const struct tfev_tensor *tensor,
                                     struct tfev_error *err)
{
	struct tfev_buf *list = &row->details->list;
	struct tfev_buf *shape = &row->details->shape;

	row->cells[PLUGIN] = tfev_text_cell(row->point->item->plugin);
	if (row->point->item->form != TFEV_FORM_TENSOR)
		return emit(row, err);

	tfev_buf_shape(shape, &tensor->array.shape);
	row->cells[SHAPE] = tfev_json_cell(tfev_buf_str(shape));

	if (tensor->array.data) {
		tfev_json_add_elements(list, &tensor->array);
	} else if (tensor->strings) {
		tfev_buf_byte(list, '[');
		for (size_t i = 0; i < tensor->array.count; i++) {
			tfev_buf_repeat(list, ',', i > 0);
			tfev_escape_json(list, tensor->strings[i]);
		}
		tfev_buf_byte(list, ']');
	}
	row->cells[DTYPE] = tfev_text_cell(tfev_str(tensor->is_numeric ? tfev_dtype_name(tensor->array.dtype)
	                                            : tensor->strings  ? "string"
	                                                               : "other"));
	if (list->size)
		row->cells[VALUES] = tfev_json_cell(tfev_buf_str(list));
	return emit(row, err);
}

static enum tfev_status write_event(struct row *row, const struct tfev_item *item, struct tfev_error *err)
{
	static const char *const statuses[] = {"UNSPECIFIED", "START", "STOP", "CHECKPOINT"};

	if (item->form == TFEV_FORM_VERSION)
		row->cells[TEXT] = tfev_text_cell(item->content);
	if (item->form == TFEV_FORM_SESSION_LOG && item->number.natural < TFEV_COUNT(statuses))
		row->cells[TEXT] = tfev_text_cell(tfev_str(statuses[item->number.natural]));
	row->cells[BYTES] = tfev_bytes_cell(item->content.size);
	return emit(row, err);
}

enum tfev_status tfev_details_write(struct tfev_details *details, const struct tfev_point *point,
                                    struct tfev_error *err)
{
	struct tfev_content *content = &details->content;
	struct row row = {details, point,
	                  .cells[KIND] = tfev_text_cell(tfev_str(tfev_kind_names[point->series->kind]))};
	enum tfev_status status = tfev_point_content(point, content, details->env, err);

	if (status != TFEV_OK)
		return tfev_end_is_ok(status);
	details->list.size = details->shape.size = 0;

	switch (point->series->kind) {
	case TFEV_SCALAR:
		row.cells[VALUE] = tfev_number_cell(point->item->number);
		return emit(&row, err);
	case TFEV_HISTOGRAM:
		return write_histogram(&row, &content->distribution, err);
	case TFEV_IMAGE:
	case TFEV_AUDIO:
		return write_media(&row, content, err);
	case TFEV_TEXT:
		row.cells[TEXT] = tfev_text_cell(tfev_buf_str(&content->text));
		return emit(&row, err);
	case TFEV_HPARAMS:
		return write_hparams(&row, &content->hparams, err);
	case TFEV_PR_CURVE:
		return write_pr_curve(&row, &content->tensor.array, err);
	case TFEV_TENSOR:
		return write_tensor(&row, &content->tensor, err);
	default:
		return write_event(&row, point->item, err);
	}
}

void tfev_details_free(struct tfev_details *details)
{
	tfev_content_free(&details->content);
	tfev_buf_free(&details->list);
	tfev_buf_free(&details->shape);
}
