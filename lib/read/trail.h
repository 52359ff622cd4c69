/* A trail remembers how far a file has been read, and samples of its records. It tells a copy of the file
 * from another file, whatever their names and inodes, so that following repeats no point. Private to
 * lib/read. */
#ifndef TFEV_READ_TRAIL_H
#define TFEV_READ_TRAIL_H

#include "read/chunk.h"

/* The hash of a few bytes. In a gzip file, offsets count inflated bytes. */
struct tfev_mark {
	uint64_t offset, size, hash;
};

/* Zeroed, it describes a file of which nothing has been read. */
struct tfev_trail {
	uint64_t position; /* Everything before it has been dealt with. The caller moves it. */

	/* In order of offset. They lie further apart as the file grows, so a gigabyte takes about 2,000. The last
	 * one is always the end of the last record. */
	TFEV_VEC(struct tfev_mark) marks;
	bool last_mark_moves;  /* The last mark is there only for that reason. */
	uint64_t next_sampled; /* The first record from this offset on gets marks that stay. */

	/* From each tag to its newest point, for a file that may be thinned out while it is followed. */
	struct tfev_map newest;
};

/* Takes the next intact records of the file. */
TFEV_MUST_USE enum tfev_status tfev_trail_add(struct tfev_trail *trail, struct tfev_span span,
                                              struct tfev_error *err);

TFEV_MUST_USE enum tfev_status tfev_trail_copy(struct tfev_trail *to, const struct tfev_trail *from,
                                               struct tfev_error *err);

/* Notes the points of a chunk in `newest`. */
TFEV_MUST_USE enum tfev_status tfev_trail_see_points(struct tfev_trail *trail, const struct tfev_chunk *chunk,
                                                     struct tfev_error *err);

/* The chunk's records from the first point on that is newer than any that was noted of its tag. */
struct tfev_span tfev_trail_skip_seen_points(const struct tfev_trail *trail, const struct tfev_chunk *chunk);

/* Forgets all but `newest`. */
void tfev_trail_rewind(struct tfev_trail *trail);

void tfev_trail_free(struct tfev_trail *trail); /* Leaves it zeroed. */

/* An open file that is being compared with trails. Set `stream`, which must be seekable and at its start; the
 * rest starts zeroed. Afterwards, seek a stream that inflates back to 0. */
struct tfev_probe {
	struct tfev_stream *stream;
	uint64_t inflated;      /* How far an inflating stream has been read. */
	struct tfev_mark start; /* The file's own first mark, kept since most comparisons end there. */
};

enum tfev_likeness {
	TFEV_OTHER_FILE,
	TFEV_SAME_START,   /* The file begins as the trail does, but then differs. */
	TFEV_PARTIAL_COPY, /* The file has the trail's first records, but not yet all of them. */
	TFEV_WHOLE_COPY,   /* The file has all the trail's records, and perhaps more. */
};

TFEV_MUST_USE enum tfev_status tfev_trail_compare(const struct tfev_trail *trail, struct tfev_probe *probe,
                                                  enum tfev_likeness *likeness, struct tfev_error *err);

#endif
