#include "console/placing.h"

#include <math.h>

/* Moves on to another place if the line has the counter, with a new value. */
static void follow(const struct tfev_families *families, size_t line, const struct tfev_quantity *counter,
                   double *last, size_t *place)
{
	double value;

	if (tfev_value_in_line(families, line, counter, &value)) {
		*place += value != *last;
		*last = value;
	}
}

static bool has_same_value(const struct tfev_families *families, size_t line, size_t other_line,
                           const struct tfev_quantity *quantity)
{
	double value = 0;
	double other = 0;

	(void)tfev_value_in_line(families, line, quantity, &value);
	(void)tfev_value_in_line(families, other_line, quantity, &other);
	return value == other;
}

/* Links each line to its family's line before, by moving `last` along. */
static void place_by_own_counters(struct tfev_placings *placings, struct tfev_family *family, size_t line)
{
	const struct tfev_families *families = placings->families;
	size_t *places = placings->places[TFEV_OWN_COUNTERS].items;
	size_t earlier = line == family->seen.first ? line : family->seen.last;
	bool stays = earlier != line && has_same_value(families, line, earlier, family->step) &&
	             has_same_value(families, line, earlier, family->epoch);

	placings->earlier_line.items[line] = earlier;
	places[line] = stays ? places[earlier] : line;
	family->seen.last = line;
}

static bool sets_step(const struct tfev_family *family)
{
	return family && family->shares_step;
}

enum tfev_status tfev_placings_update(struct tfev_placings *placings, struct tfev_error *err)
{
	const struct tfev_families *families = placings->families;
	size_t count = families->shapes->lines.count;
	size_t step_place = 0;
	size_t epoch_place = 0;
	size_t lead_place = 0;
	double step = NAN;
	double epoch = NAN;

	TFEV_TRY(TFEV_RESERVE(placings->earlier_line, count, err));
	for (size_t anchor = 0; anchor < TFEV_ANCHOR_COUNT; anchor++)
		TFEV_TRY(TFEV_RESERVE(placings->places[anchor], count, err));
	for (size_t i = 0; i < count; i++) {
		struct tfev_family *family = tfev_family_of_line(families, i);

		step_place += families->shapes->lines.items[i].follows_gap;
		epoch_place += families->shapes->lines.items[i].follows_gap;
		lead_place += families->shapes->lines.items[i].follows_gap || family == families->lead;
		if (family) {
			follow(families, i, sets_step(family) ? family->step : NULL, &step, &step_place);
			follow(families, i, family->epoch, &epoch, &epoch_place);
			place_by_own_counters(placings, family, i);
		}
		placings->places[TFEV_LAST_STEP].items[i] = step_place;
		placings->places[TFEV_LAST_EPOCH].items[i] = epoch_place;
		placings->places[TFEV_LAST_LINE_OF_LEAD].items[i] = lead_place;
	}
	for (size_t i = count; i-- > 0;) {
		if (sets_step(tfev_family_of_line(families, i)))
			step_place = placings->places[TFEV_LAST_STEP].items[i];
		placings->places[TFEV_NEXT_STEP].items[i] = step_place;
	}
	return TFEV_OK;
}

struct tfev_placing tfev_placing_of(const struct tfev_placings *placings, const struct tfev_family *family,
                                    enum tfev_anchor anchor)
{
	const struct tfev_sampled_line *lines = placings->families->shapes->lines.items;
	const size_t *places = placings->places[anchor].items;
	struct tfev_placing placing = {.places = 1};

	for (size_t line = family->seen.last; line != family->seen.first;
	     line = placings->earlier_line.items[line]) {
		size_t earlier = placings->earlier_line.items[line];
		bool clashes = places[line] == places[earlier] && placings->families->is_news.items[line];

		placing.places += places[line] != places[earlier];
		placing.clashes += clashes;
		placing.clashes_between += clashes && lines[line].shape->layout != lines[earlier].shape->layout;
	}
	return placing;
}

static bool is_in_box(const struct tfev_line_shape *shape)
{
	return shape && (shape->table_line == TFEV_BOX_ROW || shape->table_line == TFEV_BOX_SECTION);
}

bool tfev_step_follows(const struct tfev_placings *placings, const struct tfev_family *family)
{
	const struct tfev_families *families = placings->families;
	const struct tfev_shapes *shapes = families->shapes;
	const struct tfev_family *stepper = families->stepper;

	if (is_in_box(family->shape) && is_in_box(stepper->shape)) {
		for (size_t i = family->seen.first;
		     i < shapes->lines.count && is_in_box(shapes->lines.items[i].shape); i++)
			if (sets_step(tfev_family_of_line(families, i)))
				return true;
		return false;
	}
	if (tfev_family_has_values(stepper) && stepper->step->field->counter != TFEV_EPOCH)
		return false;

	/* A bar is drawn again below each message, and may have been out of date above it. */
	if (stepper->progress)
		return family->seen.first < stepper->seen.last || !tfev_is_near_total(stepper->progress, 0);
	return family->seen.first < stepper->seen.first && family->seen.last < stepper->seen.last;
}

void tfev_placings_free(struct tfev_placings *placings)
{
	for (size_t anchor = 0; anchor < TFEV_ANCHOR_COUNT; anchor++)
		free(placings->places[anchor].items);
	free(placings->earlier_line.items);
}
