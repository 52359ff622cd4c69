/* Paths for extracted files, from a template with {run}, {tag}, {step}, {index} and {kind}. A number may be
 * padded with zeros, as in {step:03}. */
#ifndef TFEV_REWRITE_TEMPLATE_H
#define TFEV_REWRITE_TEMPLATE_H

#include "base/buf.h"

struct tfev_template_fields {
	struct tfev_str run, tag; /* The run and the tag must already be safe in a path. */
	const char *kind;
	int64_t step;
	size_t index;
};

/* Replaces the content of `path` by one without empty components. A template that is malformed, or could lead
 * out of the directory, gives TFEV_USAGE whatever the fields. */
TFEV_MUST_USE enum tfev_status tfev_template_fill(const char *template,
                                                  const struct tfev_template_fields *fields,
                                                  struct tfev_buf *path, struct tfev_error *err);

#endif
