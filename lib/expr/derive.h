/* --derive NAME=EXPR: scalars that are computed from a run's others. */
#ifndef TFEV_EXPR_DERIVE_H
#define TFEV_EXPR_DERIVE_H

#include "read/deriver.h"

/* For tfev_query.derive. */
extern const struct tfev_deriver tfev_expression_deriver;

/* Fails with TFEV_USAGE unless each is a NAME=EXPR. */
TFEV_MUST_USE enum tfev_status tfev_check_definitions(const struct tfev_words *definitions,
                                                      struct tfev_error *err);

#endif
