/* Bytes from a file or a pipe, inflated on request. Files are read with pread and never mapped, so one that
 * shrinks meanwhile just ends early. */
#ifndef TFEV_BASE_STREAM_H
#define TFEV_BASE_STREAM_H

#include <stdint.h>

#include "base/buf.h"
#include "base/env.h"

struct tfev_stream {
	const char *path;
	const char *name; /* What messages call the input: the path, or "stdin". */
	int fd;
	bool owns_fd;
	bool seekable;
	uint64_t start;  /* Where in the file the input begins; stdin may be partly read. */
	uint64_t offset; /* The stored bytes that have been read since `start`. */
	uint64_t size; /* A seekable input is read this far: its size when opened, unless the caller lowers it. */
	struct tfev_buf ahead;          /* Stored bytes that were read but not yet handed out. */
	size_t ahead_used;              /* Bytes at the front of `ahead` that have been handed out since. */
	struct tfev_inflater *inflater; /* NULL unless reads are inflated. */
};

/* Opens path, or stdin for "-". The path is borrowed. Close the stream even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_stream_open(struct tfev_stream *stream, const char *path,
                                                struct tfev_error *err);

/* Reads `size` bytes at `start` of a regular file that the caller keeps open. */
void tfev_stream_borrow(struct tfev_stream *stream, int fd, uint64_t start, uint64_t size, const char *name);

/* Shows the next stored bytes without using them up: at least `wanted`, unless the input is shorter. */
TFEV_MUST_USE enum tfev_status tfev_stream_peek(struct tfev_stream *stream, size_t wanted,
                                                struct tfev_str *bytes, struct tfev_error *err);

/* Whether the next stored bytes are the signature. A pipe's first line may be shorter than that, so more is
 * awaited only while the signature fits. */
TFEV_MUST_USE enum tfev_status tfev_stream_starts_with(struct tfev_stream *stream, const char *signature,
                                                       bool *fits, struct tfev_error *err);

enum tfev_compression {
	TFEV_UNCOMPRESSED,
	TFEV_GZIP,    /* Any number of members. */
	TFEV_DEFLATE, /* One raw stream, as in a zip file. It has no signature. */
	TFEV_ZSTD,    /* Any number of frames. It needs an optional library. */
};

/* The compression of an input that starts with these bytes. */
enum tfev_compression tfev_compression_of(struct tfev_str start);

/* From here on, reads give inflated bytes. */
TFEV_MUST_USE enum tfev_status tfev_stream_inflate(struct tfev_stream *stream,
                                                   enum tfev_compression compression, struct tfev_error *err);

/* The same if the next bytes are the signature of a compression. */
TFEV_MUST_USE enum tfev_status tfev_stream_inflate_if_compressed(struct tfev_stream *stream,
                                                                 struct tfev_error *err);

/* Reads what is there, up to `size` bytes, and waits only if that is nothing. *got is 0 at the end.
 * Compressed data that is cut or broken gives TFEV_CORRUPT, after every byte that could be inflated. */
TFEV_MUST_USE enum tfev_status tfev_stream_read(struct tfev_stream *stream, void *into, size_t size,
                                                size_t *got, struct tfev_error *err);

/* For telling formats apart: reads until `size` bytes are there, or the input ends or is broken. */
TFEV_MUST_USE enum tfev_status tfev_stream_sample(struct tfev_stream *stream, char *into, size_t size,
                                                  size_t *got, struct tfev_error *err);

/* The same for the start of a seekable stream, inflated if it is compressed. The stream does not move. */
TFEV_MUST_USE enum tfev_status tfev_stream_sample_start(const struct tfev_stream *stream, char *into,
                                                        size_t size, size_t *got, struct tfev_error *err);

/* Reads on in both, to find whether all that is left of the first is how the rest of the second begins. */
TFEV_MUST_USE enum tfev_status tfev_stream_is_start_of(struct tfev_stream *start, struct tfev_stream *whole,
                                                       bool *is_start, struct tfev_error *err);

/* As tfev_stream_read, but adds the bytes to a buffer. Gives TFEV_END at the end. */
TFEV_MUST_USE enum tfev_status tfev_stream_append(struct tfev_stream *stream, struct tfev_buf *buf,
                                                  size_t size, struct tfev_error *err);

/* Adds everything that is left, up to TFEV_MAX_DOCUMENT. */
TFEV_MUST_USE enum tfev_status tfev_stream_read_all(struct tfev_stream *stream, struct tfev_buf *buf,
                                                    struct tfev_error *err);

enum tfev_compression tfev_stream_compression(const struct tfev_stream *stream);

/* Whether a read would return at once, after waiting up to `seconds` for that. */
bool tfev_stream_ready(struct tfev_stream *stream, double seconds);

/* Moves a seekable stream. An inflating one can only go to 0. */
void tfev_stream_seek(struct tfev_stream *stream, uint64_t offset);

/* Makes a pipe seekable, or an inflating stream plain, by copying what it gives to a temporary file. Call it
 * before anything is read. env, which hears of the progress, may be NULL. */
TFEV_MUST_USE enum tfev_status tfev_stream_spool(struct tfev_stream *stream, struct tfev_env *env,
                                                 struct tfev_error *err);

/* Gives up the descriptor of a seekable file until the next read, for callers with very many streams. */
void tfev_stream_park(struct tfev_stream *stream);

void tfev_stream_close(struct tfev_stream *stream); /* Accepts a zeroed stream. */

#endif
