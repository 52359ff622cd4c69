/* The consumer that writes: a run's handle is its run writer, and a series' handle its tag writer. */
#include "ingest/import.h"

#include <inttypes.h>

#include "ingest/hparams.h"
#include "ingest/live.h"
#include "read/point.h"
#include "table/steps.h"
#include "write/splice.h"
#include "write/tag_writer.h"

struct importer {
	struct tfev_live live; /* First, since the consumer's context also serves tfev_live_pause. */
	struct tfev_writer *writer;
	const struct tfev_source *source;
	double start_time;
	TFEV_VEC(size_t) new_in_row; /* Under new_only, the indexes of the series whose point in a row is new. */

	/* For whole events. */
	struct tfev_items items;
	struct tfev_splice splice;
	struct tfev_buf tag;
};

static enum tfev_status open_run(void *context, struct tfev_str name, void **run, struct tfev_error *err)
{
	struct tfev_run_writer *run_writer;

	TFEV_TRY(tfev_run_writer_open(((struct importer *)context)->writer, name, &run_writer, err));
	*run = run_writer;
	return TFEV_OK;
}

static enum tfev_status open_series(void *context, void *run, struct tfev_str tag, enum tfev_kind kind,
                                    void **series, struct tfev_error *err)
{
	struct tfev_tag_writer *tag_writer;

	TFEV_TRY(tfev_tag_writer_open(run, tag, kind, &tag_writer, err));
	*series = tag_writer;
	return TFEV_OK;
}

static enum tfev_status next_step(void *context, void *const *series, size_t count, int64_t *step,
                                  struct tfev_error *err)
{
	struct tfev_writer *writer = ((struct importer *)context)->writer;
	struct tfev_step_finder finder = {0};

	writer->input.counts_steps = true;
	for (size_t i = 0; i < count; i++) {
		const struct tfev_tag_writer *tag_writer = series[i];

		TFEV_TRY(tfev_run_writer_resume(tag_writer->run, err));
		tfev_step_follow(&finder, tag_writer);
	}
	return tfev_step_choose(writer, &finder, step, err);
}

/* Points without a time get that of their arrival if they are live, and otherwise all the same one. */
static double time_or_default(const struct importer *importer, double time)
{
	if (!isnan(time))
		return time;
	return importer->source->is_live ? tfev_writer_time(importer->writer) : importer->start_time;
}

static double value_at(const struct tfev_block *block, size_t series_index, size_t row)
{
	return tfev_number_real(tfev_block_batch(block, series_index).values[row]);
}

/* A rotated file counts its rows from 0 again. They go after the run's, or TensorBoard would hide those. */
static enum tfev_status move_past_last_step(const struct tfev_tag_writer *tag_writer, int64_t *step,
                                            struct tfev_error *err)
{
	struct tfev_optional_integer last = tfev_tag_writer_last_step(tag_writer);

	return last.given && *step <= last.value ? tfev_step_advance(last.value, 1, step, err) : TFEV_OK;
}

static enum tfev_status add_new_of_row(struct importer *importer, const struct tfev_block *block, size_t row,
                                       struct tfev_error *err)
{
	double time = block->rows.times[row];
	int64_t step = block->rows.steps[row];
	struct tfev_offer offer = {.step = step, .time = {!isnan(time), time}, .value.given = true};

	importer->new_in_row.count = 0;
	for (size_t i = 0; i < block->series_count; i++) {
		offer.value.value = value_at(block, i, row);
		if (!tfev_tag_writer_wants(block->series[i], &offer))
			continue;
		TFEV_TRY(TFEV_APPEND(importer->new_in_row, i, err));
		if (offer.time.given && importer->writer->input.counts_steps)
			TFEV_TRY(move_past_last_step(block->series[i], &step, err));
	}

	time = time_or_default(importer, time);
	for (size_t i = 0; i < importer->new_in_row.count; i++) {
		size_t index = importer->new_in_row.items[i];

		TFEV_TRY(
			tfev_tag_writer_add_scalar(block->series[index], step, time, value_at(block, index, row), err));
	}
	return TFEV_OK;
}

static enum tfev_status add_row(const struct importer *importer, const struct tfev_block *block, size_t row,
                                struct tfev_error *err)
{
	double time = time_or_default(importer, block->rows.times[row]);

	return tfev_tag_writers_add_row(block->series, block->series_count, block->rows.steps[row], time,
	                                block->rows.values + row, block->rows.count, err);
}

static enum tfev_status add_block(void *context, const struct tfev_block *block, struct tfev_error *err)
{
	struct importer *importer = context;

