#include "write/tag_writer.h"

#include <float.h>
#include <inttypes.h>

#include "base/utf8.h"
#include "table/steps.h"

#define EVENT_SIZE (32 * TFEV_KIB) /* An event takes no further values once it is this large. */
#define EXACT_IN_FLOAT 16777216.0

static enum tfev_status check_kind(const struct tfev_tag_writer *tag_writer,
                                   const struct tfev_tag_history *known, enum tfev_kind kind,
                                   struct tfev_error *err)
{
	if (known->kind == kind)
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID,
	                 "the tag \"%.*s\" is already of kind %s%s%s, and TensorBoard cannot show the kind %s "
	                 "under it too; choose another tag, or use --prefix",
	                 TFEV_FMT(tag_writer->tag), tfev_kind_names[known->kind],
	                 tag_writer->run->path ? " in " : "", tag_writer->run->path ? tag_writer->run->path : "",
	                 tfev_kind_names[kind]);
}

static enum tfev_status make_pattern(struct tfev_tag_writer *tag_writer, struct tfev_error *err)
{
	struct tfev_buf encoded = {0};

	tfev_encode_scalar(&encoded, tag_writer->tag, 0);

	enum tfev_status status = tfev_buf_status(&encoded, err);

	if (status == TFEV_OK && encoded.size <= sizeof tag_writer->pattern) {
		memcpy(tag_writer->pattern, encoded.data, encoded.size);
		tag_writer->pattern_size = encoded.size;
	}
	tfev_buf_free(&encoded);
	return status;
}

static enum tfev_status open_full_tag(struct tfev_run_writer *run, const struct tfev_buf *name,
                                      enum tfev_kind kind, struct tfev_tag_writer **opened,
                                      struct tfev_error *err)
{
	struct tfev_str tag = tfev_buf_str(name);

	TFEV_TRY(tfev_buf_status(name, err));
	if (tag.size > TFEV_MAX_TAG)
		return tfev_fail(err, TFEV_INVALID, "the tag \"%.40s...\" is past the limit of %zu bytes", tag.data,
		                 TFEV_MAX_TAG);
	if (!tfev_utf8_valid(tag))
		return tfev_fail(err, TFEV_INVALID,
		                 "the tag \"%.*s\" is not UTF-8, and would stop TensorBoard from loading",
		                 TFEV_FMT(tag));

	struct tfev_tag_writer *tag_writer = *opened = tfev_map_put(&run->tag_writers, tag, sizeof *tag_writer);

	if (!tag_writer)
		return tfev_no_memory(err);
	if (!tag_writer->run) {
		const struct tfev_tag_history *known = tfev_map_find(&run->index.tags, tag);

		tag_writer->run = run;
		tag_writer->tag = TFEV_LAST(run->tag_writers).key;
		tag_writer->before = known ? *known : (struct tfev_tag_history){.kind = kind};
		tag_writer->added.kind = tag_writer->pending.kind = kind;
		if (kind == TFEV_SCALAR)
			TFEV_TRY(make_pattern(tag_writer, err));
	}
	return check_kind(tag_writer, &tag_writer->before, kind, err);
}

static enum tfev_status average_clash(const struct tfev_tag_writer *average, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "the tag \"%.*s\" is in the input, and --ema would write it too",
	                 TFEV_FMT(average->tag));
}

static enum tfev_status open_average(struct tfev_tag_writer *tag_writer, struct tfev_error *err)
{
	struct tfev_run_writer *run = tag_writer->run;
	struct tfev_buf *name = &run->writer->scratch;
	size_t known = run->tag_writers.count;
	struct tfev_tag_writer *average;

	tfev_buf_text(name, "/ema");
	TFEV_TRY(open_full_tag(run, name, TFEV_SCALAR, &average, err));
	if (run->tag_writers.count == known)
		return average_clash(average, err);

	average->is_average = true;
	tag_writer->average = average;
	tag_writer->ema =
		tfev_ema_resume(run->writer->options->ema.value, average->before.count, average->before.last_value);
	return TFEV_OK;
}

enum tfev_status tfev_tag_writer_open(struct tfev_run_writer *run, struct tfev_str tag, enum tfev_kind kind,
                                      struct tfev_tag_writer **tag_writer, struct tfev_error *err)
{
	const struct tfev_write_options *options = run->writer->options;
	struct tfev_buf *name = &run->writer->scratch;

