/* Formats that are found under the name of an event file, and that tfev does not read as one. */
#ifndef TFEV_RECORD_FOREIGN_H
#define TFEV_RECORD_FOREIGN_H

#include "base/error.h"
#include "base/str.h"

#define TFEV_FOREIGN_START 262 /* The most bytes that it takes to recognise a format. */

struct tfev_foreign_format {
	const char *signature;
	size_t offset;           /* Where in the file the signature lies. */
	const char *description; /* Such as "the file is compressed with xz". */
	const char *fix;         /* How the user gets at the events. */
};

/* The format of a file that begins with these bytes, or NULL. Ask only if no record begins there. */
const struct tfev_foreign_format *tfev_foreign_format_of(struct tfev_str start);

/* Fails, with the format and what to do about it, if a file that starts with these bytes is in one. */
TFEV_MUST_USE enum tfev_status tfev_refuse_foreign(struct tfev_str start, const char *name,
                                                   struct tfev_error *err);

#endif
