#include "console/naming.h"

#include "console/screen.h"
#include "table/names.h"

#define MOST_WORDS_BEFORE_SIGN 8
#define MOST_LOOSE_WORDS 4  /* In a name that no sign joins to its number. */
#define LONGEST_SENTENCE 16 /* Tokens from a score's name to its number. */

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
	static const char *const links[] = {"is", "was", "of", "are", "reached", "ist",
	                                    "es", "est", "为", "是",  NULL};

	return is_word(tokens, index) && tfev_str_index(tokens->items[index].text, links) >= 0;
}

/* Takes in the marks of "%mem", "#params" and "acc%". */
static struct tfev_name with_marks(const struct tfev_tokens *tokens, struct tfev_name name, size_t sign,
                                   size_t floor)
{
	size_t mark = name.first - 1;
	bool has_leading_mark = name.first > floor && tfev_token_is(tokens, mark, "%#") &&
	                        !tokens->items[name.first].gap && (mark == 0 || tokens->items[mark].gap);
	bool has_trailing_mark = name.end < sign && !tfev_token_is(tokens, name.end, "\"'");

	return name_of(tokens, name.naming, name.first - has_leading_mark, name.end - 1 + has_trailing_mark);
}

/* A norm, such as "|g|" or "||proj grad||", that ends with the token `last`. */
static struct tfev_name name_of_norm(const struct tfev_tokens *tokens, size_t last, size_t floor)
{
	size_t bars = 0;

	while (tfev_token_is(tokens, last - bars, "|") && !tokens->items[last - bars].gap)
		bars++;
	if (!bars || !is_word(tokens, last - bars))
		return (struct tfev_name){0};

	struct tfev_name inner = words_up_to(tokens, last - bars, floor, TFEV_NAMED_BY_SIGN);

	if (!inner.naming || inner.first < floor + bars || tokens->items[inner.first].gap)
		return (struct tfev_name){0};
	for (size_t i = 1; i <= bars; i++)
		if (!tfev_token_is(tokens, inner.first - i, "|"))
			return (struct tfev_name){0};
	return name_of(tokens, TFEV_NAMED_BY_SIGN, inner.first - bars, last);
}

static struct tfev_name name_before_sign(const struct tfev_tokens *tokens, size_t sign, size_t floor)
{
	if (tfev_token_is(tokens, sign - 1, "|"))
		return name_of_norm(tokens, sign - 1, floor);

	bool is_quoted = tfev_token_is(tokens, sign - 1, "\"'");
	bool is_marked = tfev_token_is(tokens, sign - 1, "%*") && !tokens->items[sign - 1].gap;
	size_t last = sign - 1 - (is_quoted || is_marked);

	if (!is_word(tokens, last) || last < floor)
		return (struct tfev_name){0};

	/* In "done loss=0.5", the name is one word, as in a program. */
	bool is_one_word = tfev_token_is(tokens, sign, "=") && !tokens->items[sign].gap && !is_quoted;
	struct tfev_name name = is_one_word ? name_of(tokens, TFEV_NAMED_BY_SIGN, last, last)
	                                    : words_up_to(tokens, last, floor, TFEV_NAMED_BY_SIGN);

	return name.naming ? with_marks(tokens, name, sign, floor) : name;
}

/* Steps back over what stands between a metric's name and its value in "loss is 1", "loss - 1", "loss -> 1",
 * or "loss | 0.5" at the end of a line. */
static size_t skip_link(const struct tfev_tokens *tokens, size_t last)
{
	bool is_wall_before_fraction = tfev_token_is(tokens, last, "|") && last + 2 == tokens->count &&
	                               tfev_str_has(tokens->items[last + 1].text, '.');

	if (tfev_token_is(tokens, last, ">") && tfev_token_is(tokens, last - 1, "-="))
		return last - 2;
	return last -
	       (tfev_token_links(tokens, last) || tfev_token_is(tokens, last, "-") || is_wall_before_fraction);
}

/* The comma in ('loss', 0.5). */
static bool is_comma_of_pair(const struct tfev_tokens *tokens, size_t index)
{
	return tfev_token_is(tokens, index, ",") && tfev_token_is(tokens, index - 1, "\"'") &&
	       tfev_token_is(tokens, index - 3, "\"'") && tfev_token_is(tokens, index - 4, "(,") &&
	       tfev_token_has_kind(tokens, index + 1, TFEV_TOKEN_NUMBER);
}

struct tfev_name tfev_name_before(const struct tfev_tokens *tokens, size_t value, size_t floor)
{
	size_t before = value - 1 - (tfev_token_is(tokens, value - 1, "\"'") && !tokens->items[value].gap);

	if (tfev_token_joins(tokens, before) || is_comma_of_pair(tokens, before))
		return name_before_sign(tokens, before, floor);

	bool has_hash = tfev_token_is(tokens, value - 1, "#");
	size_t last = has_hash ? value - 2 : skip_link(tokens, value - 1);

	if (!is_word(tokens, last) || last < floor)
		return (struct tfev_name){0};

	/* As in "Val took 19.3s". */
	bool has_verb = tfev_str_is(tokens->items[last].text, "took") && last == value - 1;
	struct tfev_name name = words_up_to(tokens, last - has_verb, floor, TFEV_NAMED_BY_SPACE);

	if (has_verb)
		return name.naming ? name_of(tokens, name.naming, name.first, last) : name;
	if (tfev_counter_kind_of(name.text) && (has_hash || last == value - 1))
		return name_of(tokens, TFEV_NAMED_BY_SPACE, last, last);
	return last == value - 1 || (!has_hash && tfev_names_metric(name.text)) ? name : (struct tfev_name){0};
}