	if (tag.size == 0)
		return tfev_fail(err, TFEV_INVALID, "a tag cannot be empty");

	name->size = 0;
	if (kind != TFEV_HPARAMS) /* The plugin knows its tags by name. */
		tfev_buf_text(name, options->prefix);
	tfev_buf_add(name, tag);
	TFEV_TRY(open_full_tag(run, name, kind, tag_writer, err));

	if ((*tag_writer)->is_average)
		return average_clash(*tag_writer, err);
	return options->ema.given && kind == TFEV_SCALAR && !(*tag_writer)->average
	           ? open_average(*tag_writer, err)
	           : TFEV_OK;
}

enum tfev_status tfev_tag_writer_open_top(struct tfev_writer *writer, struct tfev_str tag,
                                          enum tfev_kind kind, struct tfev_tag_writer **tag_writer,
                                          struct tfev_error *err)
{
	struct tfev_run_writer *run;

	TFEV_TRY(tfev_run_writer_open(writer, TFEV_STR(""), &run, err));
	return tfev_tag_writer_open(run, tag, kind, tag_writer, err);
}

void tfev_step_follow(struct tfev_step_finder *finder, const struct tfev_tag_writer *tag_writer)
{
	const struct tfev_tag_history *history =
		tag_writer->pending.count ? &tag_writer->pending
								  : tfev_map_find(&tag_writer->run->index.tags, tag_writer->tag);
	uint64_t count = history ? history->count : tag_writer->added.count;
	int64_t last_step = history ? history->last_step : tag_writer->added.last_step;

	if (count && (!finder->last.given || last_step > finder->last.value))
		finder->last = (struct tfev_optional_integer){true, last_step};
	finder->points = TFEV_MAX(finder->points, TFEV_MAX(tag_writer->offers.count, tag_writer->added.count));
}

enum tfev_status tfev_step_choose(const struct tfev_writer *writer, const struct tfev_step_finder *finder,
                                  int64_t *step, struct tfev_error *err)
{
	if (writer->options->step.given || writer->options->new_only)
		return tfev_step_advance(writer->options->step.value, finder->points, step, err);
	return tfev_step_advance(finder->last.value, finder->last.given, step, err);
}

enum tfev_status tfev_tag_writer_next_step(const struct tfev_tag_writer *tag_writer, int64_t *step,
                                           struct tfev_error *err)
{
	struct tfev_step_finder finder = {0};

	TFEV_TRY(tfev_run_writer_resume(tag_writer->run, err));
	tfev_step_follow(&finder, tag_writer);
	return tfev_step_choose(tag_writer->run->writer, &finder, step, err);
}

static void count_occurrence(struct tfev_occurrences *seen, const struct tfev_tag_writer *tag_writer,
                             double value)
{
	if (seen->count++ == 0) {
		seen->tag = tag_writer->tag;
		seen->value = value;
	}
}

static TFEV_INLINE enum tfev_status enter_event(struct tfev_run_writer *run, int64_t step, double wall_time,
                                                struct tfev_error *err)
{
	if (step != run->step || wall_time != run->wall_time || run->values.size >= EVENT_SIZE) {
		TFEV_TRY(tfev_run_writer_end_event(run, err));
		run->step = step;
		run->wall_time = wall_time;
	}
	return TFEV_OK;
}

/* The caller adds the point to points_written. */
static TFEV_INLINE void note_point(struct tfev_tag_writer *tag_writer, int64_t step, double wall_time,
                                   double value)
{
	struct tfev_optional_integer last = tfev_tag_writer_last_step(tag_writer);

	if (last.given && step <= last.value && !tag_writer->is_average)
		count_occurrence(&tag_writer->run->writer->stepped_back, tag_writer, 0);
	if (tag_writer->added.count++ == 0)
		tag_writer->added.first_step = step;
	tag_writer->added.last_step = step;
	tfev_history_add(&tag_writer->pending, step, wall_time, value);
}

static TFEV_INLINE enum tfev_status begin_value(struct tfev_tag_writer *tag_writer, int64_t step,
                                                double wall_time, double value, struct tfev_error *err)
{
	TFEV_TRY(enter_event(tag_writer->run, step, wall_time, err));
	note_point(tag_writer, step, wall_time, value);
	tag_writer->run->writer->points_written++;
	return TFEV_OK;
}

