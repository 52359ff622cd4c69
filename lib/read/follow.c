#include "read/follow.h"

#include "base/clock.h"
#include "base/file.h"
#include "read/file_scan.h"

#define BLOCK (128 * TFEV_KIB)
#define FILE_MARK 64 /* So many bytes before the reading position are remembered, to know the file again. */

/* Polling a huge tree must not keep a core busy, so the pause is at least this many times as long as a look
 * that found nothing. */
#define REST_FACTOR 50

struct followed_file {
	struct tfev_file seen; /* Its size, inode and time at the last look. */
	uint64_t position;     /* Everything before it has been dealt with. */
	uint64_t mark;         /* A hash of the bytes just before that. */

	bool damage_reported; /* For what starts at the position. */
};

struct followed_run {
	struct tfev_run run; /* Only the name and the input stay valid. */
	struct tfev_run_scan run_scan;
	struct tfev_map files; /* From paths to struct followed_file. */
};

struct follower {
	struct tfev_scan *scan;
	tfev_idle_fn *idle;
	double interval;
	struct tfev_map runs; /* From names to struct followed_run. */
	struct tfev_file_scan file_scan;
	struct tfev_chunk chunk;
	bool first_look, found_news, pipe_ended;
};

static uint64_t mark_before(const struct tfev_stream *stream, uint64_t position)
{
	char bytes[FILE_MARK];
	size_t size = (size_t)TFEV_MIN(position, FILE_MARK);
	struct tfev_error ignored;

	if (tfev_read_at(stream->fd, bytes, size, position - size, &size, "", &ignored) != TFEV_OK)
		size = 0;
	return tfev_hash((struct tfev_str){bytes, size}, 0);
}

static void go_to_news(struct follower *follower, struct followed_file *known)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;

	/* A gzip file cannot be entered in the middle. Its old records are inflated again and passed over. */
	if (file_scan->stream.inflater || known->position == 0)
		return;
	if (known->position <= file_scan->stream.size &&
	    mark_before(&file_scan->stream, known->position) == known->mark) {
		tfev_reader_skip_to(&file_scan->reader, known->position);
		return;
	}
	tfev_note(follower->scan->env, "%s: the file was replaced or cut; reading it from the start",
	          file_scan->file->path);
	*known = (struct followed_file){0};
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
	if (damage->begin >= known->position && !known->damage_reported)
		TFEV_TRY(tfev_run_scan_damage(run_scan, file_scan->file, damage, err));
	known->damage_reported = reaches_end;
	return reaches_end ? TFEV_END : TFEV_OK;
}

/* Gives TFEV_END at the present end of the file. What a callback gives goes to *outcome. */
static enum tfev_status read_step(struct follower *follower, struct tfev_run_scan *run_scan,
                                  struct followed_file *known, enum tfev_status *outcome,
                                  struct tfev_error *err)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;
	bool old = file_scan->reader.position < known->position;
	enum tfev_status status =
		tfev_file_scan_read(file_scan, old ? known->position : UINT64_MAX, &follower->chunk, err);

	if (status == TFEV_CORRUPT || status == TFEV_TRUNCATED) {
		TFEV_TRY(take_damage(follower, run_scan, known, err));
	} else if (status != TFEV_OK || old) {
		return status;
	} else {
		*outcome = tfev_run_scan_take(run_scan, &follower->chunk, file_scan->file, err);
		if (*outcome == TFEV_OK && !file_scan->stream.seekable)
			*outcome = follower->idle(follower->scan->context, err);
		known->damage_reported = false;
	}
	known->position = TFEV_MAX(known->position, file_scan->reader.position);
	return TFEV_OK;
}

/* A pipe is read to its end, with a call of `idle` whenever it makes the reader wait. */
static enum tfev_status await_pipe(struct follower *follower, struct tfev_error *err)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;

	while (!tfev_reader_has_more(&file_scan->reader) &&
	       !tfev_stream_ready(&file_scan->stream, follower->interval))
		TFEV_TRY(follower->idle(follower->scan->context, err));
	return TFEV_OK;
}

static enum tfev_status read_news(struct follower *follower, struct tfev_run_scan *run_scan,
                                  const struct tfev_file *file, struct followed_file *known,
                                  struct tfev_error *err)
{
	struct tfev_file_scan *file_scan = &follower->file_scan;
	enum tfev_status outcome = TFEV_OK;
	enum tfev_status status = tfev_file_scan_open(file_scan, run_scan, file, BLOCK, err);

