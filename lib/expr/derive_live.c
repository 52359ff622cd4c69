/* Derives from a run while it grows. The tags that the definitions use are held in memory, and each
 * definition's reader goes on where it stopped. When a tag goes back to an earlier step, the reader starts
 * again, and the derived scalar goes back to that step too. */
#include "base/match.h"
#include "expr/derive_parts.h"
#include "expr/live_tag.h"

struct input {
	struct tfev_live_tag live; /* Its tag is NULL until the series has a point. */
	bool has_news;
	struct tfev_optional_integer last_step;
};

struct output {
	const struct tfev_expr *definition;
	struct tfev_series_reader *reader; /* NULL while it has to start again. */
	struct tfev_derived_encoder encoder;
	struct input as_input;                    /* For the later definitions. */
	struct tfev_optional_integer given_up_to; /* The points up to this step are out. */
	struct tfev_result latest;                /* Of the last attempt to derive. */
	bool has_told_problem;
};

struct tfev_live_derivation {
	struct tfev_derivation derivation;
	struct tfev_measured_run run;
	const struct tfev_run *followed;
	struct tfev_map inputs; /* From the address of each series to its struct input. */
	struct output *outputs;
	bool has_scalars;
};

static size_t output_count(const struct tfev_live_derivation *live)
{
	return live->outputs ? live->derivation.definitions.count : 0;
}

static void start_again(struct output *output)
{
	tfev_series_reader_close(output->reader);
	output->reader = NULL;
}

static bool uses_tag(const struct tfev_expr *definition, struct tfev_str tag)
{
	for (size_t i = 0; i < definition->pattern_count; i++)
		if (tfev_glob_match(definition->patterns[i].text, tag))
			return true;
	return false;
}

/* For the definitions that use a tag, or for all if that is NULL. */
static void go_back(struct tfev_live_derivation *live, const struct tfev_str *tag, int64_t step)
{
	for (size_t i = 0; i < output_count(live); i++) {
		struct output *output = &live->outputs[i];

		if (tag && !uses_tag(output->definition, *tag))
			continue;
		start_again(output);
		if (output->given_up_to.given && output->given_up_to.value >= step)
			output->given_up_to = (struct tfev_optional_integer){step > INT64_MIN, step - (step > INT64_MIN)};
	}
}

static enum tfev_status add_point(struct tfev_live_derivation *live, struct input *input, struct tfev_str tag,
                                  struct tfev_sample point, struct tfev_error *err)
{
	struct tfev_item item = {.step = point.step, .wall_time = point.wall_time, .number = point.value};

	if (!tfev_measured_tag_needs_points(input->live.tag))
		return TFEV_OK;
	if (input->last_step.given && point.step <= input->last_step.value)
		go_back(live, &tag, point.step);
	else
		input->last_step = (struct tfev_optional_integer){true, point.step};
	input->has_news = true;
	return tfev_live_tag_add(&input->live, &item, err);
}

/* `marker` is NULL, or an event that purges. */
static enum tfev_status update(const struct tfev_live_derivation *live, struct input *input,
                               const struct tfev_item *marker, struct tfev_error *err)
{
	const struct tfev_query *query = &live->derivation.inputs;

	if (!input->has_news && !(marker && input->last_step.given))
		return TFEV_OK;
	TFEV_TRY(tfev_live_tag_update(
		&input->live, (struct tfev_selection_options){query, .rule = query->overlap}, marker, err));
	input->has_news = false;
	input->last_step = (struct tfev_optional_integer){input->live.tag->count > 0, input->live.tag->last_step};
	return TFEV_OK;
}

static enum tfev_status update_all(struct tfev_live_derivation *live, const struct tfev_item *marker,
                                   struct tfev_error *err)
{
	for (size_t i = 0; i < live->inputs.count; i++)
		TFEV_TRY(update(live, live->inputs.items[i].value, marker, err));
	for (size_t i = 0; i < output_count(live); i++)
		TFEV_TRY(update(live, &live->outputs[i].as_input, marker, err));
	if (marker)
		go_back(live, NULL, marker->step);
	return TFEV_OK;
}

static enum tfev_status meet_series(struct tfev_live_derivation *live, const struct tfev_point *point,
                                    struct input *input, struct tfev_error *err)
{
	for (size_t i = 0; i < output_count(live); i++) {
		if (live->outputs[i].as_input.live.tag &&
		    tfev_str_equal(live->outputs[i].definition->name, point->series->tag))
			return tfev_definition_refuse_name(live->outputs[i].definition, point->run, err);
		if (uses_tag(live->outputs[i].definition, point->series->tag))
			start_again(&live->outputs[i]);
	}
	live->has_scalars |= point->series->kind == TFEV_SCALAR;
	return tfev_measured_run_add_new(&live->run, &live->derivation.measurer, point->series, &input->live.tag,
	                                 err);
}

static enum tfev_status take_row(struct tfev_live_derivation *live, const struct tfev_chunk *chunk,
                                 const struct tfev_chunk_row *row, struct tfev_error *err)
{
	struct tfev_item room = {0};
	struct tfev_point point = {tfev_row_item(chunk, row, &room), row->group->series, chunk->run, chunk->file,
	                           .span = chunk->span};

	if (tfev_purges(live->derivation.inputs.overlap, point.item))
		return update_all(live, point.item, err);
	if (!tfev_item_is_value(point.item))
		return TFEV_OK;

	struct input *input = tfev_map_put(
		&live->inputs, (struct tfev_str){(const char *)&point.series, sizeof(void *)}, sizeof *input);

	if (!input)
		return tfev_no_memory(err);
	if (!input->live.tag)
		TFEV_TRY(meet_series(live, &point, input, err));
	TFEV_TRY(tfev_live_run_see_hparams(&live->run, &point, &live->derivation.silent, err));
	return add_point(live, input, point.series->tag, row->sample, err);
}

