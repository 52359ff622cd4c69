#include "record/frame.h"

#include <unistd.h>

#define PROBE_SIZE 2048
#define SHORT_RECORD 256

/* Goes on from `done` through the short, intact records, with nothing in the loop that they do not need. */
static size_t check_short_records(struct tfev_str bytes, size_t limit, size_t done)
{
#ifdef TFEV_CRC_64
	size_t end = bytes.size - TFEV_MIN(bytes.size, SHORT_RECORD + TFEV_FRAME_OVERHEAD);

	for (end = tfev_crc_in_hardware ? TFEV_MIN(end, limit) : 0; done < end;) {
		const char *header = bytes.data + done;
		uint64_t size = tfev_load64(header);
		uint32_t state = UINT32_MAX;

		TFEV_CRC_64(state, size);
		if (size > SHORT_RECORD || tfev_crc_mask(~state) != tfev_load32(header + 8) ||
		    tfev_crc_mask(tfev_crc32c_padded((struct tfev_str){header + TFEV_FRAME_HEADER, (size_t)size})) !=
		        tfev_load32(header + TFEV_FRAME_HEADER + size))
			break;
		done += (size_t)size + TFEV_FRAME_OVERHEAD;
	}
#endif
	return done;
}

size_t tfev_frame_check(struct tfev_str bytes, size_t limit)
{
	size_t done = check_short_records(bytes, limit, 0);

	while (done < limit && bytes.size - done >= TFEV_FRAME_OVERHEAD) {
		struct tfev_str record = {bytes.data + done, tfev_frame_size(bytes.data + done)};

		if (!tfev_frame_is_header(record.data) || record.size > bytes.size - done ||
		    tfev_crc_mask(tfev_crc32c(tfev_frame_payload(record))) !=
		        tfev_load32(record.data + record.size - 4))
			break;
		done = check_short_records(bytes, limit, done + record.size);
	}
	return done;
}

size_t tfev_frame_find(struct tfev_str bytes)
{
	for (size_t at = 0; at + TFEV_FRAME_HEADER <= bytes.size; at++) {
		if (bytes.data[at + 7] != 0)
			at += 3; /* Bytes 4 to 7 of a header are zero, so the next three places are out too. */
		else if (tfev_frame_is_header(bytes.data + at))
			return at;
	}
	return SIZE_MAX;
}

size_t tfev_frame_begin(struct tfev_buf *out)
{
	size_t begin = out->size;

	tfev_buf_repeat(out, 0, TFEV_FRAME_HEADER);
	return begin;
}

void tfev_frame_end(struct tfev_buf *out, size_t begin)
{
	if (!tfev_buf_room(out, 4) || out->failed)
		return;
	out->size += 4;

	char *record = out->data + begin;
	struct tfev_str payload = tfev_frame_payload((struct tfev_str){record, out->size - begin});

	tfev_store64(record, payload.size);
	tfev_store32(record + 8, tfev_crc_mask(tfev_crc32c((struct tfev_str){record, 8})));
	tfev_store32(record + TFEV_FRAME_HEADER + payload.size, tfev_crc_mask(tfev_crc32c(payload)));
}

/* A failed read only spoils the guess; whoever reads the records reports it. */
static struct tfev_str probe(int fd, char bytes[PROBE_SIZE], uint64_t offset)
{
	ssize_t got = pread(fd, bytes, PROBE_SIZE, (off_t)offset);

	return (struct tfev_str){bytes, got > 0 ? (size_t)got : 0};
}

uint64_t tfev_frame_guess_boundary(int fd, uint64_t known, uint64_t wanted)
{
	char bytes[PROBE_SIZE];
	size_t found = tfev_frame_find(probe(fd, bytes, wanted));

	if (found != SIZE_MAX)
		return wanted + found;

	/* The place lies in a large record, so hop from header to header instead. */
	while (known < wanted) {
		struct tfev_str seen = probe(fd, bytes, known);
		uint64_t at = 0;

		while (known + at < wanted && at + TFEV_FRAME_HEADER <= seen.size && tfev_frame_is_header(bytes + at))
			at += tfev_frame_size(bytes + at);
		if (at == 0)
			return wanted;
		known += at;
	}
	return known;
}
