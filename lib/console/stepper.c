#include "console/stepper.h"

#include <math.h>

#include "console/counters.h"

#define FAR_COMMONER 2    /* So many times the lines make one family count for more than another. */
#define LINES_PER_STRAY 5 /* A counter that is out of pace more often counts something else. */

/* What marks the training's own report. Each mark outweighs all those below it. */
enum lead_mark {
	IS_TERSE = 1 << 0,
	IS_TRAINING = 1 << 1,
	HAS_COUNTER = 1 << 2,
	HAS_SCORE = 1 << 3,
	RECURS = 1 << 4,
};

static int rate_as_lead(const struct tfev_family *family)
{
	bool has_score = family->is_bare || tfev_family_names(family, tfev_names_score);
	bool has_counter = family->epoch || (family->step && (family->step->field->counter || has_score));

	if (!tfev_family_has_values(family) || family->shape->form.is_warning)
		return 0;

	/* In a line that stands once, a counter says more than a score, which settings mention too. */
	if (family->seen.distinct == 1)
		return 1 + HAS_COUNTER * has_counter + has_score;
	return RECURS + HAS_SCORE * has_score + HAS_COUNTER * has_counter +
	       IS_TRAINING * !tfev_is_other_phase(family->phase) + IS_TERSE * !family->shape->form.is_prose;
}

/* Whose counter does best as the step of the log, the worst first. */
enum stepper_rating {
	NO_STEPPER,
	BARE_BAR,
	STEP_THAT_STANDS_STILL,
	NUMBERED_VALUES,
	NAMED_COUNT,
	COUNT_OF_EVALUATION,
	STEP_OF_EVALUATION,
	BARE_STEP,
	STEP_WITH_VALUES,
	COUNT_OF_TRAINING,
};

static int rate_as_stepper(const struct tfev_family *family)
{
	if (!family->step || family->shape->form.is_warning)
		return NO_STEPPER;

	bool is_named_step = family->step->field->counter == TFEV_SURELY_STEP;
	bool has_values = tfev_family_has_values(family);
	bool rises = family->step->seen.rises > 0;

	if (rises && tfev_family_names(family, tfev_names_score)) {
		if (!tfev_is_other_phase(family->phase))
			return COUNT_OF_TRAINING;
		return is_named_step ? STEP_OF_EVALUATION : COUNT_OF_EVALUATION;
	}
	if (is_named_step && rises)
		return has_values ? STEP_WITH_VALUES : BARE_STEP;
	if (is_named_step)
		return has_values ? STEP_THAT_STANDS_STILL : NO_STEPPER;
	if (family->step->field->counter)
		return NAMED_COUNT;
	if (has_values)
		return NUMBERED_VALUES;
	return family->progress && !tfev_quantity_restarts(family->step) ? BARE_BAR : NO_STEPPER;
}

/* Of equal ratings, the family with more lines wins. NULL if all are rated 0. */
static struct tfev_family *find_best(const struct tfev_families *families,
                                     int (*rate)(const struct tfev_family *))
{
	struct tfev_family *best = NULL;
	int best_rating = 0;

	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];
		int rating = tfev_precedes_training(families, family) ? 0 : rate(family);

		if (rating > best_rating ||
		    (best && rating == best_rating && family->seen.distinct > best->seen.distinct)) {
			best = family;
			best_rating = rating;
		}
	}
	return best;
}

/* The lead, unless another family has scores far more often; or any values, if no line has a step. */
static struct tfev_family *find_busiest(const struct tfev_families *families)
{
	struct tfev_family *busiest = families->lead;

	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];

		if (family->seen.distinct > FAR_COMMONER * busiest->seen.distinct &&
		    (tfev_family_names(family, tfev_names_score) ||
		     (!families->stepper && tfev_family_has_values(family) && tfev_find_odd_step(family))))
			busiest = family;
	}
	return busiest;
}

/* In "[3] 250", a first number that stands still in most lines is an epoch rather than the step. */
static bool has_fine_step(const struct tfev_family *family)
{
	const struct tfev_quantity *step = family->step;

	return step && (step->field->naming || 2 * tfev_quantity_changes(step) + 1 >= family->seen.distinct);
}

