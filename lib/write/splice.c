#include "write/splice.h"

#include "event/encode.h"
#include "event/wire.h"

void tfev_saved_metadata_save(struct tfev_saved_metadata *saved, const struct tfev_item *dropped)
{
	if (!saved->handed_on && saved->metadata.size == 0 && dropped->has_metadata)
		tfev_buf_add(&saved->metadata, tfev_item_metadata(dropped));
}

/* A record's items lie side by side in their list, so the earlier ones need not be copied until now. */
void tfev_splice_drop(struct tfev_splice *splice, const struct tfev_item *item)
{
	if (splice->changed)
		return;
	splice->changed = true;
	splice->values.size = 0;
	for (const struct tfev_item *earlier = item - splice->untouched; earlier < item; earlier++)
		tfev_wire_add_bytes(&splice->values, TFEV_SUMMARY_VALUE, earlier->content);
}

void tfev_splice_change(struct tfev_splice *splice, const struct tfev_item *item, struct tfev_str tag,
                        struct tfev_str metadata)
{
	tfev_splice_drop(splice, item);
	tfev_encode_changed_value(&splice->values, item->content, tag, metadata);
}

enum tfev_status tfev_splice_encode(struct tfev_splice *splice, const struct tfev_item *item, int64_t step,
                                    double wall_time, struct tfev_str *record, struct tfev_error *err)
{
	splice->record.size = 0;
	tfev_encode_changed_record(&splice->record, item->record, step, wall_time,
	                           splice->changed ? tfev_buf_str(&splice->values) : (struct tfev_str){0});
	*record = tfev_buf_str(&splice->record);
	TFEV_TRY(tfev_buf_status(&splice->values, err));
	return tfev_buf_status(&splice->record, err);
}

void tfev_splice_free(struct tfev_splice *splice)
{
	tfev_buf_free(&splice->values);
	tfev_buf_free(&splice->record);
}
