/* Prints the points of a log. */
#ifndef TFEV_VIEW_DUMP_H
#define TFEV_VIEW_DUMP_H

#include "read/follow.h"
#include "view/sheet.h"

struct tfev_dump_options {
	struct tfev_query query;
	struct tfev_sheet_options sheet;
	size_t last; /* If not 0, only so many points at the end of each series. */
	bool wide;
	bool wall_time; /* Also with `wide`. */
	bool hparams;
	bool follow; /* Returns only if something fails, or if the output is no longer read. */
	struct tfev_optional_number interval;
};

TFEV_MUST_USE enum tfev_status tfev_dump(const struct tfev_dump_options *options, struct tfev_sink *out,
                                         struct tfev_env *env, struct tfev_error *err);

/* The layouts that tfev_dump chooses from. */
typedef enum tfev_status tfev_dump_fn(const struct tfev_dump_options *options, struct tfev_sink *out,
                                      struct tfev_env *env, struct tfev_error *err);
tfev_dump_fn tfev_dump_long, tfev_dump_wide, tfev_dump_events, tfev_dump_npz;

/* For those layouts: reads the log once, or follows it. `log` is NULL unless the layout has opened it. `idle`
 * is called when all that is there has been read. */
TFEV_MUST_USE enum tfev_status tfev_dump_scan(const struct tfev_dump_options *options, struct tfev_scan *scan,
                                              const struct tfev_log *log, tfev_idle_fn *idle,
                                              struct tfev_error *err);

/* The same as tfev_sheet_finish, with a warning if Parquet has rounded any value. */
TFEV_MUST_USE enum tfev_status tfev_dump_finish(struct tfev_sheet *sheet, enum tfev_status status,
                                                struct tfev_env *env, struct tfev_error *err);

/* For `idle`: TFEV_END once the reader of a pipe has gone, which an idle log would give no write to notice.
 */
TFEV_MUST_USE enum tfev_status tfev_dump_end_if_unread(const struct tfev_sink *out);

#endif
