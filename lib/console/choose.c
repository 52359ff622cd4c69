#include "console/choose.h"

#include "console/counters.h"
#include "table/names.h"

#define MOST_FIELDS_IN_LONE_LINE 40 /* A line with more that stands once is a dump of the configuration. */
#define MOST_RESULTS 20             /* A longer list of named numbers is configuration too. */
#define MOST_WORDS_AROUND_RESULT 4
#define LONGEST_WAIT_FOR_EPOCH 1000 /* Counts of a live bar, after which it goes by its count. */

/* Whether the family has about one line at each place. A closing evaluation may share the last. */
static bool fits(const struct tfev_placings *placings, const struct tfev_family *family,
                 enum tfev_anchor anchor)
{
	return 3 * tfev_placing_of(placings, family, anchor).clashes <= family->seen.distinct;
}

bool tfev_part_clashing_shapes(const struct tfev_placings *placings)
{
	const struct tfev_families *families = placings->families;
	bool has_parted = false;

	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		if (family->is_settled || !(family->step || family->epoch) || family->shape->form.has_bar)
			continue;

		struct tfev_placing placing = tfev_placing_of(placings, family, TFEV_OWN_COUNTERS);

		if (2 * placing.clashes_between <= placing.clashes)
			continue;
		for (size_t j = 0; j < families->shapes->all.count; j++)
			tfev_shape_at(families->shapes, j)->stands_apart |=
				tfev_shape_at(families->shapes, j)->family == family;
		has_parted = true;
	}
	return has_parted;
}

static bool has_varying_value(const struct tfev_family *family, enum tfev_naming weakest_naming)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];

		if (tfev_quantity_is_value(quantity) && tfev_quantity_varies(quantity) &&
		    quantity->field->naming <= weakest_naming)
			return true;
	}
	return false;
}

/* A counter is trusted if it has the name of one, or keeps pace with the step of the log. */
static bool has_trusted_counter(const struct tfev_family *family)
{
	return family->epoch || (family->step && (family->step->field->counter || family->shares_step));
}

/* Other ranks may yet print other values for the first steps. */
static bool awaits_ranks(const struct tfev_family *family)
{
	for (size_t i = 0; i < family->quantities.count && family->step; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];

		if (tfev_names_rank(quantity->field->name))
			return family->step->seen.rises < (tfev_quantity_varies(quantity) ? 2U : 1U);
	}
	return false;
}

/* A file that will grow is judged as a live log while its training has been at one place only. */
static bool can_wait(const struct tfev_families *families)
{
	const struct tfev_family *lead = families->lead;

	if (!families->is_final)
		return true;
	return families->options->may_grow &&
	       (lead->seen.distinct == 1 || awaits_ranks(lead) ||
	        (lead->progress && !lead->step && !families->has_epochs && !lead->progress->seen.rises));
}

/* In a live log, the next lines may yet show that a number counts. */
static bool awaits_counter(const struct tfev_families *families, const struct tfev_family *family)
{
	if (!can_wait(families))
		return false;
	if (awaits_ranks(family))
		return true;
	if (family->progress && family->step == family->progress)
		return families->has_epochs && family->step->seen.rises < LONGEST_WAIT_FOR_EPOCH;
	if (family->step || family->seen.distinct > 3)
		return false;
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];
		bool rises_so_far = quantity->precedes_values && quantity->seen.rises && !quantity->seen.has_fraction;

		if (quantity != family->epoch && ((tfev_looks_like_counter(quantity) && family->seen.distinct == 1) ||
		                                  (rises_so_far && family->quantities.count > 1 && !family->epoch)))
			return true;
	}
	return false;
}

/* Whether every line of the text, perhaps apart from a title, has a name joined to a number. */
static bool is_list_of_results(const struct tfev_families *families)
{
	const struct tfev_shapes *shapes = families->shapes;

	if (families->all.count > MOST_RESULTS)
		return false;

	/* A log that has only begun may show the first line of its settings. */
	if (families->options->may_grow &&
	    (families->all.count > 1 || !tfev_family_names(families->lead, tfev_names_score)))
		return false;
	for (size_t i = shapes->lines.count > 1; i < shapes->lines.count; i++) {
		const struct tfev_shape *shape = shapes->lines.items[i].shape;

		if (!shape || !shape->has_values || shape->form.is_prose ||
		    shape->form.fields.items->naming != TFEV_NAMED_BY_SIGN)
			return false;
	}
	return true;
}

