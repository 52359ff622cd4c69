/* Shortest digits by Raffaello Giulietti's Schubfach method: scale the value and both ends of its rounding
 * interval by a power of ten, then take the shortest integer between the ends. */
#include "base/number.h"

#include <stdio.h>

#include "base/parse.h"
#include "base/pow10.h"

/* digits * 10^exponent */
struct decimal {
	uint64_t digits;
	int exponent;
};

/* The top 64 bits of power * factor, made odd if anything was cut off. */
static TFEV_INLINE uint64_t scale(struct tfev_u128 power, uint64_t factor)
{
	uint64_t carry = tfev_multiply(power.low, factor).high;
	struct tfev_u128 product = tfev_multiply(power.high, factor);
	uint64_t low = product.low + carry;

	return (product.high + (low < carry)) | (low > 1);
}

/* floor(log10(2^exponent)), or the same of three quarters of that power. */
static TFEV_INLINE int log10_pow2(int exponent, bool of_three_quarters)
{
	return (exponent * 1262611 - (of_three_quarters ? 524031 : 0)) >> 22;
}

/* For significand * 2^exponent. At a power of two the next smaller number is only half as far away. */
static TFEV_INLINE struct decimal shortest(uint64_t significand, int exponent, bool narrow_below)
{
	int tens = log10_pow2(exponent, narrow_below);
	int shift = exponent + tfev_log2_pow10(-tens) + 1;
	struct tfev_u128 power = tfev_pow10(-tens);

	power.low += tens > 0 || -tens > TFEV_POW10_LAST_EXACT; /* Round up; no entry carries. */

	/* In quarters of the last digit. An odd significand does not own the ends of its interval. */
	uint64_t odd = significand & 1;
	uint64_t lower = scale(power, (4 * significand - 2 + narrow_below) << shift) + odd;
	uint64_t exact = scale(power, (4 * significand) << shift);
	uint64_t upper = scale(power, (4 * significand + 2) << shift) - odd;

	uint64_t digits = exact / 4;
	uint64_t fewer = digits / 10;
	bool fewer_down = lower <= 40 * fewer;
	bool fewer_up = 40 * fewer + 40 <= upper;
	bool down = lower <= 4 * digits;
	bool up = 4 * digits + 4 <= upper;
	bool nearer_up = exact + (digits & 1) > 4 * digits + 2;

	/* Real data takes each way about equally often, so select by arithmetic and not by branching. */
	uint64_t full = digits + (uint64_t)(up & (nearer_up | !down));
	uint64_t use_fewer = -(uint64_t)((digits >= 10) & (fewer_down != fewer_up));

	return (struct decimal){full ^ ((full ^ (fewer + fewer_up) * 10) & use_fewer), tens};
}

/* For the fields of a finite IEEE 754 number that is not zero. */
static TFEV_INLINE struct decimal decimal_of(uint64_t fraction, int biased, int fraction_bits, int bias)
{
	if (biased == 0)
		return shortest(fraction, 1 - bias - fraction_bits, false);
	return shortest(fraction | UINT64_C(1) << fraction_bits, biased - bias - fraction_bits,
	                fraction == 0 && biased > 1);
}

static TFEV_INLINE struct decimal decimal_of_float(float value)
{
	uint32_t bits = tfev_float_bits(value) & 0x7FFFFFFF;

	/* The one float32 whose shortest text, 7.038531e-26, turns into its neighbour when it is read as a
	 * double and then narrowed, as Python and tfev itself do. */
	if (bits == 0x15AE43FD)
		return (struct decimal){70385307, -33};
	return decimal_of(bits & 0x7FFFFF, (int)(bits >> 23), 23, 127);
}

/* The eight decimal digits of value < 10^8 as bytes from 0 to 9, the first in the lowest byte. */
static TFEV_INLINE uint64_t spread_digits(uint64_t value)
{
	uint64_t fours = value / 10000 | (value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);

	return tens | (twos - tens * 10) << 8;
}

#define ZEROS UINT64_C(0x3030303030303030)
#define E8 UINT64_C(100000000)

static TFEV_INLINE char *print_up_to_eight(char *out, uint64_t value)
{
	uint64_t digits = spread_digits(value);
	int unused = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;

	tfev_store64(out, (digits | ZEROS) >> (8 * unused));
	return out + 8 - unused;
}

static TFEV_INLINE char *print_eight(char *out, uint64_t value)
{
	tfev_store64(out, spread_digits(value) | ZEROS);
	return out + 8;
}

