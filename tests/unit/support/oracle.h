/* The slow and obvious answers that the fast paths are held to. The unit tests and the fuzzers share them.
 * A function named for a fault returns NULL if all is well, and otherwise says what is wrong. */
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include "event/item.h"
#include "record/reader.h"

/* CRC-32C, a bit at a time. */
uint32_t plain_crc(struct tfev_str bytes);

/* Adds a record with this payload. */
void add_record(struct tfev_buf *out, struct tfev_str payload);

/* Whether both have the same type and the same bits. Every NaN counts as one value. */
bool same_number(struct tfev_number a, struct tfev_number b);

/* The text of a finite float or double must read back, and no shorter one may. */
const char *number_text_fault(struct tfev_number number);

/* tfev_scan_double must stop where strtod stops, with the same bits. */
const char *scan_fault(struct tfev_str text);

/* If the quick decoder takes a record, which *taken tells, its items must be those of protobuf-c. */
const char *decoder_fault(struct tfev_str record, bool *taken);

/* What a reader made of an input. Neighbouring spans are joined, since their size is a matter of chance. */
struct stretch {
	uint64_t begin, end;
	enum tfev_status status;
};

struct stretches {
	struct stretch *items;
	size_t count, capacity;
};

/* Reads a stream whose inflated content is `bytes`. Spans must be intact records from the place they name,
 * and together with the damage must cover what was read without a gap. */
const char *reader_fault(struct tfev_stream *stream, size_t block, struct tfev_str bytes,
                         struct stretches *found);

#endif
