#include "event/record_pattern.h"

#include "event/wire.h"

#define SHORTEST_RECORD (8 * TFEV_PATTERN_FEWEST_WORDS - 7 + TFEV_FRAME_OVERHEAD)
#define LONGEST_RECORD (8 * TFEV_PATTERN_MOST_WORDS + TFEV_FRAME_OVERHEAD)

/* The bytes of the step's varint: 0 if the step is left out, as step 0 is. */
static size_t step_size(const char *record)
{
	size_t size = record[TFEV_PATTERN_STEP_OFFSET - 1] == TFEV_EVENT_STEP;

	while (size && (record[TFEV_PATTERN_STEP_OFFSET + size - 1] & 0x80))
		size++;
	return size;
}

/* Only the quick decoder sets float_offset, and it takes only events that start with a time and a step. */
struct tfev_record_pattern *tfev_record_pattern_new(const struct tfev_item *item)
{
	struct tfev_str record = item->record;

	if (!tfev_crc_in_hardware || !item->float_offset || item->bytes != record.size ||
	    record.size < SHORTEST_RECORD || record.size > LONGEST_RECORD || step_size(record.data) > 8)
		return NULL;

	const char *end = record.data + record.size;
	size_t payload_size = record.size - TFEV_FRAME_OVERHEAD;
	size_t padding = -payload_size % 8;
	size_t word_count = (payload_size + padding) / 8;
	struct tfev_record_pattern *pattern = malloc(sizeof *pattern + word_count * sizeof pattern->words[0]);
	char fixed[LONGEST_RECORD] = {0};

	if (!pattern)
		return NULL;
	*pattern = (struct tfev_record_pattern){
		.layout = {(uint8_t)(end - item->content.data), (uint8_t)(end - item->tag.data),
	               (uint8_t)(item->plugin.size ? end - item->plugin.data : 0), item->has_metadata},
		.size_field = tfev_load64(record.data),
		.size_checksum = tfev_load32(record.data + 8),
		.size = (uint32_t)record.size,
		.first_word_offset = (uint32_t)(TFEV_FRAME_HEADER - padding),
		.float_offset = (uint32_t)(item->content.data - record.data) + item->float_offset,
		.crc_lead_in = tfev_crc_lead_ins[padding],
		.first_word_bits = UINT64_MAX << 8 * padding,
		.word_count = word_count,
	};

	memset(fixed + TFEV_FRAME_HEADER, 0xFF, payload_size);
	memset(fixed + TFEV_PATTERN_TIME_OFFSET, 0, 8);
	memset(fixed + pattern->float_offset, 0, 4);
	for (size_t i = 0; i < step_size(record.data); i++) {
		fixed[TFEV_PATTERN_STEP_OFFSET + i] = (char)0x80;
		pattern->step_bits |= UINT64_C(0x7F) << 8 * i;
	}
	for (size_t i = 0, at = pattern->first_word_offset; i < word_count; i++, at += 8)
		pattern->words[i] = (struct tfev_pattern_word){
			tfev_load64(fixed + at), tfev_load64(record.data + at) & tfev_load64(fixed + at)};
	return pattern;
}
