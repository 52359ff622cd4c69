/* A row for each point. */
#include "view/details.h"
#include "view/dump.h"

#define LONGEST_LEAD 16 /* A buffer's capacity is never less, and a copy of fixed size is a single move. */

struct dumper {
	struct tfev_sheet sheet;
	struct tfev_details details;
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

/* A series' state is all that comes before the step in its rows. */
static enum tfev_status render_row_start(void *context, const struct tfev_run *run,
                                         struct tfev_series *series, struct tfev_error *err)
{
	const struct tfev_sheet *sheet = &((const struct dumper *)context)->sheet;
	struct tfev_buf *start = series->state;

	if (!series->selected)
		return TFEV_OK;
	if (sheet->failed)
		return tfev_no_memory(err);
	tfev_buf_add(start, tfev_sheet_row_start(sheet));
	tfev_sheet_render_cell(sheet, start, 0, tfev_text_cell(run->name));
	tfev_sheet_render_cell(sheet, start, 1, tfev_text_cell(series->tag));
	tfev_buf_join(start, &sheet->columns.items[STEP_COLUMN].lead);
	return tfev_buf_status(start, err);
}

static TFEV_INLINE char *add_lead(char *out, const struct tfev_sheet *sheet, size_t column)
{
	memcpy(out, sheet->columns.items[column].lead.data, LONGEST_LEAD);
	return out + sheet->columns.items[column].lead.size;
}

/* Gives the same text as write_any_point, on all threads and several times faster on each. */
static enum tfev_status render_scalars(const void *context, struct tfev_chunk *chunk, struct tfev_error *err)
{
	const struct tfev_sheet *sheet = &((const struct dumper *)context)->sheet;
	struct tfev_str row_end = tfev_sheet_row_end(sheet);
	struct tfev_buf *text = &chunk->output;

	for (size_t i = 0; i < chunk->rows.count; i++) {
		const struct tfev_chunk_row *row = &chunk->rows.items[i];

		if (!tfev_is_kept(tfev_row_fate(row)))
			continue;

		const struct tfev_buf *start = row->group->series->state;
		char *out = tfev_buf_room(text, start->size + 4 * (size_t)TFEV_NUMBER_ROOM);

		if (!out)
			return tfev_no_memory(err);
		memcpy(out, start->data, start->size);
		out = add_lead(tfev_print_integer(out + start->size, row->sample.step), sheet, TIME_COLUMN);
		out = add_lead(tfev_sheet_print_number(sheet, out, tfev_double(row->sample.wall_time)), sheet,
		               VALUE_COLUMN);
		out = tfev_sheet_print_number(sheet, out, row->sample.value);
		for (size_t j = 0; j < row_end.size; j++)
			*out++ = row_end.data[j];
		text->size = (size_t)(out - text->data);
	}
	return TFEV_OK;
}

static enum tfev_status write_scalars(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	return tfev_sheet_add_rendered(&((struct dumper *)context)->sheet, tfev_buf_str(&chunk->output), err);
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
	static const struct tfev_visitor visitor = {.point = write_any_point, .end_run = look_for_other_kinds};
	static const struct tfev_visitor of_scalars = {.start_series = render_row_start,
	                                               .reduce = render_scalars,
	                                               .merge = write_scalars,
	                                               .end_run = look_for_other_kinds,
	                                               .state_size = sizeof(struct tfev_buf),
	                                               .release = release_row_start,
	                                               .reads_rows = true};
	struct dumper dumper = {0};
	struct tfev_scan scan = {.kinds = tfev_query_kinds(&options->query, TFEV_KIND(TFEV_SCALAR)),
	                         .visitor = &visitor,
	                         .context = &dumper,
	                         .env = env};

	tfev_sheet_start(&dumper.sheet, out, options->sheet, TFEV_FORMAT_CSV);
	tfev_details_start(&dumper.details, &dumper.sheet, scan.kinds, env);
	if (scan.kinds == TFEV_KIND(TFEV_SCALAR) && !tfev_sheet_holds_rows(&dumper.sheet))
		scan.visitor = &of_scalars;

	enum tfev_status status = tfev_dump_scan(options, &scan, show_rows_so_far, err);

	if (status == TFEV_OK && !dumper.sheet.has_rows && dumper.passed_over_kinds && !options->query.kinds &&
	    !options->query.tags.count)
		tfev_note(env, "no scalar is selected, but the log has other kinds, which --kind dumps");
	status = tfev_sheet_finish(&dumper.sheet, status, err);

	tfev_details_free(&dumper.details);
	return status;
}
