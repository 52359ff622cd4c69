/* What the commands that write points from arrays share: opens the tags of each snapshot, sees that no two
 * arrays share a tag, and chooses the step and the time. */
#ifndef TFEV_INGEST_SNAPSHOT_WRITER_H
#define TFEV_INGEST_SNAPSHOT_WRITER_H

#include "source/snapshot.h"
#include "write/tag_writer.h"

struct tfev_snapshot_writer {
	/* The files of a series would bring the same notes again and again. This env passes each note on once,
	 * whichever file it is about. */
	struct tfev_env env;
	struct tfev_map notes_given;

	struct tfev_writer *writer;
	struct tfev_snapshot_reader reader;
	struct tfev_map tag_uses; /* From each tag to its last use. */
	struct tfev_buf tag;      /* The caller puts here the tag that is to be opened next. */

	/* For the current snapshot. */
	const struct tfev_snapshot *snapshot;
	uint64_t snapshot_number;
	TFEV_VEC(struct tfev_tag_writer *) tag_writers; /* The tags that are to get a point, in order. */
	struct tfev_step_finder finder;
	int64_t step;
	double time;
};

/* Close the snapshot writer even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_snapshot_writer_open(struct tfev_snapshot_writer *out,
                                                         struct tfev_writer *writer,
                                                         const struct tfev_array_options *options,
                                                         struct tfev_error *err);
void tfev_snapshot_writer_close(struct tfev_snapshot_writer *out);

/* For each snapshot: begin it, open its tags, and then choose the step. `key` names the array in messages. */
void tfev_snapshot_begin(struct tfev_snapshot_writer *out, const struct tfev_snapshot *snapshot);
TFEV_MUST_USE enum tfev_status tfev_snapshot_open_tag(struct tfev_snapshot_writer *out, struct tfev_str key,
                                                      enum tfev_kind kind,
                                                      struct tfev_tag_writer **tag_writer,
                                                      struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_snapshot_choose_step(struct tfev_snapshot_writer *out,
                                                         struct tfev_error *err);

/* Opens the tag NAME, or for a batch NAME/0 and so on, and adds them to out->tag_writers. */
TFEV_MUST_USE enum tfev_status tfev_snapshot_add_tags(struct tfev_snapshot_writer *out, struct tfev_str name,
                                                      size_t count, bool is_batch, enum tfev_kind kind,
                                                      struct tfev_error *err);

/* Whether --new-only is sure to leave out the points of all these tags, so that their arrays need not be
 * read. If so, the points count as skipped. */
TFEV_MUST_USE enum tfev_status tfev_snapshot_skip_if_old(const struct tfev_snapshot_writer *out,
                                                         struct tfev_tag_writer *const *tag_writers,
                                                         size_t count, bool *is_old, struct tfev_error *err);

/* Writes a PNG, JPEG or GIF file. */
TFEV_MUST_USE enum tfev_status tfev_snapshot_write_image(const struct tfev_snapshot_writer *out,
                                                         struct tfev_tag_writer *tag_writer,
                                                         struct tfev_str file, struct tfev_error *err);

#endif
