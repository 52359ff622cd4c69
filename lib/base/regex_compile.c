/* Parses a regular expression by recursive descent, and makes its steps on the way. */
#include "base/limits.h"
#include "base/regex_program.h"
#include "base/unicode.h"

#define VARIABLE_WIDTH SIZE_MAX

struct parser {
	struct tfev_regex *regex;
	struct tfev_str pattern, rest;
	size_t depth;
	unsigned closed_groups; /* A bit for each group whose ")" has been read. */
};

static enum tfev_status refuse(const struct parser *parser, const char *cause, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_USAGE,
	                 "\"%.*s\" is not a POSIX or Python regular expression that tfev takes: %s",
	                 TFEV_FMT(parser->pattern), cause);
}

static enum tfev_status insert_step(struct parser *parser, size_t at, struct tfev_regex_step step,
                                    struct tfev_error *err)
{
	struct tfev_regex *regex = parser->regex;

	TFEV_TRY(TFEV_APPEND(regex->steps, step, err));
	memmove(&regex->steps.items[at + 1], &regex->steps.items[at],
	        (regex->steps.count - 1 - at) * sizeof step);
	regex->steps.items[at] = step;
	return TFEV_OK;
}

static enum tfev_status add_step(struct parser *parser, struct tfev_regex_step step, struct tfev_error *err)
{
	return TFEV_APPEND(parser->regex->steps, step, err);
}

/* Makes a step jump to the one that will be added next. */
static void aim_at_end(struct parser *parser, size_t at)
{
	parser->regex->steps.items[at].jump = (ptrdiff_t)(parser->regex->steps.count - at);
}

static enum tfev_status add_range(struct parser *parser, uint32_t first, uint32_t last,
                                  struct tfev_error *err)
{
	struct tfev_regex_member range = {.first = first, .last = last};

	return TFEV_APPEND(parser->regex->members, range, err);
}

/* Adds the step for the members from `first` on. */
static enum tfev_status end_set(struct parser *parser, size_t first, bool is_negated, struct tfev_error *err)
{
	return add_step(parser,
	                (struct tfev_regex_step){TFEV_REGEX_SET, .is_negated = is_negated, .index = first,
	                                         .count = parser->regex->members.count - first},
	                err);
}

static enum tfev_status parse_hexadecimal(struct parser *parser, size_t digits, uint32_t *code,
                                          struct tfev_error *err)
{
	for (*code = 0; digits > 0; digits--) {
		char c = tfev_lower((char)(parser->rest.size ? parser->rest.data[0] : ' '));

		if (!tfev_is_digit(c) && (c < 'a' || c > 'f'))
			return refuse(parser, "\\x, \\u and \\U take 2, 4 and 8 hexadecimal digits", err);
		*code = *code * 16 + (uint32_t)(tfev_is_digit(c) ? c - '0' : c - 'a' + 10);
		parser->rest = tfev_str_skip(parser->rest, 1);
	}
	return *code <= 0x10FFFF ? TFEV_OK : refuse(parser, "a character's code is too large", err);
}

/* What follows a backslash, if that stands for a character or a class. */
static enum tfev_status parse_escape(struct parser *parser, struct tfev_regex_member *member,
                                     struct tfev_error *err)
{
	static const char control_letters[] = "abtnvfr"; /* For the codes from 7 on. */

	if (parser->rest.size == 0)
		return refuse(parser, "it ends in a backslash", err);

	char c = parser->rest.data[0];
	char lower = tfev_lower(c);

	member->first = tfev_regex_next_character(&parser->rest);
	if (!tfev_is_letter(c) && !tfev_is_digit(c))
		return TFEV_OK;
	if (c == 'x' || lower == 'u')
		return parse_hexadecimal(parser, c == 'x' ? 2 : c == 'u' ? 4 : 8, &member->first, err);
	if (strchr(control_letters, c)) {
		member->first = 7 + (uint32_t)(strchr(control_letters, c) - control_letters);
		return TFEV_OK;
	}

