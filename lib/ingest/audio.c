#include "ingest/audio.h"

#include <inttypes.h>

#include "format/media.h"
#include "ingest/snapshot_writer.h"

#define MOST_CHANNELS 8
#define HIGHEST_RATE 768000
#define SAMPLE_SIZE 2

/* An array as sounds. The view's axes are these. */
enum axis {
	SOUND,
	FRAME,
	CHANNEL,
};

struct recorder {
	const struct tfev_audio_options *options;
	struct tfev_snapshot_writer out;
	struct tfev_buf wav;

	/* For one snapshot. */
	size_t written;
	uint64_t clipped;
};

/* Of several axes, the longest is the time. False if the shape is not that of sounds. */
static bool arrange(const struct tfev_view *given, struct tfev_view *view)
{
	size_t rank = given->shape.rank;
	const uint64_t *sizes = given->shape.sizes;
	enum axis roles[3] = {FRAME};

	if (rank < 1 || rank > 3 || tfev_view_count(given) == 0)
		return false;
	if (rank > 1) {
		bool is_time_last = sizes[rank - 1] >= sizes[rank - 2];

		roles[0] = SOUND;
		roles[rank - 1] = is_time_last ? FRAME : CHANNEL;
		roles[rank - 2] = is_time_last ? CHANNEL : FRAME;
	}
	if (rank == 2 && roles[0] == CHANNEL && sizes[0] > 2)
		roles[0] = SOUND;

	*view = (struct tfev_view){.shape = {3, {1, 1, 1}}, .offset = given->offset};
	for (size_t axis = 0; axis < rank; axis++) {
		view->shape.sizes[roles[axis]] = sizes[axis];
		view->strides[roles[axis]] = given->strides[axis];
	}
	return view->shape.sizes[CHANNEL] <= MOST_CHANNELS;
}

static bool is_sample_type(enum tfev_dtype dtype)
{
	return tfev_dtype_class(dtype) == 'f' || dtype == TFEV_INT16 || dtype == TFEV_INT32 ||
	       dtype == TFEV_UINT8;
}

/* Integers have the ranges that they have in a WAV file. Floats are scaled as by PyTorch's writer. */
static int16_t sample_of(double value, enum tfev_dtype dtype)
{
	switch (dtype) {
	case TFEV_INT16:
		return (int16_t)value;
	case TFEV_INT32:
		return (int16_t)floor(value / 65536);
	case TFEV_UINT8:
		return (int16_t)((value - 128) * 256);
	case TFEV_FLOAT64:
		return (int16_t)(fmax(fmin(value, 1), -1) * INT16_MAX);
	default:
		return (int16_t)((float)fmax(fmin(value, 1), -1) * (float)INT16_MAX);
	}
}

static enum tfev_status add_samples(struct recorder *recorder, struct tfev_elements *elements, uint64_t total,
                                    struct tfev_error *err)
{
	const struct tfev_subarray *subarray = elements->subarray;
	bool are_floats = tfev_dtype_class(subarray->dtype) == 'f';
	double block[TFEV_ELEMENT_BLOCK];

	for (size_t count; total; total -= count) {
		count = (size_t)TFEV_MIN(total, TFEV_ELEMENT_BLOCK);
		TFEV_TRY(tfev_elements_read(elements, block, count, err));
		for (size_t i = 0; i < count; i++) {
			if (!isfinite(block[i]))
				return tfev_member_fail(subarray->member, err, "a sample is NaN or infinite");
			recorder->clipped += are_floats && fabs(block[i]) > 1;
			tfev_buf_little_endian(&recorder->wav, (uint16_t)sample_of(block[i], subarray->dtype),
			                       SAMPLE_SIZE);
		}
	}
	return tfev_buf_status(&recorder->wav, err);
}

static enum tfev_status write_wav(struct recorder *recorder, struct tfev_str wav, struct tfev_error *err)
{
	struct tfev_tag_writer *tag_writer = recorder->out.tag_writers.items[recorder->written++];
	struct tfev_media media = tfev_media_identify(wav);
	struct tfev_buf *values;

	TFEV_TRY(tfev_tag_writer_value(tag_writer, recorder->out.step, recorder->out.time, &values, err));
	if (values)
		tfev_encode_audio(values, tag_writer->tag,
		                  &(struct tfev_audio){media.sample_rate, media.channels, media.frames, wav});
	return TFEV_OK;
}

static enum tfev_status write_sounds(struct recorder *recorder, struct tfev_elements *elements,
                                     const struct tfev_shape *shape, struct tfev_error *err)
{
	struct tfev_media media = {.channels = (uint32_t)shape->sizes[CHANNEL],
	                           .sample_rate = (uint32_t)recorder->options->rate,
	                           .frames = (uint32_t)shape->sizes[FRAME]};

	for (uint64_t i = 0; i < shape->sizes[SOUND]; i++) {
		recorder->wav.size = 0;
		tfev_wav_add_header(&recorder->wav, &media);
		TFEV_TRY(add_samples(recorder, elements, shape->sizes[FRAME] * shape->sizes[CHANNEL], err));
		TFEV_TRY(write_wav(recorder, tfev_buf_str(&recorder->wav), err));
	}
	return TFEV_OK;
}

