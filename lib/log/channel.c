#include "log/channel.h"

#include <float.h>
#include <inttypes.h>

#include "base/utf8.h"

#define EVENT_SIZE (32 * TFEV_KIB) /* An event takes no further values once it is this large. */
#define EXACT_IN_FLOAT 16777216.0

static enum tfev_status check_kind(const struct tfev_channel *channel, const struct tfev_tag_history *known,
                                   enum tfev_kind kind, struct tfev_error *err)
{
	if (!known || known->kind == kind)
		return TFEV_OK;
	return tfev_fail(err, TFEV_INVALID,
	                 "the tag \"%.*s\" is already of kind %s%s%s, and TensorBoard cannot show the kind %s "
	                 "under it too; choose another tag, or use --prefix",
	                 TFEV_FMT(channel->tag), tfev_kind_names[known->kind],
	                 channel->target->path ? " in " : "", channel->target->path ? channel->target->path : "",
	                 tfev_kind_names[kind]);
}

static enum tfev_status open_exactly(struct tfev_target *target, const struct tfev_buf *name,
                                     enum tfev_kind kind, struct tfev_channel **opened,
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

	struct tfev_channel *channel = *opened = tfev_map_put(&target->channels, tag, sizeof *channel);

	if (!channel)
		return tfev_no_memory(err);
	if (!channel->target) {
		const struct tfev_tag_history *known = tfev_map_find(&target->ledger.tags, tag);

		channel->target = target;
		channel->tag = TFEV_LAST(target->channels).key;
		channel->before = known ? *known : (struct tfev_tag_history){.kind = kind};
		channel->added.kind = channel->pending.kind = kind;
	}
	return check_kind(channel, &channel->before, kind, err);
}

static enum tfev_status average_clash(const struct tfev_channel *average, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "the tag \"%.*s\" is in the input, and --ema would write it too",
	                 TFEV_FMT(average->tag));
}

static enum tfev_status open_average(struct tfev_channel *channel, struct tfev_error *err)
{
	struct tfev_target *target = channel->target;
	struct tfev_buf *name = &target->writer->scratch;
	size_t known = target->channels.count;
	struct tfev_channel *average;

	tfev_buf_text(name, "/ema");
	TFEV_TRY(open_exactly(target, name, TFEV_SCALAR, &average, err));
	if (target->channels.count == known)
		return average_clash(average, err);

	average->is_average = true;
	channel->average = average;
	channel->ema = tfev_ema_resume(target->writer->options->ema.value, average->before.count,
	                               average->before.last_value);
	return TFEV_OK;
}

enum tfev_status tfev_channel_open(struct tfev_target *target, struct tfev_str tag, enum tfev_kind kind,
                                   struct tfev_channel **channel, struct tfev_error *err)
{
	const struct tfev_write_options *options = target->writer->options;
	struct tfev_buf *name = &target->writer->scratch;

	if (tag.size == 0)
		return tfev_fail(err, TFEV_INVALID, "a tag cannot be empty");

	name->size = 0;
	if (kind != TFEV_HPARAMS) /* The plugin knows its tags by name. */
		tfev_buf_text(name, options->prefix);
	tfev_buf_add(name, tag);
	TFEV_TRY(open_exactly(target, name, kind, channel, err));

	if ((*channel)->is_average)
		return average_clash(*channel, err);
	return options->ema.given && kind == TFEV_SCALAR && !(*channel)->average ? open_average(*channel, err)
	                                                                         : TFEV_OK;
}

enum tfev_status tfev_channel_open_top(struct tfev_writer *writer, struct tfev_str tag, enum tfev_kind kind,
                                       struct tfev_channel **channel, struct tfev_error *err)
{
	struct tfev_target *target;

	TFEV_TRY(tfev_writer_target(writer, TFEV_STR(""), &target, err));
	return tfev_channel_open(target, tag, kind, channel, err);
}

void tfev_step_follow(struct tfev_step_finder *finder, const struct tfev_channel *channel)
{
	const struct tfev_tag_history *history = channel->pending.count
	                                             ? &channel->pending
	                                             : tfev_map_find(&channel->target->ledger.tags, channel->tag);

	if (!history)
		history = &channel->added;
	if (history->count && (!finder->last.given || history->last_step > finder->last.value))
		finder->last = (struct tfev_optional_integer){true, history->last_step};
	finder->points = TFEV_MAX(finder->points, TFEV_MAX(channel->offered, channel->added.count));
}

enum tfev_status tfev_step_choose(const struct tfev_writer *writer, const struct tfev_step_finder *finder,
                                  int64_t *step, struct tfev_error *err)
{
	if (writer->options->step.given || writer->options->new_only)
		return tfev_step_advance(writer->options->step.value, finder->points, step, err);
	return tfev_step_advance(finder->last.value, finder->last.given, step, err);
}

enum tfev_status tfev_step_advance(int64_t first, uint64_t count, int64_t *step, struct tfev_error *err)
{
	if (__builtin_add_overflow(first, count, step))
		return tfev_fail(err, TFEV_INVALID, "the step would pass the largest there is; give a lower --step");
	return TFEV_OK;
}

