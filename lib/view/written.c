#include "view/written.h"

#include "write/tag_writer.h"

static enum tfev_status add_rows(struct tfev_sheet *sheet, const struct tfev_run_writer *run,
                                 struct tfev_error *err)
{
	for (size_t i = 0; i < run->tag_writers.count; i++) {
		const struct tfev_tag_writer *tag_writer = run->tag_writers.items[i].value;
		const struct tfev_added_points *added = &tag_writer->added;
		const struct tfev_cell cells[] = {tfev_text_cell(run->name.size ? run->name : TFEV_STR(".")),
		                                  tfev_text_cell(tag_writer->tag),
		                                  tfev_text_cell(tfev_str(tfev_kind_names[added->kind])),
		                                  tfev_count_cell(added->count),
		                                  tfev_number_cell(tfev_integer(added->first_step)),
		                                  tfev_number_cell(tfev_integer(added->last_step))};

		if (added->count)
			TFEV_TRY(tfev_sheet_row(sheet, cells, TFEV_COUNT(cells), err));
	}
	return TFEV_OK;
}

void tfev_written_start(struct tfev_sheet *sheet, struct tfev_sink *out)
{
	tfev_sheet_start(sheet, out, (struct tfev_sheet_options){0}, TFEV_FORMAT_TABLE);
	tfev_sheet_columns(sheet, "run tag kind count first_step last_step");
}

enum tfev_status tfev_written_add_embedding(void *sheet, struct tfev_str tag, int64_t step,
                                            struct tfev_error *err)
{
	const struct tfev_cell cells[] = {
		tfev_text_cell(TFEV_STR(".")),         tfev_text_cell(tag),
		tfev_text_cell(TFEV_STR("embedding")), tfev_count_cell(1),
		tfev_number_cell(tfev_integer(step)),  tfev_number_cell(tfev_integer(step))};

	return tfev_sheet_row(sheet, cells, TFEV_COUNT(cells), err);
}

enum tfev_status tfev_show_written(const struct tfev_writer *writer, struct tfev_sink *out,
                                   struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;
	struct tfev_sheet sheet;

	tfev_written_start(&sheet, out);
	for (size_t i = 0; status == TFEV_OK && i < writer->runs.count; i++)
		status = add_rows(&sheet, writer->runs.items[i].value, err);
	return tfev_sheet_finish(&sheet, status, err);
}
