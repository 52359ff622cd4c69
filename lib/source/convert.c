#include "source/convert.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/limits.h"
#include "event/encode.h"
#include "event/hparams.h"

#define MOST_PENDING (2 * TFEV_MIB) /* Bytes of records in memory, over all runs. */
#define EVENT_SIZE (32 * TFEV_KIB)  /* An event takes no further values once it is this large. */
#define SCRATCH_NAME "temporary file"

struct extent {
	uint64_t start, size;
};

struct run {
	struct tfev_str name;
	struct tfev_map series;          /* From tags to struct series. */
	struct tfev_buf pending;         /* Records that are not in the scratch file yet. */
	TFEV_VEC(struct extent) extents; /* Where the run's records lie in the scratch file. */
	TFEV_VEC(struct tfev_source_damage) damages;
};

struct series {
	struct run *run;
	struct tfev_str tag;
	uint64_t count;  /* How many scalars the source has given. */
	bool has_points; /* Only the first point that is kept carries the metadata. */
	struct tfev_news_series *news;
};

struct converter {
	struct tfev_conversion *conversion;
	struct tfev_map runs; /* From names to struct run. */
	size_t pending_size;
	struct tfev_buf values; /* The values of the event that is being made. */

	uint64_t out_of_range; /* How many values became 0 or infinite as float32. */
	const struct series *first_out_of_range;
};

static enum tfev_status write_pending(struct converter *converter, struct run *run, struct tfev_error *err)
{
	uint64_t start = converter->conversion->scratch_size;

	TFEV_TRY(tfev_buf_status(&run->pending, err));
	if (run->pending.size == 0)
		return TFEV_OK;
	if (!run->extents.count || TFEV_LAST(run->extents).start + TFEV_LAST(run->extents).size != start)
		TFEV_TRY(TFEV_APPEND(run->extents, (struct extent){.start = start}, err));
	TFEV_TRY(tfev_write_all(converter->conversion->scratch, tfev_buf_str(&run->pending), SCRATCH_NAME, err));
	TFEV_LAST(run->extents).size += run->pending.size;
	converter->conversion->scratch_size += run->pending.size;
	tfev_buf_free(&run->pending);
	return TFEV_OK;
}

static enum tfev_status write_all_pending(struct converter *converter, struct tfev_error *err)
{
	for (size_t i = 0; i < converter->runs.count; i++)
		TFEV_TRY(write_pending(converter, converter->runs.items[i].value, err));
	converter->pending_size = 0;
	return TFEV_OK;
}

static enum tfev_status count_pending(struct converter *converter, size_t size, struct tfev_error *err)
{
	converter->pending_size += size;
	return converter->pending_size > MOST_PENDING ? write_all_pending(converter, err) : TFEV_OK;
}

static enum tfev_status end_event(struct converter *converter, struct run *run, int64_t step, double time,
                                  struct tfev_error *err)
{
	size_t before = run->pending.size;

	TFEV_TRY(tfev_buf_status(&converter->values, err));
	if (converter->values.size == 0)
		return TFEV_OK;
	tfev_encode_summary_record(&run->pending, step, isnan(time) ? converter->conversion->default_time : time,
	                           tfev_buf_str(&converter->values));
	converter->values.size = 0;
	return count_pending(converter, run->pending.size - before, err);
}

static enum tfev_status open_run(void *context, struct tfev_str name, void **handle, struct tfev_error *err)
{
	struct converter *converter = context;
	struct run *run = *handle =
		tfev_map_put(&converter->runs, tfev_str_is(name, ".") ? TFEV_STR("") : name, sizeof *run);

	if (run && !run->name.data)
		run->name = TFEV_LAST(converter->runs).key;
	return run ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status open_series(void *context, void *run_handle, struct tfev_str tag, enum tfev_kind kind,
                                    void **handle, struct tfev_error *err)
{
	struct tfev_news *news = ((struct converter *)context)->conversion->news;
	struct run *run = run_handle;
	struct series *series = *handle = tfev_map_put(&run->series, tag, sizeof *series);

	if (!series)
		return tfev_no_memory(err);
	if (series->run)
		return TFEV_OK;
	*series = (struct series){.run = run, .tag = TFEV_LAST(run->series).key};
	series->news = news ? tfev_news_series(news, run->name, tag) : NULL;
	return news && !series->news ? tfev_no_memory(err) : TFEV_OK;
}

static enum tfev_status offer(const struct series *series, int64_t step, double value, bool *is_new,
                              struct tfev_error *err)
{
	*is_new = true;
	return series->news ? tfev_news_offer(series->news, step, value, is_new, err) : TFEV_OK;
}

/* Gives TFEV_END if an earlier conversion had something that is no point. Such things are counted as a series
 * of their own, under a name that is no tag of the run. */
static enum tfev_status require_new(struct converter *converter, struct run *run, struct tfev_str name,
                                    struct tfev_error *err)
{
	void *series;
	bool is_new;

