#include "source/convert.h"

#include "base/file.h"
#include "base/limits.h"
#include "event/encode.h"
#include "event/hparams.h"

#define MOST_PENDING (2 * TFEV_MIB) /* Bytes of records in memory, over all runs. */
#define EVENT_SIZE (32 * TFEV_KIB)  /* An event takes no further values once it is this large. */
#define SCRATCH_NAME "temporary file"

struct run {
	struct tfev_map series;               /* From tags to struct series. */
	struct tfev_buf pending;              /* Records that are not in the scratch file yet. */
	TFEV_VEC(struct tfev_extent) extents; /* Where the run's records lie in the scratch file. */
};

struct series {
	struct run *run;
	struct tfev_str tag;
	bool has_points; /* Only the first point carries the metadata. */
};

struct converter {
	int scratch;
	uint64_t scratch_size;
	struct tfev_map runs; /* From names to struct run. */
	size_t pending_size;
	struct tfev_buf values; /* The values of the event that is being made. */
};

static enum tfev_status write_pending(struct converter *converter, struct run *run, struct tfev_error *err)
{
	uint64_t start = converter->scratch_size;

	TFEV_TRY(tfev_buf_status(&run->pending, err));
	if (run->pending.size == 0)
		return TFEV_OK;
	if (!run->extents.count || TFEV_LAST(run->extents).start + TFEV_LAST(run->extents).size != start)
		TFEV_TRY(TFEV_APPEND(run->extents, (struct tfev_extent){.start = start}, err));
	TFEV_TRY(tfev_write_all(converter->scratch, tfev_buf_str(&run->pending), SCRATCH_NAME, err));
	TFEV_LAST(run->extents).size += run->pending.size;
	converter->scratch_size += run->pending.size;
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

static enum tfev_status end_event(struct converter *converter, struct run *run, int64_t step, double time,
                                  struct tfev_error *err)
{
	size_t before = run->pending.size;

	TFEV_TRY(tfev_buf_status(&converter->values, err));
	tfev_encode_summary_record(&run->pending, step, time, tfev_buf_str(&converter->values));
	converter->values.size = 0;
	converter->pending_size += run->pending.size - before;
	return converter->pending_size > MOST_PENDING ? write_all_pending(converter, err) : TFEV_OK;
}

static enum tfev_status open_run(void *context, struct tfev_str name, void **run, struct tfev_error *err)
{
	struct converter *converter = context;

	*run = tfev_map_put(&converter->runs, name.size ? name : TFEV_STR("."), sizeof(struct run));
	return *run ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status open_series(void *context, void *run_handle, struct tfev_str tag, enum tfev_kind kind,
                                    void **handle, struct tfev_error *err)
{
	struct run *run = run_handle;
	struct series *series = *handle = tfev_map_put(&run->series, tag, sizeof *series);

	if (series && !series->run)
		*series = (struct series){.run = run, .tag = TFEV_LAST(run->series).key};
	return series ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status refuse_to_count(void *context, void *const *series, size_t count, int64_t *step,
                                        struct tfev_error *err)
{
	*step = 0;
	return tfev_fail(err, TFEV_INVALID, "a baseline needs a step column, as `tfev dump` writes it");
}

static enum tfev_status refuse_record(void *context, void *run, struct tfev_str record,
                                      struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "a dump of events is no baseline; import it first, or dump scalars");
}

static enum tfev_status add_block(void *context, const struct tfev_block *block, struct tfev_error *err)
{
	struct converter *converter = context;

