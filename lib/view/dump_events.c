/* A JSON object for each event, less the values that are not selected. */
#include "event/json.h"
#include "view/dump.h"
#include "write/splice.h"

struct dumper {
	struct tfev_sink *out;
	struct tfev_splice splice;
};

static enum tfev_status write_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct dumper *dumper = context;
	struct tfev_saved_metadata *saved = point->series->state;
	const struct tfev_item *item = point->item;
	struct tfev_str record;

	if (tfev_is_kept(point->fate)) {
		bool is_renamed = point->run->is_folded && tfev_item_is_value(item) &&
		                  !tfev_str_equal(item->tag, point->series->tag);

		tfev_splice_keep(&dumper->splice, item, is_renamed ? point->series->tag : (struct tfev_str){0},
		                 tfev_saved_metadata_take(saved, item->has_metadata));
	} else {
		tfev_saved_metadata_save(saved, item);
		tfev_splice_drop(&dumper->splice, item);
	}
	TFEV_TRY(tfev_buf_status(&saved->metadata, err));
	if (!item->ends_record)
		return TFEV_OK;

	TFEV_TRY(tfev_splice_end(&dumper->splice, item, item->step, item->wall_time, &record, err));
	if (record.size == 0)
		return TFEV_OK;
	TFEV_TRY(
		tfev_point_locate(point, tfev_event_to_json(&dumper->out->buf, point->run->name, record, err), err));
	tfev_buf_byte(&dumper->out->buf, '\n');
	return tfev_sink_drain(dumper->out, err);
}

static void release_saved_metadata(void *state)
{
	tfev_buf_free(&((struct tfev_saved_metadata *)state)->metadata);
}

static enum tfev_status show_events_so_far(void *context, struct tfev_error *err)
{
	struct dumper *dumper = context;

	TFEV_TRY(tfev_sink_flush(dumper->out, err));
	return tfev_dump_end_if_unread(dumper->out);
}

enum tfev_status tfev_dump_events(const struct tfev_dump_options *options, struct tfev_sink *out,
                                  struct tfev_env *env, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.point = write_point,
	                                            .state_size = sizeof(struct tfev_saved_metadata),
	                                            .release = release_saved_metadata,
	                                            .sees_unselected = true};
	struct dumper dumper = {.out = out};
	struct tfev_scan scan = {.kinds = tfev_query_kinds(&options->query, TFEV_ALL_KINDS),
	                         .visitor = &visitor,
	                         .context = &dumper,
	                         .env = env,
	                         .copies_records = true};
	enum tfev_status status = tfev_dump_scan(options, &scan, NULL, show_events_so_far, err);

	tfev_splice_free(&dumper.splice);
	return status;
}
