/* A row for each point. */
#include "view/details.h"
#include "view/dump.h"

/* The text of a row up to some number, kept because the next row usually repeats that number. */
struct remembered {
	uint64_t bits;
	size_t size;
	char text[TFEV_NUMBER_ROOM + 16];
};

struct dumper {
	struct tfev_sheet sheet;
	struct tfev_details details;
	struct remembered step, time;
};

enum {
	STEP_COLUMN = 2,
	TIME_COLUMN,
	VALUE_COLUMN
};

static enum tfev_status write_any_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct dumper *dumper = context;

	return tfev_details_write(&dumper->details, point, err);
}

/* All that comes before the step, which is the same for the whole series. */
static void render_row_start(struct tfev_sheet *sheet, const struct tfev_point *point, struct tfev_buf *start)
{
	tfev_buf_join(start, &sheet->columns.items[0].lead);
	tfev_sheet_render(sheet, start, tfev_text_cell(point->run->name));
	tfev_buf_join(start, &sheet->columns.items[1].lead);
	tfev_sheet_render(sheet, start, tfev_text_cell(point->series->tag));
	tfev_buf_join(start, &sheet->columns.items[STEP_COLUMN].lead);
}

/* Adds a number and the lead of the column after it. */
static TFEV_INLINE char *add_remembered(char *out, struct remembered *memory, struct tfev_number number,
                                        const struct tfev_buf *lead)
{
	if (memory->bits != number.natural || memory->size == 0) {
		char *end = tfev_print_number(memory->text, number);

		memcpy(end, lead->data, 16); /* A buffer's capacity is never less, and no lead is longer. */
		memory->size = (size_t)(end - memory->text) + lead->size;
		memory->bits = number.natural;
	}
	memcpy(out, memory->text, TFEV_NUMBER_ROOM);
	return out + memory->size;
}

/* Gives the same text as write_any_point, several times faster. */
static enum tfev_status write_scalar(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct dumper *dumper = context;
	struct tfev_sheet *sheet = &dumper->sheet;
	struct tfev_buf *start = point->series->state;
	const struct tfev_item *item = point->item;

	if (sheet->rows == 0 || !isfinite(item->wall_time) || !isfinite(tfev_number_real(item->number)))
		return write_any_point(context, point, err);
	if (start->size == 0)
		render_row_start(sheet, point, start);
	tfev_sheet_begin_row(sheet);

	char *out = tfev_buf_room(&sheet->out->buf, start->size + 3 * (size_t)TFEV_NUMBER_ROOM);

	if (!out || start->failed)
		return tfev_no_memory(err);
	memcpy(out, start->data, start->size);
	out = add_remembered(out + start->size, &dumper->step, tfev_integer(item->step),
	                     &sheet->columns.items[TIME_COLUMN].lead);
	out = add_remembered(out, &dumper->time, tfev_double(item->wall_time),
	                     &sheet->columns.items[VALUE_COLUMN].lead);
	sheet->out->buf.size = (size_t)(tfev_print_number(out, item->number) - sheet->out->buf.data);
	return tfev_sheet_end_row(sheet, err);
}

static void release_row_start(void *state)
{
	tfev_buf_free(state);
}

static enum tfev_status show_rows_so_far(void *context, struct tfev_error *err)
{
	struct dumper *dumper = context;

	TFEV_TRY(tfev_sheet_flush(&dumper->sheet, err));
	return tfev_dump_end_if_unread(dumper->sheet.out);
}

enum tfev_status tfev_dump_long(const struct tfev_dump_options *options, struct tfev_sink *out,
                                struct tfev_env *env, struct tfev_error *err)
{
	struct dumper dumper = {0};
	struct tfev_visitor visitor = {
		.point = write_any_point, .state_size = sizeof(struct tfev_buf), .release = release_row_start};
	struct tfev_scan scan = {.kinds = tfev_query_kinds(&options->query, TFEV_KIND(TFEV_SCALAR)),
	                         .visitor = &visitor,
	                         .context = &dumper,
	                         .env = env};

	tfev_sheet_start(&dumper.sheet, out, options->sheet, TFEV_FORMAT_CSV);
	tfev_details_start(&dumper.details, &dumper.sheet, scan.kinds, env);
	if (scan.kinds == TFEV_KIND(TFEV_SCALAR) && dumper.sheet.options.format != TFEV_FORMAT_TABLE)
		visitor.point = write_scalar;

	enum tfev_status status =
		tfev_sheet_finish(&dumper.sheet, tfev_dump_scan(options, &scan, show_rows_so_far, err), err);

	tfev_details_free(&dumper.details);
	return status;
}