	member->is_negated = c != lower;
	member->is_in_class = lower == 'd'   ? tfev_unicode_is_digit
	                      : lower == 'w' ? tfev_unicode_is_word
	                      : lower == 's' ? tfev_unicode_is_space
	                                     : NULL;
	return member->is_in_class ? TFEV_OK
	                           : refuse(parser, "a backslash comes before an unknown letter or digit", err);
}

static enum tfev_status parse_member(struct parser *parser, struct tfev_regex_member *member,
                                     struct tfev_error *err)
{
	*member = (struct tfev_regex_member){0};
	if (tfev_str_take(&parser->rest, "\\"))
		TFEV_TRY(parse_escape(parser, member, err));
	else
		member->first = tfev_regex_next_character(&parser->rest);
	member->last = member->first;
	return TFEV_OK;
}

/* From just after "[:". */
static enum tfev_status parse_posix_class(struct parser *parser, struct tfev_error *err)
{
	static const struct {
		const char *name;
		const char *ranges; /* Pairs of a first and a last character. */
	} classes[] = {
		{"alnum:]", "09AZaz"},   {"alpha:]", "AZaz"}, {"blank:]", "\t\t  "}, {"cntrl:]", "\1\37\177\177"},
		{"digit:]", "09"},       {"graph:]", "!~"},   {"lower:]", "az"},     {"print:]", " ~"},
		{"punct:]", "!/:@[`{~"}, {"upper:]", "AZ"},   {"space:]", "\t\r  "}, {"xdigit:]", "09AFaf"},
	};

	for (size_t i = 0; i < TFEV_COUNT(classes); i++) {
		if (!tfev_str_take(&parser->rest, classes[i].name))
			continue;
		for (const char *range = classes[i].ranges; *range; range += 2)
			TFEV_TRY(add_range(parser, (uint8_t)range[0], (uint8_t)range[1], err));
		return TFEV_OK;
	}
	return refuse(parser, "\"[:\" starts no known class", err);
}

static enum tfev_status parse_range(struct parser *parser, struct tfev_error *err)
{
	struct tfev_regex_member member;
	struct tfev_regex_member last;

	TFEV_TRY(parse_member(parser, &member, err));
	if (parser->rest.size > 1 && parser->rest.data[1] != ']' && tfev_str_take(&parser->rest, "-")) {
		TFEV_TRY(parse_member(parser, &last, err));
		if (member.is_in_class || last.is_in_class || last.first < member.first)
			return refuse(parser, "a range must rise from one character to another", err);
		member.last = last.first;
	}
	return TFEV_APPEND(parser->regex->members, member, err);
}

/* Whether text starts as POSIX's [.a.] or [=a=] does, which Python would read as something else. */
static bool is_collating_element(struct tfev_str text)
{
	return text.size >= 5 && (tfev_str_starts(text, "[.") || tfev_str_starts(text, "[=")) &&
	       text.data[3] == text.data[1] && text.data[4] == ']';
}

/* From just after "[". A "]" that comes first is a member. */
static enum tfev_status parse_set(struct parser *parser, struct tfev_error *err)
{
	size_t first = parser->regex->members.count;
	bool is_negated = tfev_str_take(&parser->rest, "^");

	do {
		if (parser->rest.size == 0)
			return refuse(parser, "a [ is never closed", err);
		if (is_collating_element(parser->rest))
			return refuse(parser, "for [.x.] or [=x=], write the character, after a backslash if need be",
			              err);
		TFEV_TRY(tfev_str_take(&parser->rest, "[:") ? parse_posix_class(parser, err)
		                                            : parse_range(parser, err));
	} while (!tfev_str_take(&parser->rest, "]"));
	return end_set(parser, first, is_negated, err);
}

