/* A verdict that keeps its findings, for output that can be made only once they are all known. */
#ifndef TFEV_VIEW_FINDING_LIST_H
#define TFEV_VIEW_FINDING_LIST_H

#include "judge/verdict.h"

struct tfev_finding_list {
	struct tfev_verdict verdict; /* The verdict to hand to a judge. It counts what is not kept, too. */
	struct tfev_finding *items;
	size_t count, capacity;
	uint64_t most;
	struct tfev_arena arena;
};

/* The list keeps the first `most` failures, and as many passes. */
void tfev_finding_list_start(struct tfev_finding_list *list, uint64_t most);

/* Counts and keeps a finding that another verdict was given. */
TFEV_MUST_USE enum tfev_status tfev_finding_list_add(struct tfev_finding_list *list,
                                                     const struct tfev_finding *finding,
                                                     struct tfev_error *err);

/* Gives a verdict the findings that were kept, in their order. */
TFEV_MUST_USE enum tfev_status tfev_finding_list_replay(const struct tfev_finding_list *list,
                                                        struct tfev_verdict *verdict, struct tfev_error *err);

void tfev_finding_list_free(struct tfev_finding_list *list);

#endif
