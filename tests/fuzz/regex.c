/* Regular expressions. The input's lines are a pattern, a replacement, and the text to match. */
#include "base/regex.h"
#include "support/fuzz.h"

static void require_within(struct tfev_str text, const struct tfev_str groups[TFEV_REGEX_GROUPS])
{
	for (size_t i = 0; i < TFEV_REGEX_GROUPS; i++)
		if (groups[i].data)
			REQUIRE(groups[i].data >= text.data && groups[i].size <= text.size &&
			        groups[i].data + groups[i].size <= text.data + text.size);
}

static void match_and_replace(const struct tfev_regex *regex, struct tfev_str replacement,
                              struct tfev_str text)
{
	struct tfev_str found[TFEV_REGEX_GROUPS];
	struct tfev_str whole[TFEV_REGEX_GROUPS];
	struct tfev_buf replaced = {0};
	struct tfev_error err;

	if (!accepted(tfev_regex_search(regex, text, found, &err), &err) ||
	    !accepted(tfev_regex_match_whole(regex, text, whole, &err), &err))
		return;
	require_within(text, found);
	require_within(text, whole);

	/* If the whole text matches, a search finds something at its start. */
	if (whole[0].data)
		REQUIRE(whole[0].size == text.size && found[0].data == text.data);

	if (found[0].data && accepted(tfev_regex_check_replacement(regex, replacement, &err), &err)) {
		tfev_regex_expand(&replaced, replacement, found);
		touch(tfev_buf_str(&replaced));
		tfev_buf_free(&replaced);
	}
}

void fuzz(struct tfev_str input)
{
	struct tfev_str pattern, replacement;
	struct tfev_regex regex;
	struct tfev_error err;

	if (!tfev_str_split(&input, '\n', &pattern) || !accepted(tfev_regex_compile(&regex, pattern, &err), &err))
		return;
	regex.most_steps = 100000; /* The usual limit takes too long under the sanitizers. */
	if (tfev_str_split(&input, '\n', &replacement) && input.data)
		match_and_replace(&regex, replacement, input);
	tfev_regex_free(&regex);
}
