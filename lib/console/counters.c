#include "console/counters.h"

#include "table/names.h"

#define RISES_PER_FALL 3   /* A number that falls more often, and not to its start, is a measurement. */
#define RISES_PER_RESUME 4 /* Likewise for the falls of a resumed job, in a number without a plain name. */
#define FEWEST_RISES 2     /* To take a number for the step by its behaviour alone. */
#define COARSER_BELOW                                                                     \
	0.75 /* A counter with less than this share of another's changes counts larger units. \
	      */

/* The 42 of "Step: 42ms" is not. */
static bool is_whole(const struct tfev_quantity *quantity)
{
	return quantity->field->kind == TFEV_FIELD_NUMBER && !quantity->field->has_unit && quantity->seen.count &&
	       !quantity->seen.has_fraction && quantity->seen.lowest >= 0;
}

/* It goes up, and down only to start again. The length of an episode does not. */
static bool counts_up(const struct tfev_quantity *quantity)
{
	const struct tfev_behaviour *seen = &quantity->seen;

	return seen->rises && (seen->odd_falls == 0 || seen->rises >= RISES_PER_FALL * seen->falls);
}

bool tfev_looks_like_counter(const struct tfev_quantity *quantity)
{
	const struct tfev_line_field *field = quantity->field;
	bool is_amount = field->naming == TFEV_NAMED_AFTER && !field->has_total && !quantity->precedes_values;

	/* Such as the 50 in "loss 0.5 (50 iterations)". */
	if (!is_whole(quantity) || is_amount)
		return false;
	if (field->counter)
		return true;
	if (!field->naming)
		return field->has_total || (field->is_leading && quantity->precedes_values);

	/* Such as "tree 5/100", but not "accuracy 95/100". */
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

static struct tfev_quantity *find_named_epoch(const struct tfev_families *families,
                                              const struct tfev_family *family)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];

		/* An epoch of "1.0" may be followed by 1.5, and is a counter only if that never happens. */
		bool stays_whole = !quantity->field->has_point || (families->is_final && quantity->seen.rises);

		if (quantity->field->counter == TFEV_EPOCH && tfev_looks_like_counter(quantity) && stays_whole &&
		    quantity->seen.falls <= quantity->seen.rises)
			return quantity;
	}
	return NULL;
}

/* As the 8 of "8/8" is in a line that sums up an epoch. */
static bool is_always_at_total(const struct tfev_quantity *count)
{
	const struct tfev_quantity *total = tfev_total_of(count);

	return total && count->seen.lowest == total->seen.lowest && count->seen.highest == total->seen.highest;
}

static bool has_line_per_epoch(const struct tfev_family *family)
{
	const struct tfev_quantity *epoch = family->epoch;

	return epoch && epoch->seen.rises && tfev_quantity_changes(epoch) + 1 >= family->seen.distinct;
}

/* How sure it is that a quantity is its family's step, the least sure first. */
enum step_rating {
	NO_STEP,
	RESTARTING_BAR,
	LINE_NUMBER,      /* "[10]" */
	COUNT_OF_A_ROUND, /* "10/500", or a "batch" that starts again. */
	RESTARTING_STEP,  /* A "step" that starts again. */
	RISING_COUNT,     /* A "batch" or "updates" that never does. */
	RISING_STEP,
};

static enum step_rating rate_as_step(const struct tfev_family *family, const struct tfev_quantity *quantity)
{
	const struct tfev_line_field *field = quantity->field;
	bool restarts = tfev_quantity_restarts(quantity);
	bool only_rises = quantity->seen.rises && !quantity->seen.falls;

	if (!tfev_looks_like_counter(quantity) || field->counter == TFEV_EPOCH)
		return NO_STEP;

