#include "format/yaml_values.h"

#include <limits.h>

#include "base/base64.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/parse.h"

#define STANDARD_TAG "tag:yaml.org,2002:"
#define DECIMAL "0123456789"

/* A word counts in three spellings, such as "yes", "Yes" and "YES". */
static bool is_spelling_of(struct tfev_str text, const char *word)
{
	size_t first = tfev_str_starts(text, ".");
	size_t capitals = 0;

	if (!tfev_str_is_caseless(text, word))
		return false;
	for (size_t i = first; i < text.size; i++)
		capitals += text.data[i] != word[i];
	return capitals == 0 || capitals == text.size - first ||
	       (capitals == 1 && text.data[first] != word[first]);
}

static const char *json_for_word(struct tfev_str text)
{
	static const char *const words[][2] = {
		{"null", "null"}, {"true", "true"}, {"false", "false"}, {"yes", "true"},
		{"no", "false"},  {"on", "true"},   {"off", "false"},
	};

	if (text.size == 0 || tfev_str_is(text, "~"))
		return "null";
	if (tfev_str_is(text, ".nan") || tfev_str_is(text, ".NaN") || tfev_str_is(text, ".NAN"))
		return "NaN";
	for (size_t i = 0; i < TFEV_COUNT(words); i++)
		if (is_spelling_of(text, words[i][0]))
			return words[i][1];
	return NULL;
}

/* Whether the text has some of these digits, and nothing else but underscores. */
static bool has_only(struct tfev_str text, const char *digits)
{
	for (size_t i = 0; i < text.size; i++)
		if (text.data[i] != '_' && !tfev_str_has(tfev_str(digits), text.data[i]))
			return false;
	return tfev_str_count(text, '_') < text.size;
}

/* Returns false for anything else, and for an integer beyond 64 bits. */
static bool parse_in_base(struct tfev_str text, unsigned base, const char *digits, uint64_t *value)
{
	*value = 0;
	if (!has_only(text, digits))
		return false;
	for (size_t i = 0; i < text.size; i++) {
		char c = tfev_lower(text.data[i]);
		unsigned digit = (unsigned)(tfev_is_digit(c) ? c - '0' : c - 'a' + 10);

		if (c != '_' &&
		    (__builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit, value)))
			return false;
	}
	return true;
}

/* Such as 1:30:00, where each later part has one or two digits and is below 60. */
static bool parse_base_60(struct tfev_str text, uint64_t *value)
{
	struct tfev_str part;

	if (!tfev_str_split(&text, ':', &part) || !parse_in_base(part, 10, DECIMAL, value))
		return false;
	for (uint64_t more; tfev_str_split(&text, ':', &part);)
		if (part.size > 2 || tfev_str_has(part, '_') || !parse_in_base(part, 10, DECIMAL, &more) ||
		    more >= 60 || __builtin_mul_overflow(*value, 60, value) ||
		    __builtin_add_overflow(*value, more, value))
			return false;
	return true;
}

static void add_without_underscores(struct tfev_buf *out, struct tfev_str text)
{
	for (size_t i = 0; i < text.size; i++)
		tfev_buf_repeat(out, text.data[i], text.data[i] != '_');
}

/* This and add_real take text without its sign, and return false, having added nothing, if it is not theirs.
 */
static bool add_integer(struct tfev_buf *json, struct tfev_str text)
{
	uint64_t value;
	bool is_integer;

	if (text.size == 0 || !tfev_is_digit(text.data[0]))
		return false;

	/* Decimal digits are copied, so there may be any number of them. */
	if (text.data[0] != '0' && has_only(text, DECIMAL)) {
		add_without_underscores(json, text);
		return true;
	}
	if (tfev_str_take(&text, "0x"))
		is_integer = parse_in_base(text, 16, DECIMAL "abcdefABCDEF", &value);
	else if (tfev_str_take(&text, "0b"))
		is_integer = parse_in_base(text, 2, "01", &value);
	else if (text.data[0] == '0')
		is_integer = parse_in_base(text, 8, "01234567", &value);
	else
		is_integer = parse_base_60(text, &value);
	if (is_integer)
		tfev_buf_number(json, tfev_unsigned(value));
	return is_integer;
}

/* As Python's json module prints it, so a whole number keeps its ".0". */
static void add_double(struct tfev_buf *json, double value)
{
	struct tfev_shown shown = tfev_show(tfev_double(value));

	tfev_buf_text(json, isinf(value) ? "Infinity" : shown.text);
	if (isfinite(value) && !strpbrk(shown.text, ".e"))
		tfev_buf_text(json, ".0");
}

