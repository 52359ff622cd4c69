/* Pairs the arrays of one file with those of another, by name.
 *
 * A training checkpoint keeps the weights under a key, as in "model/fc.weight", and an export has them at the
 * top. So if the files have no name in common, a wrapper such as "model/" is taken off the names of either or
 * both: the one that makes the most names equal, provided that no other makes as many. Failing that, one
 * side's wrapper may go on into modules that hold all its tensors, as in "model/_orig_mod.". */
#ifndef TFEV_TENSOR_PAIRING_H
#define TFEV_TENSOR_PAIRING_H

#include "tensor/select.h"

/* One file's arrays. Those outside the wrapper take no part. */
struct tfev_pairing_side {
	const struct tfev_subarrays *subarrays;
	struct tfev_str wrapper;              /* Empty, or else it ends in "/" or ".". */
	const struct tfev_subarray **by_name; /* Sorted by their whole names. */
};

/* Zeroed, it can be freed. */
struct tfev_pairing {
	struct tfev_pairing_side own, other;
};

/* The lists are borrowed. A note names any wrapper. Fails if a file has one name twice. */
TFEV_MUST_USE enum tfev_status tfev_pairing_start(struct tfev_pairing *pairing,
                                                  const struct tfev_subarrays *own,
                                                  const struct tfev_subarrays *other, struct tfev_env *env,
                                                  struct tfev_error *err);

/* Sets *partner to the array of the side `to` that goes with one of the side `from`, or to NULL. */
TFEV_MUST_USE enum tfev_status tfev_pairing_find(const struct tfev_pairing_side *from,
                                                 const struct tfev_subarray *subarray,
                                                 const struct tfev_pairing_side *to,
                                                 const struct tfev_subarray **partner,
                                                 struct tfev_error *err);

/* Whether a name is within the side's wrapper, and if so takes that off. */
bool tfev_pairing_unwrap(const struct tfev_pairing_side *side, struct tfev_str *name);

void tfev_pairing_free(struct tfev_pairing *pairing);

#endif
