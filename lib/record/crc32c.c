#include "record/crc32c.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

/* Polynomials are reflected: the top bit is x^0. */
#define POLYNOMIAL 0x82F63B78
#define X_TO_THE_8 0x00800000

bool tfev_crc_in_hardware;

static uint32_t byte_tables[8][256]; /* [n][b]: the state after byte b and n zero bytes. */
static uint32_t zero_factors[64];    /* [n]: what 2^n zero bytes multiply a state by. */

static uint32_t times_x(uint32_t value)
{
	return value >> 1 ^ (POLYNOMIAL & -(value & 1));
}

static uint32_t multiply(uint32_t a, uint32_t b)
{
	uint32_t product = 0;

	for (; a; a <<= 1, b = times_x(b))
		product ^= b & -(a >> 31);
	return product;
}

static bool processor_has_crc(void)
{
#if defined(__x86_64__)
	__builtin_cpu_init();
	return __builtin_cpu_supports("sse4.2");
#elif defined(__aarch64__) && defined(__linux__)
	return getauxval(AT_HWCAP) & HWCAP_CRC32;
#elif defined(__aarch64__) && defined(__ARM_FEATURE_CRC32)
	return true;
#else
	return false;
#endif
}

uint32_t tfev_crc_lead_ins[8];

/* Runs the shift register backwards. */
static uint32_t before_zero_byte(uint32_t state)
{
	for (int bit = 0; bit < 8; bit++)
		state = state >> 31 ? (state ^ POLYNOMIAL) << 1 | 1 : state << 1;
	return state;
}

TFEV_AT_STARTUP static void prepare(void)
{
	tfev_crc_in_hardware = processor_has_crc();

	tfev_crc_lead_ins[0] = UINT32_MAX;
	for (size_t n = 1; n < TFEV_COUNT(tfev_crc_lead_ins); n++)
		tfev_crc_lead_ins[n] = before_zero_byte(tfev_crc_lead_ins[n - 1]);

	for (uint32_t byte = 0; byte < 256; byte++)
		byte_tables[0][byte] = multiply(X_TO_THE_8, byte);
	for (size_t n = 1; n < 8; n++)
		for (size_t byte = 0; byte < 256; byte++)
			byte_tables[n][byte] =
				byte_tables[n - 1][byte] >> 8 ^ byte_tables[0][byte_tables[n - 1][byte] & 0xFF];

	zero_factors[0] = X_TO_THE_8;
	for (size_t n = 1; n < TFEV_COUNT(zero_factors); n++)
		zero_factors[n] = multiply(zero_factors[n - 1], zero_factors[n - 1]);
}

uint32_t tfev_crc_portable(uint32_t state, struct tfev_str bytes)
{
	for (; bytes.size >= 8; bytes = tfev_str_skip(bytes, 8)) {
		uint64_t word = tfev_load64(bytes.data) ^ state;

		state = 0;
		for (size_t i = 0; i < 8; i++)
			state ^= byte_tables[7 - i][word >> (8 * i) & 0xFF];
	}
	for (size_t i = 0; i < bytes.size; i++)
		state = state >> 8 ^ byte_tables[0][(state ^ (uint8_t)bytes.data[i]) & 0xFF];
	return state;
}

uint32_t tfev_crc_skip_zeros(uint32_t state, uint64_t count)
{
	for (; count; count &= count - 1)
		state = multiply(state, zero_factors[__builtin_ctzll(count)]);
	return state;
}

#ifdef TFEV_CRC_64
/* The instruction takes three cycles but a new one can start every cycle, so three streams run at once.
 * Their length is a power of two, which makes each join a single multiplication. */
uint32_t tfev_crc_long(uint32_t state, struct tfev_str bytes)
{
	size_t third = (size_t)1 << (63 - __builtin_clzll(bytes.size / 3));
	uint32_t middle = 0;
	uint32_t last = 0;

	for (const char *at = bytes.data; at < bytes.data + third; at += 8) {
		TFEV_CRC_64(state, tfev_load64(at));
		TFEV_CRC_64(middle, tfev_load64(at + third));
		TFEV_CRC_64(last, tfev_load64(at + 2 * third));
	}
	state = tfev_crc_skip_zeros(tfev_crc_skip_zeros(state, third) ^ middle, third) ^ last;
	return tfev_crc_update(state, tfev_str_skip(bytes, 3 * third));
}
#endif
