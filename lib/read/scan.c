/* Files are cut into pieces at guessed record boundaries, and each piece goes through five stages:
 *
 *     cut      in order   finds where the piece ends
 *     decode   parallel   reads it, checks it, and decodes it into a chunk
 *     attach   in order   finds the series, and what is selected
 *     reduce   parallel   gathers the batches, and lets the visitor work on them
 *     merge    in order   lets the visitor take the results
 *
 * Decoding is only an offer. A piece that does not begin where the last record ended, or is not intact to its
 * end, is left to read/file_scan.h. That covers damage, a wrong guess, gzip, pipes and huge records.
 *
 * Whether a run needs another pass is known only at its end. So the stages go on to the next run, and further
 * passes are made from within the stage that ends the run. */
#include "read/scan.h"

#include "base/file.h"
#include "base/pipeline.h"
#include "read/file_scan.h"

#define PIECE_SIZE (256 * TFEV_KIB) /* With its rows and batches, a piece stays in a core's own cache. */
#define LARGEST_PIECE (4 * TFEV_MIB)
#define SKIMMED_PIECE (16 * TFEV_MIB)
#define BYTES_PER_THREAD (512 * TFEV_KIB)
#define MOST_THREADS 16
#define SPARE_PIECES 2
#define SHORT_RUN (4 * TFEV_MIB)
#define FILE_END UINT64_MAX

struct place {
	size_t run, file;
	uint64_t offset;
};

/* A file kept open from one piece to the next. */
struct open_file {
	const struct tfev_file *file;
	struct tfev_stream stream;
	bool is_seekable;
};

struct piece {
	struct place place;
	uint64_t end; /* FILE_END for a file's last piece. */
	struct open_file open_file;
	struct tfev_buf bytes;
	struct tfev_chunk chunk;
	bool is_regular; /* Its chunk is all there is to it, and goes through the stages. */
};

struct scanner {
	struct tfev_scan *scan;
	const struct tfev_run *runs;
	size_t run_count;
	struct tfev_run_scan **run_scans; /* One for each run, while that is being read. */
	bool is_further_pass;

	/* For the stage that cuts. */
	struct place next;
	struct open_file open_file;

	/* For the stage that attaches. */
	struct tfev_file_scan file_scan;
	uint64_t position; /* Where the next record begins, or FILE_END. */
};

static enum tfev_status read_runs(struct scanner *scanner, struct piece *idle_piece, struct tfev_error *err);

static const struct tfev_file *file_at(const struct scanner *scanner, const struct place *place)
{
	return &scanner->runs[place->run].files[place->file];
}

/* Reads at any offset of a file. A failure gives no bytes, and is left for the file scan to meet and report.
 */
static struct tfev_str read_part(struct open_file *open_file, const struct tfev_file *file, uint64_t offset,
                                 char *room, size_t size)
{
	struct tfev_stream *stream = &open_file->stream;
	struct tfev_error ignored;

	if (open_file->file != file) {
		tfev_stream_close(stream);
		open_file->file = file;
		open_file->is_seekable = tfev_file_open(file, stream, &ignored) == TFEV_OK && stream->seekable;
	}
	if (!open_file->is_seekable ||
	    tfev_read_at(stream->fd, room, size, stream->start + offset, &size, "", &ignored) != TFEV_OK)
		size = 0;
	return (struct tfev_str){room, size};
}

static uint64_t find_end(struct scanner *scanner, const struct tfev_file *file, uint64_t begin)
{
	const struct tfev_stream *stream = &scanner->open_file.stream;
	char room[TFEV_FRAME_HEADER];

	if (file->size - begin < PIECE_SIZE + PIECE_SIZE / 2)
		return FILE_END;
	if (begin == 0) {
		struct tfev_str start = read_part(&scanner->open_file, file, 0, room, sizeof room);

		if (start.size == 0 || tfev_compression_of_records(start))
			return FILE_END;
	}

	uint64_t wanted = stream->start + begin + PIECE_SIZE;
	uint64_t end = tfev_frame_guess_nearby(stream->fd, wanted);

	/* The place lies in a large record. When skimming, a piece too large to decode leaves those to the file
	 * scan. */
	if (end == 0)
		end = scanner->scan->query->skim ? wanted + SKIMMED_PIECE
		                                 : tfev_frame_hop(stream->fd, stream->start + begin, wanted);
	return end - stream->start < file->size ? end - stream->start : FILE_END;
}

static enum tfev_status cut_piece(void *shared, void *job, struct tfev_error *err)
{
	struct scanner *scanner = shared;
	struct piece *piece = job;
	struct place *next = &scanner->next;

	if (next->run == scanner->run_count)
		return TFEV_END;
	piece->place = *next;
	piece->end = next->offset = find_end(scanner, file_at(scanner, next), next->offset);
	if (piece->end == FILE_END && next->file + 1 < scanner->runs[next->run].file_count)
		*next = (struct place){next->run, next->file + 1, 0};
	else if (piece->end == FILE_END)
		*next = (struct place){next->run + 1, 0, 0};
	return TFEV_OK;
}