static TFEV_INLINE char *print_unsigned(char *out, uint64_t value)
{
	if (value < E8)
		return print_up_to_eight(out, value);
	if (value < E8 * E8)
		return print_eight(print_up_to_eight(out, value / E8), value % E8);
	out = print_up_to_eight(out, value / (E8 * E8));
	return print_eight(print_eight(out, value / E8 % E8), value % E8);
}

static char *print_exponent(char *out, int exponent)
{
	*out++ = 'e';
	*out++ = exponent < 0 ? '-' : '+';
	exponent = exponent < 0 ? -exponent : exponent;
	if (exponent < 10)
		*out++ = '0';
	return print_up_to_eight(out, (uint64_t)exponent);
}

/* A number's digits from the left: the first, and then two words of eight that are padded with zeros. */
struct digits {
	char first;
	uint64_t middle, last;
	int count; /* The number of digits, without trailing zeros. */
	int point; /* How many digits stand before the decimal point. */
};

/* `most` is 9 for a float32, whose last word is then known to be empty, and 17 for a double. */
static TFEV_INLINE struct digits digits_of(struct decimal number, int most)
{
	static const uint64_t powers[] = {
		1,          10,          100,          1000,          10000,    100000,
		1000000,    10000000,    E8,           10 * E8,       100 * E8, 1000 * E8,
		10000 * E8, 100000 * E8, 1000000 * E8, 10000000 * E8, E8 * E8,  10 * E8 * E8};
	int length = (64 - __builtin_clzll(number.digits)) * 1233 >> 12; /* log10(2) is 1233 / 4096. */

	length += number.digits >= powers[length];

	uint64_t padded = number.digits * powers[most - length];
	uint64_t nine = most == 9 ? padded : padded / E8;
	uint64_t middle = spread_digits(nine % E8);
	uint64_t last = most == 9 ? 0 : spread_digits(padded % E8);
	int count = last ? 17 - __builtin_clzll(last) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;

	return (struct digits){(char)('0' + nine / E8), middle | ZEROS, last | ZEROS, count,
	                       length + number.exponent};
}

static TFEV_INLINE void store_words(char *out, struct digits digits)
{
	tfev_store64(out, digits.middle);
	tfev_store64(out + 8, digits.last);
}

/* Whole words are stored, which is what the spare room is for, and none is read back, which would stall. */
static TFEV_INLINE char *print_decimal(char *out, struct digits digits)
{
	int point = digits.point;

	if (point > 16 || point < -3) {
		out[0] = digits.first;
		out[1] = '.';
		store_words(out + 2, digits);
		return print_exponent(out + digits.count + (digits.count > 1), point - 1);
	}

	/* Below 1 and above it alternate at random in real data, so both take the same path. */
	int lead = point > 0 ? 0 : 1 - point; /* Zeros before the first digit. */
	int before = point > 0 ? point : 0;   /* Digits that stay where they are when the point goes in. */
	int moved = before ? before - 1 : 0;  /* The first byte of the words that moves. */
	int dot = lead ? 1 : point;

	tfev_store64(out, ZEROS);
	out[lead + !before] = digits.first;
	store_words(out + lead + 1 + !before, digits);
	if (moved < 8) {
		tfev_store64(out + lead + 2 + moved, digits.middle >> 8 * moved);
		tfev_store64(out + lead + 10, digits.last);
	} else {
		tfev_store64(out + 2 + moved, digits.last >> 8 * (moved - 8));
	}
	out[dot] = '.';
	return out + (point >= digits.count ? point : lead + digits.count + 1);
}

/* The text of print_decimal by a shorter way, for the wall times of the years 2004 to 2106, which are half of
 * a dump's numbers. Such doubles lie between 10^-7 and 10^-6 apart, so seven decimals always read back, and
 * of six at most one choice does. */
static char *print_wall_time(char *out, double value)
{
	uint64_t fixed = (uint64_t)(int64_t)(value * 0x1p22);
	uint64_t fraction = fixed % (1 << 22);
	uint64_t half_gap = value < 0x1p31 ? 500000 : 1000000; /* In 2^-22 millionths. */
	uint64_t six = (fraction * 1000000 + half_gap) >> 22;
	bool six_suffice = (fraction * 1000000 + half_gap) % (1 << 22) < 2 * half_gap;
	uint64_t exact = fraction * 10000000;
	uint64_t seven = (exact + (1 << 21) - 1 + (exact >> 22 & 1)) >> 22; /* A tie goes to the even one. */
	uint64_t decimals = spread_digits(seven + ((10 * six - seven) & -(uint64_t)six_suffice));

	/* The seconds have ten digits. The first of the eight decimals is 0, and gives way to the point. */
	print_eight(out, (fixed >> 22) / 100);
	out = print_eight(out + 2, (fixed >> 22) % E8);
	tfev_store64(out, (decimals | ZEROS) - ('0' - '.'));
	return decimals ? out + 8 - __builtin_clzll(decimals) / 8 : out;
}

