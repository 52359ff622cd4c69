#include "chart/chart_set.h"

#include "base/match.h"
#include "base/phase.h"
#include "chart/gather.h"
#include "event/hparams.h"
#include "read/baseline.h"
#include "read/fold.h"
#include "read/inherit.h"

#define FEWEST_BINS 8

enum tfev_status tfev_chart_options_check(const struct tfev_chart_options *options, struct tfev_error *err)
{
	struct tfev_axis_ends ends = options->y_ends;

	if (options->log && (tfev_number_or(ends.low, 1) <= 0 || tfev_number_or(ends.high, 1) <= 0))
		return tfev_fail(err, TFEV_USAGE, "with --log, the ends of --ylim must be above 0");
	return TFEV_OK;
}

static struct tfev_owner *add_owner(struct tfev_chart_set *set, struct tfev_str name, size_t run_count)
{
	size_t number = set->owners.count++;

	set->owners.items[number] =
		(struct tfev_owner){.name = name, .label = name, .number = number, .run_count = run_count};
	return &set->owners.items[number];
}

static enum tfev_status list_runs(struct tfev_chart_set *set, const struct tfev_log *log,
                                  struct tfev_error *err)
{
	const struct tfev_run_groups *groups = &set->groups;

	TFEV_TRY(TFEV_RESERVE(set->runs, log->runs.count, err));
	TFEV_TRY(TFEV_RESERVE(set->owners, groups->count + log->runs.count, err));
	for (size_t i = 0; i < groups->count; i++)
		(void)add_owner(set, groups->items[i]->name, groups->items[i]->runs.count);

	for (size_t i = 0; i < log->runs.count; i++) {
		const struct tfev_run *run = &log->runs.items[i];
		const struct tfev_run_group *group = set->band ? tfev_group_of(groups, run) : NULL;
		struct tfev_run_summary summary = {.name = run->name, .own = add_owner(set, run->name, 0)};

		summary.owner = group ? &set->owners.items[group->index] : set->band ? NULL : summary.own;
		if (group)
			summary.own->number = summary.owner->number;
		set->runs.items[set->runs.count++] = summary;
	}
	return TFEV_OK;
}

static enum tfev_status pair_runs(struct tfev_gatherer *baseline, const struct tfev_log *log,
                                  struct tfev_error *err)
{
	for (size_t i = 0; i < baseline->log->runs.count; i++)
		if (!tfev_map_put(&baseline->baseline_uses, baseline->log->runs.items[i].name,
		                  sizeof(struct tfev_baseline_use)))
			return tfev_no_memory(err);
	for (size_t i = 0; i < log->runs.count; i++) {
		struct tfev_baseline_use *use = tfev_baseline_for(&baseline->baseline_uses, log, &log->runs.items[i]);
		const struct tfev_run_summary *run = &baseline->set->runs.items[i];

		if (!use || !run->owner || run->points == 0)
			continue;
		use->owner = !use->is_used || use->owner == run->owner ? run->owner : NULL;
		use->is_used = true;
	}
	return TFEV_OK;
}

static enum tfev_status measure_baseline(struct tfev_gatherer *baseline, const struct tfev_log *log,
                                         struct tfev_error *err)
{
	TFEV_TRY(pair_runs(baseline, log, err));

	enum tfev_status status = tfev_gather_extents(baseline, err);

	return tfev_locate(err, status, "the baseline");
}

static enum tfev_status give_bins(struct tfev_chart_set *set, struct tfev_trace *const *traces, size_t count,
                                  struct tfev_error *err)
{
	size_t share = set->most_bins / TFEV_MAX(set->level_count, 1);

	for (size_t i = 0; i < count; i++) {
		struct tfev_trace *trace = traces[i];

		trace->bin_count = TFEV_MIN(set->columns, TFEV_MAX(share, FEWEST_BINS));
		trace->bins =
			tfev_arena_alloc(&set->charts.arena, trace->bin_count * trace->level_count, sizeof *trace->bins);
		if (!trace->bins)
			return tfev_no_memory(err);
	}
	return TFEV_OK;
}

/* `hparams` has what the scan saw. If --tag hid the run's own from it, a relative's must not take their
 * place. */
static enum tfev_status complete_hparams(const struct tfev_query *query, const struct tfev_run *run,
                                         struct tfev_map *hparams, struct tfev_error *err)
{
	struct tfev_str tag = TFEV_STR(TFEV_HPARAMS_TAG);
	const struct tfev_map *found;

