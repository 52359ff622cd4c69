#include "event/hparams.h"

#include "base/escape.h"
#include "base/limits.h"
#include "base/number.h"
#include "event/message.h"
#include "proto/hparams.pb-c.h"

static enum tfev_status print_setting(struct tfev_buf *out, const Tfev__Setting *setting, int depth,
                                      struct tfev_arena *arena, struct tfev_error *err);

static enum tfev_status print_list(struct tfev_buf *out, struct tfev_str bytes, int depth,
                                   struct tfev_arena *arena, struct tfev_error *err)
{
	Tfev__SettingList *list;

	TFEV_TRY(tfev_message_unpack(&tfev__setting_list__descriptor, bytes, arena, &list, err));
	tfev_buf_byte(out, '[');
	for (size_t i = 0; i < list->n_values; i++) {
		tfev_buf_text(out, i ? ", " : "");
		TFEV_TRY(print_setting(out, list->values[i], depth + 1, arena, err));
	}
	tfev_buf_byte(out, ']');
	return tfev_buf_status(out, err);
}

static enum tfev_status print_struct(struct tfev_buf *out, struct tfev_str bytes, int depth,
                                     struct tfev_arena *arena, struct tfev_error *err)
{
	Tfev__SettingStruct *object;

	TFEV_TRY(tfev_message_unpack(&tfev__setting_struct__descriptor, bytes, arena, &object, err));
	tfev_buf_byte(out, '{');
	for (size_t i = 0; i < object->n_fields; i++) {
		tfev_buf_text(out, i ? ", " : "");
		tfev_escape_json(out, tfev_from_proto(object->fields[i]->key));
		tfev_buf_text(out, ": ");
		TFEV_TRY(print_setting(out, object->fields[i]->value, depth + 1, arena, err));
	}
	tfev_buf_byte(out, '}');
	return tfev_buf_status(out, err);
}

static enum tfev_status print_setting(struct tfev_buf *out, const Tfev__Setting *setting, int depth,
                                      struct tfev_arena *arena, struct tfev_error *err)
{
	if (depth > TFEV_MAX_NESTING)
		return tfev_fail(err, TFEV_INVALID, "an hparam is nested past the limit of %d levels",
		                 TFEV_MAX_NESTING);

	switch (setting ? setting->kind_case : TFEV__SETTING__KIND__NOT_SET) {
	case TFEV__SETTING__KIND_LIST_VALUE:
		return print_list(out, tfev_from_proto(setting->list_value), depth, arena, err);
	case TFEV__SETTING__KIND_STRUCT_VALUE:
		return print_struct(out, tfev_from_proto(setting->struct_value), depth, arena, err);
	case TFEV__SETTING__KIND_NUMBER_VALUE:
		tfev_buf_number(out, tfev_double(setting->number_value));
		break;
	case TFEV__SETTING__KIND_BOOL_VALUE:
		tfev_buf_text(out, setting->bool_value ? "true" : "false");
		break;
	case TFEV__SETTING__KIND_STRING_VALUE:
		if (depth == 0)
			tfev_buf_add(out, tfev_from_proto(setting->string_value));
		else
			tfev_escape_json(out, tfev_from_proto(setting->string_value));
		break;
	default:
		tfev_buf_text(out, "null");
	}
	return tfev_buf_status(out, err);
}

static enum tfev_status convert_setting(const Tfev__Setting *setting, struct tfev_arena *arena,
                                        struct tfev_hparam *hparam, struct tfev_error *err)
{
	if (setting && setting->kind_case == TFEV__SETTING__KIND_NUMBER_VALUE) {
		*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_NUMBER, .number = setting->number_value};
		return TFEV_OK;
	}
	if (setting && setting->kind_case == TFEV__SETTING__KIND_BOOL_VALUE) {
		*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_BOOL, .number = setting->bool_value != 0};
		return TFEV_OK;
	}

	struct tfev_buf printed = {0};
	enum tfev_status status = print_setting(&printed, setting, 0, arena, err);
	struct tfev_str text = tfev_buf_str(&printed);

	if (status == TFEV_OK)
		status = tfev_arena_keep(arena, &text, err);
	if (status == TFEV_OK)
		*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_TEXT, .text = text};
	tfev_buf_free(&printed);
	return status;
}

