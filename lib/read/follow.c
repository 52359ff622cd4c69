#include "read/follow.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "read/deriver.h"
#include "read/file_scan.h"
#include "read/trail.h"
#include "source/news.h"

#define BLOCK (128 * TFEV_KIB)

/* Polling a huge tree must not keep a core busy, so the pause is at least this many times as long as a look
 * that found nothing. */
#define REST_FACTOR 50

/* A file in another format is read whole whenever it has changed, so that gets a pause too. */
#define CONVERSION_REST_FACTOR 3

struct followed_file {
	struct tfev_file seen; /* Its size, inode and time at the last look. */
	struct tfev_trail trail;
	bool damage_reported; /* For what starts at the position. */
	bool was_edited;      /* It is being read again, and has shown no new point yet. */
};

struct followed_run {
	struct tfev_run run; /* Only the name, the input and is_folded stay valid. */
	struct tfev_run_scan run_scan;
	struct tfev_map files; /* From paths to struct followed_file. A file that is gone may return. */
	struct tfev_live_derivation *derivation;
	bool is_of_other_shard;
	bool is_out_of_sight, was_out_of_sight; /* In this look, and in the one before. */
};

struct follower {
	struct tfev_scan *scan;
	struct tfev_follow_options options;
	struct tfev_map runs; /* From names to struct followed_run. */
	struct tfev_file_scan file_scan;
	struct tfev_chunk chunk, derived_chunk;
	struct tfev_buf derived_records;
	struct tfev_map unreadable; /* From paths to the number of the last look that could not read them. */
	struct tfev_news *news;     /* One for each LOG. */
	double seconds_opening;     /* How long it took to open the log for this look. */
	uint64_t look_number;       /* Looks count from 1. */
	bool found_news, pipe_ended;
};

static bool is_first_look(const struct follower *follower)
{
	return follower->look_number == 1;
}

/* Keeps the file's trail if the file still has what was read from it. One of tfev's own files changes only by
 * an edit in place, such as the nightly thinning of a run that is still being written. */
static enum tfev_status check_own_trail(struct follower *follower, struct followed_file *known,
                                        struct tfev_probe *probe, enum tfev_likeness *likeness,
                                        struct tfev_error *err)
{
	const char *path = follower->file_scan.file->path;

	TFEV_TRY(tfev_trail_compare(&known->trail, probe, likeness, err));
	if (*likeness == TFEV_PARTIAL_COPY || *likeness == TFEV_WHOLE_COPY)
		return TFEV_OK;

	known->was_edited = *likeness == TFEV_SAME_START && tfev_is_own_file_name(tfev_str(path));
	known->damage_reported = false;
	tfev_note(follower->scan->env, "%s: the file was %s", path,
	          known->was_edited ? "edited; going on with its new points"
	                            : "replaced; reading it from the start");
	(known->was_edited ? tfev_trail_rewind : tfev_trail_free)(&known->trail);
	return TFEV_OK;
}

/* Gives the file the longest trail in its run of which it is a whole copy. Gives TFEV_END if it is a partial
 * copy, and so has nothing new. */
static enum tfev_status find_trail(struct follower *follower, const struct followed_run *run,
                                   struct followed_file *known, struct tfev_error *err)
{
	struct tfev_probe probe = {.stream = &follower->file_scan.stream};
	struct tfev_str directory = tfev_path_parent(tfev_str(follower->file_scan.file->path));
	enum tfev_likeness likeness;

	TFEV_TRY(check_own_trail(follower, known, &probe, &likeness, err));
	for (size_t i = 0; i < run->files.count && likeness != TFEV_PARTIAL_COPY; i++) {
		const struct followed_file *other = run->files.items[i].value;

		/* The sub-runs of a folded run are no copies of each other, however alike. */
		if (other->trail.marks.count == 0 || other->trail.position <= known->trail.position ||
		    !tfev_str_equal(directory, tfev_path_parent(run->files.items[i].key)))
			continue;
		TFEV_TRY(tfev_trail_compare(&other->trail, &probe, &likeness, err));
		if (likeness == TFEV_WHOLE_COPY)
			TFEV_TRY(tfev_trail_copy(&known->trail, &other->trail, err));
	}
	if (probe.stream->inflater)
		tfev_stream_seek(probe.stream, 0);
	return likeness == TFEV_PARTIAL_COPY ? TFEV_END : TFEV_OK;
}

