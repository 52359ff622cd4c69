/* Writes sounds from WAV files, and from arrays of samples. */
#ifndef TFEV_INGEST_AUDIO_H
#define TFEV_INGEST_AUDIO_H

#include "tensor/select.h"
#include "write/writer.h"

struct tfev_audio_options {
	struct tfev_array_options arrays;
	size_t rate; /* Frames in a second, for arrays; 0 if not given. */
};

TFEV_MUST_USE enum tfev_status tfev_write_audio(struct tfev_writer *writer, const struct tfev_words *paths,
                                                const struct tfev_audio_options *options,
                                                struct tfev_error *err);

#endif
