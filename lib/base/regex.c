/* Runs a compiled regular expression by backtracking, and expands replacements. */
#include "base/regex_program.h"
#include "base/unicode.h"

#define MOST_TRAIL 4000000 /* Bounds the memory, as most_steps does the time. */
#define UNSET SIZE_MAX
#define GROUP_REGISTERS ((size_t)2 * TFEV_REGEX_GROUPS)

struct character {
	uint32_t code;
	const char *bytes;
};

/* Where a match stands: the index of the next step, and that of the next character. */
struct cursor {
	size_t step, position;
};

/* A way back: a register and the value that it had, or, without a register, a choice not yet tried. */
struct trail_entry {
	size_t *changed;
	size_t old_value;
	struct cursor choice;
};

struct matcher {
	const struct tfev_regex *regex;
	struct tfev_str text;
	bool must_reach_end;

	struct character *characters; /* One more than `length`, whose bytes are the end of the text. */
	size_t length;

	/* Each group's start and end; then each loop's rounds, and where its last one began. */
	size_t *registers;
	TFEV_VEC(struct trail_entry) trail;
	uint64_t steps_taken; /* Each comparison within a step counts too, so that this follows the time. */
};

/* The trail has room: see make_room. */
static void set_register(struct matcher *matcher, size_t *changed, size_t value)
{
	matcher->trail.items[matcher->trail.count++] = (struct trail_entry){changed, .old_value = *changed};
	*changed = value;
}

static void leave_choice(struct matcher *matcher, size_t step, size_t position)
{
	matcher->trail.items[matcher->trail.count++] = (struct trail_entry){.choice = {step, position}};
}

/* Undoes the trail as far as its last choice. Returns false if it has none above `base`. */
static bool backtrack(struct matcher *matcher, size_t base, struct cursor *cursor)
{
	while (matcher->trail.count > base) {
		struct trail_entry entry = matcher->trail.items[--matcher->trail.count];

		if (!entry.changed) {
			*cursor = entry.choice;
			return true;
		}
		*entry.changed = entry.old_value;
	}
	return false;
}

static bool is_in_set(struct matcher *matcher, const struct tfev_regex_step *set, uint32_t code)
{
	for (size_t i = 0; i < set->count; i++, matcher->steps_taken++) {
		const struct tfev_regex_member *member = &matcher->regex->members.items[set->index + i];

		if (member->is_in_class ? member->is_in_class(code) != member->is_negated
		                        : code >= member->first && code <= member->last)
			return !set->is_negated;
	}
	return set->is_negated;
}

/* The position before the first wraps round, and so is outside too. */
static bool is_word_at(const struct matcher *matcher, size_t position)
{
	return position < matcher->length && tfev_unicode_is_word(matcher->characters[position].code);
}

static bool take_group_again(struct matcher *matcher, size_t group, size_t *position)
{
	size_t end = matcher->registers[2 * group + 1];

	if (end == UNSET)
		return false;
	for (size_t i = matcher->registers[2 * group]; i < end; i++, ++*position, matcher->steps_taken++)
		if (*position == matcher->length ||
		    matcher->characters[*position].code != matcher->characters[i].code)
			return false;
	return true;
}

static size_t *loop_registers(const struct matcher *matcher, const struct tfev_regex_step *step)
{
	return &matcher->registers[GROUP_REGISTERS + 2 * step->index];
}

/* As in Python, a loop ends after an optional round that matched nothing. The cursor is at LOOP_AGAIN. */
static void choose_round(struct matcher *matcher, const struct tfev_regex_step *loop, size_t after_loop,
                         struct cursor *cursor)
{
	size_t *rounds = loop_registers(matcher, loop);
	size_t last_start = rounds[1];

	if (*rounds < loop->least) {
		set_register(matcher, rounds, *rounds + 1);
		cursor->step++;
	} else if (*rounds == loop->most || cursor->position == last_start) {
		cursor->step = after_loop;
	} else if (loop->is_lazy) {
		leave_choice(matcher, cursor->step, cursor->position);
		cursor->step = after_loop;
	} else {
		leave_choice(matcher, after_loop, cursor->position);
	}
}

