/* What deriving from a whole log (derive_log.c) and from a growing run (derive_live.c) share. Private to
 * lib/expr. */
#ifndef TFEV_EXPR_DERIVE_PARTS_H
#define TFEV_EXPR_DERIVE_PARTS_H

#include "expr/derive.h"
#include "expr/series_reader.h"

/* It must stay where it is once it has been started. */
struct tfev_derivation {
	struct tfev_exprs definitions; /* Each has the name of its scalar. It may use those before it. */

	/* A derived scalar is like a stored one, so the selectors apply to it and not to what it is made of. */
	struct tfev_query inputs;
	struct tfev_env silent; /* The command's own scan reports what is wrong with the log. */
	struct tfev_measurer measurer;
};

/* Free the derivation even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_derivation_start(struct tfev_derivation *derivation,
                                                     const struct tfev_query *query,
                                                     const struct tfev_env *env, struct tfev_error *err);

void tfev_derivation_free(struct tfev_derivation *derivation);

/* As tfev_series_reader_open, for a definition and a run, whose tags it sorts if a glob needs that. */
TFEV_MUST_USE enum tfev_status tfev_definition_open(const struct tfev_expr *definition,
                                                    struct tfev_measured_run *run,
                                                    struct tfev_series_reader **reader,
                                                    struct tfev_result *result, struct tfev_error *err);

/* As tfev_series_reader_next, but with only the points that a condition keeps or leaves undecided. */
TFEV_MUST_USE enum tfev_status tfev_definition_next(struct tfev_series_reader *reader,
                                                    struct tfev_batch *points, struct tfev_result *result,
                                                    struct tfev_error *err);

/* Adds an empty tag for a definition to a run, for the later definitions to use. */
TFEV_MUST_USE enum tfev_status tfev_definition_add_tag(const struct tfev_derivation *derivation,
                                                       const struct tfev_expr *definition,
                                                       struct tfev_measured_run *run,
                                                       struct tfev_measured_tag **tag,
                                                       struct tfev_error *err);

/* For a run that stores a tag of the definition's name. */
enum tfev_status tfev_definition_refuse_name(const struct tfev_expr *definition, const struct tfev_run *run,
                                             struct tfev_error *err);

/* Makes the records of one derived scalar. Set the first two members, and free `value`. */
struct tfev_derived_encoder {
	struct tfev_str tag;
	bool as_float32;
	bool has_points;
	struct tfev_buf value;
};

TFEV_MUST_USE enum tfev_status tfev_derived_encode(struct tfev_derived_encoder *encoder,
                                                   const struct tfev_batch *points, struct tfev_buf *records,
                                                   struct tfev_error *err);

/* The members of tfev_expression_deriver. */
TFEV_MUST_USE enum tfev_status tfev_derive_log(const struct tfev_query *query, struct tfev_log *log,
                                               unsigned flags, struct tfev_env *env, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_derive_live(struct tfev_live_derivation **state,
                                                const struct tfev_query *query,
                                                const struct tfev_chunk *chunk, struct tfev_buf *records,
                                                struct tfev_env *env, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_live_derivation_end_look(struct tfev_live_derivation *live,
                                                             const struct tfev_run *run,
                                                             struct tfev_buf *records, struct tfev_env *env,
                                                             struct tfev_error *err);
void tfev_live_derivation_free(struct tfev_live_derivation *live);

#endif
