#include "base/parse.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/pow10.h"

#define MAX_EXACT_DIGITS 19     /* As many as always fit a uint64. */
#define MAX_DECIDING_DIGITS 770 /* Later digits matter to a double only by being zero or not. */

/* A number taken apart. `digits` has wrapped around if there are more than MAX_EXACT_DIGITS. */
struct literal {
	bool negative;
	struct tfev_str whole, fraction;
	uint64_t digits;
	int64_t exponent; /* The number that is written after the "e". */
};

static TFEV_INLINE bool are_eight_digits(uint64_t bytes)
{
	return !(((bytes + UINT64_C(0x4646464646464646)) | (bytes - UINT64_C(0x3030303030303030))) &
	         UINT64_C(0x8080808080808080));
}

static TFEV_INLINE uint64_t value_of_eight_digits(uint64_t bytes)
{
	bytes &= UINT64_C(0x0F0F0F0F0F0F0F0F);
	bytes = (bytes * 10 + (bytes >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
	bytes = (bytes * 100 + (bytes >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
	return (bytes * 10000 + (bytes >> 32)) & 0xFFFFFFFF;
}

static TFEV_INLINE const char *scan_digits(const char *at, const char *end, uint64_t *digits)
{
	for (; at < end && tfev_is_digit(*at); at++)
		*digits = *digits * 10 + (uint64_t)(*at - '0');
	return at;
}

static TFEV_INLINE const char *scan_fraction(const char *at, const char *end, uint64_t *digits)
{
	for (; end - at >= 8 && are_eight_digits(tfev_load64(at)); at += 8)
		*digits = *digits * 100000000 + value_of_eight_digits(tfev_load64(at));
	return scan_digits(at, end, digits);
}

/* `mark` is at the "e". Without digits after it, it is no part of the number. */
static const char *scan_exponent(const char *mark, const char *end, int64_t *exponent)
{
	const char *at = mark + 1;
	bool negative = at < end && *at == '-';

	at += at < end && (*at == '-' || *at == '+');
	if (at == end || !tfev_is_digit(*at))
		return mark;
	for (; at < end && tfev_is_digit(*at); at++)
		*exponent = TFEV_MIN(*exponent * 10 + (*at - '0'), INT32_MAX);
	if (negative)
		*exponent = -*exponent;
	return at;
}

static TFEV_INLINE const char *scan_literal(const char *at, const char *end, struct literal *literal)
{
	*literal = (struct literal){.negative = at < end && *at == '-'};
	at += at < end && (*at == '-' || *at == '+');

	literal->whole = tfev_str_between(at, scan_digits(at, end, &literal->digits));
	at += literal->whole.size;
	if (at < end && *at == '.') {
		at++;
		literal->fraction = tfev_str_between(at, scan_fraction(at, end, &literal->digits));
		at += literal->fraction.size;
	}
	if (literal->whole.size + literal->fraction.size == 0)
		return NULL;
	return at < end && (*at == 'e' || *at == 'E') ? scan_exponent(at, end, &literal->exponent) : at;
}

static char digit_at(const struct literal *literal, size_t index)
{
	if (index < literal->whole.size)
		return literal->whole.data[index];
	return literal->fraction.data[index - literal->whole.size];
}

/* The Eisel-Lemire method with one multiplication. It declines when the bits cut from the power of ten could
 * change the rounding, about once in a thousand, and for results that are not normal numbers. */
static TFEV_INLINE bool convert_quickly(uint64_t digits, int64_t exponent, double *value)
{
	if (digits == 0) {
		*value = 0;
		return true;
	}
	if (exponent < TFEV_POW10_MIN || exponent > TFEV_POW10_MAX)
		return false;

	int zeros = __builtin_clzll(digits);
	struct tfev_u128 product = tfev_multiply(digits << zeros, tfev_pow10((int)exponent).high);
	int top = (int)(product.high >> 63);
	uint64_t half = UINT64_C(1) << (9 + top);
	uint64_t below = product.high & (2 * half - 1);
	int biased = tfev_log2_pow10((int)exponent) + 63 + top - zeros + 1023;

	if (below != half - 1 && below != half && biased > 0 && biased < 2046) {
		/* The leading bit of the significand adds the last 1 to the exponent. */
		*value =
			tfev_double_from_bits(((uint64_t)(biased - 1) << 52) + (((product.high >> (9 + top)) + 1) >> 1));
		return true;
	}
	if (digits >> 53 || exponent < -22 || exponent > 22)
		return false;
	*value = exponent < 0 ? (double)digits / tfev_exact_pow10[-exponent]
	                      : (double)digits * tfev_exact_pow10[exponent];
	return true;
}

/* Hands strtod the digits without a decimal point, so that the locale has no say. */
static double convert_with_strtod(const struct literal *literal)
{
	char text[MAX_DECIDING_DIGITS + 32] = "0";
	size_t size = 1;
	int64_t exponent = literal->exponent - (int64_t)literal->fraction.size;

	for (size_t i = 0; i < literal->whole.size + literal->fraction.size; i++) {
		char digit = digit_at(literal, i);

		if (size > MAX_DECIDING_DIGITS) {
			exponent++;
			if (digit != '0')
				text[size - 1] = '1';
		} else if (size > 1 || digit != '0') {
			text[size++] = digit;
		}
	}
	snprintf(text + size, sizeof text - size, "e%" PRId64, exponent);
	return strtod(text, NULL);
}

static size_t significant_digits(const struct literal *literal)
{
	size_t count = literal->whole.size + literal->fraction.size;
	size_t zeros = 0;

	while (zeros < count && digit_at(literal, zeros) == '0')
		zeros++;
	return count - zeros;
}

/* Not inlined, so that the quick path below has no registers to save. */
__attribute__((noinline)) static const char *scan_any_double(const char *at, const char *end, double *value)
{
	struct literal literal;

	at = scan_literal(at, end, &literal);
	if (!at)
		return NULL;

	bool fits = literal.whole.size + literal.fraction.size <= MAX_EXACT_DIGITS ||
	            significant_digits(&literal) <= MAX_EXACT_DIGITS;
	double size;

	if (!fits || !convert_quickly(literal.digits, literal.exponent - (int64_t)literal.fraction.size, &size))
		size = convert_with_strtod(&literal);
	*value = literal.negative ? -size : size;
	return at;
}

#ifdef __SSE2__
/* Reads the digits that 16 bytes start with, as if zeros followed them. Returns how many there are. */
static TFEV_INLINE unsigned scan_sixteen_places(const char *at, uint64_t *number)
{
	/* From the right place on, 16 of these bytes are a mask for any number of digits. */
	static const uint64_t masks[4] = {UINT64_MAX, UINT64_MAX, 0, 0};
	__m128i digits = _mm_sub_epi8(_mm_loadu_si128((const void *)at), _mm_set1_epi8('0'));
	unsigned others = (unsigned)_mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(128 - 10)));
	unsigned count = (unsigned)__builtin_ctz(others | 1U << 16);

	digits = _mm_and_si128(digits, _mm_loadu_si128((const void *)((const char *)masks + 16 - count)));

	/* Each step joins neighbours: to numbers of two digits, then of four, then of eight. */
	__m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
	__m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
	__m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));

	*number = (uint64_t)_mm_cvtsi128_si32(eights) * 100000000 +
	          (uint64_t)_mm_cvtsi128_si32(_mm_srli_epi64(eights, 32));
	return count;
}

