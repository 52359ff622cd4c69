#include "console/filler.h"

#include "base/utf8.h"
#include "console/number.h"
#include "console/screen.h"

#define LONGEST_FILLER 1024 /* Bytes. Bounds the work at each place in a line. */
#define FIRST_IDEOGRAPH 0x2E80

static struct tfev_str nearby(const char *at, const char *end)
{
	return (struct tfev_str){at, TFEV_MIN((size_t)(end - at), LONGEST_FILLER)};
}

static const char *end_of(struct tfev_str text)
{
	return text.data + text.size;
}

static size_t take_any(struct tfev_str *text, const char *bytes)
{
	size_t count = 0;

	while (count < text->size && text->data[count] && strchr(bytes, text->data[count]))
		count++;
	*text = tfev_str_skip(*text, count);
	return count;
}

static size_t take_digits(struct tfev_str *text)
{
	size_t count = (size_t)(tfev_skip_digits(text->data, end_of(*text)) - text->data);

	*text = tfev_str_skip(*text, count);
	return count;
}

/* Lines and blocks, but not the upright lines between the cells of a table. */
static size_t take_blocks(struct tfev_str *text)
{
	size_t count = 0;

	for (struct tfev_str rest = *text; rest.size; *text = rest, count++) {
		uint32_t code = tfev_utf8_next(&rest);

		if (code != 0x2500 && code != 0x2501 && (code < 0x2574 || code > 0x25A1))
			break;
	}
	return count;
}

/* Notebooks show "45% 9/20 [00:01<00:02]", with nothing drawn. */
static bool is_count_of_bar(struct tfev_str text)
{
	return take_any(&text, " ") && take_digits(&text) && tfev_str_take(&text, "/") && take_digits(&text) &&
	       tfev_str_take(&text, " [");
}

const char *tfev_scan_bar(const char *at, const char *end)
{
	struct tfev_str text = nearby(at, end);

	if (tfev_is_letter(*at))
		return NULL;
	if (tfev_str_take(&text, "["))
		return take_any(&text, "=>.#- ") + take_blocks(&text) + take_any(&text, ".- ") >= 8 &&
		               tfev_str_take(&text, "]")
		           ? text.data
		           : NULL;

	bool has_percent = take_any(&text, "0123456789.") && tfev_str_take(&text, "%");

	if (!has_percent && text.data != at)
		return NULL;
	if (tfev_str_take(&text, "|")) {
		size_t blocks = take_blocks(&text);
		const char *end_of_blocks = text.data;
		size_t drawn = blocks + take_any(&text, has_percent ? "#0123456789" : "#");

		(void)take_any(&text, " -");
		if ((has_percent || drawn) && tfev_str_take(&text, "|"))
			return text.data;

		/* Such as "25%|██▌     , loss=0.5", which is open at the right. */
		return has_percent && blocks ? end_of_blocks : NULL;
	}
	if (has_percent && is_count_of_bar(text))
		return text.data;
	(void)take_any(&text, " ");
	return take_blocks(&text) >= 5 ? text.data : NULL;
}

/* "2:05", "2:05.09PM" or "1 day, 2:05:09.25". In "epoch 2:05.25", a colon joins two numbers. */
static bool take_clock(struct tfev_str *text)
{
	struct tfev_str rest = *text;

	if (!take_digits(&rest))
		return false;
	if ((tfev_str_take(&rest, " day, ") || tfev_str_take(&rest, " days, ")) && !take_digits(&rest))
		return false;
	if (!tfev_str_take(&rest, ":") || take_digits(&rest) != 2)
		return false;

	bool has_hours = rest.size > 2 && rest.data[0] == ':' && tfev_is_digit(rest.data[1]);

	if (has_hours)
		(void)(tfev_str_take(&rest, ":") && take_digits(&rest));
	if (rest.size > 1 && rest.data[0] == '.' && tfev_is_digit(rest.data[1]) &&
	    !(tfev_str_take(&rest, ".") && take_digits(&rest) &&
	      (has_hours || tfev_str_take(&rest, "AM") || tfev_str_take(&rest, "PM"))))
		return false;
	*text = rest;
	return true;
}

/* The times and the rate after a bar. The rate turns from "it/s" into "s/it" when the work slows down. */
static bool take_timing(struct tfev_str *text)
{
	if (!tfev_str_take(text, "[") || !take_clock(text) || !tfev_str_take(text, "<"))
		return false;
	(void)take_any(text, "0123456789:?");
	if (tfev_str_take(text, ","))
		while (text->size && text->data[0] != ',' && text->data[0] != ']')
			*text = tfev_str_skip(*text, 1);
	return true;
}

static bool is_file_name(struct tfev_str name)
{
	static const char *const extensions[] = {
		"py",  "cpp",  "cc",  "cu",   "c",     "h",   "go",  "jl",   "lua",  "pt",  "pth",         "ckpt",
		"h5",  "hdf5", "bin", "json", "jsonl", "npz", "npy", "png",  "jpg",  "txt", "safetensors", "keras",
		"pkl", "tar",  "gz",  "zip",  "csv",   "wav", "log", "yaml", "onnx", NULL};
	struct tfev_str stem;
	struct tfev_str extension;

	if (tfev_is_digit(name.data[0]) && tfev_is_digit(name.data[name.size - 1]))
		return false;
	return tfev_str_starts(name, "./") || tfev_str_starts(name, "../") || tfev_str_starts(name, "~/") ||
	       tfev_str_has(name, '\\') || (name.data[0] == '/' && tfev_str_count(name, '/') > 1) ||
	       (tfev_str_split_last(name, '.', &stem, &extension) && tfev_str_index(extension, extensions) >= 0);
}

