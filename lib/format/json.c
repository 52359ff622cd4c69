#include "format/json.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>

#include "base/escape.h"
#include "base/limits.h"
#include "base/parse.h"
#include "base/utf8.h"
#include "format/text.h"

/* cJSON gets a number as a string that starts with the first of these, and a NUL as the second. Neither
 * occurs in UTF-8. */
#define NUMBER_MARK "\xF8\x88"
#define NUL_MARK "\xC0\x80"

static bool is_bare(char c)
{
	return tfev_is_digit(c) || tfev_is_letter(c) || c == '-' || c == '+' || c == '.';
}

static size_t bare_size(struct tfev_str text)
{
	size_t size = 0;

	while (size < text.size && is_bare(text.data[size]))
		size++;
	return size;
}

/* The size of the string that text starts with, with both quotes; 0 if it is not closed. */
static size_t string_size(struct tfev_str text)
{
	for (size_t i = 1; i < text.size; i += text.data[i] == '\\' ? 2 : 1)
		if (text.data[i] == '"')
			return i + 1;
	return 0;
}

size_t tfev_json_value_size(struct tfev_str text)
{
	size_t depth = 0;

	if (text.size && is_bare(text.data[0]))
		return bare_size(text) < text.size ? bare_size(text) : 0;
	for (size_t at = 0; at < text.size;) {
		char c = text.data[at];
		size_t size = c == '"' ? string_size(tfev_str_skip(text, at)) : 1;

		if (size == 0)
			break;
		at += size;
		depth += c == '{' || c == '[';
		depth -= depth && (c == '}' || c == ']');
		if (depth == 0)
			return at;
	}
	return 0;
}

static bool starts_with_word(struct tfev_str line)
{
	while (tfev_str_take(&line, " ") || tfev_str_take(&line, "\t"))
		continue;
	return line.size && tfev_is_letter(line.data[0]);
}

bool tfev_looks_like_json(struct tfev_str text)
{
	double number;

	text = tfev_str_trim(text);
	if (text.size == 0 || (text.data[0] != '{' && text.data[0] != '['))
		return false;

	struct tfev_str inside = tfev_str_trim(tfev_str_skip(text, 1));
	struct tfev_str word = tfev_str_head(inside, bare_size(inside));
	struct tfev_str after = tfev_str_skip(inside, word.size);

	/* Python's {'loss': 0.5}, and a counter before a line of text, as in "[10] loss: 0.5". */
	if (tfev_str_starts(inside, "'") || (word.size && tfev_str_take(&after, "]") && starts_with_word(after)))
		return false;
	return text.data[0] == '{' || word.size == 0 || tfev_parse_double(word, &number) ||
	       tfev_str_is(word, "null") || tfev_str_is(word, "true") || tfev_str_is(word, "false");
}

/* Whether text starts with the escape of a surrogate whose second digit is one of these. */
static bool starts_with_surrogate(struct tfev_str text, const char *second_digits)
{
	return text.size >= 6 && tfev_str_starts(text, "\\u") && tfev_lower(text.data[2]) == 'd' &&
	       tfev_str_has(tfev_str(second_digits), tfev_lower(text.data[3])) &&
	       isxdigit((uint8_t)text.data[4]) && isxdigit((uint8_t)text.data[5]);
}

/* The size of the escape that text starts with, as far as it matters here, and what cJSON must get in its
 * place, if anything. Python writes half a surrogate pair for a string that was cut or was not UTF-8. */
static size_t read_escape(struct tfev_str text, const char **substitute)
{
	if (starts_with_surrogate(text, "89ab") && starts_with_surrogate(tfev_str_skip(text, 6), "cdef"))
		return 12;
	if (starts_with_surrogate(text, "89abcdef"))
		*substitute = TFEV_REPLACEMENT;
	else if (tfev_str_starts(text, "\\u0000"))
		*substitute = NUL_MARK;
	return *substitute ? 6 : 2;
}

static void mark_string(struct tfev_buf *out, struct tfev_str string)
{
	size_t from = 0;

	for (size_t i = 0; i < string.size;) {
		const char *substitute = NULL;
		size_t size = string.data[i] == '\\' ? read_escape(tfev_str_skip(string, i), &substitute) : 1;

		if (substitute) {
			tfev_text_add_utf8(out, (struct tfev_str){string.data + from, i - from});
			tfev_buf_text(out, substitute);
			from = i + size;
		}
		i += size;
	}
	tfev_text_add_utf8(out, tfev_str_skip(string, from));
}

static enum tfev_status refuse(struct tfev_str text, size_t offset, uint64_t line, const char *cause,
                               struct tfev_error *err)
{
	struct tfev_str rest = tfev_str_skip(text, offset);
	struct tfev_str near = rest;

