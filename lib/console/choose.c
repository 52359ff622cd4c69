#include "console/choose.h"

#include "console/doubt.h"
#include "console/lone_lines.h"
#include "table/names.h"

#define FEWEST_BOXES 3    /* For a row whose value never changes to be a curve. */
#define LINES_PER_CLASH 3 /* A closing evaluation may share its step with the last. */
#define FAR_RARER 2       /* The lead has so many times the lines. */
#define BY_LAST_STEP 0U   /* Among a pattern's flags, this is the default. */

/* A lead with neither a counter nor a score is read if it fills this share of the log, or has so many lines.
 */
#define SHARE_OF_PLAIN_LEAD 0.25
#define LINES_OF_PLAIN_LEAD 20

/* Whether the family has about one line at each place. */
static bool fits(const struct tfev_placings *placings, const struct tfev_family *family,
                 enum tfev_anchor anchor)
{
	return LINES_PER_CLASH * tfev_placing_of(placings, family, anchor).clashes <= family->seen.distinct;
}

static bool has_counter(const struct tfev_family *family)
{
	return family->step || family->epoch;
}

/* Whether lines without a counter have a step to go by. */
static bool has_steps(const struct tfev_families *families)
{
	return families->stepper && families->stepper->shares_step;
}

bool tfev_part_clashing_shapes(const struct tfev_placings *placings)
{
	const struct tfev_families *families = placings->families;
	bool has_parted = false;

	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		if (family->is_settled || !has_counter(family) || family->shape->form.has_bar)
			continue;

		struct tfev_placing placing = tfev_placing_of(placings, family, TFEV_OWN_COUNTERS);
		bool is_mostly_between_shapes = 2 * placing.clashes_between > placing.clashes;

		if (!is_mostly_between_shapes)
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

/* Whether the family's lines come throughout the training, and not in one burst. */
static bool recurs(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;
	const struct tfev_family *lead = families->lead;

	/* With no counter to go by, it must come with at least every other line of the lead. */
	if (!families->stepper && !families->has_epochs)
		return 2 * family->seen.lines >= lead->seen.lines && family->seen.first < lead->seen.last;
	return tfev_placing_of(placings, family, TFEV_LAST_STEP).places > 1 ||
	       tfev_placing_of(placings, family, TFEV_LAST_EPOCH).places > 1;
}

static bool has_line_per_place(const struct tfev_placings *placings, const struct tfev_family *family)
{
	for (enum tfev_anchor anchor = TFEV_LAST_STEP; anchor <= TFEV_LAST_EPOCH; anchor++)
		if (tfev_placing_of(placings, family, anchor).clashes == 0)
			return true;
	return placings->families->lead->flags & TFEV_BY_COUNT;
}

/* For a family that recurs with neither a score nor a counter, such as "gpu_mem: 512". */
static bool is_plain_family_read(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;
	bool has_metric = tfev_family_names(family, tfev_names_metric);
	bool fills_log =
		(double)family->seen.lines >= SHARE_OF_PLAIN_LEAD * (double)families->shapes->lines.count;

	if (family->shape->form.is_prose ||
	    !has_varying_value(family, has_metric ? TFEV_NAMED_BY_SPACE : TFEV_NAMED_BY_SIGN))
		return false;
	if (family == families->lead)
		return fills_log || family->seen.distinct >= LINES_OF_PLAIN_LEAD || recurs(placings, family);
	return families->lead->is_read && recurs(placings, family) &&
	       (has_metric || has_line_per_place(placings, family));
}

/* Sentences that a model wrote, such as "the loss was 40 percent", have whole numbers and come several at a
 * time. */
static bool is_sample_text(const struct tfev_placings *placings, const struct tfev_family *family)
{
	return family->shape->form.is_prose && !has_counter(family) && !tfev_has_score_with_decimals(family) &&
	       tfev_has_score_with_decimals(placings->families->lead) &&
	       !has_varying_value(family, TFEV_NAMED_BY_SIGN) && !tfev_str_has(family->shape->example, '%') &&
	       tfev_placing_of(placings, family, TFEV_LAST_LINE_OF_LEAD).clashes > 0;
}

static bool is_read(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;
	const struct tfev_line_form *form = &family->shape->form;
	bool has_score = tfev_family_names(family, tfev_names_score);

	if (!tfev_family_has_values(family) || form->is_warning || tfev_awaits_counter(families, family))
		return false;

	if (family != families->lead && (tfev_tells_of_resuming(form->lead) || is_sample_text(placings, family)))
		return false;

	/* A setting in a box is printed with every step, and a row of scores may stay at 0. */
	bool may_stand_still =
		family->shape->table_line == TFEV_BOX_ROW || (tfev_shape_is_row(family->shape) && has_score);

	if (may_stand_still && family->seen.lines >= FEWEST_BOXES && recurs(placings, family))
		return true;
	if (family->seen.distinct == 1)
		return tfev_is_lone_line_read(families, family);
	if (tfev_precedes_training(families, family))
		return has_score && tfev_has_trusted_counter(family);
	if (has_score || family->is_bare)
		return true;
	if (!tfev_has_trusted_counter(family))
		return is_plain_family_read(placings, family);

	/* In a sentence, any word may stand before a number, so only a sign makes a name. */
	if (form->is_prose)
		return has_varying_value(family, TFEV_NAMED_BY_SIGN);
	return family == families->lead || has_varying_value(family, TFEV_NAMED_BY_SPACE);
}

/* Whether the log's step starts again in each epoch. In the first epoch, it will if it is about to reach its
 * total. */
static bool steps_start_again(const struct tfev_families *families)
{
	const struct tfev_quantity *step = families->stepper->step;
	const struct tfev_quantity *epoch = families->stepper->epoch;
	bool is_in_first_epoch = tfev_log_may_go_on(families) && epoch && !epoch->seen.rises && !step->seen.falls;

	return is_in_first_epoch ? tfev_is_near_total(step, step->seen.last_rise) : tfev_quantity_restarts(step);
}

/* One statement that prints twice in each epoch most likely reports the training and then the validation. */
static bool has_pair_per_epoch(const struct tfev_placings *placings, const struct tfev_family *family)
{
	struct tfev_placing placing = tfev_placing_of(placings, family, TFEV_LAST_EPOCH);

	return placings->families->has_epochs && placing.places > 1 && placing.clashes <= placing.places &&
	       placing.clashes + 1 >= placing.places;
}

/* For lines that would fit both the epochs and the steps. */
static bool prefers_epochs(const struct tfev_families *families, const struct tfev_family *family)
{
	if (family->epoch || family->progress || !has_steps(families))
		return true;
	return families->stepper->progress || steps_start_again(families);
}

/* The flags that say where the values of a family without a step go. */
static unsigned choose_anchor(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;
	bool fits_epochs =
		families->has_epochs && (family->shape->form.has_bar || fits(placings, family, TFEV_LAST_EPOCH));

	if (fits_epochs && prefers_epochs(families, family))
		return TFEV_BY_EPOCH;
	if (has_steps(families) && tfev_step_follows(placings, family) && fits(placings, family, TFEV_NEXT_STEP))
		return TFEV_BY_NEXT;
	if (has_steps(families) && fits(placings, family, TFEV_LAST_STEP))
		return BY_LAST_STEP;
	return fits_epochs || has_pair_per_epoch(placings, family) ? TFEV_BY_EPOCH : TFEV_BY_COUNT;
}

/* Such as "rank 3" or "task=t2", or the "3:" that a launcher puts before each line. */
static bool is_label(const struct tfev_quantity *quantity)
{
	const struct tfev_family *family = quantity->family;
	bool is_bare_rank = quantity->field->is_leading && quantity->seen.falls && quantity != family->epoch &&
	                    quantity->precedes_values;
	bool is_named_rank = tfev_names_rank(quantity->field->name) && !quantity->seen.has_fraction;

	return (quantity->field->is_label || is_bare_rank || is_named_rank) && quantity != family->step &&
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
	return has_counter(lead) && !fits(placings, lead, TFEV_OWN_COUNTERS) && find_label(families, lead);
}

/* Lines such as "class 3 accuracy 0.5" come several to a step, and would make one jagged curve. */
static void part_by_label(const struct tfev_families *families, struct tfev_family *family)
{
	struct tfev_quantity *label =
		has_steps(families) || families->has_epochs ? find_label(families, family) : NULL;

	if (label && label->seen.falls) {
		family->run = label;
		family->flags = has_steps(families) && !steps_start_again(families) ? BY_LAST_STEP : TFEV_BY_EPOCH;
	}
}

/* Where steps count the lines, "val_loss: 0.6" after each tenth "loss: 0.5" belongs at that line's count. */
static bool follows_lead(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_family *lead = placings->families->lead;

	return lead->flags & TFEV_LEADS && FAR_RARER * family->seen.lines <= lead->seen.lines &&
	       fits(placings, family, TFEV_LAST_LINE_OF_LEAD);
}

static bool has_leading_patterns(const struct tfev_families *families)
{
	for (size_t i = 0; i < families->all.count; i++)
		if (families->all.items[i]->is_settled && families->all.items[i]->flags & TFEV_LEADS)
			return true;
	return false;
}

static void place_values(const struct tfev_placings *placings, struct tfev_family *family)
{
	if (family->step)
		family->flags = BY_LAST_STEP;
	else
		family->flags = family->run && family->epoch ? TFEV_BY_EPOCH : choose_anchor(placings, family);
	if (family->flags == TFEV_BY_COUNT && !family->run)
		part_by_label(placings->families, family);
}

static void choose_family(const struct tfev_placings *placings, struct tfev_family *family, bool has_runs)
{
	family->is_read = is_read(placings, family);
	if (!family->is_read)
		return;
	family->run = has_runs ? find_label(placings->families, family) : NULL;
	place_values(placings, family);
	family->is_read = !tfev_awaits_steps(placings->families, family);
	if (family->flags == TFEV_BY_COUNT && !family->run && follows_lead(placings, family))
		family->flags = TFEV_FOLLOWS;
	if (family->flags != TFEV_BY_COUNT)
		family->flags |= family->shape->form.has_bar ? TFEV_LAST_WINS : TFEV_ONCE;
	else if (family == placings->families->lead && !family->run && !has_leading_patterns(placings->families))
		family->flags |= TFEV_LEADS;
}

/* What the values that are read must get from other lines. */
struct needs {
	bool steps, epochs, run_names;
};

static struct needs find_needs(const struct tfev_families *families, bool has_runs)
{
	struct needs needs = {.run_names = has_runs && !families->lead->run && !families->lead->is_settled};

	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];
		bool has_restarting_step = family->step && family->shares_step && family->step->seen.falls;

		if (!family->is_read || !tfev_family_has_values(family))
			continue;
		needs.steps |= !family->step && !(family->flags & (TFEV_BY_EPOCH | TFEV_BY_COUNT | TFEV_FOLLOWS));
		needs.epochs |= !family->epoch && (family->flags & TFEV_BY_EPOCH || has_restarting_step);
	}
	needs.epochs |= needs.steps && families->stepper && families->stepper->step->seen.falls;
	return needs;
}

