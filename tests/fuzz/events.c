/* One record's payload, through both decoders, the readers of every kind, the rewriting encoders and JSON. */
#include "event/complex.h"
#include "event/encode.h"
#include "event/json.h"
#include "record/frame.h"
#include "summary/content.h"
#include "support/fuzz.h"

static void read_content(const struct tfev_item *item, enum tfev_kind kind)
{
	struct tfev_content content = {0};
	struct tfev_buf parts = {0};
	struct tfev_error err;

	if (accepted(tfev_content_read(&content, item, kind, &err), &err)) {
		const struct tfev_array *array = &content.tensor.array;

		for (size_t i = 0; i < content.count; i++)
			touch(kind == TFEV_IMAGE ? content.images[i].encoded : content.clips[i].encoded);
		if (array->data)
			touch((struct tfev_str){array->data, array->count * tfev_dtype_size(array->dtype)});
		(void)tfev_distribution_quantile(&content.distribution, 0.5);
		if (tfev_complex_read(item, &content.tensor, &parts) && !parts.failed)
			REQUIRE(parts.size == array->count * 2 * tfev_complex_part_size(&content.tensor));
	}
	tfev_buf_free(&parts);
	tfev_content_free(&content);
}

/* Renaming every value and moving the event must change nothing else. */
static void rewrite(const struct tfev_items *batch)
{
	struct tfev_buf values = {0};
	struct tfev_buf record = {0};
	struct tfev_items again = {0};
	struct tfev_error err;

	for (size_t i = 0; i < batch->count; i++)
		tfev_encode_changed_value(&values, batch->items[i].content, TFEV_STR("new"), (struct tfev_str){0});
	tfev_encode_changed_record(&record, batch->items[0].record, -7, 1.5, tfev_buf_str(&values));

	REQUIRE(tfev_items_decode(&again, tfev_buf_str(&record), &err) == TFEV_OK && again.count == batch->count);
	for (size_t i = 0; i < again.count; i++) {
		const struct tfev_item *before = &batch->items[i];
		const struct tfev_item *after = &again.items[i];

		REQUIRE(tfev_str_is(after->tag, "new") && after->step == -7 && after->wall_time == 1.5);
		REQUIRE(after->form == before->form && same_number(after->number, before->number));
		REQUIRE(tfev_str_equal(after->plugin, before->plugin));
	}
	tfev_items_free(&again);
	tfev_buf_free(&record);
	tfev_buf_free(&values);
}

static void pass_through_json(struct tfev_str record)
{
	struct tfev_buf first = {0};
	struct tfev_buf second = {0};
	struct tfev_buf copy = {0};
	struct tfev_error err;
	cJSON *object;

	REQUIRE(tfev_event_to_json(&first, TFEV_STR("."), record, &err) == TFEV_OK);
	REQUIRE(tfev_json_parse(tfev_buf_str(&first), 1, &object, &err) == TFEV_OK);
	REQUIRE(tfev_event_from_json(&copy, object, &err) == TFEV_OK);
	REQUIRE(tfev_event_to_json(&second, TFEV_STR("."), tfev_buf_str(&copy), &err) == TFEV_OK);
	REQUIRE(tfev_str_equal(tfev_buf_str(&first), tfev_buf_str(&second)));
	cJSON_Delete(object);
	tfev_buf_free(&first);
	tfev_buf_free(&second);
	tfev_buf_free(&copy);
}

void fuzz(struct tfev_str input)
{
	struct tfev_buf record = {0};
	struct tfev_items batch = {0};
	struct tfev_error err;
	bool taken;

	add_record(&record, input);
	require_no(decoder_fault(tfev_buf_str(&record), &taken));
	REQUIRE(tfev_items_decode(&batch, tfev_buf_str(&record), &err) == TFEV_OK && batch.count > 0);

	/* A tensor without metadata has the kind of its tag's first value, which could be any. */
	for (size_t i = 0; i < batch.count; i++)
		read_content(
			&batch.items[i],
			tfev_kind_of(&batch.items[i], (enum tfev_kind)((uint64_t)batch.items[i].step % TFEV_GRAPH)));
	if (tfev_item_is_value(&batch.items[0]))
		rewrite(&batch);
	if (batch.items[0].form != TFEV_FORM_INVALID)
		pass_through_json(tfev_buf_str(&record));
	tfev_items_free(&batch);
	tfev_buf_free(&record);
}