	for (size_t row = 0; row < block->rows.count; row++)
		TFEV_TRY(importer->writer->options->new_only ? add_new_of_row(importer, block, row, err)
		                                             : add_row(importer, block, row, err));
	return TFEV_OK;
}

static enum tfev_status add_histogram(void *context, void *series, int64_t step, double time,
                                      const struct tfev_histogram *histogram, struct tfev_error *err)
{
	struct tfev_tag_writer *tag_writer = series;

	if (!tfev_tag_writer_wants(tag_writer, &(struct tfev_offer){.step = step, .time = {!isnan(time), time}}))
		return TFEV_OK;
	if (!isnan(time) && tag_writer->run->writer->options->new_only &&
	    tag_writer->run->writer->input.counts_steps)
		TFEV_TRY(move_past_last_step(tag_writer, &step, err));
	TFEV_TRY(tfev_tag_writer_add_value(tag_writer, step, time_or_default(context, time), NAN, err));
	tfev_encode_histogram(&tag_writer->run->values, tag_writer->tag, histogram);
	return TFEV_OK;
}

static enum tfev_status add_hparams(void *context, void *run, const struct tfev_map *hparams, double time,
                                    struct tfev_error *err)
{
	return tfev_run_writer_add_hparams(run, hparams, time_or_default(context, time), err);
}

static enum tfev_status add_damage(void *context, void *run, const struct tfev_source_damage *damage,
                                   struct tfev_error *err)
{
	const struct tfev_writer *writer = ((struct importer *)context)->writer;

	/* The next import will get the rest of a live file. */
	if (!(damage->damage.unfinished && writer->options->new_only))
		tfev_remark_damage(writer->env, &(struct tfev_file){.path = damage->path}, &damage->damage);
	return TFEV_OK;
}

/* A tensor without metadata is of the kind that its tag began as. */
static enum tfev_kind kind_of(struct importer *importer, const struct tfev_run_writer *run_writer,
                              const struct tfev_item *item)
{
	struct tfev_buf *tag = &importer->tag;

	tag->size = 0;
	tfev_buf_text(tag, importer->writer->options->prefix);
	tfev_buf_add(tag, item->tag);

	const struct tfev_tag_writer *tag_writer = tfev_map_find(&run_writer->tag_writers, tfev_buf_str(tag));
	const struct tfev_tag_history *known =
		tag_writer ? &tag_writer->before : tfev_map_find(&run_writer->index.tags, tfev_buf_str(tag));

	return tfev_kind_of(item, known ? known->kind : TFEV_TENSOR);
}

static enum tfev_status offer_item(struct tfev_tag_writer *tag_writer, const struct tfev_item *item,
                                   bool *is_new, struct tfev_error *err)
{
	bool is_scalar = tag_writer->added.kind == TFEV_SCALAR;
	double value = is_scalar ? tfev_number_real(item->number) : NAN;
	struct tfev_offer offer = {item->step, {true, item->wall_time}, {is_scalar, value}};

	*is_new = tfev_tag_writer_wants(tag_writer, &offer);
	return *is_new ? tfev_tag_writer_add_value(tag_writer, item->step, item->wall_time, value, err) : TFEV_OK;
}

static enum tfev_status keep_or_drop(struct importer *importer, struct tfev_run_writer *run_writer,
                                     const struct tfev_item *item, struct tfev_error *err)
{
	struct tfev_str same = {0};
	struct tfev_tag_writer *tag_writer = NULL;
	bool is_new = false;

	if (item->form == TFEV_FORM_INVALID)
		return tfev_fail(err, TFEV_INVALID, "%.*s", TFEV_FMT(item->tag));
	if (tfev_item_is_value(item) && tfev_table_wants(&importer->source->options->table, item->tag)) {
		TFEV_TRY(tfev_tag_writer_open(run_writer, item->tag, kind_of(importer, run_writer, item), &tag_writer,
		                              err));
		TFEV_TRY(offer_item(tag_writer, item, &is_new, err));
	}

	/* Other events have no step to go by, so under new_only just an empty run takes them. */
	if (is_new)
		tfev_splice_keep(&importer->splice, item,
		                 tag_writer->tag.size == item->tag.size ? same : tag_writer->tag, same);
	else if (!tfev_item_is_value(item) &&
	         !(importer->writer->options->new_only && run_writer->index.tags.count))
		tfev_splice_keep(&importer->splice, item, same, same);
	else
		tfev_splice_drop(&importer->splice, item);
	return tfev_buf_status(&importer->tag, err);
}

