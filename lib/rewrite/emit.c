/* Turns the points that are kept back into records, and sends each to its file. */
#include "event/encode.h"
#include "event/wire.h"
#include "rewrite/engine.h"

static struct tfev_spool *spool_of(struct tfev_engine *engine)
{
	return engine->options->in_place ? &engine->in_place.spool : &engine->output.spool;
}

/* In place, a file is replaced only if this was called for it. */
static void mark_changed(const struct tfev_part *part)
{
	if (part && part->replacement)
		part->replacement->differs = true;
}

static enum tfev_status write_version(struct tfev_engine *engine, struct tfev_part *part,
                                      struct tfev_error *err)
{
	struct tfev_buf version = {0};

	tfev_encode_version_record(&version, engine->last_time);
	part->has_version = true;

	enum tfev_status status =
		version.failed ? tfev_no_memory(err)
					   : tfev_spool_write(spool_of(engine), part->file, tfev_buf_str(&version), err);

	tfev_buf_free(&version);
	return status;
}

/* Without a version event first, TensorBoard's Python reader purges by another rule. */
static enum tfev_status write_record(struct tfev_engine *engine, struct tfev_part *part,
                                     struct tfev_str record, struct tfev_error *err)
{
	if (!part->has_version)
		TFEV_TRY(write_version(engine, part, err));
	return tfev_spool_write(spool_of(engine), part->file, record, err);
}

static enum tfev_status open_part(struct tfev_engine *engine, struct tfev_str directory,
                                  struct tfev_part **part, struct tfev_error *err)
{
	*part = tfev_map_put(&engine->parts, directory, sizeof **part);
	if (!*part)
		return tfev_no_memory(err);
	if ((*part)->file)
		return TFEV_OK;

	engine->scratch.size = 0;
	tfev_buf_add(&engine->scratch, directory);
	tfev_buf_byte(&engine->scratch, '/');
	tfev_buf_add(&engine->scratch, engine->name);
	TFEV_TRY(tfev_buf_status(&engine->scratch, err));
	return tfev_output_run(&engine->output, tfev_buf_str(&engine->scratch), &(*part)->file, err);
}

static enum tfev_status find_part(struct tfev_engine *engine, struct tfev_track *track, enum tfev_kind kind,
                                  struct tfev_part **part, struct tfev_error *err)
{
	struct tfev_str directory = tfev_str(tfev_kind_names[kind]);

	*part = engine->options->split ? (track ? track->part : NULL) : engine->part;
	if (*part)
		return TFEV_OK;
	if (engine->options->split == TFEV_SPLIT_BY_TAG)
		TFEV_TRY(tfev_file_name_for(&engine->part_names, track ? track->tag : directory, &directory, err));
	TFEV_TRY(open_part(engine, directory, part, err));
	if (track)
		track->part = *part;
	return TFEV_OK;
}

static double wall_time_for(struct tfev_engine *engine, const struct tfev_item *item)
{
	if (isfinite(item->wall_time)) {
		engine->last_time = engine->options->shift_time.given
		                        ? item->wall_time + engine->options->shift_time.value
		                        : item->wall_time;
		return engine->last_time;
	}
	return engine->options->job == TFEV_REPAIR ? engine->last_time : item->wall_time;
}

/* Writes what has been kept of the record so far. */
static TFEV_INLINE enum tfev_status end_record(struct tfev_engine *engine, const struct tfev_item *item,
                                               int64_t step, struct tfev_error *err)
{
	double wall_time = wall_time_for(engine, item);
	struct tfev_str record;

	engine->counts.times_mended += item->ends_record && !isfinite(item->wall_time) && isfinite(wall_time);
	TFEV_TRY(tfev_splice_end(&engine->splice, item, step, wall_time, &record, err));
	if (record.data != item->record.data || record.size == 0)
		mark_changed(engine->part);
	if (record.size == 0)
		return TFEV_OK;
	engine->splice_part->has_version |= item->form == TFEV_FORM_VERSION;
	return write_record(engine, engine->splice_part, record, err);
}

enum tfev_status tfev_emit_record(struct tfev_engine *engine, struct tfev_track *track,
                                  struct tfev_str record, struct tfev_error *err)
{
	struct tfev_part *part;

