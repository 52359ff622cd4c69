/* The index on disk: one checksummed record of little-endian 64-bit words. First come a format number, the
 * fingerprint, can_append and foreign_change; then for each tag its history, the tag's size and its bytes.
 * The file is only a cache. One that is missing, torn, stale or of another format is ignored and made again.
 * The past of a thinned run has the same form, but cannot be made again: keep reading it if FORMAT changes.
 */
#include <unistd.h>

#include "base/file.h"
#include "record/frame.h"
#include "write/hidden_file.h"
#include "write/run_index.h"

#define FILE_NAME ".tfev-index"
#define PAST_FILE_NAME ".tfev-thinned"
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

		if (history->count == 0)
			continue;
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

/* Gives TFEV_END for bytes that are no index, as the next function does. */
static enum tfev_status decode_tag(struct tfev_run_index *index, struct tfev_str *rest,
                                   struct tfev_error *err)
{
	struct tfev_tag_history history;

	if (rest->size < TAG_WORDS * WORD_SIZE)
		return TFEV_END;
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

	if (history.count == 0 || kind >= TFEV_KIND_COUNT || tag_size > rest->size)
		return TFEV_END;
	history.kind = (enum tfev_kind)kind;

	struct tfev_tag_history *entry =
		tfev_map_put(&index->tags, tfev_str_head(*rest, (size_t)tag_size), sizeof *entry);

	if (entry)
		*entry = history;
	*rest = tfev_str_skip(*rest, (size_t)tag_size);
	return entry ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status decode(struct tfev_run_index *index, struct tfev_str bytes, struct tfev_error *err)
{
	size_t size = tfev_frame_check(bytes, 1);
	struct tfev_str rest = size ? tfev_frame_payload(tfev_str_head(bytes, size)) : TFEV_STR("");

	if (rest.size < HEADER_WORDS * WORD_SIZE || take_word(&rest) != FORMAT)
		return TFEV_END;
	index->fingerprint = take_word(&rest);
	index->can_append = take_word(&rest);
	index->foreign_change = tfev_double_from_bits(take_word(&rest));
	while (rest.size)
		TFEV_TRY(decode_tag(index, &rest, err));
	return TFEV_OK;
}

bool tfev_run_index_decode(struct tfev_run_index *index, struct tfev_str bytes, uint64_t fingerprint)
{
	struct tfev_error ignored;

	return decode(index, bytes, &ignored) == TFEV_OK && index->fingerprint == fingerprint;
}

static enum tfev_status write_index(const struct tfev_run_index *index, const char *directory,
                                    const char *name, struct tfev_error *err)
{
	struct tfev_buf bytes = {0};

	tfev_run_index_encode(&bytes, index);

	enum tfev_status status = tfev_hidden_file_write(directory, name, &bytes, err);

	tfev_buf_free(&bytes);
	return status;
}

/* Gives TFEV_END if there is no such file, or it holds no index. Only success leaves the index filled. */
static enum tfev_status read_index(struct tfev_run_index *index, const char *directory, const char *name,
                                   struct tfev_error *err)
{
	struct tfev_buf bytes = {0};
	enum tfev_status status = tfev_hidden_file_read(directory, name, &bytes, err);

	if (status == TFEV_OK)
		status = decode(index, tfev_buf_str(&bytes), err);
	tfev_buf_free(&bytes);
	if (status != TFEV_OK)
		tfev_run_index_free(index);
	return status;
}

void tfev_run_index_save(struct tfev_run_index *index, const char *directory)
{
	struct tfev_error ignored;

	if (!index->saved && index->bytes >= WORTH_KEEPING)
		index->saved = write_index(index, directory, FILE_NAME, &ignored) == TFEV_OK;
}

bool tfev_run_index_restore(struct tfev_run_index *index, const char *directory, uint64_t fingerprint)
{
	struct tfev_error ignored;

	index->saved =
		read_index(index, directory, FILE_NAME, &ignored) == TFEV_OK && index->fingerprint == fingerprint;
	if (!index->saved)
		tfev_run_index_free(index);
	return index->saved;
}

enum tfev_status tfev_run_index_write_past(const struct tfev_run_index *past, const char *directory,
                                           struct tfev_error *err)
{
	return write_index(past, directory, PAST_FILE_NAME, err);
}

enum tfev_status tfev_run_index_read_past(struct tfev_run_index *past, const char *directory,
                                          struct tfev_error *err)
{
	return tfev_end_is_ok(read_index(past, directory, PAST_FILE_NAME, err));
}

void tfev_run_index_forget_past(const char *event_file)
{
	char directory[PATH_MAX];
	char path[PATH_MAX];
	struct tfev_error ignored; /* A past that is left no longer fits the run, and is passed over. */

	if (tfev_path_copy_parent(directory, event_file, &ignored) == TFEV_OK &&
	    tfev_path_format(path, &ignored, "%s/" PAST_FILE_NAME, directory) == TFEV_OK)
		(void)unlink(path);
}