	for (size_t row = 0; row < block->rows.count; row++) {
		for (size_t i = 0; i < block->series_count; i++) {
			struct series *series = block->series[i];
			struct tfev_batch batch = tfev_block_batch(block, i);

			tfev_encode_double_scalar(&converter->values, series->tag, tfev_number_real(batch.values[row]),
			                          !series->has_points);
			series->has_points = true;
			if (i + 1 == block->series_count || converter->values.size >= EVENT_SIZE)
				TFEV_TRY(end_event(converter, series->run, batch.steps[row], batch.times[row], err));
		}
	}
	return TFEV_OK;
}

static enum tfev_status add_histogram(void *context, void *handle, int64_t step, double time,
                                      const struct tfev_histogram *histogram, struct tfev_error *err)
{
	struct converter *converter = context;
	const struct series *series = handle;

	tfev_encode_histogram(&converter->values, series->tag, histogram);
	return end_event(converter, series->run, step, time, err);
}

static enum tfev_status add_hparams(void *context, void *run, const struct tfev_map *hparams,
                                    struct tfev_error *err)
{
	struct converter *converter = context;

	TFEV_TRY(tfev_encode_hparams(&converter->values, hparams, 0, err));
	return end_event(converter, run, 0, NAN, err);
}

/* Runs that took turns in the input lie scattered. Copies the extents of one run into a last one. */
static enum tfev_status join_extents(struct converter *converter, struct run *run, struct tfev_error *err)
{
	struct tfev_stream stream;

	TFEV_TRY(TFEV_APPEND(run->extents, (struct tfev_extent){.start = converter->scratch_size}, err));
	for (size_t i = 0; i + 1 < run->extents.count; i++) {
		tfev_stream_borrow(&stream, converter->scratch, run->extents.items[i].start,
		                   run->extents.items[i].size, SCRATCH_NAME);
		while (stream.offset < stream.size) {
			TFEV_TRY(tfev_stream_append(&stream, &run->pending, MOST_PENDING, err));
			TFEV_TRY(write_pending(converter, run, err));
		}
	}
	return TFEV_OK;
}

static enum tfev_status list_runs(struct converter *converter, tfev_converted_run_fn *each, void *context,
                                  struct tfev_error *err)
{
	TFEV_TRY(write_all_pending(converter, err));
	for (size_t i = 0; i < converter->runs.count; i++) {
		struct run *run = converter->runs.items[i].value;

		if (run->extents.count != 1)
			TFEV_TRY(join_extents(converter, run, err));
		TFEV_TRY(each(context, converter->runs.items[i].key, TFEV_LAST(run->extents), err));
	}
	return TFEV_OK;
}

/* The options that hints name are those of `import`. */
static void refer_to_import(struct tfev_error *err)
{
	char hint[sizeof err->hint];

	memcpy(hint, err->hint, sizeof hint);
	tfev_error_hint(err, "%s (in `tfev import`, which can make a log of the baseline)", hint);
}

enum tfev_status tfev_source_convert(struct tfev_source *source, int scratch, tfev_converted_run_fn *each,
                                     void *context, struct tfev_error *err)
{
	struct converter converter = {.scratch = scratch};
	const struct tfev_consumer consumer = {
		.context = &converter,
		.open_run = open_run,
		.open_series = open_series,
		.next_step = refuse_to_count,
		.add_block = add_block,
		.add_histogram = add_histogram,
		.add_hparams = add_hparams,
		.add_record = refuse_record,
	};

	if (source->format->family == TFEV_FAMILY_ARRAYS)
		return tfev_fail(err, TFEV_INVALID, "%s: a file of arrays is no baseline; import it first",
		                 source->name);

	enum tfev_status status = tfev_source_read(source, &consumer, err);

	if (status == TFEV_INVALID && err->code == TFEV_CODE_NEEDS_OPTION)
		refer_to_import(err);
	if (status == TFEV_OK)
		status = list_runs(&converter, each, context, err);
	for (size_t i = 0; i < converter.runs.count; i++) {
		struct run *run = converter.runs.items[i].value;

		tfev_map_free(&run->series);
		tfev_buf_free(&run->pending);
		free(run->extents.items);
	}
	tfev_map_free(&converter.runs);
	tfev_buf_free(&converter.values);
	return status;
}
