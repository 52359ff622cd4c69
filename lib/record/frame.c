#include "record/frame.h"

#include <unistd.h>

#define PROBE_SIZE 2048

size_t tfev_frame_check(struct tfev_str bytes, size_t limit)
{
	size_t done = 0;

	while (done < limit && bytes.size - done >= TFEV_FRAME_OVERHEAD) {
		struct tfev_str record = {bytes.data + done, tfev_frame_size(bytes.data + done)};

		if (!tfev_frame_is_header(record.data) || record.size > bytes.size - done ||
		    !tfev_frame_payload_is_intact(record))
			break;
		done += record.size;
	}
	return done;
}

size_t tfev_frame_find_large(struct tfev_str bytes, size_t size)
{
	for (size_t at = 0; at + TFEV_FRAME_HEADER <= bytes.size; at += tfev_frame_size(bytes.data + at))
		if (tfev_frame_size(bytes.data + at) >= size)
			return at;
	return bytes.size;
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

uint64_t tfev_frame_guess_nearby(int fd, uint64_t wanted)
{
	char bytes[PROBE_SIZE];
	size_t found = tfev_frame_find(probe(fd, bytes, wanted));

	return found == SIZE_MAX ? 0 : wanted + found;
}

uint64_t tfev_frame_hop(int fd, uint64_t known, uint64_t wanted)
{
	char bytes[PROBE_SIZE];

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