/* Each function with a `width` gives the number of characters that its part matches, or VARIABLE_WIDTH. */
static enum tfev_status parse_alternatives(struct parser *parser, size_t *width, struct tfev_error *err);

static enum tfev_status parse_to_parenthesis(struct parser *parser, size_t *width, struct tfev_error *err)
{
	if (++parser->depth > TFEV_MAX_NESTING)
		return refuse(parser, "it is past the limit of 100 levels of nesting", err);
	TFEV_TRY(parse_alternatives(parser, width, err));
	parser->depth--;
	return tfev_str_take(&parser->rest, ")") ? TFEV_OK : refuse(parser, "a ( is never closed", err);
}

/* From just after "(?". */
static enum tfev_status parse_look(struct parser *parser, struct tfev_error *err)
{
	size_t start = parser->regex->steps.count;
	bool is_behind = tfev_str_take(&parser->rest, "<");
	bool is_negated = tfev_str_take(&parser->rest, "!");
	size_t width;

	if (!is_negated && !tfev_str_take(&parser->rest, "="))
		return refuse(parser, "only :, =, !, <= and <! may follow (?, so there are no flags or names", err);
	TFEV_TRY(add_step(parser, (struct tfev_regex_step){TFEV_REGEX_LOOK, .is_negated = is_negated}, err));
	TFEV_TRY(parse_to_parenthesis(parser, &width, err));
	TFEV_TRY(add_step(parser, (struct tfev_regex_step){.operation = TFEV_REGEX_ACCEPT}, err));
	if (is_behind && width == VARIABLE_WIDTH)
		return refuse(parser, "what (?<= or (?<! looks for must have a fixed length", err);
	parser->regex->steps.items[start].count = is_behind ? width : 0;
	aim_at_end(parser, start);
	return TFEV_OK;
}

/* From just after "(". Nothing can name a group after the ninth, so those need not capture. */
static enum tfev_status parse_group(struct parser *parser, size_t *width, struct tfev_error *err)
{
	*width = 0;
	if (tfev_str_take(&parser->rest, "?:"))
		return parse_to_parenthesis(parser, width, err);
	if (tfev_str_take(&parser->rest, "?"))
		return parse_look(parser, err);
	if (parser->regex->group_count + 1 == TFEV_REGEX_GROUPS)
		return parse_to_parenthesis(parser, width, err);

	size_t group = ++parser->regex->group_count;

	TFEV_TRY(add_step(parser, (struct tfev_regex_step){TFEV_REGEX_SAVE, .index = 2 * group}, err));
	TFEV_TRY(parse_to_parenthesis(parser, width, err));
	parser->closed_groups |= 1U << group;
	return add_step(parser, (struct tfev_regex_step){TFEV_REGEX_SAVE, .index = 2 * group + 1}, err);
}

static enum tfev_status parse_reference(struct parser *parser, struct tfev_error *err)
{
	size_t group = (size_t)(parser->rest.data[1] - '0');

	parser->rest = tfev_str_skip(parser->rest, 2);
	if (!(parser->closed_groups >> group & 1) || (parser->rest.size && tfev_is_digit(parser->rest.data[0])))
		return refuse(parser, "a backslash and digits must name an earlier group, from 1 to 9", err);
	return add_step(parser, (struct tfev_regex_step){TFEV_REGEX_REFERENCE, .index = group}, err);
}

/* What a repeat can follow. */
static enum tfev_status parse_atom(struct parser *parser, size_t *width, struct tfev_error *err)
{
	struct tfev_str *rest = &parser->rest;
	size_t first = parser->regex->members.count;
	struct tfev_regex_member member = {.first = '\n', .last = '\n'};

