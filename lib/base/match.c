#include "base/match.h"

#include <stdio.h>

#include "base/utf8.h"

#define LONGEST_HINT 120

/* *pattern is just after a "[". Returns false, changing nothing, if no "]" closes the set. */
static bool take_set(struct tfev_str *pattern, uint32_t code, bool *matches)
{
	struct tfev_str rest = *pattern;
	bool negated = tfev_str_take(&rest, "!") || tfev_str_take(&rest, "^");
	bool found = false;

	while (rest.size) {
		uint32_t first = tfev_utf8_next(&rest);
		uint32_t last = first;

		if (rest.size > 1 && rest.data[1] != ']' && tfev_str_take(&rest, "-"))
			last = tfev_utf8_next(&rest);
		found |= code >= first && code <= last;
		if (tfev_str_take(&rest, "]")) {
			*pattern = rest;
			*matches = found != negated;
			return true;
		}
	}
	return false;
}

/* Takes one element from the pattern and one character from the name. */
static bool take_match(struct tfev_str *pattern, struct tfev_str *name)
{
	uint32_t code = tfev_utf8_next(name);
	uint32_t wanted = tfev_utf8_next(pattern);
	bool matches;

	if (wanted == '?')
		return true;
	if (wanted == '[' && take_set(pattern, code, &matches))
		return matches;
	if (wanted == '\\' && pattern->size)
		wanted = tfev_utf8_next(pattern);
	return wanted == code;
}

bool tfev_glob_match(struct tfev_str pattern, struct tfev_str name)
{
	/* Only the latest star ever needs to take more, which keeps the time polynomial. */
	struct tfev_str after_star = {0};
	struct tfev_str retry = {0};

	if (tfev_str_equal(pattern, name))
		return true;
	while (name.size) {
		if (pattern.size && pattern.data[0] == '*') {
			after_star = pattern = tfev_str_skip(pattern, 1);
			retry = name;
		} else if (!pattern.size || !take_match(&pattern, &name)) {
			if (!retry.size)
				return false;
			tfev_utf8_next(&retry);
			pattern = after_star;
			name = retry;
		}
	}
	return tfev_str_count(pattern, '*') == pattern.size;
}

bool tfev_glob_match_any(const struct tfev_words *patterns, struct tfev_str name)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (tfev_glob_match(tfev_str(patterns->items[i]), name))
			return true;
	return false;
}

bool tfev_glob_may_extend(struct tfev_str pattern, struct tfev_str start)
{
	if (tfev_str_has_prefix(pattern, start))
		return true;
	while (start.size && pattern.size && pattern.data[0] != '*')
		if (!take_match(&pattern, &start))
			return false;
	return pattern.size || !start.size;
}

bool tfev_is_glob(struct tfev_str pattern)
{
	return tfev_str_has(pattern, '*') || tfev_str_has(pattern, '?') || tfev_str_has(pattern, '[');
}

struct tfev_str tfev_glob_prefix(struct tfev_str pattern)
{
	size_t size = 0;

	while (size < pattern.size && !tfev_str_has(TFEV_STR("*?[\\"), pattern.data[size]))
		size++;
	return tfev_str_head(pattern, size);
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(struct tfev_str a, struct tfev_str b)
{
	size_t rows[3][LONGEST_HINT + 1] = {0};

	for (size_t i = 0; i <= a.size; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3];
		const size_t *two_above = rows[(i + 1) % 3];

		for (size_t j = 0; j <= b.size; j++) {
			if (i == 0 || j == 0) {
				row[j] = i + j;
				continue;
			}
			size_t change = above[j - 1] + (tfev_lower(a.data[i - 1]) != tfev_lower(b.data[j - 1]));

			row[j] = TFEV_MIN(change, TFEV_MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
				row[j] = TFEV_MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a.size % 3][b.size];
}

void tfev_nearest_offer(struct tfev_nearest *nearest, struct tfev_str name)
{
	struct tfev_str typed = nearest->typed;
	struct tfev_str group, leaf;

	if (typed.size > LONGEST_HINT || name.size > LONGEST_HINT)
		return;

	size_t allowed = 1 + typed.size / 4;
	size_t distance = edit_distance(typed, name);

	/* "loss" is a fair try at "train/loss", and "hist" at "histogram". */
	if (tfev_str_split_last(name, '/', &group, &leaf) && edit_distance(typed, leaf) < allowed)
		distance = TFEV_MIN(distance, allowed);
	if (typed.size > 2 && typed.size < name.size && tfev_str_equal(typed, tfev_str_head(name, typed.size)))
		distance = TFEV_MIN(distance, allowed);

	if (distance > allowed || (nearest->hint[0] && distance >= nearest->distance))
		return;
	nearest->distance = distance;
	snprintf(nearest->hint, sizeof nearest->hint, "; did you mean \"%.*s\"?", (int)name.size,
	         name.size ? name.data : "");
}

enum tfev_status tfev_choose(struct tfev_str word, const char *const *choices, const char *what, int *index,
                             struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = word};
	char list[400] = "";
	int found = tfev_str_index(word, choices);

	if (found >= 0) {
		*index = found;
		return TFEV_OK;
	}
	for (size_t i = 0; choices[i]; i++) {
		size_t used = strlen(list);

		snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
		tfev_nearest_offer(&nearest, tfev_str(choices[i]));
	}
	return tfev_fail(err, TFEV_USAGE, "unknown %s \"%.*s\" (choose from %s)%s", what, TFEV_FMT(word), list,
	                 nearest.hint);
}
