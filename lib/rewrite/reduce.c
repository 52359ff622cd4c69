#include "rewrite/reduce.h"

#include <inttypes.h>

#include "base/phase.h"
#include "base/pipeline.h"
#include "base/tally.h"
#include "read/fold.h"
#include "read/run_groups.h"
#include "rewrite/reduce_tag.h"

struct reducer {
	const struct tfev_reduce_options *options;
	tfev_reduced_fn *each;
	void *context;
	struct tfev_env *env;
	struct tfev_phase phase;
	struct tfev_run_groups run_groups;
	struct tfev_curve_group *groups; /* One for each of run_groups. */
	struct tfev_reduce_totals totals;

	size_t next_group, next_tag; /* To be handed to a thread. */
	size_t most_members;
	uint64_t tag_count, tags_done;
	struct tfev_shortfall lost; /* The tags of the current group that gave no row. */
	struct tfev_tally groups_with_lost_tags, runs_lacking_tags, runs_stopping_early, runs_not_finite;
};

static enum tfev_status take_run(void *context, const struct tfev_run *run, struct tfev_map *curves,
                                 struct tfev_error *err)
{
	struct reducer *reducer = context;
	const struct tfev_run_group *run_group = tfev_group_of(&reducer->run_groups, run);

	if (!run_group)
		return TFEV_OK;

	struct tfev_curve_group *group = &reducer->groups[run_group->index];
	struct tfev_group_member member = {.name = run->name, .curves = *curves};

	for (size_t i = 0; i < curves->count; i++)
		if (!tfev_map_put(&group->tags, curves->items[i].key, 1))
			return tfev_no_memory(err);
	TFEV_TRY(TFEV_APPEND(group->members, member, err));
	*curves = (struct tfev_map){0};
	reducer->totals.runs++;
	return TFEV_OK;
}

static void tally_shortfalls(struct reducer *reducer, const struct tfev_group_member *member)
{
	const struct tfev_reduce_options *options = reducer->options;
	const struct tfev_shortfall *missing = &member->missing;
	const struct tfev_shortfall *early = &member->early;
	const struct tfev_shortfall *nonfinite = &member->nonfinite;

	if (missing->count)
		tfev_tally_add(&reducer->runs_lacking_tags,
		               "run %s lacks %" PRIu64 " tag%s that others have, first \"%.*s\"", member->name.data,
		               missing->count, tfev_plural(missing->count), TFEV_FMT(missing->tag));
	if (early->count)
		tfev_tally_add(&reducer->runs_stopping_early,
		               "run %s stops early in %" PRIu64
		               " tag%s: \"%.*s\" ends at %s %s, and goes on to %s in others",
		               member->name.data, early->count, tfev_plural(early->count), TFEV_FMT(early->tag),
		               tfev_reduced_axis(options), tfev_show(tfev_reduced_place(options, early->step)).text,
		               tfev_show(tfev_reduced_place(options, early->other_step)).text);
	if (nonfinite->count)
		tfev_tally_add(&reducer->runs_not_finite,
		               "run %s has %" PRIu64
		               " NaN or infinite value%s, first in \"%.*s\" at %s %s; no result leaves them out",
		               member->name.data, nonfinite->count, tfev_plural(nonfinite->count),
		               TFEV_FMT(nonfinite->tag), tfev_reduced_axis(options),
		               tfev_show(tfev_reduced_place(options, nonfinite->step)).text);
}

static void end_group(struct reducer *reducer, const struct tfev_curve_group *group)
{
	const struct tfev_shortfall *lost = &reducer->lost;

	if (lost->count)
		tfev_tally_add(&reducer->groups_with_lost_tags,
		               "left out %" PRIu64 " tag%s with no step in enough runs, first \"%.*s\"%s%.*s",
		               lost->count, tfev_plural(lost->count), TFEV_FMT(lost->tag),
		               group->name.size ? " in group " : "", TFEV_FMT(group->name));
	reducer->lost.count = 0;
	for (size_t i = 0; i < group->members.count; i++)
		tally_shortfalls(reducer, &group->members.items[i]);
}

static void warn_of_shortfalls(const struct reducer *reducer)
{
	tfev_tally_remark(&reducer->groups_with_lost_tags, reducer->env, TFEV_WARNING, "group");
	tfev_tally_remark(&reducer->runs_lacking_tags, reducer->env, TFEV_WARNING, "run");
	tfev_tally_remark(&reducer->runs_stopping_early, reducer->env, TFEV_WARNING, "run");
	tfev_tally_remark(&reducer->runs_not_finite, reducer->env, TFEV_WARNING, "run");
}

static enum tfev_status choose_tag(void *shared, void *job, struct tfev_error *err)
{
	struct reducer *reducer = shared;
	struct tfev_tag_reduction *reduction = job;

	for (; reducer->next_group < reducer->run_groups.count; reducer->next_group++, reducer->next_tag = 0) {
		reduction->group = &reducer->groups[reducer->next_group];
		if (reducer->next_tag < reduction->group->tags.count) {
			reduction->options = reducer->options;
			reduction->tag = reduction->group->tags.items[reducer->next_tag++].key;
			return TFEV_OK;
		}
	}
	return TFEV_END;
}

static enum tfev_status compute_first_rows(void *shared, void *job, struct tfev_error *err)
{
	TFEV_TRY(tfev_tag_reduction_start(job, ((const struct reducer *)shared)->most_members, err));
	return tfev_tag_reduction_next(job, err);
}

