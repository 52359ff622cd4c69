#include "console/naming.h"

#include "console/screen.h"

#define MOST_WORDS_BEFORE_SIGN 8
#define MOST_LOOSE_WORDS 4 /* In a name that no sign joins to its number. */

static bool is_word(const struct tfev_tokens *tokens, size_t index)
{
	return tfev_token_has_kind(tokens, index, TFEV_TOKEN_WORD);
}

static struct tfev_name name_of(const struct tfev_tokens *tokens, enum tfev_naming naming, size_t first,
                                size_t last)
{
	struct tfev_str end = tokens->items[last].text;

	return (struct tfev_name){naming, first, last + 1,
	                          tfev_str_between(tokens->items[first].text.data, end.data + end.size)};
}

/* The words of a name have single spaces between them, though a phase may be padded to line up. */
static bool continues_name(const struct tfev_tokens *tokens, size_t index)
{
	struct tfev_token token = tokens->items[index];
	struct tfev_str before = tokens->items[index - 1].text;

	return token.gap == TFEV_GAP_SPACE ||
	       (token.gap && token.text.data[-1] == ' ' &&
	        token.text.data - before.data < (ptrdiff_t)before.size + 4 &&
	        tfev_phase_in(before).size == before.size && tfev_names_score(token.text));
}

/* The words that end with the token `last`. */
static struct tfev_name words_up_to(const struct tfev_tokens *tokens, size_t last, size_t floor,
                                    enum tfev_naming naming)
{
	bool has_sign = naming == TFEV_NAMED_BY_SIGN;
	size_t most = has_sign ? MOST_WORDS_BEFORE_SIGN : MOST_LOOSE_WORDS;
	size_t first = last + 1;

	while (first > floor && last + 1 - first < most && is_word(tokens, first - 1) &&
	       (first > last || continues_name(tokens, first))) {
		struct tfev_str word = tokens->items[first - 1].text;
		bool is_alone = first > last; /* A name may be just "a". */
		bool ends_number =
			!tokens->items[first - 1].gap && tfev_token_has_kind(tokens, first - 2, TFEV_TOKEN_NUMBER);

		if (tfev_is_level_word(word) || (ends_number && !is_alone) ||
		    (!has_sign && tfev_is_prose_word(word) && !(is_alone && word.size == 1)))
			break;
		first--;
	}
	return first > last ? (struct tfev_name){0} : name_of(tokens, naming, first, last);
}

bool tfev_token_links(const struct tfev_tokens *tokens, size_t index)
{
	static const char *const links[] = {"is", "was", "of", "are", "ist", "es", "est", "为", "是", NULL};

	return is_word(tokens, index) && tfev_str_index(tokens->items[index].text, links) >= 0;
}

static struct tfev_name name_before_sign(const struct tfev_tokens *tokens, size_t sign, size_t floor)
{
	bool is_quoted = tfev_token_is(tokens, sign - 1, "\"'");
	size_t last = sign - 1 - is_quoted;

	if (!is_word(tokens, last) || last < floor)
		return (struct tfev_name){0};

	/* In "done loss=0.5", the name is one word, as in a program. */
	if (tfev_token_is(tokens, sign, "=") && !tokens->items[sign].gap && !is_quoted)
		return name_of(tokens, TFEV_NAMED_BY_SIGN, last, last);
	return words_up_to(tokens, last, floor, TFEV_NAMED_BY_SIGN);
}

/* Steps back over what stands between a metric's name and its value in "loss is 1", "loss - 1" or "loss ->
 * 1". */
static size_t skip_link(const struct tfev_tokens *tokens, size_t last)
{
	if (tfev_token_is(tokens, last, ">") && tfev_token_is(tokens, last - 1, "-="))
		return last - 2;
	return last - (tfev_token_links(tokens, last) || tfev_token_is(tokens, last, "-"));
}

struct tfev_name tfev_name_before(const struct tfev_tokens *tokens, size_t value, size_t floor)
{
	size_t before = value - 1 - (tfev_token_is(tokens, value - 1, "\"'") && !tokens->items[value].gap);

	if (tfev_token_joins(tokens, before))
		return name_before_sign(tokens, before, floor);

	bool has_hash = tfev_token_is(tokens, value - 1, "#");
	size_t last = has_hash ? value - 2 : skip_link(tokens, value - 1);

	if (!is_word(tokens, last) || last < floor)
		return (struct tfev_name){0};

	struct tfev_name name = words_up_to(tokens, last, floor, TFEV_NAMED_BY_SPACE);

	if (tfev_counter_kind_of(name.text) && (has_hash || last == value - 1))
		return name_of(tokens, TFEV_NAMED_BY_SPACE, last, last);
	return last == value - 1 || (!has_hash && tfev_names_metric(name.text)) ? name : (struct tfev_name){0};
}

struct tfev_name tfev_name_after(const struct tfev_tokens *tokens, size_t value)
{
	const struct tfev_printed_number *number = &tokens->items[value].number;
	struct tfev_str unit = tfev_str_between(number->digits_end, number->end);
	size_t end = value + 1;

	if (tfev_counter_kind_of(unit) && !tfev_str_has(unit, '/'))
		return (struct tfev_name){TFEV_NAMED_AFTER, end, end, unit};

	/* A rate names itself. One that touches its digits, as in "9ms/step", may be in another unit next time.
	 */
	if (tfev_str_take(&unit, " ") && !number->unit && tfev_str_has(unit, '/'))
		return (struct tfev_name){TFEV_NAMED_AFTER, end, end, unit};
	while (is_word(tokens, end) && end - value <= MOST_LOOSE_WORDS &&
	       tokens->items[end].gap == TFEV_GAP_SPACE && !tfev_is_prose_word(tokens->items[end].text))
		end++;

	bool is_closed = end == tokens->count || tfev_token_is(tokens, end, ",;|)]");

	return end > value + 1 && is_closed ? name_of(tokens, TFEV_NAMED_AFTER, value + 1, end - 1)
	                                    : (struct tfev_name){0};
}

struct tfev_name tfev_name_before_counter(const struct tfev_tokens *tokens, size_t counter)
{
	size_t last = counter - 1;

	while (is_word(tokens, last) && tfev_is_prose_word(tokens->items[last].text))
		last--;
	if (!is_word(tokens, last))
		return (struct tfev_name){0};

	struct tfev_name name = words_up_to(tokens, last, 0, TFEV_NAMED_BY_SPACE);

	return tfev_names_metric(name.text) ? name : (struct tfev_name){0};
}
