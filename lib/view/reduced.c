#include "view/reduced.h"

#include "view/rounded.h"

struct printer {
	const struct tfev_reduce_options *options;
	struct tfev_sheet sheet;
	size_t digits;
	bool has_groups;
};

static enum tfev_status write_row(void *context, const struct tfev_reduced *row, struct tfev_error *err)
{
	struct printer *printer = context;

	if (printer->has_groups)
		tfev_sheet_add(&printer->sheet, tfev_text_cell(row->group));
	tfev_sheet_add(&printer->sheet, tfev_text_cell(row->tag));
	tfev_sheet_add(&printer->sheet, tfev_number_cell(tfev_reduced_place(printer->options, row->step)));
	for (size_t i = 0; i < printer->options->reductions.count; i++) {
		struct tfev_number result =
			tfev_reduction_number(printer->options->reductions.items[i], row->values[i]);

		tfev_sheet_add_rounded(&printer->sheet, tfev_number_cell(result), printer->digits);
	}
	return tfev_sheet_end_row(&printer->sheet, err);
}

static void add_column(struct tfev_sheet *sheet, const char *name, struct tfev_number example)
{
	tfev_sheet_typed_column(sheet, tfev_str(name), tfev_cell_type(tfev_number_cell(example)), 0);
}

enum tfev_status tfev_show_reduced(const struct tfev_reduce_options *options, struct tfev_sheet_options sheet,
                                   size_t digits, struct tfev_sink *out, struct tfev_env *env,
                                   struct tfev_error *err)
{
	struct printer printer = {
		.options = options, .digits = digits, .has_groups = tfev_query_groups(&options->query)};
	struct tfev_reduce_totals totals;

	tfev_sheet_start(&printer.sheet, out, sheet, TFEV_FORMAT_TABLE);
	tfev_sheet_columns(&printer.sheet, printer.has_groups ? "group:text tag:text" : "tag:text");
	add_column(&printer.sheet, tfev_reduced_axis(options), tfev_reduced_place(options, 0));
	for (size_t i = 0; i < options->reductions.count; i++)
		add_column(&printer.sheet, tfev_reduction_names[options->reductions.items[i]],
		           tfev_reduction_number(options->reductions.items[i], 0));
	TFEV_TRY(
		tfev_sheet_finish(&printer.sheet, tfev_reduce(options, write_row, &printer, &totals, env, err), err));
	tfev_reduce_remark(options, &totals, false, env);
	return TFEV_OK;
}
