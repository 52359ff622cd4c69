#include "ingest/import.h"

#include <inttypes.h>

#include "base/match.h"
#include "ingest/live.h"
#include "summary/hints.h"
#include "table/observation.h"
#include "table/plan.h"
#include "tensor/archive.h"
#include "write/tag_writer.h"

struct first_step {
	bool known;
	int64_t step;
};

struct importer {
	struct tfev_writer *writer;
	struct tfev_table table;
	double time; /* For rows that have none. */

	struct tfev_run_writer *run_writer;
	struct tfev_buf run;         /* Its name, as the table has it. */
	struct tfev_map first_steps; /* By run, for rows that have no step. */
	struct first_step *first_step;
	TFEV_VEC(struct tfev_tag_writer *) tag_writers; /* For the current row's values. */
};

static enum tfev_status find_run_writer(struct importer *importer, struct tfev_str run,
                                        struct tfev_error *err)
{
	if (importer->run_writer && tfev_str_equal(run, tfev_buf_str(&importer->run)))
		return TFEV_OK;
	importer->run.size = 0;
	tfev_buf_add(&importer->run, run);
	importer->first_step = tfev_map_put(&importer->first_steps, run, sizeof *importer->first_step);
	if (!importer->first_step || importer->run.failed)
		return tfev_no_memory(err);
	return tfev_run_writer_open(importer->writer, run, &importer->run_writer, err);
}

static TFEV_INLINE enum tfev_status tag_writer_of_column(struct importer *importer,
                                                         struct tfev_heading *heading,
                                                         struct tfev_tag_writer **tag_writer,
                                                         struct tfev_error *err)
{
	*tag_writer = heading->state;
	if (*tag_writer && (*tag_writer)->run == importer->run_writer)
		return TFEV_OK;
	TFEV_TRY(tfev_tag_writer_open(importer->run_writer, tfev_heading_tag(&importer->table, heading),
	                              TFEV_SCALAR, tag_writer, err));
	heading->state = *tag_writer;
	return TFEV_OK;
}

/* Rows count on from the last step of any of the table's tags, also of those that the first row lacks. */
static enum tfev_status find_first_step(struct importer *importer, struct tfev_error *err)
{
	const struct tfev_table *table = &importer->table;
	struct tfev_step_finder finder = {0};
	struct tfev_tag_writer *tag_writer;

	for (size_t i = 0; i < importer->tag_writers.count; i++)
		tfev_step_follow(&finder, importer->tag_writers.items[i]);
	for (size_t i = 0; i < table->headings.count && table->form != TFEV_JSON_DOCUMENT; i++) {
		if (tfev_heading_at(table, i)->role == TFEV_ROLE_SERIES) {
			TFEV_TRY(tag_writer_of_column(importer, tfev_heading_at(table, i), &tag_writer, err));
			tfev_step_follow(&finder, tag_writer);
		}
	}
	importer->first_step->known = true;
	return tfev_step_choose(importer->writer, &finder, &importer->first_step->step, err);
}

/* All before any is written, so that a pipe leaves no half of a bad row. */
static enum tfev_status open_tag_writers(struct importer *importer, const struct tfev_observation *row,
                                         struct tfev_error *err)
{
	TFEV_TRY(find_run_writer(importer, row->run, err));
	TFEV_TRY(TFEV_RESERVE(importer->tag_writers, row->values.count, err));
	importer->tag_writers.count = row->values.count;

	for (size_t i = 0; i < row->values.count; i++) {
		const struct tfev_measurement *value = &row->values.items[i];
		struct tfev_tag_writer **tag_writer = &importer->tag_writers.items[i];

		TFEV_TRY(value->tag.data
		             ? tfev_tag_writer_open(importer->run_writer, value->tag, TFEV_SCALAR, tag_writer, err)
		             : tag_writer_of_column(importer, value->heading, tag_writer, err));
	}
	return TFEV_OK;
}

static enum tfev_status write_row(void *context, const struct tfev_observation *row, struct tfev_error *err)
{
	struct importer *importer = context;
	double time = importer->table.text.stream.seekable ? importer->time : tfev_writer_time(importer->writer);
	int64_t step = row->step.value;

	TFEV_TRY(open_tag_writers(importer, row, err));
	if (!row->step.given && importer->table.tag) {
		TFEV_TRY(tfev_tag_writer_next_step(importer->tag_writers.items[0], &step, err));
	} else if (!row->step.given) {
		if (!importer->first_step->known)
			TFEV_TRY(find_first_step(importer, err));
		TFEV_TRY(tfev_step_advance(importer->first_step->step, row->index, &step, err));
	}
	for (size_t i = 0; i < row->values.count; i++)
		TFEV_TRY(tfev_tag_writer_scalar(importer->tag_writers.items[i], step, tfev_number_or(row->time, time),
		                                row->values.items[i].value, err));
	return TFEV_OK;
}

static enum tfev_status refuse_nothing(const struct importer *importer, struct tfev_error *err)
{
	const struct tfev_table *table = &importer->table;
	const struct tfev_words *keys = &table->options->keys;
	struct tfev_nearest nearest = {.typed = tfev_str(keys->count ? keys->items[0] : "")};
	bool has_numbers = false;