static enum tfev_status decode_piece(void *shared, void *job, struct tfev_error *err)
{
	const struct tfev_scan *scan = ((struct scanner *)shared)->scan;
	struct piece *piece = job;
	const struct tfev_file *file = file_at(shared, &piece->place);
	uint64_t size = TFEV_MIN(piece->end, file->size) - piece->place.offset;
	struct tfev_span span = {.offset = piece->place.offset};

	if (size <= (scan->query->skim ? 2 * PIECE_SIZE : LARGEST_PIECE)) {
		char *room = tfev_buf_room(&piece->bytes, (size_t)size);

		if (!room)
			return tfev_no_memory(err);
		span.bytes = read_part(&piece->open_file, file, span.offset, room, (size_t)size);
	}
	if (scan->query->skim)
		span.bytes.size = tfev_frame_find_large(span.bytes, TFEV_SKIM_SIZE);
	TFEV_TRY(tfev_chunk_decode(&piece->chunk, span, false, err));
	piece->is_regular = size && piece->chunk.span.bytes.size == size;
	return TFEV_OK;
}

/* Passes that were not foreseen do not count, or the bar would have to go back. */
static void show_progress(const struct tfev_run_scan *run_scan, uint64_t offset, uint64_t finished_bytes)
{
	struct tfev_scan *scan = run_scan->scan;

	if (run_scan->passes_done < tfev_scan_passes(scan)) {
		tfev_progress(scan->env, scan->bytes_done + offset, scan->bytes_total);
		scan->bytes_done += finished_bytes;
	}
}

/* Reads from scanner->position until a record begins at or after the end of the piece. */
static enum tfev_status read_plainly(struct scanner *scanner, struct piece *piece, struct tfev_error *err)
{
	struct tfev_run_scan *run_scan = scanner->run_scans[piece->place.run];
	const struct tfev_file *file = file_at(scanner, &piece->place);
	struct tfev_file_scan *file_scan = &scanner->file_scan;
	enum tfev_status status =
		file_scan->file ? TFEV_OK : tfev_file_scan_open(file_scan, run_scan, file, PIECE_SIZE, err);
	bool ended = status == TFEV_END;

	TFEV_TRY(tfev_end_is_ok(status));
	if (!ended)
		tfev_reader_skip_to(&file_scan->reader, scanner->position);

	/* After damage the reader may have an unfinished record still to report, so never stop there. */
	while (!ended && (file_scan->reader.position < piece->end || piece->chunk.rows.count == 0)) {
		TFEV_TRY(tfev_file_scan_next(file_scan, piece->end, &piece->chunk, &ended, err));
		TFEV_TRY(tfev_run_scan_take(run_scan, &piece->chunk, file, err));
		if (piece->end == FILE_END)
			show_progress(run_scan, file_scan->stream.offset, 0);
	}
	scanner->position = ended ? FILE_END : file_scan->reader.position;
	return TFEV_OK;
}

static bool is_irregular(void *shared, void *job)
{
	const struct piece *piece = job;

	return !piece->is_regular || piece->place.offset != ((const struct scanner *)shared)->position;
}

static enum tfev_status attach_piece(void *shared, void *job, struct tfev_error *err)
{
	struct scanner *scanner = shared;
	struct piece *piece = job;
	struct tfev_run_scan **run_scan = &scanner->run_scans[piece->place.run];
	const struct tfev_span *span = &piece->chunk.span;

	if (!*run_scan) {
		*run_scan = malloc(sizeof **run_scan);
		if (!*run_scan)
			return tfev_no_memory(err);
		tfev_run_scan_start(*run_scan, scanner->scan, &scanner->runs[piece->place.run]);
	}

	piece->is_regular = !is_irregular(scanner, piece);
	if (span->bytes.size && span->offset == scanner->position) {
		TFEV_TRY((piece->is_regular ? tfev_run_scan_attach : tfev_run_scan_take)(
			*run_scan, &piece->chunk, file_at(scanner, &piece->place), err));
		scanner->position += span->bytes.size;
	}
	if (!piece->is_regular && scanner->position < piece->end)
		TFEV_TRY(read_plainly(scanner, piece, err));
	if (piece->end == FILE_END) {
		tfev_file_scan_close(&scanner->file_scan);
		scanner->position = 0;
	}
	return TFEV_OK;
}

static enum tfev_status reduce_piece(void *shared, void *job, struct tfev_error *err)
{
	const struct scanner *scanner = shared;
	struct piece *piece = job;

	return piece->is_regular ? tfev_run_scan_reduce(scanner->run_scans[piece->place.run], &piece->chunk, err)
	                         : TFEV_OK;
}

static void free_run_scan(struct tfev_run_scan **run_scan)
{
	if (*run_scan)
		tfev_run_scan_free(*run_scan);
	free(*run_scan);
	*run_scan = NULL;
}

static enum tfev_status finish_run(struct tfev_run_scan **run_scan, struct piece *piece,
                                   struct tfev_error *err)
{
	bool again;

