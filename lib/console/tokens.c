#include "console/tokens.h"

#include <math.h>

#include "base/utf8.h"
#include "console/filler.h"
#include "console/screen.h"
#include "console/stamp.h"
#include "table/words.h"

#define LONGEST_GROUP 40 /* Tokens between the brackets in a name. */
#define LONGEST_ABBREVIATION 4
#define MOST_DIGITS_IN_NAME 5 /* As in "mAP_0.5:0.95". */

bool tfev_token_is(const struct tfev_tokens *tokens, size_t index, const char *marks)
{
	return tfev_token_has_kind(tokens, index, TFEV_TOKEN_MARK) && tokens->items[index].text.size == 1 &&
	       strchr(marks, tokens->items[index].text.data[0]);
}

/* Whether the token is one of the ASCII marks, or one of two others. */
static TFEV_INLINE bool is_mark_in_any_script(const struct tfev_tokens *tokens, size_t index,
                                              const char *marks, struct tfev_str first,
                                              struct tfev_str second)
{
	if (!tfev_token_has_kind(tokens, index, TFEV_TOKEN_MARK))
		return false;

	struct tfev_str text = tokens->items[index].text;

	return text.size == 1 ? strchr(marks, text.data[0]) != NULL
	                      : tfev_str_equal(text, first) || tfev_str_equal(text, second);
}

bool tfev_token_joins(const struct tfev_tokens *tokens, size_t index)
{
	return is_mark_in_any_script(tokens, index, ":=", TFEV_STR("："), TFEV_STR("→"));
}

bool tfev_token_is_wall(const struct tfev_tokens *tokens, size_t index)
{
	return is_mark_in_any_script(tokens, index, "|", TFEV_STR("│"), TFEV_STR("┃"));
}

/* "nan" is a number in "loss nan lr 0.1", and a word in "number of nan iterations: 0". */
static bool is_word_in_name(const struct tfev_tokens *tokens, const struct tfev_token *token, const char *end)
{
	const char *next = tfev_skip_blanks(token->number.end, end);
	bool is_spelled = !isfinite(token->number.value) && !tfev_is_digit(token->number.digits_end[-1]);

	if (!is_spelled || next == end || tfev_token_joins(tokens, tokens->count - 1))
		return false;
	if (*next == ':' || *next == '=')
		return true;
	if (!tfev_is_letter(*next) || tfev_token_has_kind(tokens, tokens->count - 1, TFEV_TOKEN_NUMBER))
		return false;
	return tokens->count == 0 || !tfev_names_metric(TFEV_LAST(*tokens).text);
}

static const char *scan_number(const struct tfev_tokens *tokens, struct tfev_token *token, const char *end)
{
	const char *at = token->text.data;
	bool touches = tokens->count && !token->gap && TFEV_LAST(*tokens).kind != TFEV_TOKEN_MARK;

	/* In "5-10" the hyphen is no sign. */
	if ((touches && !tfev_is_digit(*at)) ||
	    !tfev_scan_printed_number(at, end, TFEV_DECIMAL_POINT, &token->number))
		return NULL;
	return is_word_in_name(tokens, token, end) ? NULL : token->number.end;
}

/* The point belongs to the word in "acc.: 0.5", "Val. Loss", "Avg. loss", "L.r. 0.1" and "Ep. 3". */
static bool is_abbreviation(struct tfev_str word, const char *end)
{
	static const char *const statistics[] = {"avg", "max", "min", "std", "tot", "est", NULL};
	const char *point = word.data + word.size;
	const char *next = point < end && *point == '.' ? tfev_skip_blanks(point + 1, end) : end;

	if (next == end)
		return false;
	if (*next == ':' || *next == '=')
		return true;
	return next > point + 1 && word.size <= LONGEST_ABBREVIATION &&
	       (tfev_is_digit(*next)
	            ? tfev_counter_kind_of(word) || tfev_names_metric(word) || tfev_str_has(word, '.')
	            : tfev_phase_in(word).size > 0 || tfev_str_index(word, statistics) >= 0);
}

/* The lower end of "batch [0-10]" or "1-10batch", which would otherwise be part of a code. */
static const char *scan_start_of_range(const struct tfev_tokens *tokens, struct tfev_token *token,
                                       const char *end)
{
	const char *at = token->text.data;
	const char *dash = tfev_skip_digits(at, end);

	if (dash == at || end - dash < 2 || *dash != '-' || !tfev_is_digit(dash[1]))
		return NULL;

	const char *upper_end = tfev_skip_digits(dash + 1, end);
	const char *unit_end = tfev_scan_word(upper_end, end);
	size_t name = tokens->count - 1 - tfev_token_is(tokens, tokens->count - 1, "[(:=");
	bool is_counted = unit_end ? tfev_counter_kind_of(tfev_str_between(upper_end, unit_end))
	                           : tfev_token_has_kind(tokens, name, TFEV_TOKEN_WORD) &&
	                                 tfev_counter_kind_of(tokens->items[name].text);

	if (!is_counted || (upper_end < end && *upper_end == '-'))
		return NULL;
	return tfev_scan_printed_number(at, dash, TFEV_DECIMAL_POINT, &token->number) ? dash : NULL;
}

