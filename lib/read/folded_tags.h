/* The tags of a folded run. A file's folder becomes part of each tag that the file stores:
 *
 *     folder               stored        folded
 *     train                epoch_loss    train/epoch_loss
 *     losses_train         losses        losses/train
 *     1798166200.123456    best          best
 *
 * Series of different folders never join. If its tag is taken, a metric of add_hparams gets "hparam/" in
 * front, and any other series "~2" behind. Private to lib/read. */
#ifndef TFEV_READ_FOLDED_TAGS_H
#define TFEV_READ_FOLDED_TAGS_H

#include "base/map.h"
#include "event/item.h"

/* Zeroed, it is empty. */
struct tfev_folded_tags {
	struct tfev_map by_stored; /* From a folder and a stored tag to the folded tag. */
	struct tfev_map taken;     /* The set of folded tags. */
	struct tfev_buf text;

	/* The first tag that was taken, and what its second series is called instead. Empty if none was. */
	struct tfev_str clash, substitute;
};

/* Replaces the tag of a value from a file in `folder`. The new tag lives as long as `tags`. */
TFEV_MUST_USE enum tfev_status tfev_fold_tag(struct tfev_folded_tags *tags, struct tfev_str folder,
                                             struct tfev_item *value, struct tfev_error *err);

void tfev_folded_tags_free(struct tfev_folded_tags *tags);

#endif
