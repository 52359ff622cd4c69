/* The results of reduce as a table. */
#ifndef TFEV_VIEW_REDUCED_H
#define TFEV_VIEW_REDUCED_H

#include "rewrite/reduce.h"
#include "view/sheet.h"

/* The columns are group (if runs are grouped), tag, step, and one for each reduction. */
TFEV_MUST_USE enum tfev_status tfev_show_reduced(const struct tfev_reduce_options *options,
                                                 struct tfev_sheet_options sheet, size_t digits,
                                                 struct tfev_sink *out, struct tfev_env *env,
                                                 struct tfev_error *err);

#endif
