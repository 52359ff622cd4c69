/* One tag of one run that is being written to. */
#ifndef TFEV_WRITE_TAG_WRITER_H
#define TFEV_WRITE_TAG_WRITER_H

#include "array/moments.h"
#include "event/encode.h"
#include "write/writer.h"

struct tfev_added_points {
	enum tfev_kind kind;
	uint64_t count;
	int64_t first_step, last_step;
};

#define TFEV_SCALAR_PATTERN_ROOM 64

struct tfev_tag_writer {
	struct tfev_run_writer *run;
	struct tfev_str tag; /* The tag as it is stored, with the prefix. */

	struct tfev_tag_history before;  /* The points that the run had when the tag writer was opened. */
	struct tfev_added_points added;  /* The points written since then. */
	struct tfev_tag_history pending; /* Those of the added points that the run's index does not have yet. */

	/* An encoded scalar of this tag, whose last four bytes are the value. The size is 0 for a long tag. */
	char pattern[TFEV_SCALAR_PATTERN_ROOM];
	size_t pattern_size;

	struct tfev_offers offers; /* Under new_only, the points offered, whether written or skipped. */

	struct tfev_tag_writer *average; /* The tag writer for this tag's moving average, or NULL. */
	struct tfev_ema ema;
	bool is_average; /* This tag is the moving average of another. */

	const void *owner; /* The caller may note here which source has the tag, to notice a second one. */
};

/* The step of the tag's last point, whether that was added or there before. Not given if it has none. */
static inline struct tfev_optional_integer tfev_tag_writer_last_step(const struct tfev_tag_writer *tag_writer)
{
	if (tag_writer->added.count)
		return (struct tfev_optional_integer){true, tag_writer->added.last_step};
	return (struct tfev_optional_integer){tag_writer->before.count > 0, tag_writer->before.last_step};
}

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

/* Works out the step for points that bring none. Start it zeroed, call tfev_step_follow for each tag that
 * is to share the step, and then tfev_step_choose. That gives one more than the last step of any of them, or
 * 0. But with the `step` option the count starts there, and under new_only at 0, so that a row keeps its
 * step. */
struct tfev_step_finder {
	struct tfev_optional_integer last; /* The highest of the tags' last steps. */
	uint64_t points;                   /* The most points that any of the tags was offered by this writer. */
};

void tfev_step_follow(struct tfev_step_finder *finder, const struct tfev_tag_writer *tag_writer);
TFEV_MUST_USE enum tfev_status tfev_step_choose(const struct tfev_writer *writer,
                                                const struct tfev_step_finder *finder, int64_t *step,
                                                struct tfev_error *err);

/* The step for the next point of a tag that shares its step with no other. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_next_step(const struct tfev_tag_writer *tag_writer,
                                                         int64_t *step, struct tfev_error *err);

/* Stores the value as a float32. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_scalar(struct tfev_tag_writer *tag_writer, int64_t step,
                                                      double wall_time, double value, struct tfev_error *err);

/* For the other kinds: sets *values to the buffer into which the caller encodes one value with the tag
 * tag_writer->tag, or to NULL if the point is not new and is to be left out. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_value(struct tfev_tag_writer *tag_writer, int64_t step,
                                                     double wall_time, struct tfev_buf **values,
                                                     struct tfev_error *err);

/* The two functions above leave a point out by its step alone. A caller that knows more first asks this one,
 * once for each point, and gives those that are wanted to the two below. */
bool tfev_tag_writer_wants(struct tfev_tag_writer *tag_writer, const struct tfev_offer *offer);
TFEV_MUST_USE enum tfev_status tfev_tag_writer_add_scalar(struct tfev_tag_writer *tag_writer, int64_t step,
                                                          double wall_time, double value,
                                                          struct tfev_error *err);

/* The same for several tag writers of one run, but quicker. Each one's value is `stride` after the last. */
TFEV_MUST_USE enum tfev_status tfev_tag_writers_add_row(void *const *tag_writers, size_t count, int64_t step,
                                                        double wall_time, const struct tfev_number *values,
                                                        size_t stride, struct tfev_error *err);

/* Accounts for a value that the caller goes on to encode. `value` is NaN unless that is a scalar. */
TFEV_MUST_USE enum tfev_status tfev_tag_writer_add_value(struct tfev_tag_writer *tag_writer, int64_t step,
                                                         double wall_time, double value,
                                                         struct tfev_error *err);

/* For the writer: these add the pending points to a run's fresh index, and make the closing remarks. */
TFEV_MUST_USE enum tfev_status tfev_tag_writers_update_index(struct tfev_run_writer *run,
                                                             struct tfev_error *err);
void tfev_tag_writers_remark(const struct tfev_writer *writer);

#endif
