/* Text as people save it: perhaps gzipped, with a byte order mark, in UTF-16, or with bare CRs for line ends.
 * It comes out as bytes with LF or CRLF line ends. Latin-1 passes through, and tfev_text_add_utf8 mends the
 * parts that matter. A hole of NUL bytes before the text is left out. */
#ifndef TFEV_FORMAT_TEXT_H
#define TFEV_FORMAT_TEXT_H

#include "base/stream.h"

#define TFEV_TEXT_HOLE "\0\0\0\0" /* The shortest. UTF-16 and a C string's end have fewer NULs. */

struct tfev_text {
	struct tfev_stream stream;
	struct tfev_buf buf;
	size_t used;   /* The bytes of buf that are used up. */
	uint64_t line; /* The number of the first line that is not used up. */
	bool ended;    /* All of the input has been in buf. */
	bool retains;  /* Keep used text, so that a pipe can be rewound. */

	/* If set, called before each read, which may wait. */
	enum tfev_status (*before_read)(void *context, struct tfev_stream *stream, struct tfev_error *err);
	void *context;

	/* Private. */
	enum {
		TFEV_UNSNIFFED,
		TFEV_BYTES,
		TFEV_UTF16_LITTLE,
		TFEV_UTF16_BIG
	} encoding;
	enum {
		TFEV_ENDS_UNKNOWN,
		TFEV_ENDS_LF,
		TFEV_ENDS_CR
	} line_ends;
	struct tfev_buf raw;
	uint64_t hole_size; /* The NUL bytes at the start that `raw` no longer has. */
	bool dropped_some;
};

/* Opens path, or stdin for "-". Close the text even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_text_open(struct tfev_text *text, const char *path,
                                              struct tfev_error *err);

/* Takes over an open stream from which nothing has been read, and zeroes it. */
TFEV_MUST_USE enum tfev_status tfev_text_adopt(struct tfev_text *text, struct tfev_stream *stream,
                                               struct tfev_error *err);

/* What has been read and not yet used. Valid until the next fill. */
static inline struct tfev_str tfev_text_rest(const struct tfev_text *text)
{
	return tfev_str_skip(tfev_buf_str(&text->buf), text->used);
}

/* Reads some more, or sets `ended`. It waits only if nothing is there. */
TFEV_MUST_USE enum tfev_status tfev_text_fill(struct tfev_text *text, struct tfev_error *err);

/* Fills once, and again while more is at hand, until the rest has doubled. A caller that searches the rest
 * after each call then takes linear time. */
TFEV_MUST_USE enum tfev_status tfev_text_double(struct tfev_text *text, struct tfev_error *err);

/* Reads to the end, up to TFEV_MAX_DOCUMENT. */
TFEV_MUST_USE enum tfev_status tfev_text_fill_all(struct tfev_text *text, struct tfev_error *err);

/* Uses up the first bytes of the rest. */
void tfev_text_use(struct tfev_text *text, size_t size);

/* Uses up the next line, and gives it without its line end, and its number. TFEV_END at the end. */
TFEV_MUST_USE enum tfev_status tfev_text_line(struct tfev_text *text, struct tfev_str *line, uint64_t *number,
                                              struct tfev_error *err);

/* Calls a function for each line of a file that is neither blank nor a # comment, trimmed and as UTF-8. Its
 * failures get the file and line as their place. */
typedef enum tfev_status tfev_line_fn(void *context, struct tfev_str line, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_text_each_line(struct tfev_text *text, tfev_line_fn *each, void *context,
                                                   struct tfev_error *err);

/* The same for a file that is not yet open. */
TFEV_MUST_USE enum tfev_status tfev_file_each_line(const char *path, tfev_line_fn *each, void *context,
                                                   struct tfev_error *err);

/* Back to the start. A pipe must have been retained. */
void tfev_text_rewind(struct tfev_text *text);

void tfev_text_close(struct tfev_text *text); /* Accepts a zeroed text. */

/* The failure for a line past TFEV_MAX_LINE. */
TFEV_MUST_USE enum tfev_status tfev_text_refuse_long_line(const struct tfev_text *text,
                                                          struct tfev_error *err);

/* Whether the bytes are lines of text, apart from any NULs. A log gets holes of those when it is truncated
 * under its writer, as logrotate's copytruncate does, or when two machines write to it. */
bool tfev_is_text_apart_from_nuls(struct tfev_str bytes);

/* Adds text as it is if it is UTF-8, and otherwise reads its stray bytes as Windows-1252. */
void tfev_text_add_utf8(struct tfev_buf *out, struct tfev_str text);

#endif
