#include "rewrite/reduce.h"

#include <inttypes.h>

#include "base/match.h"
#include "base/phase.h"
#include "base/pipeline.h"
#include "base/regex.h"
#include "rewrite/reduce_tag.h"

const char *const tfev_reduction_names[TFEV_REDUCTION_COUNT + 1] = {"mean",   "std", "min", "max",
                                                                    "median", "n",   NULL};

struct reducer {
	const struct tfev_reduce_options *options;
	tfev_reduced_fn *each;
	void *context;
	struct tfev_env *env;
	struct tfev_phase phase;
	struct tfev_regex regex;
	bool wants_median;
	struct tfev_map groups;
	struct tfev_reduce_totals totals;

	size_t next_group, next_tag; /* To be handed to a thread. */
	size_t most_members;
	uint64_t tag_count, tags_done;
	struct tfev_shortfall lost; /* The tags of the current group that gave no row. */
};

enum tfev_status tfev_reductions_parse(const struct tfev_words *lists, struct tfev_reductions *reductions,
                                       struct tfev_error *err)
{
	struct tfev_str name;
	unsigned seen = 0;
	int index;

	*reductions = (struct tfev_reductions){{TFEV_REDUCE_MEAN, TFEV_REDUCE_STD}, lists->count ? 0 : 2};
	for (size_t i = 0; i < lists->count; i++) {
		for (struct tfev_str rest = tfev_str(lists->items[i]); tfev_str_split(&rest, ',', &name);
		     seen |= 1U << index) {
			TFEV_TRY(tfev_choose(tfev_str_trim(name), tfev_reduction_names, "operation", &index, err));
			if (!(seen >> index & 1))
				reductions->items[reductions->count++] = (enum tfev_reduction)index;
		}
	}
	return TFEV_OK;
}

/* A link such as "latest" gives a run a second name, under which it must not count again. */
static enum tfev_status is_new_to_group(struct reducer *reducer, struct tfev_run_group *group,
                                        const struct tfev_run *run, bool *is_new, struct tfev_error *err)
{
	const uint64_t identity[] = {run->device, run->inode};
	const char **name = tfev_map_put(
		&group->directories, (struct tfev_str){(const char *)identity, sizeof identity}, sizeof *name);

	if (!name)
		return tfev_no_memory(err);
	*is_new = !*name || run->inode == 0;
	if (*is_new)
		*name = run->name.data;
	else
		tfev_note(reducer->env, "%s and %s are the same run, which counts once", *name, run->name.data);
	return TFEV_OK;
}

static enum tfev_status take_run(void *context, const struct tfev_run *run, struct tfev_map *curves,
                                 struct tfev_error *err)
{
	struct reducer *reducer = context;
	struct tfev_str found[TFEV_REGEX_GROUPS] = {TFEV_STR("")};

	if (reducer->options->group_by)
		TFEV_TRY(tfev_regex_search(&reducer->regex, run->name, found, err));
	if (!found[0].data) {
		tfev_remark(reducer->env, TFEV_WARNING, "run %s is left out, as --group-by does not match it",
		            run->name.data);
		return TFEV_OK;
	}

	struct tfev_run_group *group =
		tfev_map_put(&reducer->groups, found[1].data ? found[1] : found[0], sizeof *group);
	struct tfev_group_member member = {.name = run->name, .curves = *curves};
	bool is_new;

	if (!group)
		return tfev_no_memory(err);
	TFEV_TRY(is_new_to_group(reducer, group, run, &is_new, err));
	if (!is_new)
		return TFEV_OK;
	for (size_t i = 0; i < curves->count; i++)
		if (!tfev_map_put(&group->tags, curves->items[i].key, 1))
			return tfev_no_memory(err);
	TFEV_TRY(TFEV_APPEND(group->members, member, err));
	*curves = (struct tfev_map){0};
	reducer->totals.runs++;
	return TFEV_OK;
}