/* A counter with a plain name comes first, unless few lines have it. */
static void take_odd_step(struct tfev_families *families)
{
	struct tfev_family *family = find_busiest(families);
	const struct tfev_family *stepper = families->stepper;
	bool has_named_stepper = stepper && stepper->step->field->counter;

	if (family->is_settled || has_fine_step(family))
		return;
	if (has_named_stepper && (stepper->is_settled || FAR_COMMONER * stepper->seen.lines > family->seen.lines))
		return;

	struct tfev_quantity *step = tfev_find_odd_step(family);

	if (step) {
		family->step = step;
		families->stepper = family;
	}
}

static void look_for_epochs(struct tfev_families *families)
{
	families->has_epochs = families->epochs_rise = false;
	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		/* "epochs: 10" in a banner is a setting, but "Epoch 1/10" is none. */
		if (family->epoch && (!tfev_precedes_training(families, family) || family->epoch->field->has_total)) {
			families->has_epochs = true;
			families->epochs_rise |= family->epoch->seen.rises > 0;
		}
	}
}

/* A bar that starts again in each epoch shows running values, and the last ones are the epoch's. */
static void prefer_epochs_to_bars(struct tfev_families *families)
{
	for (size_t i = 0; i < families->all.count && families->epochs_rise; i++) {
		struct tfev_family *family = families->all.items[i];
		bool goes_by_bar = family->step && family->step == family->progress;

		if (!family->is_settled && goes_by_bar &&
		    (tfev_quantity_restarts(family->step) || tfev_is_other_phase(family->phase)))
			family->step = NULL;
	}
}

/* Whether the family's steps lie between those of the stepper's lines around them, give or take one. */
static bool keeps_pace(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_quantity *step = families->stepper->step;
	double before = -INFINITY;
	double highest = -INFINITY; /* Of the family's steps since `before`. */
	size_t strays = 0;

	for (size_t i = 0; i < families->shapes->lines.count; i++) {
		double value;

		if (tfev_value_in_line(families, i, family->step, &value)) {
			strays += value < before - 1;
			highest = fmax(highest, value);
		} else if (tfev_value_in_line(families, i, step, &value)) {
			strays += value >= before && highest > value + 1;
			before = value;
			highest = -INFINITY;
		}
	}

	/* The stepper's next line is yet to come, and will be about one more rise on. */
	if (tfev_log_may_go_on(families) && step->seen.rises && !family->epoch)
		strays += highest > before + 2 * step->seen.last_rise;
	return LINES_PER_STRAY * strays < family->seen.lines;
}

static bool may_share_step(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_quantity *step = families->stepper->step;
	const struct tfev_line_field *field = family->step->field;
	bool has_same_name = field->name.size && tfev_str_equal(field->name, step->field->name);

	/* Beside a count that starts again in each epoch, a higher one is a count of something else. */
	if (tfev_quantity_restarts(step) && families->has_epochs)
		return has_same_name && family->step->seen.highest <= step->seen.highest + step->seen.last_rise;
	return has_same_name || field->counter;
}

/* Whether the stepper prints this counter too, beside its step. After "iter 80 step 20", a line with "iter
 * 80" belongs at step 20. */
static bool counts_in_other_unit(const struct tfev_family *stepper, const struct tfev_quantity *counter)
{
	const struct tfev_quantity *step = stepper->step;
	const struct tfev_quantity *twin = tfev_find_count_named(stepper, counter->field->name, false);

	if (!twin || twin == step || !twin->field->counter || tfev_quantity_restarts(twin))
		return false;
	return twin->seen.last != step->seen.last && counter->seen.highest > step->seen.highest;
}

/* Such as the count of batches at the end of each validation. A first line cannot show that it stands still,
 * but "10/500" shows that it will not. */
static bool has_idle_step(const struct tfev_families *families, const struct tfev_family *family)
{
	bool will_recur = tfev_log_may_go_on(families) &&
	                  (!family->step->field->has_total || tfev_is_near_total(family->step, 0));

	return !tfev_quantity_varies(family->step) && (family->seen.distinct > 1 || will_recur) &&
	       !family->epoch && families->stepper->step->seen.rises && !keeps_pace(families, family);
}

