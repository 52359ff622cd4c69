/* The files of a series hold the same arrays, and would bring the same notes again and again. This env passes
 * each note on once, whichever file it is about. */
#ifndef TFEV_TENSOR_NOTES_H
#define TFEV_TENSOR_NOTES_H

#include "base/env.h"
#include "base/map.h"

struct tfev_notes {
	struct tfev_env env;
	struct tfev_env *outer;
	struct tfev_map given;
};

void tfev_notes_start(struct tfev_notes *notes, struct tfev_env *outer);
void tfev_notes_free(struct tfev_notes *notes);

#endif
