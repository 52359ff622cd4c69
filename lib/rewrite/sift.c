/* Decides what becomes of each point. Every pass takes it through the same sieves, as far as it can. */
#include <inttypes.h>

#include "rewrite/engine.h"

/* Graphs, hparams and the version describe the whole run, so no step or time of theirs counts. */
static bool is_timeless(const struct tfev_point *point)
{
	return point->series->kind == TFEV_HPARAMS || point->item->form == TFEV_FORM_VERSION ||
	       point->item->form == TFEV_FORM_GRAPH || point->item->form == TFEV_FORM_META_GRAPH;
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
	if (!point->series->selected || !tfev_query_in_range(&options->query, point->item))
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

	if (!route->track || is_timeless(point) || !tfev_query_in_range(&engine->options->query, point->item))
		return;
	extent->first = extent->has_points ? TFEV_MIN(extent->first, step) : step;
	extent->last = extent->has_points ? TFEV_MAX(extent->last, step) : step;
	extent->has_points = true;
}

/* Inputs that are kept apart do not resume each other. */
static enum tfev_status purge(struct tfev_engine *engine, const struct tfev_run *input, int64_t step,
                              struct tfev_error *err)
{
	bool are_apart = engine->options->flatten || engine->options->concat;

	for (size_t i = 0; i < engine->tracks.count; i++)
		for (struct tfev_track *track = *(struct tfev_track **)engine->tracks.items[i].value; track;
		     track = track->sibling)
			if (!are_apart || track->source == input)
				TFEV_TRY(tfev_overlap_cut(&track->plan, step, err));
	return TFEV_OK;
}

/* A START marker would purge the points of other inputs, or of a rule that has been applied already. */
static bool keeps_event(struct tfev_engine *engine, const struct tfev_point *point)
{
	const struct tfev_rewrite_options *options = engine->options;
	bool in_range = is_timeless(point) || tfev_query_in_range(&options->query, point->item);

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

static enum tfev_status sift_event(struct tfev_engine *engine, const struct tfev_point *point,
                                   const struct tfev_route *route, int64_t step, struct tfev_error *err)
{
	if (engine->pass == TFEV_PLAN_OVERLAP && engine->rule == TFEV_OVERLAP_PURGE &&
	    tfev_item_is_start(point->item) && point->item->step > 0)
		return purge(engine, point->run, step, err);
	if (engine->pass != TFEV_WRITE)
		return TFEV_OK;
	return (keeps_event(engine, point) ? tfev_emit_point : tfev_emit_nothing)(engine, point, route, step,
	                                                                          err);
}

static enum tfev_status drop(struct tfev_engine *engine, const struct tfev_point *point,
                             const struct tfev_route *route, int64_t step, uint64_t *tally,
                             struct tfev_error *err)
{
	if (engine->pass != TFEV_WRITE)
		return TFEV_OK;
	++*tally;
	return tfev_emit_nothing(engine, point, route, step, err);
}

/* Sets *keeps in the pass that writes; the passes before it only prepare. */
static enum tfev_status thin(struct tfev_engine *engine, const struct tfev_point *point,
                             struct tfev_track *track, bool *keeps, struct tfev_error *err)
{
	const struct tfev_rewrite_options *options = engine->options;
	struct tfev_number number = {.type = TFEV_NO_NUMBER};

	*keeps = !options->every || track->offered++ % options->every == 0;
	if (!*keeps || !options->max_points)
		return TFEV_OK;
	if (track->kind == TFEV_SCALAR)
		number = point->item->number;

	if (engine->pass == TFEV_COUNT_POINTS)
		tfev_thinning_count(&track->thinning);
	else if (engine->pass == TFEV_SURVEY_POINTS)
		return tfev_thinning_survey(&track->thinning, options->max_points, number, err);
	else
		*keeps = tfev_thinning_keeps(&track->thinning, options->max_points, number);
	return TFEV_OK;
}

/* Where overlaps are kept, the plan is made of what is written, to count afterwards what TensorBoard will
 * hide. */
static enum tfev_status watch_overlap(struct tfev_engine *engine, struct tfev_track *track, int64_t step,
                                      struct tfev_error *err)
{
	if (engine->pass == TFEV_WRITE)
		return tfev_overlap_add(&track->plan, TFEV_OVERLAP_RESUME, step, err);
	engine->counts.hidden += !tfev_overlap_keeps(&track->plan, step);
	return TFEV_OK;
}

/* People name the crashed job first and the resumed one second, and expect the second to win. */
static enum tfev_status plan_overlap(struct tfev_engine *engine, const struct tfev_point *point,
                                     struct tfev_track *track, int64_t step, struct tfev_error *err)
{
	if (track->latest && point->run < track->latest && step <= track->plan.last_step &&
	    !engine->warned_of_order && engine->rule != TFEV_OVERLAP_ERROR) {
		tfev_remark(engine->env, TFEV_WARNING,
		            "%s displaces points of %s, which is named after it: inputs are joined in order of wall "
		            "time, first in \"%.*s\" at step %" PRId64
		            "; `tfev edit --shift-time` can change that order",
		            point->run->name.data, track->latest->name.data, TFEV_FMT(track->tag), step);
		engine->warned_of_order = true;
	}
	track->latest = point->run;
	return tfev_point_locate(point, tfev_overlap_add(&track->plan, engine->rule, step, err), err);
}

static enum tfev_status sift_value(struct tfev_engine *engine, const struct tfev_point *point,
                                   const struct tfev_route *route, int64_t step, struct tfev_error *err)
{
	struct tfev_track *track = route->track;
	struct tfev_rewrite_counts *counts = &engine->counts;
	bool has_plan = tfev_overlap_needs_plan(engine->rule);
	bool keeps;

	if (engine->pass == TFEV_PLAN_OVERLAP)
		return plan_overlap(engine, point, track, step, err);
	if (has_plan && !tfev_overlap_keeps(&track->plan, step))
		return drop(engine, point, route, step, &counts->displaced, err);
	if (!tfev_query_in_range(&engine->options->query, point->item))
		return drop(engine, point, route, step, &counts->unselected, err);
	TFEV_TRY(thin(engine, point, track, &keeps, err));
	if (!keeps)
		return drop(engine, point, route, step, &counts->thinned, err);

	if (engine->pass >= TFEV_WRITE && engine->counts_hidden)
		TFEV_TRY(watch_overlap(engine, track, step, err));
	if (engine->pass != TFEV_WRITE)
		return TFEV_OK;
	counts->kept++;
	if (engine->rule == TFEV_OVERLAP_LAST && tfev_overlap_is_early(&track->plan, step))
		return tfev_emit_later(engine, point, route, step, err);
	return tfev_emit_point(engine, point, route, step, err);
}

enum tfev_status tfev_sift_point(void *context, const struct tfev_point *point, struct tfev_error *err)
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

	if (!tfev_item_is_value(point->item))
		return sift_event(engine, point, route, step, err);
	if (!route->track)
		return drop(engine, point, route, step, &engine->counts.unselected, err);
	if (route->track->kind != TFEV_HPARAMS)
		return sift_value(engine, point, route, step, err);
	engine->counts.kept += engine->pass == TFEV_WRITE;
	return engine->pass == TFEV_WRITE ? tfev_emit_point(engine, point, route, step, err) : TFEV_OK;
}
