#include "ingest/claims.h"

#include <stdio.h>

struct claim {
	uint64_t number; /* Of the last snapshot that had the tag. */
	uint64_t count;  /* Of all that had it. */
	struct tfev_optional_integer step;
	const char *file;
	char key[128];
};

void tfev_claims_begin(struct tfev_claims *claims, const struct tfev_snapshot *snapshot)
{
	claims->snapshot = snapshot;
	claims->number++;
	claims->finder = (struct tfev_step_finder){0};
}

/* Within one file, the steps of an array's groups rise; so one that goes back belongs to another array. */
static bool clashes(const struct claim *claim, const struct tfev_claims *claims)
{
	const struct tfev_snapshot *snapshot = claims->snapshot;

	if (claim->number == claims->number)
		return true;
	return claim->step.given && snapshot->step.given &&
	       (claim->step.value == snapshot->step.value ||
	        (claim->step.value > snapshot->step.value && claim->file == snapshot->archive.name));
}

enum tfev_status tfev_claim(struct tfev_claims *claims, struct tfev_str key, const struct tfev_buf *tag,
                            enum tfev_kind kind, struct tfev_tag_writer **tag_writer, struct tfev_error *err)
{
	const struct tfev_snapshot *snapshot = claims->snapshot;
	const char *file = snapshot->archive.name;
	struct claim *claim = tfev_map_put(&claims->tags, tfev_buf_str(tag), sizeof *claim);

	if (!claim || tag->failed)
		return tfev_no_memory(err);
	if (clashes(claim, claims))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: \"%.*s\" and \"%s\"%s%s would share the tag \"%.*s\" at one step; %s", file,
		                 TFEV_FMT(key), claim->key, claim->file == file ? "" : " of ",
		                 claim->file == file ? "" : claim->file, TFEV_FMT(tfev_buf_str(tag)),
		                 claim->file == file ? "leave one out with --exclude"
		                                     : "--step-col none counts the files instead");

	/* A file uses up its step even if it gives no point, as an array of NaN gives no histogram. */
	claims->finder.points = TFEV_MAX(claims->finder.points, claim->count);
	*claim = (struct claim){
		.number = claims->number, .count = claim->count + 1, .step = snapshot->step, .file = file};
	(void)snprintf(claim->key, sizeof claim->key, "%.*s", TFEV_FMT(key));

	enum tfev_status status =
		tfev_tag_writer_open_top(claims->writer, tfev_buf_str(tag), kind, tag_writer, err);

	if (status == TFEV_OK)
		tfev_step_follow(&claims->finder, *tag_writer);
	return status == TFEV_INVALID ? tfev_locate(err, status, "%s", file) : status;
}

enum tfev_status tfev_claims_step(const struct tfev_claims *claims, int64_t *step, struct tfev_error *err)
{
	*step = claims->snapshot->step.value;
	return claims->snapshot->step.given ? TFEV_OK
	                                    : tfev_step_choose(claims->writer, &claims->finder, step, err);
}

/* Beyond as many points as the run holds, even an earlier step may be new. */
static bool is_surely_old(const struct tfev_tag_writer *tag_writer, int64_t step)
{
	return tag_writer->run->writer->options->new_only && tag_writer->offered < tag_writer->before.count &&
	       step <= tag_writer->before.last_step;
}

enum tfev_status tfev_skip_if_old(struct tfev_tag_writer *const *tag_writers, size_t count, int64_t step,
                                  bool *is_old, struct tfev_error *err)
{
	struct tfev_buf *none;

	*is_old = true;
	for (size_t i = 0; i < count; i++)
		*is_old &= !tag_writers[i] || is_surely_old(tag_writers[i], step);
	for (size_t i = 0; i < count && *is_old; i++)
		if (tag_writers[i])
			TFEV_TRY(tfev_tag_writer_value(tag_writers[i], step, 0, &none, err));
	return TFEV_OK;
}