/* A table or a printed log is converted whole, which a pipe that is followed never is. */
static enum tfev_status warn_of_text_in_pipe(struct follower *follower, struct tfev_error *err)
{
	struct tfev_stream *pipe = &follower->file_scan.stream;
	struct tfev_str start = {0};

	if (!pipe->inflater)
		TFEV_TRY(tfev_stream_peek(pipe, TFEV_FRAME_HEADER, &start, err));
	if (start.size >= TFEV_FRAME_HEADER && !tfev_frame_is_header(start.data))
		tfev_remark(follower->scan->env, TFEV_WARNING,
		            "%s: only events can be followed in a pipe; for a table or a printed log, put `tfev "
		            "import - -o - |` before this command",
		            pipe->name);
	return TFEV_OK;
}

static enum tfev_status go_to_news(struct follower *follower, const struct followed_run *run,
                                   struct followed_file *known, struct tfev_error *err)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;
	struct tfev_trail *trail = &known->trail;

	if (!file_scan->stream.seekable)
		return warn_of_text_in_pipe(follower, err);
	TFEV_TRY(find_trail(follower, run, known, err));

	/* A gzip file cannot be entered in the middle. Its old records are inflated again and passed over. */
	if (file_scan->stream.inflater || trail->position == 0)
		return TFEV_OK;

	/* What followed the last mark, such as damage, may have been cut off. */
	if (trail->position > file_scan->stream.size)
		trail->position =
			trail->marks.count ? TFEV_LAST(trail->marks).offset + TFEV_LAST(trail->marks).size : 0;
	tfev_reader_skip_to(&file_scan->reader, trail->position);
	return TFEV_OK;
}

/* Deals with what the reader has just skipped. Gives TFEV_END if the rest of the file may yet become whole.
 */
static enum tfev_status take_damage(struct follower *follower, struct tfev_run_scan *run_scan,
                                    struct followed_file *known, struct tfev_error *err)
{
	const struct tfev_file_scan *file_scan = &follower->file_scan;
	const struct tfev_damage *damage = &file_scan->reader.damage;
	bool reaches_end =
		file_scan->stream.seekable &&
		(file_scan->stream.inflater ? file_scan->reader.exhausted : damage->end >= file_scan->stream.size);

	if (damage->unfinished && file_scan->stream.seekable)
		return TFEV_END;
	if (damage->begin >= known->trail.position && !known->damage_reported)
		TFEV_TRY(tfev_run_scan_damage(run_scan, file_scan->file, damage, err));
	known->damage_reported = reaches_end;
	return reaches_end ? TFEV_END : TFEV_OK;
}

/* Shows the points in follower->derived_records, and empties that. */
static enum tfev_status take_derived(struct follower *follower, struct followed_run *run,
                                     struct tfev_error *err)
{
	static const struct tfev_file derived = {
		.path = TFEV_DERIVED_PATH, .converted = true, .is_derived = true, .folder = {"", 0}};
	struct tfev_span span = {tfev_buf_str(&follower->derived_records), 0};

	follower->derived_records.size = 0;
	TFEV_TRY(tfev_chunk_decode(&follower->derived_chunk, span, true, err));
	return tfev_run_scan_take(&run->run_scan, &follower->derived_chunk, &derived, err);
}

/* Shows what is new in the chunk that has just been read, and then the points that are derived from it. */
static enum tfev_status take_chunk(struct follower *follower, struct followed_run *run,
                                   struct followed_file *known, struct tfev_error *err)
{
	const struct tfev_scan *scan = follower->scan;
	const struct tfev_deriver *deriver = scan->query->derive.deriver;
	const struct tfev_file *file = follower->file_scan.file;
	struct tfev_chunk *chunk = &follower->chunk;

	if (known->was_edited) {
		TFEV_TRY(tfev_chunk_decode(chunk, tfev_trail_skip_seen_points(&known->trail, chunk), true, err));
		known->was_edited = chunk->rows.count == 0;
	}
	if (tfev_is_own_file_name(tfev_str(file->path)))
		TFEV_TRY(tfev_trail_see_points(&known->trail, chunk, err));
	TFEV_TRY(tfev_run_scan_take(&run->run_scan, chunk, file, err));
	if (!deriver)
		return TFEV_OK;
	TFEV_TRY(
		deriver->follow(&run->derivation, scan->query, chunk, &follower->derived_records, scan->env, err));
	return take_derived(follower, run, err);
}