static bool has_score_with_decimals(const struct tfev_family *family)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_line_field *field = family->quantities.items[i]->field;

		if (field->has_point && tfev_names_score(field->name))
			return true;
	}
	return false;
}

/* Text that a model wrote may say "so the total cost is 12". A closing result can be as wordy. */
static bool may_be_chatter(const struct tfev_families *families, const struct tfev_family *family)
{
	bool is_wordy = family->shape->form.loose_words > MOST_WORDS_AROUND_RESULT;
	bool has_phase = tfev_is_other_phase(family->phase) || tfev_family_names(family, tfev_names_other_phase);

	if (family->seen.last > families->lead->seen.last)
		return is_wordy && !has_phase && !has_score_with_decimals(family);
	return is_wordy || !(has_phase || has_score_with_decimals(family));
}

/* Such as "Final Test: 71.5", which names no score. */
static bool is_closing_result(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_line_field *field = family->quantities.items[0]->field;

	return families->is_final && family->seen.first > families->lead->seen.last &&
	       family->quantities.count == 1 && field->has_point && field->naming == TFEV_NAMED_BY_SIGN &&
	       tfev_ends_with_other_phase(field->name);
}

/* For a family with one line, or with lines that are all the same. */
static bool is_lone_line_read(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_family *lead = families->lead;
	bool has_score = tfev_family_names(family, tfev_names_score);
	bool has_plain_score = tfev_family_names(family, tfev_is_plain_score);
	bool is_short = family->quantities.count <= MOST_FIELDS_IN_LONE_LINE;

	if (lead->seen.distinct == 1 && families->is_final && is_list_of_results(families))
		return true;
	if (lead->seen.distinct == 1 && !(lead->is_settled && lead != family)) {
		const struct tfev_quantity *counter = family->step ? family->step : family->epoch;

		if (!counter)
			return families->is_final && has_plain_score && is_short && !family->shape->form.is_prose;
		return family->seen.first == 0
		           ? has_score || family->step
		           : has_score && is_short && (counter->precedes_values || has_plain_score);
	}

	if (is_closing_result(families, family))
		return true;

	/* An evaluation before the training starts. */
	if (family->seen.first < lead->seen.first)
		return is_short && has_plain_score && lead->seen.first - family->seen.first < 10 &&
		       (has_trusted_counter(family) || tfev_family_names(family, tfev_names_other_phase));
	return has_score &&
	       (has_trusted_counter(family) ||
	        (is_short && !may_be_chatter(families, family) &&
	         (families->is_final || (lead->seen.last > family->seen.last && !families->has_epochs))));
}

/* Whether the family's lines come throughout the training, and not in one burst. */
static bool recurs(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;

	if (!families->stepper && !families->has_epochs)
		return 2 * family->seen.lines >= families->lead->seen.lines &&
		       family->seen.first < families->lead->seen.last;
	return tfev_placing_of(placings, family, TFEV_LAST_STEP).places > 1 ||
	       tfev_placing_of(placings, family, TFEV_LAST_EPOCH).places > 1;
}

static bool has_line_per_place(const struct tfev_placings *placings, const struct tfev_family *family)
{
	for (enum tfev_anchor anchor = TFEV_LAST_STEP; anchor < TFEV_ANCHOR_COUNT; anchor++)
		if (tfev_placing_of(placings, family, anchor).clashes == 0)
			return true;
	return placings->families->lead->flags & TFEV_BY_COUNT;
}

static bool is_read(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;
	const struct tfev_line_form *form = &family->shape->form;
	bool has_score = tfev_family_names(family, tfev_names_score);

	if (!tfev_family_has_values(family) || form->is_warning || awaits_counter(families, family))
		return false;

	/* A setting in a box is printed with every step. */
	if (family->shape->table_line == TFEV_BOX_ROW && family->seen.lines > 2 && recurs(placings, family))
		return true;
	if (family->seen.distinct == 1)
		return is_lone_line_read(families, family);
	if (tfev_precedes_training(families, family))
		return has_score && has_trusted_counter(family);
	if (has_score)
		return true;
	if (has_trusted_counter(family))
		return has_varying_value(family, TFEV_NAMED_BY_SIGN) ||
		       (!form->is_prose &&
		        (family == families->lead || has_varying_value(family, TFEV_NAMED_BY_SPACE)));
	if (form->is_prose ||
	    !has_varying_value(family, tfev_family_names(family, tfev_names_metric) ? TFEV_NAMED_BY_SPACE
	                                                                            : TFEV_NAMED_BY_SIGN))
		return false;
	if (family == families->lead)
		return 4 * family->seen.lines >= families->shapes->lines.count || family->seen.distinct >= 20 ||
		       recurs(placings, family);
	return families->lead->is_read && recurs(placings, family) &&
	       (tfev_family_names(family, tfev_names_metric) || has_line_per_place(placings, family));
}