/* A path or an address, with any line number after it. */
static bool take_path(struct tfev_str *text)
{
	size_t size = 0;

	while (size < text->size && (tfev_is_word_byte(text->data[size]) || strchr("./\\~-+", text->data[size])))
		size++;

	struct tfev_str rest = tfev_str_skip(*text, size);

	if (size && tfev_str_starts(rest, "://")) {
		while (rest.size && !tfev_is_blank(rest.data[0]))
			rest = tfev_str_skip(rest, 1);
	} else if (size < 3 || !is_file_name(tfev_str_head(*text, size - (text->data[size - 1] == '.')))) {
		return false;
	} else if (rest.size > 1 && tfev_is_digit(rest.data[1]) && tfev_str_take(&rest, ":")) {
		(void)take_digits(&rest);
	}
	*text = rest;
	return true;
}

/* What begins as a number and goes on as something else: "4xb16", "1.2.3" or "2026-01-31". */
static bool take_code(struct tfev_str *text)
{
	const char *end = end_of(*text);
	struct tfev_printed_number number;

	if (!tfev_is_digit(text->data[0]) ||
	    !tfev_scan_printed_number(text->data, end, TFEV_DECIMAL_POINT, &number) || number.end == end)
		return false;

	const char *at = number.end;
	bool is_joined =
		(*at == '.' || (*at == '-' && at == number.digits_end)) && end - at > 1 && tfev_is_digit(at[1]);

	if (!is_joined && !tfev_is_word_byte(*at))
		return false;
	while (at < end && (tfev_is_word_byte(*at) ||
	                    ((*at == '.' || *at == '-') && end - at > 1 && tfev_is_word_byte(at[1]))))
		at++;
	*text = tfev_str_between(at, end);
	return true;
}

const char *tfev_scan_filler(const char *at, const char *end)
{
	struct tfev_str text = nearby(at, end);

	if (*at == '[')
		return take_timing(&text) ? text.data : NULL;
	return take_clock(&text) || take_path(&text) || take_code(&text) ? text.data : NULL;
}

/* Leaves out signs, arrows, boxes, emoji and the punctuation of East Asian scripts. */
static bool is_letter(uint32_t code)
{
	if (code < 0x80)
		return tfev_is_letter((char)code) || code == '_';

	bool is_in_formula =
		code == 0xB2 || code == 0x2206 || code == 0x2207 || code == 0x2211; /* ², ∆, ∇ and ∑. */

	return is_in_formula || (code >= 0xC0 && code < 0x2000 && code != 0xD7) ||
	       (code >= 0x3040 && code < 0xE000);
}

/* The size of a mark or a part in brackets that belongs to the word before it, or 0. */
static size_t inner_size(struct tfev_str rest)
{
	struct tfev_str after = tfev_str_skip(rest, 1);

	if (tfev_str_starts(rest, "'s ") || tfev_str_starts(rest, ":.95") || tfev_str_starts(rest, "@."))
		return 2;
	if (rest.data[0] == '(') {
		while (after.size && tfev_is_letter(after.data[0]))
			after = tfev_str_skip(after, 1);
		(void)tfev_str_take(&after, "%");
		return after.data > rest.data + 1 && tfev_str_take(&after, ")") ? rest.size - after.size : 0;
	}
	if (!after.size || !strchr("/.-@^&", rest.data[0]))
		return 0;
	return tfev_is_digit(after.data[0]) || is_letter(tfev_utf8_next(&after));
}

const char *tfev_scan_word(const char *at, const char *end)
{
	struct tfev_str word_rest = nearby(at, end);
	uint32_t previous = 0;

	while (word_rest.size) {
		struct tfev_str rest = word_rest;
		uint32_t code = tfev_utf8_next(&rest);
		size_t inner = previous && code != ' ' && !is_letter(code) ? inner_size(word_rest) : 0;

		/* As in "perte d'entraînement". */
		inner += code == '\'' && word_rest.data == at + 1 && (previous == 'd' || previous == 'l') && !inner;

		/* Chinese and Japanese put no space before a number. */
		if (is_letter(code) || (code >= '0' && code <= '9' && previous && previous < FIRST_IDEOGRAPH))
			word_rest = rest;
		else if (inner)
			word_rest = tfev_str_skip(word_rest, inner);
		else if (previous == '5' && word_rest.data[-2] == '.' && tfev_str_take(&word_rest, ":0.95"))
			continue;
		else
			break;
		previous = code;
	}
	return previous ? word_rest.data : NULL;
}

const char *tfev_scan_identifier(const char *at, const char *end)
{
	const char *stop = tfev_scan_word(at, end);

	for (; stop && at < stop; at++)
		if (tfev_is_digit(*at))
			return stop;
	return NULL;
}
