#include "tracker/wandb_file.h"

#include "base/limits.h"
#include "format/crc32.h"

#define FILE_HEADER 7 /* The signature, and a byte for the version. */
#define CHUNK_HEADER 7
#define BLOCK (32 * TFEV_KIB)
#define LONGEST_CHUNK (BLOCK + FILE_HEADER)
#define READ_SIZE (256 * TFEV_KIB)

enum chunk_type {
	FULL = 1,
	FIRST,
	MIDDLE,
	LAST,
};

struct chunk {
	enum {
		INTACT,
		ABSENT, /* The file ends before it. */
		CUT,    /* The file ends within it. */
		BROKEN,
	} state;
	int type;
	struct tfev_str payload;
};

/* Shows the bytes from file->position on: enough for any chunk, unless the file ends. */
static enum tfev_status look_ahead(struct tfev_wandb_file *file, struct tfev_str *rest,
                                   struct tfev_error *err)
{
	struct tfev_buf *window = &file->window;

	while (!file->has_ended && file->window_offset + window->size < file->position + LONGEST_CHUNK) {
		size_t used = (size_t)TFEV_MIN(file->position - file->window_offset, window->size);

		tfev_buf_consume(window, used);
		file->window_offset += used;

		enum tfev_status status = tfev_stream_append(file->stream, window, READ_SIZE, err);

		file->is_broken = status == TFEV_CORRUPT;
		file->has_ended = file->is_broken || status == TFEV_END;
		if (!file->has_ended)
			TFEV_TRY(status);
	}
	file->position = TFEV_MIN(file->position, file->window_offset + window->size);
	*rest = tfev_str_skip(tfev_buf_str(window), (size_t)(file->position - file->window_offset));
	return TFEV_OK;
}

static size_t left_in_block(const struct tfev_wandb_file *file)
{
	return BLOCK - (size_t)((file->position - file->first_block) % BLOCK);
}

static size_t claimed_size(struct tfev_str bytes)
{
	return CHUNK_HEADER + (size_t)tfev_load16(bytes.data + 4);
}

static struct tfev_str payload_of(struct tfev_str bytes)
{
	return tfev_str_between(bytes.data + CHUNK_HEADER, bytes.data + claimed_size(bytes));
}

static bool has_chunk_header(struct tfev_str bytes)
{
	return bytes.size >= CHUNK_HEADER && bytes.data[6] >= FULL && bytes.data[6] <= LAST;
}

static bool checksum_matches(struct tfev_str chunk)
{
	return tfev_crc32(0, tfev_str_skip(chunk, CHUNK_HEADER - 1)) == tfev_load32(chunk.data);
}

static bool starts_with_chunk(struct tfev_str bytes)
{
	return has_chunk_header(bytes) && claimed_size(bytes) <= TFEV_MIN(bytes.size, LONGEST_CHUNK) &&
	       checksum_matches(tfev_str_head(bytes, claimed_size(bytes)));
}

/* Whether the last bytes of the file are the start of a chunk. A damaged size can reach past the end too, but
 * then the chunk is whole, or intact ones follow it. */
static bool is_cut_chunk(const struct tfev_wandb_file *file, struct tfev_str rest)
{
	if (rest.size < CHUNK_HEADER)
		return true;
	if (!has_chunk_header(rest) || claimed_size(rest) <= rest.size ||
	    claimed_size(rest) > left_in_block(file) + FILE_HEADER || checksum_matches(rest))
		return false;
	for (size_t at = CHUNK_HEADER; at < rest.size; at++)
		if (starts_with_chunk(tfev_str_skip(rest, at)))
			return false;
	return true;
}

/* Describes the chunk at file->position, after passing over the padding that may end a block. */
static enum tfev_status find_chunk(struct tfev_wandb_file *file, struct chunk *chunk, struct tfev_error *err)
{
	struct tfev_str rest;

	TFEV_TRY(look_ahead(file, &rest, err));
	if (left_in_block(file) < CHUNK_HEADER && !starts_with_chunk(rest)) {
		file->position += left_in_block(file);
		TFEV_TRY(look_ahead(file, &rest, err));
	}
	if (!starts_with_chunk(rest)) {
		*chunk = (struct chunk){.state = rest.size == 0 ? ABSENT : is_cut_chunk(file, rest) ? CUT : BROKEN};
		return TFEV_OK;
	}

	/* Some versions of wandb-core counted the blocks from the end of the file's header. */
	if (claimed_size(rest) > left_in_block(file))
		file->first_block = FILE_HEADER;
	*chunk = (struct chunk){INTACT, rest.data[6], payload_of(rest)};
	return TFEV_OK;
}

static bool begins_record(const struct chunk *chunk)
{
	return chunk->type == FULL || chunk->type == FIRST;
}

