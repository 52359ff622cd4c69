/* A row for each run and step, and a column for each tag. */
#include "base/phase.h"
#include "read/curve.h"
#include "view/dump.h"

struct dumper {
	const struct tfev_dump_options *options;
	struct tfev_sheet sheet;
	struct tfev_map tags; /* Of all runs; a set. */
	struct tfev_cursor *cursors;
};

static enum tfev_status collect_tags(void *context, const struct tfev_run *run,
                                     const struct tfev_series_list *series, struct tfev_error *err)
{
	struct dumper *dumper = context;

	(void)run;
	for (size_t i = 0; i < series->count; i++)
		if (series->items[i]->selected && !tfev_map_put(&dumper->tags, series->items[i]->tag, 1))
			return tfev_no_memory(err);
	return TFEV_OK;
}

static enum tfev_status start_cursor(struct dumper *dumper, struct tfev_cursor *cursor,
                                     struct tfev_curve *curve, struct tfev_error *err)
{
	uint64_t last = dumper->options->last;

	*cursor = (struct tfev_cursor){.curve = curve};
	if (!curve)
		return TFEV_OK;
	if (last && curve->count > last) {
		memmove(curve->items, curve->items + (curve->count - last), (size_t)last * sizeof *curve->items);
		curve->count = (size_t)last;
	}
	return tfev_curve_sort(curve, TFEV_OVERLAP_ALL, err);
}

static enum tfev_status write_run(void *context, const struct tfev_run *run, struct tfev_curves *curves,
                                  struct tfev_error *err)
{
	struct dumper *dumper = context;
	size_t count = dumper->tags.count;

	for (size_t i = 0; i < count; i++)
		TFEV_TRY(start_cursor(dumper, &dumper->cursors[i],
		                      tfev_map_find(&curves->tags, dumper->tags.items[i].key), err));

	for (int64_t step; tfev_cursors_advance(dumper->cursors, count, &step);) {
		tfev_sheet_add(&dumper->sheet, tfev_text_cell(run->name));
		tfev_sheet_add(&dumper->sheet, tfev_number_cell(tfev_integer(step)));
		for (size_t i = 0; i < count; i++)
			tfev_sheet_add(&dumper->sheet, dumper->cursors[i].here
			                                   ? tfev_number_cell(dumper->cursors[i].here->number)
			                                   : (struct tfev_cell){0});
		TFEV_TRY(tfev_sheet_end_row(&dumper->sheet, err));
	}
	return TFEV_OK;
}

/* A second column of the same name would replace the first in most readers. So the tag "step" is headed
 * "tag:step", which in turn makes the tag "tag:step" move aside. */
static bool needs_prefix(struct tfev_str tag)
{
	while (tfev_str_take(&tag, "tag:"))
		continue;
	return tfev_str_is(tag, "run") || tfev_str_is(tag, "step");
}

static enum tfev_status name_columns(struct dumper *dumper, struct tfev_error *err)
{
	struct tfev_buf name = {0};

	tfev_map_sort(&dumper->tags);
	tfev_sheet_columns(&dumper->sheet, "run step");

	for (size_t i = 0; i < dumper->tags.count; i++) {
		struct tfev_str tag = dumper->tags.items[i].key;

		name.size = 0;
		tfev_buf_text(&name, needs_prefix(tag) ? "tag:" : "");
		tfev_buf_add(&name, tag);
		tfev_sheet_column(&dumper->sheet, tfev_buf_str(&name), 0);
	}

	enum tfev_status status = tfev_buf_status(&name, err);

	tfev_buf_free(&name);
	return status;
}

static enum tfev_status dump(struct dumper *dumper, struct tfev_log *log, struct tfev_env *env,
                             struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.end_run = collect_tags};
	const struct tfev_query *query = &dumper->options->query;
	struct tfev_phase phase = tfev_phase(env, 0, 1, 8); /* Printing takes far longer than finding the tags. */
	struct tfev_scan scan = {.query = query,
	                         .kinds = TFEV_KIND(TFEV_SCALAR),
	                         .visitor = &visitor,
	                         .context = dumper,
	                         .env = &phase.env,
	                         .quiet = true};

	TFEV_TRY(tfev_log_open(log, query, TFEV_LOG_REREAD, env, err));
	TFEV_TRY(tfev_scan_log(&scan, log, err));
	TFEV_TRY(name_columns(dumper, err));

	dumper->cursors = tfev_calloc(dumper->tags.count, sizeof *dumper->cursors);
	if (!dumper->cursors)
		return tfev_no_memory(err);
	phase = tfev_phase(env, 1, 7, 8);
	return tfev_curves_load(log, query, write_run, dumper, &phase.env, err);
}

enum tfev_status tfev_dump_wide(const struct tfev_dump_options *options, struct tfev_sink *out,
                                struct tfev_env *env, struct tfev_error *err)
{
	struct dumper dumper = {.options = options};
	struct tfev_log log = {0};

	tfev_sheet_start(&dumper.sheet, out, options->sheet, TFEV_FORMAT_CSV);

	enum tfev_status status = tfev_sheet_finish(&dumper.sheet, dump(&dumper, &log, env, err), err);

	tfev_log_free(&log);
	tfev_map_free(&dumper.tags);
	free(dumper.cursors);
	return status;
}
