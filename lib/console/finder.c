#include "console/finder.h"

#include "base/limits.h"
#include "console/bare_numbers.h"
#include "console/choose.h"
#include "console/counters.h"
#include "console/doubt.h"
#include "console/spell.h"
#include "console/stepper.h"
#include "console/tags.h"

#define FEWEST_OTHER_LINES 4 /* Around a table, for the text to be a printed log. */

void tfev_finder_init(struct tfev_finder *finder, const struct tfev_table_options *options,
                      struct tfev_buf *decisions)
{
	*finder = (struct tfev_finder){.decisions = decisions,
	                               .families = {.options = options, .shapes = &finder->shapes},
	                               .placings.families = &finder->families};
}

static enum tfev_status measure(struct tfev_finder *finder, struct tfev_error *err)
{
	TFEV_TRY(tfev_families_gather(&finder->families, err));
	tfev_choose_counters(&finder->families);
	tfev_choose_stepper(&finder->families);
	return tfev_placings_update(&finder->placings, err);
}

/* The section that the shape's pattern must name, since the same layout means something else elsewhere. */
static struct tfev_str needed_section(const struct tfev_line_shape *shape)
{
	bool is_needed =
		tfev_shape_is_row(shape) ? shape->layout->table_sections > 1 : shape->family->is_under_heading;

	return is_needed && shape->family->is_read ? shape->section : TFEV_STR("");
}

/* What holds for all the patterns of one decision. */
struct needs {
	bool table_headings, phase_headings, decimal_comma;
};

static struct needs find_needs(const struct tfev_shapes *shapes)
{
	struct needs needs = {0};

	for (size_t i = 0; i < shapes->all.count; i++) {
		const struct tfev_line_shape *shape = tfev_shape_at(shapes, i);

		if (needed_section(shape).size)
			*(tfev_shape_is_row(shape) ? &needs.table_headings : &needs.phase_headings) = true;
		needs.decimal_comma |= shape->family->is_read && shape->has_decimal_comma;
	}
	return needs;
}

static bool has_used_field(const struct tfev_line_shape *shape)
{
	for (size_t i = 0; i < shape->form.fields.count && shape->family->is_read; i++)
		if (shape->quantities[i]->use > TFEV_PART_IGNORED)
			return true;
	return false;
}

static enum tfev_status add_pattern(struct tfev_finder *finder, struct tfev_line_shape *shape,
                                    struct needs needs, struct tfev_error *err)
{
	const struct tfev_table_options *options = finder->families.options;
	struct tfev_spelling spelling = {
		.flags = needs.decimal_comma && options->decimal == TFEV_DECIMAL_UNKNOWN ? TFEV_COMMA_IS_MARK : 0,
		.is_heading =
			shape->heading.size && (shape->heads_table ? needs.table_headings : needs.phase_headings),
		.takes_stamp =
			!options->time_is_given && !(options->time_column && !tfev_names_column(options->time_column)),
		.under = needed_section(shape),
	};

	if (!has_used_field(shape) && !spelling.is_heading)
		return TFEV_OK;

	/* A heading may still turn out to have a counter, or a line with a counter to be a heading. */
	if (shape->has_pattern && !shape->heading.size)
		return TFEV_OK;
	shape->has_pattern = true;
	shape->family->is_settled = shape->family->is_read;
	finder->text.size = 0;
	TFEV_TRY(tfev_tokenize(&finder->tokens, shape->example, err));
	tfev_spell_shape(&finder->text, shape, &finder->tokens, spelling);
	TFEV_TRY(tfev_buf_status(&finder->text, err));
	if (tfev_map_find(&finder->pattern_texts, tfev_buf_str(&finder->text)))
		return TFEV_OK;
	finder->has_too_many_patterns = finder->patterns.count == TFEV_MAX_PATTERNS;
	if (finder->has_too_many_patterns)
		return TFEV_OK;
	if (!tfev_map_put(&finder->pattern_texts, tfev_buf_str(&finder->text), 1))
		return tfev_no_memory(err);
	return tfev_patterns_add(&finder->patterns, tfev_buf_str(&finder->text), err);
}

