/* Unaligned little-endian loads and stores, and the bits of floating-point numbers. */
#ifndef TFEV_BASE_ENDIAN_H
#define TFEV_BASE_ENDIAN_H

#include <stdint.h>
#include <string.h>

#define TFEV_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline uint16_t tfev_load16(const void *at)
{
	uint16_t value;

	memcpy(&value, at, sizeof value);
	return TFEV_BIG_ENDIAN ? __builtin_bswap16(value) : value;
}

static inline uint32_t tfev_load32(const void *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof value);
	return TFEV_BIG_ENDIAN ? __builtin_bswap32(value) : value;
}

static inline uint64_t tfev_load64(const void *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof value);
	return TFEV_BIG_ENDIAN ? __builtin_bswap64(value) : value;
}

static inline void tfev_store32(void *at, uint32_t value)
{
	value = TFEV_BIG_ENDIAN ? __builtin_bswap32(value) : value;
	memcpy(at, &value, sizeof value);
}

static inline void tfev_store64(void *at, uint64_t value)
{
	value = TFEV_BIG_ENDIAN ? __builtin_bswap64(value) : value;
	memcpy(at, &value, sizeof value);
}

/* Reverses the bytes of each item. */
static inline void tfev_swap_bytes(char *bytes, size_t size, size_t item_size)
{
	for (char *item = bytes; item < bytes + size; item += item_size) {
		for (size_t i = 0; i < item_size / 2; i++) {
			char byte = item[i];

			item[i] = item[item_size - 1 - i];
			item[item_size - 1 - i] = byte;
		}
	}
}

static inline float tfev_float_from_bits(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

static inline double tfev_double_from_bits(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

static inline uint32_t tfev_float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof bits);
	return bits;
}

static inline uint64_t tfev_double_bits(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	return bits;
}

#endif