	*width = 1;
	if (tfev_str_take(rest, "("))
		return parse_group(parser, width, err);
	if (tfev_str_take(rest, "["))
		return parse_set(parser, err);
	if (tfev_str_starts(*rest, "\\<") || tfev_str_starts(*rest, "\\>"))
		return refuse(parser, "for \\< or \\>, write \\b, or else the character without a backslash", err);
	if (rest->size > 1 && rest->data[0] == '\\' && tfev_is_digit(rest->data[1])) {
		*width = VARIABLE_WIDTH;
		return parse_reference(parser, err);
	}

	bool is_dot = tfev_str_take(rest, ".");

	if (!is_dot)
		TFEV_TRY(parse_member(parser, &member, err));
	TFEV_TRY(TFEV_APPEND(parser->regex->members, member, err));
	return end_set(parser, first, is_dot, err);
}

static bool take_anchor(struct tfev_str *rest, struct tfev_regex_step *step)
{
	static const struct {
		const char *text;
		enum tfev_regex_operation operation;
		bool is_negated;
	} anchors[] = {
		{"^", TFEV_REGEX_START, false},      {"\\A", TFEV_REGEX_START, false},
		{"$", TFEV_REGEX_LINE_END, false},   {"\\Z", TFEV_REGEX_END, false},
		{"\\b", TFEV_REGEX_BOUNDARY, false}, {"\\B", TFEV_REGEX_BOUNDARY, true},
	};

	for (size_t i = 0; i < TFEV_COUNT(anchors); i++) {
		if (tfev_str_take(rest, anchors[i].text)) {
			*step = (struct tfev_regex_step){anchors[i].operation, .is_negated = anchors[i].is_negated};
			return true;
		}
	}
	return false;
}

/* A number that is too large stays just above the limit. */
static size_t take_bound(struct tfev_str *rest, size_t if_absent)
{
	size_t size = 0;
	size_t bound = 0;

	for (; size < rest->size && tfev_is_digit(rest->data[size]); size++)
		bound = TFEV_MIN(bound * 10 + (size_t)(rest->data[size] - '0'), TFEV_MAX_REGEX_ROUNDS + 1);
	*rest = tfev_str_skip(*rest, size);
	return size ? bound : if_absent;
}

/* A "{" that starts no {M}, {M,N}, {M,} or {,N} is an ordinary character. */
static bool take_repeat(struct tfev_str *rest, struct tfev_regex_step *loop)
{
	struct tfev_str after = *rest;

	*loop = (struct tfev_regex_step){TFEV_REGEX_LOOP, .most = TFEV_REGEX_UNBOUNDED};
	if (tfev_str_take(&after, "+")) {
		loop->least = 1;
	} else if (tfev_str_take(&after, "?")) {
		loop->most = 1;
	} else if (!tfev_str_take(&after, "*")) {
		if (tfev_str_starts(after, "{}") || !tfev_str_take(&after, "{"))
			return false;
		loop->least = take_bound(&after, 0);
		loop->most = tfev_str_take(&after, ",") ? take_bound(&after, TFEV_REGEX_UNBOUNDED) : loop->least;
		if (!tfev_str_take(&after, "}"))
			return false;
	}
	loop->is_lazy = tfev_str_take(&after, "?");
	*rest = after;
	return true;
}

/* Puts a loop around the steps from `start` on. */
static enum tfev_status add_loop(struct parser *parser, size_t start, struct tfev_regex_step loop,
                                 struct tfev_error *err)
{
	if (loop.least > loop.most)
		return refuse(parser, "in {M,N}, M is above N", err);
	if (loop.least > TFEV_MAX_REGEX_ROUNDS || loop.most == TFEV_MAX_REGEX_ROUNDS + 1)
		return refuse(parser, "a repeat is past the limit of 65535", err);

	loop.index = parser->regex->loop_count++;
	TFEV_TRY(insert_step(parser, start, (struct tfev_regex_step){TFEV_REGEX_LOOP_START, .index = loop.index},
	                     err));
	TFEV_TRY(insert_step(parser, start + 1, loop, err));
	TFEV_TRY(insert_step(parser, start + 2,
	                     (struct tfev_regex_step){TFEV_REGEX_LOOP_AGAIN, .index = loop.index}, err));