	for (;;) {
		struct scanner further = {(*run_scan)->scan, (*run_scan)->run, 1, run_scan, .is_further_pass = true};

		TFEV_TRY(tfev_run_scan_end_pass(*run_scan, &again, err));
		if (!again)
			break;
		TFEV_TRY(read_runs(&further, tfev_run_bytes(further.runs) < SHORT_RUN ? piece : NULL, err));
	}
	free_run_scan(run_scan);
	return TFEV_OK;
}

static enum tfev_status merge_piece(void *shared, void *job, struct tfev_error *err)
{
	struct scanner *scanner = shared;
	struct piece *piece = job;
	struct tfev_run_scan **run_scan = &scanner->run_scans[piece->place.run];
	const struct tfev_file *file = file_at(scanner, &piece->place);

	if (piece->is_regular)
		TFEV_TRY(tfev_run_scan_merge(*run_scan, &piece->chunk, err));
	show_progress(*run_scan, TFEV_MIN(piece->end, file->size), piece->end == FILE_END ? file->size : 0);
	if (piece->end != FILE_END)
		return TFEV_OK;

	TFEV_TRY(tfev_run_scan_end_file(*run_scan, file, err));
	if (piece->place.file + 1 < (*run_scan)->run->file_count || scanner->is_further_pass)
		return TFEV_OK;
	return finish_run(run_scan, piece, err);
}

static void release_piece(void *job)
{
	struct piece *piece = job;

	tfev_stream_close(&piece->open_file.stream);
	tfev_buf_free(&piece->bytes);
	tfev_chunk_free(&piece->chunk);
}

size_t tfev_threads_for(const struct tfev_env *env, uint64_t bytes)
{
	return (size_t)TFEV_MIN(TFEV_MIN(env->threads, MOST_THREADS), bytes / BYTES_PER_THREAD);
}

/* Given a piece that is idle, it uses that on this thread. For a short run, new threads and buffers cost more
 * than they save. */
static enum tfev_status read_runs(struct scanner *scanner, struct piece *idle_piece, struct tfev_error *err)
{
	uint64_t bytes = 0;

	for (size_t run = 0; run < scanner->run_count; run++)
		bytes += tfev_run_bytes(&scanner->runs[run]);

	struct tfev_pipeline pipeline = {
		.stages = {{cut_piece, .ordered = true},
	               {decode_piece, .ordered = false},
	               {attach_piece, .ordered = true, .must_run_alone = is_irregular},
	               {reduce_piece, .ordered = false},
	               {merge_piece, .ordered = true}},
		.shared = scanner,
		.threads = tfev_threads_for(scanner->scan->env, bytes),
		.spare_jobs = SPARE_PIECES,
		.job_size = sizeof(struct piece),
		.release = release_piece,
	};
	enum tfev_status status =
		idle_piece ? tfev_pipeline_run_with(&pipeline, idle_piece, err) : tfev_pipeline_run(&pipeline, err);

	tfev_stream_close(&scanner->open_file.stream);
	tfev_file_scan_close(&scanner->file_scan);
	return status;
}

enum tfev_status tfev_scan_runs(struct tfev_scan *scan, const struct tfev_run *runs, size_t count,
                                struct tfev_error *err)
{
	struct scanner scanner = {scan, runs, count,
	                          .run_scans = tfev_calloc(count, sizeof(struct tfev_run_scan *))};

	if (!scanner.run_scans)
		return tfev_no_memory(err);

	enum tfev_status status = read_runs(&scanner, NULL, err);

	for (size_t i = 0; i < count; i++)
		free_run_scan(&scanner.run_scans[i]);
	free(scanner.run_scans);
	return status;
}

enum tfev_status tfev_scan_log(struct tfev_scan *scan, const struct tfev_log *log, struct tfev_error *err)
{
	scan->bytes_done = scan->displaced = 0;
	scan->bytes_total = log->bytes * tfev_scan_passes(scan);
	scan->hints = tfev_tag_hints_new(&scan->query->tags, &scan->query->excludes);
	if (!scan->hints)
		return tfev_no_memory(err);

	struct tfev_x_series x_series = {0};
	enum tfev_status status = scan->x_tag ? tfev_x_series_load(&x_series, scan, log, err) : TFEV_OK;

	scan->x_series = scan->x_tag ? &x_series : NULL;
	if (status == TFEV_OK)
		status = tfev_scan_runs(scan, log->runs.items, log->runs.count, err);
	if (status == TFEV_OK && !scan->quiet && log->runs.count) {
		tfev_x_series_remark(&x_series, scan->env);
		tfev_tag_hints_report(scan->hints, scan->env);
		if (!scan->counts_silently)
			tfev_remark_displaced(scan->env, scan->displaced, scan->overlap);
	}
	free(scan->hints);
	scan->hints = NULL;
	tfev_x_series_free(&x_series);
	scan->x_series = NULL;
	return status;
}

enum tfev_status tfev_scan(struct tfev_scan *scan, struct tfev_error *err)
{
	struct tfev_log log;
	enum tfev_status status = tfev_log_open(&log, scan->query, tfev_scan_log_flags(scan), scan->env, err);

	if (status == TFEV_OK)
		status = tfev_scan_log(scan, &log, err);
	tfev_log_free(&log);
	return status;
}
