#include "rewrite/reduce.h"

#include <inttypes.h>

#include "array/statistic.h"
#include "base/match.h"
#include "base/phase.h"
#include "base/regex.h"

const char *const tfev_reduction_names[TFEV_REDUCTION_COUNT + 1] = {"mean",   "std", "min", "max",
                                                                    "median", "n",   NULL};

/* Of each sort, only the first is spelled out for a run. */
struct shortfall {
	uint64_t count;
	struct tfev_str tag;
	int64_t step, other_step;
};

struct member {
	struct tfev_str name;
	struct tfev_curves curves;
	struct shortfall missing, early, nonfinite;
};

struct group {
	TFEV_VEC(struct member) members;
	struct tfev_map tags;
};

struct reducer {
	const struct tfev_reduce_options *options;
	tfev_reduced_fn *each;
	void *context;
	struct tfev_env *env;
	struct tfev_phase phase;
	size_t groups_done;
	struct tfev_regex regex;
	struct tfev_map groups;
	struct tfev_cursor *cursors;
	double *values;
	struct tfev_reduce_totals totals;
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

static enum tfev_status take_run(void *context, const struct tfev_run *run, struct tfev_curves *curves,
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

	struct group *group = tfev_map_put(&reducer->groups, found[1].data ? found[1] : found[0], sizeof *group);
	struct member member = {.name = run->name, .curves = *curves};

	if (!group)
		return tfev_no_memory(err);
	for (size_t i = 0; i < curves->tags.count; i++) {
		TFEV_TRY(tfev_curve_sort(curves->tags.items[i].value, TFEV_OVERLAP_ALL, err));
		if (!tfev_map_put(&group->tags, curves->tags.items[i].key, 1))
			return tfev_no_memory(err);
	}
	TFEV_TRY(TFEV_APPEND(group->members, member, err));
	*curves = (struct tfev_curves){.rule = curves->rule};
	reducer->totals.runs++;
	return TFEV_OK;
}

static void fall_short(struct shortfall *shortfall, struct tfev_str tag, int64_t step, int64_t other_step)
{
	if (shortfall->count++ == 0)
		*shortfall = (struct shortfall){1, tag, step, other_step};
}

/* The run's value and time at the current step, if it has them under the alignment. */
static bool sample_at(const struct reducer *reducer, const struct tfev_cursor *cursor, int64_t step,
                      double *value, double *time)
{
	if (cursor->here) {
		*value = tfev_number_shown(cursor->here->number);
		*time = cursor->here->wall_time;
		return true;
	}
	if (reducer->options->alignment != TFEV_ALIGN_INTERP || !cursor->curve || cursor->next == 0 ||
	    cursor->next == cursor->curve->count)
		return false;

	const struct tfev_sample *after = &cursor->curve->items[cursor->next];
	const struct tfev_sample *before = after - 1;
	double share = (double)((uint64_t)step - (uint64_t)before->step) /
	               (double)((uint64_t)after->step - (uint64_t)before->step);

	*value = tfev_number_shown(before->number) * (1 - share) + tfev_number_shown(after->number) * share;
	*time = before->wall_time + (after->wall_time - before->wall_time) * share;
	return true;
}

static void compute(double *values, size_t count, struct tfev_reduced *row)
{
	struct tfev_moments stats = {0};

	tfev_moments_add(&stats, values, count);
	row->values[TFEV_REDUCE_MEAN] = tfev_double(tfev_statistic_of(&stats, TFEV_STAT_MEAN));
	row->values[TFEV_REDUCE_STD] = tfev_double(tfev_statistic_of(&stats, TFEV_STAT_STD));
	row->values[TFEV_REDUCE_MIN] = tfev_double(tfev_statistic_of(&stats, TFEV_STAT_MIN));
	row->values[TFEV_REDUCE_MAX] = tfev_double(tfev_statistic_of(&stats, TFEV_STAT_MAX));
	row->values[TFEV_REDUCE_MEDIAN] = tfev_double(stats.nans ? NAN : tfev_quantile(values, count, 0.5));
	row->values[TFEV_REDUCE_N] = tfev_unsigned(count);
}

static enum tfev_status reduce_step(struct reducer *reducer, struct group *group, struct tfev_reduced *row,
                                    size_t needed, struct tfev_error *err)
{
	size_t count = 0;
	double times = 0;
	double time;

	for (size_t i = 0; i < group->members.count; i++) {
		const struct tfev_cursor *cursor = &reducer->cursors[i];

		if (!sample_at(reducer, cursor, row->step, &reducer->values[count], &time))
			continue;
		if (cursor->here && !isfinite(reducer->values[count]))
			fall_short(&group->members.items[i].nonfinite, row->tag, row->step, 0);
		times += time;
		count++;
	}
	if (count < needed) {
		reducer->totals.dropped++;
		return TFEV_OK;
	}
	row->wall_time = times / (double)count;
	compute(reducer->values, count, row);
	reducer->totals.rows++;
	return reducer->each(reducer->context, row, err);
}

/* Starts the cursors, notes the runs that lack the tag or its end, and returns how many have it. */
static size_t line_up(struct reducer *reducer, struct group *group, struct tfev_str tag)
{
	int64_t last = INT64_MIN;
	size_t count = 0;

	for (size_t i = 0; i < group->members.count; i++) {
		const struct tfev_curve *curve = tfev_map_find(&group->members.items[i].curves.tags, tag);

		reducer->cursors[i] = (struct tfev_cursor){0};
		if (curve && curve->count) {
			reducer->cursors[i].curve = curve;
			last = TFEV_MAX(last, TFEV_LAST(*curve).step);
			count++;
		}
	}
	for (size_t i = 0; count && i < group->members.count; i++) {
		const struct tfev_curve *curve = reducer->cursors[i].curve;

		if (!curve)
			fall_short(&group->members.items[i].missing, tag, 0, 0);
		else if (TFEV_LAST(*curve).step < last)
			fall_short(&group->members.items[i].early, tag, TFEV_LAST(*curve).step, last);
	}
	return count;
}

static void warn_of_shortfalls(struct tfev_env *env, const struct member *member)
{
	const struct shortfall *missing = &member->missing;
	const struct shortfall *early = &member->early;
	const struct shortfall *nonfinite = &member->nonfinite;

	if (missing->count)
		tfev_remark(env, TFEV_WARNING, "run %s lacks %" PRIu64 " tag%s that others have, first \"%.*s\"",
		            member->name.data, missing->count, tfev_plural(missing->count), TFEV_FMT(missing->tag));
	if (early->count)
		tfev_remark(env, TFEV_WARNING,
		            "run %s stops early in %" PRIu64 " tag%s: \"%.*s\" ends at step %" PRId64
		            ", and goes on to %" PRId64 " in others",
		            member->name.data, early->count, tfev_plural(early->count), TFEV_FMT(early->tag),
		            early->step, early->other_step);
	if (nonfinite->count)
		tfev_remark(env, TFEV_WARNING,
		            "run %s has %" PRIu64 " NaN or infinite value%s, first in \"%.*s\" at step %" PRId64
		            "; no result leaves them out",
		            member->name.data, nonfinite->count, tfev_plural(nonfinite->count),
		            TFEV_FMT(nonfinite->tag), nonfinite->step);
}

static enum tfev_status reduce_group(struct reducer *reducer, struct tfev_str name, struct group *group,
                                     struct tfev_error *err)
{
	const struct tfev_reduce_options *options = reducer->options;
	struct tfev_reduced row = {.group = name};
	struct shortfall lost = {0};

