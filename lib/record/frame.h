/* The framing of an event file, which is a bare run of records:
 *
 *     uint64 size, uint32 masked CRC of the size, `size` bytes of payload, uint32 masked CRC of the payload
 *
 * This layer knows nothing of what a payload means. */
#ifndef TFEV_RECORD_FRAME_H
#define TFEV_RECORD_FRAME_H

#include "base/buf.h"
#include "base/limits.h"
#include "record/crc32c.h"

#define TFEV_FRAME_HEADER 12
#define TFEV_FRAME_OVERHEAD 16

/* TensorBoard's rule: any name with "tfevents" in it. */
static inline bool tfev_is_event_file_name(struct tfev_str name)
{
	return name.size && memmem(name.data, name.size, "tfevents", 8);
}

/* The names of the event files that tfev makes end in this. */
#define TFEV_OWN_SUFFIX ".tfev"

static inline bool tfev_is_own_file_name(struct tfev_str name)
{
	return tfev_str_ends(name, TFEV_OWN_SUFFIX);
}

/* Whether the 12 bytes at `at` are a header: the checksum matches and the size is within the limit. */
static TFEV_INLINE bool tfev_frame_is_header(const char *at)
{
	return tfev_load64(at) <= TFEV_MAX_RECORD &&
	       tfev_crc_mask(tfev_crc32c((struct tfev_str){at, 8})) == tfev_load32(at + 8);
}

/* For a valid header: the size of the whole record. */
static inline size_t tfev_frame_size(const char *header)
{
	return (size_t)tfev_load32(header) + TFEV_FRAME_OVERHEAD;
}

static inline struct tfev_str tfev_frame_payload(struct tfev_str record)
{
	return (struct tfev_str){record.data + TFEV_FRAME_HEADER, record.size - TFEV_FRAME_OVERHEAD};
}

/* For a whole record with a valid header. */
static TFEV_INLINE bool tfev_frame_payload_is_intact(struct tfev_str record)
{
	return tfev_crc_mask(tfev_crc32c_padded(tfev_frame_payload(record))) ==
	       tfev_load32(record.data + record.size - 4);
}

/* The bytes taken by the intact records at the start of `bytes`, of those that begin before `limit`. */
size_t tfev_frame_check(struct tfev_str bytes, size_t limit);

/* The position of the first header in `bytes`, or SIZE_MAX. */
size_t tfev_frame_find(struct tfev_str bytes);

/* Follows the sizes that records claim, unchecked, to the first of `size` bytes or more. Returns its
 * position, or bytes.size if there is none. */
size_t tfev_frame_find_large(struct tfev_str bytes, size_t size);

/* Write a record: begin it, add the payload to `out`, and end it with what begin returned. */
size_t tfev_frame_begin(struct tfev_buf *out);
void tfev_frame_end(struct tfev_buf *out, size_t begin);

/* These two guess, with small reads, where in a file a record begins at or after `wanted`. They can be wrong
 * in damaged files. The first looks there, and returns 0 if no record begins nearby. The second hops from
 * header to header, starting at `known`, an earlier place where a record is thought to begin. */
uint64_t tfev_frame_guess_nearby(int fd, uint64_t wanted);
uint64_t tfev_frame_hop(int fd, uint64_t known, uint64_t wanted);

#endif
