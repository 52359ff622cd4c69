/* The fastest way to read a scalar. The records of one tag differ only in their time, their step, their value
 * and their checksum. So a record that agrees with an earlier one in every other bit needs no decoding: those
 * three fields lie in the same places, and its header is the one that was checked before. */
#ifndef TFEV_EVENT_RECORD_PATTERN_H
#define TFEV_EVENT_RECORD_PATTERN_H

#include "array/batch.h"
#include "event/item.h"
#include "record/frame.h"

#define TFEV_PATTERN_TIME_OFFSET (TFEV_FRAME_HEADER + 1)
#define TFEV_PATTERN_STEP_OFFSET (TFEV_PATTERN_TIME_OFFSET + 8 + 1)
#define TFEV_PATTERN_FEWEST_WORDS 3 /* A time, a float32 and their keys and lengths take 18 bytes. */
#define TFEV_PATTERN_MOST_WORDS 30

/* Where the parts of a record's only value lie, counted back from the record's end. */
struct tfev_value_layout {
	uint8_t content, tag, plugin;
	bool has_metadata;
};

/* The payload is taken in words that end where it ends, so the first word begins inside the header. */
struct tfev_record_pattern {
	struct tfev_value_layout layout;
	uint64_t size_field; /* The first 8 bytes of the header. */
	uint32_t size_checksum;
	uint32_t size; /* Of the whole record. */
	uint32_t first_word_offset, float_offset;
	uint32_t crc_lead_in;     /* As tfev_crc_lead_ins gives it for the first word. */
	uint64_t first_word_bits; /* Those of the first word that are payload. */
	uint64_t step_bits;       /* Those of the 8 bytes at the step's offset that hold its digits. */
	size_t word_count;
	struct tfev_pattern_word {
		uint64_t fixed_bits, expected;
	} words[];
};

/* For an item that is alone in a short record and has a float32. Gives NULL for any other, without a CRC
 * instruction, and if memory ran out. Release the pattern with free. */
struct tfev_record_pattern *tfev_record_pattern_new(const struct tfev_item *item);

/* Completes an item that has its tag's and plugin's sizes and its form, for a record that fitted a pattern.
 */
static TFEV_INLINE void tfev_record_pattern_item(struct tfev_value_layout layout, struct tfev_str record,
                                                 const struct tfev_sample *sample, struct tfev_item *item)
{
	const char *end = record.data + record.size;

	item->step = sample->step;
	item->wall_time = sample->wall_time;
	item->number = sample->value;
	item->tag.data = end - layout.tag;
	item->plugin.data = end - layout.plugin;
	item->content = tfev_str_between(end - layout.content, end - 4);
	item->record = record;
	item->bytes = (uint32_t)record.size;
	item->has_metadata = layout.has_metadata;
	item->ends_record = true;
}

/* Whether a record with the pattern's header also has the rest of its fixed bits, and is intact. The loop
 * runs for every word of a log, so it has a constant bound and is unrolled. */
static TFEV_INLINE bool tfev_record_pattern_fits(const struct tfev_record_pattern *pattern,
                                                 const char *record)
{
#ifdef TFEV_CRC_64
	const char *words = record + pattern->first_word_offset;
	size_t word_count = pattern->word_count;
	uint32_t crc = pattern->crc_lead_in;

#pragma GCC unroll 30
	for (size_t i = 0; i < TFEV_PATTERN_MOST_WORDS; i++) {
		uint64_t bits = tfev_load64(words + 8 * i) & (i ? UINT64_MAX : pattern->first_word_bits);

		TFEV_CRC_64(crc, bits);
		if ((bits & pattern->words[i].fixed_bits) != pattern->words[i].expected)
			return false;
		if (i + 1 >= TFEV_PATTERN_FEWEST_WORDS && i + 1 == word_count)
			break;
	}
	return tfev_crc_mask(~crc) == tfev_load32(record + pattern->size - 4);
#else
	return false;
#endif
}

/* The latest step that was read, which the next record usually repeats. Zeroed, it is ready for use. */
struct tfev_latest_step {
	uint64_t digits; /* The varint's groups of seven bits, each in its byte. */
	int64_t step;
};

static TFEV_INLINE int64_t tfev_step_of_digits(uint64_t digits, struct tfev_latest_step *latest)
{
	if (digits != latest->digits) {
		latest->digits = digits;
		digits = (digits & 0x007F007F007F007F) | (digits & 0x7F007F007F007F00) >> 1;
		digits = (digits & 0x00003FFF00003FFF) | (digits & 0x3FFF00003FFF0000) >> 2;
		latest->step = (int64_t)((digits & 0x0FFFFFFF) | (digits >> 32) << 28);
	}
	return latest->step;
}

/* Reads the record at the start of `bytes` if it fits the pattern and is intact. */
static TFEV_INLINE bool tfev_record_pattern_read(const struct tfev_record_pattern *pattern,
                                                 struct tfev_str bytes, struct tfev_latest_step *latest,
                                                 struct tfev_sample *sample)
{
	const char *record = bytes.data;

	if (bytes.size < pattern->size || tfev_load64(record) != pattern->size_field ||
	    tfev_load32(record + 8) != pattern->size_checksum || !tfev_record_pattern_fits(pattern, record))
		return false;

	sample->step =
		tfev_step_of_digits(tfev_load64(record + TFEV_PATTERN_STEP_OFFSET) & pattern->step_bits, latest);
	sample->wall_time = tfev_double_from_bits(tfev_load64(record + TFEV_PATTERN_TIME_OFFSET));
	sample->value.real = tfev_float_from_bits(tfev_load32(record + pattern->float_offset));
	sample->value.type = TFEV_FLOAT;
	return true;
}

#endif
