#include "judge/watch.h"

#include "base/clock.h"
#include "base/match.h"
#include "expr/evaluate.h"
#include "expr/live_tag.h"
#include "read/follow.h"

/* The condition is evaluated after each new point, so that a moment's truth is not missed. After a flood of
 * points that would take too long, and it waits for the end of the look. */
#define PATIENCE 2.0

#define LONG_UNDECIDED 600 /* Seconds after which a run whose condition was never decided gets a warning. */

struct series_state {
	struct tfev_live_tag live;              /* Its tag is NULL unless the condition names the series. */
	struct tfev_measured_tag *unlisted_tag; /* Owned until the series' run takes the tag over. */
	struct watched_run *run;
	bool is_timeless, has_news, has_kept_point, is_told_future;
	int64_t last_step;
	double newest; /* Wall time. */
};

struct watched_run {
	struct tfev_str name;
	struct tfev_measured_run measured;
	bool tags_are_sorted;
	TFEV_VEC(struct series_state *) named;   /* The series that the condition names. */
	TFEV_VEC(struct series_state *) changed; /* The named series that have news. */
	struct tfev_map truths; /* From a binding's tags to whether the condition held last time. */
	struct tfev_optional_integer highest_step;
	uint64_t new_steps;
	bool has_news, is_out_of_sight;

	double first_seen; /* On the monotonic clock. */
	bool was_decided, is_told_undecided;
	struct tfev_buf why_undecided;
};

struct watcher {
	const struct tfev_watch_options *options;
	tfev_trigger_fn *each;
	void *context;
	struct tfev_env *env;
	struct tfev_exprs condition;
	struct tfev_measurer measurer;
	size_t every;
	bool minds_the_clock;

	struct tfev_map runs;
	struct watched_run no_run; /* Stands in until there is a run, so that a silent job can be stale. */
	struct watched_run *current;
	double *awaited_since; /* For each pattern: when watch started, or 0 once some run has a point. */
	struct tfev_buf key;
	bool is_caught_up, is_mid_look, has_warned, was_decided;
	double time_spent;
};

/* Whether the tag is one of the binding's, and no run has had a point of it. */
static bool is_awaited(const struct watcher *watcher, const struct tfev_binding *binding, struct tfev_str tag)
{
	for (size_t i = 0; i < binding->expr->pattern_count; i++)
		if (watcher->awaited_since[i] > 0 && tfev_str_equal(binding->tags[i], tag))
			return true;
	return false;
}

static void note_decided(struct watcher *watcher)
{
	if (!watcher->was_decided && watcher->options->on_first_decision)
		watcher->options->on_first_decision();
	watcher->was_decided = watcher->current->was_decided = true;
}

static enum tfev_status note_undecided(struct watcher *watcher, const struct tfev_result *result,
                                       struct tfev_error *err)
{
	struct watched_run *run = watcher->current;

	run->why_undecided.size = 0;
	if (result->number.type)
		tfev_buf_printf(&run->why_undecided, "no run has a point of \"%.*s\"", TFEV_FMT(result->tag));
	else
		tfev_buf_text(&run->why_undecided, result->message);
	TFEV_TRY(tfev_buf_status(&run->why_undecided, err));

	if (!watcher->has_warned && !watcher->is_mid_look && run->measured.tags.count) {
		tfev_note(watcher->env, "run %s: the condition is undecided for now: %.*s", run->name.data,
		          TFEV_FMT(tfev_buf_str(&run->why_undecided)));
		watcher->has_warned = true;
	}
	return TFEV_OK;
}

static void warn_if_never_decided(struct watcher *watcher, struct watched_run *run, const char *when)
{
	if (run->was_decided || run->is_told_undecided)
		return;
	run->is_told_undecided = true;
	if (run == &watcher->no_run)
		tfev_remark(watcher->env, TFEV_WARNING, "the condition was never decided %s: the log has no point",
		            when);
	else
		tfev_remark(watcher->env, TFEV_WARNING, "run %s: the condition was never decided %s: %.*s",
		            run->name.data, when, TFEV_FMT(tfev_buf_str(&run->why_undecided)));
}

