#include "console/tags.h"

#include "console/screen.h"
#include "table/names.h"

struct tagger {
	const struct tfev_families *families;
	struct tfev_map *tags;
	struct tfev_buf tag;
	bool has_seen_training;

	/* The last two families that were compared, and the result. */
	const struct tfev_family *compared[2];
	bool are_one_series;
};

static bool is_wall_time(const struct tfev_table_options *options, const struct tfev_quantity *quantity)
{
	if (options->time_is_given || options->time_column)
		return !options->time_is_given && tfev_str_is(quantity->field->name, options->time_column);
	return tfev_quantity_is_unix_time(quantity);
}

/* Such as the text that another process wrote into the middle of a line. */
static bool is_stray(const struct tfev_families *families, const struct tfev_quantity *quantity)
{
	return families->is_final && quantity->seen.count == 1 && quantity->family->seen.lines > 3 &&
	       quantity->field->naming != TFEV_NAMED_BY_SIGN && !tfev_names_metric(quantity->field->name);
}

/* Such as the 8 of "Test: [8/8]". */
static bool is_idle_counter(const struct tfev_quantity *quantity)
{
	return quantity->field->counter && quantity->field->has_total && !tfev_quantity_varies(quantity);
}

/* The "ETA: 0s" at the end of a bar says nothing. */
static bool is_wanted_extra(const struct tfev_quantity *quantity)
{
	const struct tfev_line_form *form = &quantity->family->shape->form;
	const struct tfev_line_field *field = quantity->field;

	return field->is_extra && field->kind == TFEV_FIELD_NUMBER && field->naming != TFEV_NAMED_AFTER &&
	       !form->has_bar && !form->is_prose;
}

static bool has_use(const struct tfev_family *family, enum tfev_part_kind use)
{
	for (size_t i = 0; i < family->quantities.count; i++)
		if (family->quantities.items[i]->use == use)
			return true;
	return false;
}

/* A total says where the next epoch counts on, and whether a bar is done. */
static bool is_needed_total(const struct tfev_families *families, const struct tfev_quantity *quantity)
{
	const struct tfev_family *family = quantity->family;
	const struct tfev_quantity *count = family->shares_step             ? family->step
	                                    : family->flags & TFEV_BY_EPOCH ? family->progress
	                                                                    : NULL;

	return count && quantity->field->kind == TFEV_FIELD_TOTAL && quantity->field == count->field + 1 &&
	       !quantity->seen.has_fraction && (families->has_epochs || count == family->progress);
}

static enum tfev_part_kind choose_use(const struct tfev_families *families,
                                      const struct tfev_quantity *quantity)
{
	const struct tfev_family *family = quantity->family;

	if (quantity == family->run)
		return TFEV_PART_RUN;
	if (quantity == family->epoch)
		return TFEV_PART_EPOCH;
	if (quantity == family->step && family->shares_step)
		return TFEV_PART_STEP;
	if (quantity == family->step)
		return family->flags ? TFEV_PART_BATCH : TFEV_PART_IGNORED;
	if (quantity == family->progress)
		return family->flags & TFEV_BY_EPOCH ? TFEV_PART_PROGRESS : TFEV_PART_IGNORED;
	if (is_needed_total(families, quantity))
		return TFEV_PART_TOTAL;
	if (is_wall_time(families->options, quantity) && !has_use(family, TFEV_PART_TIME))
		return TFEV_PART_TIME;

	/* A family that is read only for its counter has no flags. */
	return family->flags && (quantity->may_be_value || is_wanted_extra(quantity)) &&
	               !is_idle_counter(quantity) && !is_stray(families, quantity)
	           ? TFEV_PART_VALUE
	           : TFEV_PART_IGNORED;
}

static bool ever_share_step(const struct tfev_families *families, const struct tfev_family *a,
                            const struct tfev_family *b)
{
	double last_of_a = -1;
	double last_of_b = -2;

	for (size_t i = 0; i < families->shapes->lines.count && last_of_a != last_of_b; i++)
		(void)(tfev_value_in_line(families, i, a->step, &last_of_a) ||
		       tfev_value_in_line(families, i, b->step, &last_of_b));
	return last_of_a == last_of_b;
}

/* Either one statement takes over from the other, as after a warm-up; or they differ only in their fields,
 * and never report on the same step. */
