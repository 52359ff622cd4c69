#include "format/crc32.h"

#include <zlib.h>

static uint32_t with_zlib(uint32_t crc, struct tfev_str bytes)
{
	return bytes.size ? (uint32_t)crc32_z(crc, (const Bytef *)bytes.data, bytes.size) : crc;
}

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 4
#define STRIDE (LANES * sizeof(__m128i))
#define WITH_CLMUL __attribute__((target("pclmul")))

/* Sixteen bytes count the same towards a CRC as this does some distance later. The two factors are x to the
 * power of that distance in bits, plus and minus 32, modulo the polynomial and with their bits reversed. */
WITH_CLMUL static __m128i move_on(__m128i bytes, __m128i factors)
{
	return _mm_clmulepi64_si128(bytes, factors, 0x00) ^ _mm_clmulepi64_si128(bytes, factors, 0x11);
}

static __m128i load_lane(const char *at, size_t lane)
{
	return _mm_loadu_si128((const __m128i *)at + lane);
}

/* For a whole number of strides. */
WITH_CLMUL static uint32_t by_folding(uint32_t crc, struct tfev_str bytes)
{
	const __m128i by_stride = _mm_set_epi64x(0x1C6E41596, 0x154442BD4);
	const __m128i by_lane = _mm_set_epi64x(0x0CCAA009E, 0x1751997D0);
	__m128i lanes[LANES];

	for (size_t i = 0; i < LANES; i++)
		lanes[i] = load_lane(bytes.data, i);
	lanes[0] ^= _mm_cvtsi32_si128((int)~crc);

	for (size_t at = STRIDE; at < bytes.size; at += STRIDE)
		for (size_t i = 0; i < LANES; i++)
			lanes[i] = move_on(lanes[i], by_stride) ^ load_lane(bytes.data + at, i);
	for (size_t i = 1; i < LANES; i++)
		lanes[0] = move_on(lanes[0], by_lane) ^ lanes[i];
	return with_zlib(UINT32_MAX, (struct tfev_str){(const char *)lanes, sizeof lanes[0]});
}
#endif

uint32_t tfev_crc32(uint32_t crc, struct tfev_str bytes)
{
#ifdef __x86_64__
	size_t folded = bytes.size - bytes.size % STRIDE;

	if (folded && __builtin_cpu_supports("pclmul"))
		return with_zlib(by_folding(crc, tfev_str_head(bytes, folded)), tfev_str_skip(bytes, folded));
#endif
	return with_zlib(crc, bytes);
}
