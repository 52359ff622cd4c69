#include "rewrite/decide.h"

#include <inttypes.h>

/* The version describes its file, as what is timeless describes the run. */
static bool is_timeless(const struct tfev_point *point)
{
	return point->series->selection.is_timeless || point->item->form == TFEV_FORM_VERSION;
}

static bool is_in_range(const struct tfev_decider *decider, const struct tfev_point *point)
{
	return is_timeless(point) ||
	       tfev_is_in_range(&decider->options->query, point->item->step, point->item->wall_time);
}

static bool scale_step(int64_t step, double factor, int64_t *scaled)
{
	if (factor == floor(factor) && factor < 0x1p63)
		return !__builtin_mul_overflow(step, (int64_t)factor, scaled);

	long double product = roundl((long double)step * factor);

	*scaled = fabsl(product) < 0x1p63L ? (int64_t)product : 0;
	return fabsl(product) < 0x1p63L;
}

static enum tfev_status change_step(const struct tfev_decider *decider, const struct tfev_point *point,
                                    int64_t *step, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = decider->options;
	int64_t shift = options->concat ? decider->extents[point->run - decider->result->inputs].shift
	                                : options->shift_steps.value;

	/* A value shares its event with others, so hparams move too, unless they are alone. */
	if (is_timeless(point) &&
	    (!tfev_item_is_value(point->item) || point->item->bytes == point->item->record.size))
		return TFEV_OK;

	bool is_scaled = scale_step(*step, tfev_number_or(options->scale_steps, 1), step);

	if (is_scaled && !__builtin_add_overflow(*step, shift, step))
		return TFEV_OK;

	/* A point that will not be written only needs its place in the order. */
	*step = (is_scaled ? shift : point->item->step) < 0 ? INT64_MIN : INT64_MAX;
	if (!point->series->selected || !is_in_range(decider, point))
		return TFEV_OK;
	return tfev_point_locate(
		point,
		tfev_fail(err, TFEV_INVALID, "step %" PRId64 " would leave the range of 64 bits", point->item->step),
		err);
}

static void find_extent(const struct tfev_decider *decider, const struct tfev_point *point,
                        const struct tfev_series_target *target)
{
	struct tfev_extent *extent = &decider->extents[point->run - decider->result->inputs];
	int64_t step = point->item->step;

	if (!target->series || is_timeless(point) || !is_in_range(decider, point))
		return;
	extent->first = extent->has_points ? TFEV_MIN(extent->first, step) : step;
	extent->last = extent->has_points ? TFEV_MAX(extent->last, step) : step;
	extent->has_points = true;
}

static bool joins_runs(const struct tfev_decider *decider)
{
	const struct tfev_run *input = decider->result->inputs;

	return decider->result->input_count > 1 || input->files[input->file_count - 1].sub_run > 0;
}

/* A START marker would purge the points of other inputs, or of a rule that has been applied already. */
static bool keeps_event(struct tfev_decider *decider, const struct tfev_point *point)
{
	const struct tfev_rewrite_options *options = decider->options;
	bool in_range = is_in_range(decider, point);

	if (point->item->form == TFEV_FORM_VERSION)
		return !tfev_splits_series(options) &&
		       (options->job != TFEV_MERGE || !decider->emitter->file->has_version);
	if (tfev_item_is_start(point->item)) {
		bool keeps = in_range && !joins_runs(decider) && decider->rule == TFEV_OVERLAP_ALL &&
		             !tfev_splits_series(options) && !(options->dropped_kinds & TFEV_KIND(TFEV_OTHER));

		decider->counts->starts_dropped += !keeps;
		return keeps;
	}

	bool keeps = in_range && point->series->selected;

	*(keeps ? &decider->counts->other_kept : &decider->counts->other_dropped) += 1;
	return keeps;
}

static enum tfev_status decide_event(struct tfev_decider *decider, const struct tfev_point *point,
                                     const struct tfev_series_target *target, int64_t step,
                                     struct tfev_error *err)
{
	if (tfev_purges(decider->rule, point->item))
		TFEV_TRY(tfev_selection_purge(&decider->result->selection, tfev_input_of(decider->result, point),
		                              (struct tfev_candidate){.ordinal = decider->ordinal, .step = step},
		                              err));
	if (decider->pass != TFEV_WRITE)
		return TFEV_OK;
	return (keeps_event(decider, point) ? tfev_emit_point : tfev_emit_nothing)(decider->emitter, point,
	                                                                           target, step, err);
}

static struct tfev_thinned_point for_thinning(const struct tfev_decider *decider,
                                              const struct tfev_point *point, int64_t step)
{
	return (struct tfev_thinned_point){
		step, point->item->wall_time + tfev_number_or(decider->options->shift_time, 0),
		point->series->kind == TFEV_SCALAR ? point->item->number
										   : (struct tfev_number){.type = TFEV_NO_NUMBER}};
}

/* For a point that the selection keeps, in its final order. Sets *writes if it is to be written now. */
static enum tfev_status thin_and_count(struct tfev_decider *decider, struct tfev_result_series *series,
                                       const struct tfev_thinned_point *point, bool *writes,
                                       struct tfev_error *err)
{
	enum tfev_fate fate = TFEV_KEPT;
	bool keeps = true;

	if (series->is_thinned)
		TFEV_TRY(tfev_thinning_see(&series->thinning, &decider->options->thin, decider->thinning_pass, *point,
		                           &keeps, err));
	if (keeps && decider->pass >= TFEV_WRITE && decider->counts_hidden)
		TFEV_TRY(tfev_selection_decide(&decider->result->shown, &series->shown,
		                               (struct tfev_candidate){0, point->step, true}, &fate, err));
	decider->counts->hidden += fate == TFEV_DISPLACED;
	if (decider->pass == TFEV_WRITE)
		++*(keeps ? &decider->counts->kept : &decider->counts->thinned);
	*writes = keeps && decider->pass == TFEV_WRITE;
	return TFEV_OK;
}