static enum tfev_status end_derivation(struct follower *follower, struct followed_run *run,
                                       const struct tfev_run *found, struct tfev_error *err)
{
	const struct tfev_scan *scan = follower->scan;
	struct tfev_env silent = {0};

	TFEV_TRY(scan->query->derive.deriver->end_look(run->derivation, found, &follower->derived_records,
	                                               run->run_scan.is_showing ? scan->env : &silent, err));
	return take_derived(follower, run, err);
}

/* Gives TFEV_END at the present end of the file. What a callback gives goes to *outcome. */
static enum tfev_status read_step(struct follower *follower, struct followed_run *run,
                                  struct followed_file *known, enum tfev_status *outcome,
                                  struct tfev_error *err)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;
	bool old = file_scan->reader.position < known->trail.position;
	enum tfev_status status =
		tfev_file_scan_read(file_scan, old ? known->trail.position : UINT64_MAX, &follower->chunk, err);

	if (status == TFEV_CORRUPT || status == TFEV_TRUNCATED) {
		TFEV_TRY(take_damage(follower, &run->run_scan, known, err));
	} else if (status != TFEV_OK || old) {
		return status;
	} else {
		struct tfev_span span = follower->chunk.span;

		/* Under --skim, the span may be an outline, whose bytes are not the file's. */
		if (span.offset + span.bytes.size == file_scan->reader.position)
			TFEV_TRY(tfev_trail_add(&known->trail, span, err));
		*outcome = take_chunk(follower, run, known, err);
		if (*outcome == TFEV_OK && !file_scan->stream.seekable)
			*outcome = follower->options.idle(follower->scan->context, err);
		known->damage_reported = false;
	}
	known->trail.position = TFEV_MAX(known->trail.position, file_scan->reader.position);
	return TFEV_OK;
}

/* A pipe is read to its end, with a call of `idle` whenever it makes the reader wait. */
static enum tfev_status await_pipe(struct follower *follower, struct tfev_error *err)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;

	while (!tfev_reader_has_more(&file_scan->reader) &&
	       !tfev_stream_ready(&file_scan->stream, follower->options.interval))
		TFEV_TRY(follower->options.idle(follower->scan->context, err));
	return TFEV_OK;
}

/* Whether a file at or below a path has been read as part of the run. */
static bool has_read_below(const struct followed_run *run, struct tfev_str path)
{
	for (size_t i = 0; i < run->files.count; i++) {
		const struct followed_file *file = run->files.items[i].value;
		struct tfev_str name = run->files.items[i].key;

		if (file->trail.position && name.size >= path.size &&
		    tfev_str_equal(tfev_str_head(name, path.size), path) &&
		    (name.size == path.size || name.data[path.size] == '/'))
			return true;
	}
	return false;
}

/* Warns once for each stretch of looks in which the path cannot be read. */
static enum tfev_status meet_unreadable(struct follower *follower, const char *path, const char *cause,
                                        struct tfev_error *err)
{
	uint64_t *last_look = tfev_map_put(&follower->unreadable, tfev_str(path), sizeof *last_look);

	if (!last_look)
		return tfev_no_memory(err);
	if (*last_look == 0 || *last_look + 1 < follower->look_number)
		tfev_remark(follower->scan->env, TFEV_WARNING, "%s: skipped until it can be read: %s", path, cause);
	*last_look = follower->look_number;

	for (size_t i = 0; i < follower->runs.count; i++) {
		struct followed_run *run = follower->runs.items[i].value;

		run->is_out_of_sight |= has_read_below(run, tfev_path_trim(tfev_str(path)));
	}
	return TFEV_OK;
}

