#include "ingest/snapshot_writer.h"

#include "format/media.h"

struct tag_use {
	uint64_t snapshot_number; /* The last snapshot that had the tag. */
	uint64_t snapshot_count;  /* How many snapshots had the tag. */
	struct tfev_optional_integer step;
	const char *file;
	struct tfev_str key; /* Of the array that had the tag. */
};

static void pass_remark(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark)
{
	struct tfev_snapshot_writer *out = TFEV_CONTAINER(env, struct tfev_snapshot_writer, env);

	/* Without memory for it, a note is merely repeated. */
	bool *given = level == TFEV_NOTE && remark->place[0]
	                  ? tfev_map_put(&out->notes_given, tfev_str(remark->cause), sizeof *given)
	                  : NULL;

	if (!given || !*given)
		tfev_remark_send(out->writer->env, level, remark);
	if (given)
		*given = true;
}

static void pass_progress(struct tfev_env *env, uint64_t done, uint64_t total)
{
	tfev_progress(TFEV_CONTAINER(env, struct tfev_snapshot_writer, env)->writer->env, done, total);
}

enum tfev_status tfev_snapshot_writer_open(struct tfev_snapshot_writer *out, struct tfev_writer *writer,
                                           const struct tfev_array_options *options, struct tfev_error *err)
{
	*out = (struct tfev_snapshot_writer){
		.env = {.threads = writer->env->threads, .remark = pass_remark, .progress = pass_progress},
		.writer = writer,
		.reader.step_is_given = writer->options->step.given,
		.reader.leaves_out_copies = !writer->options->step.given,
	};
	return tfev_selector_start(&out->reader.selector, options, &out->env, err);
}

void tfev_snapshot_writer_close(struct tfev_snapshot_writer *out)
{
	tfev_map_free(&out->notes_given);
	tfev_map_free(&out->tag_uses);
	tfev_buf_free(&out->tag);
	free(out->tag_writers.items);
}

void tfev_snapshot_begin(struct tfev_snapshot_writer *out, const struct tfev_snapshot *snapshot)
{
	tfev_writer_begin_input(out->writer, snapshot->archive.name);
	out->snapshot = snapshot;
	out->snapshot_number++;
	out->tag_writers.count = 0;
	out->finder = (struct tfev_step_finder){0};
	out->step = snapshot->step.value;
	out->time = tfev_writer_time(out->writer);
}

/* Within one file, the steps of an array's groups rise; so one that goes back belongs to another array. */
static bool clashes(const struct tag_use *use, const struct tfev_snapshot_writer *out)
{
	if (use->snapshot_number == out->snapshot_number)
		return true;
	return use->step.given && out->snapshot->step.given &&
	       (use->step.value == out->step ||
	        (use->step.value > out->step && use->file == out->snapshot->archive.name));
}

enum tfev_status tfev_snapshot_open_tag(struct tfev_snapshot_writer *out, struct tfev_str key,
                                        enum tfev_kind kind, struct tfev_tag_writer **tag_writer,
                                        struct tfev_error *err)
{
	const char *file = out->snapshot->archive.name;
	struct tfev_str tag = tfev_buf_str(&out->tag);
	struct tag_use *use = tfev_map_put(&out->tag_uses, tag, sizeof *use);

	if (!use || out->tag.failed)
		return tfev_no_memory(err);
	if (clashes(use, out))
		return tfev_fail_with_advice(err,
		                             use->file == file ? "leave one out with --exclude"
		                                               : "--step-col none counts the files instead",
		                             "%s: \"%.*s\" and \"%.*s\"%s%s would share the tag \"%.*s\" at one step",
		                             file, TFEV_FMT(key), TFEV_FMT(use->key), use->file == file ? "" : " of ",
		                             use->file == file ? "" : use->file, TFEV_FMT(tag));

	/* A file uses up its step even if it gives no point, as an array of NaN gives no histogram. */
	out->finder.points = TFEV_MAX(out->finder.points, use->snapshot_count);
	*use =
		(struct tag_use){out->snapshot_number, use->snapshot_count + 1, out->snapshot->step, file, use->key};
	if (!use->key.data || !tfev_str_equal(use->key, key)) {
		use->key = key;
		TFEV_TRY(tfev_arena_keep(&out->tag_uses.arena, &use->key, err));
	}

	enum tfev_status status = tfev_tag_writer_open_top(out->writer, tag, kind, tag_writer, err);

	if (status == TFEV_OK)
		tfev_step_follow(&out->finder, *tag_writer);
	return status == TFEV_INVALID ? tfev_locate(err, status, "%s", file) : status;
}

enum tfev_status tfev_snapshot_add_tags(struct tfev_snapshot_writer *out, struct tfev_str name, size_t count,
                                        bool is_batch, enum tfev_kind kind, struct tfev_error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct tfev_tag_writer *tag_writer;

		out->tag.size = 0;
		tfev_buf_add(&out->tag, name);
		if (is_batch)
			tfev_buf_printf(&out->tag, "/%zu", i);
		TFEV_TRY(tfev_snapshot_open_tag(out, name, kind, &tag_writer, err));
		TFEV_TRY(TFEV_APPEND(out->tag_writers, tag_writer, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_snapshot_choose_step(struct tfev_snapshot_writer *out, struct tfev_error *err)
{
	return out->snapshot->step.given ? TFEV_OK : tfev_step_choose(out->writer, &out->finder, &out->step, err);
}

/* Beyond as many points as the run holds, even an earlier step may be new. */
static bool is_surely_old(const struct tfev_tag_writer *tag_writer, int64_t step)
{
	return tag_writer->run->writer->options->new_only &&
	       tag_writer->offers.count < tag_writer->before.count && step <= tag_writer->before.last_step;
}

enum tfev_status tfev_snapshot_skip_if_old(const struct tfev_snapshot_writer *out,
                                           struct tfev_tag_writer *const *tag_writers, size_t count,
                                           bool *is_old, struct tfev_error *err)
{
	struct tfev_buf *none;

	*is_old = true;
	for (size_t i = 0; i < count; i++)
		*is_old &= is_surely_old(tag_writers[i], out->step);
	for (size_t i = 0; i < count && *is_old; i++)
		TFEV_TRY(tfev_tag_writer_value(tag_writers[i], out->step, 0, &none, err));
	return TFEV_OK;
}

enum tfev_status tfev_snapshot_write_image(const struct tfev_snapshot_writer *out,
                                           struct tfev_tag_writer *tag_writer, struct tfev_str file,
                                           struct tfev_error *err)
{
	struct tfev_media media = tfev_media_identify(file);
	struct tfev_buf *values;

	TFEV_TRY(tfev_tag_writer_value(tag_writer, out->step, out->time, &values, err));
	if (values)
		tfev_encode_image(values, tag_writer->tag,
		                  &(struct tfev_image){media.width, media.height, media.channels, file});
	return TFEV_OK;
}
