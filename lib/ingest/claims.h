/* Hands out the tags and the step for each snapshot of a series, and sees that no two arrays share a tag. */
#ifndef TFEV_INGEST_CLAIMS_H
#define TFEV_INGEST_CLAIMS_H

#include "source/snapshot.h"
#include "write/tag_writer.h"

/* Set the writer; the rest starts zeroed. Free `tags` afterwards. */
struct tfev_claims {
	struct tfev_writer *writer;
	struct tfev_map tags;

	const struct tfev_snapshot *snapshot;
	uint64_t number; /* Of that snapshot. */
	struct tfev_step_finder finder;
};

void tfev_claims_begin(struct tfev_claims *claims, const struct tfev_snapshot *snapshot);

/* `key` names the array in messages. */
TFEV_MUST_USE enum tfev_status tfev_claim(struct tfev_claims *claims, struct tfev_str key,
                                          const struct tfev_buf *tag, enum tfev_kind kind,
                                          struct tfev_tag_writer **tag_writer, struct tfev_error *err);

/* After the snapshot's last claim: its own step, or the next for those tags. */
TFEV_MUST_USE enum tfev_status tfev_claims_step(const struct tfev_claims *claims, int64_t *step,
                                                struct tfev_error *err);

/* Whether new_only is sure to leave out all these points, so that their arrays need not be read. If so, they
 * count as offered. Channels may be NULL. */
TFEV_MUST_USE enum tfev_status tfev_skip_if_old(struct tfev_tag_writer *const *tag_writers, size_t count,
                                                int64_t step, bool *is_old, struct tfev_error *err);

#endif
