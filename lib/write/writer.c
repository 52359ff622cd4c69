#include "write/writer.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/directory.h"
#include "event/encode.h"
#include "write/names.h"
#include "write/tag_writer.h"

#define STAGED_IN_MEMORY (512 * TFEV_KIB)
#define RECENTLY 600 /* Seconds for which a file counts as in use. Common writers flush every 120. */

static bool writes_to_stream(const struct tfev_writer *writer)
{
	return tfev_is_dash(writer->options->path);
}

static bool writes_to_directory(const struct tfev_writer *writer)
{
	return !writer->options->dry_run && !writes_to_stream(writer);
}

enum tfev_status tfev_writer_open(struct tfev_writer *writer, const struct tfev_write_options *options,
                                  struct tfev_env *env, struct tfev_error *err)
{
	*writer = (struct tfev_writer){.options = options, .env = env};
	return options->path ? tfev_check_run_path(options->path, err) : TFEV_OK;
}

double tfev_writer_time(const struct tfev_writer *writer)
{
	return writer->options->time.given ? writer->options->time.value : tfev_now();
}

void tfev_writer_begin_input(struct tfev_writer *writer, const char *path)
{
	struct stat info;

	writer->input = (struct tfev_input){.number = writer->input.number + 1};

	/* With the `time` option, the run's times do not tell when its points were written. */
	if (writer->options->new_only && !writer->options->time.given && !tfev_is_dash(path) &&
	    stat(path, &info) == 0 && S_ISREG(info.st_mode)) {
		struct tfev_file file;

		tfev_file_describe(&file, &info);
		writer->input.changed = file.changed;
	}
}

/* The top directory's lock also covers the temporary files of every run, which all lie there. */
static enum tfev_status lock_top(struct tfev_writer *writer, struct tfev_error *err)
{
	if (writer->lock.held || !writes_to_directory(writer))
		return TFEV_OK;
	TFEV_TRY(tfev_lock_take(&writer->lock, writer->options->path, !writer->options->no_sync, err));

	enum tfev_status status = tfev_remove_entries(writer->options->path, TFEV_STAGED_PREFIX, err);

	return tfev_is_unsupported(status, err) ? TFEV_OK : status;
}

enum tfev_status tfev_writer_load_decisions(struct tfev_writer *writer, bool takes_lock,
                                            struct tfev_buf **decisions, struct tfev_error *err)
{
	*decisions = NULL;
	if (!writer->options->new_only || !writer->options->path || writes_to_stream(writer))
		return TFEV_OK;
	if (takes_lock)
		TFEV_TRY(lock_top(writer, err));
	*decisions = &writer->decisions.bytes;
	return tfev_decisions_load(&writer->decisions, writer->options->path, err);
}

/* A run below the top is locked too, if it exists, since an edit in place may be halfway through it. */
static enum tfev_status read_index(struct tfev_run_writer *run, struct tfev_error *err)
{
	struct tfev_writer *writer = run->writer;
	struct tfev_lock lock = {0};

	TFEV_TRY(lock_top(writer, err));

	bool needs_lock = run->name.size && writer->lock.held && access(run->path, F_OK) == 0 &&
	                  !tfev_lock_covers(&writer->lock, run->path);
	enum tfev_status status = needs_lock ? tfev_lock_take(&lock, run->path, false, err) : TFEV_OK;

	if (status == TFEV_OK)
		status = tfev_run_index_refresh(&run->index, run->path, writer->env, err);
	tfev_lock_release(&lock);
	return status;
}

static enum tfev_status start_run(struct tfev_writer *writer, struct tfev_run_writer *run,
                                  struct tfev_error *err)
{
	const char *top = writer->options->path;