	if (status == TFEV_OK)
		go_to_news(follower, known);
	while (status == TFEV_OK && outcome == TFEV_OK && (outcome = await_pipe(follower, err)) == TFEV_OK)
		status = read_step(follower, run_scan, known, &outcome, err);

	if (file_scan->stream.seekable)
		known->mark = mark_before(&file_scan->stream, known->position);
	tfev_file_scan_close(file_scan);
	return outcome != TFEV_OK ? outcome : tfev_end_is_ok(status);
}

static enum tfev_status look_at_file(struct follower *follower, struct followed_run *run,
                                     const struct tfev_file *file, struct tfev_error *err)
{
	struct followed_file counting = {0};
	struct followed_file *known =
		run->run_scan.is_showing ? tfev_map_put(&run->files, tfev_str(file->path), sizeof *known) : &counting;

	if (!known)
		return tfev_no_memory(err);
	if (!file->pipe && file->size == known->seen.size && file->inode == known->seen.inode &&
	    file->changed == known->seen.changed)
		return TFEV_OK;

	follower->found_news = true;
	follower->pipe_ended |= file->pipe != NULL;
	TFEV_TRY(read_news(follower, &run->run_scan, file, known, err));
	known->seen = *file;
	return TFEV_OK;
}

static enum tfev_status look_at_run(struct follower *follower, const struct tfev_run *found,
                                    struct tfev_error *err)
{
	struct followed_run *run = tfev_map_put(&follower->runs, found->name, sizeof *run);

	if (!run)
		return tfev_no_memory(err);
	if (!run->run_scan.run) {
		run->run = (struct tfev_run){.name = TFEV_LAST(follower->runs).key, .input = found->input};
		tfev_run_scan_start(&run->run_scan, follower->scan, &run->run);
	}

	/* A run that appears later has no points that were there at the start, so a pass over nothing counts
	 * them. */
	for (bool again = true; again;) {
		for (size_t i = 0; (follower->first_look || run->run_scan.is_showing) && i < found->file_count; i++)
			TFEV_TRY(look_at_file(follower, run, &found->files[i], err));
		again = !run->run_scan.is_showing;
		if (again)
			TFEV_TRY(tfev_run_scan_end_pass(&run->run_scan, &again, err));
	}
	return TFEV_OK;
}

static enum tfev_status look(struct follower *follower, struct tfev_error *err)
{
	struct tfev_scan *scan = follower->scan;
	struct tfev_env silent = {0};
	struct tfev_log log;
	unsigned flags = TFEV_LOG_MAY_BE_EMPTY | TFEV_LOG_MAY_BE_ABSENT | tfev_scan_log_flags(scan);
	enum tfev_status status =
		tfev_log_open(&log, scan->query, flags, follower->first_look ? scan->env : &silent, err);

	if (status == TFEV_OK && follower->first_look && log.runs_found == 0)
		tfev_note(scan->env, "%s: no event file yet; waiting for one", scan->query->logs.items[0]);
	if (status == TFEV_OK && log.pipes.count && scan->query->logs.count > 1)
		status = tfev_fail(err, TFEV_USAGE, "a pipe can be followed only by itself");
	for (size_t i = 0; status == TFEV_OK && i < log.runs.count; i++)
		status = look_at_run(follower, &log.runs.items[i], err);
	tfev_log_free(&log);
	return status;
}

static enum tfev_status follow(struct follower *follower, struct tfev_error *err)
{
	for (follower->first_look = true;; follower->first_look = false) {
		double start = tfev_monotonic();

		follower->found_news = false;
		TFEV_TRY(look(follower, err));

		double rest = follower->found_news ? 0 : (tfev_monotonic() - start) * REST_FACTOR;

		TFEV_TRY(follower->idle(follower->scan->context, err));
		if (follower->pipe_ended)
			return TFEV_OK;
		tfev_sleep(fmax(follower->interval, fmin(rest, 10)));
	}
}

enum tfev_status tfev_follow(struct tfev_scan *scan, double interval, tfev_idle_fn *idle,
                             struct tfev_error *err)
{
	struct follower follower = {
		.scan = scan, .idle = idle, .interval = interval > 0 ? interval : TFEV_FOLLOW_INTERVAL};
	enum tfev_status status = follow(&follower, err);

	for (size_t i = 0; i < follower.runs.count; i++) {
		struct followed_run *run = follower.runs.items[i].value;

		tfev_run_scan_free(&run->run_scan);
		tfev_map_free(&run->files);
	}
	tfev_map_free(&follower.runs);
	tfev_chunk_free(&follower.chunk);
	return tfev_end_is_ok(status);
}