static enum tfev_status read_news(struct follower *follower, struct followed_run *run,
                                  const struct tfev_file *file, struct followed_file *known,
                                  struct tfev_error *err)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;
	enum tfev_status outcome = TFEV_OK;
	enum tfev_status status = tfev_file_scan_open(file_scan, &run->run_scan, file, BLOCK, err);
	bool was_opened = status == TFEV_OK;

	if (was_opened)
		status = go_to_news(follower, run, known, err);
	while (status == TFEV_OK && outcome == TFEV_OK && (outcome = await_pipe(follower, err)) == TFEV_OK)
		status = read_step(follower, run, known, &outcome, err);
	tfev_file_scan_close(file_scan);

	TFEV_TRY(outcome);
	if (status == TFEV_IO && !file->pipe)
		return meet_unreadable(follower, file->path, strerror(err->errno_value), err);
	if (was_opened)
		known->seen = *file;
	known->was_edited = false;
	return tfev_end_is_ok(status);
}

/* A converted file holds only what is new, so it leaves no trail. */
static enum tfev_status read_converted(struct follower *follower, struct followed_run *run,
                                       const struct tfev_file *file, struct tfev_error *err)
{
	struct followed_file unknown = {0};
	enum tfev_status status = file->size ? read_news(follower, run, file, &unknown, err) : TFEV_OK;

	tfev_trail_free(&unknown.trail);
	follower->found_news |= file->size > 0;
	return status == TFEV_OK ? tfev_run_scan_source_damage(&run->run_scan, file, err) : status;
}

static enum tfev_status look_at_file(struct follower *follower, struct followed_run *run,
                                     const struct tfev_file *file, struct tfev_error *err)
{
	struct followed_file *known = tfev_map_put(&run->files, tfev_str(file->path), sizeof *known);

	if (!known)
		return tfev_no_memory(err);
	if (!file->pipe && file->size == known->seen.size && file->inode == known->seen.inode &&
	    file->changed == known->seen.changed)
		return TFEV_OK;

	follower->found_news = true;
	return read_news(follower, run, file, known, err);
}

static void forget_files(const struct follower *follower, struct followed_run *run)
{
	if (run->derivation)
		follower->scan->query->derive.deriver->release(run->derivation);
	run->derivation = NULL;
	for (size_t i = 0; i < run->files.count; i++)
		tfev_trail_free(&((struct followed_file *)run->files.items[i].value)->trail);
	tfev_map_free(&run->files);
}

/* A new run shifts the others in the list, but they must stay in their shards. So only the first look deals
 * the runs out by their places, and a later run goes by its name. */
static bool is_of_other_shard(const struct follower *follower, struct tfev_str name, size_t place)
{
	const struct tfev_query *query = follower->scan->query;
	uint64_t number = is_first_look(follower) ? place : tfev_hash(name, 0);

	return number % TFEV_MAX(query->shard.count, 1) != query->shard.index;
}

static enum tfev_status look_at_run(struct follower *follower, const struct tfev_run *found, size_t place,
                                    struct tfev_error *err)
{
	struct followed_run *run = tfev_map_put(&follower->runs, found->name, sizeof *run);

	if (!run)
		return tfev_no_memory(err);
	if (!run->run_scan.run) {
		run->run = (struct tfev_run){
			.name = TFEV_LAST(follower->runs).key, .input = found->input, .is_folded = found->is_folded};
		run->is_of_other_shard = is_of_other_shard(follower, found->name, place);
		tfev_run_scan_start(&run->run_scan, follower->scan, &run->run);
	}
	if (run->is_of_other_shard)
		return TFEV_OK;

	/* A run that appears later has no points that were there at the start, so a pass over nothing counts
	 * them. */
	for (bool again = true; again;) {
		for (size_t i = 0; (is_first_look(follower) || run->run_scan.is_showing) && i < found->file_count;
		     i++)
			TFEV_TRY((found->files[i].converted ? read_converted : look_at_file)(follower, run,
			                                                                     &found->files[i], err));
		if (run->derivation)
			TFEV_TRY(end_derivation(follower, run, found, err));
		again = !run->run_scan.is_showing;
		if (again) {
			forget_files(follower, run);
			TFEV_TRY(tfev_run_scan_end_pass(&run->run_scan, &again, err));
		}
	}
	return follower->options.run_was_read
	           ? follower->options.run_was_read(follower->scan->context, found, err)
	           : TFEV_OK;
}

static void tell_of_sight(struct follower *follower)
{
	for (size_t i = 0; i < follower->runs.count; i++) {
		struct followed_run *run = follower->runs.items[i].value;

		if (run->is_out_of_sight != run->was_out_of_sight && follower->options.sight_changed)
			follower->options.sight_changed(follower->scan->context, run->run.name, !run->is_out_of_sight);
		run->was_out_of_sight = run->is_out_of_sight;
		run->is_out_of_sight = false;
	}
}

