#include "rewrite/emit.h"

#include "event/encode.h"
#include "event/wire.h"

static struct tfev_spool *spool_of(struct tfev_emitter *emitter)
{
	return emitter->options->in_place ? &emitter->in_place->spool : &emitter->output->spool;
}

/* In place, a file is replaced only if this was called for it. */
static void mark_changed(const struct tfev_result_file *file)
{
	if (file && file->replacement)
		file->replacement->differs = true;
}

static enum tfev_status write_version(struct tfev_emitter *emitter, struct tfev_result_file *file,
                                      struct tfev_error *err)
{
	struct tfev_buf version = {0};

	tfev_encode_version_record(&version, emitter->last_time);
	file->has_version = true;

	enum tfev_status status =
		version.failed ? tfev_no_memory(err)
					   : tfev_spool_write(spool_of(emitter), file->spooled, tfev_buf_str(&version), err);

	tfev_buf_free(&version);
	return status;
}

/* Without a version event first, TensorBoard's Python reader purges by another rule. */
static TFEV_INLINE enum tfev_status write_record(struct tfev_emitter *emitter, struct tfev_result_file *file,
                                                 struct tfev_str record, struct tfev_error *err)
{
	if (!file->has_version)
		TFEV_TRY(write_version(emitter, file, err));
	return tfev_spool_write(spool_of(emitter), file->spooled, record, err);
}

static enum tfev_status open_file(struct tfev_emitter *emitter, struct tfev_str directory,
                                  struct tfev_result_file **file, struct tfev_error *err)
{
	*file = tfev_map_put(&emitter->files, directory, sizeof **file);
	if (!*file)
		return tfev_no_memory(err);
	if ((*file)->spooled)
		return TFEV_OK;

	emitter->scratch.size = 0;
	tfev_buf_add(&emitter->scratch, directory);
	tfev_buf_byte(&emitter->scratch, '/');
	tfev_buf_add(&emitter->scratch, emitter->run_name);
	TFEV_TRY(tfev_buf_status(&emitter->scratch, err));
	return tfev_output_run(emitter->output, tfev_buf_str(&emitter->scratch), &(*file)->spooled, err);
}

static enum tfev_status find_file(struct tfev_emitter *emitter, struct tfev_result_series *series,
                                  enum tfev_kind kind, struct tfev_result_file **file, struct tfev_error *err)
{
	struct tfev_str directory = tfev_str(tfev_kind_names[kind]);

	*file = tfev_splits_series(emitter->options) ? (series ? series->file : NULL) : emitter->file;
	if (*file)
		return TFEV_OK;

	/* The parts of a mesh are shown only together. */
	if (series && emitter->options->split == TFEV_SPLIT_BY_TAG)
		directory = series->mesh_name.size ? series->mesh_name : series->tag;
	if (emitter->options->split == TFEV_SPLIT_BY_TAG)
		TFEV_TRY(tfev_file_name_for(&emitter->split_names, directory, &directory, err));
	TFEV_TRY(open_file(emitter, directory, file, err));
	if (series)
		series->file = *file;
	return TFEV_OK;
}

static double wall_time_for(struct tfev_emitter *emitter, const struct tfev_item *item)
{
	if (isfinite(item->wall_time)) {
		emitter->last_time = emitter->options->shift_time.given
		                         ? item->wall_time + emitter->options->shift_time.value
		                         : item->wall_time;
		return emitter->last_time;
	}
	return emitter->options->job == TFEV_REPAIR ? emitter->last_time : item->wall_time;
}

/* Writes what has been kept of the record so far. */
static TFEV_INLINE enum tfev_status end_record(struct tfev_emitter *emitter, const struct tfev_item *item,
                                               int64_t step, struct tfev_error *err)
{
	double wall_time = wall_time_for(emitter, item);
	struct tfev_str record;

	emitter->counts->times_mended += item->ends_record && !isfinite(item->wall_time) && isfinite(wall_time);
	TFEV_TRY(tfev_splice_end(&emitter->splice, item, step, wall_time, &record, err));
	if (record.data != item->record.data || record.size == 0)
		mark_changed(emitter->file);
	if (record.size == 0)
		return TFEV_OK;
	emitter->splice_file->has_version |= item->form == TFEV_FORM_VERSION;
	emitter->splice_file->has_content |= item->form != TFEV_FORM_VERSION;
	return write_record(emitter, emitter->splice_file, record, err);
}

enum tfev_status tfev_emit_record(struct tfev_emitter *emitter, struct tfev_result_series *series,
                                  struct tfev_str record, struct tfev_error *err)
{
	struct tfev_result_file *file;

	TFEV_TRY(find_file(emitter, series, series->kind, &file, err));
	mark_changed(file);
	file->has_content = true;
	return write_record(emitter, file, record, err);
}

enum tfev_status tfev_emit_point(struct tfev_emitter *emitter, const struct tfev_point *point,
                                 const struct tfev_series_target *target, int64_t step,
                                 struct tfev_error *err)
{
	const struct tfev_item *item = point->item;
	struct tfev_result_series *series = target->series;
	struct tfev_result_file *file = emitter->file;
	struct tfev_str metadata = {0};

	if (!file)
		TFEV_TRY(find_file(emitter, series, point->series->kind, &file, err));

