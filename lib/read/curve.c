#include "read/curve.h"

#include "base/match.h"

void tfev_curve_cut(struct tfev_curve *curve, int64_t step)
{
	for (; curve->count && TFEV_LAST(*curve).step >= step; curve->count--)
		curve->displaced++;
}

enum tfev_status tfev_curve_add(struct tfev_curve *curve, struct tfev_sample sample, bool wanted,
                                enum tfev_overlap rule, struct tfev_error *err)
{
	if (curve->count && sample.step <= TFEV_LAST(*curve).step) {
		if (rule == TFEV_OVERLAP_ERROR)
			return tfev_overlap_refuse(sample.step, TFEV_LAST(*curve).step, err);
		if (rule == TFEV_OVERLAP_RESUME || rule == TFEV_OVERLAP_PURGE)
			tfev_curve_cut(curve, sample.step);
		else
			curve->unsorted = true;
	}
	return wanted ? TFEV_APPEND(*curve, sample, err) : TFEV_OK;
}

/* A merge sort, because qsort need not be stable, and a resumed run is a few long rising stretches. */
static void sort_samples(struct tfev_sample *samples, size_t count, struct tfev_sample *spare)
{
	size_t half = count / 2;

	if (count < 2)
		return;
	sort_samples(samples, half, spare);
	sort_samples(samples + half, count - half, spare);
	if (samples[half - 1].step <= samples[half].step)
		return;

	memcpy(spare, samples, half * sizeof *spare);
	for (size_t left = 0, right = half, to = 0; left < half; to++)
		samples[to] =
			right < count && samples[right].step < spare[left].step ? samples[right++] : spare[left++];
}

enum tfev_status tfev_curve_sort(struct tfev_curve *curve, enum tfev_overlap rule, struct tfev_error *err)
{
	if (!curve->unsorted)
		return TFEV_OK;

	struct tfev_sample *spare = tfev_calloc(curve->count / 2, sizeof *spare);
	size_t kept = 0;

	if (!spare)
		return tfev_no_memory(err);
	sort_samples(curve->items, curve->count, spare);
	free(spare);
	curve->unsorted = false;

	for (size_t i = 0; i < curve->count; i++)
		if (rule != TFEV_OVERLAP_LAST || i + 1 == curve->count ||
		    curve->items[i].step != curve->items[i + 1].step)
			curve->items[kept++] = curve->items[i];
	curve->displaced += curve->count - kept;
	curve->count = kept;
	return TFEV_OK;
}

