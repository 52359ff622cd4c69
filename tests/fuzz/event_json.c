/* JSON documents, and the events that are made from them. */
#include "base/utf8.h"
#include "event/json.h"
#include "support/fuzz.h"

/* What tfev prints, it reads, and then prints the same. */
static void print_twice(const cJSON *root)
{
	struct tfev_buf first = {0};
	struct tfev_buf second = {0};
	struct tfev_error err;
	cJSON *again;

	tfev_json_print(&first, root);
	REQUIRE(tfev_utf8_valid(tfev_buf_str(&first)));
	REQUIRE(tfev_json_parse(tfev_buf_str(&first), 1, &again, &err) == TFEV_OK);
	tfev_json_print(&second, again);
	REQUIRE(tfev_str_equal(tfev_buf_str(&first), tfev_buf_str(&second)));
	cJSON_Delete(again);
	tfev_buf_free(&first);
	tfev_buf_free(&second);
}

/* A record that is no Event would stop TensorBoard from loading any run. */
static void make_event(const cJSON *root)
{
	struct tfev_buf record = {0};
	struct tfev_items batch = {0};
	struct tfev_error err;

	(void)tfev_json_is_event(root);
	if (accepted(tfev_event_from_json(&record, root, &err), &err)) {
		REQUIRE(tfev_items_decode(&batch, tfev_buf_str(&record), &err) == TFEV_OK);
		REQUIRE(batch.items[0].form != TFEV_FORM_INVALID);
	}
	tfev_items_free(&batch);
	tfev_buf_free(&record);
}

void fuzz(struct tfev_str input)
{
	struct tfev_error err;
	cJSON *root;

	(void)tfev_looks_like_json(input);
	REQUIRE(tfev_json_value_size(input) <= input.size);
	if (!accepted(tfev_json_parse(input, 1, &root, &err), &err))
		return;
	print_twice(root);
	make_event(root);
	cJSON_Delete(root);
}