static bool are_one_series(const struct tfev_families *families, const struct tfev_family *a,
                           const struct tfev_family *b)
{
	if (a == b || !a->shares_step || !b->shares_step || !tfev_str_equal(a->phase, b->phase) ||
	    tfev_family_names(a, tfev_names_other_phase) != tfev_family_names(b, tfev_names_other_phase))
		return false;

	const struct tfev_family *earlier = a->seen.first < b->seen.first ? a : b;
	const struct tfev_family *later = earlier == a ? b : a;

	if (families->is_final && earlier->seen.last < later->seen.first && later->seen.distinct > 1 &&
	    earlier->step->seen.highest < later->step->seen.lowest)
		return true;
	return tfev_str_equal(a->shape->form.lead, b->shape->form.lead) && !a->shape->stands_apart &&
	       !b->shape->stands_apart && !ever_share_step(families, a, b);
}

static bool may_share(struct tagger *tagger, const struct tfev_quantity *quantity,
                      const struct tfev_quantity *owner)
{
	if (quantity->use == TFEV_PART_EPOCH || quantity->field->counter == TFEV_EPOCH)
		return owner->field->counter == TFEV_EPOCH && !owner->seen.odd_falls &&
		       quantity->family != owner->family &&
		       !(quantity->family->flags & (TFEV_BY_COUNT | TFEV_BY_EPOCH));
	if (tagger->compared[0] != quantity->family || tagger->compared[1] != owner->family) {
		tagger->compared[0] = quantity->family;
		tagger->compared[1] = owner->family;
		tagger->are_one_series = are_one_series(tagger->families, quantity->family, owner->family);
	}
	return tagger->are_one_series;
}

/* Braces cannot stand in a pattern's tag. */
static void add_name(struct tfev_buf *tag, struct tfev_str name)
{
	for (size_t i = 0; i < name.size; i++) {
		char c = name.data[i];

		if (!tfev_is_blank(c))
			tfev_buf_byte(tag, c == '{' || c == '}' ? '_' : c);
		else if (i > 0 && !tfev_is_blank(name.data[i - 1]))
			tfev_buf_byte(tag, ' ');
	}
}

/* Makes the tag PREFIX/NAME_NUMBER, and gives its owner if it has one. */
static const struct tfev_quantity *propose(struct tagger *tagger, struct tfev_str prefix,
                                           struct tfev_str name, size_t number)
{
	tagger->tag.size = 0;
	add_name(&tagger->tag, prefix);
	tfev_buf_repeat(&tagger->tag, '/', prefix.size > 0);
	add_name(&tagger->tag, name);
	if (number)
		tfev_buf_printf(&tagger->tag, "_%zu", number);

	const struct tfev_quantity **owner = tfev_map_find(tagger->tags, tfev_buf_str(&tagger->tag));

	return owner ? *owner : NULL;
}

static bool has_word(struct tfev_str words, struct tfev_str word)
{
	struct tfev_str other;

	while (tfev_str_split(&words, ' ', &other))
		if (tfev_str_equal(other, word))
			return true;
	return false;
}

/* The first of the words that the others lack. */
static struct tfev_str differing_word(struct tfev_str words, struct tfev_str others)
{
	struct tfev_str word;

	while (tfev_str_split(&words, ' ', &word))
		if (word.size && !has_word(others, word) && !tfev_is_prose_word(word))
			return word;
	return TFEV_STR("");
}

/* What tells the quantity from the owner of its name. May be empty. */
static struct tfev_str choose_prefix(const struct tfev_families *families,
                                     const struct tfev_quantity *quantity, const struct tfev_quantity *owner)
{
	const struct tfev_family *family = quantity->family;
	const struct tfev_line_form *form = &family->shape->form;
	bool has_own_phase =
		quantity->field->phase.size &&
		(family == owner->family || !family->phase.size ||
	     (tfev_is_other_phase(quantity->field->phase) && !tfev_is_other_phase(family->phase)));
	struct tfev_str phase = has_own_phase ? quantity->field->phase : family->phase;
	struct tfev_str text = differing_word(form->texts, owner->family->shape->form.texts);
	struct tfev_str word = differing_word(form->lead, owner->family->shape->form.lead);

	if (phase.size &&
	    !tfev_str_equal(phase, family == owner->family ? owner->field->phase : owner->family->phase))
		return phase;
	if (family == owner->family)
		return TFEV_STR("");
	if (text.size)
		return text;
	if (!tfev_log_may_go_on(families) && family->seen.distinct == 1 &&
	    family->seen.first > owner->family->seen.last)
		return TFEV_STR("final");
	if (word.size)
		return word;
	if (tfev_is_other_phase(family->shape->section) &&
	    !tfev_str_equal(family->shape->section, owner->family->shape->section))
		return family->shape->section;
	return family->flags & TFEV_BY_EPOCH && !(owner->family->flags & TFEV_BY_EPOCH) ? TFEV_STR("epoch")
	                                                                                : TFEV_STR("");
}

