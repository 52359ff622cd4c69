/* Says what the found patterns do, and what they pass over. */
#include "base/limits.h"
#include "base/utf8.h"
#include "console/finder.h"

#define MOST_NAMES 8
#define LONGEST_EXAMPLE 100 /* Bytes. */

/* It ends with a whole character. */
static struct tfev_str example_of(const struct tfev_family *family)
{
	struct tfev_str line = family->shape->example;
	struct tfev_str start = tfev_str_head(line, TFEV_MIN(line.size, LONGEST_EXAMPLE));

	return tfev_str_head(start, tfev_utf8_prefix(start));
}

static const struct tfev_quantity *find_counted_value(const struct tfev_families *families)
{
	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		if (!family->is_read || !(family->flags & TFEV_BY_COUNT) || family->seen.lines == 1)
			continue;
		for (size_t j = 0; j < family->quantities.count; j++)
			if (family->quantities.items[j]->use == TFEV_PART_VALUE)
				return family->quantities.items[j];
	}
	return NULL;
}

void tfev_finder_describe_steps(const struct tfev_finder *finder, struct tfev_buf *out)
{
	const struct tfev_families *families = &finder->families;
	const struct tfev_family *lead = families->lead;
	const struct tfev_family *counting = lead->step || !families->stepper ? lead : families->stepper;
	const struct tfev_quantity *step = lead->flags & TFEV_BY_COUNT ? NULL : counting->step;

	if (lead->flags & TFEV_BY_EPOCH)
		tfev_buf_printf(out, "steps from \"%.*s\"",
		                TFEV_FMT(lead->epoch && lead->epoch->field->naming ? lead->epoch->field->name
		                                                                   : TFEV_STR("epoch")));
	else if (!step)
		tfev_buf_text(out, "steps count the lines");
	else if (step->field->naming)
		tfev_buf_printf(out, "steps from \"%.*s\"", TFEV_FMT(step->field->name));
	else
		tfev_buf_text(out, "steps from a counter without a name");
	if (step && !(lead->flags & TFEV_BY_EPOCH) && tfev_quantity_restarts(step) &&
	    (families->has_epochs || !counting->shares_step))
		tfev_buf_text(out, ", counting on where it starts again");

	const struct tfev_quantity *counted =
		step || lead->flags & TFEV_BY_EPOCH ? find_counted_value(families) : NULL;

	if (counted)
		tfev_buf_printf(out, ", but those of tags such as \"%.*s\" count their lines",
		                TFEV_FMT(counted->tag));
}

/* Totals, estimates and the numbers of a logger's prefix are not missed. */
static bool is_missed(const struct tfev_quantity *quantity)
{
	const struct tfev_line_field *field = quantity->field;

	if (quantity->use != TFEV_PART_IGNORED || field->kind == TFEV_FIELD_TEXT ||
	    field->kind == TFEV_FIELD_TOTAL || quantity == quantity->family->progress ||
	    tfev_names_estimate(field->name) || field->is_label)
		return false;
	return field->naming || !quantity->precedes_values ||
	       (tfev_quantity_varies(quantity) && quantity->seen.has_fraction);
}

enum sort {
	NAMED,
	SECOND,
	NAMELESS,
	SORT_COUNT
};

static enum sort sort_of(const struct tfev_line_field *field)
{
	if (field->naming)
		return NAMED;
	return field->kind == TFEV_FIELD_SECOND ? SECOND : NAMELESS;
}

/* The quantity's own name, or else the last one before it. */
static struct tfev_str nearest_name(const struct tfev_family *family, size_t index)
{
	while (index > 0 && !family->quantities.items[index]->field->naming)
		index--;
	return family->quantities.items[index]->field->naming ? family->quantities.items[index]->field->name
	                                                      : TFEV_STR("the line's start");
}

static void list_missed(const struct tfev_families *families, enum sort sort, struct tfev_buf *out)
{
	static const char *const leads[] = {"", "the second number of ", "a number without a name after "};
	struct tfev_map said = {0};

	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		for (size_t j = 0; j < family->quantities.count && family->is_read && family->flags; j++) {
			const struct tfev_quantity *quantity = family->quantities.items[j];
			struct tfev_str name = nearest_name(family, j);

			if (!is_missed(quantity) || sort_of(quantity->field) != sort || tfev_map_find(&said, name) ||
			    !tfev_map_put(&said, name, 1) || said.count > MOST_NAMES)
				continue;
			if (said.count == 1)
				tfev_buf_printf(out, "%s%s", out->size ? "; " : "", leads[sort]);
			tfev_buf_printf(out, "%s\"%.*s\"", said.count > 1 ? ", " : "", TFEV_FMT(name));
		}
	}
	if (said.count > MOST_NAMES)
		tfev_buf_printf(out, " and %zu more", said.count - MOST_NAMES);
	tfev_map_free(&said);
}