	if (tfev_glob_match_any(&query->excludes, tag))
		return TFEV_OK;
	if (hparams->count || !run->node || tfev_query_has_tag(query, tag, TFEV_HPARAMS))
		return tfev_inherit_hparams(run, hparams, err);
	TFEV_TRY(tfev_find_hparams(run, &found, err));
	return tfev_hparams_copy(hparams, found, err);
}

/* `baseline` is NULL if none is drawn. */
static enum tfev_status fill(struct tfev_gatherer *gatherer, struct tfev_gatherer *baseline,
                             struct tfev_phase *phase, struct tfev_error *err)
{
	struct tfev_chart_set *set = gatherer->set;

	if (set->band) {
		TFEV_TRY(tfev_run_groups_find(&set->groups, gatherer->log, gatherer->scan.query, &phase->env, err));
		TFEV_TRY(tfev_suggest_fold(gatherer->log, gatherer->scan.query, &set->groups, &phase->env, err));
	}
	TFEV_TRY(list_runs(set, gatherer->log, err));
	TFEV_TRY(tfev_gather_extents(gatherer, err));
	if (baseline)
		TFEV_TRY(measure_baseline(baseline, gatherer->log, err));
	for (size_t i = 0; i < set->charts.count; i++) {
		const struct tfev_chart *chart = tfev_chart_at(set, i);

		TFEV_TRY(give_bins(set, chart->traces.items, chart->traces.count, err));
		TFEV_TRY(give_bins(set, chart->baselines.items, chart->baselines.count, err));
	}

	phase->first++;
	TFEV_TRY(tfev_gather_points(gatherer, err));
	if (baseline)
		TFEV_TRY(tfev_gather_points(baseline, err));
	for (size_t i = 0; (set->kinds & TFEV_KIND(TFEV_HPARAMS)) && i < set->runs.count; i++)
		TFEV_TRY(complete_hparams(gatherer->scan.query, &gatherer->log->runs.items[i],
		                          &set->runs.items[i].hparams, err));
	return tfev_chart_set_arrange(set, err);
}

static void free_gatherer(struct tfev_gatherer *gatherer)
{
	for (size_t i = 0; gatherer->series && i < gatherer->log->runs.count; i++)
		tfev_map_free(&gatherer->series[i]);
	free(gatherer->series);
	tfev_map_free(&gatherer->baseline_uses);
	tfev_group_means_free(&gatherer->means);
	tfev_content_free(&gatherer->content);
}

enum tfev_status tfev_chart_set_fill(struct tfev_chart_set *set, const struct tfev_log *log,
                                     const struct tfev_query *query, struct tfev_env *env,
                                     struct tfev_error *err)
{
	struct tfev_phase phase = tfev_phase(env, 0, 1, 2);
	struct tfev_env silent = {.threads = env->threads};
	struct tfev_gatherer gatherer = {.set = set,
	                                 .log = log,
	                                 .means.arena = &set->charts.arena,
	                                 .scan = {.query = query,
	                                          .kinds = set->kinds,
	                                          .overlap = tfev_query_overlap(query, TFEV_OVERLAP_RESUME),
	                                          .x_tag = set->options->x_tag,
	                                          .env = &phase.env}};
	struct tfev_gatherer baseline = {
		.set = set, .log = set->baseline, .scan = gatherer.scan, .is_baseline = true};

	/* A baseline was written at another time, so by the clock it would lie far from the curves. */
	bool draws_baseline = set->baseline && set->options->x_axis != TFEV_X_TIME;

	set->band = !set->options->band && tfev_query_groups(query) ? TFEV_BAND_SD : set->options->band;
	if (set->band)
		gatherer.scan.overlap = tfev_query_rising_overlap(query);
	baseline.scan.kinds &= TFEV_KIND(TFEV_SCALAR);
	baseline.scan.env = &silent;

	enum tfev_status status = fill(&gatherer, draws_baseline ? &baseline : NULL, &phase, err);

	set->baseline_is_damaged = silent.damaged;
	free_gatherer(&gatherer);
	free_gatherer(&baseline);
	return status;
}

void tfev_chart_set_free(struct tfev_chart_set *set)
{
	for (size_t i = 0; i < set->charts.count; i++) {
		struct tfev_chart *chart = tfev_chart_at(set, i);

		free(chart->traces.items);
		free(chart->baselines.items);
		free(chart->marks.items);
	}
	for (size_t i = 0; i < set->latest_values.count; i++)
		tfev_content_free(&set->latest_values.items[i]->content);
	for (size_t i = 0; i < set->runs.count; i++)
		tfev_map_free(&set->runs.items[i].hparams);
	free(set->latest_values.items);
	free(set->runs.items);
	free(set->owners.items);
	tfev_run_groups_free(&set->groups);
	tfev_map_free(&set->marks);
	tfev_map_free(&set->charts);
}