size_t tfev_curve_search(const struct tfev_curve *curve, int64_t step)
{
	size_t low = 0;

	for (size_t high = curve->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (curve->items[middle].step < step)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

enum tfev_status tfev_curves_open(struct tfev_curves *curves, struct tfev_str tag, enum tfev_kind kind,
                                  struct tfev_curve **curve, struct tfev_error *err)
{
	*curve = tfev_map_put(&curves->tags, tag, sizeof **curve);
	if (!*curve)
		return tfev_no_memory(err);
	(*curve)->kind = kind;
	return TFEV_OK;
}

enum tfev_status tfev_curves_admit(struct tfev_curves *curves, const struct tfev_series *series,
                                   const struct tfev_words *kept, struct tfev_curve **curve,
                                   struct tfev_error *err)
{
	struct tfev_curve *listed = tfev_map_find(&curves->tags, series->tag);

	*curve = NULL;
	if (!series->selected || (listed && listed->kind != series->kind && series->kind != TFEV_SCALAR))
		return TFEV_OK;
	if (listed && listed->kind != series->kind)
		listed->count = 0;
	TFEV_TRY(tfev_curves_open(curves, series->tag, series->kind, &listed, err));
	*curve = !kept || tfev_glob_match_any(kept, series->tag) ? listed : NULL;
	return TFEV_OK;
}

enum tfev_status tfev_curves_take(struct tfev_curves *curves, struct tfev_curve *curve,
                                  const struct tfev_point *point, struct tfev_env *env,
                                  struct tfev_error *err)
{
	const struct tfev_item *item = point->item;

	if (point->series->kind == TFEV_HPARAMS && curves->hparams.count == 0)
		TFEV_TRY(tfev_point_hparams(point, &curves->hparams, env, err));
	if (curves->rule == TFEV_OVERLAP_PURGE && tfev_item_is_start(item) && item->step > 0)
		for (size_t i = 0; i < curves->tags.count; i++)
			tfev_curve_cut(curves->tags.items[i].value, item->step);
	if (!curve || curve->kind != point->series->kind)
		return TFEV_OK;

	struct tfev_sample sample = {item->step, item->wall_time,
	                             curve->kind == TFEV_SCALAR ? item->number
	                                                        : (struct tfev_number){.type = TFEV_NO_NUMBER}};
	enum tfev_status status = tfev_curve_add(curve, sample, point->selected, curves->rule, err);

	return status == TFEV_OK ? status : tfev_point_locate(point, status, err);
}

enum tfev_status tfev_curves_settle(struct tfev_curves *curves, uint64_t *displaced, struct tfev_error *err)
{
	tfev_map_sort(&curves->tags);
	for (size_t i = 0; i < curves->tags.count; i++) {
		struct tfev_curve *curve = curves->tags.items[i].value;

		if (curves->rule == TFEV_OVERLAP_LAST)
			TFEV_TRY(tfev_curve_sort(curve, curves->rule, err));
		*displaced += curve->displaced;
		curve->displaced = 0;
	}
	return TFEV_OK;
}

void tfev_curves_free(struct tfev_curves *curves)
{
	for (size_t i = 0; i < curves->tags.count; i++)
		free(((struct tfev_curve *)curves->tags.items[i].value)->items);
	tfev_map_free(&curves->tags);
	tfev_map_free(&curves->hparams);
}

struct series_state {
	bool is_known;
	struct tfev_curve *curve;
};

struct loader {
	struct tfev_curves curves;
	const struct tfev_words *kept;
	tfev_curves_fn *each;
	void *context;
	struct tfev_env *env;
	uint64_t displaced;
};

static enum tfev_status load_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct loader *loader = context;
	struct series_state *state = point->series->state;

	if (!state->is_known)
		TFEV_TRY(tfev_curves_admit(&loader->curves, point->series, loader->kept, &state->curve, err));
	state->is_known = true;
	if (!state->curve && point->series->kind == TFEV_SCALAR)
		return TFEV_OK;
	return tfev_curves_take(&loader->curves, state->curve, point, loader->env, err);
}

static enum tfev_status hand_over(void *context, const struct tfev_run *run,
                                  const struct tfev_series_list *series, struct tfev_error *err)
{
	struct loader *loader = context;

	TFEV_TRY(tfev_curves_settle(&loader->curves, &loader->displaced, err));
	TFEV_TRY(loader->each(loader->context, run, &loader->curves, err));
	tfev_curves_free(&loader->curves);
	return TFEV_OK;
}

enum tfev_status tfev_curves_load(const struct tfev_log *log, const struct tfev_query *query,
                                  tfev_curves_fn *each, void *context, struct tfev_env *env,
                                  struct tfev_error *err)
{
	return tfev_curves_load_some(log, query, NULL, each, context, env, err);
}

enum tfev_status tfev_curves_load_some(const struct tfev_log *log, const struct tfev_query *query,
                                       const struct tfev_words *kept, tfev_curves_fn *each, void *context,
                                       struct tfev_env *env, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.point = load_point,
	                                            .end_run = hand_over,
	                                            .state_size = sizeof(struct series_state),
	                                            .sees_unselected = true};
	struct loader loader = {.curves.rule = tfev_query_overlap(query, TFEV_OVERLAP_RESUME),
	                        .kept = kept,
	                        .each = each,
	                        .context = context,
	                        .env = env};
	struct tfev_scan scan = {
		.query = query,
		.kinds = tfev_query_kinds_among(query, kept ? TFEV_SUMMARY_KINDS : TFEV_KIND(TFEV_SCALAR)),
		.visitor = &visitor,
		.context = &loader,
		.env = env};
	enum tfev_status status = tfev_scan_log(&scan, log, err);

	if (status == TFEV_OK)
		tfev_remark_displaced(env, loader.displaced, loader.curves.rule);
	tfev_curves_free(&loader.curves);
	return status;
}

bool tfev_cursors_advance(struct tfev_cursor *cursors, size_t count, int64_t *step)
{
	bool any = false;

	for (size_t i = 0; i < count; i++) {
		struct tfev_cursor *cursor = &cursors[i];

		cursor->here =
			cursor->curve && cursor->next < cursor->curve->count ? &cursor->curve->items[cursor->next] : NULL;
		if (cursor->here && (!any || cursor->here->step < *step)) {
			*step = cursor->here->step;
			any = true;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (cursors[i].here && cursors[i].here->step == *step)
			cursors[i].next++;
		else
			cursors[i].here = NULL;
	}
	return any;
}
