#include "read/glance.h"

#include "record/reader.h"
#include "summary/content.h"

#define GLANCE_SIZE (8 * TFEV_KIB)
#define FEW_RECORDS 12
#define SEEKING_BLOCK (256 * TFEV_KIB)

struct looker {
	struct tfev_glance *glance;
	bool seeks_hparams;
	struct tfev_reader reader;
	struct tfev_items items;
};

static enum tfev_status see_hparams(struct tfev_glance *glance, const struct tfev_item *item,
                                    struct tfev_error *err)
{
	struct tfev_content content = {0};
	enum tfev_status status = tfev_content_read(&content, item, TFEV_HPARAMS, err);

	if (status == TFEV_OK && content.hparams.count) {
		glance->hparams = content.hparams;
		content.hparams = (struct tfev_map){0};
	}
	tfev_content_free(&content);
	glance->is_partial |= status == TFEV_INVALID;
	return status == TFEV_INVALID ? TFEV_OK : status;
}

static enum tfev_status see_item(struct tfev_glance *glance, const struct tfev_item *item,
                                 struct tfev_error *err)
{
	glance->is_partial |= item->form == TFEV_FORM_INVALID;
	if (!tfev_item_is_value(item))
		return TFEV_OK;
	if (tfev_kind_of(item, TFEV_TENSOR) == TFEV_HPARAMS)
		return glance->hparams.count ? TFEV_OK : see_hparams(glance, item, err);

	if (!glance->has_values)
		tfev_buf_add(&glance->first_tag, item->tag);
	glance->has_values = true;
	glance->has_other_tags |= !tfev_str_equal(item->tag, tfev_buf_str(&glance->first_tag));
	return tfev_buf_status(&glance->first_tag, err);
}

/* Where the plugin's name does not occur there are no hparams, and a few records tell all else. */
static struct tfev_str worth_decoding(const struct looker *looker, struct tfev_str records)
{
	size_t size = 0;

	if (memmem(records.data, records.size, TFEV_HPARAMS_PLUGIN, strlen(TFEV_HPARAMS_PLUGIN)))
		return records;
	for (size_t i = 0; !looker->seeks_hparams && i < FEW_RECORDS && size < records.size; i++)
		size += tfev_frame_size(records.data + size);
	looker->glance->is_partial |= size < records.size;
	return tfev_str_head(records, size);
}

/* The hparams come after a description of the experiment, which can be longer than a glance. */
static bool has_seen_enough(const struct looker *looker)
{
	const struct tfev_items *items = &looker->items;

	if (looker->seeks_hparams)
		return looker->glance->hparams.count > 0;
	return looker->reader.position >= GLANCE_SIZE &&
	       !(items->count && tfev_kind_of(&TFEV_LAST(*items), TFEV_TENSOR) == TFEV_HPARAMS);
}

static enum tfev_status read_records(struct looker *looker, struct tfev_error *err)
{
	while (!has_seen_enough(looker)) {
		struct tfev_span span;
		enum tfev_status status = tfev_reader_next(&looker->reader, UINT64_MAX, &span, err);

		tfev_items_clear(&looker->items);
		if (status == TFEV_CORRUPT || status == TFEV_TRUNCATED) {
			looker->glance->is_partial = true;
			continue;
		}
		TFEV_TRY(status);
		TFEV_TRY(tfev_items_decode(&looker->items, worth_decoding(looker, span.bytes), err));
		for (size_t i = 0; i < looker->items.count; i++)
			TFEV_TRY(see_item(looker->glance, &looker->items.items[i], err));
	}
	return TFEV_OK;
}

static enum tfev_status look_into_file(struct tfev_glance *glance, const struct tfev_file *file,
                                       bool seeks_hparams, struct tfev_error *err)
{
	struct looker looker = {.glance = glance, .seeks_hparams = seeks_hparams};
	struct tfev_stream stream = {0};
	enum tfev_status status = tfev_file_open(file, &stream, err);

	/* What is read from a pipe would be lost to the scan. */
	if (status != TFEV_OK || !stream.seekable) {
		tfev_stream_close(&stream);
		glance->is_partial = true;
		return status == TFEV_NOMEM ? status : TFEV_OK;
	}
	status = tfev_reader_start(&looker.reader, &stream, seeks_hparams ? SEEKING_BLOCK : GLANCE_SIZE, err);
	if (status == TFEV_OK)
		status = read_records(&looker, err);
	glance->is_partial |= status != TFEV_END;

	tfev_items_free(&looker.items);
	tfev_reader_free(&looker.reader);
	tfev_stream_close(&stream);
	return tfev_end_is_ok(status);
}

enum tfev_status tfev_glance_at(struct tfev_glance *glance, const struct tfev_run *run,
                                struct tfev_error *err)
{
	for (size_t i = 0; i < run->file_count; i++)
		TFEV_TRY(look_into_file(glance, &run->files[i], false, err));
	return TFEV_OK;
}

enum tfev_status tfev_glance_seek_hparams(struct tfev_glance *glance, const struct tfev_run *run,
                                          struct tfev_error *err)
{
	for (size_t i = 0; i < run->file_count && glance->hparams.count == 0; i++)
		TFEV_TRY(look_into_file(glance, &run->files[i], true, err));
	return TFEV_OK;
}

void tfev_glance_free(struct tfev_glance *glance)
{
	tfev_map_free(&glance->hparams);
	tfev_buf_free(&glance->first_tag);
}
