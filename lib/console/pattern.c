#include "console/pattern.h"

#include "base/limits.h"
#include "console/screen.h"
#include "format/text.h"

/* What stands between the braces, for each kind of part that has a fixed name. */
static const char *const part_names[] = {
	[TFEV_PART_ANYTHING] = "",          [TFEV_PART_FILLER] = "*",     [TFEV_PART_IGNORED] = "#",
	[TFEV_PART_STEP] = "step",          [TFEV_PART_EPOCH] = ":epoch", [TFEV_PART_BATCH] = ":batch",
	[TFEV_PART_PROGRESS] = ":progress", [TFEV_PART_TIME] = "time",    [TFEV_PART_RUN] = "run",
	[TFEV_PART_TOTAL] = ":total",
};

/* In the order of the bits of enum tfev_pattern_flag. */
static const char *const flag_names[] = {":line", ":by-epoch", ":count", ":next",  ":once",
                                         ":last", ":comma",    ":lead",  ":follow"};

/* TFEV_PART_VALUE if the name is not a fixed one. */
static enum tfev_part_kind kind_named(struct tfev_str name)
{
	for (size_t kind = 0; kind < TFEV_COUNT(part_names); kind++)
		if (part_names[kind] && tfev_str_is(name, part_names[kind]))
			return (enum tfev_part_kind)kind;
	return TFEV_PART_VALUE;
}

static enum tfev_status refuse(const struct tfev_pattern *pattern, const char *at, const char *cause,
                               struct tfev_error *err)
{
	return tfev_fail(err, TFEV_USAGE, "pattern \"%.*s\", column %zu: %s", TFEV_FMT(pattern->text),
	                 (size_t)(at - pattern->text.data) + 1, cause);
}

static void add_part(struct tfev_pattern *pattern, enum tfev_part_kind kind, struct tfev_str text)
{
	pattern->parts[pattern->part_count++] = (struct tfev_part){kind, text};
	pattern->field_count += kind >= TFEV_PART_VALUE;
	pattern->kinds |= 1U << kind;
}

static bool take_setting(struct tfev_pattern *pattern, struct tfev_str name)
{
	for (size_t bit = 0; bit < TFEV_COUNT(flag_names); bit++) {
		if (tfev_str_is(name, flag_names[bit])) {
			pattern->flags |= 1U << bit;
			return true;
		}
	}
	if (tfev_str_take(&name, ":heading "))
		pattern->heading = name;
	else if (tfev_str_take(&name, ":under "))
		pattern->under = name;
	else
		return false;
	return true;
}

static enum tfev_status add_braces(struct tfev_pattern *pattern, struct tfev_str name, struct tfev_error *err)
{
	enum tfev_part_kind kind = kind_named(name);
	struct tfev_str tag = kind == TFEV_PART_VALUE ? name : (struct tfev_str){0};

	if (take_setting(pattern, name))
		return TFEV_OK;
	if (tfev_str_take(&tag, ":epoch "))
		kind = TFEV_PART_EPOCH;
	else if (tfev_str_starts(tag, ":"))
		return refuse(pattern, name.data, "no such setting; tfev-patterns(7) lists them", err);
	else if (tfev_str_take(&tag, "=") && tag.size == 0)
		return refuse(pattern, name.data, "a tag must follow the \"=\"", err);
	if (kind > TFEV_PART_VALUE && tfev_pattern_has(pattern, kind))
		return refuse(pattern, name.data, "a pattern can have this field only once", err);
	add_part(pattern, kind, tag);
	return TFEV_OK;
}

static enum tfev_status take_part(struct tfev_pattern *pattern, struct tfev_str *rest, struct tfev_error *err)
{
	const char *start = rest->data;
	const char *end = start + rest->size;
	const char *at = tfev_skip_blanks(start, end);

	if (at > start) {
		add_part(pattern, TFEV_PART_BLANKS, (struct tfev_str){0});
	} else if (tfev_str_starts(*rest, "{{") || *at == '}') {
		add_part(pattern, TFEV_PART_TEXT, (struct tfev_str){start, 1});
		at += rest->size > 1 && at[1] == at[0] ? 2 : 1;
	} else if (*at == '{') {
		at = memchr(start, '}', rest->size);
		if (!at || memchr(start + 1, '{', (size_t)(at - start) - 1))
			return refuse(pattern, start, "this brace is never closed; write {{ for a brace in the line",
			              err);
		TFEV_TRY(add_braces(pattern, tfev_str_trim(tfev_str_between(start + 1, at++)), err));
	} else {
		while (at < end && !tfev_is_blank(*at) && *at != '{' && *at != '}')
			at++;
		add_part(pattern, TFEV_PART_TEXT, tfev_str_between(start, at));
	}
	*rest = tfev_str_between(at, end);
	return TFEV_OK;
}

