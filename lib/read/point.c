#include "read/point.h"

#include <inttypes.h>

enum tfev_status tfev_take_series_states(const struct tfev_series_list *list, size_t state_size,
                                         struct tfev_map *states, struct tfev_error *err)
{
	for (size_t i = 0; i < list->count; i++) {
		if (!list->items[i]->selected)
			continue;

		void *state = tfev_map_put(states, list->items[i]->tag, state_size);

		if (!state)
			return tfev_no_memory(err);
		memcpy(state, list->items[i]->state, state_size);
		memset(list->items[i]->state, 0, state_size);
	}
	return TFEV_OK;
}

void tfev_remark_damage(struct tfev_env *env, const struct tfev_file *file, const struct tfev_damage *damage)
{
	uint64_t size = damage->end - damage->begin;

	if (damage->line)
		tfev_note(env, "%s: line %" PRIu64 ": left out, as it is unfinished", file->path, damage->line);
	else if (damage->unfinished)
		tfev_note(env,
		          "%s: byte %" PRIu64 ": unfinished last record (%" PRIu64
		          " byte%s), as a live or killed job leaves",
		          file->path, damage->begin, size, tfev_plural(size));
	else
		tfev_remark(env, TFEV_DAMAGE,
		            "%s: byte %" PRIu64 " to %" PRIu64 ": %s; skipped %" PRIu64 " byte%s%s%s", file->path,
		            damage->begin, damage->end, damage->cause, size, tfev_plural(size),
		            damage->format ? "; " : "", damage->format ? damage->format->fix : "");
}

void tfev_remark_displaced(struct tfev_env *env, uint64_t count, enum tfev_overlap rule)
{
	if (count)
		tfev_note(env,
		          "%" PRIu64
		          " point%s displaced by later writes (--overlap %s); --overlap all keeps every point",
		          count, tfev_plural(count), tfev_overlap_names[rule - TFEV_OVERLAP_ALL]);
}

enum tfev_status tfev_point_locate(const struct tfev_point *point, enum tfev_status status,
                                   struct tfev_error *err)
{
	if (status != TFEV_INVALID)
		return status;
	if (point->file->converted)
		return tfev_locate(err, status, "%s: tag \"%.*s\"", point->file->path, TFEV_FMT(point->item->tag));
	return tfev_locate(err, status, "%s: byte %" PRIu64 ", tag \"%.*s\"", point->file->path,
	                   tfev_point_offset(point), TFEV_FMT(point->item->tag));
}

enum tfev_status tfev_point_content(const struct tfev_point *point, struct tfev_content *content,
                                    struct tfev_env *env, struct tfev_error *err)
{
	enum tfev_status status = tfev_content_read(content, point->item, point->series->kind, err);

	if (tfev_point_locate(point, status, err) != TFEV_INVALID)
		return status;
	tfev_remark(env, TFEV_DAMAGE, "%s; skipped", err->message);
	return TFEV_END;
}

enum tfev_status tfev_point_hparams(const struct tfev_point *point, struct tfev_map *hparams,
                                    struct tfev_env *env, struct tfev_error *err)
{
	if (point->series->kind != TFEV_HPARAMS || point->is_repeat || hparams->count)
		return TFEV_OK;

	struct tfev_content content = {0};
	enum tfev_status status = tfev_point_content(point, &content, env, err);

	if (status == TFEV_OK && content.hparams.count) {
		*hparams = content.hparams;
		content.hparams = (struct tfev_map){0};
	}
	tfev_content_free(&content);
	return tfev_end_is_ok(status);
}
