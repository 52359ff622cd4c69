/* A row for each run and step, and a column for each tag. */
#include "base/phase.h"
#include "base/pipeline.h"
#include "read/step_walk.h"
#include "view/dump.h"
#include "view/hparam_columns.h"

#define BLOCK_CELLS 8192 /* So many are rendered by a thread at a time. */

struct dumper {
	const struct tfev_dump_options *options;
	struct tfev_log log;
	struct tfev_sheet sheet;
	struct tfev_hparam_columns hparams;
	const struct tfev_env *env;
	struct tfev_map tags;       /* Of all runs; a set. */
	struct tfev_step_walk walk; /* With a cursor for each of those tags. */
	const struct tfev_run *run;
	struct tfev_buf row_end; /* All that follows the values in a row of that run. */
};

/* Some rows, each as its step, perhaps its time, and then a number or TFEV_NO_NUMBER for each tag. */
struct block {
	TFEV_VEC(struct tfev_number) numbers;
	struct tfev_buf text;
};

static enum tfev_status collect_tags(void *context, const struct tfev_run *run,
                                     const struct tfev_series_list *series, struct tfev_error *err)
{
	struct dumper *dumper = context;

	for (size_t i = 0; i < series->count; i++)
		if (series->items[i]->selected && !tfev_map_put(&dumper->tags, series->items[i]->tag, 1))
			return tfev_no_memory(err);
	return TFEV_OK;
}

/* A second column of the same name would replace the first in most readers. So the tag "step" is headed
 * "tag:step", which in turn makes the tag "tag:step" move aside. */
static bool needs_prefix(const struct dumper *dumper, struct tfev_str tag)
{
	while (tfev_str_take(&tag, "tag:"))
		continue;
	return tfev_str_is(tag, "run") || tfev_str_is(tag, "step") ||
	       (dumper->options->wall_time && tfev_str_is(tag, "wall_time"));
}

static enum tfev_status name_columns(struct dumper *dumper, struct tfev_error *err)
{
	struct tfev_buf name = {0};

	tfev_map_sort(&dumper->tags);
	tfev_sheet_columns(&dumper->sheet, "run:text step:integer");
	if (dumper->options->wall_time)
		tfev_sheet_columns(&dumper->sheet, "wall_time:real");

	for (size_t i = 0; i < dumper->tags.count; i++) {
		struct tfev_str tag = dumper->tags.items[i].key;

		name.size = 0;
		tfev_buf_text(&name, needs_prefix(dumper, tag) ? "tag:" : "");
		tfev_buf_add(&name, tag);
		tfev_sheet_typed_column(&dumper->sheet, tfev_buf_str(&name), TFEV_COLUMN_REAL, 0);
	}

	enum tfev_status status = tfev_buf_status(&name, err);

	tfev_buf_free(&name);
	TFEV_TRY(dumper->sheet.failed ? tfev_no_memory(err) : status);
	if (dumper->options->hparams)
		TFEV_TRY(tfev_hparam_columns_add(&dumper->hparams, &dumper->sheet, &dumper->log, err));
	return tfev_step_walk_open(&dumper->walk, dumper->tags.count, err);
}

/* The numbers in a row of a block. */
static size_t width_of(const struct dumper *dumper)
{
	return 1 + (size_t)dumper->options->wall_time + dumper->tags.count;
}

/* The points of one step are often written at different times. A row has the latest. */
static double time_of_step(const struct tfev_step_walk *walk)
{
	double latest = NAN;

	for (size_t i = 0; i < walk->present_count; i++)
		latest = fmax(latest, tfev_packed_time(walk->present[i]->curve, walk->present[i]->next));
	return latest;
}

static enum tfev_status fill_block(void *shared, void *job, struct tfev_error *err)
{
	struct dumper *dumper = shared;
	struct tfev_step_walk *walk = &dumper->walk;
	struct block *block = job;
	size_t width = width_of(dumper);

	TFEV_TRY(TFEV_RESERVE(block->numbers, BLOCK_CELLS + width, err));
	for (block->numbers.count = 0; block->numbers.count < BLOCK_CELLS && tfev_step_walk_next(walk);) {
		struct tfev_number *row = block->numbers.items + block->numbers.count;
		struct tfev_number *values = row + width - walk->cursor_count;

		memset(row, 0, width * sizeof *row);
		row[0] = tfev_integer(walk->step);
		if (dumper->options->wall_time)
			row[1] = tfev_double(time_of_step(walk));
		for (size_t i = 0; i < walk->present_count; i++)
			values[walk->present[i] - walk->cursors] =
				tfev_packed_value(walk->present[i]->curve, walk->present[i]->next);
		block->numbers.count += width;
	}
	return block->numbers.count ? TFEV_OK : TFEV_END;
}

static enum tfev_status render_block(void *shared, void *job, struct tfev_error *err)
{
	const struct dumper *dumper = shared;
	const struct tfev_sheet *sheet = &dumper->sheet;
	struct block *block = job;
	size_t width = width_of(dumper);

