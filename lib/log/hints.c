#include "log/hints.h"

#include "base/match.h"

struct hint {
	struct tfev_nearest nearest;
	bool matched;
	const char *other_kind; /* Of a tag that matches but whose kind is not selected. */
};

struct tfev_tag_hints {
	size_t count;
	struct hint items[];
};

struct tfev_tag_hints *tfev_tag_hints_new(const struct tfev_words *globs)
{
	struct tfev_tag_hints *hints = calloc(1, sizeof *hints + globs->count * sizeof(struct hint));

	for (; hints && hints->count < globs->count; hints->count++)
		hints->items[hints->count].nearest.typed = tfev_str(globs->items[hints->count]);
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
		else if (kind_selected)
			hint->matched = true;
		else
			hint->other_kind = tfev_kind_names[kind];
	}
}

void tfev_tag_hints_report(const struct tfev_tag_hints *hints, struct tfev_env *env)
{
	for (size_t i = 0; hints && i < hints->count; i++) {
		const struct hint *hint = &hints->items[i];

		if (hint->matched)
			continue;
		if (hint->other_kind)
			tfev_remark(env, TFEV_WARNING,
			            "\"%s\" matches only tags of a kind that is not selected (see --kind %s)",
			            hint->nearest.typed.data, hint->other_kind);
		else
			tfev_remark(env, TFEV_WARNING, "no tag matches \"%s\"%s", hint->nearest.typed.data,
			            hint->nearest.hint);
	}
}
