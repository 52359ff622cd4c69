/* summarize -f: prints the statistics of arrays, a row for each, in the place of writing them to a run. */
#ifndef TFEV_VIEW_ARRAY_TABLE_H
#define TFEV_VIEW_ARRAY_TABLE_H

#include "ingest/summarize.h"
#include "view/sheet.h"

struct tfev_array_table_options {
	const struct tfev_summarize_options *summarize;
	struct tfev_optional_integer step; /* The first file's, from which the others count up. */
	struct tfev_sheet_options sheet;
};

TFEV_MUST_USE enum tfev_status tfev_array_table(const struct tfev_words *paths,
                                                const struct tfev_array_table_options *options,
                                                struct tfev_sink *out, struct tfev_env *env,
                                                struct tfev_error *err);

#endif
