#include "summary/hints.h"

#include "base/match.h"

struct hint {
	struct tfev_nearest nearest;
	bool excludes, matched;
	const char *other_kind; /* Of a tag that matches but whose kind is not selected. */
};

struct tfev_tag_hints {
	size_t count;
	struct hint items[];
};

struct tfev_tag_hints *tfev_tag_hints_new(const struct tfev_words *globs, const struct tfev_words *excludes)
{
	size_t count = globs->count + excludes->count;
	struct tfev_tag_hints *hints = calloc(1, sizeof *hints + count * sizeof(struct hint));

	for (size_t i = 0; hints && i < count; i++) {
		const char *glob = i < globs->count ? globs->items[i] : excludes->items[i - globs->count];

		hints->items[hints->count++] =
			(struct hint){.nearest.typed = tfev_str(glob), .excludes = i >= globs->count};
	}
	return hints;
}

void tfev_tag_hints_see(struct tfev_tag_hints *hints, struct tfev_str tag, enum tfev_kind kind,
                        bool kind_selected)
{
	for (size_t i = 0; hints && i < hints->count; i++) {
		struct hint *hint = &hints->items[i];

		if (hint->matched)
			continue;
		if (!tfev_glob_match(hint->nearest.typed, tag))
			tfev_nearest_offer(&hint->nearest, tag);
		else if (kind_selected || hint->excludes)
			hint->matched = true;
		else
			hint->other_kind = tfev_kind_names[kind];
	}
}

bool tfev_tag_hints_report(const struct tfev_tag_hints *hints, struct tfev_env *env)
{
	bool all_matched = true;
	for (size_t i = 0; hints && i < hints->count; i++) {
		const struct hint *hint = &hints->items[i];

		/* Scripts exclude what may not be there, so only a likely typing error is worth a word. */
		if (hint->matched || (hint->excludes && !hint->nearest.hint[0]))
			continue;
		all_matched &= hint->excludes;
		if (hint->other_kind)
			tfev_remark(env, TFEV_WARNING,
			            "\"%s\" matches only tags of a kind that is not selected (see --kind %s)",
			            hint->nearest.typed.data, hint->other_kind);
		else
			tfev_remark(env, TFEV_WARNING, "no tag matches \"%s\"%s", hint->nearest.typed.data,
			            hint->nearest.hint);
	}
	return all_matched;
}