	run->writer = writer;
	run->name = TFEV_LAST(writer->runs).key;
	run->stage = (struct tfev_stage){.directory = writes_to_directory(writer) ? top : NULL,
	                                 .temporaries = &writer->lock.temporaries};
	if (writes_to_stream(writer) && writer->runs.count > 1)
		return tfev_fail(err, TFEV_INVALID,
		                 "the input has several runs, but stdout can take only one; write to a directory");
	if (!top || writes_to_stream(writer))
		return TFEV_OK;

	writer->scratch.size = 0;
	tfev_buf_add(&writer->scratch, tfev_path_trim(tfev_str(top)));
	tfev_path_add(&writer->scratch, run->name);
	run->path = tfev_arena_copy(&writer->runs.arena, tfev_buf_str(&writer->scratch));
	if (!run->path || writer->scratch.failed)
		return tfev_no_memory(err);

	return read_index(run, err);
}

enum tfev_status tfev_run_writer_open(struct tfev_writer *writer, struct tfev_str name,
                                      struct tfev_run_writer **run, struct tfev_error *err)
{
	writer->scratch.size = 0;
	tfev_path_add_run(&writer->scratch, name);
	TFEV_TRY(tfev_buf_status(&writer->scratch, err));

	*run = tfev_map_put(&writer->runs, tfev_buf_str(&writer->scratch), sizeof **run);
	if (!*run)
		return tfev_no_memory(err);
	return (*run)->writer ? TFEV_OK : start_run(writer, *run, err);
}

enum tfev_status tfev_run_writer_resume(struct tfev_run_writer *run, struct tfev_error *err)
{
	struct tfev_writer *writer = run->writer;

	if (writer->lock.held || !writes_to_directory(writer))
		return TFEV_OK;
	return read_index(run, err);
}

static enum tfev_status spill_all(struct tfev_writer *writer, const struct tfev_run_writer *current,
                                  struct tfev_error *err)
{
	TFEV_TRY(lock_top(writer, err));
	writer->staged_bytes = 0;

	for (size_t i = 0; i < writer->runs.count; i++) {
		struct tfev_run_writer *run = writer->runs.items[i].value;

		if (run->stage.records.size)
			TFEV_TRY(tfev_stage_spill(&run->stage, err));
		if (run != current)
			tfev_buf_free(&run->stage.records);
	}
	return TFEV_OK;
}

static enum tfev_status count_staged(struct tfev_run_writer *run, size_t size, struct tfev_error *err)
{
	struct tfev_writer *writer = run->writer;

	TFEV_TRY(tfev_buf_status(&run->stage.records, err));
	run->stage.record_count++;
	writer->staged_bytes += size;
	return writer->staged_bytes > STAGED_IN_MEMORY ? spill_all(writer, run, err) : TFEV_OK;
}

enum tfev_status tfev_run_writer_end_event(struct tfev_run_writer *run, struct tfev_error *err)
{
	struct tfev_writer *writer = run->writer;
	struct tfev_str values = tfev_buf_str(&run->values);

	TFEV_TRY(tfev_buf_status(&run->values, err));
	run->values.size = 0;
	if (values.size == 0 || writer->options->dry_run)
		return TFEV_OK;
	if (values.size > TFEV_MAX_RECORD - 64)
		return tfev_fail(err, TFEV_INVALID, "a summary of %zu bytes is past the limit of 2 GiB for a record",
		                 values.size);

	tfev_encode_summary_record(&run->stage.records, run->step, run->wall_time, values);
	return count_staged(run, values.size, err);
}

enum tfev_status tfev_run_writer_add_record(struct tfev_run_writer *run, struct tfev_str record,
                                            struct tfev_error *err)
{
	TFEV_TRY(tfev_run_writer_end_event(run, err));
	if (run->writer->options->dry_run)
		return TFEV_OK;
	tfev_buf_add(&run->stage.records, record);
	return count_staged(run, record.size, err);
}

/* Someone may have deleted the file meanwhile, which is no failure. */
static enum tfev_status sync_last_file(struct tfev_run_writer *run, struct tfev_error *err)
{
	enum tfev_status status = run->index.last_path ? tfev_sync_path(run->index.last_path, err) : TFEV_OK;

