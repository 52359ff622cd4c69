/* Finds NaN and infinity in files of arrays. */
#ifndef TFEV_JUDGE_NUMERICS_H
#define TFEV_JUDGE_NUMERICS_H

#include "ingest/summarize.h"
#include "judge/verdict.h"
#include "source/array_file.h"

/* An inspector for summarize, whose context is a verdict. */
tfev_inspector_fn tfev_judge_numerics;

/* Judges the arrays whose names the query's tag globs select. */
TFEV_MUST_USE enum tfev_status tfev_check_array_file(const char *path, const struct tfev_query *query,
                                                     struct tfev_verdict *verdict, struct tfev_env *env,
                                                     struct tfev_error *err);

/* If the path is a folder, names the checkpoints in it that a check passes over: all of them, or all that
 * are no part of `checked` unless that is NULL. */
TFEV_MUST_USE enum tfev_status tfev_note_unchecked_checkpoints(const char *path,
                                                               const struct tfev_archive *checked,
                                                               struct tfev_env *env, struct tfev_error *err);

#endif
