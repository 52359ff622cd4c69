/* Keeps text from a log as text, wherever it is going. Each function adds to a buffer. */
#ifndef TFEV_BASE_ESCAPE_H
#define TFEV_BASE_ESCAPE_H

#include "base/buf.h"

/* For terminals and messages: control characters and stray bytes become \n, \x1b, \u202e and the like. */
void tfev_escape_terminal(struct tfev_buf *out, struct tfev_str text);

/* For formats that take any text but only UTF-8: stray bytes become \xff and the like. */
void tfev_escape_stray_bytes(struct tfev_buf *out, struct tfev_str text);

/* One RFC 4180 cell. With `guard`, a ' goes before text that a spreadsheet would take for a formula. */
void tfev_escape_csv(struct tfev_buf *out, struct tfev_str text, bool guard);

/* The text without the ' that tfev_escape_csv put before it. */
struct tfev_str tfev_unguard_csv(struct tfev_str text);

/* One TSV cell, with \t, \n, \r and \\; and back again. */
void tfev_escape_tsv(struct tfev_buf *out, struct tfev_str text);
void tfev_unescape_tsv(struct tfev_buf *out, struct tfev_str text);

/* A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void tfev_escape_json(struct tfev_buf *out, struct tfev_str text);

/* XML or HTML text, also fit for a quoted attribute. What XML forbids is spelled as for a terminal. */
void tfev_escape_xml(struct tfev_buf *out, struct tfev_str text);

/* Inline Markdown, also fit for a table cell. */
void tfev_escape_markdown(struct tfev_buf *out, struct tfev_str text);

#endif
