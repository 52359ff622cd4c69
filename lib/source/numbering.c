#include "source/numbering.h"

#include "base/parse.h"
#include "table/names.h"

#define SEPARATORS "-_=. "

/* Says where the step begins in a name, or gives the stem's size. */
typedef size_t finder_fn(const struct tfev_numbered *name, size_t first_difference);

static bool is_separator(char c)
{
	return tfev_str_has(TFEV_STR(SEPARATORS), c);
}

static size_t start_of_run(struct tfev_str stem, size_t at, bool (*belongs)(char))
{
	while (at > 0 && belongs(stem.data[at - 1]))
		at--;
	return at;
}

static size_t end_of_run(struct tfev_str stem, size_t at, bool (*belongs)(char))
{
	while (at < stem.size && belongs(stem.data[at]))
		at++;
	return at;
}

static struct tfev_str word_before(struct tfev_str stem, size_t at)
{
	size_t end = start_of_run(stem, at, is_separator);

	return tfev_str_skip(tfev_str_head(stem, end), start_of_run(stem, end, tfev_is_letter));
}

static bool is_epoch(struct tfev_str word)
{
	return tfev_name_is(word, "epoch");
}

/* In the pattern, 9 is any digit. */
static bool follows(struct tfev_str stem, size_t at, const char *pattern)
{
	size_t size = strlen(pattern);

	for (size_t i = 0; i < size && size <= at; i++) {
		char c = stem.data[at - size + i];

		if (pattern[i] == '9' ? !tfev_is_digit(c) : c != pattern[i])
			return false;
	}
	return size <= at;
}

/* Whether the digits at `at` end a fraction such as 0.53, a date or a time of day. */
static bool is_last_part(struct tfev_str stem, size_t at)
{
	return follows(stem, at, "9.") || follows(stem, at, "9999-99-") || follows(stem, at, "_99-99-");
}

static bool stands_apart(struct tfev_str stem, size_t at)
{
	return at == 0 || is_separator(stem.data[at - 1]);
}

static size_t find_after_word(struct tfev_str stem, bool (*is_wanted)(struct tfev_str))
{
	size_t at = 0;

	while (at < stem.size && !(tfev_is_digit(stem.data[at]) && is_wanted(word_before(stem, at))))
		at++;
	return at;
}

static size_t find_after_step(const struct tfev_numbered *name, size_t first_difference)
{
	return find_after_word(name->stem, tfev_is_surely_step);
}

static size_t find_after_epoch(const struct tfev_numbered *name, size_t first_difference)
{
	return find_after_word(name->stem, is_epoch);
}

static size_t find_varying(const struct tfev_numbered *name, size_t first_difference)
{
	if (first_difference == SIZE_MAX)
		return name->stem.size;

	size_t at = start_of_run(name->stem, first_difference, tfev_is_digit);

	return is_last_part(name->stem, at) || (name->is_tag && !stands_apart(name->stem, at)) ? name->stem.size
	                                                                                       : at;
}

static size_t find_final(const struct tfev_numbered *name, size_t first_difference)
{
	size_t at = start_of_run(name->stem, name->stem.size, tfev_is_digit);

	return stands_apart(name->stem, at) && !is_last_part(name->stem, at) ? at : name->stem.size;
}

static bool take_step(struct tfev_numbered *name, size_t at)
{
	struct tfev_str stem = name->stem;
	struct tfev_str word = word_before(stem, at);
	size_t end = end_of_run(stem, at, tfev_is_digit);
	size_t start = tfev_is_surely_step(word) || is_epoch(word) ? (size_t)(word.data - stem.data) : at;

	name->before = tfev_str_head(stem, start_of_run(stem, start, is_separator));
	name->after = tfev_str_skip(stem, name->before.size ? end : end_of_run(stem, end, is_separator));
	name->step.given = tfev_parse_integer(tfev_str_skip(tfev_str_head(stem, end), at), &name->step.value);
	return name->step.given;
}

/* SIZE_MAX if all stems are the same. */
static size_t first_difference_of(const struct tfev_numbered *names, size_t count)
{
	size_t difference = SIZE_MAX;

	for (size_t i = 1; i < count; i++)
		if (!tfev_str_equal(names->stem, names[i].stem))
			difference = TFEV_MIN(difference, tfev_str_common_start(names->stem, names[i].stem).size);
	return difference;
}

static bool take_steps(struct tfev_numbered *names, size_t count, finder_fn *find)
{
	size_t first_difference = first_difference_of(names, count);

	for (size_t i = 0; i < count; i++)
		if (!take_step(&names[i], find(&names[i], first_difference)) ||
		    (find == find_varying && !tfev_str_equal(names[i].after, names->after)))
			return false;
	return true;
}

void tfev_number_names(struct tfev_numbered *names, size_t count)
{
	static finder_fn *const finders[] = {find_after_step, find_varying, find_after_epoch, find_final};

	for (size_t i = 0; i < TFEV_COUNT(finders); i++)
		if (take_steps(names, count, finders[i]))
			return;
	for (size_t i = 0; i < count; i++)
		names[i] = (struct tfev_numbered){.stem = names[i].stem, .before = names[i].stem};
}
