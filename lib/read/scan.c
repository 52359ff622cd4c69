/* Files are cut into pieces at guessed record boundaries, and threads read, check and decode the pieces at
 * once. That work is only an offer: the ordered stage takes a piece if it begins exactly where the last
 * record ended, and leaves all else (damage, a wrong guess, gzip, pipes, huge records) to one plain reader.
 */
#include "read/scan.h"

#include "base/file.h"
#include "base/pipeline.h"
#include "read/abreast.h"
#include "read/reading.h"
#include "record/frame.h"
#include "summary/hints.h"

/* With its decoded items, a piece of this size stays in a core's own cache. */
#define PIECE_SIZE (192 * TFEV_KIB)
#define LARGEST_PIECE (4 * TFEV_MIB)

struct place {
	size_t run, file;
	enum tfev_pass pass;
	uint64_t offset;
};

/* A file kept open from one piece to the next. */
struct handle {
	const struct tfev_file *file;
	struct tfev_stream stream;
	bool usable;
};

struct piece {
	struct place place;
	uint64_t end; /* UINT64_MAX for a file's last piece. */
	struct handle handle;
	struct tfev_buf bytes;
	struct tfev_span span; /* The intact records that the piece starts with. */
	struct tfev_items batch;
	struct tfev_buf prepared; /* Its size is 0 if the visitor has prepared nothing. */
};

struct scanner {
	struct tfev_scan *scan;
	const struct tfev_run *runs;
	size_t run_count;

	/* For cutting. */
	struct place next;
	struct handle handle;

	/* For delivering. */
	struct tfev_reading reading;
	struct tfev_feed feed;
	uint64_t position;
};

static const struct tfev_file *file_at(const struct scanner *scanner, const struct place *place)
{
	return &scanner->runs[place->run].files[place->file];
}

/* Whether the file can be read at any offset. Failures are left for the plain reader to meet and report. */
static bool hold(struct handle *handle, const struct tfev_file *file)
{
	struct tfev_error ignored;

	if (handle->file != file) {
		tfev_stream_close(&handle->stream);
		handle->file = file;
		handle->usable = tfev_file_open(file, &handle->stream, &ignored) == TFEV_OK &&
		                 handle->stream.seekable && handle->stream.start == 0;
	}
	return handle->usable;
}

static bool is_compressed(const struct handle *handle)
{
	struct tfev_error ignored;
	char start[TFEV_FRAME_HEADER];
	size_t got;

	return tfev_read_at(handle->stream.fd, start, sizeof start, 0, &got, "", &ignored) != TFEV_OK ||
	       tfev_records_are_gzip((struct tfev_str){start, got});
}

static uint64_t find_end(struct scanner *scanner, const struct tfev_file *file, uint64_t begin)
{
	if (file->size - begin < PIECE_SIZE + PIECE_SIZE / 2 || !hold(&scanner->handle, file) ||
	    (begin == 0 && is_compressed(&scanner->handle)))
		return UINT64_MAX;

	uint64_t end = tfev_frame_guess_boundary(scanner->handle.stream.fd, begin, begin + PIECE_SIZE);

	return end < file->size ? end : UINT64_MAX;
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
	if (piece->end != UINT64_MAX)
		return TFEV_OK;

	next->offset = 0;
	if (++next->file < scanner->runs[next->run].file_count)
		return TFEV_OK;
	next->file = 0;
	next->pass = tfev_next_pass(scanner->scan, next->pass);
	if (next->pass == TFEV_PASS_DONE)
		*next = (struct place){.run = next->run + 1, .pass = tfev_first_pass(scanner->scan)};
	return TFEV_OK;
}

static enum tfev_status prepare_items(const struct tfev_visitor *visitor, struct piece *piece,
                                      struct tfev_error *err)
{
	size_t size = piece->batch.count * visitor->prepared_size;

	piece->prepared.size = 0;
	if (!visitor->prepare || piece->place.pass != TFEV_PASS_VISIT)
		return TFEV_OK;
	if (!tfev_buf_room(&piece->prepared, size))
		return tfev_no_memory(err);
	piece->prepared.size = size;
	visitor->prepare(piece->batch.items, piece->batch.count, piece->prepared.data);
	return TFEV_OK;
}

static enum tfev_status decode_piece(void *shared, void *job, struct tfev_error *err)
{
	struct piece *piece = job;
	const struct tfev_file *file = file_at(shared, &piece->place);
	uint64_t size = TFEV_MIN(piece->end, file->size) - piece->place.offset;
	size_t got;

	piece->span = (struct tfev_span){.offset = piece->place.offset};
	if (size > LARGEST_PIECE || !hold(&piece->handle, file))
		return TFEV_OK;

	char *bytes = tfev_buf_room(&piece->bytes, (size_t)size);

	if (!bytes)
		return tfev_no_memory(err);
	if (tfev_read_at(piece->handle.stream.fd, bytes, (size_t)size, piece->place.offset, &got, file->path,
	                 err) != TFEV_OK)
		return TFEV_OK;
	piece->span.bytes = (struct tfev_str){bytes, tfev_frame_check((struct tfev_str){bytes, got}, got)};
	TFEV_TRY(tfev_items_decode(&piece->batch, piece->span.bytes, err));
	return prepare_items(((struct scanner *)shared)->scan->visitor, piece, err);
}

/* Reads plainly from scanner->position until a record begins at or after `limit`. */
static enum tfev_status catch_up(struct scanner *scanner, const struct tfev_file *file, uint64_t limit,
                                 struct tfev_error *err)
{
	struct tfev_feed *feed = &scanner->feed;
	enum tfev_status status =
		feed->file ? TFEV_OK : tfev_feed_open(feed, &scanner->reading, file, PIECE_SIZE, err);
	bool ended = status == TFEV_END;