static enum tfev_status write_subarray(struct recorder *recorder, const struct tfev_subarray *subarray,
                                       struct tfev_error *err)
{
	struct tfev_elements elements;
	struct tfev_view view;

	if (!arrange(subarray->view, &view))
		return TFEV_OK;

	enum tfev_status status = tfev_elements_open(&elements, subarray, &view, err);

	recorder->clipped = 0;
	if (status == TFEV_OK)
		status = write_sounds(recorder, &elements, &view.shape, err);
	tfev_elements_close(&elements);
	if (status == TFEV_OK && recorder->clipped)
		tfev_remark(&recorder->out.env, TFEV_WARNING,
		            "%s: \"%.*s\": clipped %" PRIu64
		            " sample%s beyond -1:1; --rescale maps another range to that",
		            subarray->member->archive->name, TFEV_FMT(subarray->name), recorder->clipped,
		            tfev_plural(recorder->clipped));
	return status;
}

static enum tfev_status plan_subarray(struct recorder *recorder, const struct tfev_subarray *subarray,
                                      struct tfev_error *err)
{
	const struct tfev_member *member = subarray->member;
	struct tfev_view view;

	if (!arrange(subarray->view, &view)) {
		tfev_note(&recorder->out.env,
		          "%s: skipped \"%.*s\": the shape %s is not that of a sound or a batch of them",
		          member->archive->name, TFEV_FMT(subarray->name),
		          tfev_show_shape(&subarray->view->shape).text);
		return TFEV_OK;
	}
	if (recorder->options->rate == 0)
		return tfev_suggest_option(
			err,
			tfev_fail(err, TFEV_USAGE, "%s: an array does not tell its sample rate", member->archive->name),
			"give --rate, such as --rate 16000");
	if (!is_sample_type(subarray->dtype))
		return tfev_suggest_option(err,
		                           tfev_member_fail(member, err, "samples of %s have no usual range",
		                                            tfev_dtype_name(subarray->dtype)),
		                           "give theirs, as in --rescale=-32768:32767=-1:1");
	if (view.shape.sizes[FRAME] * view.shape.sizes[CHANNEL] > TFEV_MAX_DOCUMENT / SAMPLE_SIZE)
		return tfev_member_fail(member, err, "the sound would be larger than the limit of %zu MiB",
		                        TFEV_MAX_DOCUMENT / TFEV_MIB);

	size_t count = (size_t)view.shape.sizes[SOUND];

	return tfev_snapshot_add_tags(&recorder->out, subarray->name, count, count > 1, TFEV_AUDIO, err);
}

static enum tfev_status write_snapshot(void *context, const struct tfev_snapshot *snapshot,
                                       struct tfev_error *err)
{
	struct recorder *recorder = context;
	const struct tfev_audio_options *options = recorder->options;
	struct tfev_str file = snapshot->archive.media;
	bool is_old;

	recorder->written = 0;
	tfev_snapshot_begin(&recorder->out, snapshot);
	if (file.size)
		TFEV_TRY(tfev_snapshot_add_tags(&recorder->out, snapshot->name, 1, false, TFEV_AUDIO, err));
	for (size_t i = 0; i < snapshot->subarrays.count; i++)
		TFEV_TRY(plan_subarray(recorder, &snapshot->subarrays.items[i], err));
	if (recorder->out.tag_writers.count == 0)
		return tfev_fail_with_advice(err, "--slice can pick a part of one",
		                             "%s: no array is a sound or a batch of them", snapshot->archive.name);

	TFEV_TRY(tfev_snapshot_choose_step(&recorder->out, err));
	TFEV_TRY(tfev_snapshot_skip_if_old(&recorder->out, recorder->out.tag_writers.items,
	                                   recorder->out.tag_writers.count, &is_old, err));
	if (is_old)
		return TFEV_OK;
	if (file.size && (options->rate || options->arrays.slice || options->arrays.rescale))
		tfev_note(&recorder->out.env,
		          "%s: a WAV file is stored as it is; the options for arrays do not apply to it",
		          snapshot->archive.name);
	for (size_t i = 0; i < snapshot->subarrays.count; i++)
		TFEV_TRY(write_subarray(recorder, &snapshot->subarrays.items[i], err));
	return file.size ? write_wav(recorder, file, err) : TFEV_OK;
}

enum tfev_status tfev_write_audio(struct tfev_writer *writer, const struct tfev_words *paths,
                                  const struct tfev_audio_options *options, struct tfev_error *err)
{
	struct recorder recorder = {.options = options};

	if (options->rate > HIGHEST_RATE)
		return tfev_fail(err, TFEV_USAGE, "--rate is at most %d", HIGHEST_RATE);

	enum tfev_status status = tfev_snapshot_writer_open(&recorder.out, writer, &options->arrays, err);

	recorder.out.reader.as_sounds = true;
	if (status == TFEV_OK)
		status = tfev_snapshots_each(&recorder.out.reader, paths, write_snapshot, &recorder, err);
	tfev_snapshot_writer_close(&recorder.out);
	tfev_buf_free(&recorder.wav);
	return status;
}