	line += tfev_str_count(tfev_str_head(text, offset), '\n');
	if (tfev_str_trim(rest).size == 0)
		return tfev_fail(err, TFEV_INVALID, "line %" PRIu64 ": the JSON ends too soon", line);
	(void)tfev_str_split(&rest, '\n', &near);
	return tfev_fail(err, TFEV_INVALID, "line %" PRIu64 ": %s at `%.*s`", line, cause,
	                 (int)TFEV_MIN(near.size, 30), near.data);
}

/* The first byte from an offset on that is no space, or 0. */
static char next_byte(struct tfev_str text, size_t offset)
{
	while (offset < text.size && tfev_is_space(text.data[offset]))
		offset++;
	return (char)(offset < text.size ? text.data[offset] : 0);
}

/* Copies text with its marks, until the copy would pass `limit` bytes. *used is how far it came. */
static enum tfev_status mark(struct tfev_str text, uint64_t line, size_t limit, struct tfev_buf *out,
                             size_t *used, struct tfev_error *err)
{
	int depth = 0;
	double number;

	for (*used = 0; *used < text.size;) {
		struct tfev_str rest = tfev_str_skip(text, *used);
		char c = rest.data[0];
		size_t size = c == '"' ? string_size(rest) : TFEV_MAX(bare_size(rest), 1);
		struct tfev_str token = tfev_str_head(rest, size);

		depth += (c == '{' || c == '[') - (c == '}' || c == ']');
		if (depth > TFEV_MAX_NESTING)
			return refuse(text, *used, line, "past the limit of 100 levels of nesting", err);
		if (size == 0 || tfev_str_has(token, '\0'))
			return refuse(text, *used, line, size ? "a zero byte" : "a string is never closed", err);

		if (is_bare(c) && next_byte(rest, size) == ':')
			return refuse(text, *used, line, "not valid JSON", err);
		if (c == ',' && (next_byte(rest, size) == '}' || next_byte(rest, size) == ']'))
			return refuse(text, *used, line, "not valid JSON: a comma with nothing after it", err);
		if (c == '\'' || c == '/')
			return refuse(text, *used, line, c == '/' ? "JSON has no comments" : "JSON needs double quotes",
			              err);

		if (is_bare(c) && tfev_parse_double(token, &number)) {
			tfev_buf_text(out, "\"" NUMBER_MARK);
			tfev_buf_add(out, token);
			tfev_buf_byte(out, '"');
		} else if (is_bare(c) && !tfev_is_letter(c)) {
			return refuse(text, *used, line, "a malformed number", err);
		} else {
			mark_string(out, token);
		}
		if (out->size > limit)
			break;
		*used += size;
	}
	return tfev_buf_status(out, err);
}

/* cJSON keeps the place of the last error in a global variable. */
static cJSON *parse_alone(const char *text, size_t size, const char **stop, bool *no_memory)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	(void)pthread_mutex_lock(&lock);
	errno = 0;

	cJSON *root = cJSON_ParseWithLengthOpts(text, size + 1, stop, true);

	*no_memory = errno == ENOMEM;
	(void)pthread_mutex_unlock(&lock);
	return root;
}

static enum tfev_status parse(struct tfev_str text, uint64_t line, struct tfev_buf *marked, cJSON **root,
                              struct tfev_error *err)
{
	size_t used;
	bool no_memory;

	TFEV_TRY(mark(text, line, SIZE_MAX, marked, &used, err));

	const char *start = tfev_buf_cstr(marked);
	const char *stop = start;

	TFEV_TRY(tfev_buf_status(marked, err));
	*root = parse_alone(start, marked->size, &stop, &no_memory);
	if (*root)
		return TFEV_OK;
	if (no_memory)
		return tfev_no_memory(err);

	/* Marking again, as far as cJSON came, finds the same place in the original. */
	size_t failed_at = (size_t)(stop - start);

	marked->size = 0;
	TFEV_TRY(mark(text, line, failed_at, marked, &used, err));
	return refuse(text, used, line, "not valid JSON", err);
}

enum tfev_status tfev_json_parse(struct tfev_str text, uint64_t line, cJSON **root, struct tfev_error *err)
{
	struct tfev_buf marked = {0};

	*root = NULL;

	enum tfev_status status = parse(text, line, &marked, root, err);

	tfev_buf_free(&marked);
	return status;
}

bool tfev_json_number(const cJSON *item, struct tfev_str *text)
{
	*text = tfev_str(cJSON_IsString(item) ? item->valuestring : "");
	return tfev_str_take(text, NUMBER_MARK);
}

bool tfev_json_is_string(const cJSON *item)
{
	struct tfev_str text;

	return cJSON_IsString(item) && !tfev_json_number(item, &text);
}

void tfev_json_add_string(struct tfev_buf *out, const char *string)
{
	for (const char *nul; (nul = strstr(string, NUL_MARK)); string = nul + strlen(NUL_MARK)) {
		tfev_buf_add(out, tfev_str_between(string, nul));
		tfev_buf_byte(out, '\0');
	}
	tfev_buf_text(out, string);
}

