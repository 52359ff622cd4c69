/* Decides what becomes of each point. Every pass applies the same settings in the same order, as far as it
 * can. */
#include <inttypes.h>

#include "rewrite/engine.h"

/* The version describes its file, as what is timeless describes the run. */
static bool is_timeless(const struct tfev_point *point)
{
	return point->series->selection.is_timeless || point->item->form == TFEV_FORM_VERSION;
}

static bool is_in_range(const struct tfev_engine *engine, const struct tfev_point *point)
{
	return is_timeless(point) ||
	       tfev_is_in_range(&engine->options->query, point->item->step, point->item->wall_time);
}

static bool scale_step(int64_t step, double factor, int64_t *scaled)
{
	if (factor == floor(factor) && factor < 0x1p63)
		return !__builtin_mul_overflow(step, (int64_t)factor, scaled);

	long double product = roundl((long double)step * factor);

	*scaled = fabsl(product) < 0x1p63L ? (int64_t)product : 0;
	return fabsl(product) < 0x1p63L;
}

static enum tfev_status change_step(const struct tfev_engine *engine, const struct tfev_point *point,
                                    int64_t *step, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = engine->options;
	int64_t shift =
		options->concat ? engine->extents[point->run - engine->inputs].shift : options->shift_steps.value;

	/* A value shares its event with others, so hparams move too, unless they are alone. */
	if (is_timeless(point) &&
	    (!tfev_item_is_value(point->item) || point->item->bytes == point->item->record.size))
		return TFEV_OK;

	bool is_scaled = scale_step(*step, tfev_number_or(options->scale_steps, 1), step);

	if (is_scaled && !__builtin_add_overflow(*step, shift, step))
		return TFEV_OK;

	/* A point that will not be written only needs its place in the order. */
	*step = (is_scaled ? shift : point->item->step) < 0 ? INT64_MIN : INT64_MAX;
	if (!point->series->selected || !is_in_range(engine, point))
		return TFEV_OK;
	return tfev_point_locate(
		point,
		tfev_fail(err, TFEV_INVALID, "step %" PRId64 " would leave the range of 64 bits", point->item->step),
		err);
}

static void find_extent(const struct tfev_engine *engine, const struct tfev_point *point,
                        const struct tfev_route *route)
{
	struct tfev_extent *extent = &engine->extents[point->run - engine->inputs];
	int64_t step = point->item->step;

	if (!route->track || is_timeless(point) || !is_in_range(engine, point))
		return;
	extent->first = extent->has_points ? TFEV_MIN(extent->first, step) : step;
	extent->last = extent->has_points ? TFEV_MAX(extent->last, step) : step;
	extent->has_points = true;
}

/* A START marker would purge the points of other inputs, or of a rule that has been applied already. */
static bool keeps_event(struct tfev_engine *engine, const struct tfev_point *point)
{
	const struct tfev_rewrite_options *options = engine->options;
	bool in_range = is_in_range(engine, point);

	if (point->item->form == TFEV_FORM_VERSION)
		return !options->split && (options->job != TFEV_MERGE || !engine->part->has_version);
	if (tfev_item_is_start(point->item)) {
		bool keeps = in_range && engine->input_count == 1 && engine->rule == TFEV_OVERLAP_ALL &&
		             !options->split && !(options->dropped_kinds & TFEV_KIND(TFEV_OTHER));

		engine->counts.starts_dropped += !keeps;
		return keeps;
	}

	bool keeps = in_range && point->series->selected;

	*(keeps ? &engine->counts.other_kept : &engine->counts.other_dropped) += 1;
	return keeps;
}

static enum tfev_status decide_event(struct tfev_engine *engine, const struct tfev_point *point,
                                     const struct tfev_route *route, int64_t step, struct tfev_error *err)
{
	if (tfev_purges(engine->rule, point->item))
		TFEV_TRY(tfev_selection_purge(&engine->selection, tfev_input_of(engine, point->run),
		                              (struct tfev_candidate){.ordinal = engine->ordinal, .step = step},
		                              err));
	if (engine->pass != TFEV_WRITE)
		return TFEV_OK;
	return (keeps_event(engine, point) ? tfev_emit_point : tfev_emit_nothing)(engine, point, route, step,
	                                                                          err);
}

/* Sets *keeps in the pass that writes; the passes before it only prepare. */
static enum tfev_status thin(const struct tfev_engine *engine, struct tfev_track *track,
                             struct tfev_number number, bool *keeps, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = engine->options;

	*keeps = track->selection.is_timeless || !options->every || track->offered++ % options->every == 0;
	if (!*keeps || !options->max_points || track->selection.is_timeless)
		return TFEV_OK;
	if (track->kind != TFEV_SCALAR)
		number.type = TFEV_NO_NUMBER;

	if (engine->pass == TFEV_COUNT_POINTS)
		tfev_thinning_count(&track->thinning);
	else if (engine->pass == TFEV_SURVEY_POINTS)
		return tfev_thinning_survey(&track->thinning, options->max_points, number, err);
	else
		*keeps = tfev_thinning_keeps(&track->thinning, options->max_points, number);
	return TFEV_OK;
}