	block->text.size = 0;
	for (size_t first = 0; tfev_sheet_takes_rendered_rows(sheet) && first < block->numbers.count;
	     first += width) {
		tfev_buf_add(&block->text, tfev_sheet_row_start(sheet));
		tfev_sheet_render_cell(sheet, &block->text, 0, tfev_text_cell(dumper->run->name));
		tfev_sheet_render_numbers(sheet, &block->text, 1, block->numbers.items + first, width);
		tfev_buf_join(&block->text, &dumper->row_end);
	}
	return tfev_buf_status(&block->text, err);
}

static enum tfev_status write_block(void *shared, void *job, struct tfev_error *err)
{
	struct dumper *dumper = shared;
	const struct block *block = job;
	size_t width = width_of(dumper);

	for (size_t first = 0; !tfev_sheet_takes_rendered_rows(&dumper->sheet) && first < block->numbers.count;
	     first += width) {
		tfev_sheet_add(&dumper->sheet, tfev_text_cell(dumper->run->name));
		for (size_t i = 0; i < width; i++) {
			struct tfev_number number = block->numbers.items[first + i];
			bool is_time = i == 1 && dumper->options->wall_time;

			tfev_sheet_add(&dumper->sheet, is_time ? tfev_time_cell(number.real) : tfev_number_cell(number));
		}
		tfev_hparam_columns_fill(&dumper->hparams, dumper->run, &dumper->sheet);
		TFEV_TRY(tfev_sheet_end_row(&dumper->sheet, err));
	}
	return tfev_sheet_add_rendered(&dumper->sheet, tfev_buf_str(&block->text), err);
}

static void release_block(void *job)
{
	free(((struct block *)job)->numbers.items);
	tfev_buf_free(&((struct block *)job)->text);
}

static enum tfev_status write_run(void *context, const struct tfev_run *run, struct tfev_map *curves,
                                  struct tfev_error *err)
{
	struct dumper *dumper = context;
	struct tfev_pipeline pipeline = {
		.stages = {{fill_block, .ordered = true},
	               {render_block, .ordered = false},
	               {write_block, .ordered = true}},
		.shared = dumper,
		.threads = tfev_threads_for(dumper->env, tfev_run_bytes(run)),
		.spare_jobs = 2,
		.job_size = sizeof(struct block),
		.release = release_block,
	};

	/* If this is the only run, no scan has collected its tags. */
	if (!dumper->walk.cursors) {
		for (size_t i = 0; i < curves->count; i++)
			if (!tfev_map_put(&dumper->tags, curves->items[i].key, 1))
				return tfev_no_memory(err);
		TFEV_TRY(name_columns(dumper, err));
	}
	for (size_t i = 0; i < dumper->tags.count; i++)
		tfev_step_walk_set(&dumper->walk, i, tfev_map_find(curves, dumper->tags.items[i].key));
	dumper->run = run;
	dumper->row_end.size = 0;
	tfev_hparam_columns_render(&dumper->hparams, run, &dumper->sheet, &dumper->row_end);
	tfev_buf_add(&dumper->row_end, tfev_sheet_row_end(&dumper->sheet));
	return tfev_pipeline_run(&pipeline, err);
}

static enum tfev_status dump(struct dumper *dumper, struct tfev_env *env, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.end_run = collect_tags};
	const struct tfev_dump_options *options = dumper->options;
	struct tfev_log *log = &dumper->log;
	const struct tfev_query *query = &options->query;
	struct tfev_phase phase = tfev_phase(env, 0, 1, 4); /* Printing takes longer than finding the tags. */
	struct tfev_scan scan = {.query = query,
	                         .kinds = TFEV_KIND(TFEV_SCALAR),
	                         .visitor = &visitor,
	                         .context = dumper,
	                         .env = &phase.env,
	                         .quiet = true};
	struct tfev_curve_loader loader = {.scan = {.query = query,
	                                            .overlap = tfev_query_overlap(query, TFEV_OVERLAP_RESUME),
	                                            .last = options->last,
	                                            .sorts = true,
	                                            .env = env},
	                                   .keeps_times = options->wall_time,
	                                   .each = write_run,
	                                   .context = dumper};

	TFEV_TRY(tfev_log_open(log, query, TFEV_LOG_REREAD, env, err));
	if (log->runs.count != 1) {
		TFEV_TRY(tfev_scan_log(&scan, log, err));
		TFEV_TRY(name_columns(dumper, err));
		phase = tfev_phase(env, 1, 3, 4);
		loader.scan.env = &phase.env;
	}
	return tfev_curves_load(&loader, log, err);
}

enum tfev_status tfev_dump_wide(const struct tfev_dump_options *options, struct tfev_sink *out,
                                struct tfev_env *env, struct tfev_error *err)
{
	struct dumper dumper = {.options = options, .env = env};

	tfev_sheet_start(&dumper.sheet, out, options->sheet, TFEV_FORMAT_CSV);

	enum tfev_status status = tfev_dump_finish(&dumper.sheet, dump(&dumper, env, err), env, err);

	tfev_hparam_columns_free(&dumper.hparams);
	tfev_buf_free(&dumper.row_end);
	tfev_log_free(&dumper.log);
	tfev_map_free(&dumper.tags);
	tfev_step_walk_free(&dumper.walk);
	return status;
}