static enum tfev_status look(struct follower *follower, struct tfev_error *err)
{
	struct tfev_scan *scan = follower->scan;
	struct tfev_query all_shards = *scan->query;
	struct tfev_env silent = {0};
	struct tfev_log log;
	unsigned flags = TFEV_LOG_MAY_BE_EMPTY | TFEV_LOG_MAY_BE_ABSENT | TFEV_LOG_SKIP_UNREADABLE |
	                 TFEV_LOG_CALLER_TELLS_UNREAD | TFEV_LOG_FOLLOWED | tfev_scan_log_flags(scan);

	all_shards.shard.count = all_shards.shard.index = 0;
	all_shards.news = follower->news;

	double start = tfev_monotonic();
	enum tfev_status status =
		tfev_log_open(&log, &all_shards, flags, is_first_look(follower) ? scan->env : &silent, err);

	follower->seconds_opening = tfev_monotonic() - start;
	follower->pipe_ended = log.has_pipes;
	if (status == TFEV_OK && is_first_look(follower) && log.runs_found == 0)
		tfev_note(scan->env, "%s: no event file yet; waiting for one", scan->query->logs.items[0]);
	if (status == TFEV_OK && log.has_pipes && scan->query->logs.count > 1)
		status = tfev_fail(err, TFEV_USAGE, "a pipe or an archive can be followed only by itself");
	for (size_t i = 0; status == TFEV_OK && i < log.unread.count; i++)
		status = meet_unreadable(follower, log.unread.items[i].path, log.unread.items[i].cause, err);
	for (size_t i = 0; status == TFEV_OK && i < log.runs.count; i++)
		status = look_at_run(follower, &log.runs.items[i], i, err);
	tell_of_sight(follower);
	tfev_log_free(&log);
	return status;
}

/* A LOG that is forbidden from the start is a mistake, which should show at once. */
static enum tfev_status check_logs(const struct tfev_words *logs, struct tfev_error *err)
{
	for (size_t i = 0; i < logs->count; i++)
		if (!tfev_is_dash(logs->items[i]) && faccessat(AT_FDCWD, logs->items[i], R_OK, AT_EACCESS) != 0 &&
		    errno != ENOENT)
			return tfev_fail_errno(err, "%s", logs->items[i]);
	return TFEV_OK;
}

static enum tfev_status follow(struct follower *follower, struct tfev_error *err)
{
	TFEV_TRY(check_logs(&follower->scan->query->logs, err));
	for (follower->look_number = 1;; follower->look_number++) {
		double start = tfev_monotonic();

		follower->found_news = false;
		TFEV_TRY(look(follower, err));

		double rest = follower->found_news ? follower->seconds_opening * CONVERSION_REST_FACTOR
		                                   : (tfev_monotonic() - start) * REST_FACTOR;

		TFEV_TRY(follower->options.idle(follower->scan->context, err));
		if (follower->pipe_ended)
			return TFEV_OK;
		tfev_sleep(fmax(follower->options.interval, fmin(rest, 10)));
	}
}

enum tfev_status tfev_follow(struct tfev_scan *scan, const struct tfev_follow_options *options,
                             struct tfev_error *err)
{
	struct follower follower = {.scan = scan, .options = *options};

	if (options->interval <= 0)
		follower.options.interval = TFEV_FOLLOW_INTERVAL;
	follower.news = tfev_calloc(scan->query->logs.count, sizeof *follower.news);
	if (!follower.news)
		return tfev_no_memory(err);

	enum tfev_status status = follow(&follower, err);

	for (size_t i = 0; i < scan->query->logs.count; i++)
		tfev_news_free(&follower.news[i]);
	free(follower.news);
	for (size_t i = 0; i < follower.runs.count; i++) {
		struct followed_run *run = follower.runs.items[i].value;

		tfev_run_scan_free(&run->run_scan);
		forget_files(&follower, run);
	}
	tfev_map_free(&follower.unreadable);
	tfev_map_free(&follower.runs);
	tfev_chunk_free(&follower.chunk);
	tfev_chunk_free(&follower.derived_chunk);
	tfev_buf_free(&follower.derived_records);
	return status;
}