/* Whether the family is one of several rows under a header, such as "road" and "sky", of which none deserves
 * the plain names. A row that is printed more often than the others does. */
static bool is_one_of_labelled_rows(const struct tfev_families *families, const struct tfev_family *family)
{
	const struct tfev_line_shape *shape = family->shape;

	if (!tfev_shape_is_row(shape) || shape->table_line == TFEV_BOX_ROW || !shape->form.lead.size)
		return false;
	for (size_t i = 0; i < families->all.count; i++) {
		const struct tfev_family *other = families->all.items[i];

		if (other->is_read && other->seen.lines >= family->seen.lines && other->shape->form.lead.size &&
		    tfev_str_equal(other->shape->section, shape->section) &&
		    !tfev_str_equal(other->shape->form.lead, shape->form.lead))
			return true;
	}
	return false;
}

static enum tfev_status choose_tag(struct tagger *tagger, struct tfev_quantity *quantity,
                                   struct tfev_error *err)
{
	const struct tfev_family *family = quantity->family;
	struct tfev_str name = quantity->field->tag.size ? quantity->field->tag : quantity->field->name;
	struct tfev_str prefix = {0};

	/* In a live log, training may yet come and want the plain name. */
	if (!tagger->families->is_final && tfev_is_other_phase(family->phase) && !tagger->has_seen_training &&
	    !tfev_names_other_phase(name) && quantity->use == TFEV_PART_VALUE)
		prefix = family->phase;
	if (is_one_of_labelled_rows(tagger->families, family))
		prefix = family->shape->form.lead;

	const struct tfev_quantity *owner = propose(tagger, prefix, name, 0);

	if (owner && !may_share(tagger, quantity, owner)) {
		prefix = choose_prefix(tagger->families, quantity, owner);
		for (size_t number = 1;
		     propose(tagger, prefix, name, number > 1 ? number : 0) && !tagger->tag.failed;)
			number++;
	}
	TFEV_TRY(tfev_buf_status(&tagger->tag, err));

	const struct tfev_quantity **place =
		tfev_map_put(tagger->tags, tfev_buf_str(&tagger->tag), sizeof(void *));

	if (!place)
		return tfev_no_memory(err);
	*place = *place ? *place : quantity;
	quantity->tag = tfev_buf_str(&tagger->tag);
	return tfev_arena_keep(&tagger->tags->arena, &quantity->tag, err);
}

static enum tfev_status tag_family(struct tagger *tagger, const struct tfev_family *family,
                                   struct tfev_error *err)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		struct tfev_quantity *quantity = family->quantities.items[i];

		if (quantity->use != TFEV_PART_TEXT || quantity->seen.count == 0)
			continue;
		quantity->use = choose_use(tagger->families, quantity);

		/* Beside a step, the epoch is a curve too. */
		if (quantity->use == TFEV_PART_VALUE ||
		    (quantity->use == TFEV_PART_EPOCH && quantity->field->counter == TFEV_EPOCH &&
		     family->shares_step && family->flags))
			TFEV_TRY(choose_tag(tagger, quantity, err));
	}
	return TFEV_OK;
}

/* Training keeps the plain names; and of its families, the one with the most lines. */
static int compare_claims(const void *a, const void *b)
{
	const struct tfev_family *first = *(struct tfev_family *const *)a;
	const struct tfev_family *second = *(struct tfev_family *const *)b;
	int by_phase = tfev_is_other_phase(first->phase) - tfev_is_other_phase(second->phase);

	if (by_phase)
		return by_phase;
	if (first->seen.distinct != second->seen.distinct)
		return first->seen.distinct > second->seen.distinct ? -1 : 1;
	return first->seen.first < second->seen.first ? -1 : 1;
}

enum tfev_status tfev_choose_tags(struct tfev_families *families, struct tfev_map *tags,
                                  struct tfev_error *err)
{
	struct tagger tagger = {.families = families, .tags = tags};
	enum tfev_status status = TFEV_OK;

	TFEV_SORT(families->all, compare_claims);
	for (size_t i = 0; i < families->all.count && status == TFEV_OK; i++) {
		const struct tfev_family *family = families->all.items[i];

		if (!family->is_read)
			continue;
		tagger.has_seen_training |= family->flags && !tfev_is_other_phase(family->phase);
		status = tag_family(&tagger, family, err);
	}
	tfev_buf_free(&tagger.tag);
	return status;
}