	run->unsynced = false;
	if (status == TFEV_OK)
		status = tfev_sync_path(run->path, err);
	return status != TFEV_OK && err->errno_value == ENOENT ? TFEV_OK : status;
}

static void warn_of_other_writer(struct tfev_run_writer *run)
{
	double age = tfev_now() - run->index.foreign_change;

	if (run->warned_of_other_writer || age > RECENTLY)
		return;
	run->warned_of_other_writer = true;
	tfev_remark(run->writer->env, TFEV_WARNING,
	            "%s: another program's event file here changed %s ago. If it is still writing, a running "
	            "TensorBoard with the Python reader (--load_fast=false) will follow only the newer file and "
	            "miss the rest of that one; give tfev a run directory of its own",
	            run->path, tfev_show_duration(fmax(round(age), 0)).text);
}

/* In the functions below, `final` tells a commit from a publish. */
typedef enum tfev_status run_step_fn(struct tfev_run_writer *run, bool final, struct tfev_error *err);

/* Hold the top lock: the upper lock always comes first, so that two writers cannot wait for each other. */
static enum tfev_status with_run_locked(struct tfev_run_writer *run, run_step_fn *step, bool final,
                                        struct tfev_error *err)
{
	struct tfev_writer *writer = run->writer;
	struct tfev_lock lock = {0};
	enum tfev_status status = TFEV_OK;

	if (run->name.size && !tfev_lock_covers(&writer->lock, run->path))
		status = tfev_lock_take(&lock, run->path, !writer->options->no_sync, err);
	if (status == TFEV_OK)
		status = step(run, final, err);
	tfev_lock_release(&lock);
	return status;
}

static enum tfev_status refresh_index(struct tfev_run_writer *run, bool final, struct tfev_error *err)
{
	/* Sync before the refresh, after which the last file may no longer be the one that was written to. */
	if (run->unsynced && final)
		TFEV_TRY(sync_last_file(run, err));
	return tfev_run_index_refresh(&run->index, run->path, run->writer->env, err);
}

/* Does what may fail or wait for long, before any run is changed. */
static enum tfev_status prepare_run(struct tfev_run_writer *run, bool final, struct tfev_error *err)
{
	struct tfev_writer *writer = run->writer;

	if (tfev_stage_is_empty(&run->stage) && !(run->unsynced && final))
		return TFEV_OK;
	TFEV_TRY(lock_top(writer, err));
	if (run->name.size)
		TFEV_TRY(tfev_tempfiles_mkdir(&writer->lock.temporaries, run->path, !writer->options->no_sync, err));
	TFEV_TRY(with_run_locked(run, refresh_index, final, err));
	if (!tfev_stage_is_empty(&run->stage))
		warn_of_other_writer(run);
	return TFEV_OK;
}

static enum tfev_status store_run(struct tfev_run_writer *run, bool final, struct tfev_error *err)
{
	bool syncs = !run->writer->options->no_sync;

	/* A run below the top was unlocked for a moment, and through a link it may be another of these runs. */
	if (run->writer->runs.count > 1 || run->name.size)
		TFEV_TRY(refresh_index(run, final, err));
	TFEV_TRY(tfev_tag_writers_update_index(run, err));
	run->unsynced = syncs && !final;
	return tfev_stage_commit(&run->stage, run->path, &run->index, final, syncs && final, err);
}

static enum tfev_status undo_run(struct tfev_run_writer *run, bool final, struct tfev_error *err)
{
	return tfev_undo_apply(&run->stage.undo, err);
}