/* As after "Rank-1" in "Rank-1: 94.5%", which is then a name. */
static bool has_decimals_after_sign(const char *at, const char *end)
{
	at = tfev_skip_blanks(at, end);
	if (at == end || (*at != ':' && *at != '='))
		return false;

	const char *digits = tfev_skip_blanks(at + 1, end);
	const char *point = tfev_skip_digits(digits, end);

	return point > digits && point < end && *point == '.';
}

/* More than the threshold in a name such as "AP0.75" has. */
static bool has_many_decimals(const char *point, const char *end)
{
	return end - point > 3 && *point == '.' && tfev_skip_digits(point + 1, end) == end;
}

/* "rank0", "epoch_12" and "loss0.693" are a word and a number, but "top 1" is one word. */
static const char *scan_word(const char *at, const char *end)
{
	const char *stop = tfev_scan_word(at, end);
	const char *digits = at;

	if (!stop)
		return NULL;
	if (is_abbreviation(tfev_str_between(at, stop), end))
		return stop + 1;
	if (tfev_str_is_caseless(tfev_str_between(at, stop), "top") && end - stop > 3 && stop[0] == ' ' &&
	    tfev_is_digit(stop[1]) && stop[2] == ' ')
		return stop + 2;
	while (digits < stop && !tfev_is_digit(*digits))
		digits++;

	struct tfev_str name = tfev_str_between(at, digits);
	const char *after = tfev_skip_digits(digits, stop);

	if (has_many_decimals(after, stop) && tfev_is_plain_score(name))
		return digits;
	if (digits == stop || (after < stop && !(*after == '/' && tfev_is_digit(after[1]))))
		return stop;
	return tfev_counter_kind_of(name) || (tfev_names_label(name) && !has_decimals_after_sign(stop, end))
	           ? digits
	           : stop;
}

/* A value such as the one in "file=batch_17", and not the name in "INFO: top1=0.5". */
static const char *scan_text_value(const struct tfev_tokens *tokens, const char *at, const char *end)
{
	size_t before = tokens->count - 1;
	bool is_quoted = tfev_token_is(tokens, before, "\"'");
	const char *stop = tfev_scan_identifier(at, end);

	if (!stop || !tfev_token_joins(tokens, before - is_quoted))
		return NULL;

	const char *next = tfev_skip_blanks(stop, end);

	if (is_quoted || tfev_token_is(tokens, before, "="))
		return stop;
	return next == end || *next == ',' || *next == '|' ? stop : NULL;
}

/* Such as "model_epoch12_loss0.4312", which is another word in each line. */
static bool is_made_up_name(struct tfev_str word, const char *end)
{
	const char *next = tfev_skip_blanks(word.data + word.size, end);
	size_t digits = 0;

	for (size_t i = 0; i < word.size; i++)
		digits += tfev_is_digit(word.data[i]);
	return digits > MOST_DIGITS_IN_NAME && (next == end || !(strchr(":=", *next) || tfev_is_digit(*next)));
}

/* A norm that stands free, such as "|g|" or "||step||", is a word in a line that has no walls. */
static const char *scan_norm(const struct tfev_tokens *tokens, const struct tfev_token *token,
                             const char *end)
{
	const char *at = token->text.data;

	if (*at != '|' || !token->gap || end - at < 2 || tfev_is_blank(at[1]))
		return NULL;

	size_t bars = at[1] == '|' ? 2 : 1;
	const char *stop = tfev_scan_word(at + bars, end);

	if (!stop || (size_t)(end - stop) < bars || memcmp(stop, at, bars) != 0)
		return NULL;
	stop += bars;
	for (size_t i = tokens->count; i-- > 0;)
		if (tfev_token_is_wall(tokens, i))
			return NULL;
	return (stop == end || tfev_is_blank(*stop)) && !memmem(stop, (size_t)(end - stop), " | ", 3) ? stop
	                                                                                              : NULL;
}

static const char *scan_mark(const char *at, const char *end)
{
	struct tfev_str rest = tfev_str_between(at, end);

	(void)tfev_utf8_next(&rest);
	while (end - at > 2 && at[2] == *at && rest.size && rest.data[0] == *at && strchr(".-=*_", *at))
		rest = tfev_str_skip(rest, 1);
	return rest.data;
}

/* Before any word, a bare clock is the time of day; later it is a duration. */
static const char *scan_stamp(const char *at, const char *end, bool had_word)
{
	struct tfev_date stamp;
	const char *stop = tfev_scan_stamp(at, end, &stamp);

	return stop && (stamp.month || !had_word) ? stop : NULL;
}

/* Gives the token its kind and its end, if there is an end. */
static TFEV_INLINE bool ends_as(struct tfev_token *token, enum tfev_token_kind kind, const char *stop)
{
	if (stop) {
		token->kind = kind;
		token->text.size = (size_t)(stop - token->text.data);
	}
	return stop != NULL;
}