	TFEV_TRY(open_series(converter, run, name, TFEV_TENSOR, &series, err));
	TFEV_TRY(offer(series, 0, 0, &is_new, err));
	return is_new ? TFEV_OK : TFEV_END;
}

static enum tfev_status next_step(void *context, void *const *series, size_t count, int64_t *step,
                                  struct tfev_error *err)
{
	*step = 0;
	for (size_t i = 0; i < count; i++)
		*step = TFEV_MAX(*step, (int64_t)((const struct series *)series[i])->count);
	return TFEV_OK;
}

static enum tfev_status add_record(void *context, void *handle, struct tfev_str record,
                                   struct tfev_error *err)
{
	struct run *run = handle;
	enum tfev_status status = require_new(context, run, TFEV_STR(""), err);

	if (status != TFEV_OK)
		return tfev_end_is_ok(status);
	tfev_buf_add(&run->pending, record);
	return count_pending(context, record.size, err);
}

/* The last record of a source that is followed will yet be finished. */
static enum tfev_status add_damage(void *context, void *handle, const struct tfev_source_damage *damage,
                                   struct tfev_error *err)
{
	struct converter *converter = context;
	struct run *run = handle;
	struct tfev_source_damage kept = *damage;

	if (converter->conversion->news && damage->damage.unfinished)
		return TFEV_OK;

	enum tfev_status status = require_new(converter, run, tfev_str(damage->path), err);

	if (status != TFEV_OK)
		return tfev_end_is_ok(status);
	kept.path = ((const struct series *)tfev_map_find(&run->series, tfev_str(damage->path)))->tag.data;
	return TFEV_APPEND(run->damages, kept, err);
}

static enum tfev_status add_omission(void *context, const struct tfev_omission *omission,
                                     struct tfev_error *err)
{
	const struct tfev_conversion *conversion = ((struct converter *)context)->conversion;

	return conversion->take_omission(conversion->context, omission, err);
}

static enum tfev_status wants_run(void *context, struct tfev_str name, bool *wants, struct tfev_error *err)
{
	const struct tfev_conversion *conversion = ((struct converter *)context)->conversion;

	return conversion->wants_run(conversion->context, name, wants, err);
}

static enum tfev_status wants_file(void *context, const char *path, uint64_t size_limit, bool *wants,
                                   struct tfev_error *err)
{
	return tfev_news_file_changed(((struct converter *)context)->conversion->news, path, size_limit, wants,
	                              err);
}

static void add_scalar(struct converter *converter, struct series *series, double value)
{
	bool is_first = !series->has_points;

	series->has_points = true;
	if (!converter->conversion->narrows) {
		tfev_encode_double_scalar(&converter->values, series->tag, value, is_first);
		return;
	}

	float narrow = (float)value;

	if (((isinf(narrow) && isfinite(value)) || (narrow == 0 && value != 0)) && converter->out_of_range++ == 0)
		converter->first_out_of_range = series;
	tfev_encode_scalar(&converter->values, series->tag, narrow);
}

static enum tfev_status add_block(void *context, const struct tfev_block *block, struct tfev_error *err)
{
	struct converter *converter = context;

	for (size_t row = 0; row < block->rows.count; row++) {
		for (size_t i = 0; i < block->series_count; i++) {
			struct series *series = block->series[i];
			double value = tfev_number_real(tfev_block_batch(block, i).values[row]);
			bool is_new;

			series->count++;
			TFEV_TRY(offer(series, block->rows.steps[row], value, &is_new, err));
			if (is_new)
				add_scalar(converter, series, value);
			if (i + 1 == block->series_count || converter->values.size >= EVENT_SIZE)
				TFEV_TRY(
					end_event(converter, series->run, block->rows.steps[row], block->rows.times[row], err));
		}
	}
	return TFEV_OK;
}

static enum tfev_status add_histogram(void *context, void *handle, int64_t step, double time,
                                      const struct tfev_histogram *histogram, struct tfev_error *err)
{
	struct converter *converter = context;
	const struct series *series = handle;
	bool is_new;

	TFEV_TRY(offer(series, step, histogram->sum, &is_new, err));
	if (is_new)
		tfev_encode_histogram(&converter->values, series->tag, histogram);
	return end_event(converter, series->run, step, time, err);
}

static enum tfev_status add_hparams(void *context, void *run, const struct tfev_map *hparams, double time,
                                    struct tfev_error *err)
{
	struct converter *converter = context;
	enum tfev_status status = require_new(converter, run, TFEV_STR(TFEV_HPARAMS_TAG), err);