/* Most numbers in a table are like 0.6931471805599453: below 100, with a point and no exponent. */
const char *tfev_scan_double(const char *at, const char *end, double *value)
{
	if (end - at < 32)
		return scan_any_double(at, end, value);

	bool negative = *at == '-';
	const char *whole = at + negative;
	uint64_t digits = 0;
	const char *point = scan_digits(whole, whole + MAX_EXACT_DIGITS - 17, &digits);

	if (point == whole || *point != '.')
		return scan_any_double(at, end, value);

	uint64_t fraction;
	unsigned count = scan_sixteen_places(point + 1, &fraction);

	/* About half of all doubles need a 17th place, so a branch on it would be mispredicted. */
	unsigned last = (uint8_t)(point[17] - '0');
	unsigned has_last = (count / 16) & (last < 10);
	const char *stop = point + 1 + count + has_last;

	digits = digits * UINT64_C(100000000000000000) + fraction * 10 + (last & -has_last);

	double size;

	if (tfev_is_digit(*stop) || *stop == 'e' || *stop == 'E' || !convert_quickly(digits, -17, &size))
		return scan_any_double(at, end, value);
	*value = tfev_double_from_bits(tfev_double_bits(size) | (uint64_t)negative << 63);
	return stop;
}
#else
const char *tfev_scan_double(const char *at, const char *end, double *value)
{
	return scan_any_double(at, end, value);
}
#endif

bool tfev_parse_double(struct tfev_str text, double *value)
{
	if (text.size == 0)
		return false;
	if (tfev_scan_double(text.data, text.data + text.size, value) == text.data + text.size)
		return true;

	bool negative = tfev_str_take(&text, "-");

	if (!negative)
		tfev_str_take(&text, "+");
	if (tfev_str_is_caseless(text, "nan"))
		*value = NAN;
	else if (tfev_str_is_caseless(text, "inf") || tfev_str_is_caseless(text, "infinity"))
		*value = negative ? -INFINITY : INFINITY;
	else
		return false;
	return true;
}

bool tfev_parse_integer(struct tfev_str text, int64_t *value)
{
	struct literal literal;

	if (text.size == 0 || scan_literal(text.data, text.data + text.size, &literal) != text.data + text.size)
		return false;

	int64_t count = (int64_t)(literal.whole.size + literal.fraction.size);
	int64_t point = (int64_t)literal.whole.size + literal.exponent;
	uint64_t size = 0;

	for (int64_t i = 0; i < count || (i < point && size); i++) {
		unsigned digit = i < count ? (unsigned)(digit_at(&literal, (size_t)i) - '0') : 0;

		if (i >= point && digit)
			return false;
		if (i < point &&
		    (__builtin_mul_overflow(size, 10, &size) || __builtin_add_overflow(size, digit, &size)))
			return false;
	}
	if (size > (uint64_t)INT64_MAX + literal.negative)
		return false;
	*value = (int64_t)(literal.negative ? -size : size);
	return true;
}

double tfev_decimal_to_double(uint64_t digits, int exponent)
{
	char text[48];
	double value;

	if (convert_quickly(digits, exponent, &value))
		return value;
	snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
	return strtod(text, NULL);
}
