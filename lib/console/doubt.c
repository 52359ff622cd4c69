#include "console/doubt.h"

#include "console/counters.h"

#define MOST_LINES_WAITING 3        /* Of one family. Three lines show whether a number rises evenly. */
#define LONGEST_WAIT_FOR_EPOCH 1000 /* Counts of a live bar, after which it goes by its count. */

/* Other ranks may yet print other values for the first steps. */
static bool awaits_ranks(const struct tfev_family *family)
{
	const struct tfev_quantity *rank = NULL;
	bool has_count = false;

	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];

		if (!rank && tfev_names_rank(quantity->field->name))
			rank = quantity;
		has_count |= quantity->field->counter == TFEV_MAYBE_STEP;
	}
	if (!rank)
		return false;
	if (family->step)
		return family->step->seen.rises < (tfev_quantity_varies(rank) ? 2U : 1U);
	return has_count && rank->seen.rises && !rank->seen.falls;
}

static bool has_just_begun(const struct tfev_family *family)
{
	return family->seen.distinct < MOST_LINES_WAITING;
}

/* A pipe can always wait, since its end will be seen. A growing file may be complete for all we know, so its
 * lines wait only while the training has just begun. */
static bool can_wait(const struct tfev_families *families)
{
	const struct tfev_family *lead = families->lead;
	bool has_idle_bar = lead->progress && !lead->progress->seen.rises && !lead->step && !families->has_epochs;

	if (!families->is_final)
		return true;
	return families->options->may_grow && (has_just_begun(lead) || awaits_ranks(lead) || has_idle_bar);
}

/* For a family that has no step so far. */
static bool may_prove_to_count(const struct tfev_families *families, const struct tfev_quantity *quantity)
{
	const struct tfev_family *family = quantity->family;
	const struct tfev_line_field *field = quantity->field;
	bool is_first_line = family->seen.distinct == 1;
	bool is_plain_count_of_lead = family == families->lead && !field->has_point;

	if ((is_first_line && tfev_looks_like_counter(quantity)) || tfev_may_count_rows(quantity))
		return true;
	if (family->epoch || family->quantities.count == 1 || quantity->seen.has_fraction ||
	    field->kind != TFEV_FIELD_NUMBER)
		return false;
	if (is_first_line)
		return is_plain_count_of_lead && quantity->precedes_values &&
		       (quantity->may_be_value || !field->naming) && !tfev_names_metric(field->name);

	/* In "E=0 B=20", the count comes second. */
	return quantity->seen.rises &&
	       (quantity->precedes_values || (is_plain_count_of_lead && quantity == family->quantities.items[1]));
}

/* Whether the log ends with the family's first line, and that is such as "Test: [0/20]". */
static bool starts_to_count(const struct tfev_families *families, const struct tfev_family *family)
{
	if (family->step || family->seen.first + 1 < families->shapes->lines.count)
		return false;
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *count = family->quantities.items[i];

		if (count != family->epoch && count->field->counter && count->field->has_total &&
		    !tfev_is_near_total(count, 1))
			return true;
	}
	return false;
}

bool tfev_awaits_counter(const struct tfev_families *families, const struct tfev_family *family)
{
	if (tfev_log_may_go_on(families) && starts_to_count(families, family))
		return true;
	if (!can_wait(families))
		return false;
	if (awaits_ranks(family))
		return true;
	if (family->progress && family->step == family->progress)
		return families->has_epochs && family->step->seen.rises < LONGEST_WAIT_FOR_EPOCH;
	if (family->step || family->seen.distinct > MOST_LINES_WAITING)
		return false;
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];

		if (quantity != family->epoch && may_prove_to_count(families, quantity))
			return true;
	}
	return false;
}

static bool has_any_counter(const struct tfev_families *families)
{
	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		if (family->step || family->epoch || family->progress)
			return true;
	}
	return false;
}

bool tfev_awaits_steps(const struct tfev_families *families, const struct tfev_family *family)
{
	/* Until the epoch has moved, a file's line such as "Epoch 1" may as well be a setting. */
	bool is_epoch_in_doubt =
		families->is_final && !families->epochs_rise && !family->epoch && !families->lead->epoch;
	bool is_unplaced =
		family->flags == TFEV_BY_COUNT || (family->flags == TFEV_BY_EPOCH && is_epoch_in_doubt);

	/* The step may stand further down in a box. */
	bool is_in_first_box = family->shape->table_line == TFEV_BOX_ROW && family->seen.lines == 1;

	if (!is_unplaced || !can_wait(families) || family->seen.distinct > MOST_LINES_WAITING)
		return false;
	return is_in_first_box || has_any_counter(families);
}

bool tfev_awaits_lead(const struct tfev_families *families)
{
	return !families->lead->is_read && has_just_begun(families->lead) && can_wait(families);
}
