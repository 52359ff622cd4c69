#include "console/families.h"

#include <math.h>

#include "console/position.h"
#include "table/names.h"

/* Lines of one layout are two families if headings are all that tells training from validation. */
static bool is_split_by_heading(const struct tfev_families *families, const struct tfev_line_shape *shape)
{
	const struct tfev_line_layout *layout = shape->layout;
	bool closes_log = families->is_final && layout->lines_in_other_phase == layout->after_other_heading &&
	                  layout->lines > layout->lines_in_other_phase;

	return shape->table_line == TFEV_NOT_IN_TABLE && !shape->form.phase.size && layout->after_other_heading &&
	       (layout->after_training_heading || closes_log || tfev_str_is(shape->section, TFEV_BEST_SECTION));
}

static void add_to_key(struct tfev_buf *key, struct tfev_str text)
{
	tfev_buf_add(key, text);
	tfev_buf_byte(key, '\n');
}

static bool is_telling(const struct tfev_line_form *form, const struct tfev_line_field *field)
{
	/* The metrics after a progress bar come and go. */
	return tfev_field_may_be_value(form, field) && (field->counter || !form->has_bar);
}

/* Later fields may be missing from some lines of a family. So its fields end with the first metric; or, if
 * none is known by its name, with the first fraction after a counter. */
static size_t count_telling_fields(const struct tfev_line_form *form)
{
	size_t count = form->fields.count;
	bool had_counter = false;

	for (size_t i = 0; i < form->fields.count; i++) {
		const struct tfev_line_field *field = &form->fields.items[i];

		if (!is_telling(form, field))
			continue;
		if (field->counter)
			had_counter = true;
		else if (tfev_names_metric(field->name))
			return i + 1;
		else if (had_counter && field->has_point)
			count = TFEV_MIN(count, i + 1);
	}
	return count;
}

static void add_names_to_key(struct tfev_buf *key, const struct tfev_line_form *form)
{
	for (size_t i = 0, count = count_telling_fields(form); i < count; i++)
		if (is_telling(form, &form->fields.items[i]))
			add_to_key(key, form->fields.items[i].name);
}

static enum tfev_status find_family(struct tfev_families *families, struct tfev_line_shape *shape,
                                    struct tfev_error *err)
{
	bool is_under_heading = is_split_by_heading(families, shape) && tfev_is_other_phase(shape->section);
	struct tfev_str phase = is_under_heading ? shape->section : shape->form.phase;
	struct tfev_str layout = families->shapes->all.items[shape->index].key;
	struct tfev_buf *key = &families->key;

	key->size = 0;
	add_to_key(key, phase);
	add_to_key(key, tfev_shape_is_row(shape) ? shape->section : TFEV_STR(""));
	if (shape->stands_apart || !shape->has_values) {
		add_to_key(key, tfev_str(layout.data)); /* The section follows a NUL. */
	} else {
		add_to_key(key, shape->form.lead);
		/* The rows under one header are one family, whichever cells are empty. */
		if (!tfev_shape_is_row(shape) || shape->table_line == TFEV_BOX_ROW)
			add_names_to_key(key, &shape->form);
		tfev_buf_byte(key, shape->form.has_bar ? 'b' : 'l');
	}
	TFEV_TRY(tfev_buf_status(key, err));

	struct tfev_family *family = tfev_map_put(&families->by_key, tfev_buf_str(key), sizeof *family);

	if (!family)
		return tfev_no_memory(err);
	if (!family->shape)
		*family = (struct tfev_family){.shape = shape, .phase = phase, .is_under_heading = is_under_heading};
	shape->family = family;
	return TFEV_OK;
}

static bool is_same_sort(const struct tfev_line_field *a, const struct tfev_line_field *b)
{
	return a->kind == b->kind && a->has_total == b->has_total && tfev_str_equal(a->name, b->name);
}