/* The sorter holds what thinning needs of the point and then, in the pass that writes, its record. */
static enum tfev_status put_off(struct tfev_decider *decider, const struct tfev_point *point,
                                const struct tfev_series_target *target, int64_t step, struct tfev_error *err)
{
	struct tfev_buf *data = &decider->waiting_point;
	struct tfev_thinned_point thinned = for_thinning(decider, point, step);

	data->size = 0;
	tfev_buf_little_endian(data, tfev_double_bits(thinned.wall_time), 8);
	tfev_buf_little_endian(data, thinned.number.natural, 8);
	tfev_buf_byte(data, (char)thinned.number.type);
	TFEV_TRY(decider->pass == TFEV_WRITE
	             ? tfev_emit_encode_alone(decider->emitter, point, target, step, data, err)
	             : tfev_buf_status(data, err));
	return tfev_sorter_add(&decider->out_of_order,
	                       (struct tfev_sort_key){step, target->series->selection.index, 0},
	                       tfev_buf_str(data), err);
}

static enum tfev_status decide_waiting(void *context, struct tfev_sort_key key, struct tfev_str data,
                                       struct tfev_error *err)
{
	struct tfev_decider *decider = context;
	struct tfev_result_series *series = tfev_result_series_at(decider->result, key.group);
	struct tfev_thinned_point point = {
		key.number,
		tfev_double_from_bits(tfev_load64(data.data)),
		{.natural = tfev_load64(data.data + 8), (enum tfev_number_type)data.data[16]}};
	bool writes;

	TFEV_TRY(thin_and_count(decider, series, &point, &writes, err));
	return writes ? tfev_emit_record(decider->emitter, series, tfev_str_skip(data, 17), err) : TFEV_OK;
}

enum tfev_status tfev_decide_waiting_points(struct tfev_decider *decider, struct tfev_error *err)
{
	return tfev_sorter_drain(&decider->out_of_order, decide_waiting, decider, err);
}

/* People name the crashed job first and the resumed one second, and expect the second to win. */
static void check_order_of_inputs(struct tfev_decider *decider, const struct tfev_point *point,
                                  struct tfev_result_series *series, int64_t step)
{
	if (series->latest_input && point->run < series->latest_input && step <= series->selection.last_step &&
	    !decider->warned_of_order && !series->selection.is_timeless) {
		tfev_remark(decider->env, TFEV_WARNING,
		            "%s displaces points of %s, which is named after it: inputs are joined in order of wall "
		            "time, first in \"%.*s\" at step %" PRId64
		            "; `tfev edit --shift-time` can change that order",
		            point->run->name.data, series->latest_input->name.data, TFEV_FMT(series->tag), step);
		decider->warned_of_order = true;
	}
	series->latest_input = point->run;
}

static TFEV_INLINE enum tfev_status decide_value(struct tfev_decider *decider, const struct tfev_point *point,
                                                 const struct tfev_series_target *target, int64_t step,
                                                 struct tfev_error *err)
{
	struct tfev_result_series *series = target->series;
	enum tfev_fate fate = TFEV_NOT_SELECTED;
	enum tfev_status status = TFEV_OK;
	bool writes = false;

	if (series && decider->result->selection.pass == TFEV_FIND_OVERLAPS)
		check_order_of_inputs(decider, point, series, step);
	if (series)
		status = tfev_selection_decide(
			&decider->result->selection, &series->selection,
			(struct tfev_candidate){decider->ordinal, step, is_in_range(decider, point)}, &fate, err);
	if (status != TFEV_OK || decider->pass == TFEV_PREPARE_SELECTION)
		return tfev_point_locate(point, status, err);

	if (fate == TFEV_KEPT_OUT_OF_ORDER)
		return put_off(decider, point, target, step, err);
	if (fate == TFEV_KEPT) {
		struct tfev_thinned_point thinned = series->is_thinned ? for_thinning(decider, point, step)
		                                                       : (struct tfev_thinned_point){.step = step};

		TFEV_TRY(thin_and_count(decider, series, &thinned, &writes, err));
	}
	if (decider->pass != TFEV_WRITE)
		return TFEV_OK;
	decider->counts->displaced += fate == TFEV_DISPLACED;
	decider->counts->unselected += fate == TFEV_NOT_SELECTED;
	return (writes ? tfev_emit_point : tfev_emit_nothing)(decider->emitter, point, target, step, err);
}

enum tfev_status tfev_decide_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct tfev_decider *decider = context;
	struct tfev_series_target *target = point->series->state;
	int64_t step = point->item->step;

	if (!target->is_known)
		TFEV_TRY(tfev_find_target(decider->result, point, decider->pass == TFEV_WRITE, target, err));
	if (decider->pass == TFEV_FIND_EXTENTS) {
		find_extent(decider, point, target);
		return TFEV_OK;
	}
	if (decider->changes_steps)
		TFEV_TRY(change_step(decider, point, &step, err));
	if (decider->options->in_place && decider->pass == TFEV_WRITE)
		TFEV_TRY(tfev_emit_into(decider->emitter, point->file, err));

	decider->ordinal++;
	if (tfev_item_is_value(point->item))
		return decide_value(decider, point, target, step, err);
	return decide_event(decider, point, target, step, err);
}

void tfev_decider_free(struct tfev_decider *decider)
{
	tfev_sorter_free(&decider->out_of_order);
	tfev_buf_free(&decider->waiting_point);
}