bool tfev_tag_writer_wants(struct tfev_tag_writer *tag_writer, const struct tfev_offer *offer)
{
	struct tfev_writer *writer = tag_writer->run->writer;
	bool is_wanted = !writer->options->new_only ||
	                 tfev_offer_is_new(&tag_writer->offers, &tag_writer->before, &writer->input, offer);

	writer->points_skipped += !is_wanted;
	return is_wanted;
}

static TFEV_INLINE enum tfev_status add_scalar(struct tfev_tag_writer *tag_writer, int64_t step,
                                               double wall_time, float value, struct tfev_error *err)
{
	TFEV_TRY(begin_value(tag_writer, step, wall_time, value, err));
	tfev_encode_scalar(&tag_writer->run->values, tag_writer->tag, value);
	return TFEV_OK;
}

static TFEV_INLINE bool may_lose_much(double value)
{
	return fabs(value) > EXACT_IN_FLOAT || fabs(value) < FLT_MIN;
}

static void check_narrowing(struct tfev_tag_writer *tag_writer, double value, float stored)
{
	struct tfev_writer *writer = tag_writer->run->writer;

	if ((isinf(stored) && isfinite(value)) || (stored == 0 && value != 0))
		count_occurrence(&writer->out_of_range, tag_writer, value);
	else if (stored != value && value == floor(value) && fabs(value) <= 0x1p64)
		count_occurrence(&writer->rounded, tag_writer, value);
}

enum tfev_status tfev_tag_writer_add_scalar(struct tfev_tag_writer *tag_writer, int64_t step,
                                            double wall_time, double value, struct tfev_error *err)
{
	if (may_lose_much(value))
		check_narrowing(tag_writer, value, (float)value);

	TFEV_TRY(add_scalar(tag_writer, step, wall_time, (float)value, err));
	if (!tag_writer->average)
		return TFEV_OK;

	/* One NaN would otherwise spoil the average for as long as the run lasts. */
	if (!isfinite((float)value)) {
		count_occurrence(&tag_writer->run->writer->not_averaged, tag_writer, value);
		return TFEV_OK;
	}
	return add_scalar(tag_writer->average, step, wall_time, (float)tfev_ema_add(&tag_writer->ema, value),
	                  err);
}

/* Adds values to the run's current event, until that is full or a tag needs more than a copy of its pattern.
 * Returns how many it added. */
static size_t add_by_patterns(void *const *tag_writers, size_t count, const struct tfev_number *values,
                              size_t stride)
{
	struct tfev_run_writer *run = ((struct tfev_tag_writer *)tag_writers[0])->run;
	char *out = tfev_buf_room(&run->values, TFEV_MIN(count * TFEV_SCALAR_PATTERN_ROOM, 2 * EVENT_SIZE));

	if (!out)
		return 0;

	const int64_t step = run->step;
	const double wall_time = run->wall_time;
	const size_t room = EVENT_SIZE - run->values.size;
	size_t size = 0;
	size_t added = 0;

	for (; added < count && size < room; added++, values += stride) {
		struct tfev_tag_writer *tag_writer = tag_writers[added];
		double value = tfev_number_real(*values);

		if (tag_writer->pattern_size == 0 || tag_writer->average)
			break;
		if (may_lose_much(value))
			check_narrowing(tag_writer, value, (float)value);
		note_point(tag_writer, step, wall_time, (float)value);
		memcpy(out + size, tag_writer->pattern, TFEV_SCALAR_PATTERN_ROOM);
		size += tag_writer->pattern_size;
		tfev_store32(out + size - 4, tfev_float_bits((float)value));
	}
	run->values.size += size;
	run->writer->points_written += added;
	return added;
}

enum tfev_status tfev_tag_writers_add_row(void *const *tag_writers, size_t count, int64_t step,
                                          double wall_time, const struct tfev_number *values, size_t stride,
                                          struct tfev_error *err)
{
	for (size_t done = 0; done < count;) {
		struct tfev_tag_writer *first = tag_writers[done];

		TFEV_TRY(enter_event(first->run, step, wall_time, err));

		size_t added = add_by_patterns(tag_writers + done, count - done, values + done * stride, stride);

		if (added == 0)
			TFEV_TRY(tfev_tag_writer_add_scalar(first, step, wall_time,
			                                    tfev_number_real(values[done * stride]), err));
		done += TFEV_MAX(added, 1);
	}
	return TFEV_OK;
}

