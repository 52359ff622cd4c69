/* Streams checksummed records from a stream, and finds its way past damage in time linear in the input.
 * Memory follows the bytes read, never a claimed length. */
#ifndef TFEV_RECORD_READER_H
#define TFEV_RECORD_READER_H

#include "base/stream.h"
#include "base/vec.h"
#include "record/foreign.h"

/* Whole records, one after another, whose checksums all match. */
struct tfev_span {
	struct tfev_str bytes;
	uint64_t offset; /* In a compressed file, offsets count inflated bytes. */
};

/* Bytes from begin up to, not including, end that hold no usable record. */
struct tfev_damage {
	uint64_t begin, end;
	const char *cause;
	const struct tfev_foreign_format *format; /* Set if the whole file is in another known format. */
	bool unfinished; /* Only the last record is incomplete, as in any live or killed job. */
	uint64_t line;   /* For a table's unfinished last row, in the place of `begin` and `end`; otherwise 0. */
};

struct tfev_reader {
	struct tfev_stream *stream;
	size_t block;              /* How much to read at a time. */
	uint64_t position;         /* Where the next record should begin. */
	struct tfev_damage damage; /* After TFEV_CORRUPT or TFEV_TRUNCATED. */

	/* Private. */
	struct tfev_buf window;
	uint64_t window_offset;
	bool exhausted;
	bool compression_broken;
	uint64_t unfinished_at; /* A last, incomplete record that followed damage; 0 if none. */
	uint64_t suspect_until; /* How far a failed record claimed to reach. */
	TFEV_VEC(uint32_t) checkpoints;
};

/* Starts at the beginning of a stream, which is borrowed, and inflates it if it is compressed. */
TFEV_MUST_USE enum tfev_status tfev_reader_start(struct tfev_reader *reader, struct tfev_stream *stream,
                                                 size_t block, struct tfev_error *err);

/* Goes on from another record boundary. Only for plain, seekable streams. */
void tfev_reader_skip_to(struct tfev_reader *reader, uint64_t position);

/* TFEV_OK         *span has at least one record, and no more that begin at or after `limit`. Its bytes are
 *                 valid until the next call.
 * TFEV_END        The input is used up.
 * TFEV_CORRUPT    reader->damage was skipped; call again. err is untouched.
 * TFEV_TRUNCATED  The same, for an unfinished last record.
 * After any other status, only free. */
TFEV_MUST_USE enum tfev_status tfev_reader_next(struct tfev_reader *reader, uint64_t limit,
                                                struct tfev_span *span, struct tfev_error *err);

/* Shows the start of the next record, unchecked but for its header. Gives TFEV_END if no header comes next.
 */
TFEV_MUST_USE enum tfev_status tfev_reader_peek(struct tfev_reader *reader, struct tfev_str *start,
                                                struct tfev_error *err);

/* Whether bytes that were read from the stream are still waiting to be looked at. */
bool tfev_reader_has_more(const struct tfev_reader *reader);

/* After TFEV_CORRUPT: whether the input neither starts with a header nor holds any intact record. */
bool tfev_reader_found_nothing(const struct tfev_reader *reader);

void tfev_reader_free(struct tfev_reader *reader); /* Accepts a zeroed reader. */

/* The compression of an event file that starts with these bytes. A plain one can start like gzip too. */
enum tfev_compression tfev_compression_of_records(struct tfev_str start);

#endif