static enum tfev_status give_out(struct tfev_live_derivation *live, struct output *output,
                                 struct tfev_batch points, struct tfev_buf *records, struct tfev_error *err)
{
	size_t begin = 0;

	while (begin < points.count && output->given_up_to.given &&
	       points.steps[begin] <= output->given_up_to.value)
		begin++;
	points = tfev_batch_slice(&points, begin, points.count);
	if (points.count == 0)
		return TFEV_OK;

	output->given_up_to = (struct tfev_optional_integer){true, points.steps[points.count - 1]};
	if (!output->as_input.live.tag && tfev_measured_tag_named(&live->run, output->definition->name))
		return tfev_definition_refuse_name(output->definition, live->followed, err);
	if (!output->as_input.live.tag)
		TFEV_TRY(tfev_definition_add_tag(&live->derivation, output->definition, &live->run,
		                                 &output->as_input.live.tag, err));
	for (size_t i = 0; i < points.count; i++)
		TFEV_TRY(
			add_point(live, &output->as_input, output->definition->name, tfev_batch_at(&points, i), err));
	return tfev_derived_encode(&output->encoder, &points, records, err);
}

static enum tfev_status derive(struct tfev_live_derivation *live, struct output *output,
                               struct tfev_buf *records, struct tfev_result *result, struct tfev_error *err)
{
	struct tfev_batch points = {.count = 1};

	if (!output->reader)
		TFEV_TRY(tfev_definition_open(output->definition, &live->run, &output->reader, result, err));
	while (points.count && !result->has_problem) {
		TFEV_TRY(tfev_definition_next(output->reader, &points, result, err));
		TFEV_TRY(give_out(live, output, points, records, err));
	}

	/* A reader takes its statistics when it is opened, and new points may change them. */
	if (result->has_problem || tfev_has_statistic(output->definition->root))
		start_again(output);
	return update(live, &output->as_input, NULL, err);
}

static enum tfev_status derive_all(struct tfev_live_derivation *live, struct tfev_buf *records,
                                   struct tfev_error *err)
{
	for (size_t i = 0; i < output_count(live); i++) {
		struct output *output = &live->outputs[i];

		output->latest = (struct tfev_result){0};
		TFEV_TRY(derive(live, output, records, &output->latest, err));
	}
	return TFEV_OK;
}

static enum tfev_status start(struct tfev_live_derivation *live, const struct tfev_query *query,
                              const struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_exprs *definitions = &live->derivation.definitions;

	TFEV_TRY(tfev_derivation_start(&live->derivation, query, env, err));
	live->outputs = tfev_calloc(definitions->count, sizeof *live->outputs);
	if (!live->outputs)
		return tfev_no_memory(err);
	for (size_t i = 0; i < definitions->count; i++) {
		live->outputs[i].definition = &definitions->items[i];
		live->outputs[i].encoder.tag = definitions->items[i].name;
		live->outputs[i].encoder.as_float32 = query->derive.is_written;
	}
	return TFEV_OK;
}

enum tfev_status tfev_derive_live(struct tfev_live_derivation **state, const struct tfev_query *query,
                                  const struct tfev_chunk *chunk, struct tfev_buf *records,
                                  struct tfev_env *env, struct tfev_error *err)
{
	if (!*state) {
		*state = calloc(1, sizeof **state);
		TFEV_TRY(*state ? start(*state, query, env, err) : tfev_no_memory(err));
	}

	struct tfev_live_derivation *live = *state;

	live->followed = chunk->run;
	for (size_t i = 0; i < chunk->rows.count; i++)
		if (chunk->rows.items[i].group->series)
			TFEV_TRY(take_row(live, chunk, &chunk->rows.items[i], err));
	TFEV_TRY(update_all(live, NULL, err));
	return derive_all(live, records, err);
}

static void tell_problems(struct tfev_live_derivation *live, const struct tfev_run *run, struct tfev_env *env)
{
	for (size_t i = 0; i < output_count(live); i++) {
		struct output *output = &live->outputs[i];
		bool is_from_elsewhere =
			!output->as_input.live.tag && tfev_measured_tag_named(&live->run, output->definition->name);

		if (output->latest.has_problem && live->has_scalars && !is_from_elsewhere &&
		    !output->has_told_problem) {
			tfev_note(env, "run %s: --derive %.*s gives no point for now: %s", run->name.data,
			          TFEV_FMT(output->definition->name), output->latest.message);
			output->has_told_problem = true;
		}
	}
}

enum tfev_status tfev_live_derivation_end_look(struct tfev_live_derivation *live, const struct tfev_run *run,
                                               struct tfev_buf *records, struct tfev_env *env,
                                               struct tfev_error *err)
{
	bool has_inherited = false;

	if (live->derivation.measurer.wants_hparams)
		TFEV_TRY(tfev_live_run_inherit(&live->run, run, &has_inherited, err));
	if (has_inherited)
		TFEV_TRY(derive_all(live, records, err));
	tell_problems(live, run, env);
	return TFEV_OK;
}

void tfev_live_derivation_free(struct tfev_live_derivation *live)
{
	for (size_t i = 0; i < live->inputs.count; i++)
		tfev_live_tag_free(&((struct input *)live->inputs.items[i].value)->live);
	for (size_t i = 0; i < output_count(live); i++) {
		tfev_series_reader_close(live->outputs[i].reader);
		tfev_live_tag_free(&live->outputs[i].as_input.live);
		tfev_buf_free(&live->outputs[i].encoder.value);
	}
	free(live->outputs);
	tfev_map_free(&live->inputs);
	tfev_measured_run_free(&live->run);
	tfev_derivation_free(&live->derivation);
	free(live);
}