static enum tfev_status store_all_or_none(struct tfev_writer *writer, bool final, struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	for (size_t i = 0; status == TFEV_OK && i < writer->runs.count; i++) {
		struct tfev_run_writer *run = writer->runs.items[i].value;

		if (!tfev_stage_is_empty(&run->stage))
			status = with_run_locked(run, store_run, final, err);
	}
	for (size_t i = writer->runs.count; i-- > 0;) {
		struct tfev_run_writer *run = writer->runs.items[i].value;
		struct tfev_error problem;

		if (status != TFEV_OK && run->stage.undo.path &&
		    with_run_locked(run, undo_run, final, &problem) != TFEV_OK) {
			tfev_error_hint(&problem,
			                "some points of the failed write remain, and a retry would double them");
			tfev_remark_send(writer->env, TFEV_WARNING, &problem);
		}
		tfev_undo_forget(&run->stage.undo);
	}
	return status;
}

static enum tfev_status store_with_decisions(struct tfev_writer *writer, bool final, struct tfev_error *err)
{
	bool has_points = false;

	for (size_t i = 0; i < writer->runs.count; i++)
		has_points |= !tfev_stage_is_empty(&((struct tfev_run_writer *)writer->runs.items[i].value)->stage);
	if (!has_points)
		return TFEV_OK;

	enum tfev_status status = tfev_decisions_store(&writer->decisions, writer->options->path, err);

	if (status == TFEV_OK)
		status = store_all_or_none(writer, final, err);
	tfev_decisions_settle(&writer->decisions, writer->options->path, status == TFEV_OK);
	return status;
}

static enum tfev_status flush_to_directory(struct tfev_writer *writer, bool final, struct tfev_error *err)
{
	for (size_t i = 0; i < writer->runs.count; i++)
		TFEV_TRY(prepare_run(writer->runs.items[i].value, final, err));

	/* A signal waits, since its handler could not take the points back. */
	tfev_defer_signals();

	enum tfev_status status = store_with_decisions(writer, final, err);

	tfev_resume_signals();
	for (size_t i = 0; status == TFEV_OK && final && i < writer->runs.count; i++) {
		struct tfev_run_writer *run = writer->runs.items[i].value;

		tfev_run_index_save(&run->index, run->path);
	}
	return status;
}

static enum tfev_status flush_to_stream(struct tfev_writer *writer, struct tfev_error *err)
{
	if (!writer->stream_started)
		tfev_encode_version_record(&writer->options->out->buf, tfev_now());
	writer->stream_started = true;
	if (writer->runs.count == 0)
		return TFEV_OK;

	struct tfev_run_writer *run = writer->runs.items[0].value;

	return tfev_stage_send(&run->stage, writer->options->out, err);
}

static enum tfev_status flush_all(struct tfev_writer *writer, bool final, struct tfev_error *err)
{
	for (size_t i = 0; i < writer->runs.count; i++)
		TFEV_TRY(tfev_run_writer_end_event(writer->runs.items[i].value, err));
	if (!writer->options->dry_run)
		TFEV_TRY(writes_to_stream(writer) ? flush_to_stream(writer, err)
		                                  : flush_to_directory(writer, final, err));

	writer->staged_bytes = 0;
	tfev_lock_release(&writer->lock);
	return TFEV_OK;
}

enum tfev_status tfev_writer_publish(struct tfev_writer *writer, struct tfev_error *err)
{
	return flush_all(writer, false, err);
}

enum tfev_status tfev_writer_commit(struct tfev_writer *writer, struct tfev_error *err)
{
	TFEV_TRY(flush_all(writer, true, err));
	tfev_tag_writers_remark(writer);
	return TFEV_OK;
}

void tfev_writer_close(struct tfev_writer *writer)
{
	for (size_t i = 0; i < writer->runs.count; i++) {
		struct tfev_run_writer *run = writer->runs.items[i].value;

		tfev_stage_free(&run->stage);
		tfev_run_index_free(&run->index);
		tfev_map_free(&run->tag_writers);
		tfev_buf_free(&run->values);
	}
	tfev_lock_release(&writer->lock);
	tfev_map_free(&writer->runs);
	tfev_buf_free(&writer->scratch);
	tfev_buf_free(&writer->decisions.bytes);
	*writer = (struct tfev_writer){0};
}
