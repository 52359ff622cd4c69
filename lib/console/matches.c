#include "console/matches.h"

struct search {
	struct tfev_matches *matches;
	const struct tfev_patterns *patterns;
	enum tfev_decimal decimal;
};

static enum tfev_status try_patterns(const struct search *search, struct tfev_str line, bool under_heading,
                                     struct tfev_error *err)
{
	struct tfev_matches *matches = search->matches;

	for (size_t i = 0; i < search->patterns->count; i++) {
		const struct tfev_pattern *pattern = search->patterns->items[i];
		struct tfev_match match = {i, matches->lines, matches->captures.count, line};

		if ((pattern->under.size > 0) != under_heading)
			continue;
		TFEV_TRY(TFEV_RESERVE(matches->captures, match.first_capture + pattern->field_count + 1, err));
		if (!tfev_pattern_match(pattern, line, search->decimal,
		                        &matches->captures.items[match.first_capture]))
			continue;
		matches->captures.count += pattern->field_count;
		TFEV_TRY(TFEV_APPEND(matches->all, match, err));
		if (pattern->flags & TFEV_WHOLE_LINE && !under_heading)
			break;
	}
	return TFEV_OK;
}

enum tfev_status tfev_matches_find(struct tfev_matches *matches, const struct tfev_patterns *patterns,
                                   struct tfev_str text, enum tfev_decimal decimal, struct tfev_error *err)
{
	const struct search search = {matches, patterns, decimal};
	struct tfev_screen *screen = &matches->screen;
	struct tfev_str line;
	bool has_sections = false;

	for (size_t i = 0; i < patterns->count; i++)
		has_sections |= patterns->items[i]->under.size > 0;
	matches->all.count = matches->captures.count = matches->lines = 0;
	for (tfev_screen_start(screen, text); tfev_screen_next(screen, &line); matches->lines++) {
		if (has_sections)
			TFEV_TRY(try_patterns(&search, line, true, err));
		TFEV_TRY(try_patterns(&search, line, false, err));
	}
	matches->ends_in_redraw = tfev_screen_ends_in_redraw(text);
	matches->long_lines = screen->long_lines;
	matches->holes = screen->holes;
	return tfev_buf_status(&screen->clean, err);
}

void tfev_matches_free(struct tfev_matches *matches)
{
	free(matches->all.items);
	free(matches->captures.items);
	tfev_screen_free(&matches->screen);
}
