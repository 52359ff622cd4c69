/* The columns that describe a point of each kind, and the rows that a point becomes. */
#ifndef TFEV_VIEW_DETAILS_H
#define TFEV_VIEW_DETAILS_H

#include "read/scan.h"
#include "view/hparam_columns.h"

struct tfev_details {
	struct tfev_sheet *sheet;
	const struct tfev_hparam_columns *hparams; /* The caller may set this, to end each row with them. */
	unsigned kinds;
	struct tfev_env *env;
	struct tfev_content content;
	struct tfev_buf list, shape;
};

/* Adds the columns for a set of kinds to a sheet: run, tag, step and wall_time, then those that any of the
 * kinds fills. */
void tfev_details_start(struct tfev_details *details, struct tfev_sheet *sheet, unsigned kinds,
                        struct tfev_env *env);

/* One row for most kinds; one for each picture, clip, hparam or threshold for the others. */
TFEV_MUST_USE enum tfev_status tfev_details_write(struct tfev_details *details,
                                                  const struct tfev_point *point, struct tfev_error *err);

void tfev_details_free(struct tfev_details *details);

/* NULL gives an empty cell. */
struct tfev_cell tfev_hparam_cell(const struct tfev_hparam *hparam);

#endif
