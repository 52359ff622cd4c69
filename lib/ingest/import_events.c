/* Reads back what `dump --format events` wrote. */
#include "event/json.h"
#include "ingest/import.h"
#include "table/observation.h"
#include "write/splice.h"
#include "write/tag_writer.h"

struct importer {
	struct tfev_writer *writer;
	struct tfev_table *table;
	struct tfev_buf run, record;
	struct tfev_items batch;
	struct tfev_splice splice;
};

/* A tensor without metadata is of the kind that its tag began as. */
static enum tfev_kind kind_of(struct importer *importer, const struct tfev_run_writer *run_writer,
                              const struct tfev_item *item)
{
	struct tfev_buf *tag = &importer->run;

	tag->size = 0;
	tfev_buf_text(tag, importer->writer->options->prefix);
	tfev_buf_add(tag, item->tag);

	const struct tfev_tag_writer *tag_writer = tfev_map_find(&run_writer->tag_writers, tfev_buf_str(tag));
	const struct tfev_tag_history *known =
		tag_writer ? &tag_writer->before : tfev_map_find(&run_writer->index.tags, tfev_buf_str(tag));

	return tfev_kind_of(item, known ? known->kind : TFEV_TENSOR);
}

static enum tfev_status account_for(struct importer *importer, struct tfev_run_writer *run_writer,
                                    const struct tfev_item *item, struct tfev_error *err)
{
	struct tfev_str same = {0};
	struct tfev_tag_writer *tag_writer = NULL;
	struct tfev_buf *is_new = NULL;

	if (item->form == TFEV_FORM_INVALID)
		return tfev_fail(err, TFEV_INVALID, "%.*s", TFEV_FMT(item->tag));
	if (tfev_item_is_value(item) && tfev_table_wants(importer->table->options, item->tag)) {
		TFEV_TRY(tfev_tag_writer_open(run_writer, item->tag, kind_of(importer, run_writer, item), &tag_writer,
		                              err));
		TFEV_TRY(tfev_tag_writer_value(tag_writer, item->step, item->wall_time, &is_new, err));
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
	return TFEV_OK;
}

static enum tfev_status write_event(struct importer *importer, const cJSON *event, struct tfev_error *err)
{
	const cJSON *run = cJSON_GetObjectItemCaseSensitive(event, "run");
	struct tfev_items *batch = &importer->batch;
	struct tfev_run_writer *run_writer;
	struct tfev_str record;

	importer->run.size = importer->record.size = 0;
	if (tfev_json_is_string(run))
		tfev_json_add_string(&importer->run, run->valuestring);
	TFEV_TRY(tfev_event_from_json(&importer->record, event, err));
	TFEV_TRY(tfev_items_decode(batch, tfev_buf_str(&importer->record), err));
	TFEV_TRY(tfev_run_writer_open(importer->writer, tfev_buf_str(&importer->run), &run_writer, err));

	for (size_t i = 0; i < batch->count; i++)
		TFEV_TRY(account_for(importer, run_writer, &batch->items[i], err));
	TFEV_TRY(tfev_buf_status(&importer->run, err));
	TFEV_TRY(tfev_splice_end(&importer->splice, &TFEV_LAST(*batch), batch->items->step,
	                         batch->items->wall_time, &record, err));
	if (record.size && batch->items->form == TFEV_FORM_VERSION && tfev_stage_is_empty(&run_writer->stage))
		run_writer->stage.brings_version = true;
	return record.size ? tfev_run_writer_add_record(run_writer, record, err) : TFEV_OK;
}

static enum tfev_status import_row(void *context, const struct tfev_row *row,
                                   const struct tfev_entry *entries, struct tfev_error *err)
{
	struct importer *importer = context;
	cJSON *event;

	if (row->problem || row->unterminated)
		return tfev_table_refuse_row(importer->table, row, err);

	enum tfev_status status = tfev_json_parse(row->source, row->line, &event, err);

	TFEV_TRY(tfev_locate(err, status, "%s", importer->table->name));
	status = tfev_table_locate(importer->table, row->line, NULL, write_event(importer, event, err), err);
	cJSON_Delete(event);
	return status;
}

enum tfev_status tfev_import_events(struct tfev_writer *writer, struct tfev_table *table,
                                    struct tfev_error *err)
{
	const struct tfev_write_options *options = writer->options;
	struct importer importer = {.writer = writer, .table = table};

	if (options->step.given || options->time.given || options->ema.given || table->options->name)
		return tfev_fail(err, TFEV_USAGE,
		                 "%s: events are imported as they are, so --step, --time, --name and --ema do not "
		                 "apply; see `tfev edit`",
		                 table->name);

	enum tfev_status status = tfev_table_each_row(table, import_row, &importer, 1, err);

	tfev_buf_free(&importer.run);
	tfev_buf_free(&importer.record);
	tfev_items_free(&importer.batch);
	tfev_splice_free(&importer.splice);
	return status;
}