enum tfev_status tfev_hparams_unpack(struct tfev_str content, struct tfev_map *hparams,
                                     struct tfev_error *err)
{
	Tfev__HparamsData *data;

	TFEV_TRY(tfev_message_unpack(&tfev__hparams_data__descriptor, content, &hparams->arena, &data, err));
	for (size_t i = 0; data->session_start_info && i < data->session_start_info->n_hparams; i++) {
		const Tfev__Hparam *proto = data->session_start_info->hparams[i];
		struct tfev_hparam *hparam = tfev_map_put(hparams, tfev_from_proto(proto->key), sizeof *hparam);

		if (!hparam)
			return tfev_no_memory(err);
		TFEV_TRY(convert_setting(proto->value, &hparams->arena, hparam, err));
	}
	tfev_map_sort(hparams); /* Writers store a map in no fixed order. */
	return TFEV_OK;
}

struct packed_hparam {
	Tfev__Hparam entry;
	Tfev__Setting setting;
};

static void fill_entry(struct packed_hparam *packed, struct tfev_str name, const struct tfev_hparam *hparam)
{
	*packed = (struct packed_hparam){TFEV__HPARAM__INIT, TFEV__SETTING__INIT};
	packed->entry.has_key = true;
	packed->entry.key = tfev_to_proto(name);
	packed->entry.value = &packed->setting;

	if (hparam->type == TFEV_HPARAM_NUMBER) {
		packed->setting.kind_case = TFEV__SETTING__KIND_NUMBER_VALUE;
		packed->setting.number_value = hparam->number;
	} else if (hparam->type == TFEV_HPARAM_BOOL) {
		packed->setting.kind_case = TFEV__SETTING__KIND_BOOL_VALUE;
		packed->setting.bool_value = hparam->number != 0;
	} else {
		packed->setting.kind_case = TFEV__SETTING__KIND_STRING_VALUE;
		packed->setting.string_value = tfev_to_proto(hparam->text);
	}
}

enum tfev_status tfev_hparams_pack(const struct tfev_map *hparams, double start_time,
                                   struct tfev_buf *content, struct tfev_error *err)
{
	Tfev__HparamsData data = TFEV__HPARAMS_DATA__INIT;
	Tfev__SessionStart session = TFEV__SESSION_START__INIT;
	struct packed_hparam *packed = tfev_calloc(hparams->count, sizeof *packed);
	Tfev__Hparam **entries = tfev_calloc(hparams->count, sizeof(Tfev__Hparam *));
	bool allocated = packed && entries;

	if (allocated) {
		for (size_t i = 0; i < hparams->count; i++) {
			fill_entry(&packed[i], hparams->items[i].key, hparams->items[i].value);
			entries[i] = &packed[i].entry;
		}
		session.n_hparams = hparams->count;
		session.hparams = entries;
		session.has_start_time_secs = true;
		session.start_time_secs = start_time;
		data.session_start_info = &session;
		tfev_message_pack(content, &data.base);
	}
	free(entries);
	free(packed);
	return allocated ? tfev_buf_status(content, err) : tfev_no_memory(err);
}

bool tfev_hparam_equal(const struct tfev_hparam *a, const struct tfev_hparam *b)
{
	return a->type == b->type && tfev_str_equal(a->text, b->text) &&
	       (a->number == b->number || (isnan(a->number) && isnan(b->number)));
}

bool tfev_hparams_equal(const struct tfev_map *a, const struct tfev_map *b)
{
	for (size_t i = 0; i < a->count; i++) {
		const struct tfev_hparam *other = tfev_map_find(b, a->items[i].key);

		if (!other || !tfev_hparam_equal(a->items[i].value, other))
			return false;
	}
	return a->count == b->count;
}

enum tfev_status tfev_hparams_copy(struct tfev_map *to, const struct tfev_map *from, struct tfev_error *err)
{
	for (size_t i = 0; i < from->count; i++) {
		struct tfev_hparam *copy = tfev_map_put(to, from->items[i].key, sizeof *copy);

		if (!copy)
			return tfev_no_memory(err);
		*copy = *(const struct tfev_hparam *)from->items[i].value;
		if (copy->type == TFEV_HPARAM_TEXT)
			TFEV_TRY(tfev_arena_keep(&to->arena, &copy->text, err));
	}
	return TFEV_OK;
}