/* An epoch that has not risen may be a setting. But points must not go to epoch 0 now and epoch 1 later. */
static bool gives_epochs(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_quantity *epoch = family->epoch;
	bool may_yet_rise = tfev_log_may_go_on(families) && !tfev_precedes_training(families, family);

	return epoch && (epoch->seen.rises || may_yet_rise || (epoch->field->has_total && families->is_final));
}

/* A line whose own values are not wanted is still read if others go by its counter, or by the run it names.
 */
static void choose_needed_family(const struct tfev_placings *placings, struct tfev_family *family,
                                 struct needs needs)
{
	const struct tfev_families *families = placings->families;
	struct tfev_quantity *label = needs.run_names ? find_label(families, family) : NULL;
	bool names_run = label && (tfev_is_run_name(label->field->name) || families->options->run_column);
	bool has_values = tfev_family_has_values(family);

	if (family->shape->form.is_warning || (has_values && !family->shares_step && !family->epoch))
		return;
	family->run = names_run ? label : NULL;
	family->flags = 0;
	family->is_read =
		(needs.steps && family->shares_step) || (needs.epochs && gives_epochs(families, family)) || names_run;

	/* The values of a first line have had no time to vary, and its pattern could not take them in later. */
	if (family->is_read && !names_run && has_values && tfev_log_may_go_on(families) &&
	    family->seen.distinct == 1) {
		place_values(placings, family);
		family->flags |= TFEV_ONCE;
	}
}

/* A heading's pattern cannot be changed, so in a log that goes on it takes its epoch before anything needs
 * that. */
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

	if (!lead->is_settled)
		choose_family(placings, lead, has_runs);
	if (tfev_awaits_lead(families))
		return;
	for (size_t i = 0; i < families->all.count; i++)
		if (!families->all.items[i]->is_settled && families->all.items[i] != lead)
			choose_family(placings, families->all.items[i], has_runs);

	struct needs needs = find_needs(families, has_runs);

	for (size_t i = 0; i < families->all.count; i++)
		if (!families->all.items[i]->is_settled && !families->all.items[i]->is_read)
			choose_needed_family(placings, families->all.items[i], needs);
	if (tfev_log_may_go_on(families))
		take_epochs_of_headings(families);
}