static void warn_of_shortfalls(struct tfev_env *env, const struct tfev_reduce_options *options,
                               const struct tfev_group_member *member)
{
	const struct tfev_shortfall *missing = &member->missing;
	const struct tfev_shortfall *early = &member->early;
	const struct tfev_shortfall *nonfinite = &member->nonfinite;

	if (missing->count)
		tfev_remark(env, TFEV_WARNING, "run %s lacks %" PRIu64 " tag%s that others have, first \"%.*s\"",
		            member->name.data, missing->count, tfev_plural(missing->count), TFEV_FMT(missing->tag));
	if (early->count)
		tfev_remark(env, TFEV_WARNING,
		            "run %s stops early in %" PRIu64
		            " tag%s: \"%.*s\" ends at %s %s, and goes on to %s in others",
		            member->name.data, early->count, tfev_plural(early->count), TFEV_FMT(early->tag),
		            tfev_reduced_axis(options), tfev_show(tfev_reduced_place(options, early->step)).text,
		            tfev_show(tfev_reduced_place(options, early->other_step)).text);
	if (nonfinite->count)
		tfev_remark(env, TFEV_WARNING,
		            "run %s has %" PRIu64
		            " NaN or infinite value%s, first in \"%.*s\" at %s %s; no result leaves them out",
		            member->name.data, nonfinite->count, tfev_plural(nonfinite->count),
		            TFEV_FMT(nonfinite->tag), tfev_reduced_axis(options),
		            tfev_show(tfev_reduced_place(options, nonfinite->step)).text);
}

static void end_group(struct reducer *reducer, const struct tfev_run_group *group)
{
	const struct tfev_shortfall *lost = &reducer->lost;

	if (lost->count)
		tfev_remark(reducer->env, TFEV_WARNING,
		            "left out %" PRIu64 " tag%s with no step in enough runs, first \"%.*s\"%s%.*s",
		            lost->count, tfev_plural(lost->count), TFEV_FMT(lost->tag),
		            group->name.size ? " in group " : "", TFEV_FMT(group->name));
	reducer->lost.count = 0;
	for (size_t i = 0; i < group->members.count; i++)
		warn_of_shortfalls(reducer->env, reducer->options, &group->members.items[i]);
}

static enum tfev_status choose_tag(void *shared, void *job, struct tfev_error *err)
{
	struct reducer *reducer = shared;
	struct tfev_tag_reduction *reduction = job;

	for (; reducer->next_group < reducer->groups.count; reducer->next_group++, reducer->next_tag = 0) {
		reduction->group = reducer->groups.items[reducer->next_group].value;
		if (reducer->next_tag < reduction->group->tags.count) {
			reduction->options = reducer->options;
			reduction->wants_median = reducer->wants_median;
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

	tfev_map_sort(&reducer->groups);
	for (size_t i = 0; i < reducer->groups.count; i++) {
		struct tfev_run_group *group = reducer->groups.items[i].value;

		group->name = reducer->groups.items[i].key;
		tfev_map_sort(&group->tags);
		reducer->tag_count += group->tags.count;
		reducer->most_members = TFEV_MAX(reducer->most_members, group->members.count);
	}
	return tfev_pipeline_run(&pipeline, err);
}

static enum tfev_status reduce(struct reducer *reducer, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_reduce_options *options = reducer->options;
	struct tfev_reductions reductions;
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

	TFEV_TRY(tfev_reductions_parse(&options->reductions, &reductions, err));
	for (size_t i = 0; i < reductions.count; i++)
		reducer->wants_median |= reductions.items[i] == TFEV_REDUCE_MEDIAN;
	reducer->phase = tfev_phase(reducer->env, 0, 1, 2);
	if (options->group_by)
		TFEV_TRY(tfev_regex_compile(&reducer->regex, tfev_str(options->group_by), err));
	TFEV_TRY(tfev_log_open(log, &options->query, tfev_scan_log_flags(&loader.scan), reducer->env, err));
	TFEV_TRY(tfev_curves_load(&loader, log, err));
	reducer->phase.first++;
	TFEV_TRY(reduce_groups(reducer, log, err));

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
	for (size_t i = 0; i < reducer.groups.count; i++) {
		struct tfev_run_group *group = reducer.groups.items[i].value;

		for (size_t j = 0; j < group->members.count; j++)
			tfev_curves_free(&group->members.items[j].curves);
		free(group->members.items);
		tfev_map_free(&group->tags);
		tfev_map_free(&group->directories);
	}
	tfev_map_free(&reducer.groups);
	tfev_regex_free(&reducer.regex);
	tfev_log_free(&log);
	return status;
}