enum tfev_status tfev_json_read_string(struct tfev_str text, uint64_t line, struct tfev_buf *out,
                                       struct tfev_error *err)
{
	cJSON *root;

	TFEV_TRY(tfev_json_parse(text, line, &root, err));

	bool is_string = tfev_json_is_string(root);

	if (is_string)
		tfev_json_add_string(out, root->valuestring);
	cJSON_Delete(root);
	return is_string ? tfev_buf_status(out, err) : TFEV_END;
}

enum tfev_status tfev_json_check(struct tfev_str text, uint64_t line, struct tfev_error *err)
{
	cJSON *root;

	TFEV_TRY(tfev_json_parse(text, line, &root, err));
	cJSON_Delete(root);
	return TFEV_OK;
}

/* A place in a text. */
struct cursor {
	struct tfev_str rest;
	uint64_t line;
};

static struct tfev_str advance(struct cursor *cursor, size_t size)
{
	struct tfev_str passed = tfev_str_head(cursor->rest, size);

	cursor->line += tfev_str_count(passed, '\n');
	cursor->rest = tfev_str_skip(cursor->rest, size);
	return passed;
}

static void skip_space(struct cursor *cursor)
{
	while (cursor->rest.size && tfev_is_space(cursor->rest.data[0]))
		advance(cursor, 1);
}

static bool take_token(struct cursor *cursor, const char *token)
{
	skip_space(cursor);

	bool is_there = tfev_str_take(&cursor->rest, token);

	skip_space(cursor);
	return is_there;
}

/* Gives TFEV_END if no member comes next. */
static enum tfev_status take_member(struct cursor *cursor, struct tfev_buf *key,
                                    struct tfev_json_member *member, struct tfev_error *err)
{
	key->size = 0;
	if (!tfev_str_starts(cursor->rest, "\"") || string_size(cursor->rest) == 0)
		return TFEV_END;

	uint64_t line = cursor->line;

	TFEV_TRY(tfev_json_read_string(advance(cursor, string_size(cursor->rest)), line, key, err));
	if (!take_token(cursor, ":"))
		return TFEV_END;
	*member = (struct tfev_json_member){.key = tfev_buf_str(key), .line = cursor->line};
	member->value = advance(cursor, tfev_json_value_size(cursor->rest));
	return member->value.size ? TFEV_OK : TFEV_END;
}

/* Gives TFEV_END unless the text has the form of an object. */
static enum tfev_status take_members(struct cursor cursor, struct tfev_buf *key, tfev_json_member_fn *each,
                                     void *context, struct tfev_error *err)
{
	struct tfev_json_member member;

	if (!take_token(&cursor, "{"))
		return TFEV_END;
	for (bool is_first = true; !take_token(&cursor, "}"); is_first = false) {
		if (!is_first && !take_token(&cursor, ","))
			return TFEV_END;
		TFEV_TRY(take_member(&cursor, key, &member, err));
		TFEV_TRY(each(context, &member, err));
	}
	return cursor.rest.size ? TFEV_END : TFEV_OK;
}

enum tfev_status tfev_json_each_member(struct tfev_str text, uint64_t line, tfev_json_member_fn *each,
                                       void *context, struct tfev_error *err)
{
	struct tfev_buf key = {0};
	enum tfev_status status = take_members((struct cursor){text, line}, &key, each, context, err);

	tfev_buf_free(&key);

	/* The parser says what is wrong. */
	if (status == TFEV_END)
		TFEV_TRY(tfev_json_check(text, line, err));
	return status;
}

static void print_string(struct tfev_buf *out, const char *string)
{
	struct tfev_buf plain = {0};

	tfev_json_add_string(&plain, string);
	tfev_escape_json(out, tfev_buf_str(&plain));
	out->failed |= plain.failed;
	tfev_buf_free(&plain);
}

static void print_children(struct tfev_buf *out, const cJSON *parent)
{
	bool is_object = cJSON_IsObject(parent);

	tfev_buf_byte(out, is_object ? '{' : '[');
	TFEV_JSON_EACH (child, parent) {
		if (is_object) {
			print_string(out, child->string);
			tfev_buf_byte(out, ':');
		}
		tfev_json_print(out, child);
		tfev_buf_text(out, child->next ? "," : "");
	}
	tfev_buf_byte(out, is_object ? '}' : ']');
}

void tfev_json_print(struct tfev_buf *out, const cJSON *item)
{
	struct tfev_str number;

	if (tfev_json_number(item, &number))
		tfev_buf_add(out, number);
	else if (cJSON_IsString(item))
		print_string(out, item->valuestring);
	else if (cJSON_IsBool(item))
		tfev_buf_text(out, cJSON_IsTrue(item) ? "true" : "false");
	else if (cJSON_IsNull(item))
		tfev_buf_text(out, "null");
	else
		print_children(out, item);
}