enum tfev_status tfev_channel_next_step(const struct tfev_channel *channel, int64_t *step,
                                        struct tfev_error *err)
{
	struct tfev_step_finder finder = {0};

	TFEV_TRY(tfev_target_resume(channel->target, err));
	tfev_step_follow(&finder, channel);
	return tfev_step_choose(channel->target->writer, &finder, step, err);
}

/* A point is new if it lies beyond the tag's last step. But a logger that was restarted repeats steps, so
 * when the input retraces what the run holds, from its first step to its last in as many points, it is a
 * longer version of the same series, and all that follows is new whatever its step. */
static bool is_new(struct tfev_channel *channel, int64_t step)
{
	const struct tfev_tag_history *before = &channel->before;
	uint64_t number = ++channel->offered;

	if (before->count == 0)
		return true;
	if (number == 1)
		channel->retracing = step == before->first_step;
	if ((number <= before->count && step > before->highest_step) ||
	    (number == before->count && step != before->last_step))
		channel->retracing = false;
	return channel->retracing ? number > before->count : step > before->last_step;
}

static void count_incident(struct tfev_incident *incident, const struct tfev_channel *channel, double value)
{
	if (incident->count++ == 0) {
		incident->tag = channel->tag;
		incident->value = value;
	}
}

static TFEV_INLINE enum tfev_status begin_value(struct tfev_channel *channel, int64_t step, double wall_time,
                                                double value, struct tfev_error *err)
{
	struct tfev_target *target = channel->target;
	const struct tfev_tag_history *latest = channel->added.count ? &channel->added : &channel->before;

	if (step != target->step || wall_time != target->wall_time || target->values.size >= EVENT_SIZE) {
		TFEV_TRY(tfev_target_end_event(target, err));
		target->step = step;
		target->wall_time = wall_time;
	}
	if (latest->count && step <= latest->last_step && !channel->is_average)
		count_incident(&target->writer->stepped_back, channel, 0);
	tfev_history_add(&channel->added, step, value);
	tfev_history_add(&channel->pending, step, value);
	target->writer->written++;
	return TFEV_OK;
}

static TFEV_INLINE bool skips(struct tfev_channel *channel, int64_t step)
{
	struct tfev_writer *writer = channel->target->writer;
	bool skip = writer->options->new_only && !is_new(channel, step);

	writer->skipped += skip;
	return skip;
}

static TFEV_INLINE enum tfev_status add_scalar(struct tfev_channel *channel, int64_t step, double wall_time,
                                               float value, struct tfev_error *err)
{
	TFEV_TRY(begin_value(channel, step, wall_time, value, err));
	tfev_encode_scalar(&channel->target->values, channel->tag, value);
	return TFEV_OK;
}

static void check_narrowing(struct tfev_channel *channel, double value, float stored)
{
	struct tfev_writer *writer = channel->target->writer;

	if ((isinf(stored) && isfinite(value)) || (stored == 0 && value != 0))
		count_incident(&writer->out_of_range, channel, value);
	else if (stored != value && value == floor(value) && fabs(value) <= 0x1p64)
		count_incident(&writer->rounded, channel, value);
}

enum tfev_status tfev_channel_scalar(struct tfev_channel *channel, int64_t step, double wall_time,
                                     double value, struct tfev_error *err)
{
	if (skips(channel, step))
		return TFEV_OK;
	if (fabs(value) > EXACT_IN_FLOAT || fabs(value) < FLT_MIN)
		check_narrowing(channel, value, (float)value);

	TFEV_TRY(add_scalar(channel, step, wall_time, (float)value, err));
	if (!channel->average)
		return TFEV_OK;

	/* One NaN would otherwise spoil the average for as long as the run lasts. */
	if (!isfinite((float)value)) {
		count_incident(&channel->target->writer->not_averaged, channel, value);
		return TFEV_OK;
	}
	return add_scalar(channel->average, step, wall_time, (float)tfev_ema_add(&channel->ema, value), err);
}

enum tfev_status tfev_channel_value(struct tfev_channel *channel, int64_t step, double wall_time,
                                    struct tfev_buf **values, struct tfev_error *err)
{
	*values = skips(channel, step) ? NULL : &channel->target->values;
	return *values ? begin_value(channel, step, wall_time, NAN, err) : TFEV_OK;
}

enum tfev_status tfev_channels_enter(struct tfev_target *target, struct tfev_error *err)
{
	for (size_t i = 0; i < target->channels.count; i++) {
		struct tfev_channel *channel = target->channels.items[i].value;

		if (channel->pending.count == 0)
			continue;

		struct tfev_tag_history *known = tfev_map_put(&target->ledger.tags, channel->tag, sizeof *known);

		if (!known)
			return tfev_no_memory(err);
		if (known->count)
			TFEV_TRY(check_kind(channel, known, channel->pending.kind, err));
		tfev_history_join(known, &channel->pending);
		channel->pending.count = 0;
	}
	return TFEV_OK;
}

void tfev_channels_remark(const struct tfev_writer *writer)
{
	const struct tfev_incident *rounded = &writer->rounded;
	const struct tfev_incident *outside = &writer->out_of_range;
	const struct tfev_incident *back = &writer->stepped_back;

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
