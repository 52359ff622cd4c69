/* The index on disk: one checksummed record of little-endian 64-bit words. First come a format number, the
 * fingerprint, can_append and foreign_change; then for each tag its history, the tag's size and its bytes.
 * It is only a cache. One that is missing, torn, stale or of another format is ignored and made again. */
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "record/frame.h"
#include "write/run_index.h"

#define FILE_NAME ".tfev-index"
#define FORMAT 1

/* Reading a run of this size takes a small part of the time that starting a process does. */
#define WORTH_KEEPING (16 * TFEV_KIB)

enum {
	FORMAT_WORD,
	FINGERPRINT,
	CAN_APPEND,
	FOREIGN_CHANGE,
	HEADER_WORDS
};
enum {
	COUNT,
	FIRST_STEP,
	LAST_STEP,
	HIGHEST_STEP,
	LAST_VALUE,
	KIND,
	TAG_SIZE,
	TAG_WORDS
};

static void add_words(struct tfev_buf *out, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		tfev_buf_little_endian(out, words[i], 8);
}

static bool take_words(struct tfev_str *rest, uint64_t *words, size_t count)
{
	if (rest->size < 8 * count)
		return false;
	for (size_t i = 0; i < count; i++)
		words[i] = tfev_load64(rest->data + 8 * i);
	*rest = tfev_str_skip(*rest, 8 * count);
	return true;
}

static void encode(struct tfev_buf *out, const struct tfev_run_index *index)
{
	uint64_t header[HEADER_WORDS] = {FORMAT, index->fingerprint, index->can_append,
	                                 tfev_double_bits(index->foreign_change)};
	size_t begin = tfev_frame_begin(out);

	add_words(out, header, HEADER_WORDS);
	for (size_t i = 0; i < index->tags.count; i++) {
		const struct tfev_tag_history *history = index->tags.items[i].value;
		uint64_t words[TAG_WORDS] = {
			[COUNT] = history->count,
			[FIRST_STEP] = (uint64_t)history->first_step,
			[LAST_STEP] = (uint64_t)history->last_step,
			[HIGHEST_STEP] = (uint64_t)history->highest_step,
			[LAST_VALUE] = tfev_double_bits(history->last_value),
			[KIND] = history->kind,
			[TAG_SIZE] = index->tags.items[i].key.size,
		};

		add_words(out, words, TAG_WORDS);
		tfev_buf_add(out, index->tags.items[i].key);
	}
	tfev_frame_end(out, begin);
}

static bool decode_tag(struct tfev_run_index *index, struct tfev_str *rest)
{
	uint64_t words[TAG_WORDS];

	if (!take_words(rest, words, TAG_WORDS) || words[TAG_SIZE] > rest->size || words[KIND] >= TFEV_KIND_COUNT)
		return false;

	struct tfev_tag_history *history =
		tfev_map_put(&index->tags, tfev_str_head(*rest, (size_t)words[TAG_SIZE]), sizeof *history);

	if (!history)
		return false;
	*history = (struct tfev_tag_history){
		.count = words[COUNT],
		.first_step = (int64_t)words[FIRST_STEP],
		.last_step = (int64_t)words[LAST_STEP],
		.highest_step = (int64_t)words[HIGHEST_STEP],
		.last_value = tfev_double_from_bits(words[LAST_VALUE]),
		.kind = (enum tfev_kind)words[KIND],
	};
	*rest = tfev_str_skip(*rest, (size_t)words[TAG_SIZE]);
	return true;
}

static bool decode(struct tfev_run_index *index, struct tfev_str bytes, uint64_t fingerprint)
{
	uint64_t header[HEADER_WORDS];
	size_t size = tfev_frame_check(bytes, 1);

	if (size == 0)
		return false;

	struct tfev_str rest = tfev_frame_payload(tfev_str_head(bytes, size));

	if (!take_words(&rest, header, HEADER_WORDS) || header[FORMAT_WORD] != FORMAT ||
	    header[FINGERPRINT] != fingerprint)
		return false;
	index->can_append = header[CAN_APPEND];
	index->foreign_change = tfev_double_from_bits(header[FOREIGN_CHANGE]);
	while (rest.size)
		if (!decode_tag(index, &rest))
			return false;
	return true;
}

/* Returns -1 on failure. Anyone who can write to the run may have put a link or a FIFO there. */
static int open_file(const char *directory, int flags)
{
	struct tfev_buf path = {0};

	tfev_buf_printf(&path, "%s/" FILE_NAME, directory);

	int fd = open(tfev_buf_cstr(&path), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);

	tfev_buf_free(&path);
	return fd;
}

void tfev_run_index_save(struct tfev_run_index *index, const char *directory)
{
	struct tfev_buf bytes = {0};
	struct tfev_error ignored;

	if (index->saved || index->bytes < WORTH_KEEPING)
		return;
	encode(&bytes, index);

	/* Overwritten in place: truncating or renaming makes some file systems flush, which takes milliseconds.
	 */
	int fd = bytes.failed ? -1 : open_file(directory, O_WRONLY | O_CREAT);

	if (fd >= 0)
		index->saved = tfev_finish_file(fd, tfev_write_all(fd, tfev_buf_str(&bytes), FILE_NAME, &ignored),
		                                false, FILE_NAME, &ignored) == TFEV_OK;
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
		decode(index, tfev_buf_str(&bytes), fingerprint);

	close(fd);
	tfev_buf_free(&bytes);
	if (!restored)
		tfev_run_index_free(index);
	index->saved = restored;
	return restored;
}