	for (size_t i = 0; i < table->headings.count; i++)
		has_numbers |= tfev_heading_at(table, i)->evidence.numbers > 0;
	if (table->options->may_grow && !(keys->count && has_numbers)) {
		tfev_note(table->env, "%s: there are no numbers yet", table->name);
		return TFEV_OK;
	}
	for (size_t i = 0; i < table->headings.count && keys->count; i++)
		tfev_nearest_offer(&nearest, tfev_heading_at(table, i)->name);
	return tfev_fail(err, TFEV_INVALID, "%s: there are no numbers to import%s%s", table->name,
	                 keys->count             ? " that --key selects"
	                 : table->headings.count ? "; --dry-run shows how the columns were read"
	                                         : "",
	                 nearest.hint);
}

/* Where the columns are the tags. */
static enum tfev_status warn_of_unmatched_keys(const struct tfev_table *table, struct tfev_error *err)
{
	if (table->tag || table->form == TFEV_JSON_DOCUMENT || table->holds_events || table->options->may_grow)
		return TFEV_OK;

	struct tfev_tag_hints *hints = tfev_tag_hints_new(&table->options->keys, &table->options->excludes);

	if (!hints)
		return tfev_no_memory(err);
	for (size_t i = 0; i < table->headings.count; i++)
		tfev_tag_hints_see(hints, tfev_heading_at(table, i)->name, TFEV_SCALAR, true);
	tfev_tag_hints_report(hints, table->env);
	free(hints);
	return TFEV_OK;
}

static enum tfev_status import_table(struct importer *importer, const struct tfev_import_options *options,
                                     struct tfev_error *err)
{
	struct tfev_writer *writer = importer->writer;
	struct tfev_table *table = &importer->table;
	struct tfev_live live = {.writer = writer, .source = &table->text.stream};
	uint64_t before = writer->points_written + writer->points_skipped;

	if (!table->holds_events) {
		TFEV_TRY(tfev_table_plan(table,
		                         (writer->options->step.given ? TFEV_PLAN_NO_STEP : 0U) |
		                             (writer->options->time.given ? TFEV_PLAN_NO_TIME : 0U),
		                         err));
		if (table->is_premature) {
			tfev_note(table->env, "%s: one row does not yet show what the columns are; it waits for a second",
			          table->name);
			return TFEV_OK;
		}
		if (!options->plan && table->headings.count)
			tfev_plan_remark(table);
	}

	table->text.before_read = tfev_live_pause;
	table->text.context = &live;
	table->text.retains = false;

	enum tfev_status status =
		tfev_live_end(&live, table->holds_events ? tfev_import_events(writer, table, err)
	                                             : tfev_table_read(table, write_row, importer, err));

	table->text.context = NULL;
	if (options->plan && !table->holds_events)
		tfev_plan_describe(table, options->plan);
	if (status == TFEV_OK && !table->holds_events &&
	    writer->points_written + writer->points_skipped == before)
		return refuse_nothing(importer, err);
	return status == TFEV_OK ? warn_of_unmatched_keys(table, err) : status;
}

static enum tfev_status import_text(struct tfev_writer *writer, struct tfev_stream *source,
                                    const struct tfev_import_options *options, struct tfev_error *err)
{
	struct importer importer = {.writer = writer, .time = tfev_writer_time(writer)};
	struct tfev_text text;
	enum tfev_status status = tfev_text_adopt(&text, source, err);

	if (status == TFEV_OK)
		status = tfev_table_open(&importer.table, &text, &options->table, writer->env, err);
	if (status == TFEV_OK)
		status = import_table(&importer, options, err);
	tfev_text_close(&text);
	tfev_table_close(&importer.table);
	tfev_buf_free(&importer.run);
	tfev_map_free(&importer.first_steps);
	free(importer.tag_writers.items);
	return status;
}

static enum tfev_status import_file(struct tfev_writer *writer, const char *path,
                                    const struct tfev_import_options *options, struct tfev_error *err)
{
	enum tfev_input_format format = options->table.format;
	struct tfev_stream source;
	bool is_binary = format == TFEV_INPUT_NPZ;
	enum tfev_status status = tfev_stream_open(&source, path, err);

	if (status == TFEV_OK && format == TFEV_INPUT_ANY)
		status = tfev_stream_holds_arrays(&source, &is_binary, err);
	if (status == TFEV_OK)
		status = is_binary ? tfev_import_arrays(writer, &source, &options->table, err)
		                   : import_text(writer, &source, options, err);
	tfev_stream_close(&source);
	return status;
}

enum tfev_status tfev_import(struct tfev_writer *writer, const struct tfev_words *paths,
                             const struct tfev_import_options *options, struct tfev_error *err)
{
	const char *step_column = options->table.step_column;

	if (writer->options->step.given && step_column && strcmp(step_column, "none") != 0)
		return tfev_fail(err, TFEV_USAGE, "give either --step or --step-col");
	for (size_t i = 0; i < paths->count; i++)
		TFEV_TRY(import_file(writer, paths->items[i], options, err));
	if (writer->options->new_only && writer->points_skipped)
		tfev_note(writer->env, "added %" PRIu64 " new point%s; %" PRIu64 " were not new",
		          writer->points_written, tfev_plural(writer->points_written), writer->points_skipped);
	return TFEV_OK;
}
