/* summarize --against: finds the array that each array is compared with. */
#ifndef TFEV_INGEST_AGAINST_H
#define TFEV_INGEST_AGAINST_H

#include "ingest/stat_rules.h"
#include "source/snapshot.h"
#include "tensor/measure_all.h"
#include "tensor/pairing.h"

/* Zeroed, it can be closed. It must not move while it is open. */
struct tfev_against {
	const struct tfev_snapshot_reader *reader;
	bool is_given;
	struct tfev_snapshot file;         /* The file of --against FILE. */
	const struct tfev_snapshot *other; /* `file`, or the snapshot before the current one, or NULL. */
	struct tfev_pairing pairing;
};

/* Opens the rules' --against FILE, or asks the reader to keep each snapshot for the next. */
TFEV_MUST_USE enum tfev_status tfev_against_open(struct tfev_against *against,
                                                 const struct tfev_stat_rules *rules,
                                                 struct tfev_snapshot_reader *reader,
                                                 const struct tfev_words *paths, struct tfev_error *err);

/* For each snapshot: begin it, and then ask for each subarray's request. That leaves out the statistics that
 * compare if the subarray has no partner; a note says why, unless this is the first of the files. */
TFEV_MUST_USE enum tfev_status tfev_against_begin(struct tfev_against *against,
                                                  const struct tfev_snapshot *snapshot,
                                                  struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_against_request(const struct tfev_against *against,
                                                    const struct tfev_subarray *subarray, unsigned statistics,
                                                    struct tfev_measure_request *request,
                                                    struct tfev_error *err);

void tfev_against_close(struct tfev_against *against);

#endif