static enum tfev_status test_binding(void *context, const struct tfev_binding *binding,
                                     struct tfev_error *err)
{
	struct watcher *watcher = context;
	struct tfev_result result;

	TFEV_TRY(tfev_evaluate_leniently(binding, &result, err));
	if (!result.number.type && isnan(binding->scope->now) && watcher->minds_the_clock)
		return TFEV_OK;

	watcher->key.size = 0;
	for (size_t i = 0; i < binding->expr->pattern_count; i++) {
		tfev_buf_add(&watcher->key, binding->tags[i]);
		tfev_buf_byte(&watcher->key, '\0');
	}

	bool *held = tfev_map_put(&watcher->current->truths, tfev_buf_str(&watcher->key), sizeof *held);

	if (!held || watcher->key.failed)
		return tfev_no_memory(err);

	/* That a tag without points is not yet too old says nothing about the job. */
	bool rests_on_awaited_tag = is_awaited(watcher, binding, result.tag);

	if (tfev_result_is_true(&result) || (result.number.type && !rests_on_awaited_tag))
		note_decided(watcher);
	else
		TFEV_TRY(note_undecided(watcher, &result, err));

	bool turned_true = tfev_result_is_true(&result) && !*held;

	*held = tfev_result_is_true(&result);
	if (!turned_true)
		return TFEV_OK;

	/* A mistyped tag looks just like a job that hangs, so the user should know why the command runs. */
	if (rests_on_awaited_tag)
		tfev_remark(watcher->env, TFEV_WARNING,
		            "no run has a point of \"%.*s\", so its age counts from the start of watch",
		            TFEV_FMT(result.tag));
	return watcher->each(
		watcher->context,
		&(struct tfev_trigger){"when", watcher->current->name, result.tag, result.step, result.value}, err);
}

/* A mirror may bring a run's old file after its new one. The last point is then old, but the job is alive. */
static void count_age_from_newest(const struct series_state *state)
{
	struct tfev_measured_tag *tag = state->live.tag;

	for (size_t i = 0; i < tag->aggregate_count; i++) {
		struct tfev_aggregate *aggregate = &tag->aggregates[i];
		const struct tfev_window *window = &aggregate->node->window;

		if (aggregate->node->function == TFEV_FN_AGE && aggregate->value.type && !window->from.given &&
		    !window->to.given && !window->first && state->newest <= tfev_now() + TFEV_CLOCK_SLACK)
			aggregate->value.real = fmax(aggregate->value.real, state->newest);
	}
}

/* `marker` is NULL, or an event that purges. */
static enum tfev_status update_series(const struct watcher *watcher, struct series_state *state,
                                      const struct tfev_item *marker, struct tfev_error *err)
{
	struct tfev_query no_ranges = {0};
	struct tfev_selection_options selection = {&watcher->options->query,
	                                           .rule = watcher->measurer.scan.overlap};

	if (state->is_timeless)
		selection = (struct tfev_selection_options){&no_ranges, .rule = TFEV_OVERLAP_ALL};
	TFEV_TRY(tfev_live_tag_update(&state->live, selection, state->is_timeless ? NULL : marker, err));
	count_age_from_newest(state);
	return TFEV_OK;
}

static enum tfev_status test_run(struct watcher *watcher, struct watched_run *run, struct tfev_error *err)
{
	/* Newer points may be waiting, so an age is known only after a look that could read the run. */
	struct tfev_scope scope = {.run = &run->measured,
	                           .now = watcher->is_mid_look || run->is_out_of_sight ? NAN : tfev_now(),
	                           .awaited_since = watcher->awaited_since};

	for (; run->changed.count; run->changed.count--) {
		TFEV_LAST(run->changed)->has_news = false;
		TFEV_TRY(update_series(watcher, TFEV_LAST(run->changed), NULL, err));
	}
	if (!run->tags_are_sorted)
		tfev_map_sort(&run->measured.tags);
	run->tags_are_sorted = true;
	run->has_news = watcher->is_mid_look;
	watcher->current = run;
	return tfev_expr_each_binding(watcher->condition.items, &scope, test_binding, watcher, err);
}

