/* Globs, hints and regular expressions. */
#include "base/match.h"

#include <fnmatch.h>

#include "base/regex.h"
#include "support/check.h"

TEST(globs_follow_their_rules)
{
	static const struct {
		const char *pattern, *name;
		bool matches;
	} cases[] = {
		{"*", "", true},          {"val/*", "val/a/b", true}, {"?", "é", true},
		{"??", "é", false},       {"[à-ü]", "é", true},       {"[!a-c]x", "bx", false},
		{"[]]", "]", true},       {"[a-]", "-", true},        {"acc[0]", "acc[0]", true},
		{"acc[0]", "acc0", true}, {"a\\*", "a*", true},       {"a\\*", "ab", false},
		{"*[", "a[", true},       {"", "a", false},           {"Loss", "loss", false},
	};

	EACH (i, cases)
		assert_for(cases[i].pattern,
		           tfev_glob_match(tfev_str(cases[i].pattern), tfev_str(cases[i].name)) == cases[i].matches);
	assert_true(tfev_glob_match(TFEV_STR("a?b"), TFEV_STR("a\0b")));
	assert_true(tfev_is_glob(TFEV_STR("a?")) && !tfev_is_glob(TFEV_STR("a/b.c")));
}

TEST(random_globs_match_as_fnmatch_does)
{
	static const char *const parts[] = {"a", "b", "/", "*", "*", "?", "[ab]", "[!a]", "[a-b/]", "\\a"};
	struct tfev_buf name = {0};

	for (int i = 0; i < 50000; i++) {
		name.size = 0;
		add_random_text(&name, random_below(7), "aab/");
		for (size_t left = random_below(6); left > 0; left--)
			tfev_buf_text(&built, RANDOM_OF(parts));

		const char *pattern = tfev_buf_cstr(&built);
		bool wanted = fnmatch(pattern, tfev_buf_cstr(&name), 0) == 0;

		assert_for(pattern, tfev_glob_match(take_built(), tfev_buf_str(&name)) == wanted);
	}
	tfev_buf_free(&name);
}

/* A matcher that backtracks to every star would never finish this. */
TEST(many_stars_do_not_hang)
{
	tfev_buf_repeat(&built, 'a', 2000);
	assert_false(tfev_glob_match(TFEV_STR("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b"), take_built()));
}

TEST(a_hint_names_the_nearest_name_if_it_is_near)
{
	static const char *const names[] = {"train/loss", "accuracy", "accuracy2", "histogram"};
	static const char *const cases[][2] = {{"acucracy", "accuracy"},
	                                       {"ACCURACY2", "accuracy2"},
	                                       {"loss", "train/loss"},
	                                       {"hist", "histogram"},
	                                       {"zebra", NULL}};

	EACH (i, cases) {
		struct tfev_nearest nearest = {.typed = tfev_str(cases[i][0])};

		EACH (j, names)
			tfev_nearest_offer(&nearest, tfev_str(names[j]));
		if (cases[i][1])
			tfev_buf_printf(&built, "; did you mean \"%s\"?", cases[i][1]);
		assert_built(nearest.hint);
	}
}

TEST(a_wrong_choice_lists_the_right_ones)
{
	static const char *const formats[] = {"csv", "json", NULL};
	int index = 0;

	assert_ok(tfev_choose(TFEV_STR("JSON"), formats, "format", &index, &failure));
	assert_int_equal(index, 1);
	assert_fails(tfev_choose(TFEV_STR("jsno"), formats, "format", &index, &failure), TFEV_USAGE,
	             "unknown format \"jsno\" (choose from csv, json); did you mean \"json\"?");
}

/* The results are those of Python's re.search(pattern, text).expand(replacement). */
TEST(regular_expressions_take_pythons_spellings)
{
	static const struct {
		const char *pattern, *text, *replacement, *result;
	} cases[] = {
		{"tower(\\d+)/(\\w+)", "x/tower12/conv_1/W", "\\2@$1", "conv_1@12"},
		{"(?:a|(b))+(c)", "abc", "\\1-\\2", "b-c"},
		{"(a)|(b)", "b", "<\\1>", "<>"},
		{"\\D\\s\\S", "1a b", "\\0", "a b"},
		{"\\((x)\\)", "(x)", "\\1\\\\$", "x\\$"},
		{"[(](y)", "(y", "\\1", "y"},
		{"[\\d.]+", "v1.5x", "\\0", "1.5"},
		{"[a\\-z]+", "ma-zb", "\\0", "a-z"},
		{"[^\\]]+", "ab]c", "\\0", "ab"},
		{"[\\[\\]]+", "a[]b", "\\0", "[]"},
		{"[\\^a]+", "b^ac", "\\0", "^a"},
		{"[[:upper:]]+", "aBCd", "\\0", "BC"},
		{"^loss$", "val/loss", "\\0", NULL},
	};

	EACH (i, cases) {
		struct tfev_regex regex;
		struct tfev_str groups[TFEV_REGEX_GROUPS];

		assert_ok(tfev_regex_compile(&regex, tfev_str(cases[i].pattern), &failure));
		assert_ok(tfev_regex_search(&regex, tfev_str(cases[i].text), groups, &failure));
		tfev_regex_free(&regex);
		assert_for(cases[i].pattern, !groups[0].data == !cases[i].result);
		tfev_regex_expand(&built, tfev_str(cases[i].replacement), groups);
		assert_built(cases[i].result);
	}
}

TEST(a_wrong_regular_expression_is_a_usage_error)
{
	struct tfev_regex regex;

	assert_fails(tfev_regex_compile(&regex, TFEV_STR("(a"), &failure), TFEV_USAGE, "\"(a\" is not a POSIX");
	assert_fails(tfev_regex_compile(&regex, TFEV_STR("[a"), &failure), TFEV_USAGE, "\"[a\" is not a POSIX");
	assert_fails(tfev_regex_compile(&regex, TFEV_STR("*/W"), &failure), TFEV_USAGE, "write .* and not *");
	tfev_regex_free(&regex);
}

RUN_TESTS(CASE(globs_follow_their_rules), CASE(random_globs_match_as_fnmatch_does),
          CASE(many_stars_do_not_hang), CASE(a_hint_names_the_nearest_name_if_it_is_near),
          CASE(a_wrong_choice_lists_the_right_ones), CASE(regular_expressions_take_pythons_spellings),
          CASE(a_wrong_regular_expression_is_a_usage_error))
