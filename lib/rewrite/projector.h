/* Copies what the Projector tab shows: a run's projector_config.pbtxt, the tensors, labels, sprites and
 * bookmarks that it names, and its checkpoint. The configurations of runs that are joined become one.
 *
 * A configuration is text from a log, so a file that it names outside its LOG is not copied; the copy of the
 * configuration names that file by its absolute path. */
#ifndef TFEV_REWRITE_PROJECTOR_H
#define TFEV_REWRITE_PROJECTOR_H

#include "rewrite/file_copier.h"
#include "write/projector_config.h"

/* Set `copier`; the rest starts zeroed. */
struct tfev_projector {
	struct tfev_file_copier *copier;
	struct tfev_map configs; /* From a directory of the output to the configuration that it will get. */
	struct tfev_buf text, state, value, target;
};

struct tfev_projector_source {
	const char *log;        /* The LOG that the configuration was found in. */
	const char *directory;  /* The directory of the configuration. */
	struct tfev_str target; /* The safe path of the directory in the output; empty for the top. */
	struct tfev_str prefix; /* What goes before the names of the embeddings. */
};

/* Copies the files that a configuration names. The configuration itself waits for tfev_projector_finish. */
TFEV_MUST_USE enum tfev_status tfev_projector_add(struct tfev_projector *projector,
                                                  const struct tfev_projector_source *source,
                                                  struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_projector_finish(struct tfev_projector *projector,
                                                     struct tfev_error *err);

void tfev_projector_free(struct tfev_projector *projector);

#endif