static enum tfev_status add_record(void *context, void *run, struct tfev_str record, struct tfev_error *err)
{
	struct importer *importer = context;
	const struct tfev_write_options *options = importer->writer->options;
	struct tfev_run_writer *run_writer = run;
	struct tfev_items *items = &importer->items;

	if (options->step.given || options->time.given || options->ema.given ||
	    importer->source->options->table.name)
		return tfev_fail(err, TFEV_USAGE,
		                 "%s: events are imported as they are, so --step, --time, --name and --ema do not "
		                 "apply; see `tfev edit`",
		                 importer->source->name);

	TFEV_TRY(tfev_items_decode(items, record, err));
	for (size_t i = 0; i < items->count; i++)
		TFEV_TRY(keep_or_drop(importer, run_writer, &items->items[i], err));
	TFEV_TRY(tfev_splice_end(&importer->splice, &TFEV_LAST(*items), items->items->step,
	                         items->items->wall_time, &record, err));
	if (record.size && items->items->form == TFEV_FORM_VERSION && tfev_stage_is_empty(&run_writer->stage))
		run_writer->stage.brings_version = true;
	return record.size ? tfev_run_writer_add_record(run_writer, record, err) : TFEV_OK;
}

static enum tfev_status refuse_table_options(const struct tfev_source *source, struct tfev_error *err)
{
	const struct tfev_table_options *table = &source->options->table;

	if (table->step_is_given || table->time_is_given || table->name || table->step_column ||
	    table->time_column || table->run_column || table->columns)
		return tfev_fail(err, TFEV_USAGE,
		                 "%s: %s runs have their own names, steps and times, so the options for those do not "
		                 "apply; see `tfev edit`",
		                 source->name, source->format->tracker.title);
	return TFEV_OK;
}

enum tfev_status tfev_import_source(struct tfev_writer *writer, struct tfev_source *source,
                                    struct tfev_error *err)
{
	struct importer importer = {
		.live.writer = writer, .writer = writer, .source = source, .start_time = tfev_writer_time(writer)};
	const struct tfev_consumer consumer = {
		.context = &importer,
		.open_run = open_run,
		.open_series = open_series,
		.next_step = next_step,
		.add_block = add_block,
		.add_histogram = add_histogram,
		.add_hparams = add_hparams,
		.add_record = add_record,
		.add_damage = add_damage,
		.before_read = tfev_live_pause,
	};

	if (source->format->family == TFEV_FAMILY_TRACKER)
		TFEV_TRY(refuse_table_options(source, err));
	tfev_writer_begin_input(writer, source->name);
	if (source->format->family == TFEV_FAMILY_TEXT)
		TFEV_TRY(tfev_writer_load_decisions(writer, !source->is_live, &source->decisions, err));

	enum tfev_status status = tfev_source_read(source, &consumer, err);

	if (status == TFEV_OK && source->format->family == TFEV_FAMILY_TRACKER && writer->runs.count == 0)
		tfev_remark(writer->env, TFEV_WARNING, "%s: no %s run, or only deleted ones", source->name,
		            source->format->tracker.title);
	free(importer.new_in_row.items);
	tfev_items_free(&importer.items);
	tfev_splice_free(&importer.splice);
	tfev_buf_free(&importer.tag);
	return source->is_live ? tfev_live_end(writer, status) : status;
}

static enum tfev_status import_tracker(void *writer, struct tfev_source *source, struct tfev_error *err)
{
	return tfev_import_source(writer, source, err);
}

static enum tfev_status import_path(struct tfev_writer *writer, const char *path,
                                    const struct tfev_source_options *options, struct tfev_error *err)
{
	struct tfev_source source;
	enum tfev_status status =
		tfev_each_tracker_source(path, options, import_tracker, writer, writer->env, err);

	if (status != TFEV_END)
		return status;
	status = tfev_source_open(&source, path, options, writer->env, err);
	if (status == TFEV_OK)
		status = tfev_import_source(writer, &source, err);
	tfev_source_close(&source);
	return status;
}

enum tfev_status tfev_import(struct tfev_writer *writer, const struct tfev_words *paths,
                             const struct tfev_source_options *options, struct tfev_error *err)
{
	if (options->table.step_is_given && tfev_names_column(options->table.step_column))
		return tfev_fail(err, TFEV_USAGE, "give either --step or --step-col");
	for (size_t i = 0; i < paths->count; i++)
		TFEV_TRY(import_path(writer, paths->items[i], options, err));
	if (writer->options->new_only && writer->points_skipped)
		tfev_note(writer->env, "added %" PRIu64 " new point%s; %" PRIu64 " were not new",
		          writer->points_written, tfev_plural(writer->points_written), writer->points_skipped);
	return TFEV_OK;
}
