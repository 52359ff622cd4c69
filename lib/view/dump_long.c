/* A row for each point. */
#include "view/details.h"
#include "view/dump.h"

#define LONGEST_NUMBER 32 /* Fixed-size copies compile to single moves. */
#define LONGEST_LEAD 16   /* A buffer's capacity is never less. */

struct text {
	char bytes[TFEV_NUMBER_ROOM - 1];
	uint8_t size; /* Set last, so the printer may scribble on it. */
};

/* Printing these two is most of the work, so threads do it ahead. */
struct texts {
	struct text time, value;
};

struct dumper {
	struct tfev_sheet sheet;
	struct tfev_details details;
	int64_t step; /* The next row usually repeats it. */
	struct text step_text;
	bool passed_over_kinds;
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

static TFEV_INLINE void print(struct text *text, struct tfev_number number)
{
	char *start = (char *)text;

	text->size = (uint8_t)(tfev_print_number(start, number) - start);
}

static void print_ahead(const struct tfev_item *items, size_t count, void *slots)
{
	struct texts *texts = slots;

	for (size_t i = 0; i < count; i++) {
		if (i > 0 && tfev_double_bits(items[i].wall_time) == tfev_double_bits(items[i - 1].wall_time))
			texts[i].time = texts[i - 1].time;
		else
			print(&texts[i].time, tfev_double(items[i].wall_time));
	}
	for (size_t i = 0; i < count; i++)
		print(&texts[i].value, items[i].number);
}

static TFEV_INLINE char *add_text(char *out, const struct text *text)
{
	memcpy(out, text->bytes, LONGEST_NUMBER);
	return out + text->size;
}

static TFEV_INLINE char *add_lead(char *out, const struct tfev_sheet *sheet, size_t column)
{
	memcpy(out, sheet->columns.items[column].lead.data, LONGEST_LEAD);
	return out + sheet->columns.items[column].lead.size;
}

/* Gives the same text as write_any_point, several times faster. */
static enum tfev_status write_scalar(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct dumper *dumper = context;
	struct tfev_sheet *sheet = &dumper->sheet;
	struct tfev_buf *start = point->series->state;
	const struct tfev_item *item = point->item;
	const struct texts *texts = point->prepared;
	struct texts printed;

	if (sheet->rows == 0 || !isfinite(item->wall_time) || !isfinite(tfev_number_real(item->number)))
		return write_any_point(context, point, err);
	if (start->size == 0)
		render_row_start(sheet, point, start);
	if (!texts) {
		print_ahead(item, 1, &printed);
		texts = &printed;
	}
	if (item->step != dumper->step || dumper->step_text.size == 0)
		print(&dumper->step_text, tfev_integer(item->step));
	dumper->step = item->step;
	tfev_sheet_begin_row(sheet);

	char *out = tfev_buf_room(&sheet->out->buf, start->size + 3 * (size_t)TFEV_NUMBER_ROOM);

	if (!out || start->failed)
		return tfev_no_memory(err);
	memcpy(out, start->data, start->size);
	out = add_lead(add_text(out + start->size, &dumper->step_text), sheet, TIME_COLUMN);
	out = add_lead(add_text(out, &texts->time), sheet, VALUE_COLUMN);
	sheet->out->buf.size = (size_t)(add_text(out, &texts->value) - sheet->out->buf.data);
	return tfev_sheet_end_row(sheet, err);
}

static enum tfev_status look_for_other_kinds(void *context, const struct tfev_run *run,
                                             const struct tfev_series_list *series, struct tfev_error *err)
{
	struct dumper *dumper = context;

	for (size_t i = 0; i < series->count; i++)
		dumper->passed_over_kinds |=
			series->items[i]->kind != TFEV_SCALAR && (TFEV_KIND(series->items[i]->kind) & TFEV_SUMMARY_KINDS);
	return TFEV_OK;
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
	struct tfev_visitor visitor = {.point = write_any_point,
	                               .end_run = look_for_other_kinds,
	                               .state_size = sizeof(struct tfev_buf),
	                               .release = release_row_start};
	struct tfev_scan scan = {.kinds = tfev_query_kinds(&options->query, TFEV_KIND(TFEV_SCALAR)),
	                         .visitor = &visitor,
	                         .context = &dumper,
	                         .env = env};

	tfev_sheet_start(&dumper.sheet, out, options->sheet, TFEV_FORMAT_CSV);
	tfev_details_start(&dumper.details, &dumper.sheet, scan.kinds, env);
	if (scan.kinds == TFEV_KIND(TFEV_SCALAR) && dumper.sheet.options.format != TFEV_FORMAT_TABLE)
		visitor.point = write_scalar;
	if (visitor.point == write_scalar && !options->query.tags.count &&
	    !tfev_query_has_range(&options->query) && !options->last) {
		visitor.prepare = print_ahead;
		visitor.prepared_size = sizeof(struct texts);
	}

	enum tfev_status status = tfev_dump_scan(options, &scan, show_rows_so_far, err);

	if (status == TFEV_OK && dumper.sheet.rows == 0 && dumper.passed_over_kinds && !options->query.kinds &&
	    !options->query.tags.count)
		tfev_note(env, "no scalar is selected, but the log has other kinds, which --kind dumps");
	status = tfev_sheet_finish(&dumper.sheet, status, err);

	tfev_details_free(&dumper.details);
	return status;
}