	/* When the values of an event go to different files, each stretch of them becomes an event. */
	if (file != emitter->splice_file && emitter->splice.keeps_any) {
		tfev_splice_drop(&emitter->splice, item);
		TFEV_TRY(end_record(emitter, item, step, err));
		tfev_splice_drop(&emitter->splice, item);
	}
	emitter->splice_file = file;

	if (series)
		metadata = tfev_saved_metadata_take(&series->saved, item->has_metadata);
	if (series && tfev_names_tags(series))
		TFEV_TRY(tfev_follow_renames(emitter->result, point, &metadata, err));
	tfev_splice_keep(&emitter->splice, item, target->new_tag, metadata);
	return item->ends_record ? end_record(emitter, item, step, err) : TFEV_OK;
}

enum tfev_status tfev_emit_nothing(struct tfev_emitter *emitter, const struct tfev_point *point,
                                   const struct tfev_series_target *target, int64_t step,
                                   struct tfev_error *err)
{
	if (target->series) {
		tfev_saved_metadata_save(&target->series->saved, point->item);
		TFEV_TRY(tfev_buf_status(&target->series->saved.metadata, err));
	}
	tfev_splice_drop(&emitter->splice, point->item);
	return point->item->ends_record ? end_record(emitter, point->item, step, err) : TFEV_OK;
}

enum tfev_status tfev_emit_encode_alone(struct tfev_emitter *emitter, const struct tfev_point *point,
                                        const struct tfev_series_target *target, int64_t step,
                                        struct tfev_buf *record, struct tfev_error *err)
{
	const struct tfev_item *item = point->item;
	struct tfev_result_series *series = target->series;

	/* A copy: until a point is written, any waiting one may turn out first, so each carries the metadata. */
	struct tfev_saved_metadata saved = series->saved;
	struct tfev_str metadata = tfev_saved_metadata_take(&saved, item->has_metadata);

	if (tfev_names_tags(series))
		TFEV_TRY(tfev_follow_renames(emitter->result, point, &metadata, err));
	emitter->scratch.size = 0;
	tfev_encode_changed_value(&emitter->scratch, item->content, target->new_tag, metadata);
	tfev_encode_changed_record(record, item->record, step, wall_time_for(emitter, item),
	                           tfev_buf_str(&emitter->scratch));
	TFEV_TRY(tfev_buf_status(&emitter->scratch, err));
	TFEV_TRY(tfev_buf_status(record, err));
	return tfev_emit_nothing(emitter, point, target, step, err);
}

static enum tfev_status end_file(struct tfev_emitter *emitter, struct tfev_result_file *file,
                                 struct tfev_error *err)
{
	if (!file->has_version)
		TFEV_TRY(write_version(emitter, file, err));
	emitter->counts->bytes_written += file->spooled->size;
	if (!file->replacement || file->replacement->differs)
		return tfev_spool_finish(spool_of(emitter), file->spooled, err);
	tfev_spool_abandon(spool_of(emitter), file->spooled);
	return TFEV_OK;
}

enum tfev_status tfev_emit_into(struct tfev_emitter *emitter, const struct tfev_file *original,
                                struct tfev_error *err)
{
	struct tfev_replacement *replacement;

	/* Derived points go to the end of the run's last file, which comes just before theirs. */
	if (original->is_derived) {
		TFEV_TRY(tfev_emit_into(emitter, original - 1, err));
		mark_changed(emitter->file);
		return TFEV_OK;
	}
	if (emitter->file && emitter->file->replacement->original == original)
		return TFEV_OK;
	if (emitter->file) {
		emitter->file->replacement->is_needless = !emitter->file->has_content;
		TFEV_TRY(end_file(emitter, emitter->file, err));
	}
	TFEV_TRY(tfev_in_place_add(emitter->in_place, original, &replacement, err));
	emitter->file = tfev_map_put(&emitter->files, TFEV_STR(""), sizeof *emitter->file);
	if (!emitter->file)
		return tfev_no_memory(err);
	*emitter->file = (struct tfev_result_file){
		.spooled = replacement->file, .replacement = replacement, .has_version = true};
	return TFEV_OK;
}

enum tfev_status tfev_emit_begin_run(struct tfev_emitter *emitter, struct tfev_str name, double start_time,
                                     struct tfev_error *err)
{
	emitter->file = emitter->splice_file = NULL;
	emitter->run_name = name;
	emitter->last_time = start_time;
	return tfev_splits_series(emitter->options) || emitter->options->in_place
	           ? TFEV_OK
	           : open_file(emitter, TFEV_STR(""), &emitter->file, err);
}

enum tfev_status tfev_emit_end_run(struct tfev_emitter *emitter, struct tfev_error *err)
{
	for (size_t i = 0; i < emitter->files.count; i++)
		TFEV_TRY(end_file(emitter, emitter->files.items[i].value, err));
	emitter->counts->runs += tfev_splits_series(emitter->options) ? emitter->files.count : 1;
	tfev_map_free(&emitter->files);
	return TFEV_OK;
}

void tfev_emitter_free(struct tfev_emitter *emitter)
{
	tfev_map_free(&emitter->files);
	tfev_splice_free(&emitter->splice);
	tfev_file_names_free(&emitter->split_names);
	tfev_buf_free(&emitter->scratch);
}
