/* The results of reduce as runs. */
#include "base/clock.h"
#include "event/encode.h"
#include "rewrite/reduce.h"

struct recorder {
	const struct tfev_reduce_options *options;
	struct tfev_output output;
	struct tfev_spooled *files[TFEV_REDUCTION_COUNT]; /* Of the current group. */
	const char *group;
	struct tfev_reduced previous; /* The row that was written last. */
	struct tfev_buf value, record;
};

static enum tfev_status write_record(struct recorder *recorder, size_t index, struct tfev_error *err)
{
	struct tfev_str record = tfev_buf_str(&recorder->record);

	TFEV_TRY(tfev_buf_status(&recorder->value, err));
	TFEV_TRY(tfev_buf_status(&recorder->record, err));
	recorder->value.size = recorder->record.size = 0;
	return tfev_spool_write(&recorder->output.spool, recorder->files[index], record, err);
}

static enum tfev_status end_group(struct recorder *recorder, struct tfev_error *err)
{
	for (size_t i = 0; recorder->group && i < recorder->options->reductions.count; i++)
		TFEV_TRY(tfev_spool_finish(&recorder->output.spool, recorder->files[i], err));
	return TFEV_OK;
}

static enum tfev_status begin_group(struct recorder *recorder, struct tfev_str group, double time,
                                    struct tfev_error *err)
{
	TFEV_TRY(end_group(recorder, err));
	recorder->group = group.data;
	for (size_t i = 0; i < recorder->options->reductions.count; i++) {
		tfev_buf_printf(&recorder->value, "%s/%s", group.data,
		                tfev_reduction_names[recorder->options->reductions.items[i]]);
		TFEV_TRY(tfev_buf_status(&recorder->value, err));
		TFEV_TRY(
			tfev_output_run(&recorder->output, tfev_buf_str(&recorder->value), &recorder->files[i], err));
		tfev_encode_version_record(&recorder->record, time);
		TFEV_TRY(write_record(recorder, i, err));
	}
	return TFEV_OK;
}

/* The steps of a log are whole numbers, so the values of --x are rounded. */
static enum tfev_status round_x(struct recorder *recorder, const struct tfev_reduced *row, int64_t *step,
                                struct tfev_error *err)
{
	const struct tfev_reduced *previous = &recorder->previous;
	double x = tfev_x_from_key(row->step);
	bool collides = previous->tag.data == row->tag.data && round(tfev_x_from_key(previous->step)) == round(x);

	if (collides || fabs(x) >= 0x1p63) {
		tfev_error_set(err, "--x: %s %s of \"%.*s\" %s", recorder->options->x_tag,
		               tfev_show(tfev_double(x)).text, TFEV_FMT(row->tag),
		               collides ? "rounds to the same step as the point before it"
		                        : "is too large for a step");
		tfev_error_hint(err, "--format prints a table, which takes any number");
		return TFEV_INVALID;
	}
	*step = (int64_t)round(x);
	recorder->previous = *row;
	return TFEV_OK;
}

static enum tfev_status write_row(void *context, const struct tfev_reduced *row, struct tfev_error *err)
{
	struct recorder *recorder = context;
	double time = isfinite(row->wall_time) ? row->wall_time : tfev_now();
	int64_t step = row->step;

	if (recorder->options->x_tag)
		TFEV_TRY(round_x(recorder, row, &step, err));
	if (row->group.data != recorder->group)
		TFEV_TRY(begin_group(recorder, row->group, time, err));
	for (size_t i = 0; i < recorder->options->reductions.count; i++) {
		tfev_encode_scalar(&recorder->value, row->tag, (float)row->values[i]);
		tfev_encode_summary_record(&recorder->record, step, time, tfev_buf_str(&recorder->value));
		TFEV_TRY(write_record(recorder, i, err));
	}
	return TFEV_OK;
}

static enum tfev_status record(struct recorder *recorder, const struct tfev_reduce_options *options,
                               const struct tfev_output_options *output, struct tfev_env *env,
                               struct tfev_error *err)
{
	struct tfev_reduce_totals totals;

	if (tfev_is_dash(output->path) &&
	    (recorder->options->reductions.count > 1 || tfev_query_groups(&options->query)))
		return tfev_fail(err, TFEV_USAGE,
		                 "stdout can take only one run, so give one --op and no groups; or use --format");
	TFEV_TRY(tfev_output_open(&recorder->output, output, &options->query.logs, err));
	TFEV_TRY(tfev_reduce(options, write_row, recorder, &totals, env, err));
	TFEV_TRY(end_group(recorder, err));
	TFEV_TRY(tfev_output_commit(&recorder->output, err));
	tfev_reduce_remark(options, &totals, output->dry_run, env);
	return TFEV_OK;
}

enum tfev_status tfev_reduce_to_log(const struct tfev_reduce_options *options,
                                    const struct tfev_output_options *output, struct tfev_env *env,
                                    struct tfev_error *err)
{
	struct tfev_reduce_options with_times = *options;
	struct recorder recorder = {.options = options};

	with_times.wants_times = true;

	enum tfev_status status = record(&recorder, &with_times, output, env, err);

	tfev_output_close(&recorder.output);
	tfev_buf_free(&recorder.value);
	tfev_buf_free(&recorder.record);
	return status;
}
