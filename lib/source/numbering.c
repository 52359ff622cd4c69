#include "source/numbering.h"

#include "base/file.h"
#include "base/match.h"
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

static bool is_checkpoint(struct tfev_str word)
{
	return tfev_name_is(word, "checkpoint") || tfev_name_is(word, "ckpt") || tfev_name_is(word, "steps");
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

static size_t find_after_checkpoint(const struct tfev_numbered *name, size_t first_difference)
{
	return find_after_word(name->stem, is_checkpoint);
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

static bool is_shard(const struct tfev_numbered *name)
{
	return tfev_glob_match(TFEV_STR("*-[0-9][0-9][0-9][0-9][0-9]-of-[0-9]*"), name->stem);
}

void tfev_number_names(struct tfev_numbered *names, size_t count)
{
	static finder_fn *const finders[] = {find_after_step, find_varying, find_after_epoch, find_final};

	/* The numbers of model-00001-of-00004 count shards. */
	for (size_t i = 0; i < (is_shard(names) ? 1 : TFEV_COUNT(finders)); i++)
		if (take_steps(names, count, finders[i]))
			return;
	for (size_t i = 0; i < count; i++) {
		names[i].step.given = false;
		names[i].before = names[i].stem;
		names[i].after = TFEV_STR("");
	}
}

/* Whether two files in different folders have the same step. */
static bool repeats_across_folders(const struct tfev_numbered *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; !tfev_str_equal(names[i].folder, names->folder) && j < i; j++)
			if (names[i].step.value == names[j].step.value &&
			    !tfev_str_equal(names[i].folder, names[j].folder))
				return true;
	return false;
}

/* Moves each to the next folder further out, whose name becomes the stem. False if one has none left. */
static bool go_outward(struct tfev_numbered *folders, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct tfev_str path = tfev_path_trim(folders[i].folder);

		if (tfev_str_is(path, ".") || tfev_str_is(path, "/") || path.size == 0)
			return false;
		folders[i].stem = tfev_path_base(path);
		folders[i].folder = tfev_path_parent(path);
	}
	return true;
}

/* The nearest folder with a step wins. A number at the end of a name is not enough, since version_0 or seed-3
 * is none; nor is a word far out in the path, which may name a whole run, as in ckpt-500-tuned/a/b/last.pt.
 */
static bool find_folder_steps(struct tfev_numbered *folders, size_t count)
{
	static finder_fn *const finders[] = {find_after_step, find_after_checkpoint, find_varying,
	                                     find_after_epoch};
	const size_t most_levels = 2;

	for (size_t level = 0; level < most_levels && go_outward(folders, count); level++) {
		for (size_t i = 0; i < TFEV_COUNT(finders); i++)
			if (take_steps(folders, count, finders[i]))
				return true;
	}
	return false;
}

/* Two folders with one step, or several files that one folder alone would put at one step, are better
 * counted. Shards do belong to one step. */
static bool tells_apart(const struct tfev_numbered *folders, const struct tfev_numbered *names, size_t count)
{
	bool has_several_steps = false;

	for (size_t i = 0; i < count; i++) {
		has_several_steps |= folders[i].step.value != folders->step.value;
		for (size_t j = 0; j < i; j++)
			if (folders[i].step.value == folders[j].step.value &&
			    !tfev_str_equal(names[i].folder, names[j].folder))
				return false;
	}
	return has_several_steps || count == 1 || is_shard(names);
}

enum tfev_status tfev_number_folders(struct tfev_numbered *names, size_t count, struct tfev_error *err)
{
	if (names->step.given && !repeats_across_folders(names, count))
		return TFEV_OK;

	struct tfev_numbered *folders = tfev_calloc(count, sizeof *folders);

	if (!folders)
		return tfev_no_memory(err);
	for (size_t i = 0; i < count; i++)
		folders[i].folder = names[i].folder;

	bool has_steps = find_folder_steps(folders, count) && tells_apart(folders, names, count);

	for (size_t i = 0; has_steps && i < count; i++) {
		names[i].step = folders[i].step;
		names[i].step_is_from_folder = true;
		names[i].before = names[i].stem;
		names[i].after = TFEV_STR("");
	}
	free(folders);
	return TFEV_OK;
}
