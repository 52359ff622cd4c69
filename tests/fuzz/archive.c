/* A zip or tar archive as a LOG: its members, its links, and where each event file lies. */
#include "base/file.h"
#include "format/tar.h"
#include "read/catalog.h"
#include "support/fuzz.h"

#define CHECKSUM_AT 148
#define MAGIC_AT 257

/* A fuzzer rarely finds a checksum, so each block that looks like a header gets the right one. */
static void mend_checksums(struct tfev_buf *bytes)
{
	for (size_t at = 0; at + TFEV_TAR_BLOCK <= bytes->size; at += TFEV_TAR_BLOCK) {
		char *block = bytes->data + at;
		unsigned sum = 0;

		if (memcmp(block + MAGIC_AT, "ustar", 5) != 0)
			continue;
		memset(block + CHECKSUM_AT, ' ', 8);
		for (size_t i = 0; i < TFEV_TAR_BLOCK; i++)
			sum += (uint8_t)block[i];
		for (size_t i = 0; i < 6; i++)
			block[CHECKSUM_AT + i] = (char)('0' + (sum >> (15 - 3 * i) & 7));
	}
}

static void check_file(const struct tfev_file *file)
{
	if (!file->is_in_archive)
		return;
	REQUIRE(tfev_is_event_file_name(tfev_path_base(tfev_str(file->path))));
	REQUIRE(file->pipe->owns_fd);
	REQUIRE(file->start <= file->pipe->size && file->size <= file->pipe->size - file->start);
}

void fuzz(struct tfev_str input)
{
	struct tfev_buf bytes = {0};
	struct tfev_log log;
	struct tfev_error err;

	tfev_buf_add(&bytes, input);
	mend_checksums(&bytes);

	/* A log that is followed is never taken for a table. */
	if (accepted(tfev_log_open_path(&log, as_file(tfev_buf_str(&bytes)), TFEV_LOG_FOLLOWED,
	                                &(struct tfev_env){0}, &err),
	             &err)) {
		for (size_t i = 0; i < log.runs.count; i++) {
			touch(log.runs.items[i].name);
			for (size_t j = 0; j < log.runs.items[i].file_count; j++)
				check_file(&log.runs.items[i].files[j]);
		}
	}
	tfev_log_free(&log);
	tfev_buf_free(&bytes);
}