/* In a log's first epoch, a count that is about to reach its total will start again. */
static bool starts_again(const struct tfev_families *families, const struct tfev_family *stepper)
{
	const struct tfev_quantity *step = stepper->step;

	if (step->seen.falls || !tfev_log_may_go_on(families) || !stepper->epoch || stepper->epoch->seen.rises)
		return tfev_quantity_restarts(step);
	for (size_t i = 0; i < stepper->quantities.count && step->field->has_total; i++)
		if (stepper->quantities.items[i]->field == step->field + 1)
			return step->seen.last + step->seen.last_rise >= stepper->quantities.items[i]->seen.last;
	return false;
}

/* One statement that prints twice in each epoch most likely reports the training and then the validation. */
static bool has_pair_per_epoch(const struct tfev_placings *placings, const struct tfev_family *family)
{
	struct tfev_placing placing = tfev_placing_of(placings, family, TFEV_LAST_EPOCH);

	return placings->families->has_epochs && placing.places > 1 && placing.clashes <= placing.places &&
	       placing.clashes + 1 >= placing.places;
}

/* The flags that say where the values of a family without a step go. */
static unsigned choose_anchor(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;
	const struct tfev_family *stepper = families->stepper;
	bool has_steps = stepper && stepper->shares_step;
	bool fits_epochs =
		families->has_epochs && (family->shape->form.has_bar || fits(placings, family, TFEV_LAST_EPOCH));

	if (fits_epochs && (family->epoch || !has_steps || starts_again(families, stepper) || stepper->progress ||
	                    family->progress))
		return TFEV_BY_EPOCH;
	if (has_steps && tfev_step_follows(placings, family) && fits(placings, family, TFEV_NEXT_STEP))
		return TFEV_BY_NEXT;
	if (has_steps && fits(placings, family, TFEV_LAST_STEP))
		return 0;
	return fits_epochs || has_pair_per_epoch(placings, family) ? TFEV_BY_EPOCH : TFEV_BY_COUNT;
}

/* Such as "rank 3" or "task=t2", or the "3:" that a launcher puts before each line. */
static bool is_label(const struct tfev_quantity *quantity)
{
	const struct tfev_family *family = quantity->family;
	bool is_bare_rank = quantity->field->is_leading && quantity->seen.falls && quantity != family->epoch &&
	                    quantity->precedes_values;

	bool is_late_rank = tfev_names_rank(quantity->field->name) && !quantity->seen.has_fraction;

	return (quantity->field->is_label || is_bare_rank || is_late_rank) && quantity != family->step &&
	       tfev_quantity_varies(quantity);
}

static struct tfev_quantity *find_label(const struct tfev_families *families,
                                        const struct tfev_family *family)
{
	const char *wanted = families->options->run_column;

	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];
		const struct tfev_line_field *field = quantity->field;

		if (wanted ? tfev_names_column(wanted) && tfev_str_is(field->name, wanted) : is_label(quantity))
			return quantity;
	}
	return NULL;
}

/* Whether the outermost counter starts again, as it does for another fold or seed. */
static bool starts_over(const struct tfev_families *families, const struct tfev_family *family)
{
	if (family->epoch)
		return tfev_quantity_restarts(family->epoch);
	return family->step && family->step->seen.falls && !families->has_epochs;
}

/* Ranks or folds are runs if they report different values for the same steps. */
static bool needs_runs(const struct tfev_placings *placings, const struct tfev_family *lead)
{
	const struct tfev_families *families = placings->families;

	if (lead->is_settled || families->options->run_column)
		return lead->run || tfev_names_column(families->options->run_column);
	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		if ((family == lead || !tfev_family_has_values(family)) && starts_over(families, family))
			return true;
	}
	return (lead->step || lead->epoch) && !fits(placings, lead, TFEV_OWN_COUNTERS) &&
	       find_label(families, lead);
}

/* In a live log, a counter on another line may not have moved yet. */
static bool may_yet_get_steps(const struct tfev_families *families, const struct tfev_family *family)
{
	if (!can_wait(families) || family->seen.distinct > 3)
		return false;
	for (size_t i = 0; i < families->all.count; i++)
		if (families->all.items[i]->step || families->all.items[i]->epoch || families->all.items[i]->progress)
			return true;
	return false;
}