	ptrdiff_t back = (ptrdiff_t)(start + 1) - (ptrdiff_t)parser->regex->steps.count;

	TFEV_TRY(add_step(parser, (struct tfev_regex_step){TFEV_REGEX_JUMP, .jump = back}, err));
	aim_at_end(parser, start + 1);
	return TFEV_OK;
}

/* An anchor, or an atom and its repeat. */
static enum tfev_status parse_piece(struct parser *parser, size_t *width, struct tfev_error *err)
{
	size_t start = parser->regex->steps.count;
	struct tfev_regex_step step;

	*width = 0;
	if (take_repeat(&parser->rest, &step))
		return refuse(parser,
		              tfev_str_starts(parser->pattern, "*")
		                  ? "for any text, write .* and not *"
		                  : "a repeat follows another repeat, or nothing to repeat",
		              err);
	if (take_anchor(&parser->rest, &step))
		return add_step(parser, step, err);

	TFEV_TRY(parse_atom(parser, width, err));
	if (!take_repeat(&parser->rest, &step))
		return TFEV_OK;
	if (step.least != step.most || *width == VARIABLE_WIDTH ||
	    __builtin_mul_overflow(*width, step.least, width))
		*width = VARIABLE_WIDTH;
	return add_loop(parser, start, step, err);
}

static enum tfev_status parse_sequence(struct parser *parser, size_t *width, struct tfev_error *err)
{
	*width = 0;
	while (parser->rest.size && parser->rest.data[0] != '|' && parser->rest.data[0] != ')') {
		size_t piece_width;

		TFEV_TRY(parse_piece(parser, &piece_width, err));
		if (__builtin_add_overflow(*width, piece_width, width))
			*width = VARIABLE_WIDTH;
	}
	return TFEV_OK;
}

/* a|b|c is built as (a|b)|c. */
static enum tfev_status parse_alternatives(struct parser *parser, size_t *width, struct tfev_error *err)
{
	size_t start = parser->regex->steps.count;

	TFEV_TRY(parse_sequence(parser, width, err));
	while (tfev_str_take(&parser->rest, "|")) {
		size_t jump = parser->regex->steps.count + 1;
		size_t other_width;

		TFEV_TRY(insert_step(parser, start, (struct tfev_regex_step){.operation = TFEV_REGEX_CHOICE}, err));
		TFEV_TRY(add_step(parser, (struct tfev_regex_step){.operation = TFEV_REGEX_JUMP}, err));
		aim_at_end(parser, start);
		TFEV_TRY(parse_sequence(parser, &other_width, err));
		aim_at_end(parser, jump);
		if (other_width != *width)
			*width = VARIABLE_WIDTH;
	}
	return TFEV_OK;
}

static enum tfev_status parse_pattern(struct parser *parser, struct tfev_error *err)
{
	size_t width;

	TFEV_TRY(parse_alternatives(parser, &width, err));
	if (parser->rest.size)
		return refuse(parser, "a ) has no ( before it", err);
	return add_step(parser, (struct tfev_regex_step){.operation = TFEV_REGEX_ACCEPT}, err);
}

enum tfev_status tfev_regex_compile(struct tfev_regex *regex, struct tfev_str pattern, struct tfev_error *err)
{
	struct parser parser = {.regex = regex, .pattern = pattern, .rest = pattern};

	*regex = (struct tfev_regex){.most_steps = TFEV_MAX_REGEX_STEPS};

	enum tfev_status status = parse_pattern(&parser, err);

	if (status != TFEV_OK)
		tfev_regex_free(regex);
	return status;
}

void tfev_regex_free(struct tfev_regex *regex)
{
	free(regex->steps.items);
	free(regex->members.items);
	*regex = (struct tfev_regex){0};
}
