#include "summary/hparam_values.h"

#include <math.h>

#include "base/parse.h"
#include "base/utf8.h"

struct flattener {
	struct tfev_map *hparams;
	struct tfev_buf name, text;
};

struct tfev_hparam tfev_hparam_of_word(struct tfev_str word)
{
	bool padded = word.size > 1 && word.data[0] == '0' && tfev_is_digit(word.data[1]);
	bool is_true = tfev_str_is_caseless(word, "true");
	double number;

	if (is_true || tfev_str_is_caseless(word, "false"))
		return (struct tfev_hparam){.type = TFEV_HPARAM_BOOL, .number = is_true};
	if (!padded && tfev_parse_double(word, &number) && isfinite(number) &&
	    (fabs(number) < 0x1p53 || tfev_str_has(word, 'e') || tfev_str_has(word, 'E') ||
	     tfev_str_has(word, '.')))
		return (struct tfev_hparam){.type = TFEV_HPARAM_NUMBER, .number = number};
	return (struct tfev_hparam){.type = TFEV_HPARAM_TEXT, .text = word};
}

enum tfev_status tfev_hparams_put(struct tfev_map *hparams, struct tfev_str name, struct tfev_hparam hparam,
                                  struct tfev_error *err)
{
	if (!tfev_utf8_valid(name) || !tfev_utf8_valid(hparam.text))
		return tfev_fail(err, TFEV_INVALID, "the hparam \"%.*s\" is not UTF-8", TFEV_FMT(name));

	struct tfev_hparam *slot = tfev_map_put(hparams, name, sizeof *slot);

	if (!slot)
		return tfev_no_memory(err);
	*slot = hparam;
	return tfev_arena_keep(&hparams->arena, &slot->text, err);
}

static enum tfev_status add_value(struct flattener *flattener, const cJSON *item, struct tfev_error *err)
{
	struct tfev_buf *text = &flattener->text;

	text->size = 0;
	if (tfev_json_is_string(item))
		tfev_json_add_string(text, item->valuestring);
	else
		tfev_json_print(text, item);
	TFEV_TRY(tfev_buf_status(text, err));
	TFEV_TRY(tfev_buf_status(&flattener->name, err));

	struct tfev_hparam as_text = {.type = TFEV_HPARAM_TEXT, .text = tfev_buf_str(text)};

	return tfev_hparams_put(flattener->hparams, tfev_buf_str(&flattener->name),
	                        tfev_json_is_string(item) ? as_text : tfev_hparam_of_word(as_text.text), err);
}

static enum tfev_status add_members(struct flattener *flattener, const cJSON *object, struct tfev_error *err)
{
	size_t lead = flattener->name.size;

	TFEV_JSON_EACH (member, object) {
		bool nested = cJSON_IsObject(member) && member->child;

		flattener->name.size = lead;
		tfev_json_add_string(&flattener->name, member->string);
		tfev_buf_text(&flattener->name, nested ? "/" : "");
		TFEV_TRY(nested ? add_members(flattener, member, err) : add_value(flattener, member, err));
	}
	return TFEV_OK;
}

enum tfev_status tfev_hparams_add_json(struct tfev_map *hparams, struct tfev_str prefix, const cJSON *object,
                                       struct tfev_error *err)
{
	struct flattener flattener = {.hparams = hparams};

	tfev_buf_add(&flattener.name, prefix);

	enum tfev_status status = add_members(&flattener, object, err);

	tfev_buf_free(&flattener.name);
	tfev_buf_free(&flattener.text);
	return status;
}