/* Lines such as "class 3 accuracy 0.5" come several to a step, and would make one jagged curve. */
static void part_by_label(const struct tfev_families *families, struct tfev_family *family)
{
	bool has_steps = families->stepper && families->stepper->shares_step;

	family->run = has_steps || families->has_epochs ? find_label(families, family) : NULL;
	if (family->run && !family->run->seen.falls)
		family->run = NULL;
	if (family->run)
		family->flags = !has_steps || starts_again(families, families->stepper) ? TFEV_BY_EPOCH : 0;
}

/* Until the epoch has moved, a file's line such as "Epoch 1" may as well be a setting. */
static bool is_unplaced(const struct tfev_families *families, const struct tfev_family *family)
{
	return family->flags == TFEV_BY_COUNT ||
	       (family->flags == TFEV_BY_EPOCH && !family->epoch && families->is_final && !families->lead->epoch);
}

static void choose_family(const struct tfev_placings *placings, struct tfev_family *family, bool has_runs)
{
	family->is_read = is_read(placings, family);
	if (!family->is_read)
		return;
	family->run = has_runs ? find_label(placings->families, family) : NULL;
	if (family->step)
		family->flags = 0;
	else
		family->flags = family->run && family->epoch ? TFEV_BY_EPOCH : choose_anchor(placings, family);
	if (family->flags == TFEV_BY_COUNT && !family->run)
		part_by_label(placings->families, family);
	if (is_unplaced(placings->families, family) && may_yet_get_steps(placings->families, family))
		family->is_read = false;
	if (family->flags != TFEV_BY_COUNT)
		family->flags |= family->shape->form.has_bar ? TFEV_LAST_WINS : TFEV_ONCE;
}

/* A line that has only a counter, or the name of a run, is read if some values go by it. */
static void choose_bare_family(const struct tfev_families *families, struct tfev_family *family,
                               bool needs_steps, bool needs_epochs, bool needs_run_names)
{
	const struct tfev_quantity *epoch = family->epoch;
	struct tfev_quantity *label = needs_run_names ? find_label(families, family) : NULL;
	bool gives_epochs = epoch && (epoch->seen.rises || (epoch->field->has_total && families->is_final));

	if (family->shape->form.is_warning)
		return;
	family->run =
		label && (tfev_is_run_name(label->field->name) || families->options->run_column) ? label : NULL;
	family->flags = 0;
	family->is_read = (needs_steps && family->shares_step) || (needs_epochs && gives_epochs) || family->run;
}

/* A heading's pattern cannot be changed, so in a live log it takes its epoch before anything needs that. */
static void take_epochs_of_headings(const struct tfev_families *families)
{
	bool has_headings = false;

	for (size_t i = 0; i < families->all.count; i++)
		has_headings |= families->all.items[i]->is_read && families->all.items[i]->is_under_heading;
	for (size_t i = 0; i < families->all.count && has_headings; i++) {
		struct tfev_family *family = families->all.items[i];

		family->is_read |= family->epoch && family->shape->heading.size && !family->shape->has_pattern;
	}
}

void tfev_choose_families(const struct tfev_placings *placings)
{
	const struct tfev_families *families = placings->families;
	struct tfev_family *lead = families->lead;

	if (!lead)
		return;

	bool has_runs = needs_runs(placings, lead);
	bool needs_steps = false;
	bool needs_epochs = false;

	if (!lead->is_settled)
		choose_family(placings, lead, has_runs);
	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];

		if (!family->is_settled && family != lead)
			choose_family(placings, family, has_runs);
		if (!family->is_read || !tfev_family_has_values(family))
			continue;
		needs_steps |= !family->step && !(family->flags & (TFEV_BY_EPOCH | TFEV_BY_COUNT));
		needs_epochs |= !family->epoch && ((family->flags & TFEV_BY_EPOCH) ||
		                                   (family->step && family->shares_step && family->step->seen.falls));
	}
	needs_epochs |= needs_steps && families->stepper && families->stepper->step->seen.falls;
	for (size_t i = 0; i < families->all.count; i++) {
		struct tfev_family *family = families->all.items[i];

		/* The stepper is needed even if its own values are not wanted. */
		if (!family->is_settled && !family->is_read &&
		    (!tfev_family_has_values(family) || family->shares_step || family->epoch))
			choose_bare_family(families, family, needs_steps, needs_epochs,
			                   has_runs && !lead->run && !lead->is_settled);
	}
	if (!families->is_final)
		take_epochs_of_headings(families);
}
