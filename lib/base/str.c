#include "base/str.h"

bool tfev_is_dash(const char *path)
{
	return path && strcmp(path, "-") == 0;
}

int tfev_str_compare(struct tfev_str a, struct tfev_str b)
{
	size_t shared = TFEV_MIN(a.size, b.size);
	int order = shared ? memcmp(a.data, b.data, shared) : 0;

	return order ? order : TFEV_ORDER(a.size, b.size);
}

bool tfev_str_is(struct tfev_str text, const char *word)
{
	return tfev_str_equal(text, tfev_str(word));
}

bool tfev_str_is_caseless(struct tfev_str text, const char *word)
{
	for (size_t i = 0; i < text.size; i++)
		if (!word[i] || tfev_lower(text.data[i]) != tfev_lower(word[i]))
			return false;
	return !word[text.size];
}

bool tfev_str_starts(struct tfev_str text, const char *prefix)
{
	return tfev_str_has_prefix(text, tfev_str(prefix));
}

bool tfev_str_has_prefix(struct tfev_str text, struct tfev_str prefix)
{
	return text.size >= prefix.size && tfev_str_equal(tfev_str_head(text, prefix.size), prefix);
}

bool tfev_str_ends(struct tfev_str text, const char *suffix)
{
	size_t size = strlen(suffix);

	return text.size >= size && tfev_str_is(tfev_str_skip(text, text.size - size), suffix);
}

bool tfev_str_has(struct tfev_str text, char byte)
{
	return text.size && memchr(text.data, byte, text.size);
}

size_t tfev_str_count(struct tfev_str text, char byte)
{
	size_t count = 0;

	for (const char *found; text.size && (found = memchr(text.data, byte, text.size)); count++)
		text = tfev_str_skip(text, (size_t)(found + 1 - text.data));
	return count;
}

struct tfev_str tfev_str_trim(struct tfev_str text)
{
	while (text.size && tfev_is_space(text.data[0]))
		text = tfev_str_skip(text, 1);
	while (text.size && tfev_is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

struct tfev_str tfev_str_common_start(struct tfev_str a, struct tfev_str b)
{
	size_t size = 0;

	while (size < a.size && size < b.size && a.data[size] == b.data[size])
		size++;
	return tfev_str_head(a, size);
}

struct tfev_str tfev_str_whole_lines(struct tfev_str text)
{
	while (text.size && text.data[text.size - 1] != '\n')
		text.size--;
	return text;
}

int tfev_str_index(struct tfev_str text, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (tfev_str_is_caseless(text, words[i]))
			return i;
	return -1;
}

bool tfev_str_take(struct tfev_str *text, const char *prefix)
{
	if (!tfev_str_starts(*text, prefix))
		return false;
	*text = tfev_str_skip(*text, strlen(prefix));
	return true;
}

bool tfev_str_split(struct tfev_str *rest, char separator, struct tfev_str *field)
{
	if (!rest->data)
		return false;

	const char *found = memchr(rest->data, separator, rest->size);

	*field = found ? tfev_str_between(rest->data, found) : *rest;
	*rest = found ? tfev_str_skip(*rest, field->size + 1) : (struct tfev_str){0};
	return true;
}

bool tfev_str_split_last(struct tfev_str text, char separator, struct tfev_str *before,
                         struct tfev_str *after)
{
	for (size_t i = text.size; i > 0; i--) {
		if (text.data[i - 1] == separator) {
			*before = tfev_str_head(text, i - 1);
			*after = tfev_str_skip(text, i);
			return true;
		}
	}
	return false;
}
