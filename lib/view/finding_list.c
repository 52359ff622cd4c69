#include "view/finding_list.h"

static enum tfev_status keep_text(struct tfev_arena *arena, const char **text, struct tfev_error *err)
{
	if (!*text)
		return TFEV_OK;
	*text = tfev_arena_copy(arena, tfev_str(*text));
	return *text ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status keep_later_steps(struct tfev_arena *arena, struct tfev_finding_marks *marks,
                                         struct tfev_error *err)
{
	int64_t *steps = tfev_arena_alloc(arena, marks->later_step_count, sizeof *steps);

	if (!steps)
		return tfev_no_memory(err);
	marks->later_steps = memcpy(steps, marks->later_steps, marks->later_step_count * sizeof *steps);
	return TFEV_OK;
}

static enum tfev_status take(struct tfev_verdict *verdict, const struct tfev_finding *finding,
                             struct tfev_error *err)
{
	struct tfev_finding_list *list = TFEV_CONTAINER(verdict, struct tfev_finding_list, verdict);
	struct tfev_finding copy = *finding;
	struct tfev_str *names[] = {&copy.run, &copy.rule, &copy.tag, &copy.file};
	const char **texts[] = {&copy.message, &copy.fix, &copy.evidence};

	if ((finding->passed ? verdict->passed : verdict->failed) > list->most)
		return TFEV_OK;
	for (size_t i = 0; i < TFEV_COUNT(names); i++)
		if (names[i]->size)
			TFEV_TRY(tfev_arena_keep(&list->arena, names[i], err));
	for (size_t i = 0; i < TFEV_COUNT(texts); i++)
		TFEV_TRY(keep_text(&list->arena, texts[i], err));
	if (copy.marks.later_step_count)
		TFEV_TRY(keep_later_steps(&list->arena, &copy.marks, err));
	return TFEV_APPEND(*list, copy, err);
}

static enum tfev_status give(struct tfev_verdict *verdict, const struct tfev_finding *finding,
                             struct tfev_error *err)
{
	verdict->passed += finding->passed;
	verdict->failed += !finding->passed;
	return verdict->take(verdict, finding, err);
}

void tfev_finding_list_start(struct tfev_finding_list *list, uint64_t most)
{
	*list = (struct tfev_finding_list){.verdict.take = take, .most = most};
}

enum tfev_status tfev_finding_list_add(struct tfev_finding_list *list, const struct tfev_finding *finding,
                                       struct tfev_error *err)
{
	return give(&list->verdict, finding, err);
}

enum tfev_status tfev_finding_list_replay(const struct tfev_finding_list *list, struct tfev_verdict *verdict,
                                          struct tfev_error *err)
{
	for (size_t i = 0; i < list->count; i++)
		TFEV_TRY(give(verdict, &list->items[i], err));
	return TFEV_OK;
}

void tfev_finding_list_free(struct tfev_finding_list *list)
{
	free(list->items);
	tfev_arena_free(&list->arena);
}