/* Takes any step but LOOK and ACCEPT. Returns false if the text does not fit it. */
static bool take_step(struct matcher *matcher, const struct tfev_regex_step *step, struct cursor *cursor)
{
	size_t position = cursor->position;
	size_t target = cursor->step++ + (size_t)step->jump;

	switch (step->operation) {
	case TFEV_REGEX_SET:
		return cursor->position++ < matcher->length &&
		       is_in_set(matcher, step, matcher->characters[position].code);
	case TFEV_REGEX_START:
		return position == 0;
	case TFEV_REGEX_END:
		return position == matcher->length;
	case TFEV_REGEX_LINE_END:
		return position == matcher->length ||
		       (position + 1 == matcher->length && matcher->characters[position].code == '\n');
	case TFEV_REGEX_BOUNDARY:
		return (is_word_at(matcher, position - 1) != is_word_at(matcher, position)) != step->is_negated;
	case TFEV_REGEX_REFERENCE:
		return take_group_again(matcher, step->index, &cursor->position);
	case TFEV_REGEX_SAVE:
		set_register(matcher, &matcher->registers[step->index], position);
		return true;
	case TFEV_REGEX_CHOICE:
		leave_choice(matcher, target, position);
		return true;
	case TFEV_REGEX_LOOP_START:
		set_register(matcher, loop_registers(matcher, step), 0);
		set_register(matcher, loop_registers(matcher, step) + 1, UNSET);
		return true;
	case TFEV_REGEX_LOOP:
		choose_round(matcher, step, target, cursor);
		return true;
	case TFEV_REGEX_LOOP_AGAIN:
		set_register(matcher, loop_registers(matcher, step), *loop_registers(matcher, step) + 1);
		set_register(matcher, loop_registers(matcher, step) + 1, position);
		return true;
	default:
		cursor->step = target;
		return true;
	}
}

/* Before each step, which adds at most two entries to the trail. */
static enum tfev_status make_room(struct matcher *matcher, struct tfev_error *err)
{
	if (++matcher->steps_taken > matcher->regex->most_steps || matcher->trail.count > MOST_TRAIL)
		return tfev_fail(
			err, TFEV_INVALID,
			"the regular expression has too many ways to try on \"%.*s\"; avoid a repeat within a repeat",
			TFEV_FMT(matcher->text));
	return TFEV_RESERVE(matcher->trail, matcher->trail.count + 2, err);
}

static enum tfev_status run(struct matcher *matcher, struct cursor *cursor, bool *fits,
                            struct tfev_error *err);

/* What a look captured stays, but its choices are not tried again. */
static enum tfev_status look(struct matcher *matcher, const struct tfev_regex_step *step,
                             struct cursor *cursor, bool *fits, struct tfev_error *err)
{
	struct cursor inner = {cursor->step + 1, cursor->position - step->count};
	size_t kept = matcher->trail.count;
	bool is_found = false;

	if (step->count <= cursor->position)
		TFEV_TRY(run(matcher, &inner, &is_found, err));
	matcher->steps_taken += matcher->trail.count - kept;
	for (size_t i = kept; i < matcher->trail.count; i++)
		if (matcher->trail.items[i].changed)
			matcher->trail.items[kept++] = matcher->trail.items[i];
	matcher->trail.count = kept;
	cursor->step += (size_t)step->jump;
	*fits = is_found != step->is_negated;
	return TFEV_OK;
}

/* Goes on until an ACCEPT. If there is no way to one, the registers end as they began. */
static enum tfev_status run(struct matcher *matcher, struct cursor *cursor, bool *fits,
                            struct tfev_error *err)
{
	size_t base = matcher->trail.count;

	do {
		const struct tfev_regex_step *step = &matcher->regex->steps.items[cursor->step];

		TFEV_TRY(make_room(matcher, err));
		if (step->operation == TFEV_REGEX_ACCEPT) {
			*fits = !matcher->must_reach_end || cursor->step + 1 < matcher->regex->steps.count ||
			        cursor->position == matcher->length;
			if (*fits)
				return TFEV_OK;
		} else if (step->operation == TFEV_REGEX_LOOK) {
			TFEV_TRY(look(matcher, step, cursor, fits, err));
		} else {
			*fits = take_step(matcher, step, cursor);
		}
	} while (*fits || backtrack(matcher, base, cursor));
	return TFEV_OK;
}

static enum tfev_status prepare(struct matcher *matcher, struct tfev_error *err)
{
	struct tfev_str rest = matcher->text;

	matcher->characters = tfev_calloc(rest.size + 1, sizeof *matcher->characters);
	matcher->registers =
		tfev_calloc(GROUP_REGISTERS + 2 * matcher->regex->loop_count, sizeof *matcher->registers);
	if (!matcher->characters || !matcher->registers)
		return tfev_no_memory(err);

