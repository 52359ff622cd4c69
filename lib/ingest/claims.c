#include "ingest/claims.h"

#include <stdio.h>

struct claim {
	uint64_t number;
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

enum tfev_status tfev_claim(struct tfev_claims *claims, struct tfev_str key, const struct tfev_buf *tag,
                            enum tfev_kind kind, struct tfev_channel **channel, struct tfev_error *err)
{
	const struct tfev_snapshot *snapshot = claims->snapshot;
	const char *file = snapshot->archive.name;
	struct claim *claim = tfev_map_put(&claims->tags, tfev_buf_str(tag), sizeof *claim);

	if (!claim || tag->failed)
		return tfev_no_memory(err);
	if (claim->number == claims->number ||
	    (claim->step.given && snapshot->step.given && claim->step.value == snapshot->step.value))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: \"%.*s\" and \"%s\"%s%s would share the tag \"%.*s\" at one step; leave one "
		                 "out with --exclude",
		                 file, TFEV_FMT(key), claim->key, claim->file == file ? "" : " of ",
		                 claim->file == file ? "" : claim->file, TFEV_FMT(tfev_buf_str(tag)));
	*claim = (struct claim){.number = claims->number, .step = snapshot->step, .file = file};
	(void)snprintf(claim->key, sizeof claim->key, "%.*s", TFEV_FMT(key));

	enum tfev_status status = tfev_channel_open_top(claims->writer, tfev_buf_str(tag), kind, channel, err);

	if (status == TFEV_OK)
		tfev_step_follow(&claims->finder, *channel);
	return status == TFEV_INVALID ? tfev_locate(err, status, "%s", file) : status;
}

enum tfev_status tfev_claims_step(const struct tfev_claims *claims, int64_t *step, struct tfev_error *err)
{
	*step = claims->snapshot->step.value;
	return claims->snapshot->step.given ? TFEV_OK
	                                    : tfev_step_choose(claims->writer, &claims->finder, step, err);
}