/* A field is known by its name, and by how many of that name come before it. */
static enum tfev_status find_quantity(struct tfev_families *families, struct tfev_line_shape *shape,
                                      size_t index, bool precedes_values, struct tfev_error *err)
{
	const struct tfev_line_field *field = &shape->form.fields.items[index];
	struct tfev_family *family = shape->family;
	size_t earlier = 0;

	for (size_t i = 0; i < index; i++)
		earlier += is_same_sort(&shape->form.fields.items[i], field);
	families->key.size = 0;
	tfev_buf_printf(&families->key, "%p %zu %d %d ", (void *)family, earlier, field->kind, field->has_total);
	tfev_buf_add(&families->key, field->name);
	TFEV_TRY(tfev_buf_status(&families->key, err));

	struct tfev_quantity *quantity =
		tfev_map_put(&families->quantities, tfev_buf_str(&families->key), sizeof *quantity);

	if (!quantity)
		return tfev_no_memory(err);
	shape->quantities[index] = quantity;
	if (quantity->field)
		return TFEV_OK;
	*quantity = (struct tfev_quantity){field, family, tfev_field_may_be_value(&shape->form, field),
	                                   precedes_values, .use = TFEV_PART_TEXT};
	return TFEV_APPEND(family->quantities, quantity, err);
}

static enum tfev_status place_shape(struct tfev_families *families, struct tfev_line_shape *shape,
                                    struct tfev_error *err)
{
	const struct tfev_family *family_before = shape->family;
	bool precedes_values = true;

	TFEV_TRY(find_family(families, shape, err));
	for (size_t i = 0; i < shape->form.fields.count && shape->family != family_before; i++) {
		TFEV_TRY(find_quantity(families, shape, i, precedes_values, err));
		precedes_values &= !shape->quantities[i]->may_be_value || shape->form.fields.items[i].counter;
	}
	return TFEV_OK;
}

/* Gives whether the value differs from the one before. */
static bool observe(struct tfev_behaviour *seen, double value)
{
	bool is_first = seen->count++ == 0;
	bool differs = !is_first && value != seen->last && !(isnan(value) && isnan(seen->last));

	if (is_first)
		seen->first = seen->lowest = seen->highest = value;
	if (differs && value > seen->last) {
		seen->rises++;
		seen->even_rises += value - seen->last == seen->last_rise;
		seen->last_rise = value - seen->last;
	} else if (differs) {
		seen->falls++;
		seen->setbacks += tfev_is_setback(seen->first, seen->last, value);
		seen->odd_falls += value != seen->first && !(value <= 1);
	}
	seen->last = value;
	seen->lowest = fmin(seen->lowest, value);
	seen->highest = fmax(seen->highest, value);
	seen->has_fraction |= value != floor(value) || !(fabs(value) <= 0x1p53);
	return differs;
}

static enum tfev_status measure_line(struct tfev_families *families, size_t index, struct tfev_error *err)
{
	const struct tfev_sampled_line *line = &families->shapes->lines.items[index];
	struct tfev_family *family = line->shape->family;
	bool is_news = family->seen.lines++ == 0;

	if (is_news) {
		family->seen.first = index;
		TFEV_TRY(TFEV_APPEND(families->all, family, err));
	}
	for (size_t i = 0; i < line->shape->form.fields.count; i++) {
		struct tfev_quantity *quantity = line->shape->quantities[i];
		bool differs = observe(&quantity->seen, families->shapes->values.items[line->first_value + i]);

		/* Lines that differ only in a rank or a process id say the same. */
		is_news |= differs && (quantity->may_be_value || quantity->field->has_total);
	}
	family->seen.distinct += is_news;
	family->seen.last = index;
	families->is_news.items[index] = is_news;
	return TFEV_OK;
}

static void forget_measurements(struct tfev_families *families)
{
	for (size_t i = 0; i < families->all.count; i++)
		families->all.items[i]->seen = (struct tfev_family_lines){0};
	for (size_t i = 0; i < families->quantities.count; i++)
		((struct tfev_quantity *)families->quantities.items[i].value)->seen = (struct tfev_behaviour){0};
	families->all.count = 0;
}

