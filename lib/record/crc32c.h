/* CRC-32C, with the processor's instruction where there is one (x86-64 and AArch64, chosen at run time).
 *
 * A "state" is the raw shift register. A checksum starts from a state of all ones, and inverts the last. */
#ifndef TFEV_RECORD_CRC32C_H
#define TFEV_RECORD_CRC32C_H

#include "base/str.h"

/* Set before main. Tests clear it to reach the portable code. */
extern bool tfev_crc_in_hardware;

uint32_t tfev_crc_portable(uint32_t state, struct tfev_str bytes);
uint32_t tfev_crc_long(uint32_t state, struct tfev_str bytes);

/* The state after `count` more zero bytes, in logarithmic time. The CRC is linear, so this lets states of
 * neighbouring stretches be joined or taken apart. */
uint32_t tfev_crc_skip_zeros(uint32_t state, uint64_t count);

/* Assembly and not intrinsics, so that the loop can be inlined into code built for any processor. */
#if defined(__x86_64__)
#define TFEV_CRC_64(state, word) __asm__ volatile("crc32q %1, %q0" : "+r"(state) : "r"(word))
#define TFEV_CRC_32(state, word) __asm__ volatile("crc32l %1, %0" : "+r"(state) : "r"(word))
#define TFEV_CRC_16(state, word) __asm__ volatile("crc32w %1, %0" : "+r"(state) : "r"(word))
#define TFEV_CRC_8(state, word) __asm__ volatile("crc32b %1, %0" : "+r"(state) : "q"(word))
#elif defined(__aarch64__)
#define TFEV_CRC_STEP(instruction, state, word) \
	__asm__ volatile(".arch_extension crc\n" instruction : "+r"(state) : "r"(word))
#define TFEV_CRC_64(state, word) TFEV_CRC_STEP("crc32cx %w0, %w0, %x1", state, word)
#define TFEV_CRC_32(state, word) TFEV_CRC_STEP("crc32cw %w0, %w0, %w1", state, word)
#define TFEV_CRC_16(state, word) TFEV_CRC_STEP("crc32ch %w0, %w0, %w1", state, word)
#define TFEV_CRC_8(state, word) TFEV_CRC_STEP("crc32cb %w0, %w0, %w1", state, word)
#endif

/* From this size on, running three streams at once repays the cost of joining them. */
#define TFEV_CRC_LONG 8192

static TFEV_INLINE uint32_t tfev_crc_update(uint32_t state, struct tfev_str bytes)
{
#ifdef TFEV_CRC_64
	if (tfev_crc_in_hardware && bytes.size >= TFEV_CRC_LONG)
		return tfev_crc_long(state, bytes);
	if (tfev_crc_in_hardware) {
		const char *at = bytes.data;

		for (size_t words = bytes.size / 8; words > 0; words--, at += 8)
			TFEV_CRC_64(state, tfev_load64(at));
		if (bytes.size & 4) {
			TFEV_CRC_32(state, tfev_load32(at));
			at += 4;
		}
		if (bytes.size & 2) {
			TFEV_CRC_16(state, tfev_load16(at));
			at += 2;
		}
		if (bytes.size & 1)
			TFEV_CRC_8(state, (uint8_t)*at);
		return state;
	}
#endif
	return tfev_crc_portable(state, bytes);
}

/* The states that 0 to 7 zero bytes turn into the state that a checksum starts from. Set before main. */
extern uint32_t tfev_crc_lead_ins[8];

static TFEV_INLINE uint32_t tfev_crc32c(struct tfev_str bytes)
{
	return ~tfev_crc_update(UINT32_MAX, bytes);
}

/* The same for bytes that have 8 readable ones before them. Zeros in front make them whole words, which
 * spares short records the branches at their end. */
static TFEV_INLINE uint32_t tfev_crc32c_padded(struct tfev_str bytes)
{
#ifdef TFEV_CRC_64
	if (tfev_crc_in_hardware && bytes.size > 0 && bytes.size < TFEV_CRC_LONG) {
		size_t padding = -bytes.size % 8;
		const char *at = bytes.data - padding;
		uint32_t state = tfev_crc_lead_ins[padding];

		TFEV_CRC_64(state, tfev_load64(at) & UINT64_MAX << 8 * padding);
		while ((at += 8) != bytes.data + bytes.size)
			TFEV_CRC_64(state, tfev_load64(at));
		return ~state;
	}
#endif
	return tfev_crc32c(bytes);
}

/* The form in which records store a checksum. */
static inline uint32_t tfev_crc_mask(uint32_t crc)
{
	return (crc >> 15 | crc << 17) + 0xA282EAD8;
}

#endif
