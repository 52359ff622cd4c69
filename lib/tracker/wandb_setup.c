#include "tracker/wandb_setup.h"

#include "base/limits.h"
#include "event/message.h"
#include "event/wire.h"
#include "format/text.h"
#include "proto/wandb.pb-c.h"
#include "summary/hparam_values.h"

static void set_text(struct tfev_buf *text, ProtobufCBinaryData bytes)
{
	text->size = 0;
	tfev_text_add_utf8(text, tfev_from_proto(bytes));
}

/* Puts the value, which is taken over, in the place of any member with that key. NULL only removes. */
static enum tfev_status replace_member(cJSON *object, const char *key, cJSON *value, struct tfev_error *err)
{
	cJSON_DeleteItemFromObjectCaseSensitive(object, key);
	if (!value || cJSON_AddItemToObject(object, key, value))
		return TFEV_OK;
	cJSON_Delete(value);
	return tfev_no_memory(err);
}

/* Sets *parent to the object that holds the item, which is made if need be, and `key` to its last key. */
static enum tfev_status find_parent(cJSON **parent, const Tfev__WandbItem *item, struct tfev_buf *key,
                                    struct tfev_error *err)
{
	if (item->n_nested_key > TFEV_MAX_NESTING)
		return tfev_fail(err, TFEV_INVALID, "a key has more than %d levels", TFEV_MAX_NESTING);
	for (size_t level = 0;; level++) {
		set_text(key, item->n_nested_key ? item->nested_key[level] : item->key);

		const char *name = tfev_buf_cstr(key);

		TFEV_TRY(tfev_buf_status(key, err));
		if (level + 1 >= item->n_nested_key)
			return TFEV_OK;

		cJSON *child = cJSON_GetObjectItemCaseSensitive(*parent, name);

		if (!cJSON_IsObject(child)) {
			child = cJSON_CreateObject();
			TFEV_TRY(child ? replace_member(*parent, name, child, err) : tfev_no_memory(err));
		}
		*parent = child;
	}
}

static enum tfev_status apply_item(cJSON *config, const Tfev__WandbItem *item, bool removes,
                                   struct tfev_error *err)
{
	struct tfev_buf key = {0}, json = {0};
	cJSON *value = NULL;

	set_text(&json, item->value_json);

	enum tfev_status status = json.failed ? tfev_no_memory(err) : find_parent(&config, item, &key, err);

	if (status == TFEV_OK && !removes)
		status = tfev_json_parse(tfev_buf_str(&json), 1, &value, err);
	if (status == TFEV_OK)
		status = replace_member(config, tfev_buf_cstr(&key), value, err);
	else
		cJSON_Delete(value);
	tfev_buf_free(&key);
	tfev_buf_free(&json);
	return status;
}

/* The client keeps notes of its own under this key. */
static bool is_hidden(const Tfev__WandbItem *item)
{
	return tfev_str_is(tfev_from_proto(item->n_nested_key ? item->nested_key[0] : item->key), "_wandb");
}

static enum tfev_status see_config(struct tfev_wandb_setup *setup, const Tfev__WandbConfig *config,
                                   struct tfev_error *err)
{
	if (!config)
		return TFEV_OK;
	if (!setup->config)
		setup->config = cJSON_CreateObject();
	if (!setup->config)
		return tfev_no_memory(err);

	for (size_t i = 0; i < config->n_update; i++)
		if (!is_hidden(config->update[i]))
			TFEV_TRY(apply_item(setup->config, config->update[i], false, err));
	for (size_t i = 0; i < config->n_remove; i++)
		if (!is_hidden(config->remove[i]))
			TFEV_TRY(apply_item(setup->config, config->remove[i], true, err));
	return TFEV_OK;
}

static enum tfev_status see_run(struct tfev_wandb_setup *setup, const Tfev__WandbRun *run,
                                struct tfev_error *err)
{
	if (run->run_id.len)
		set_text(&setup->id, run->run_id);
	if (run->display_name.len)
		set_text(&setup->name, run->display_name);
	if (run->start_time && !setup->start_time.given)
		setup->start_time = (struct tfev_optional_number){true, (double)run->start_time->seconds +
		                                                            run->start_time->nanos / 1e9};
	TFEV_TRY(tfev_buf_status(&setup->id, err));
	TFEV_TRY(tfev_buf_status(&setup->name, err));
	return see_config(setup, run->config, err);
}

bool tfev_wandb_is_about_setup(struct tfev_str record)
{
	for (struct tfev_field field; tfev_wire_field(&record, &field);)
		if (protobuf_c_message_descriptor_get_field(&tfev__wandb_setup__descriptor,
		                                            (unsigned)(field.key >> 3)))
			return true;
	return false;
}

enum tfev_status tfev_wandb_setup_see(struct tfev_wandb_setup *setup, struct tfev_str record,
                                      struct tfev_error *err)
{
	struct tfev_arena arena = {0};
	Tfev__WandbSetup *message;

	if (!tfev_wandb_is_about_setup(record))
		return TFEV_OK;

	enum tfev_status status =
		tfev_message_unpack(&tfev__wandb_setup__descriptor, record, &arena, &message, err);

	if (status == TFEV_OK && message->run)
		status = see_run(setup, message->run, err);
	if (status == TFEV_OK)
		status = see_config(setup, message->config, err);
	tfev_arena_free(&arena);
	return status;
}

enum tfev_status tfev_wandb_setup_hparams(const struct tfev_wandb_setup *setup, struct tfev_map *hparams,
                                          struct tfev_error *err)
{
	return setup->config ? tfev_hparams_add_json(hparams, TFEV_STR(""), setup->config, err) : TFEV_OK;
}

void tfev_wandb_setup_free(struct tfev_wandb_setup *setup)
{
	tfev_buf_free(&setup->id);
	tfev_buf_free(&setup->name);
	cJSON_Delete(setup->config);
	*setup = (struct tfev_wandb_setup){0};
}
