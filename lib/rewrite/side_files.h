/* The files beside the event files of a log. Those that TensorBoard shows (embeddings, profiles and the
 * debugger's data) are copied into the result of a rewrite, and a note names the others. */
#ifndef TFEV_REWRITE_SIDE_FILES_H
#define TFEV_REWRITE_SIDE_FILES_H

#include "read/catalog.h"
#include "rewrite/counts.h"
#include "rewrite/rewrite.h"

/* Call it when the runs have been written. `root_size` is that of struct tfev_result_run. Side files count as
 * the kind `other`; if that is not kept, or the output is a stream, all are left. */
TFEV_MUST_USE enum tfev_status tfev_copy_side_files(const struct tfev_rewrite_options *options,
                                                    const struct tfev_log *log, size_t root_size,
                                                    struct tfev_output *output,
                                                    struct tfev_rewrite_counts *counts, struct tfev_env *env,
                                                    struct tfev_error *err);

#endif
