/* What visitors say about points and damage. */
#include <inttypes.h>

#include "read/scan.h"

void tfev_remark_damage(struct tfev_env *env, const struct tfev_file *file, const struct tfev_damage *damage)
{
	uint64_t size = damage->end - damage->begin;

	if (damage->unfinished)
		tfev_note(env,
		          "%s: byte %" PRIu64 ": unfinished last record (%" PRIu64
		          " byte%s), as a live or killed job leaves",
		          file->path, damage->begin, size, tfev_plural(size));
	else
		tfev_remark(env, TFEV_DAMAGE, "%s: byte %" PRIu64 " to %" PRIu64 ": %s; skipped %" PRIu64 " byte%s",
		            file->path, damage->begin, damage->end, damage->cause, size, tfev_plural(size));
}

void tfev_remark_displaced(struct tfev_env *env, uint64_t count, enum tfev_overlap rule)
{
	if (count)
		tfev_note(env,
		          "%" PRIu64
		          " point%s displaced by later writes (--overlap %s); --overlap all keeps every point",
		          count, tfev_plural(count), tfev_overlap_name(rule));
}

enum tfev_status tfev_point_locate(const struct tfev_point *point, enum tfev_status status,
                                   struct tfev_error *err)
{
	if (status != TFEV_INVALID)
		return status;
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
	struct tfev_content content = {0};
	enum tfev_status status = tfev_point_content(point, &content, env, err);

	if (status == TFEV_OK && content.hparams.count && hparams->count == 0) {
		*hparams = content.hparams;
		content.hparams = (struct tfev_map){0};
	}
	tfev_content_free(&content);
	return tfev_end_is_ok(status);
}
