#include "format/media.h"

static uint32_t big_endian16(const char *at)
{
	return __builtin_bswap16(tfev_load16(at));
}

static uint32_t big_endian32(const char *at)
{
	return __builtin_bswap32(tfev_load32(at));
}

static bool contains(struct tfev_str bytes, const char *marker)
{
	return memmem(bytes.data, bytes.size, marker, strlen(marker)) != NULL;
}

static struct tfev_media identify_png(struct tfev_str bytes)
{
	static const uint8_t channels_by_color_type[8] = {1, 0, 3, 3, 2, 0, 4, 0};
	struct tfev_media media = {.extension = "png", .mime_type = "image/png"};

	if (bytes.size < 26)
		return media;
	media.width = big_endian32(bytes.data + 16);
	media.height = big_endian32(bytes.data + 20);
	media.channels = channels_by_color_type[bytes.data[25] & 7];

	/* Each chunk is a length, a type, the data and a checksum. */
	for (uint64_t at = 8; at + 12 <= bytes.size; at += 12 + (uint64_t)big_endian32(bytes.data + at))
		media.complete |= memcmp(bytes.data + at + 4, "IEND", 4) == 0;
	return media;
}

static struct tfev_media identify_jpeg(struct tfev_str bytes)
{
	struct tfev_media media = {.extension = "jpg", .mime_type = "image/jpeg"};

	for (size_t at = 2; at + 10 <= bytes.size;) {
		uint8_t marker = (uint8_t)bytes.data[at + 1];

		/* As decoders do, pass over stray bytes between segments, and markers that have no segment. */
		if ((uint8_t)bytes.data[at] != 0xFF || marker == 0xFF || marker <= 1 ||
		    (marker >= 0xD0 && marker <= 0xD8)) {
			at++;
			continue;
		}

		bool starts_frame =
			marker >= 0xC0 && marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;

		if (starts_frame) {
			media.height = big_endian16(bytes.data + at + 5);
			media.width = big_endian16(bytes.data + at + 7);
			media.channels = bytes.data[at + 9] == 1 ? 1 : 3;
			media.complete = contains(tfev_str_skip(bytes, at), "\xFF\xD9");
			break;
		}
		at += 2 + big_endian16(bytes.data + at + 2);
	}
	return media;
}

/* The size of the colour table that the flags of a screen or a frame announce. */
static size_t gif_palette_size(char flags)
{
	return flags & 0x80 ? (size_t)6 << (flags & 7) : 0;
}

/* Walks the blocks, since anything may follow the trailer. Decoders also pass over stray bytes between
 * blocks, and do without a trailer after a whole frame. */
static bool gif_is_complete(struct tfev_str bytes)
{
	size_t at = 13 + gif_palette_size(bytes.data[10]);
	bool has_frame = false;

	while (at < bytes.size && bytes.data[at] != ';') {
		char introducer = bytes.data[at++];

		if (introducer != ',' && introducer != '!')
			continue;
		if (introducer == ',') {
			if (at + 9 > bytes.size)
				return false;
			at += 9 + gif_palette_size(bytes.data[at + 8]);
			has_frame = true;
		}

		/* A label or a code size, then pieces that each begin with their size, up to an empty one. */
		for (at++; at < bytes.size && bytes.data[at];)
			at += 1U + (uint8_t)bytes.data[at];
		if (at++ >= bytes.size)
			return false;
	}
	return has_frame;
}

static struct tfev_media identify_gif(struct tfev_str bytes)
{
	struct tfev_media media = {.extension = "gif", .mime_type = "image/gif", .channels = 3};

	if (bytes.size > 13) {
		media.width = tfev_load16(bytes.data + 6);
		media.height = tfev_load16(bytes.data + 8);
		media.complete = gif_is_complete(bytes);
	}
	return media;
}

#define UNKNOWN_WAV_SIZE 0x7FFF0000

static struct tfev_media identify_wav(struct tfev_str bytes)
{
	struct tfev_media media = {.extension = "wav"};
	uint32_t frame_size = 0;

	for (uint64_t at = 12; at + 8 <= bytes.size;) {
		const char *chunk = bytes.data + at;
		uint32_t size = tfev_load32(chunk + 4);

		if (memcmp(chunk, "fmt ", 4) == 0 && at + 24 <= bytes.size) {
			media.channels = tfev_load16(chunk + 10);
			media.sample_rate = tfev_load32(chunk + 12);
			frame_size = tfev_load16(chunk + 20);
		} else if (memcmp(chunk, "data", 4) == 0 && frame_size) {
			uint64_t left = bytes.size - at - 8;

			/* A program that writes to a pipe cannot know the size, and claims about 2 or 4 GiB. */
			bool is_open_ended = size >= UNKNOWN_WAV_SIZE && size > left;

			media.frames = (uint32_t)((is_open_ended ? left : size) / frame_size);
			media.complete = (is_open_ended || size <= left) && media.channels && media.sample_rate;
		}
		at += 8 + (uint64_t)size + size % 2;
	}
	return media;
}

static bool is_riff(struct tfev_str bytes, const char *type)
{
	return bytes.size >= 12 && tfev_str_starts(bytes, "RIFF") &&
	       tfev_str_starts(tfev_str_skip(bytes, 8), type);
}

struct tfev_media tfev_media_identify(struct tfev_str bytes)
{
	if (tfev_str_starts(bytes, "\x89PNG\r\n\x1A\n"))
		return identify_png(bytes);
	if (tfev_str_starts(bytes, "\xFF\xD8\xFF"))
		return identify_jpeg(bytes);
	if (tfev_str_starts(bytes, "GIF87a") || tfev_str_starts(bytes, "GIF89a"))
		return identify_gif(bytes);
	if (is_riff(bytes, "WAVE"))
		return identify_wav(bytes);
	if (is_riff(bytes, "WEBP"))
		return (struct tfev_media){.extension = "webp", .mime_type = "image/webp"};
	if (tfev_str_starts(bytes, "BM"))
		return (struct tfev_media){.extension = "bmp", .mime_type = "image/bmp"};
	if (tfev_str_starts(bytes, "<svg") || tfev_str_starts(bytes, "<?xml"))
		return (struct tfev_media){.extension = "svg"};
	return (struct tfev_media){.extension = "bin"};
}

void tfev_wav_add_header(struct tfev_buf *out, const struct tfev_media *media)
{
	uint64_t frame_size = 2 * (uint64_t)media->channels;
	uint64_t data_size = frame_size * media->frames;

	tfev_buf_text(out, "RIFF");
	tfev_buf_little_endian(out, 36 + data_size, 4); /* All that follows. */
	tfev_buf_text(out, "WAVEfmt ");
	tfev_buf_little_endian(out, 16, 4); /* The size of this chunk. */
	tfev_buf_little_endian(out, 1, 2);  /* Plain integers. */
	tfev_buf_little_endian(out, media->channels, 2);
	tfev_buf_little_endian(out, media->sample_rate, 4);
	tfev_buf_little_endian(out, frame_size * media->sample_rate, 4);
	tfev_buf_little_endian(out, frame_size, 2);
	tfev_buf_little_endian(out, 16, 2); /* Bits in a sample. */
	tfev_buf_text(out, "data");
	tfev_buf_little_endian(out, data_size, 4);
}