	TFEV_TRY(tfev_end_is_ok(status));
	if (!ended)
		tfev_reader_skip_to(&feed->reader, scanner->position);

	/* After damage the reader may have an unfinished record still to report, so never stop there. */
	while (!ended && (feed->reader.position < limit || feed->batch.count == 0)) {
		TFEV_TRY(tfev_feed_next(feed, &scanner->reading, limit, &ended, err));
		TFEV_TRY(tfev_reading_deliver(&scanner->reading, file, feed->span, feed->batch.items,
		                              feed->batch.count, err));
		if (limit == UINT64_MAX)
			tfev_progress(scanner->scan->env, scanner->scan->bytes_done + feed->stream.offset,
			              scanner->scan->bytes_total);
	}
	scanner->position = ended ? UINT64_MAX : feed->reader.position;
	return TFEV_OK;
}

static enum tfev_status end_file(struct scanner *scanner, const struct place *place, struct tfev_error *err)
{
	struct tfev_reading *reading = &scanner->reading;

	tfev_feed_close(&scanner->feed);
	scanner->position = 0;
	scanner->scan->bytes_done += file_at(scanner, place)->size;
	TFEV_TRY(tfev_reading_end_file(reading, file_at(scanner, place), err));
	if (place->file + 1 < reading->run->file_count)
		return TFEV_OK;

	TFEV_TRY(tfev_reading_end_pass(reading, err));
	if (reading->pass == TFEV_PASS_DONE)
		tfev_reading_free(reading);
	return TFEV_OK;
}

static enum tfev_status deliver_piece(void *shared, void *job, struct tfev_error *err)
{
	struct scanner *scanner = shared;
	struct piece *piece = job;
	const struct tfev_file *file = file_at(scanner, &piece->place);

	if (!scanner->reading.run)
		tfev_reading_start(&scanner->reading, scanner->scan, &scanner->runs[piece->place.run]);

	if (piece->span.bytes.size && piece->span.offset == scanner->position) {
		scanner->reading.prepared = piece->prepared.size ? piece->prepared.data : NULL;
		TFEV_TRY(tfev_reading_deliver(&scanner->reading, file, piece->span, piece->batch.items,
		                              piece->batch.count, err));
		scanner->reading.prepared = NULL;
		scanner->position += piece->span.bytes.size;
		if (scanner->position == file->size)
			scanner->position = UINT64_MAX;
	}
	if (scanner->position < piece->end)
		TFEV_TRY(catch_up(scanner, file, piece->end, err));

	tfev_progress(scanner->scan->env, scanner->scan->bytes_done + piece->place.offset,
	              scanner->scan->bytes_total);
	return piece->end == UINT64_MAX ? end_file(scanner, &piece->place, err) : TFEV_OK;
}

static void release_piece(void *job)
{
	struct piece *piece = job;

	tfev_stream_close(&piece->handle.stream);
	tfev_buf_free(&piece->bytes);
	tfev_buf_free(&piece->prepared);
	tfev_items_free(&piece->batch);
}

unsigned tfev_scan_log_flags(const struct tfev_scan *scan)
{
	return tfev_first_pass(scan) == TFEV_PASS_VISIT ? 0 : TFEV_LOG_REREAD;
}

enum tfev_status tfev_scan_runs(struct tfev_scan *scan, const struct tfev_run *runs, size_t count,
                                struct tfev_error *err)
{
	struct scanner scanner = {
		.scan = scan, .runs = runs, .run_count = count, .next.pass = tfev_first_pass(scan)};
	uint64_t bytes = 0;

	for (size_t run = 0; run < count; run++)
		bytes += tfev_run_bytes(&runs[run]);

	struct tfev_pipeline pipeline = {
		.stages = {{cut_piece, .ordered = true},
	               {decode_piece, .ordered = false},
	               {deliver_piece, .ordered = true}},
		.shared = &scanner,
		.threads = tfev_scan_threads(scan, bytes),
		.job_size = sizeof(struct piece),
		.release = release_piece,
	};
	enum tfev_status status = tfev_pipeline_run(&pipeline, err);

	tfev_stream_close(&scanner.handle.stream);
	tfev_feed_close(&scanner.feed);
	tfev_reading_free(&scanner.reading);
	return status;
}

enum tfev_status tfev_scan_log(struct tfev_scan *scan, const struct tfev_log *log, struct tfev_error *err)
{
	scan->bytes_done = scan->bytes_total = scan->displaced = 0;
	for (enum tfev_pass pass = tfev_first_pass(scan); pass != TFEV_PASS_DONE;
	     pass = tfev_next_pass(scan, pass))
		scan->bytes_total += log->bytes;

	scan->hints = tfev_tag_hints_new(&scan->query->tags, &scan->query->excludes);
	if (!scan->hints)
		return tfev_no_memory(err);

	enum tfev_status status = tfev_suits_abreast(scan, log)
	                              ? tfev_scan_abreast(scan, log, err)
	                              : tfev_scan_runs(scan, log->runs.items, log->runs.count, err);

	if (status == TFEV_OK && !scan->quiet && log->runs.count) {
		tfev_tag_hints_report(scan->hints, scan->env);
		if (!scan->counts_silently)
			tfev_remark_displaced(scan->env, scan->displaced, scan->overlap);
	}
	free(scan->hints);
	scan->hints = NULL;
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