enum tfev_status tfev_tag_writer_add_value(struct tfev_tag_writer *tag_writer, int64_t step, double wall_time,
                                           double value, struct tfev_error *err)
{
	return begin_value(tag_writer, step, wall_time, value, err);
}

enum tfev_status tfev_tag_writer_scalar(struct tfev_tag_writer *tag_writer, int64_t step, double wall_time,
                                        double value, struct tfev_error *err)
{
	if (!tfev_tag_writer_wants(tag_writer, &(struct tfev_offer){.step = step}))
		return TFEV_OK;
	return tfev_tag_writer_add_scalar(tag_writer, step, wall_time, value, err);
}

enum tfev_status tfev_tag_writer_value(struct tfev_tag_writer *tag_writer, int64_t step, double wall_time,
                                       struct tfev_buf **values, struct tfev_error *err)
{
	*values = tfev_tag_writer_wants(tag_writer, &(struct tfev_offer){.step = step}) ? &tag_writer->run->values
	                                                                                : NULL;
	return *values ? begin_value(tag_writer, step, wall_time, NAN, err) : TFEV_OK;
}

enum tfev_status tfev_tag_writers_update_index(struct tfev_run_writer *run, struct tfev_error *err)
{
	for (size_t i = 0; i < run->tag_writers.count; i++) {
		struct tfev_tag_writer *tag_writer = run->tag_writers.items[i].value;

		if (tag_writer->pending.count == 0)
			continue;

		struct tfev_tag_history *known = tfev_map_put(&run->index.tags, tag_writer->tag, sizeof *known);

		if (!known)
			return tfev_no_memory(err);
		if (known->count)
			TFEV_TRY(check_kind(tag_writer, known, tag_writer->pending.kind, err));
		tfev_history_join(known, &tag_writer->pending);
		tag_writer->pending.count = 0;
	}
	return TFEV_OK;
}

static void warn_of_doubts(const struct tfev_run_writer *run)
{
	struct tfev_occurrences doubts = {0};

	for (size_t i = 0; i < run->tag_writers.count; i++) {
		const struct tfev_tag_writer *tag_writer = run->tag_writers.items[i].value;

		if (doubts.count == 0)
			doubts.tag = tag_writer->tag;
		doubts.count +=
			tfev_offers_in_doubt(&tag_writer->offers, &tag_writer->before, tag_writer->added.count);
	}
	if (doubts.count)
		tfev_remark(
			run->writer->env, TFEV_WARNING,
			"%s: --new-only left out %" PRIu64 " point%s that the run may not have, first in \"%.*s\": "
			"the input seems to have been replaced, and neither its steps nor its times show them to be "
			"new; write to another run, or once without --new-only",
			run->path, doubts.count, tfev_plural(doubts.count), TFEV_FMT(doubts.tag));
}

void tfev_tag_writers_remark(const struct tfev_writer *writer)
{
	const struct tfev_occurrences *rounded = &writer->rounded;
	const struct tfev_occurrences *outside = &writer->out_of_range;
	const struct tfev_occurrences *back = &writer->stepped_back;

	for (size_t i = 0; i < writer->runs.count; i++)
		warn_of_doubts(writer->runs.items[i].value);
	if (rounded->count)
		tfev_note(writer->env,
		          "%" PRIu64
		          " integer%s lost digits, since scalars are float32: %.0f in \"%.*s\" is stored as %.0f",
		          rounded->count, tfev_plural(rounded->count), rounded->value, TFEV_FMT(rounded->tag),
		          (double)(float)rounded->value);
	if (outside->count)
		tfev_remark(writer->env, TFEV_WARNING,
		            "%" PRIu64 " value%s did not fit the range of float32: %s in \"%.*s\" is stored as %s",
		            outside->count, tfev_plural(outside->count), tfev_show(tfev_double(outside->value)).text,
		            TFEV_FMT(outside->tag), tfev_show(tfev_float((float)outside->value)).text);
	if (writer->not_averaged.count)
		tfev_note(writer->env,
		          "%" PRIu64 " NaN or infinite value%s left out of the moving averages, first in \"%.*s\"",
		          writer->not_averaged.count, tfev_plural(writer->not_averaged.count),
		          TFEV_FMT(writer->not_averaged.tag));
	if (back->count)
		tfev_note(
			writer->env,
			"steps repeat or go back %" PRIu64
			" time%s, first in \"%.*s\"; every point is stored, but TensorBoard shows only the later ones",
			back->count, tfev_plural(back->count), TFEV_FMT(back->tag));
}