/* The further rows of a long curve are computed here, so that they need not be held. */
static enum tfev_status hand_over_rows(void *shared, void *job, struct tfev_error *err)
{
	struct reducer *reducer = shared;
	struct tfev_tag_reduction *reduction = job;

	if (reduction->members_with_tag && reduction->rows.count == 0)
		tfev_shortfall_add(&reducer->lost, (struct tfev_shortfall){.count = 1, .tag = reduction->tag});
	while (reduction->rows.count) {
		reducer->totals.rows += reduction->rows.count;
		for (size_t i = 0; i < reduction->rows.count; i++)
			TFEV_TRY(reducer->each(reducer->context, &reduction->rows.items[i], err));
		TFEV_TRY(tfev_tag_reduction_next(reduction, err));
	}
	reducer->totals.dropped += reduction->dropped;
	tfev_tag_reduction_finish(reduction);
	tfev_progress(&reducer->phase.env, ++reducer->tags_done, reducer->tag_count);
	if (reduction->tag.data == TFEV_LAST(reduction->group->tags).key.data)
		end_group(reducer, reduction->group);
	return TFEV_OK;
}

static void release_reduction(void *job)
{
	tfev_tag_reduction_free(job);
}

static enum tfev_status reduce_groups(struct reducer *reducer, const struct tfev_log *log,
                                      struct tfev_error *err)
{
	struct tfev_pipeline pipeline = {
		.stages = {{choose_tag, .ordered = true},
	               {compute_first_rows, .ordered = false},
	               {hand_over_rows, .ordered = true}},
		.shared = reducer,
		.threads = tfev_threads_for(reducer->env, log->bytes),
		.job_size = sizeof(struct tfev_tag_reduction),
		.release = release_reduction,
	};

	for (size_t i = 0; i < reducer->run_groups.count; i++) {
		struct tfev_curve_group *group = &reducer->groups[i];

		group->name = reducer->run_groups.items[i]->name;
		tfev_map_sort(&group->tags);
		reducer->tag_count += group->tags.count;
		reducer->most_members = TFEV_MAX(reducer->most_members, group->members.count);
	}
	return tfev_pipeline_run(&pipeline, err);
}

static enum tfev_status reduce(struct reducer *reducer, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_reduce_options *options = reducer->options;
	struct tfev_curve_loader loader = {
		.scan = {.query = &options->query,
	             .overlap = tfev_query_overlap(&options->query, TFEV_OVERLAP_RESUME),
	             .sorts = true,
	             .x_tag = options->x_tag,
	             .env = &reducer->phase.env},
		.keeps_times = options->wants_times,
		.widens = true,
		.each = take_run,
		.context = reducer};

	reducer->phase = tfev_phase(reducer->env, 0, 1, 2);
	TFEV_TRY(tfev_log_open(log, &options->query, tfev_scan_log_flags(&loader.scan), reducer->env, err));
	TFEV_TRY(tfev_run_groups_find(&reducer->run_groups, log, &options->query, reducer->env, err));
	TFEV_TRY(tfev_suggest_fold(log, &options->query, &reducer->run_groups, reducer->env, err));
	reducer->groups = tfev_calloc(reducer->run_groups.count, sizeof *reducer->groups);
	if (!reducer->groups)
		return tfev_no_memory(err);

	TFEV_TRY(tfev_curves_load(&loader, log, err));
	reducer->phase.first++;
	TFEV_TRY(reduce_groups(reducer, log, err));
	warn_of_shortfalls(reducer);

	if (reducer->totals.rows == 0)
		return tfev_fail(err, TFEV_INVALID, "there is nothing to reduce: %s",
		                 reducer->totals.dropped ? "no step is in enough runs; see --align and --min-runs"
		                                         : "no scalar is selected");
	return TFEV_OK;
}

void tfev_reduce_remark(const struct tfev_reduce_options *options, const struct tfev_reduce_totals *totals,
                        bool dry_run, struct tfev_env *env)
{
	bool is_exact = options->alignment <= TFEV_ALIGN_EXACT;

	tfev_note(env, "%s %" PRIu64 " run%s to %" PRIu64 " point%s", dry_run ? "would reduce" : "reduced",
	          totals->runs, tfev_plural(totals->runs), totals->rows, tfev_plural(totals->rows));
	if (totals->dropped)
		tfev_note(env, "%s %" PRIu64 " point%s at steps that too few runs have%s",
		          dry_run ? "would drop" : "dropped", totals->dropped, tfev_plural(totals->dropped),
		          is_exact && !options->min_runs ? "; --align union or interp keeps them" : "");
}

enum tfev_status tfev_reduce(const struct tfev_reduce_options *options, tfev_reduced_fn *each, void *context,
                             struct tfev_reduce_totals *totals, struct tfev_env *env, struct tfev_error *err)
{
	struct reducer reducer = {.options = options, .each = each, .context = context, .env = env};
	struct tfev_log log = {0};
	enum tfev_status status = reduce(&reducer, &log, err);

	*totals = reducer.totals;
	for (size_t i = 0; reducer.groups && i < reducer.run_groups.count; i++) {
		struct tfev_curve_group *group = &reducer.groups[i];

		for (size_t j = 0; j < group->members.count; j++)
			tfev_curves_free(&group->members.items[j].curves);
		free(group->members.items);
		tfev_map_free(&group->tags);
	}
	free(reducer.groups);
	tfev_run_groups_free(&reducer.run_groups);
	tfev_log_free(&log);
	return status;
}
