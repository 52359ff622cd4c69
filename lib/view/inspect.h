/* What a log holds: a row for each run and tag, or totals. */
#ifndef TFEV_VIEW_INSPECT_H
#define TFEV_VIEW_INSPECT_H

#include "read/scan.h"
#include "view/sheet.h"

enum tfev_inspect_by {
	TFEV_BY_TAG,
	TFEV_BY_RUN,
	TFEV_BY_KIND,
	TFEV_BY_FILE,
};

struct tfev_inspect_options {
	struct tfev_query query;
	struct tfev_sheet_options sheet;
	enum tfev_inspect_by by;
	const char *sort; /* A column, or NULL to stream rows in the order of the log. */
	bool reverse;
};

TFEV_MUST_USE enum tfev_status tfev_inspect(const struct tfev_inspect_options *options, struct tfev_sink *out,
                                            struct tfev_env *env, struct tfev_error *err);

#endif