/* A job that starts again at an earlier step makes its steps new again. A file that is read again does not.
 */
static void notice_restart(struct series_state *state, const struct tfev_item *item)
{
	if (item->wall_time < state->newest)
		return;
	if (item->step < state->last_step && item->wall_time > state->newest)
		state->run->highest_step.given = false;
	state->last_step = item->step;
	state->newest = item->wall_time;
}

static enum tfev_status count_step(struct watcher *watcher, struct watched_run *run,
                                   const struct tfev_point *point, struct tfev_error *err)
{
	const struct tfev_item *item = point->item;
	struct tfev_trigger trigger = {
		"step", run->name, point->series->tag, tfev_integer(item->step), {.type = TFEV_NO_NUMBER}};

	if (!tfev_is_kept(point->fate) || point->series->selection.is_timeless ||
	    (run->highest_step.given && item->step <= run->highest_step.value))
		return TFEV_OK;
	run->highest_step = (struct tfev_optional_integer){true, item->step};
	if (!watcher->is_caught_up || !watcher->every || ++run->new_steps % watcher->every != 0)
		return TFEV_OK;
	if (point->series->kind == TFEV_SCALAR)
		trigger.value = item->number;
	return watcher->each(watcher->context, &trigger, err);
}

static enum tfev_status meet_series(struct watcher *watcher, const struct tfev_point *point,
                                    struct series_state *state, struct tfev_error *err)
{
	struct watched_run *run = state->run = tfev_map_put(&watcher->runs, point->run->name, sizeof *run);
	struct tfev_measured_tag *tag = state->unlisted_tag;

	if (!run)
		return tfev_no_memory(err);
	if (!run->name.data) {
		run->name = TFEV_LAST(watcher->runs).key;
		run->first_seen = tfev_monotonic();

		/* What was true before the first run appeared does not turn true again for that. */
		run->truths = watcher->no_run.truths;
		watcher->no_run.truths = (struct tfev_map){0};
	}
	run->has_news = true;
	state->last_step = INT64_MIN;
	if (!tag)
		return TFEV_OK;

	TFEV_TRY(tfev_measured_run_add(&run->measured, point->series, tag, err));
	run->tags_are_sorted = false;
	state->unlisted_tag = NULL;
	state->live.tag = tfev_measured_tag_needs_points(tag) ? tag : NULL;
	return state->live.tag ? TFEV_APPEND(run->named, state, err) : TFEV_OK;
}

/* The scan itself applies only the rule `error`, and only to the series that the condition names. */
static enum tfev_status start_series(void *context, const struct tfev_run *run, struct tfev_series *series,
                                     struct tfev_error *err)
{
	struct series_state *state = series->state;

	if (series->selected)
		TFEV_TRY(
			tfev_measured_tag_new(&((struct watcher *)context)->measurer, series, &state->unlisted_tag, err));
	series->selection.ignores_overlap |= !tfev_measured_tag_needs_points(state->unlisted_tag);
	state->is_timeless = series->selection.is_timeless;
	return TFEV_OK;
}

static void release_series(void *state)
{
	tfev_live_tag_free(&((struct series_state *)state)->live);
	tfev_measuring_visitor.release(&((struct series_state *)state)->unlisted_tag);
}

static void stop_awaiting(struct watcher *watcher, struct series_state *state, struct tfev_str tag)
{
	const struct tfev_expr *condition = watcher->condition.items;

	state->has_kept_point = true;
	for (size_t i = 0; i < condition->pattern_count; i++)
		if (tfev_str_equal(condition->patterns[i].text, tag) ||
		    tfev_glob_match(condition->patterns[i].text, tag))
			watcher->awaited_since[i] = 0;
}

