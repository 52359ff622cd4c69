#include "console/counters.h"

#include <math.h>

#include "table/names.h"

static size_t changes_of(const struct tfev_quantity *quantity)
{
	return quantity->seen.rises + quantity->seen.falls;
}

static bool is_whole(const struct tfev_quantity *quantity)
{
	return quantity->field->kind == TFEV_FIELD_NUMBER && quantity->seen.count &&
	       !quantity->seen.has_fraction && quantity->seen.lowest >= 0;
}

/* It goes up, and down only to start again. The length of an episode does not. */
static bool counts_up(const struct tfev_quantity *quantity)
{
	const struct tfev_behaviour *seen = &quantity->seen;

	return seen->rises && (seen->odd_falls == 0 || seen->rises >= 3 * seen->falls);
}

bool tfev_looks_like_counter(const struct tfev_quantity *quantity)
{
	const struct tfev_line_field *field = quantity->field;

	if (!is_whole(quantity) ||
	    (field->naming == TFEV_NAMED_AFTER && !field->has_total && !quantity->precedes_values))
		return false;
	if (field->counter || !field->naming)
		return field->counter || field->has_total || (field->is_leading && quantity->precedes_values);
	return field->has_total && quantity->precedes_values && quantity->may_be_value &&
	       !tfev_names_score(field->name);
}

/* Then the epoch is a measure of progress, also in the lines where it happens to be whole. */
static bool has_fractional_epochs(const struct tfev_families *families)
{
	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		for (size_t j = 0; j < family->quantities.count; j++) {
			const struct tfev_quantity *quantity = family->quantities.items[j];

			if (quantity->seen.has_fraction && quantity->seen.rises && !tfev_quantity_restarts(quantity) &&
			    tfev_str_is_caseless(quantity->field->name, "epoch"))
				return true;
		}
	}
	return false;
}

/* An epoch of "1.0" may be followed by 1.5, and is a counter only if that never happens. */
static struct tfev_quantity *find_named_epoch(const struct tfev_families *families,
                                              const struct tfev_family *family)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];

		if (quantity->field->counter == TFEV_EPOCH && tfev_looks_like_counter(quantity) &&
		    quantity->seen.falls <= quantity->seen.rises &&
		    (!quantity->field->has_point || (families->is_final && quantity->seen.rises)))
			return quantity;
	}
	return NULL;
}

/* How sure it is that the quantity is the family's step; 0 if it cannot be. */
static int rate_as_step(const struct tfev_family *family, const struct tfev_quantity *quantity)
{
	const struct tfev_line_field *field = quantity->field;
	bool restarts = tfev_quantity_restarts(quantity);
	bool has_line_per_epoch =
		family->epoch && changes_of(family->epoch) + 1 >= family->seen.distinct && family->epoch->seen.rises;

	if (!tfev_looks_like_counter(quantity) || field->counter == TFEV_EPOCH ||
	    (has_line_per_epoch && (quantity->seen.falls || !quantity->seen.rises)))
		return 0;
	if (field->counter == TFEV_SURELY_STEP)
		return restarts ? 4 : 6;
	if (!counts_up(quantity))
		return 0;
	if (field->counter && !restarts)
		return 5;
	if (quantity == family->progress && restarts)
		return 1;
	return field->counter || field->has_total ? 3 : 2;
}

static bool is_better_step(const struct tfev_family *family, const struct tfev_quantity *quantity,
                           const struct tfev_quantity *best)
{
	int rating = rate_as_step(family, quantity);

	if (!best || !rating)
		return rating > 0;

	/* A launcher puts the rank before each line, as in "3: step 100". */
	if (!best->field->naming && !best->field->has_total && quantity->field->counter == TFEV_SURELY_STEP &&
	    best->seen.falls)
		return true;

	/* Of two counters, one that stands still while the other runs is the coarser. */
	if (4 * changes_of(best) < 3 * changes_of(quantity) || 4 * changes_of(quantity) < 3 * changes_of(best))
		return changes_of(quantity) > changes_of(best);
	if (rating != rate_as_step(family, best))
		return rating > rate_as_step(family, best);
	return tfev_step_rank(quantity->field->name) < tfev_step_rank(best->field->name);
}

/* The first number of "[3/25][50/900]" or "Train: 3 [50/900]". */
static struct tfev_quantity *find_unnamed_epoch(const struct tfev_family *family)
{
	for (size_t i = 0; family->step && family->quantities.items[i] != family->step; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];

		if (tfev_looks_like_counter(quantity) && quantity->field->counter != TFEV_SURELY_STEP &&
		    tfev_step_rank(quantity->field->name) == TFEV_NO_RANK && quantity->seen.falls == 0 &&
		    quantity->seen.rises == family->step->seen.falls)
			return quantity;
	}
	return NULL;
}

