/* Tells what an encoded picture or sound is from its header, without decoding it. */
#ifndef TFEV_FORMAT_MEDIA_H
#define TFEV_FORMAT_MEDIA_H

#include "base/buf.h"

struct tfev_media {
	const char *extension; /* "png", "jpg", "gif", "bmp", "webp", "svg", "wav", or "bin" for anything else. */
	const char *mime_type; /* NULL unless every browser shows it as a picture, and it cannot hold a script. */
	bool complete;         /* A PNG or JPEG with its size and end marker, a GIF or WAV with whole frames. */

	/* 0 where unknown. */
	uint32_t width, height, channels;
	uint32_t sample_rate, frames;
};

struct tfev_media tfev_media_identify(struct tfev_str bytes);

/* Adds what comes before the samples in a WAV file of 16 bits, which must be under 2 GiB. */
void tfev_wav_add_header(struct tfev_buf *out, const struct tfev_media *media);

#endif