static char *print_zero_or_nonfinite(char *out, double value)
{
	if (signbit(value) && !isnan(value))
		*out++ = '-';
	return stpcpy(out, isnan(value) ? "nan" : isinf(value) ? "inf" : "0");
}

char *tfev_print_integer(char *out, int64_t value)
{
	*out = '-';
	return print_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static char *print_float(char *out, float value)
{
	if (value == 0 || !isfinite(value))
		return print_zero_or_nonfinite(out, value);
	*out = '-';
	return print_decimal(out + (value < 0), digits_of(decimal_of_float(value), 9));
}

static char *print_double(char *out, double value)
{
	uint64_t bits = tfev_double_bits(fabs(value));

	if (value >= 0x1p30 && value < 0x1p32)
		return print_wall_time(out, value);
	if (value == 0 || !isfinite(value))
		return print_zero_or_nonfinite(out, value);
	*out = '-';
	return print_decimal(
		out + (value < 0),
		digits_of(decimal_of(bits & ((UINT64_C(1) << 52) - 1), (int)(bits >> 52), 52, 1023), 17));
}

char *tfev_print_number(char *out, struct tfev_number number)
{
	switch (number.type) {
	case TFEV_FLOAT:
		return print_float(out, (float)number.real);
	case TFEV_DOUBLE:
		return print_double(out, number.real);
	case TFEV_INTEGER:
		return tfev_print_integer(out, number.integer);
	case TFEV_UNSIGNED:
		return print_unsigned(out, number.natural);
	case TFEV_NO_NUMBER:
		break;
	}
	return out;
}

/* For a number from 0 to 2^52. A tie goes to the even integer. */
static double nearest_integer(double number)
{
	return (number + 0x1p52) - 0x1p52;
}

/* A quicker way to tfev_number_shown, for a float32 from 2^-16 to 2^23 that is no power of two. Its text has
 * at most 12 decimals, so every product here is exact in a double. */
static double shown_with_few_decimals(double size, int exponent)
{
	int decimals = -log10_pow2(exponent - 23, false); /* So many always read back, and one fewer may. */
	double half_gap = tfev_double_from_bits((uint64_t)(1023 + exponent - 24) << 52);
	double smaller_power = tfev_exact_pow10[decimals - 1];
	double scaled = size * smaller_power;
	bool fewer_suffice = fabs(nearest_integer(scaled) - scaled) < half_gap * smaller_power;
	double power = tfev_exact_pow10[decimals - fewer_suffice];

	return nearest_integer(size * power) / power;
}

double tfev_number_shown(struct tfev_number number)
{
	if (number.type != TFEV_FLOAT)
		return tfev_number_real(number);

	uint64_t bits = tfev_double_bits(fabs(number.real));
	int exponent = (int)(bits >> 52) - 1023;
	bool is_power_of_two = bits << 12 == 0;

	if (exponent >= -16 && exponent < 23 && !is_power_of_two)
		return copysign(shown_with_few_decimals(fabs(number.real), exponent), number.real);
	if (number.real == 0 || !isfinite(number.real))
		return number.real;

	struct decimal shown = decimal_of_float((float)number.real);

	return copysign(tfev_decimal_to_double(shown.digits, shown.exponent), number.real);
}

void tfev_buf_number(struct tfev_buf *buf, struct tfev_number number)
{
	char *room = tfev_buf_room(buf, TFEV_NUMBER_ROOM);

	if (room)
		buf->size = (size_t)(tfev_print_number(room, number) - buf->data);
}

struct tfev_shown tfev_show(struct tfev_number number)
{
	struct tfev_shown shown;

	*tfev_print_number(shown.text, number) = '\0';
	return shown;
}

struct tfev_shown tfev_show_bytes(uint64_t bytes)
{
	static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
	struct tfev_shown shown;
	double size = (double)bytes;
	size_t unit = 0;

	for (; size >= 999.5; unit++)
		size /= 1000;
	snprintf(shown.text, sizeof shown.text, "%.*f %s", unit > 0 && size < 9.95, size, units[unit]);
	return shown;
}
