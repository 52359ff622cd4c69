#include "table/numeral.h"

#define NO_BREAK_SPACE "\xC2\xA0"
#define EN_DASH "\xE2\x80\x93"
#define EM_DASH "\xE2\x80\x94"

static const char *const missing_words[] = {
	"",       "-",   "--",   EN_DASH, EM_DASH, "?",   "na",      "n/a",   "n.a.",
	"<na>",   "nat", "#n/a", "null",  "none",  "nil", "missing", "[n/a]", "[not supported]",
	"no log", NULL,
};

static const struct tfev_unit units[] = {
	{"ns", 's', 1e-9},
	{"us", 's', 1e-6},
	{"\xC2\xB5s", 's', 1e-6},
	{"\xB5s", 's', 1e-6},
	{"ms", 's', 1e-3},
	{"s", 's', 1},
	{"sec", 's', 1},
	{"min", 's', 60},
	{"h", 's', 3600},
	{"B", 'B', 1},
	{"kB", 'B', 1e3},
	{"KB", 'B', 1e3},
	{"MB", 'B', 1e6},
	{"GB", 'B', 1e9},
	{"TB", 'B', 1e12},
	{"KiB", 'B', 0x1p10},
	{"MiB", 'B', 0x1p20},
	{"GiB", 'B', 0x1p30},
	{"TiB", 'B', 0x1p40},
	{"Ki", 'B', 0x1p10},
	{"Mi", 'B', 0x1p20},
	{"Gi", 'B', 0x1p30},
	{"Ti", 'B', 0x1p40},
	{"k", 'k', 1e3},
	{"K", 'k', 1e3},
	{"M", 'k', 1e6},
	{"G", 'k', 1e9},
	{"T", 'k', 1e12},
	{"B/s", '/', 1},
	{"kB/s", '/', 1e3},
	{"KB/s", '/', 1e3},
	{"MB/s", '/', 1e6},
	{"GB/s", '/', 1e9},
	{"KiB/s", '/', 0x1p10},
	{"MiB/s", '/', 0x1p20},
	{"GiB/s", '/', 0x1p30},
	{"Hz", 'H', 1},
	{"kHz", 'H', 1e3},
	{"MHz", 'H', 1e6},
	{"GHz", 'H', 1e9},
	{"mW", 'W', 1e-3},
	{"W", 'W', 1},
	{"kW", 'W', 1e3},
	{"mV", 'V', 1e-3},
	{"V", 'V', 1},
	{"J", 'J', 1},
	{"Wh", 'J', 3600},
	{"kWh", 'J', 3.6e6},
	{"C", 'C', 1},
	{"\302\260C", 'C', 1},
	{"\260C", 'C', 1},
	{"%", 0, 1},
	{"dB", 0, 1},
	{"x", 0, 1},
	{"fps", 0, 1},
	{"RPM", 0, 1},
	{"it/s", 0, 1},
	{"s/it", 0, 1},
	{"ms/step", 0, 1},
	{"img/s", 0, 1},
	{"samples/s", 0, 1},
	{"tok/s", 0, 1},
	{"tokens/s", 0, 1},
};

const struct tfev_unit tfev_kelvin = {"K", 0, 1};

/* Any of the spaces that group digits or set off a unit, in UTF-8 or Latin-1. */
static bool take_space(struct tfev_str *text)
{
	return tfev_str_take(text, " ") || tfev_str_take(text, NO_BREAK_SPACE) || tfev_str_take(text, "\xA0") ||
	       tfev_str_take(text, "\xE2\x80\xAF") || tfev_str_take(text, "\xE2\x80\x89");
}

static struct tfev_str trim(struct tfev_str text)
{
	while (take_space(&text))
		continue;
	for (text = tfev_str_trim(text); tfev_str_ends(text, "\xA0"); text = tfev_str_trim(text))
		text.size -= tfev_str_ends(text, NO_BREAK_SPACE) ? 2 : 1;
	return text;
}

bool tfev_starts_wrapped_number(struct tfev_str text)
{
	return tfev_str_starts(text, "tensor(") || tfev_str_starts(text, "tf.Tensor(") ||
	       tfev_str_starts(text, "Array(") || tfev_str_starts(text, "array(") ||
	       tfev_str_starts(text, "np.float") || tfev_str_starts(text, "np.int");
}

static struct tfev_str unwrap(struct tfev_str text)
{
	struct tfev_str rest = text;
	struct tfev_str inside;

	if (!tfev_str_ends(text, ")") || !tfev_starts_wrapped_number(text))
		return text;
	rest.size--;
	return tfev_str_split(&rest, '(', &inside) && tfev_str_split(&rest, ',', &inside) ? inside : text;
}

/* Without Markdown's marks for bold, or the brackets of a tensor that has one element. */
static struct tfev_str between(struct tfev_str text, const char *opening, const char *closing)
{
	struct tfev_str inside = text;

	if (!tfev_str_take(&inside, opening) || inside.size <= strlen(closing) || !tfev_str_ends(inside, closing))
		return text;
	return tfev_str_head(inside, inside.size - strlen(closing));
}