	TFEV_TRY(find_part(engine, track, track->kind, &part, err));
	mark_changed(part);
	return write_record(engine, part, record, err);
}

enum tfev_status tfev_emit_point(struct tfev_engine *engine, const struct tfev_point *point,
                                 const struct tfev_route *route, int64_t step, struct tfev_error *err)
{
	const struct tfev_item *item = point->item;
	struct tfev_track *track = route->track;
	struct tfev_part *part = engine->part;
	struct tfev_str metadata = {0};

	if (!part)
		TFEV_TRY(find_part(engine, track, point->series->kind, &part, err));

	/* When the values of an event go to different files, each stretch of them becomes an event. */
	if (part != engine->splice_part && engine->splice.keeps_any) {
		tfev_splice_drop(&engine->splice, item);
		TFEV_TRY(end_record(engine, item, step, err));
		tfev_splice_drop(&engine->splice, item);
	}
	engine->splice_part = part;

	if (track)
		metadata = tfev_saved_metadata_take(&track->saved, item->has_metadata);
	tfev_splice_keep(&engine->splice, item, route->new_tag, metadata);
	return item->ends_record ? end_record(engine, item, step, err) : TFEV_OK;
}

enum tfev_status tfev_emit_nothing(struct tfev_engine *engine, const struct tfev_point *point,
                                   const struct tfev_route *route, int64_t step, struct tfev_error *err)
{
	if (route->track) {
		tfev_saved_metadata_save(&route->track->saved, point->item);
		TFEV_TRY(tfev_buf_status(&route->track->saved.metadata, err));
	}
	tfev_splice_drop(&engine->splice, point->item);
	return point->item->ends_record ? end_record(engine, point->item, step, err) : TFEV_OK;
}

enum tfev_status tfev_emit_encode_alone(struct tfev_engine *engine, const struct tfev_point *point,
                                        const struct tfev_route *route, int64_t step, struct tfev_buf *record,
                                        struct tfev_error *err)
{
	const struct tfev_item *item = point->item;
	struct tfev_track *track = route->track;

	/* A copy: until a point is written, any waiting one may turn out first, so each carries the metadata. */
	struct tfev_saved_metadata saved = track->saved;

	engine->scratch.size = 0;
	tfev_encode_changed_value(&engine->scratch, item->content, route->new_tag,
	                          tfev_saved_metadata_take(&saved, item->has_metadata));
	tfev_encode_changed_record(record, item->record, step, wall_time_for(engine, item),
	                           tfev_buf_str(&engine->scratch));
	TFEV_TRY(tfev_buf_status(&engine->scratch, err));
	TFEV_TRY(tfev_buf_status(record, err));
	return tfev_emit_nothing(engine, point, route, step, err);
}

enum tfev_status tfev_emit_into(struct tfev_engine *engine, const struct tfev_file *file,
                                struct tfev_error *err)
{
	struct tfev_replacement *replacement;

	if (engine->part && engine->part->replacement->original == file)
		return TFEV_OK;
	TFEV_TRY(tfev_in_place_add(&engine->in_place, file, &replacement, err));
	engine->part = tfev_map_put(&engine->parts, tfev_str(file->path), sizeof *engine->part);
	if (!engine->part)
		return tfev_no_memory(err);
	*engine->part =
		(struct tfev_part){.file = replacement->file, .replacement = replacement, .has_version = true};
	return TFEV_OK;
}

enum tfev_status tfev_emit_begin_run(struct tfev_engine *engine, struct tfev_error *err)
{
	engine->part = engine->splice_part = NULL;
	engine->last_time = engine->inputs->files->changed;
	return engine->options->split || engine->options->in_place
	           ? TFEV_OK
	           : open_part(engine, TFEV_STR(""), &engine->part, err);
}

enum tfev_status tfev_emit_end_run(struct tfev_engine *engine, struct tfev_error *err)
{
	for (size_t i = 0; i < engine->parts.count; i++) {
		struct tfev_part *part = engine->parts.items[i].value;

		if (!part->has_version)
			TFEV_TRY(write_version(engine, part, err));
		if (!part->replacement || part->replacement->differs)
			TFEV_TRY(tfev_spool_finish(spool_of(engine), part->file, err));
		engine->counts.bytes_written += part->file->size;
	}
	return TFEV_OK;
}