static struct tfev_quantity *find_named(const struct tfev_family *family, struct tfev_str name,
                                        bool is_ending)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];
		struct tfev_str own = quantity->field->name;

		if (is_ending && own.size > name.size && quantity->field->counter)
			own = tfev_str_skip(own, own.size - name.size);
		if (is_whole(quantity) && tfev_str_equal(own, name) &&
		    (name.size || (quantity->field->is_leading && family->is_under_heading)) &&
		    quantity->field->naming != TFEV_NAMED_AFTER)
			return quantity;
	}
	return NULL;
}

/* The count that follows a bar, or else comes before it. */
static struct tfev_quantity *find_progress(const struct tfev_family *family)
{
	for (size_t i = family->quantities.count; i-- > 0 && family->shape->form.has_bar;) {
		struct tfev_quantity *quantity = family->quantities.items[i];

		if (quantity->field->has_total && !quantity->field->naming && is_whole(quantity))
			return quantity;
	}
	return NULL;
}

static void find_own_counters(const struct tfev_families *families, struct tfev_family *family,
                              bool epochs_count)
{
	const struct tfev_table_options *options = families->options;

	family->step = family->epoch = family->progress = NULL;
	family->shares_step = false;
	if (options->step_is_given || options->step_column) {
		if (!options->step_is_given && tfev_names_column(options->step_column))
			family->step = find_named(family, tfev_str(options->step_column), false);
		return;
	}
	family->epoch = epochs_count ? find_named_epoch(families, family) : NULL;
	family->progress = find_progress(family);
	for (size_t i = 0; i < family->quantities.count; i++)
		if (is_better_step(family, family->quantities.items[i], family->step))
			family->step = family->quantities.items[i];
	if (!family->epoch)
		family->epoch = find_unnamed_epoch(family);
}

static bool has_named_counter(const struct tfev_family *family)
{
	return family->epoch || (family->step && family->step->field->counter);
}

/* What marks the training's own report, the weightiest first. */
static int rate_as_lead(const struct tfev_family *family)
{
	bool has_score = tfev_family_names(family, tfev_names_score);
	bool has_counter = has_named_counter(family) || (has_score && family->step);

	if (!tfev_family_has_values(family) || family->shape->form.is_warning)
		return 0;
	if (family->seen.distinct == 1)
		return 1 + 2 * has_counter + has_score;
	return 8 + 16 * has_score + 8 * has_counter + 4 * !tfev_is_other_phase(family->phase) +
	       !family->shape->form.is_prose;
}

static int rate_as_stepper(const struct tfev_family *family)
{
	if (!family->step || family->shape->form.is_warning)
		return 0;

	enum tfev_counter_kind counter = family->step->field->counter;
	bool is_training = !tfev_is_other_phase(family->phase);
	bool rises = family->step->seen.rises > 0;

	if (tfev_family_names(family, tfev_names_score) && rises)
		return is_training ? 9 : 5 + (counter == TFEV_SURELY_STEP);
	if (counter == TFEV_SURELY_STEP)
		return rises ? 7 + tfev_family_has_values(family) : 2 * tfev_family_has_values(family);
	if (counter)
		return 4;
	if (tfev_family_has_values(family))
		return 3;
	return family->progress && !tfev_quantity_restarts(family->step);
}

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

static bool rises_evenly(const struct tfev_family *family, const struct tfev_quantity *quantity)
{
	const struct tfev_behaviour *seen = &quantity->seen;

	return seen->rises >= 2 && seen->odd_falls <= seen->setbacks && 4 * seen->setbacks < seen->rises &&
	       2 * seen->even_rises + 1 >= seen->rises &&
	       !(family->epoch && seen->rises <= family->epoch->seen.rises);
}

/* Of the whole numbers that open a line, with names such as "s" or "trial", the one that rises evenly and
 * most often is the step, if the line has more. */
static struct tfev_quantity *find_odd_step(const struct tfev_family *family)
{
	struct tfev_quantity *found = NULL;

	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];
		const struct tfev_line_field *field = quantity->field;
		bool numbers_lines =
			field->is_label && quantity->seen.rises + quantity->seen.setbacks + 1 == family->seen.lines;

		if (!tfev_quantity_is_value(quantity) && !numbers_lines)
			continue;
		if (!is_whole(quantity) || field->has_point || tfev_names_metric(field->name) ||
		    tfev_time_rank(field->name) < TFEV_NO_RANK || (found && i + 1 == family->quantities.count))
			return found;
		if (rises_evenly(family, quantity) && (!found || quantity->seen.rises > found->seen.rises))
			found = quantity;
		else if (tfev_quantity_restarts(quantity))
			return found;
	}
	return NULL;
}