	/* "step 1K" stands for several steps. */
	if (field->is_rounded && tfev_quantity_changes(quantity) + 1 < family->seen.distinct)
		return NO_STEP;
	/* In "episode 3 steps 57", the steps are the episode's length. */
	if (has_line_per_epoch(family) && !only_rises)
		return NO_STEP;
	if (field->counter == TFEV_SURELY_STEP)
		return restarts ? RESTARTING_STEP : RISING_STEP;
	if (!counts_up(quantity) || (!field->counter && is_always_at_total(quantity)))
		return NO_STEP;
	if (field->counter && !restarts)
		return RISING_COUNT;
	if (quantity == family->progress && restarts)
		return RESTARTING_BAR;
	return field->counter || field->has_total ? COUNT_OF_A_ROUND : LINE_NUMBER;
}

static bool is_coarser(const struct tfev_quantity *quantity, const struct tfev_quantity *other)
{
	return (double)tfev_quantity_changes(quantity) < COARSER_BELOW * (double)tfev_quantity_changes(other);
}

static bool is_better_step(const struct tfev_family *family, const struct tfev_quantity *quantity,
                           const struct tfev_quantity *best)
{
	enum step_rating rating = rate_as_step(family, quantity);

	if (!best || rating == NO_STEP)
		return rating != NO_STEP;

	/* A launcher puts the rank before each line, as in "3: step 100". */
	bool best_may_be_rank = !best->field->naming && !best->field->has_total && best->seen.falls;

	if (best_may_be_rank && quantity->field->counter == TFEV_SURELY_STEP)
		return true;
	if (is_coarser(best, quantity) || is_coarser(quantity, best))
		return is_coarser(best, quantity);
	if (rating != rate_as_step(family, best))
		return rating > rate_as_step(family, best);
	return tfev_step_rank(quantity->field->name) < tfev_step_rank(best->field->name);
}

/* The first number of "[3/25][50/900]" or "Train: 3 [50/900]". */
static struct tfev_quantity *find_unnamed_epoch(const struct tfev_family *family)
{
	for (size_t i = 0; family->step && family->quantities.items[i] != family->step; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];
		bool is_named_as_step = quantity->field->counter == TFEV_SURELY_STEP ||
		                        tfev_step_rank(quantity->field->name) < TFEV_NO_RANK;
		bool rises_with_each_restart =
			!quantity->seen.falls && quantity->seen.rises == family->step->seen.falls;

		if (tfev_looks_like_counter(quantity) && !is_named_as_step && rises_with_each_restart)
			return quantity;
	}
	return NULL;
}

struct tfev_quantity *tfev_find_count_named(const struct tfev_family *family, struct tfev_str name,
                                            bool is_ending)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];
		const struct tfev_line_field *field = quantity->field;
		struct tfev_str own = field->name;

		/* Without a name, only the number of a line that is printed again under a heading will do. */
		bool can_match =
			name.size ? field->naming != TFEV_NAMED_AFTER : field->is_leading && family->is_under_heading;

		if (is_ending && own.size > name.size && field->counter)
			own = tfev_str_skip(own, own.size - name.size);
		if (can_match && is_whole(quantity) && tfev_str_equal(own, name))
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

/* In "Batch 3/100", a second number that counts faster than the first is no total, but the step in an epoch.
 */
static void take_pair_as_epoch_and_step(struct tfev_family *family)
{
	for (size_t i = 0; i < family->quantities.count && !family->epoch; i++) {
		struct tfev_quantity *first = family->quantities.items[i];
		struct tfev_quantity *second = tfev_total_of(first);

		if (!second || !first->field->counter || (family->step && family->step != first))
			continue;
		if (is_whole(first) && counts_up(second) && is_coarser(first, second)) {
			family->epoch = first;
			family->step = second;
		}
	}
}