enum tfev_status tfev_families_gather(struct tfev_families *families, struct tfev_error *err)
{
	const struct tfev_shapes *shapes = families->shapes;

	forget_measurements(families);
	for (size_t i = 0; i < shapes->all.count; i++)
		if (!tfev_shape_at(shapes, i)->has_pattern)
			TFEV_TRY(place_shape(families, tfev_shape_at(shapes, i), err));
	TFEV_TRY(TFEV_RESERVE(families->is_news, shapes->lines.count, err));
	for (size_t i = 0; i < shapes->lines.count; i++)
		if (shapes->lines.items[i].shape)
			TFEV_TRY(measure_line(families, i, err));
	return TFEV_OK;
}

bool tfev_value_in_line(const struct tfev_families *families, size_t line,
                        const struct tfev_quantity *quantity, double *value)
{
	const struct tfev_sampled_line *sampled = &families->shapes->lines.items[line];

	if (!quantity || tfev_family_of_line(families, line) != quantity->family)
		return false;
	for (size_t i = 0; i < sampled->shape->form.fields.count; i++) {
		if (sampled->shape->quantities[i] == quantity) {
			*value = families->shapes->values.items[sampled->first_value + i];
			return true;
		}
	}
	return false;
}

struct tfev_quantity *tfev_total_of(const struct tfev_quantity *count)
{
	const struct tfev_family *family = count->family;

	for (size_t i = 0; i < family->quantities.count && count->field->has_total; i++)
		if (family->quantities.items[i]->field == count->field + 1)
			return family->quantities.items[i];
	return NULL;
}

bool tfev_is_near_total(const struct tfev_quantity *count, double margin)
{
	const struct tfev_quantity *total = tfev_total_of(count);

	return total && count->seen.last + margin >= total->seen.last;
}

bool tfev_quantity_is_unix_time(const struct tfev_quantity *quantity)
{
	const struct tfev_line_field *field = quantity->field;

	return field->kind == TFEV_FIELD_NUMBER && quantity->seen.lowest > TFEV_EARLIEST_TIME &&
	       (tfev_time_rank(field->name) < TFEV_NO_RANK || tfev_str_starts(field->name, "time_"));
}

bool tfev_quantity_is_value(const struct tfev_quantity *quantity)
{
	const struct tfev_family *family = quantity->family;

	return quantity->may_be_value && quantity->seen.count && quantity != family->step &&
	       quantity != family->epoch && quantity != family->progress;
}

bool tfev_family_has_values(const struct tfev_family *family)
{
	for (size_t i = 0; i < family->quantities.count; i++)
		if (tfev_quantity_is_value(family->quantities.items[i]))
			return true;
	return false;
}

bool tfev_family_names(const struct tfev_family *family, bool (*test)(struct tfev_str name))
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_quantity *quantity = family->quantities.items[i];
		bool is_named_after = quantity->field->naming == TFEV_NAMED_AFTER;

		/* In a sentence that stands once, any word may follow a number. */
		if (tfev_quantity_is_value(quantity) && !(is_named_after && quantity->seen.count == 1) &&
		    test(quantity->field->name))
			return true;
	}
	return false;
}

bool tfev_has_score_with_decimals(const struct tfev_family *family)
{
	for (size_t i = 0; i < family->quantities.count; i++) {
		const struct tfev_line_field *field = family->quantities.items[i]->field;

		if (field->has_point && tfev_names_score(field->name))
			return true;
	}
	return false;
}

void tfev_families_free(struct tfev_families *families)
{
	for (size_t i = 0; i < families->by_key.count; i++)
		free(((struct tfev_family *)families->by_key.items[i].value)->quantities.items);
	tfev_map_free(&families->by_key);
	tfev_map_free(&families->quantities);
	tfev_buf_free(&families->key);
	free(families->all.items);
	free(families->is_news.items);
}