/* Such a point makes the age negative, so a job that has died looks alive until then. */
static void warn_if_in_future(const struct watcher *watcher, struct series_state *state,
                              const struct tfev_point *point)
{
	if (!watcher->minds_the_clock || state->is_told_future || !tfev_is_kept(point->fate) ||
	    !(point->item->wall_time > tfev_now() + TFEV_CLOCK_SLACK))
		return;
	state->is_told_future = true;
	tfev_remark(watcher->env, TFEV_WARNING,
	            "run %s: \"%.*s\" has a point from %s, in the future, so its age may not show a stall",
	            state->run->name.data, TFEV_FMT(point->series->tag),
	            tfev_show_time(point->item->wall_time).text);
}

static enum tfev_status inherit_hparams(void *context, const struct tfev_run *found, struct tfev_error *err)
{
	struct watched_run *run = tfev_map_find(&((struct watcher *)context)->runs, found->name);

	return run ? tfev_live_run_inherit(&run->measured, found, &run->has_news, err) : TFEV_OK;
}

static enum tfev_status see_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct watcher *watcher = context;
	struct series_state *state = point->series->state;

	if (!state->run)
		TFEV_TRY(meet_series(watcher, point, state, err));
	TFEV_TRY(tfev_live_run_see_hparams(&state->run->measured, point, watcher->env, err));
	state->run->has_news |= point->series->kind == TFEV_HPARAMS;
	if (tfev_purges(watcher->measurer.scan.overlap, point->item))
		for (size_t i = 0; i < state->run->named.count; i++)
			TFEV_TRY(update_series(watcher, state->run->named.items[i], point->item, err));
	if (tfev_is_kept(point->fate))
		notice_restart(state, point->item);
	TFEV_TRY(count_step(watcher, state->run, point, err));
	if (!state->live.tag)
		return TFEV_OK;

	if (!state->has_kept_point && tfev_is_kept(point->fate))
		stop_awaiting(watcher, state, point->series->tag);
	warn_if_in_future(watcher, state, point);
	TFEV_TRY(tfev_live_tag_add(&state->live, point->item, err));
	if (!state->has_news)
		TFEV_TRY(TFEV_APPEND(state->run->changed, state, err));
	state->has_news = state->run->has_news = true;

	/* A file that is read again must not make the condition live through its past once more. */
	if (!watcher->is_caught_up || watcher->time_spent > PATIENCE || point->item->wall_time < state->newest)
		return TFEV_OK;

	double start = tfev_monotonic();

	watcher->is_mid_look = true;
	TFEV_TRY(test_run(watcher, state->run, err));
	watcher->time_spent += tfev_monotonic() - start;
	return TFEV_OK;
}

/* The number of runs for which the condition is tested. */
static size_t tested_run_count(const struct watcher *watcher)
{
	return watcher->condition.count ? TFEV_MAX(watcher->runs.count, 1) : 0;
}

static struct watched_run *tested_run(struct watcher *watcher, size_t index)
{
	return watcher->runs.count ? watcher->runs.items[index].value : &watcher->no_run;
}

static enum tfev_status end_look(void *context, struct tfev_error *err)
{
	struct watcher *watcher = context;

	if (!watcher->is_caught_up && watcher->options->before)
		TFEV_TRY(watcher->each(watcher->context, &(struct tfev_trigger){.reason = "before"}, err));
	watcher->is_caught_up = true;
	watcher->is_mid_look = false;
	watcher->time_spent = 0;

	for (size_t i = 0; i < tested_run_count(watcher); i++) {
		struct watched_run *run = tested_run(watcher, i);

		if (run->has_news || watcher->minds_the_clock)
			TFEV_TRY(test_run(watcher, run, err));
		if (tfev_monotonic() - run->first_seen > LONG_UNDECIDED)
			warn_if_never_decided(watcher, run, "in ten minutes");
	}
	return TFEV_OK;
}

static void note_sight(void *context, struct tfev_str name, bool is_in_sight)
{
	struct watched_run *run = tfev_map_find(&((struct watcher *)context)->runs, name);

	if (run)
		run->is_out_of_sight = !is_in_sight;
}