/* A counter with a plain name comes first, unless few lines have it. */
static void take_odd_step(struct tfev_families *families)
{
	struct tfev_family *family = families->lead;
	const struct tfev_family *stepper = families->stepper;

	for (size_t i = 0; i < families->all.count; i++)
		if (families->all.items[i]->seen.distinct > 2 * family->seen.distinct &&
		    tfev_family_names(families->all.items[i], tfev_names_score))
			family = families->all.items[i];
	if (family->step || family->is_settled ||
	    (stepper && stepper->step->field->counter &&
	     (stepper->is_settled || 2 * stepper->seen.lines > family->seen.lines)))
		return;
	family->step = find_odd_step(family);
	if (family->step)
		families->stepper = family;
}

/* A bar that starts again in each epoch shows running values, and the last ones are the epoch's. */
static void prefer_epochs_to_bars(struct tfev_families *families)
{
	bool epochs_rise = false;

	families->has_epochs = false;
	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		/* "epochs: 10" is a setting. */
		if (family->epoch && (!tfev_precedes_training(families, family) || family->epoch->field->has_total)) {
			families->has_epochs = true;
			epochs_rise |= family->epoch->seen.rises > 0;
		}
	}
	for (size_t i = 0; i < families->all.count && epochs_rise; i++) {
		struct tfev_family *family = families->all.items[i];

		if (!family->is_settled && family->step && family->step == family->progress &&
		    (tfev_quantity_restarts(family->step) || tfev_is_other_phase(family->phase)))
			family->step = NULL;
	}
}

/* Whether each of the family's steps lies between those of the stepper's lines around it. */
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
	return 5 * strays < family->seen.lines;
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

/* Whether the stepper prints this counter too, beside its step. */
static bool counts_in_other_unit(const struct tfev_family *stepper, const struct tfev_quantity *counter)
{
	const struct tfev_quantity *own = find_named(stepper, counter->field->name, false);

	return own && own != stepper->step && own->field->counter && !tfev_quantity_restarts(own) &&
	       own->seen.last != stepper->step->seen.last && counter->seen.highest > stepper->step->seen.highest;
}

/* Such as "| n_updates | 80 |" or "Total timesteps: 9000", which beside another step is one more value. */
static bool is_row_of_report(const struct tfev_family *family)
{
	return family->shape->table_line == TFEV_BOX_ROW ||
	       (family->step && family->quantities.count == 1 && !family->shape->form.loose_words &&
	        family->step->field->naming == TFEV_NAMED_BY_SIGN && family->step->seen.rises);
}

static void share_steps(struct tfev_families *families)
{
	struct tfev_family *stepper = families->stepper;
	const struct tfev_quantity *step = stepper->step;

	/* Without epochs, nothing says where such a count starts again. A step that goes back is a resumed job.
	 */
	if (!stepper->is_settled)
		stepper->shares_step = !step->seen.falls || families->has_epochs || step->seen.odd_falls ||
		                       (step->field->counter == TFEV_SURELY_STEP && step->seen.falls == 1) ||
		                       families->options->step_column;
	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];

		if (family->is_settled || family == stepper || family->shape->form.is_warning)
			continue;

		/* After "iter 80 step 20", a line with "iter 80" belongs at step 20. */
		if (family->step && counts_in_other_unit(stepper, family->step))
			family->step = NULL;
		if (!family->step && !(family->epoch && family->epoch->seen.rises))
			family->step = find_named(family, step->field->name, true);

		/* Such as the count of batches at the end of each validation. */
		if (family->step && !tfev_quantity_varies(family->step) && family->seen.distinct > 1 &&
		    !family->epoch && step->seen.rises && !keeps_pace(families, family))
			family->step = NULL;
		family->shares_step = stepper->shares_step && family->step && may_share_step(families, family) &&
		                      keeps_pace(families, family);

		if (!family->shares_step && is_row_of_report(family))
			family->step = family->epoch = NULL;
	}
}

/* Values can wait for a step, but not for an epoch; so "Epoch 3 finished" below them gives their step. */
static void take_closing_epoch_as_step(struct tfev_families *families)
{
	const struct tfev_family *lead = families->lead;
	struct tfev_family *closing = NULL;

	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];

		if (!family->epoch || !family->epoch->seen.rises)
			continue;
		if (family->is_settled || family->seen.first < lead->seen.first ||
		    family->seen.last < lead->seen.last || family->seen.lines != lead->seen.lines)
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

void tfev_choose_counters(struct tfev_families *families)
{
	const struct tfev_table_options *options = families->options;
	bool epochs_count = !has_fractional_epochs(families);

	for (size_t i = 0; i < families->all.count; i++)
		if (!families->all.items[i]->is_settled)
			find_own_counters(families, families->all.items[i], epochs_count);
	families->lead = NULL;
	families->lead = find_best(families, rate_as_lead);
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