/* Such as "| n_updates | 80 |" or "Total timesteps: 9000", which beside another step is one more value. */
static bool is_row_of_report(const struct tfev_family *family)
{
	const struct tfev_quantity *step = family->step;
	bool is_one_pair = step && family->quantities.count == 1 && !family->shape->form.loose_words &&
	                   step->field->naming == TFEV_NAMED_BY_SIGN;

	return family->shape->table_line == TFEV_BOX_ROW || (is_one_pair && step->seen.rises);
}

/* As the batch does in "round 3, local epoch 1, batch 10": more than twice in each epoch. */
static bool restarts_within_epochs(const struct tfev_families *families, const struct tfev_quantity *step)
{
	size_t epochs = 1;

	for (size_t i = 0; i < families->all.count; i++)
		if (families->all.items[i]->epoch)
			epochs = TFEV_MAX(epochs, tfev_quantity_changes(families->all.items[i]->epoch) + 1);
	return step->seen.odd_falls == 0 && step->seen.falls > 2 * epochs;
}

/* Without epochs, nothing says where a count starts again, and other lines cannot go by it. But a step that
 * goes back once, or not to its start, is that of a resumed job. */
static bool can_lead_steps(const struct tfev_families *families, const struct tfev_quantity *step)
{
	bool is_resumed =
		step->seen.odd_falls || (step->field->counter == TFEV_SURELY_STEP && step->seen.falls == 1);
	bool has_epochs = families->has_epochs && !restarts_within_epochs(families, step);

	return !step->seen.falls || has_epochs || is_resumed || families->options->step_column;
}

static void relate_to_stepper(const struct tfev_families *families, struct tfev_family *family)
{
	const struct tfev_family *stepper = families->stepper;
	bool counts_epochs = family->epoch && family->epoch->seen.rises;

	if (family->step && counts_in_other_unit(stepper, family->step))
		family->step = NULL;
	if (!family->step && !counts_epochs)
		family->step = tfev_find_count_named(family, stepper->step->field->name, true);
	if (family->step && has_idle_step(families, family))
		family->step = NULL;
	family->shares_step = stepper->shares_step && family->step && may_share_step(families, family) &&
	                      keeps_pace(families, family);
	if (!family->shares_step && is_row_of_report(family))
		family->step = family->epoch = NULL;
}

static void share_steps(struct tfev_families *families)
{
	struct tfev_family *stepper = families->stepper;

	if (!stepper->is_settled)
		stepper->shares_step = can_lead_steps(families, stepper->step);
	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];

		if (!family->is_settled && family != stepper && !family->shape->form.is_warning)
			relate_to_stepper(families, family);
	}
}

/* Values can wait for a step, but not for an epoch; so "Epoch 3 finished" below them gives their step. */
static void take_closing_epoch_as_step(struct tfev_families *families)
{
	const struct tfev_family *lead = families->lead;
	struct tfev_family *closing = NULL;

	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];
		bool follows_each_line = family->seen.first >= lead->seen.first &&
		                         family->seen.last >= lead->seen.last &&
		                         family->seen.lines == lead->seen.lines;

		if (!family->epoch || !family->epoch->seen.rises)
			continue;
		if (family->is_settled || !follows_each_line)
			return;
		closing = family;
	}
	if (closing) {
		closing->step = closing->epoch;
		closing->epoch = NULL;
		families->stepper = closing;
		families->has_epochs = false;
	}
}

void tfev_choose_stepper(struct tfev_families *families)
{
	const struct tfev_table_options *options = families->options;

	families->lead = NULL; /* So that no family counts as coming before the training. */
	families->lead = find_best(families, rate_as_lead);
	look_for_epochs(families);
	prefer_epochs_to_bars(families);
	if (!families->stepper || !families->stepper->is_settled)
		families->stepper = find_best(families, rate_as_stepper);

	struct tfev_family *lead = families->lead;

	if (lead && !options->step_column && !options->step_is_given)
		take_odd_step(families);
	if (lead && !families->stepper && !lead->epoch && !lead->is_settled)
		take_closing_epoch_as_step(families);
	if (families->stepper)
		share_steps(families);
}