static void note_missed_numbers(const struct tfev_families *families, const char *input_name,
                                struct tfev_env *env)
{
	struct tfev_buf list = {0};

	for (enum sort sort = 0; sort < SORT_COUNT; sort++)
		list_missed(families, sort, &list);
	if (list.size)
		tfev_note(env, "%s: left out: %s; --pattern can take any number", input_name, tfev_buf_cstr(&list));
	tfev_buf_free(&list);
}

/* In a line without words, or at the start of one such as "(tensor(3.5), <State object>)". */
static bool stands_bare(const struct tfev_line_shape *shape, const struct tfev_quantity *quantity)
{
	bool opens_tuple = quantity->field->token == 1 && tfev_str_starts(shape->example, "(");

	return !shape->has_values && (!shape->form.loose_words || opens_tuple);
}

/* Lines that speak of a score, or hold only numbers; and that recur with changing fractions or close the log.
 */
static bool may_hold_metrics(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_line_shape *shape = family->shape;
	bool is_closing = tfev_follows_training(families, family) && !shape->form.is_warning;
	bool is_banner = tfev_precedes_training(families, family) && families->lead->seen.distinct > 1;

	/* Such as a first row that has empty cells. */
	bool is_row_before_lead = families->lead && tfev_shape_is_row(families->lead->shape) &&
	                          family->seen.last + 1 == families->lead->seen.first &&
	                          family->quantities.count > 1 && !shape->form.loose_words && !shape->has_values;

	if (is_row_before_lead)
		return true;
	if (family->is_read || is_banner || shape->heads_table || (family->seen.lines < 3 && !is_closing))
		return false;
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];

		if (is_closing ? quantity->field->naming == TFEV_NAMED_BY_SIGN
		               : quantity->seen.has_fraction && tfev_quantity_varies(quantity))
			return tfev_names_score(shape->example) || (!is_closing && stands_bare(shape, quantity));
	}
	return false;
}

static void note_missed_lines(const struct tfev_families *families, const char *input_name,
                              struct tfev_env *env)
{
	const struct tfev_family *commonest = NULL;

	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *family = families->all.items[i];

		if ((!commonest || family->seen.lines > commonest->seen.lines) && may_hold_metrics(families, family))
			commonest = family;
	}
	if (!commonest)
		return;

	bool is_most = families->lead && commonest->seen.lines > 2 * families->lead->seen.lines;

	tfev_remark(env, is_most ? TFEV_WARNING : TFEV_NOTE,
	            "%s: left out lines such as \"%.*s\"; --pattern can take them", input_name,
	            TFEV_FMT(example_of(commonest)));
}

/* Rows for several classes or layers would make one jagged curve. Batches that stand alone below "Epoch 3"
 * are meant to be one. */
static bool may_mix_curves(const struct tfev_families *families, const struct tfev_family *family)
{
	bool has_counters = (families->stepper && families->stepper->shares_step) || families->epochs_rise;

	if (!family->is_read || !(family->flags & TFEV_BY_COUNT) || family->seen.distinct <= 2)
		return false;
	if (family == families->lead)
		return has_counters && tfev_shape_is_row(family->shape);
	return has_counters || family->seen.lines >= 2 * families->lead->seen.lines;
}

static void warn_of_mixed_curves(const struct tfev_families *families, const char *input_name,
                                 struct tfev_env *env)
{
	for (size_t i = 0; i < families->all.count; i++) {
		if (!may_mix_curves(families, families->all.items[i]))
			continue;
		tfev_remark(env, TFEV_WARNING,
		            "%s: lines such as \"%.*s\" come several to a step, and make one curve that counts them; "
		            "if they tell of different things, --pattern can part them",
		            input_name, TFEV_FMT(example_of(families->all.items[i])));
		return;
	}
}

void tfev_finder_remark(const struct tfev_finder *finder, const char *input_name, struct tfev_env *env)
{
	note_missed_numbers(&finder->families, input_name, env);
	note_missed_lines(&finder->families, input_name, env);
	warn_of_mixed_curves(&finder->families, input_name, env);
	if (finder->has_too_many_patterns || finder->shapes.is_full ||
	    finder->sample.bytes_kept > TFEV_MAX_LINE_SAMPLE)
		tfev_remark(
			env, TFEV_WARNING,
			"%s: there are too many different lines to look at all, so metrics that first appear late may "
			"be missing; --pattern takes them wherever they are",
			input_name);
}