	if (status != TFEV_OK)
		return tfev_end_is_ok(status);
	TFEV_TRY(tfev_encode_hparams(&converter->values, hparams, isnan(time) ? 0 : time, err));
	return end_event(converter, run, 0, time, err);
}

/* Runs that took turns in the input lie scattered. Copies the extents of one run into a last one. */
static enum tfev_status join_extents(struct converter *converter, struct run *run, struct tfev_error *err)
{
	struct tfev_stream stream;

	TFEV_TRY(TFEV_APPEND(run->extents, (struct extent){.start = converter->conversion->scratch_size}, err));
	for (size_t i = 0; i + 1 < run->extents.count; i++) {
		tfev_stream_borrow(&stream, converter->conversion->scratch, run->extents.items[i].start,
		                   run->extents.items[i].size, SCRATCH_NAME);
		while (stream.offset < stream.size) {
			TFEV_TRY(tfev_stream_append(&stream, &run->pending, MOST_PENDING, err));
			TFEV_TRY(write_pending(converter, run, err));
		}
	}
	return TFEV_OK;
}

static enum tfev_status list_runs(struct converter *converter, struct tfev_error *err)
{
	const struct tfev_conversion *conversion = converter->conversion;

	TFEV_TRY(write_all_pending(converter, err));
	for (size_t i = 0; i < converter->runs.count; i++) {
		struct run *run = converter->runs.items[i].value;

		if (run->extents.count != 1)
			TFEV_TRY(join_extents(converter, run, err));

		struct tfev_converted_run converted = {.name = run->name,
		                                       .damages = run->damages.items,
		                                       .damage_count = run->damages.count,
		                                       .start = TFEV_LAST(run->extents).start,
		                                       .size = TFEV_LAST(run->extents).size};

		TFEV_TRY(conversion->take_run(conversion->context, &converted, err));
	}
	return TFEV_OK;
}

/* The options that hints name are those of `import`. */
static void refer_to_import(struct tfev_error *err)
{
	char hint[sizeof err->hint];

	memcpy(hint, err->hint, sizeof hint);
	tfev_error_hint(err, "%s (in `tfev import`, which can make a log of the file)", hint);
}

enum tfev_status tfev_source_convert(struct tfev_source *source, struct tfev_conversion *conversion,
                                     struct tfev_error *err)
{
	struct converter converter = {.conversion = conversion};
	const struct tfev_consumer consumer = {
		.context = &converter,
		.open_run = open_run,
		.open_series = open_series,
		.next_step = next_step,
		.add_block = add_block,
		.add_histogram = add_histogram,
		.add_hparams = add_hparams,
		.add_record = add_record,
		.add_damage = add_damage,
		.add_omission = conversion->take_omission ? add_omission : NULL,
		.wants_run = conversion->wants_run ? wants_run : NULL,
		.wants_file = conversion->news ? wants_file : NULL,
	};
	enum tfev_status status = tfev_source_read(source, &consumer, err);

	if (status == TFEV_INVALID && err->code == TFEV_CODE_NEEDS_OPTION)
		refer_to_import(err);
	if (status == TFEV_OK)
		status = list_runs(&converter, err);
	if (status == TFEV_OK && converter.out_of_range)
		tfev_remark(source->env, TFEV_WARNING,
		            "%s: %" PRIu64 " value%s did not fit the range of float32, first in \"%.*s\"",
		            source->name, converter.out_of_range, tfev_plural(converter.out_of_range),
		            TFEV_FMT(converter.first_out_of_range->tag));
	for (size_t i = 0; i < converter.runs.count; i++) {
		struct run *run = converter.runs.items[i].value;

		tfev_map_free(&run->series);
		tfev_buf_free(&run->pending);
		free(run->extents.items);
		free(run->damages.items);
	}
	tfev_map_free(&converter.runs);
	tfev_buf_free(&converter.values);
	return status;
}