static void scan_token(const struct tfev_tokens *tokens, struct tfev_token *token, const char *end,
                       bool had_word)
{
	const char *at = token->text.data;

	/* The letter in "I0131 14:05:09" is a level. */
	if (end - at > 1 && tfev_is_digit(at[1]) && tfev_is_letter(*at) && strchr("IWEF", *at) &&
	    scan_stamp(at + 1, end, true)) {
		(void)ends_as(token, TFEV_TOKEN_MARK, at + 1);
		return;
	}
	(void)(ends_as(token, TFEV_TOKEN_STAMP, scan_stamp(at, end, had_word)) ||
	       ends_as(token, TFEV_TOKEN_BAR, tfev_scan_bar(at, end)) ||
	       ends_as(token, TFEV_TOKEN_NUMBER, scan_start_of_range(tokens, token, end)) ||
	       ends_as(token, TFEV_TOKEN_FILLER, tfev_scan_filler(at, end)) ||
	       ends_as(token, TFEV_TOKEN_NUMBER, scan_number(tokens, token, end)) ||
	       ends_as(token, TFEV_TOKEN_FILLER, scan_text_value(tokens, at, end)) ||
	       ends_as(token, TFEV_TOKEN_WORD, scan_word(at, end)) ||
	       ends_as(token, TFEV_TOKEN_WORD, scan_norm(tokens, token, end)) ||
	       ends_as(token, TFEV_TOKEN_MARK, scan_mark(at, end)));
	if (token->kind == TFEV_TOKEN_WORD && is_made_up_name(token->text, end))
		token->kind = TFEV_TOKEN_FILLER;
}

/* For tokens that end with a closing bracket, a joint and a number: where the opening bracket is, if the
 * brackets are part of the number's name. Otherwise 0. */
static size_t find_group_in_name(const struct tfev_tokens *tokens)
{
	size_t close = tokens->count - 3;
	bool has_word = false;

	if (!tfev_token_joins(tokens, close + 1) || !tfev_token_is(tokens, close, ")]"))
		return 0;
	for (size_t i = close - 1; i > 0 && i < close && close - i < LONGEST_GROUP; i--) {
		const struct tfev_token *token = &tokens->items[i];

		if (tfev_token_is(tokens, i, "([")) {
			size_t open = i - tfev_token_is(tokens, i - 1, "@");
			bool follows_name = tfev_token_has_kind(tokens, open - 1, TFEV_TOKEN_WORD) ||
			                    (tfev_token_is(tokens, open - 1, ")") && open < i);

			return follows_name && (has_word || !token->gap) ? open : 0;
		}
		if (token->kind == TFEV_TOKEN_WORD && tfev_counter_kind_of(token->text) &&
		    !tfev_token_is(tokens, i + 1, ")]"))
			return 0;
		has_word |= token->kind == TFEV_TOKEN_WORD || tfev_token_is(tokens, i, "%");
	}
	return 0;
}

/* Makes one word of "time per step (ms)" or "AP (all) @[ IoU=0.50 ]", from the word before the brackets. */
static void join_group_to_name(struct tfev_tokens *tokens)
{
	size_t first = tokens->count > 4 ? find_group_in_name(tokens) : 0;

	if (first == 0)
		return;
	first -=
		tfev_token_is(tokens, first - 1, ")") && tfev_token_is(tokens, first - 3, "(") && first > 3 ? 4 : 1;

	struct tfev_token *name = &tokens->items[first];
	const struct tfev_token *close = &tokens->items[tokens->count - 3];

	if (name->kind != TFEV_TOKEN_WORD ||
	    (tfev_counter_kind_of(name->text) && close[-1].kind == TFEV_TOKEN_NUMBER))
		return;
	name->text = tfev_str_between(name->text.data, close->text.data + close->text.size);
	name[1] = close[1];
	name[2] = close[2];
	tokens->count = first + 3;
}

enum tfev_status tfev_tokenize(struct tfev_tokens *tokens, struct tfev_str line, struct tfev_error *err)
{
	const char *end = line.data + line.size;
	bool had_word = false;

	tokens->count = 0;
	for (const char *at = line.data; tfev_skip_blanks(at, end) < end;) {
		struct tfev_token token = {.text.data = tfev_skip_blanks(at, end)};

		if (token.text.data > at)
			token.gap = token.text.data - at > 1 || *at == '\t' ? TFEV_GAP_WIDE : TFEV_GAP_SPACE;
		scan_token(tokens, &token, end, had_word);
		at = token.text.data + token.text.size;
		had_word |= token.kind == TFEV_TOKEN_WORD && !tfev_is_level_word(token.text);
		TFEV_TRY(TFEV_APPEND(*tokens, token, err));
		if (token.kind == TFEV_TOKEN_NUMBER)
			join_group_to_name(tokens);
	}
	return TFEV_OK;
}