static enum tfev_status go_to_next_block(struct tfev_wandb_file *file, struct tfev_error *err)
{
	struct tfev_str rest;

	file->position += left_in_block(file);
	TFEV_TRY(look_ahead(file, &rest, err));
	if (file->first_block == 0 && rest.size > FILE_HEADER && !starts_with_chunk(rest) &&
	    starts_with_chunk(tfev_str_skip(rest, FILE_HEADER))) {
		file->first_block = FILE_HEADER;
		file->position += FILE_HEADER;
	}
	return TFEV_OK;
}

/* Gives up the current record, and all that lies before the start of the next one. */
static enum tfev_status skip_damage(struct tfev_wandb_file *file, const char *cause, struct tfev_error *err)
{
	struct chunk chunk;

	for (;;) {
		TFEV_TRY(find_chunk(file, &chunk, err));
		if (chunk.state == BROKEN)
			TFEV_TRY(go_to_next_block(file, err));
		else if (chunk.state == INTACT && !begins_record(&chunk))
			file->position += CHUNK_HEADER + chunk.payload.size;
		else
			break;
	}
	file->damage = (struct tfev_damage){file->record_begin, file->position, .cause = cause};
	return TFEV_CORRUPT;
}

static enum tfev_status skip_unfinished(struct tfev_wandb_file *file)
{
	file->position = file->window_offset + file->window.size;
	file->damage = (struct tfev_damage){file->record_begin, file->position, "unfinished last record",
	                                    .unfinished = true};
	if (!file->is_broken)
		return TFEV_TRUNCATED;

	file->is_broken = false;
	file->damage.cause = "the compressed data is cut short or corrupt";
	file->damage.unfinished = false;
	return TFEV_CORRUPT;
}

static enum tfev_status read_file_header(struct tfev_wandb_file *file, struct tfev_error *err)
{
	struct tfev_str start;

	TFEV_TRY(look_ahead(file, &start, err));
	if (start.size == 0)
		return file->is_broken ? skip_unfinished(file) : TFEV_END;

	/* The signature's NUL is the only version so far. */
	bool fits = memcmp(start.data, TFEV_WANDB_SIGNATURE, TFEV_MIN(start.size, FILE_HEADER)) == 0;
	const struct tfev_foreign_format *format = tfev_foreign_format_of(start);

	if (fits && start.size < FILE_HEADER)
		return skip_unfinished(file);
	file->position = FILE_HEADER;
	if (fits)
		return TFEV_OK;

	enum tfev_status status =
		skip_damage(file, format ? format->description : "not the header of a W&B file of version 0", err);

	file->damage.format = format;
	return status;
}

static enum tfev_status pass_over_unwanted(struct tfev_wandb_file *file, struct tfev_error *err)
{
	struct tfev_str rest;

	for (;; file->position += claimed_size(rest)) {
		TFEV_TRY(look_ahead(file, &rest, err));
		if (!has_chunk_header(rest) || rest.data[6] != FULL ||
		    claimed_size(rest) > TFEV_MIN(rest.size, left_in_block(file)) ||
		    file->is_wanted(payload_of(rest)))
			return TFEV_OK;
	}
}

enum tfev_status tfev_wandb_file_next(struct tfev_wandb_file *file, struct tfev_str *record,
                                      struct tfev_error *err)
{
	struct chunk chunk;

	if (file->position == 0)
		TFEV_TRY(read_file_header(file, err));
	if (file->is_wanted)
		TFEV_TRY(pass_over_unwanted(file, err));
	file->joined.size = 0;
	for (bool is_first = true;; is_first = false) {
		TFEV_TRY(find_chunk(file, &chunk, err));
		if (is_first)
			file->record_begin = file->position;
		if (chunk.state == ABSENT && is_first && !file->is_broken)
			return TFEV_END;
		if (chunk.state == BROKEN)
			return skip_damage(file, "a chunk fails its checksum", err);
		if (chunk.state != INTACT)
			return skip_unfinished(file);
		if (begins_record(&chunk) != is_first)
			return skip_damage(file, is_first ? "a record lacks its start" : "a record lacks its end", err);
		if (file->joined.size > TFEV_MAX_DOCUMENT)
			return skip_damage(file, "a record is past the limit for what is read whole", err);

		file->position += CHUNK_HEADER + chunk.payload.size;
		if (chunk.type != FULL)
			tfev_buf_add(&file->joined, chunk.payload);
		if (chunk.type == FULL || chunk.type == LAST)
			break;
	}
	*record = chunk.type == FULL ? chunk.payload : tfev_buf_str(&file->joined);
	return tfev_buf_status(&file->joined, err);
}

void tfev_wandb_file_free(struct tfev_wandb_file *file)
{
	tfev_buf_free(&file->window);
	tfev_buf_free(&file->joined);
}