static void choose_own_counters(const struct tfev_families *families, struct tfev_family *family,
                                bool epochs_count)
{
	const struct tfev_table_options *options = families->options;

	family->step = family->epoch = family->progress = NULL;
	family->shares_step = false;
	if (options->step_is_given || options->step_column) {
		if (!options->step_is_given && tfev_names_column(options->step_column))
			family->step = tfev_find_count_named(family, tfev_str(options->step_column), false);
		return;
	}
	family->epoch = epochs_count ? find_named_epoch(families, family) : NULL;
	family->progress = find_progress(family);
	for (size_t i = 0; i < family->quantities.count; i++)
		if (is_better_step(family, family->quantities.items[i], family->step))
			family->step = family->quantities.items[i];
	take_pair_as_epoch_and_step(family);
	if (!family->epoch)
		family->epoch = find_unnamed_epoch(family);
}

void tfev_choose_counters(struct tfev_families *families)
{
	bool epochs_count = !has_fractional_epochs(families);

	for (size_t i = 0; i < families->all.count; i++)
		if (!families->all.items[i]->is_settled)
			choose_own_counters(families, families->all.items[i], epochs_count);
}

static bool rises_evenly(const struct tfev_quantity *quantity)
{
	const struct tfev_behaviour *seen = &quantity->seen;
	const struct tfev_quantity *epoch = quantity->family->epoch;
	bool falls_only_to_resume =
		seen->odd_falls <= seen->setbacks && RISES_PER_RESUME * seen->setbacks < seen->rises;
	bool is_mostly_even = 2 * seen->even_rises + 1 >= seen->rises;
	bool is_finer_than_epoch = !epoch || seen->rises > epoch->seen.rises;

	return seen->rises >= FEWEST_RISES && falls_only_to_resume && is_mostly_even && is_finer_than_epoch;
}

static bool rises_in_each_line(const struct tfev_quantity *quantity)
{
	return quantity->seen.rises + quantity->seen.setbacks + 1 == quantity->family->seen.lines;
}

static bool is_measurement(const struct tfev_quantity *quantity)
{
	const struct tfev_line_field *field = quantity->field;

	return !is_whole(quantity) || field->has_point || tfev_names_metric(field->name) ||
	       tfev_time_rank(field->name) < TFEV_NO_RANK || tfev_quantity_is_unix_time(quantity);
}

/* Of the whole numbers that open a line, with names such as "s" or "trial" or with none, the one that rises
 * evenly and most often. Some value must be left after it. */
static struct tfev_quantity *find_opening_count(const struct tfev_family *family)
{
	struct tfev_quantity *found = NULL;

	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];
		bool is_bare = !quantity->field->naming && quantity->precedes_values && !is_measurement(quantity);
		bool is_last = i + 1 == family->quantities.count;

		if (is_bare && rises_in_each_line(quantity) && rises_evenly(quantity))
			return quantity;
		if (!tfev_quantity_is_value(quantity) && !(quantity->field->is_label && rises_in_each_line(quantity)))
			continue;
		if (is_measurement(quantity) || (found && is_last))
			return found;
		if (rises_evenly(quantity) && (!found || quantity->seen.rises > found->seen.rises))
			found = quantity;
		else if (tfev_quantity_restarts(quantity))
			return found;
	}
	return NULL;
}

bool tfev_may_count_rows(const struct tfev_quantity *quantity)
{
	const struct tfev_family *family = quantity->family;
	struct tfev_str name = quantity->field->name;

	return tfev_shape_is_row(family->shape) && !family->epoch && !is_measurement(quantity) &&
	       (tfev_hints_at_step(name) || tfev_name_is(name, "counter")) && rises_in_each_line(quantity);
}

struct tfev_quantity *tfev_find_odd_step(const struct tfev_family *family)
{
	struct tfev_quantity *found = find_opening_count(family);

	/* Under a header, a counter may stand anywhere, and need not rise evenly. */
	for (size_t i = 0; i < family->quantities.count && !found; i++) {
		struct tfev_quantity *column = family->quantities.items[i];

		if (column->seen.rises >= FEWEST_RISES && tfev_may_count_rows(column))
			found = column;
	}
	return found;
}
