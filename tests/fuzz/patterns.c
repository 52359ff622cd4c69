/* The pattern language: the first line is a pattern, and the rest is a log to run it on. */
#include "console/matches.h"
#include "support/fuzz.h"

static void check_match(const struct tfev_pattern *pattern, const struct tfev_match *match,
                        const struct tfev_capture *capture)
{
	for (size_t i = 0; i < pattern->part_count; i++) {
		enum tfev_part_kind kind = pattern->parts[i].kind;

		if (kind == TFEV_PART_TIME || kind == TFEV_PART_RUN)
			REQUIRE(capture->text.data >= match->text.data &&
			        capture->text.data + capture->text.size <= match->text.data + match->text.size);
		else if (kind > TFEV_PART_VALUE)
			REQUIRE(capture->value == (double)(int64_t)capture->value);
		capture += kind >= TFEV_PART_VALUE;
	}
	touch(match->text);
}

void fuzz(struct tfev_str input)
{
	struct tfev_patterns patterns = {0};
	struct tfev_matches matches = {0};
	struct tfev_str text;
	struct tfev_error err;

	if (tfev_str_split(&input, '\n', &text) && tfev_patterns_add(&patterns, text, &err) == TFEV_OK) {
		REQUIRE(tfev_matches_find(&matches, &patterns, input, TFEV_DECIMAL_UNKNOWN, &err) == TFEV_OK);
		for (size_t i = 0; i < matches.all.count; i++)
			check_match(patterns.items[0], &matches.all.items[i],
			            &matches.captures.items[matches.all.items[i].first_capture]);
	}
	tfev_matches_free(&matches);
	tfev_patterns_free(&patterns);
}
