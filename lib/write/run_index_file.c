/* The index on disk: one checksummed record of little-endian 64-bit words. First come a format number, the
 * fingerprint, can_append and foreign_change; then for each tag its history, the tag's size and its bytes.
 * The file is only a cache. One that is missing, torn, stale or of another format is ignored and made again.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "record/frame.h"
#include "write/run_index.h"

#define FILE_NAME ".tfev-index"
#define FORMAT 2

/* Reading a run of this size takes a small part of the time that starting a process does. */
#define WORTH_KEEPING (16 * TFEV_KIB)

#define WORD_SIZE sizeof(uint64_t)
#define HEADER_WORDS 4
#define TAG_WORDS 11

static void add_word(struct tfev_buf *out, uint64_t word)
{
	tfev_buf_little_endian(out, word, WORD_SIZE);
}

/* The caller has checked that there is one. */
static uint64_t take_word(struct tfev_str *rest)
{
	*rest = tfev_str_skip(*rest, WORD_SIZE);
	return tfev_load64(rest->data - WORD_SIZE);
}

void tfev_run_index_encode(struct tfev_buf *out, const struct tfev_run_index *index)
{
	size_t begin = tfev_frame_begin(out);

	add_word(out, FORMAT);
	add_word(out, index->fingerprint);
	add_word(out, index->can_append);
	add_word(out, tfev_double_bits(index->foreign_change));
	for (size_t i = 0; i < index->tags.count; i++) {
		const struct tfev_tag_history *history = index->tags.items[i].value;

		add_word(out, history->count);
		add_word(out, (uint64_t)history->first_step);
		add_word(out, (uint64_t)history->last_step);
		add_word(out, (uint64_t)history->highest_step);
		add_word(out, tfev_double_bits(history->last_value));
		add_word(out, tfev_double_bits(history->last_time));
		add_word(out, tfev_double_bits(history->newest_time));
		add_word(out, history->count_at_newest_time);
		add_word(out, history->checksum);
		add_word(out, history->kind);
		add_word(out, index->tags.items[i].key.size);
		tfev_buf_add(out, index->tags.items[i].key);
	}
	tfev_frame_end(out, begin);
}

static bool decode_tag(struct tfev_run_index *index, struct tfev_str *rest)
{
	struct tfev_tag_history history;

	if (rest->size < TAG_WORDS * WORD_SIZE)
		return false;
	history.count = take_word(rest);
	history.first_step = (int64_t)take_word(rest);
	history.last_step = (int64_t)take_word(rest);
	history.highest_step = (int64_t)take_word(rest);
	history.last_value = tfev_double_from_bits(take_word(rest));
	history.last_time = tfev_double_from_bits(take_word(rest));
	history.newest_time = tfev_double_from_bits(take_word(rest));
	history.count_at_newest_time = take_word(rest);
	history.checksum = take_word(rest);

	uint64_t kind = take_word(rest);
	uint64_t tag_size = take_word(rest);

	if (kind >= TFEV_KIND_COUNT || tag_size > rest->size)
		return false;
	history.kind = (enum tfev_kind)kind;

	struct tfev_tag_history *entry =
		tfev_map_put(&index->tags, tfev_str_head(*rest, (size_t)tag_size), sizeof *entry);

	if (entry)
		*entry = history;
	*rest = tfev_str_skip(*rest, (size_t)tag_size);
	return entry != NULL;
}

bool tfev_run_index_decode(struct tfev_run_index *index, struct tfev_str bytes, uint64_t fingerprint)
{
	size_t size = tfev_frame_check(bytes, 1);
	struct tfev_str rest = size ? tfev_frame_payload(tfev_str_head(bytes, size)) : TFEV_STR("");

	if (rest.size < HEADER_WORDS * WORD_SIZE || take_word(&rest) != FORMAT || take_word(&rest) != fingerprint)
		return false;
	index->can_append = take_word(&rest);
	index->foreign_change = tfev_double_from_bits(take_word(&rest));
	while (rest.size)
		if (!decode_tag(index, &rest))
			return false;
	return true;
}

/* Returns -1 on failure. Anyone who can write to the run may have put a link or a FIFO there. */
static int open_file(const char *directory, int flags)
{
	char path[PATH_MAX];
	struct tfev_error ignored;

	if (tfev_path_format(path, &ignored, "%s/" FILE_NAME, directory) != TFEV_OK)
		return -1;
	return open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
}

static bool write_file(const char *directory, int flags, struct tfev_str bytes)
{
	struct tfev_error ignored;
	int fd = open_file(directory, O_WRONLY | O_CREAT | flags);

	return fd >= 0 && tfev_finish_file(fd, tfev_write_all(fd, bytes, FILE_NAME, &ignored), false, FILE_NAME,
	                                   &ignored) == TFEV_OK;
}

void tfev_run_index_save(struct tfev_run_index *index, const char *directory)
{
	struct tfev_buf bytes = {0};

	if (index->saved || index->bytes < WORTH_KEEPING)
		return;
	tfev_run_index_encode(&bytes, index);

	/* Overwritten in place, since some file systems take milliseconds to flush a truncated or renamed file.
	 * But an object store can only replace a file whole. */
	index->saved = !bytes.failed && (write_file(directory, 0, tfev_buf_str(&bytes)) ||
	                                 write_file(directory, O_TRUNC, tfev_buf_str(&bytes)));
	tfev_buf_free(&bytes);
}

bool tfev_run_index_restore(struct tfev_run_index *index, const char *directory, uint64_t fingerprint)
{
	struct tfev_buf bytes = {0};
	struct tfev_error ignored;
	struct stat info;
	int fd = open_file(directory, O_RDONLY);

	if (fd < 0)
		return false;

	bool restored =
		fstat(fd, &info) == 0 && (uint64_t)info.st_size <= TFEV_MAX_DOCUMENT &&
		tfev_buf_room(&bytes, (size_t)info.st_size) &&
		tfev_read_at(fd, bytes.data, (size_t)info.st_size, 0, &bytes.size, FILE_NAME, &ignored) == TFEV_OK &&
		tfev_run_index_decode(index, tfev_buf_str(&bytes), fingerprint);

	close(fd);
	tfev_buf_free(&bytes);
	if (!restored)
		tfev_run_index_free(index);
	index->saved = restored;
	return restored;
}