/* The commonest come first, so that most lines meet their pattern at once. */
static int compare_by_lines(const void *a, const void *b)
{
	const struct tfev_line_shape *first = *(struct tfev_line_shape *const *)a;
	const struct tfev_line_shape *second = *(struct tfev_line_shape *const *)b;

	if (first->lines != second->lines)
		return first->lines > second->lines ? -1 : 1;
	return first->index < second->index ? -1 : 1;
}

static enum tfev_status add_patterns(struct tfev_finder *finder, struct tfev_error *err)
{
	size_t count = finder->shapes.all.count;
	struct tfev_line_shape **sorted = tfev_calloc(count, sizeof(void *));
	struct needs needs = find_needs(&finder->shapes);
	enum tfev_status status = TFEV_OK;

	if (!sorted)
		return tfev_no_memory(err);
	for (size_t i = 0; i < count; i++)
		sorted[i] = tfev_shape_at(&finder->shapes, i);
	tfev_sort(sorted, count, sizeof(void *), compare_by_lines);
	for (size_t i = 0; i < count && status == TFEV_OK; i++)
		status = add_pattern(finder, sorted[i], needs, err);
	free(sorted);
	return status;
}

static enum tfev_status decide(struct tfev_finder *finder, bool log_has_ended, struct tfev_error *err)
{
	bool has_named = false;

	finder->families.is_final = log_has_ended;
	TFEV_TRY(measure(finder, err));
	if (log_has_ended)
		TFEV_TRY(tfev_name_bare_numbers(&finder->families, &has_named, err));
	if (tfev_part_clashing_shapes(&finder->placings) || has_named)
		TFEV_TRY(measure(finder, err));
	tfev_choose_families(&finder->placings);
	TFEV_TRY(tfev_choose_tags(&finder->families, &finder->tags, err));
	return add_patterns(finder, err);
}

static uint64_t fingerprint_of_decision(const struct tfev_finder *finder, bool log_has_ended)
{
	return finder->sample_hash + log_has_ended;
}

static bool was_decided_before(const struct tfev_finder *finder, bool log_has_ended)
{
	for (size_t at = 0; finder->decisions && at + sizeof(uint64_t) <= finder->decisions->size;
	     at += sizeof(uint64_t))
		if (tfev_load64(finder->decisions->data + at) == fingerprint_of_decision(finder, log_has_ended))
			return true;
	return false;
}

static enum tfev_status repeat_decision(struct tfev_finder *finder, bool log_has_ended,
                                        struct tfev_error *err)
{
	return finder->has_news && was_decided_before(finder, log_has_ended) ? decide(finder, log_has_ended, err)
	                                                                     : TFEV_OK;
}

static enum tfev_status keep_line(void *context, struct tfev_str line, bool follows_gap,
                                  struct tfev_error *err)
{
	struct tfev_finder *finder = context;

	if (finder->decisions) {
		TFEV_TRY(repeat_decision(finder, false, err));
		TFEV_TRY(repeat_decision(finder, true, err));
		finder->sample_hash = tfev_hash(line, finder->sample_hash);
	}
	finder->has_news = true;
	return tfev_shapes_add(&finder->shapes, line, follows_gap, err);
}

enum tfev_status tfev_finder_add(struct tfev_finder *finder, const struct tfev_line_list *lines,
                                 struct tfev_error *err)
{
	for (size_t i = 0; i < lines->count; i++)
		TFEV_TRY(tfev_line_sample_add(&finder->sample, lines->items[i], keep_line, finder, err));
	return TFEV_OK;
}