static bool add_real(struct tfev_buf *json, struct tfev_str text)
{
	struct tfev_str mantissa = text, exponent;
	struct tfev_buf digits = {0};
	double value = INFINITY;

	if (!tfev_str_split_last(text, 'e', &mantissa, &exponent) &&
	    !tfev_str_split_last(text, 'E', &mantissa, &exponent))
		exponent = TFEV_STR("");

	bool is_marked = tfev_str_has(text, '.') || mantissa.size < text.size;
	bool is_real = is_spelling_of(text, ".inf");

	if (is_marked && has_only(mantissa, DECIMAL ".") && text.data[0] != '_' && !tfev_str_starts(text, "._") &&
	    !tfev_str_has(exponent, '_')) {
		add_without_underscores(&digits, text);
		is_real = tfev_parse_double(tfev_buf_str(&digits), &value);
	}
	if (is_real)
		add_double(json, value);
	json->failed |= digits.failed;
	tfev_buf_free(&digits);
	return is_real;
}

void tfev_yaml_add_plain(struct tfev_buf *json, struct tfev_str text)
{
	const char *word = json_for_word(text);
	struct tfev_str magnitude = text;
	size_t start = json->size;

	if (word) {
		tfev_buf_text(json, word);
		return;
	}
	if (tfev_str_take(&magnitude, "-"))
		tfev_buf_byte(json, '-');
	else
		(void)tfev_str_take(&magnitude, "+");
	if (!add_integer(json, magnitude) && !add_real(json, magnitude)) {
		json->size = start;
		tfev_escape_json(json, text);
	}
}

static bool is_scalar(const struct tfev_yaml_node *node)
{
	return node->kind == TFEV_YAML_STRING || node->kind == TFEV_YAML_PLAIN;
}

static bool is_sequence_of(const struct tfev_yaml_node *node, size_t count)
{
	return node->kind == TFEV_YAML_SEQUENCE && node->count == count;
}

/* The value under a key, or NULL. */
static const struct tfev_yaml_node *member_of(const struct tfev_yaml_node *node, const char *key)
{
	for (size_t i = 0; node->kind == TFEV_YAML_MAPPING && i < node->count; i += 2)
		if (tfev_str_is(node->items[i]->text, key))
			return node->items[i + 1];
	return NULL;
}

/* The arguments of a path are its parts, of which the first may be "/". */
static enum tfev_status join_path(struct tfev_yaml_node *node, struct tfev_arena *arena,
                                  struct tfev_error *err)
{
	struct tfev_buf path = {0};

	for (size_t i = 0; i < node->count && path.size <= PATH_MAX; i++) {
		bool ends_in_slash =
			tfev_str_ends(tfev_buf_str(&path), "/") || tfev_str_ends(tfev_buf_str(&path), "\\");

		tfev_buf_repeat(&path, '/', path.size && !ends_in_slash);
		tfev_buf_add(&path, node->items[i]->text);
	}
	if (path.size > PATH_MAX) {
		tfev_buf_free(&path);
		return TFEV_OK;
	}
	tfev_buf_text(&path, path.size ? "" : ".");
	*node = (struct tfev_yaml_node){.kind = TFEV_YAML_STRING};
	return tfev_arena_take(arena, &path, &node->text, err);
}

/* The argument of an OrderedDict is a list of pairs. */
static enum tfev_status join_pairs(struct tfev_yaml_node *node, const struct tfev_yaml_node *pairs,
                                   struct tfev_arena *arena, struct tfev_error *err)
{
	for (size_t i = 0; i < pairs->count; i++)
		if (!is_sequence_of(pairs->items[i], 2))
			return TFEV_OK;

	const struct tfev_yaml_node **items = tfev_arena_alloc(arena, 2 * pairs->count + 1, sizeof *items);

	if (!items)
		return tfev_no_memory(err);
	for (size_t i = 0; i < 2 * pairs->count; i++)
		items[i] = pairs->items[i / 2]->items[i % 2];
	*node = (struct tfev_yaml_node){.kind = TFEV_YAML_MAPPING, .items = items, .count = 2 * pairs->count};
	return TFEV_OK;
}

