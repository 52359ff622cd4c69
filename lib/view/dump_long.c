/* A row for each point. */
#include "view/details.h"
#include "view/dump.h"
#include "view/sheet_parquet.h"

#define LONGEST_LEAD 16 /* A buffer's capacity is never less, and a copy of fixed size is a single move. */

struct dumper {
	struct tfev_sheet sheet;
	struct tfev_details details;
	struct tfev_hparam_columns hparams;
	bool passed_over_kinds;
};

/* A series' state for the text formats. */
struct row_frame {
	struct tfev_buf text; /* All that comes before the step in its rows, and then all after the value. */
	size_t start_size;
};

/* A series' state for Parquet. */
struct known_texts {
	struct tfev_parquet_entry run, tag;
};

enum {
	RUN_COLUMN,
	TAG_COLUMN,
	STEP_COLUMN,
	TIME_COLUMN,
	VALUE_COLUMN
};

static enum tfev_status write_any_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct dumper *dumper = context;

	return tfev_details_write(&dumper->details, point, err);
}

static enum tfev_status render_row_frame(void *context, const struct tfev_run *run,
                                         struct tfev_series *series, struct tfev_error *err)
{
	const struct dumper *dumper = context;
	const struct tfev_sheet *sheet = &dumper->sheet;
	struct row_frame *frame = series->state;
	struct tfev_buf *text = &frame->text;

	if (!series->selected)
		return TFEV_OK;
	if (sheet->failed)
		return tfev_no_memory(err);
	tfev_buf_add(text, tfev_sheet_row_start(sheet));
	tfev_sheet_render_cell(sheet, text, RUN_COLUMN, tfev_text_cell(run->name));
	tfev_sheet_render_cell(sheet, text, TAG_COLUMN, tfev_text_cell(series->tag));
	tfev_buf_join(text, &sheet->columns.items[STEP_COLUMN].lead);
	frame->start_size = text->size;
	tfev_hparam_columns_render(&dumper->hparams, run, sheet, text);
	tfev_buf_add(text, tfev_sheet_row_end(sheet));
	return tfev_buf_room(text, LONGEST_LEAD) ? tfev_buf_status(text, err) : tfev_no_memory(err);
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
	struct tfev_buf *text = &chunk->output;

	for (size_t i = 0; i < chunk->rows.count; i++) {
		const struct tfev_chunk_row *row = &chunk->rows.items[i];

		if (!tfev_is_kept(tfev_row_fate(row)))
			continue;

		const struct row_frame *frame = row->group->series->state;
		struct tfev_str row_end = {frame->text.data + frame->start_size,
		                           frame->text.size - frame->start_size};
		char *out = tfev_buf_room(text, frame->text.size + 4 * (size_t)TFEV_NUMBER_ROOM);

		if (!out)
			return tfev_no_memory(err);
		memcpy(out, frame->text.data, frame->start_size);
		out = add_lead(tfev_print_integer(out + frame->start_size, row->sample.step), sheet, TIME_COLUMN);
		out = add_lead(tfev_sheet_print_number(sheet, out, tfev_double(row->sample.wall_time)), sheet,
		               VALUE_COLUMN);
		out = tfev_sheet_print_number(sheet, out, row->sample.value);
		if (row_end.size <= LONGEST_LEAD)
			memcpy(out, row_end.data, LONGEST_LEAD);
		else
			memcpy(out, row_end.data, row_end.size);
		text->size = (size_t)(out + row_end.size - text->data);
	}
	return TFEV_OK;
}

static enum tfev_status write_scalars(void *context, const struct tfev_chunk *chunk, struct tfev_error *err)
{
	return tfev_sheet_add_rendered(&((struct dumper *)context)->sheet, tfev_buf_str(&chunk->output), err);
}

/* Gives the same file as write_any_point, several times faster. */
static enum tfev_status write_parquet_scalars(void *context, const struct tfev_chunk *chunk,
                                              struct tfev_error *err)
{
	struct dumper *dumper = context;
	struct tfev_parquet *parquet;

	TFEV_TRY(tfev_sheet_parquet_writer(&dumper->sheet, &parquet, err));

	struct tfev_parquet_column *columns = parquet->columns.items;

