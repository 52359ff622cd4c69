#include "console/lone_lines.h"

#define MOST_FIELDS_IN_LONE_LINE 40  /* A line with more that stands once is a dump of the configuration. */
#define MOST_RESULTS 20              /* A longer list of named numbers is configuration too. */
#define MOST_WORDS_AROUND_RESULT 4   /* A line with more is a sentence. */
#define REACH_OF_FIRST_EVALUATION 10 /* Lines before the training. Further up is the banner. */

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
		const struct tfev_line_shape *shape = shapes->lines.items[i].shape;

		if (!shape || !shape->has_values || shape->form.is_prose ||
		    shape->form.fields.items->naming != TFEV_NAMED_BY_SIGN)
			return false;
	}
	return true;
}

/* Text that a model wrote may say "so the total cost is 12". A closing result can be as wordy. */
static bool may_be_chatter(const struct tfev_families *families, const struct tfev_family *family)
{
	bool is_wordy = family->shape->form.loose_words > MOST_WORDS_AROUND_RESULT;
	bool has_phase = tfev_is_other_phase(family->phase) || tfev_family_names(family, tfev_names_other_phase);

	if (tfev_follows_training(families, family))
		return is_wordy && !has_phase && !tfev_has_score_with_decimals(family);
	return is_wordy || !(has_phase || tfev_has_score_with_decimals(family));
}

/* Such as "Final Test: 71.5", which names no score. */
static bool is_closing_result(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_line_field *field = family->quantities.items[0]->field;
	bool is_one_fraction =
		family->quantities.count == 1 && field->has_point && field->naming == TFEV_NAMED_BY_SIGN;

	return families->is_final && tfev_follows_training(families, family) && is_one_fraction &&
	       tfev_ends_with_other_phase(field->name);
}

static bool is_short(const struct tfev_family *family)
{
	return family->quantities.count <= MOST_FIELDS_IN_LONE_LINE;
}

/* In a log where no line has recurred, each must show by itself that it is no banner. */
static bool is_read_without_training(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_quantity *counter = family->step ? family->step : family->epoch;
	bool has_score = tfev_family_names(family, tfev_names_score);
	bool has_plain_score = tfev_family_names(family, tfev_is_plain_score);
	bool opens_log = family->seen.first == 0;

	if (!counter)
		return families->is_final && has_plain_score && is_short(family) && !family->shape->form.is_prose;
	if (opens_log)
		return has_score || family->step;
	return has_score && is_short(family) && (counter->precedes_values || has_plain_score);
}

/* A lone line just above the training, such as "val acc 0.1"; but "val_loss = 0" is a setting. */
static bool is_first_evaluation(const struct tfev_families *families, const struct tfev_family *family)
{
	bool is_near = families->lead->seen.first - family->seen.first < REACH_OF_FIRST_EVALUATION;
	bool is_measured =
		tfev_family_names(family, tfev_names_other_phase) && tfev_has_score_with_decimals(family);

	return is_near && is_short(family) && tfev_family_names(family, tfev_is_plain_score) &&
	       (tfev_has_trusted_counter(family) || is_measured);
}

bool tfev_is_lone_line_read(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_family *lead = families->lead;

	/* The number in "| AP .75 | AR |" is part of a name. */
	if (family->shape->heads_table)
		return false;
	if (lead->seen.distinct == 1 && families->is_final && is_list_of_results(families))
		return true;
	if (lead->seen.distinct == 1 && (family == lead || !lead->is_settled))
		return is_read_without_training(families, family);
	if (is_closing_result(families, family))
		return true;
	if (family->seen.first < lead->seen.first)
		return is_first_evaluation(families, family);
	if (!tfev_family_names(family, tfev_names_score))
		return false;

	/* In a pipe, only the next line of the training shows the step, and only the next epoch whether to go by
	 * that. */
	bool is_place_known =
		families->is_final || (lead->seen.last > family->seen.last && !families->has_epochs);

	return tfev_has_trusted_counter(family) ||
	       (is_short(family) && !may_be_chatter(families, family) && is_place_known);
}
