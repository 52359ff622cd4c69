/* The string fields of a message in protobuf's text format, such as `metadata_path: "labels.tsv"`. */
#ifndef TFEV_FORMAT_TEXT_PROTO_H
#define TFEV_FORMAT_TEXT_PROTO_H

#include "base/buf.h"

struct tfev_text_field {
	struct tfev_str name;
	struct tfev_str quoted; /* The value as it is written, with its quotes. */
	struct tfev_str whole;  /* The field from its name to its closing quote. */
};

/* Finds the next string field, at any depth, and removes all up to its end from *rest. */
bool tfev_text_proto_next_string(struct tfev_str *rest, struct tfev_text_field *field);

/* Removes and returns all up to the end of the next nested message, or all that is left if there is none. */
struct tfev_str tfev_text_proto_next_message(struct tfev_str *rest);

/* The first string field with this name. Its name is empty if there is none. */
struct tfev_text_field tfev_text_proto_find(struct tfev_str text, const char *name);

void tfev_text_proto_unquote(struct tfev_buf *out, struct tfev_str quoted);
void tfev_text_proto_quote(struct tfev_buf *out, struct tfev_str value);

#endif