static size_t take_digits(struct tfev_str *text)
{
	size_t count = 0;

	while (count < text->size && tfev_is_digit(text->data[count]))
		count++;
	*text = tfev_str_skip(*text, count);
	return count;
}

/* A separator and three digits. */
static bool take_group(struct tfev_str *text, const char *separator)
{
	struct tfev_str rest = *text;

	if (!(tfev_str_take(&rest, separator) || tfev_str_take(&rest, "'") ||
	      tfev_str_take(&rest, "\xE2\x80\x99") || take_space(&rest)) ||
	    take_digits(&rest) != 3)
		return false;
	*text = rest;
	return true;
}

/* The size of the number that text starts with, given its decimal mark and its group separator; or 0. */
static size_t number_size(struct tfev_str text, const char *mark, const char *separator)
{
	struct tfev_str rest = text;
	size_t digits = take_digits(&rest);

	while (digits >= 1 && digits <= 3 && text.data[0] != '0' && take_group(&rest, separator))
		continue;
	if (tfev_str_take(&rest, mark))
		digits += take_digits(&rest);

	struct tfev_str exponent = rest;

	if (tfev_str_take(&exponent, "e") || tfev_str_take(&exponent, "E")) {
		(void)(tfev_str_take(&exponent, "-") || tfev_str_take(&exponent, "+"));
		rest = take_digits(&exponent) ? exponent : rest;
	}
	return digits ? text.size - rest.size : 0;
}

const struct tfev_unit *tfev_unit_named(struct tfev_str name)
{
	for (size_t i = 0; name.size && i < TFEV_COUNT(units); i++)
		if (units[i].name[0] == name.data[0] && (name.size == 1 || units[i].name[1] == name.data[1]) &&
		    tfev_str_is(name, units[i].name))
			return &units[i];
	return NULL;
}

static bool read_unit(struct tfev_str text, const struct tfev_unit **unit)
{
	text = trim(text);
	*unit = tfev_unit_named(text);
	return text.size == 0 || *unit;
}

bool tfev_is_unit(struct tfev_str text)
{
	const struct tfev_unit *unit = NULL;

	return (read_unit(text, &unit) && unit) || (tfev_str_starts(text, "(") && tfev_str_ends(text, ")")) ||
	       (tfev_str_starts(text, "[") && tfev_str_ends(text, "]"));
}

bool tfev_names_temperature(struct tfev_str name)
{
	static const char *const words[] = {"t", "temp", "temperature", "kelvin", NULL};

	while (name.size) {
		size_t size = 0;

		while (size < name.size && tfev_is_letter(name.data[size]))
			size++;
		if (tfev_str_index(tfev_str_head(name, size), words) >= 0)
			return true;
		name = tfev_str_skip(name, TFEV_MAX(size, 1));
	}
	return false;
}

struct tfev_numeral tfev_numeral_read(struct tfev_str text)
{
	static const char *const infinite[] = {"inf", "infinity", "\xE2\x88\x9E", "1.#inf", NULL};
	static const char *const undefined[] = {"nan", "nan(ind)", "1.#qnan", "1.#ind", NULL};
	struct tfev_numeral numeral = {0};

	text = between(trim(text), "**", "**");
	if (tfev_str_ends(text, ")"))
		text = between(unwrap(text), "[", "]");
	numeral.is_missing = tfev_str_index(text, missing_words) >= 0;
	numeral.negative = tfev_str_take(&text, "-") || tfev_str_take(&text, "\xE2\x88\x92");
	if (!numeral.negative)
		(void)tfev_str_take(&text, "+");

	if (tfev_str_index(text, infinite) >= 0 || tfev_str_index(text, undefined) >= 0) {
		numeral.digits = tfev_str_index(text, infinite) >= 0 ? TFEV_STR("inf") : TFEV_STR("nan");
		numeral.fits_point = numeral.fits_comma = true;
		return numeral;
	}

	size_t with_point = number_size(text, ".", ",");
	size_t with_comma = number_size(text, ",", ".");
	size_t size = TFEV_MAX(with_point, with_comma);

	if (size && size < TFEV_NUMERAL_ROOM && read_unit(tfev_str_skip(text, size), &numeral.unit)) {
		numeral.digits = tfev_str_head(text, size);
		numeral.fits_point = with_point == size;
		numeral.fits_comma = with_comma == size;
		numeral.may_be_kelvin =
			numeral.unit && strcmp(numeral.unit->name, "K") == 0 && text.data[size] != 'K';
	}
	return numeral;
}

struct tfev_str tfev_numeral_plain(const struct tfev_numeral *numeral, enum tfev_decimal decimal,
                                   char room[TFEV_NUMERAL_ROOM])
{
	char mark = decimal == TFEV_DECIMAL_COMMA ? ',' : '.';
	size_t size = 0;

	if (mark == ',' ? !numeral->fits_comma : !numeral->fits_point)
		return TFEV_STR("");
	if (numeral->negative)
		room[size++] = '-';
	for (size_t i = 0; i < numeral->digits.size; i++) {
		char c = numeral->digits.data[i];

		if (c == mark)
			room[size++] = '.';
		else if (tfev_is_digit(c) || tfev_is_letter(c) || c == '-')
			room[size++] = c;
	}
	return (struct tfev_str){room, size};
}