struct tfev_str tfev_name_as_printed(const struct tfev_tokens *tokens, struct tfev_name name, size_t value)
{
	bool has_link = name.end > name.first && name.end + 1 == value && tfev_token_links(tokens, name.end);

	return has_link ? name_of(tokens, name.naming, name.first, name.end).text : name.text;
}

/* The mark after "512 words/s" in "512 words/s - lr 0.1" or "512 words/s : lr 0.1". */
static bool closes_rate(const struct tfev_tokens *tokens, size_t mark)
{
	return tfev_token_is(tokens, mark, ":-") && tokens->items[mark].gap &&
	       tfev_str_has(tokens->items[mark - 1].text, '/') &&
	       (is_word(tokens, mark + 1) || tfev_token_is(tokens, mark, "-"));
}

static bool is_score_after_fraction(const struct tfev_tokens *tokens, size_t value)
{
	return tfev_str_has(tokens->items[value].text, '.') && is_word(tokens, value + 1) &&
	       is_word(tokens, value + 2) && tfev_is_plain_score(tokens->items[value + 1].text) &&
	       is_word(tokens, value + 3);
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

	bool is_closed = end == tokens->count || tfev_token_is(tokens, end, ",;|)]") || closes_rate(tokens, end);

	/* In "512.5 perplexity estimate based on", the sentence goes on after the name. */
	if (!is_closed && is_score_after_fraction(tokens, value))
		return name_of(tokens, TFEV_NAMED_AFTER, value + 1, value + 1);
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

	bool is_subject = last + 1 < counter && tfev_phase_in(name.text).size;

	return tfev_names_metric(name.text) || is_subject ? name : (struct tfev_name){0};
}

/* The score in "Accuracy of the net on the 10000 images: 54%", unless another number has taken the word. */
static struct tfev_name name_in_sentence(const struct tfev_tokens *tokens, size_t value,
                                         const bool *is_in_name)
{
	if (!tfev_token_joins(tokens, value - 1) && !tfev_token_links(tokens, value - 1) &&
	    !tfev_token_is(tokens, value - 1, ")"))
		return (struct tfev_name){0};
	for (size_t i = value; i-- > 0 && value - i <= LONGEST_SENTENCE;) {
		const struct tfev_token *token = &tokens->items[i];

		if (tfev_token_is(tokens, i, ",;.") || tfev_token_is_wall(tokens, i) ||
		    (token->kind == TFEV_TOKEN_NUMBER && tfev_str_has(token->text, '.')) ||
		    (tfev_token_joins(tokens, i) && i + 1 < value))
			break;
		if (is_word(tokens, i) && tfev_names_score(token->text))
			return is_in_name[i] ? (struct tfev_name){0} : words_up_to(tokens, i, 0, TFEV_NAMED_BY_SPACE);
	}
	return (struct tfev_name){0};
}

bool tfev_is_place_in_source(const struct tfev_tokens *tokens, const struct tfev_line_field *field,
                             struct tfev_name name)
{
	size_t at = field->token;

	if (tfev_name_is(name.text, "lineno"))
		return true;
	if (!name.naming || !tfev_token_is(tokens, at - 1, ":") || tokens->items[at].gap || field->has_point)
		return false;
	if (tfev_token_is(tokens, at - 3, ":") && !tokens->items[at - 2].gap &&
	    tfev_token_is(tokens, at + 1, "-"))
		return true;

	bool is_closed =
		tfev_token_is(tokens, at + 1, ")]") &&
		(tfev_token_is(tokens, at - 3, "([") || tfev_token_has_kind(tokens, at - 3, TFEV_TOKEN_STAMP));

	return (is_closed || tfev_str_has(name.text, '.')) && !tfev_counter_kind_of(name.text) &&
	       !tfev_names_label(name.text) && !tfev_names_metric(name.text);
}

struct tfev_name tfev_name_of_number(const struct tfev_tokens *tokens, const struct tfev_line_field *field,
                                     size_t floor, const bool *is_in_name)
{
	static const char *const qualifiers[] = {"of", "on", "for", "over", NULL};
	size_t at = field->token;
	struct tfev_name near = tfev_name_before(tokens, at, floor);

	if (tfev_names_metric(near.text) || !(field->has_point || tfev_str_ends(tokens->items[at].text, "%")))
		return near;

	struct tfev_name far = name_in_sentence(tokens, at, is_in_name);

	/* In "loss fell by less than tol=0.5", the number is not the loss. */
	if (near.naming == TFEV_NAMED_BY_SIGN && far.naming &&
	    tfev_str_index(tokens->items[far.end].text, qualifiers) < 0)
		return near;
	return far.naming ? far : near;
}

bool tfev_is_key_of(const struct tfev_tokens *tokens, const struct tfev_line_field *key,
                    const struct tfev_line_field *field)
{
	return tfev_is_value_name(field->name) && tfev_tag_rank(key->name) < TFEV_NO_RANK &&
	       is_word(tokens, key->token);
}

static bool is_phase(struct tfev_str word)
{
	return word.size && tfev_phase_in(word).size == word.size;
}

struct tfev_str tfev_pair_in_name(struct tfev_str name)
{
	const char *slash = tfev_str_count(name, '/') == 1 ? memchr(name.data, '/', name.size) : NULL;
	const char *start = slash;
	const char *end = slash;

	if (!slash)
		return TFEV_STR("");
	while (start > name.data && tfev_is_word_byte(start[-1]))
		start--;
	while (++end < name.data + name.size && tfev_is_word_byte(*end))
		continue;

	struct tfev_str first = tfev_str_between(start, slash);
	struct tfev_str second = tfev_str_between(slash + 1, end);
	bool are_alike =
		(is_phase(first) && is_phase(second)) || (tfev_names_score(first) && tfev_names_score(second));

	return are_alike ? tfev_str_between(start, end) : TFEV_STR("");
}
