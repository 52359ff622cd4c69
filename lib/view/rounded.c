#include "view/rounded.h"

#include <float.h>
#include <stdio.h>

#include "base/parse.h"

#define USUAL_DIGITS 3
#define MOST_USUAL_DIGITS 9

/* Between these powers of ten a number is written out, as tfev_print_number does. */
#define LOWEST_FIXED (-4)
#define HIGHEST_FIXED 15

/* A finite number, rounded in decimal. */
struct rounded {
	double value;
	int digits;
	int exponent; /* The power of ten of the first digit. */
};

static struct rounded round_to(double value, int digits)
{
	struct rounded rounded = {value, digits, 0};
	char text[TFEV_NUMBER_ROOM];

	(void)snprintf(text, sizeof text, "%.*e", digits - 1, value);
	rounded.exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);

	/* Rounding up can leave the range of a double. */
	if (!tfev_parse_double(tfev_str(text), &rounded.value) || isinf(rounded.value))
		rounded.value = value;
	return rounded;
}

static int exponent_of(double value)
{
	return round_to(value, DBL_DIG).exponent;
}

static bool is_fixed(struct rounded number)
{
	return number.exponent >= LOWEST_FIXED && number.exponent <= HIGHEST_FIXED;
}

/* The power of ten of the last digit. */
static int last_place(struct rounded number)
{
	return number.exponent - number.digits + 1;
}

static void add_rounded(struct tfev_buf *out, struct rounded number)
{
	if (is_fixed(number))
		tfev_buf_printf(out, "%.*f", TFEV_MAX(-last_place(number), 0), number.value);
	else
		tfev_buf_printf(out, "%.*e", number.digits - 1, number.value);
}

static void add_as_cell(struct tfev_sheet *sheet, struct tfev_buf *text)
{
	sheet->failed |= text->failed;
	tfev_sheet_add(sheet, (struct tfev_cell){.type = TFEV_CELL_ROUNDED, .text = tfev_buf_str(text)});
	tfev_buf_free(text);
}

void tfev_sheet_add_rounded(struct tfev_sheet *sheet, struct tfev_cell cell, size_t digits)
{
	bool is_real = cell.number.type == TFEV_FLOAT || cell.number.type == TFEV_DOUBLE;

	if (digits == 0 || digits > DBL_DIG || cell.type != TFEV_CELL_NUMBER || !is_real ||
	    !isfinite(cell.number.real)) {
		tfev_sheet_add(sheet, cell);
		return;
	}

	struct rounded number = round_to(tfev_number_shown(cell.number), (int)digits);
	struct tfev_buf text = {0};

	if (!tfev_sheet_is_for_people(sheet)) {
		tfev_sheet_add(sheet, tfev_number_cell(tfev_double(number.value)));
		return;
	}
	add_rounded(&text, number);
	add_as_cell(sheet, &text);
}

static int digits_for(struct tfev_estimate estimate)
{
	int exponent = exponent_of(estimate.mean);
	int digits = TFEV_MAX(USUAL_DIGITS, exponent < MOST_USUAL_DIGITS ? exponent + 1 : 0);

	if (isfinite(estimate.spread) && estimate.spread > 0)
		digits = TFEV_MAX(digits, exponent - exponent_of(estimate.spread) + 1);
	return TFEV_MIN(digits, MOST_USUAL_DIGITS);
}

static void add_spread(struct tfev_buf *out, double spread, struct rounded mean)
{
	int place = last_place(mean);
	int digits = exponent_of(spread) - place + 1;
	bool shows_at_place = spread == 0 || (spread > 0.5 * pow(10, place) && digits <= mean.digits);

	if (is_fixed(mean) && place <= 0 && shows_at_place)
		tfev_buf_printf(out, "%.*f", -place, spread);
	else if (spread == 0)
		tfev_buf_byte(out, '0');
	else
		add_rounded(out, round_to(spread, TFEV_MIN(TFEV_MAX(digits, 1), mean.digits)));
}

static void add_finite_estimate(struct tfev_buf *out, struct tfev_estimate estimate, size_t digits,
                                const char *sign)
{
	struct rounded mean =
		round_to(estimate.mean, digits ? (int)TFEV_MIN(digits, DBL_DIG) : digits_for(estimate));

	add_rounded(out, mean);
	if (isnan(estimate.spread))
		return;
	tfev_buf_text(out, sign);
	if (isfinite(estimate.spread))
		add_spread(out, estimate.spread, mean);
	else
		tfev_buf_number(out, tfev_double(estimate.spread));
}

void tfev_sheet_add_estimate(struct tfev_sheet *sheet, struct tfev_estimate estimate, size_t digits)
{
	bool is_ascii =
		sheet->out->terminal && !sheet->out->unicode && sheet->options.format == TFEV_FORMAT_TABLE;
	struct tfev_buf text = {0};

	if (isfinite(estimate.mean))
		add_finite_estimate(&text, estimate, digits, is_ascii ? " +- " : " ± ");
	else
		tfev_buf_number(&text, tfev_double(estimate.mean));
	if (estimate.count)
		tfev_buf_printf(&text, " (n=%zu)", estimate.count);
	add_as_cell(sheet, &text);
}
