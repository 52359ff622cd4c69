/* Puts a record together again from the items that are kept of it. A record that nothing happened to is not
 * touched. */
#ifndef TFEV_WRITE_SPLICE_H
#define TFEV_WRITE_SPLICE_H

#include "event/item.h"

/* A tag's metadata, on its way from a first point that was dropped to the first that is kept. Start it
 * zeroed, and free `metadata`. */
struct tfev_saved_metadata {
	struct tfev_buf metadata;
	bool handed_on;
};

void tfev_saved_metadata_save(struct tfev_saved_metadata *saved, const struct tfev_item *dropped);

/* The metadata to give a point that is being kept. Its data is NULL unless this is the first, and lacks its
 * own. */
static inline struct tfev_str tfev_saved_metadata_take(struct tfev_saved_metadata *saved, bool has_metadata)
{
	bool due = !saved->handed_on && !has_metadata && saved->metadata.size;

	saved->handed_on = true;
	return due ? tfev_buf_str(&saved->metadata) : (struct tfev_str){0};
}

/* Start it zeroed. Tell it of each item of a record in turn, and then end the record. */
struct tfev_splice {
	size_t untouched; /* Items so far, while all were kept as they are. */
	bool changed, keeps_any;
	struct tfev_buf values, record;
};

void tfev_splice_drop(struct tfev_splice *splice, const struct tfev_item *item);
void tfev_splice_change(struct tfev_splice *splice, const struct tfev_item *item, struct tfev_str tag,
                        struct tfev_str metadata);

/* With a new tag or metadata, unless their data is NULL. */
static inline void tfev_splice_keep(struct tfev_splice *splice, const struct tfev_item *item,
                                    struct tfev_str tag, struct tfev_str metadata)
{
	splice->keeps_any = true;
	if (splice->changed || tag.data || metadata.data)
		tfev_splice_change(splice, item, tag, metadata);
	else
		splice->untouched++;
}

/* The slow path of tfev_splice_end. */
TFEV_MUST_USE enum tfev_status tfev_splice_encode(struct tfev_splice *splice, const struct tfev_item *item,
                                                  int64_t step, double wall_time, struct tfev_str *record,
                                                  struct tfev_error *err);

/* After the record's last item. *record is empty if nothing was kept, and valid until the next item. */
TFEV_MUST_USE static TFEV_INLINE enum tfev_status tfev_splice_end(struct tfev_splice *splice,
                                                                  const struct tfev_item *item, int64_t step,
                                                                  double wall_time, struct tfev_str *record,
                                                                  struct tfev_error *err)
{
	bool is_same = !splice->changed && step == item->step &&
	               tfev_double_bits(wall_time) == tfev_double_bits(item->wall_time);
	enum tfev_status status = TFEV_OK;

	*record = tfev_str_head(item->record, splice->keeps_any ? item->record.size : 0);
	if (splice->keeps_any && !is_same)
		status = tfev_splice_encode(splice, item, step, wall_time, record, err);
	splice->untouched = 0;
	splice->changed = splice->keeps_any = false;
	return status;
}

void tfev_splice_free(struct tfev_splice *splice);

#endif
