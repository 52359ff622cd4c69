/* A .wandb file, as it is and with its checksums mended, so that the fuzzer reaches the records too. */
#include "format/crc32.h"
#include "support/fuzz.h"
#include "support/sources.h"

#define HEADER 7

static void mend_checksums(char *bytes, size_t size)
{
	for (size_t at = HEADER; at + HEADER <= size;) {
		size_t length = tfev_load16(bytes + at + 4);

		if (length > size - at - HEADER)
			return;
		tfev_store32(bytes + at, tfev_crc32(0, (struct tfev_str){bytes + at + HEADER - 1, length + 1}));
		at += HEADER + length;
	}
}

void fuzz(struct tfev_str input)
{
	struct tfev_buf mended = {0};

	convert_tracker_file("run-id.wandb", input);
	tfev_buf_add(&mended, input);
	mend_checksums(mended.data, mended.size);
	convert_tracker_file("run-id.wandb", tfev_buf_str(&mended));
	tfev_buf_free(&mended);
}