	for (; rest.size; matcher->length++) {
		matcher->characters[matcher->length].bytes = rest.data;
		matcher->characters[matcher->length].code = tfev_regex_next_character(&rest);
	}
	matcher->characters[matcher->length].bytes = matcher->text.data + matcher->text.size;
	for (size_t i = 0; i < GROUP_REGISTERS; i++)
		matcher->registers[i] = UNSET;
	return TFEV_OK;
}

static enum tfev_status find_groups(struct matcher *matcher, struct tfev_str groups[TFEV_REGEX_GROUPS],
                                    struct tfev_error *err)
{
	size_t last_start = matcher->must_reach_end ? 0 : matcher->length;
	size_t *registers = matcher->registers;
	bool fits = false;

	for (size_t start = 0; !fits && start <= last_start; start++) {
		struct cursor cursor = {0, start};

		TFEV_TRY(run(matcher, &cursor, &fits, err));
		registers[0] = start;
		registers[1] = cursor.position;
	}
	for (size_t i = 0; fits && i < TFEV_REGEX_GROUPS; i++)
		if (registers[2 * i + 1] != UNSET)
			groups[i] = tfev_str_between(matcher->characters[registers[2 * i]].bytes,
			                             matcher->characters[registers[2 * i + 1]].bytes);
	return TFEV_OK;
}

static enum tfev_status match(struct matcher matcher, struct tfev_str groups[TFEV_REGEX_GROUPS],
                              struct tfev_error *err)
{
	enum tfev_status status = prepare(&matcher, err);

	memset(groups, 0, TFEV_REGEX_GROUPS * sizeof *groups);
	if (status == TFEV_OK)
		status = find_groups(&matcher, groups, err);
	free(matcher.characters);
	free(matcher.registers);
	free(matcher.trail.items);
	return status;
}

enum tfev_status tfev_regex_search(const struct tfev_regex *regex, struct tfev_str text,
                                   struct tfev_str groups[TFEV_REGEX_GROUPS], struct tfev_error *err)
{
	return match((struct matcher){.regex = regex, .text = text}, groups, err);
}

enum tfev_status tfev_regex_match_whole(const struct tfev_regex *regex, struct tfev_str text,
                                        struct tfev_str groups[TFEV_REGEX_GROUPS], struct tfev_error *err)
{
	return match((struct matcher){.regex = regex, .text = text, .must_reach_end = true}, groups, err);
}

/* Removes \1, $1 or \g<1> from the start of a replacement. */
static bool take_group_number(struct tfev_str *rest, size_t *group)
{
	struct tfev_str after = *rest;
	bool is_bracketed = tfev_str_take(&after, "\\g<");

	if (!(is_bracketed || tfev_str_take(&after, "\\") || tfev_str_take(&after, "$")) || after.size == 0 ||
	    !tfev_is_digit(after.data[0]))
		return false;
	*group = (size_t)(after.data[0] - '0');
	after = tfev_str_skip(after, 1);
	if (is_bracketed && !tfev_str_take(&after, ">"))
		return false;
	*rest = after;
	return true;
}

/* Removes one byte, and any backslash that quotes it. */
static char take_literal(struct tfev_str *rest)
{
	size_t at = rest->size > 1 && rest->data[0] == '\\';
	char byte = rest->data[at];

	*rest = tfev_str_skip(*rest, at + 1);
	return byte;
}

enum tfev_status tfev_regex_check_replacement(const struct tfev_regex *regex, struct tfev_str replacement,
                                              struct tfev_error *err)
{
	for (struct tfev_str rest = replacement; rest.size;) {
		bool is_quoted = rest.data[0] == '\\';
		size_t group = 0;

		if (!take_group_number(&rest, &group) && tfev_is_letter(take_literal(&rest)) && is_quoted)
			return tfev_fail(
				err, TFEV_USAGE,
				"\"%.*s\": a replacement takes no backslash before a letter, except in \\g<0> to \\g<9>",
				TFEV_FMT(replacement));
		if (group > regex->group_count)
			return tfev_fail(err, TFEV_USAGE, "\"%.*s\": the regular expression has no group %zu",
			                 TFEV_FMT(replacement), group);
	}
	return TFEV_OK;
}

void tfev_regex_expand(struct tfev_buf *out, struct tfev_str replacement,
                       const struct tfev_str groups[TFEV_REGEX_GROUPS])
{
	size_t group;

	while (replacement.size) {
		if (take_group_number(&replacement, &group))
			tfev_buf_add(out, groups[group]);
		else
			tfev_buf_byte(out, take_literal(&replacement));
	}
}