	tfev_map_sort(&group->tags);
	for (size_t i = 0; i < group->tags.count; i++) {
		row.tag = group->tags.items[i].key;

		size_t with_tag = line_up(reducer, group, row.tag);
		size_t needed = TFEV_MAX(options->min_runs, options->alignment <= TFEV_ALIGN_EXACT ? with_tag : 1);
		uint64_t rows_before = reducer->totals.rows;

		while (tfev_cursors_advance(reducer->cursors, group->members.count, &row.step))
			TFEV_TRY(reduce_step(reducer, group, &row, needed, err));
		if (with_tag && reducer->totals.rows == rows_before)
			fall_short(&lost, row.tag, 0, 0);
		tfev_progress(&reducer->phase.env, reducer->groups_done * group->tags.count + i + 1,
		              reducer->groups.count * group->tags.count);
	}
	reducer->groups_done++;
	if (lost.count)
		tfev_remark(reducer->env, TFEV_WARNING,
		            "left out %" PRIu64 " tag%s with no step in enough runs, first \"%.*s\"%s%.*s",
		            lost.count, tfev_plural(lost.count), TFEV_FMT(lost.tag), name.size ? " in group " : "",
		            TFEV_FMT(name));
	for (size_t i = 0; i < group->members.count; i++)
		warn_of_shortfalls(reducer->env, &group->members.items[i]);
	return TFEV_OK;
}

static enum tfev_status reduce(struct reducer *reducer, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_reduce_options *options = reducer->options;

	reducer->phase = tfev_phase(reducer->env, 0, 1, 2);
	if (options->group_by)
		TFEV_TRY(tfev_regex_compile(&reducer->regex, tfev_str(options->group_by), err));
	TFEV_TRY(tfev_log_open(log, &options->query, 0, reducer->env, err));
	TFEV_TRY(tfev_curves_load(log, &options->query, take_run, reducer, &reducer->phase.env, err));
	reducer->phase.first++;

	reducer->cursors = tfev_calloc(log->runs.count, sizeof *reducer->cursors);
	reducer->values = tfev_calloc(log->runs.count, sizeof *reducer->values);
	if (!reducer->cursors || !reducer->values)
		return tfev_no_memory(err);
	tfev_map_sort(&reducer->groups);
	for (size_t i = 0; i < reducer->groups.count; i++)
		TFEV_TRY(reduce_group(reducer, reducer->groups.items[i].key, reducer->groups.items[i].value, err));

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
		struct group *group = reducer.groups.items[i].value;

		for (size_t j = 0; j < group->members.count; j++)
			tfev_curves_free(&group->members.items[j].curves);
		free(group->members.items);
		tfev_map_free(&group->tags);
	}
	tfev_map_free(&reducer.groups);
	tfev_regex_free(&reducer.regex);
	free(reducer.cursors);
	free(reducer.values);
	tfev_log_free(&log);
	return status;
}