/* No more parts than this can come of the text. */
static size_t most_parts(struct tfev_str text)
{
	return 1 + 2 * (tfev_str_count(text, '{') + tfev_str_count(text, '}') + tfev_str_count(text, ' ') +
	                tfev_str_count(text, '\t'));
}

enum tfev_status tfev_patterns_add(struct tfev_patterns *patterns, struct tfev_str text,
                                   struct tfev_error *err)
{
	if (patterns->count == TFEV_MAX_PATTERNS)
		return tfev_fail(err, TFEV_USAGE, "past the limit of %d patterns", TFEV_MAX_PATTERNS);

	struct tfev_pattern *pattern = tfev_arena_alloc(&patterns->arena, 1, sizeof *pattern);

	if (!pattern)
		return tfev_no_memory(err);
	pattern->text = tfev_str_trim(text);
	TFEV_TRY(tfev_arena_keep(&patterns->arena, &pattern->text, err));
	pattern->parts = tfev_arena_alloc(&patterns->arena, most_parts(text), sizeof *pattern->parts);
	if (!pattern->parts)
		return tfev_no_memory(err);
	for (struct tfev_str rest = pattern->text; rest.size;)
		TFEV_TRY(take_part(pattern, &rest, err));
	if (pattern->field_count == 0 && pattern->heading.size == 0)
		return refuse(pattern, pattern->text.data,
		              "it takes nothing from a line; put {NAME} where a number stands", err);
	return TFEV_APPEND(*patterns, pattern, err);
}

static enum tfev_status add_line(void *patterns, struct tfev_str line, struct tfev_error *err)
{
	return tfev_str_has(line, '{') ? tfev_patterns_add(patterns, line, err) : TFEV_OK;
}

enum tfev_status tfev_patterns_load(struct tfev_patterns *patterns, const char *path, struct tfev_error *err)
{
	size_t count_before = patterns->count;

	TFEV_TRY(tfev_file_each_line(path, add_line, patterns, err));
	if (patterns->count == count_before)
		return tfev_fail(err, TFEV_USAGE, "%s: there is no pattern in this file", path);
	return TFEV_OK;
}

void tfev_patterns_free(struct tfev_patterns *patterns)
{
	free(patterns->items);
	tfev_arena_free(&patterns->arena);
	*patterns = (struct tfev_patterns){0};
}

static void spell_braces(struct tfev_buf *out, const char *start, struct tfev_str rest)
{
	tfev_buf_byte(out, '{');
	tfev_buf_text(out, start);
	tfev_buf_add(out, rest);
	tfev_buf_byte(out, '}');
}

void tfev_spell_flags(struct tfev_buf *out, unsigned flags, struct tfev_str heading, struct tfev_str under)
{
	for (size_t bit = 0; bit < TFEV_COUNT(flag_names); bit++)
		if (flags >> bit & 1)
			spell_braces(out, flag_names[bit], TFEV_STR(""));
	if (heading.size)
		spell_braces(out, ":heading ", heading);
	if (under.size)
		spell_braces(out, ":under ", under);
}

static void spell_text(struct tfev_buf *out, struct tfev_str text)
{
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];

		if (!tfev_is_blank(c))
			tfev_buf_repeat(out, c, c == '{' || c == '}' ? 2 : 1);
		else if (i == 0 || !tfev_is_blank(text.data[i - 1]))
			tfev_buf_byte(out, ' ');
	}
}

void tfev_spell_part(struct tfev_buf *out, struct tfev_part part)
{
	if (part.kind == TFEV_PART_TEXT) {
		spell_text(out, part.text);
	} else if (part.kind == TFEV_PART_BLANKS) {
		tfev_buf_byte(out, ' ');
	} else if (part.kind == TFEV_PART_VALUE) {
		bool is_taken = kind_named(part.text) != TFEV_PART_VALUE || strchr(":=", part.text.data[0]);

		spell_braces(out, is_taken ? "=" : "", part.text);
	} else {
		spell_braces(out, part.text.size ? ":epoch " : part_names[part.kind], part.text);
	}
}
