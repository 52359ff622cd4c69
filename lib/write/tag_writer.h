/* One tag of one run that is being written to. */
#ifndef TFEV_WRITE_TAG_WRITER_H
#define TFEV_WRITE_TAG_WRITER_H

#include "array/moments.h"
#include "event/encode.h"
#include "write/writer.h"

struct tfev_tag_writer {
	struct tfev_run_writer *run;
	struct tfev_str tag; /* With the prefix. */

	struct tfev_tag_history before;  /* In the run when the tag writer was opened. */
	struct tfev_tag_history added;   /* Written through the tag writer. */
	struct tfev_tag_history pending; /* The part of that which is not in the index yet. */

	uint64_t offered; /* For new_only. */
	bool retracing;

	struct tfev_tag_writer *average;
	struct tfev_ema ema;
	bool is_average;

	const void *owner; /* Free for the caller, to notice two sources that want one tag. */
};

/* Finds or opens a tag writer, which lives as long as the writer. Gives TFEV_INVALID if the tag is empty, too
 * long or not UTF-8, or has another kind. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_open(struct tfev_run_writer *run, struct tfev_str tag,
                                                    enum tfev_kind kind, struct tfev_tag_writer **tag_writer,
                                                    struct tfev_error *err);

/* The same in the writer's top run. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_open_top(struct tfev_writer *writer, struct tfev_str tag,
                                                        enum tfev_kind kind,
                                                        struct tfev_tag_writer **tag_writer,
                                                        struct tfev_error *err);

/* Works out the step for points that bring none. Start it zeroed, show it the tag writers that are to share a
 * step, and ask. The answer is one more than the last step of any of them, or 0. But with the `step` option
 * the count starts there, and under new_only at 0, so that a row keeps its step. */
struct tfev_step_finder {
	struct tfev_optional_integer last;
	uint64_t points; /* The most that this writer has given any of the tag writers. */
};

void tfev_step_follow(struct tfev_step_finder *finder, const struct tfev_tag_writer *tag_writer);
TFEV_MUST_USE enum tfev_status tfev_step_choose(const struct tfev_writer *writer,
                                                const struct tfev_step_finder *finder, int64_t *step,
                                                struct tfev_error *err);

/* The step for the next point of a tag writer that counts its own, by the same rule. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_next_step(const struct tfev_tag_writer *tag_writer,
                                                         int64_t *step, struct tfev_error *err);

/* Stores the value as a float32. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_scalar(struct tfev_tag_writer *tag_writer, int64_t step,
                                                      double wall_time, double value, struct tfev_error *err);

/* For the other kinds: sets *values to the buffer into which the caller encodes one value with tag
 * writer->tag, or to NULL if the point is not new and is to be left out. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_value(struct tfev_tag_writer *tag_writer, int64_t step,
                                                     double wall_time, struct tfev_buf **values,
                                                     struct tfev_error *err);

/* For the writer: enters the pending points in the run's fresh index; and makes the closing remarks. */
TFEV_MUST_USE enum tfev_status tfev_tag_writers_enter(struct tfev_run_writer *run, struct tfev_error *err);
void tfev_tag_writers_remark(const struct tfev_writer *writer);

#endif
