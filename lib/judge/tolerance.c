#include "judge/tolerance.h"

#include "base/match.h"
#include "base/parse.h"

/* The value among settings that applies to a tag; its data is NULL if there is none. */
static struct tfev_str setting_for(const struct tfev_words *settings, struct tfev_str tag)
{
	struct tfev_str usual = {0};
	struct tfev_str glob;
	struct tfev_str value;

	for (size_t i = settings->count; i-- > 0;) {
		if (!tfev_str_split_last(tfev_str(settings->items[i]), '=', &glob, &value))
			usual = usual.data ? usual : tfev_str(settings->items[i]);
		else if (tfev_glob_match(glob, tag))
			return value;
	}
	return usual;
}

static enum tfev_status check_settings(const struct tfev_words *settings, const char *option,
                                       bool are_numbers, struct tfev_error *err)
{
	for (size_t i = 0; i < settings->count; i++) {
		struct tfev_str value = tfev_str(settings->items[i]);
		struct tfev_str glob;
		double number;

		(void)tfev_str_split_last(value, '=', &glob, &value);
		if (are_numbers ? !(tfev_parse_double(value, &number) && number >= 0)
		                : tfev_str_index(value, tfev_worse_names) < 0)
			return tfev_fail(err, TFEV_USAGE, "%s: \"%.*s\" is not %s", option, TFEV_FMT(value),
			                 !are_numbers                ? "higher or lower"
			                 : tfev_str_ends(value, "%") ? "a plain number; for 5%, write --rtol 0.05"
			                                             : "a number of 0 or more");
	}
	return TFEV_OK;
}

enum tfev_status tfev_check_tolerances(const struct tfev_diff_options *options, struct tfev_error *err)
{
	TFEV_TRY(check_settings(&options->rtol, "--rtol", true, err));
	TFEV_TRY(check_settings(&options->atol, "--atol", true, err));
	return check_settings(&options->worse, "--worse", false, err);
}

void tfev_warn_of_idle_tolerances(const struct tfev_diff_options *options, tfev_tag_search_fn *has_match,
                                  const void *tags, struct tfev_env *env)
{
	const struct tfev_words *lists[] = {&options->rtol, &options->atol, &options->worse};
	struct tfev_str glob, value;

	/* A selection may well leave out the tags of a setting. */
	if (options->query.tags.count || options->query.excludes.count)
		return;
	for (size_t list = 0; list < TFEV_COUNT(lists); list++)
		for (size_t i = 0; i < lists[list]->count; i++)
			if (tfev_str_split_last(tfev_str(lists[list]->items[i]), '=', &glob, &value) &&
			    !has_match(tags, glob))
				tfev_remark(env, TFEV_WARNING, "\"%s\" has no effect, as nothing to compare matches \"%.*s\"",
				            lists[list]->items[i], TFEV_FMT(glob));
}

static double number_for(const struct tfev_words *settings, struct tfev_str tag)
{
	struct tfev_str text = setting_for(settings, tag);
	double number;

	return text.data && tfev_parse_double(text, &number) ? number : 0;
}

struct tfev_tolerance tfev_tolerance_for(const struct tfev_diff_options *options, struct tfev_str tag)
{
	return (struct tfev_tolerance){
		number_for(&options->rtol, tag), number_for(&options->atol, tag),
		(enum tfev_worse)(tfev_str_index(setting_for(&options->worse, tag), tfev_worse_names) + 1)};
}
