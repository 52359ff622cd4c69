#include "tensor/notes.h"

static void pass_remark(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark)
{
	struct tfev_notes *notes = (struct tfev_notes *)env;

	/* Without memory for it, a note is merely repeated. */
	bool *given = level == TFEV_NOTE && remark->place[0]
	                  ? tfev_map_put(&notes->given, tfev_str(remark->cause), sizeof *given)
	                  : NULL;

	if (!given || !*given)
		tfev_remark_send(notes->outer, level, remark);
	if (given)
		*given = true;
}

static void pass_progress(struct tfev_env *env, uint64_t done, uint64_t total)
{
	tfev_progress(((struct tfev_notes *)env)->outer, done, total);
}

void tfev_notes_start(struct tfev_notes *notes, struct tfev_env *outer)
{
	*notes = (struct tfev_notes){
		.env = {.threads = outer->threads, .remark = pass_remark, .progress = pass_progress}, .outer = outer};
}

void tfev_notes_free(struct tfev_notes *notes)
{
	tfev_map_free(&notes->given);
}
