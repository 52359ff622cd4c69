/* Writes a file as a text summary. */
#ifndef TFEV_INGEST_TEXT_H
#define TFEV_INGEST_TEXT_H

#include "write/writer.h"

/* With `as_code`, the text is indented, which Markdown shows verbatim. */
TFEV_MUST_USE enum tfev_status tfev_write_text(struct tfev_writer *writer, const char *tag, const char *path,
                                               bool as_code, struct tfev_error *err);

#endif