/* For a point that the selection keeps, in its final order. Sets *writes if it is to be written now. */
static enum tfev_status thin_and_count(struct tfev_engine *engine, struct tfev_track *track, int64_t step,
                                       struct tfev_number number, bool *writes, struct tfev_error *err)
{
	enum tfev_fate fate = TFEV_KEPT;
	bool keeps;

	TFEV_TRY(thin(engine, track, number, &keeps, err));
	if (keeps && engine->pass >= TFEV_WRITE && engine->counts_hidden)
		TFEV_TRY(tfev_selection_decide(&engine->shown, &track->shown, (struct tfev_candidate){0, step, true},
		                               &fate, err));
	engine->counts.hidden += fate == TFEV_DISPLACED;
	if (engine->pass == TFEV_WRITE)
		++*(keeps ? &engine->counts.kept : &engine->counts.thinned);
	*writes = keeps && engine->pass == TFEV_WRITE;
	return TFEV_OK;
}

/* The sorter holds the point's number and then, in the pass that writes, its record. */
static enum tfev_status put_off(struct tfev_engine *engine, const struct tfev_point *point,
                                const struct tfev_route *route, int64_t step, struct tfev_error *err)
{
	struct tfev_buf *data = &engine->held_record;

	data->size = 0;
	tfev_buf_little_endian(data, point->item->number.natural, 8);
	tfev_buf_byte(data, (char)point->item->number.type);
	TFEV_TRY(engine->pass == TFEV_WRITE ? tfev_emit_encode_alone(engine, point, route, step, data, err)
	                                    : tfev_buf_status(data, err));
	return tfev_sorter_add(&engine->out_of_order,
	                       (struct tfev_sort_key){step, route->track->selection.index, 0}, tfev_buf_str(data),
	                       err);
}

static enum tfev_status decide_waiting(void *context, struct tfev_sort_key key, struct tfev_str data,
                                       struct tfev_error *err)
{
	struct tfev_track *track = tfev_track_at(context, key.group);
	struct tfev_number number = {.natural = tfev_load64(data.data), (enum tfev_number_type)data.data[8]};
	bool writes;

	TFEV_TRY(thin_and_count(context, track, key.number, number, &writes, err));
	return writes ? tfev_emit_record(context, track, tfev_str_skip(data, 9), err) : TFEV_OK;
}

enum tfev_status tfev_decide_waiting_points(struct tfev_engine *engine, struct tfev_error *err)
{
	return tfev_sorter_drain(&engine->out_of_order, decide_waiting, engine, err);
}

/* People name the crashed job first and the resumed one second, and expect the second to win. */
static void check_order_of_inputs(struct tfev_engine *engine, const struct tfev_point *point,
                                  struct tfev_track *track, int64_t step)
{
	if (track->latest && point->run < track->latest && step <= track->selection.last_step &&
	    !engine->warned_of_order && !track->selection.is_timeless) {
		tfev_remark(engine->env, TFEV_WARNING,
		            "%s displaces points of %s, which is named after it: inputs are joined in order of wall "
		            "time, first in \"%.*s\" at step %" PRId64
		            "; `tfev edit --shift-time` can change that order",
		            point->run->name.data, track->latest->name.data, TFEV_FMT(track->tag), step);
		engine->warned_of_order = true;
	}
	track->latest = point->run;
}

static enum tfev_status decide_value(struct tfev_engine *engine, const struct tfev_point *point,
                                     const struct tfev_route *route, int64_t step, struct tfev_error *err)
{
	struct tfev_track *track = route->track;
	enum tfev_fate fate = TFEV_NOT_SELECTED;
	enum tfev_status status = TFEV_OK;
	bool writes = false;

	if (track && engine->selection.pass == TFEV_FIND_OVERLAPS)
		check_order_of_inputs(engine, point, track, step);
	if (track)
		status = tfev_selection_decide(
			&engine->selection, &track->selection,
			(struct tfev_candidate){engine->ordinal, step, is_in_range(engine, point)}, &fate, err);
	if (status != TFEV_OK || engine->pass == TFEV_PREPARE_SELECTION)
		return tfev_point_locate(point, status, err);

	if (fate == TFEV_KEPT_OUT_OF_ORDER)
		return put_off(engine, point, route, step, err);
	if (fate == TFEV_KEPT)
		TFEV_TRY(thin_and_count(engine, track, step, point->item->number, &writes, err));
	if (engine->pass != TFEV_WRITE)
		return TFEV_OK;
	engine->counts.displaced += fate == TFEV_DISPLACED;
	engine->counts.unselected += fate == TFEV_NOT_SELECTED;
	return (writes ? tfev_emit_point : tfev_emit_nothing)(engine, point, route, step, err);
}

enum tfev_status tfev_decide_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct tfev_engine *engine = context;
	struct tfev_route *route = point->series->state;
	int64_t step = point->item->step;

	if (!route->is_known)
		TFEV_TRY(tfev_route_find(engine, point, route, err));
	if (engine->pass == TFEV_FIND_EXTENTS) {
		find_extent(engine, point, route);
		return TFEV_OK;
	}
	if (engine->changes_steps)
		TFEV_TRY(change_step(engine, point, &step, err));
	if (engine->options->in_place && engine->pass == TFEV_WRITE)
		TFEV_TRY(tfev_emit_into(engine, point->file, err));

	engine->ordinal++;
	return (tfev_item_is_value(point->item) ? decide_value : decide_event)(engine, point, route, step, err);
}