static bool uses_age(const struct tfev_node *node)
{
	return node && (node->function == TFEV_FN_AGE || uses_age(node->left) || uses_age(node->right));
}

static enum tfev_status read_condition(struct watcher *watcher, struct tfev_error *err)
{
	TFEV_TRY(tfev_exprs_add(&watcher->condition, tfev_str(watcher->options->when), TFEV_EXPR_CONDITION, err));
	if (watcher->condition.uses_baseline)
		return tfev_fail(err, TFEV_USAGE, "watch has no baseline; put in the number from `tfev get`");

	const struct tfev_expr *condition = watcher->condition.items;

	watcher->minds_the_clock = uses_age(condition->root);
	watcher->awaited_since = tfev_calloc(condition->pattern_count + 1, sizeof *watcher->awaited_since);
	if (!watcher->awaited_since)
		return tfev_no_memory(err);
	for (size_t i = 0; i < condition->pattern_count; i++)
		watcher->awaited_since[i] = tfev_now();
	return TFEV_OK;
}

static enum tfev_status watch(struct watcher *watcher, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {.start_series = start_series,
	                                            .point = see_point,
	                                            .state_size = sizeof(struct series_state),
	                                            .release = release_series,
	                                            .sees_unselected = true};
	const struct tfev_watch_options *options = watcher->options;
	struct tfev_scan scan = {.query = &options->query,
	                         .kinds = tfev_query_kinds_among(&options->query, TFEV_SUMMARY_KINDS),
	                         .overlap = options->query.overlap == TFEV_OVERLAP_ERROR ? TFEV_OVERLAP_ERROR
	                                                                                 : TFEV_OVERLAP_ALL,
	                         .visitor = &visitor,
	                         .context = watcher,
	                         .env = watcher->env};
	struct tfev_follow_options following = {
		.interval = options->interval.value, .idle = end_look, .sight_changed = note_sight};

	if (options->when)
		TFEV_TRY(read_condition(watcher, err));
	TFEV_TRY(tfev_measurer_start(&watcher->measurer, &watcher->condition, &options->query, NULL, watcher->env,
	                             err));

	/* All that comes down a pipe is new, and the first of it may be long in coming. */
	watcher->is_caught_up = tfev_is_dash(options->query.logs.items[0]);
	if (watcher->is_caught_up && options->before)
		TFEV_TRY(watcher->each(watcher->context, &(struct tfev_trigger){.reason = "before"}, err));
	if (watcher->measurer.wants_hparams)
		following.run_was_read = inherit_hparams;
	return tfev_follow(&scan, &following, err);
}

static void free_run(struct watched_run *run)
{
	tfev_measured_run_free(&run->measured);
	free(run->named.items);
	free(run->changed.items);
	tfev_map_free(&run->truths);
	tfev_buf_free(&run->why_undecided);
}

enum tfev_status tfev_watch(const struct tfev_watch_options *options, tfev_trigger_fn *each, void *context,
                            struct tfev_env *env, struct tfev_error *err)
{
	struct watcher watcher = {.options = options,
	                          .each = each,
	                          .context = context,
	                          .env = env,
	                          .no_run = {.name = TFEV_STR(""), .first_seen = tfev_monotonic()},
	                          .every = options->every || options->when ? options->every : 1};
	enum tfev_status status = watch(&watcher, err);

	for (size_t i = 0; status == TFEV_OK && i < tested_run_count(&watcher); i++)
		warn_if_never_decided(&watcher, tested_run(&watcher, i), "before the input ended");

	for (size_t i = 0; i < watcher.runs.count; i++)
		free_run(watcher.runs.items[i].value);
	free_run(&watcher.no_run);
	free(watcher.awaited_since);
	tfev_map_free(&watcher.runs);
	tfev_measurer_free(&watcher.measurer);
	tfev_exprs_free(&watcher.condition);
	tfev_buf_free(&watcher.key);
	return tfev_end_is_ok(status);
}