/* Adds the YAML for the little-endian bytes of a value whose type is such as "f8"; or nothing. */
static void add_numpy_value(struct tfev_buf *out, struct tfev_str type, struct tfev_str bytes)
{
	char word[sizeof(uint64_t)] = {0};

	if (type.size != 2 || bytes.size == 0 || bytes.size > sizeof word ||
	    (size_t)type.data[1] != '0' + bytes.size)
		return;
	memset(word, type.data[0] == 'i' && (bytes.data[bytes.size - 1] & 0x80) ? 0xFF : 0, sizeof word);
	memcpy(word, bytes.data, bytes.size);

	uint64_t bits = tfev_load64(word);
	double real = bytes.size == sizeof real
	                  ? tfev_double_from_bits(bits)
	                  : tfev_number_shown(tfev_float(tfev_float_from_bits((uint32_t)bits)));

	if (type.data[0] == 'b')
		tfev_buf_text(out, bits ? "true" : "false");
	else if (type.data[0] == 'i' || type.data[0] == 'u')
		tfev_buf_number(out, type.data[0] == 'i' ? tfev_integer((int64_t)bits) : tfev_unsigned(bits));
	else if (type.data[0] == 'f' && bytes.size >= sizeof(float) && isfinite(real))
		add_double(out, real);
	else if (type.data[0] == 'f' && bytes.size >= sizeof(float))
		tfev_buf_text(out, isnan(real) ? ".nan" : real > 0 ? ".inf" : "-.inf");
}

/* The arguments of a NumPy scalar are its dtype, and its bytes in base64. */
static enum tfev_status read_numpy_scalar(struct tfev_yaml_node *node, struct tfev_arena *arena,
                                          struct tfev_error *err)
{
	const struct tfev_yaml_node *type = member_of(node->items[0], "args");
	const struct tfev_yaml_node *state = member_of(node->items[0], "state");
	struct tfev_buf bytes = {0}, value = {0};

	if (!type || !type->count || !state || state->count < 2 || tfev_str_is(state->items[1]->text, ">"))
		return TFEV_OK;
	if (tfev_base64_decode(&bytes, tfev_str_trim(node->items[1]->text)))
		add_numpy_value(&value, type->items[0]->text, tfev_buf_str(&bytes));
	value.failed |= bytes.failed;
	tfev_buf_free(&bytes);
	if (value.size == 0 && !value.failed)
		return TFEV_OK;
	*node = (struct tfev_yaml_node){.kind = TFEV_YAML_PLAIN};
	return tfev_arena_take(arena, &value, &node->text, err);
}

/* For an object that PyYAML has written as a call: a sequence of arguments, or a mapping of its parts. */
static enum tfev_status read_call(struct tfev_yaml_node *node, struct tfev_str function,
                                  struct tfev_arena *arena, struct tfev_error *err)
{
	const struct tfev_yaml_node *items = member_of(node, "dictitems");

	if (items)
		*node = *items;
	if (items || node->kind != TFEV_YAML_SEQUENCE)
		return TFEV_OK;
	if (tfev_str_starts(function, "pathlib."))
		return join_path(node, arena, err);
	if (tfev_str_is(function, "collections.OrderedDict") && node->count == 1)
		return join_pairs(node, node->items[0], arena, err);
	if (tfev_str_starts(function, "numpy.") && tfev_str_ends(function, ".scalar") && node->count == 2)
		return read_numpy_scalar(node, arena, err);

	/* Such as a member of an enum, or a torch.device. */
	if (node->count == 1 && is_scalar(node->items[0]))
		*node = *node->items[0];
	return TFEV_OK;
}

enum tfev_status tfev_yaml_apply_tag(struct tfev_yaml_node *node, struct tfev_str tag,
                                     struct tfev_arena *arena, struct tfev_error *err)
{
	static const char *const typed[] = {"null", "bool", "int", "float", "merge", NULL};
	bool is_standard = tfev_str_take(&tag, STANDARD_TAG);

	if (is_scalar(node))
		node->kind = is_standard && tfev_str_index(tag, typed) >= 0 ? TFEV_YAML_PLAIN : TFEV_YAML_STRING;
	if (!is_standard)
		return TFEV_OK;
	if (tfev_str_take(&tag, "python/name:") || tfev_str_take(&tag, "python/module:")) {
		*node = (struct tfev_yaml_node){.kind = TFEV_YAML_STRING, .text = tag};
		return tfev_arena_keep(arena, &node->text, err);
	}
	if (tfev_str_take(&tag, "python/object/apply:") || tfev_str_take(&tag, "python/object/new:"))
		return read_call(node, tag, arena, err);
	return TFEV_OK;
}