	for (size_t i = 0; i < chunk->rows.count; i++) {
		const struct tfev_chunk_row *row = &chunk->rows.items[i];

		if (!tfev_is_kept(tfev_row_fate(row)))
			continue;

		const struct tfev_series *series = row->group->series;
		struct known_texts *known = series->state;

		tfev_parquet_add_text(parquet, &columns[RUN_COLUMN], chunk->run->name, &known->run);
		tfev_parquet_add_text(parquet, &columns[TAG_COLUMN], series->tag, &known->tag);
		tfev_parquet_add_integer(parquet, &columns[STEP_COLUMN], row->sample.step);
		tfev_parquet_add_real(parquet, &columns[TIME_COLUMN], row->sample.wall_time);
		tfev_parquet_add_real(parquet, &columns[VALUE_COLUMN], tfev_number_real(row->sample.value));
		for (size_t j = 0; j < dumper->hparams.types.count; j++)
			tfev_sheet_parquet_put(&dumper->sheet, dumper->hparams.first_column + j,
			                       tfev_hparam_columns_cell(&dumper->hparams, chunk->run, j));
		dumper->sheet.rounded_integers += tfev_is_rounded_as_real(row->sample.value);
		dumper->sheet.has_rows = true;
		TFEV_TRY(tfev_parquet_end_row(parquet, err));
	}
	return TFEV_OK;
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

static void release_row_frame(void *state)
{
	struct row_frame *frame = state;

	tfev_buf_free(&frame->text);
}

static enum tfev_status show_rows_so_far(void *context, struct tfev_error *err)
{
	struct dumper *dumper = context;

	TFEV_TRY(tfev_sheet_flush(&dumper->sheet, err));
	return tfev_dump_end_if_unread(dumper->sheet.out);
}

static const struct tfev_visitor *choose_visitor(const struct tfev_sheet *sheet, unsigned kinds)
{
	static const struct tfev_visitor of_any_point = {.point = write_any_point,
	                                                 .end_run = look_for_other_kinds};
	static const struct tfev_visitor for_text = {.start_series = render_row_frame,
	                                             .reduce = render_scalars,
	                                             .merge = write_scalars,
	                                             .end_run = look_for_other_kinds,
	                                             .state_size = sizeof(struct row_frame),
	                                             .release = release_row_frame,
	                                             .reads_rows = true};
	static const struct tfev_visitor for_parquet = {.merge = write_parquet_scalars,
	                                                .end_run = look_for_other_kinds,
	                                                .state_size = sizeof(struct known_texts),
	                                                .reads_rows = true};

	if (kinds != TFEV_KIND(TFEV_SCALAR))
		return &of_any_point;
	if (sheet->options.format == TFEV_FORMAT_PARQUET)
		return &for_parquet;
	return tfev_sheet_takes_rendered_rows(sheet) ? &for_text : &of_any_point;
}

static enum tfev_status dump(struct dumper *dumper, const struct tfev_dump_options *options,
                             struct tfev_log *log, struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_scan scan = {
		.kinds = tfev_query_kinds(&options->query, TFEV_KIND(TFEV_SCALAR)), .context = dumper, .env = env};

	scan.visitor = choose_visitor(&dumper->sheet, scan.kinds);
	tfev_details_start(&dumper->details, &dumper->sheet, scan.kinds, env);
	dumper->details.hparams = &dumper->hparams;
	dumper->sheet.is_of_points = true;
	if (options->hparams) {
		TFEV_TRY(tfev_log_open(log, &options->query, TFEV_LOG_REREAD, env, err));
		TFEV_TRY(tfev_hparam_columns_add(&dumper->hparams, &dumper->sheet, log, err));
	}
	TFEV_TRY(tfev_dump_scan(options, &scan, options->hparams ? log : NULL, show_rows_so_far, err));

	if (!dumper->sheet.has_rows && dumper->passed_over_kinds && !options->query.kinds &&
	    !options->query.tags.count)
		tfev_note(env, "no scalar is selected, but the log has other kinds, which --kind dumps");
	return TFEV_OK;
}

enum tfev_status tfev_dump_long(const struct tfev_dump_options *options, struct tfev_sink *out,
                                struct tfev_env *env, struct tfev_error *err)
{
	struct dumper dumper = {0};
	struct tfev_log log = {0};

	tfev_sheet_start(&dumper.sheet, out, options->sheet, TFEV_FORMAT_CSV);

	enum tfev_status status =
		tfev_dump_finish(&dumper.sheet, dump(&dumper, options, &log, env, err), env, err);

	tfev_details_free(&dumper.details);
	tfev_hparam_columns_free(&dumper.hparams);
	tfev_log_free(&log);
	return status;
}