enum tfev_status tfev_finder_decide(struct tfev_finder *finder, bool log_has_ended, struct tfev_error *err)
{
	if (log_has_ended)
		TFEV_TRY(repeat_decision(finder, false, err));

	size_t patterns_before = finder->patterns.count;

	finder->has_news = false;
	TFEV_TRY(decide(finder, log_has_ended, err));
	if (finder->decisions && finder->patterns.count > patterns_before &&
	    !was_decided_before(finder, log_has_ended))
		tfev_buf_little_endian(finder->decisions, fingerprint_of_decision(finder, log_has_ended),
		                       sizeof(uint64_t));
	return TFEV_OK;
}

/* In a row of a table, at most the first number has a word before it. */
static bool names_most_numbers(const struct tfev_line_shape *shape)
{
	size_t named = 0;
	size_t unnamed = 0;

	for (size_t i = 0; i < shape->form.fields.count; i++) {
		const struct tfev_line_field *field = &shape->form.fields.items[i];

		named += field->naming != TFEV_UNNAMED;
		unnamed +=
			!field->naming && field->kind == TFEV_FIELD_NUMBER && !field->is_leading && !field->has_total;
	}
	return !tfev_shape_is_row(shape) && named > unnamed;
}

/* The first rows of a table below a banner, whose meaning is still in doubt. */
static bool awaits_rows(const struct tfev_finder *finder)
{
	const struct tfev_family *lead = finder->families.lead;

	return lead && finder->tags.count == 0 && tfev_awaits_lead(&finder->families) &&
	       lead->seen.first > FEWEST_OTHER_LINES;
}

bool tfev_finder_found_banner(const struct tfev_finder *finder)
{
	if (awaits_rows(finder))
		return true;
	for (size_t i = 0; i < finder->shapes.all.count; i++) {
		const struct tfev_line_shape *shape = tfev_shape_at(&finder->shapes, i);

		bool is_under_header = tfev_shape_is_row(shape) && shape->table_line != TFEV_BOX_ROW;

		if (is_under_header || (shape->lines > 2 && !shape->family->step))
			return false;
	}
	return true;
}

/* A solver's first row has no step size yet. The reader of tables could not tell which cells are empty. */
static bool starts_with_short_row(const struct tfev_family *lead)
{
	return lead->shape->table_line == TFEV_FIRST_ROW &&
	       lead->shape->form.fields.count < lead->quantities.count;
}

bool tfev_finder_found_log(const struct tfev_finder *finder)
{
	const struct tfev_family *lead = finder->families.lead;
	size_t rows = 0;
	size_t other_lines = 0;

	if (finder->tags.count == 0)
		return false;
	if (lead->is_bare)
		return tfev_stands_among_messages(&finder->shapes, lead);
	if (lead->shape->table_line == TFEV_BOX_ROW)
		return lead->seen.lines > 1;
	for (size_t i = 0; i < finder->shapes.all.count; i++) {
		const struct tfev_line_shape *shape = tfev_shape_at(&finder->shapes, i);

		*(tfev_shape_is_row(shape) || shape->heads_table ? &rows : &other_lines) += shape->lines;
	}
	if (!tfev_family_names(lead, tfev_names_score))
		return lead->shape->form.has_bar || (names_most_numbers(lead->shape) && rows <= lead->seen.lines);
	return !tfev_shape_is_row(lead->shape) || lead->shape->form.has_bar ||
	       other_lines >= FEWEST_OTHER_LINES || (other_lines && starts_with_short_row(lead));
}

void tfev_finder_free(struct tfev_finder *finder)
{
	tfev_patterns_free(&finder->patterns);
	tfev_line_sample_free(&finder->sample);
	tfev_placings_free(&finder->placings);
	tfev_families_free(&finder->families);
	tfev_shapes_free(&finder->shapes);
	tfev_map_free(&finder->tags);
	tfev_map_free(&finder->pattern_texts);
	tfev_buf_free(&finder->text);
	free(finder->tokens.items);
}
