/* Finds NaN and infinity in files of arrays. */
#ifndef TFEV_JUDGE_NUMERICS_H
#define TFEV_JUDGE_NUMERICS_H

#include "ingest/summarize.h"
#include "judge/verdict.h"
#include "source/array_file.h"

/* An inspector for summarize, whose context is a verdict. */
tfev_inspector_fn tfev_judge_numerics;

/* Judges the arrays whose names the query's tag globs select. Of a folder, it judges every file of arrays. */
TFEV_MUST_USE enum tfev_status tfev_check_array_file(const char *path, const struct tfev_query *query,
                                                     struct tfev_verdict *verdict, struct tfev_env *env,
                                                     struct tfev_error *err);

#endif
