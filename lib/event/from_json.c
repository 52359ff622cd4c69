/* Writes wire bytes straight from the JSON, taking the names and types from protobuf-c's descriptors. */
#include <math.h>
#include <stdlib.h>

#include "base/base64.h"
#include "base/parse.h"
#include "event/item.h"
#include "event/json.h"
#include "event/wire.h"
#include "proto/event.pb-c.h"
#include "record/frame.h"

static enum tfev_status add_message(struct tfev_buf *out, const ProtobufCMessageDescriptor *type,
                                    const cJSON *object, struct tfev_error *err);

static enum tfev_status expected(const char *name, const char *what, struct tfev_error *err)
{
	return tfev_fail(err, TFEV_INVALID, "\"%s\" must be %s", name, what);
}

static enum tfev_status add_bytes(struct tfev_buf *out, const char *name, const cJSON *item,
                                  struct tfev_error *err)
{
	const cJSON *encoded = cJSON_GetObjectItemCaseSensitive(item, "base64");

	if (tfev_json_is_string(item))
		tfev_json_add_string(out, item->valuestring);
	else if (!tfev_json_is_string(encoded) || !tfev_base64_decode(out, tfev_str(encoded->valuestring)))
		return expected(name, "a string or {\"base64\": \"...\"}", err);
	return TFEV_OK;
}

static bool parse_unsigned(struct tfev_str text, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < text.size; i++)
		if (!tfev_is_digit(text.data[i]) || __builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, text.data[i] - '0', value))
			return false;
	return text.size > 0;
}

static bool parse_integer_of_type(ProtobufCType type, struct tfev_str text, uint64_t *bits)
{
	int64_t value;

	if (!tfev_parse_integer(text, &value))
		return type == PROTOBUF_C_TYPE_UINT64 && parse_unsigned(text, bits);
	*bits = (uint64_t)value;
	if (type == PROTOBUF_C_TYPE_INT32)
		return value >= INT32_MIN && value <= INT32_MAX;
	if (type == PROTOBUF_C_TYPE_UINT32)
		return value >= 0 && value <= UINT32_MAX;
	return type == PROTOBUF_C_TYPE_INT64 || value >= 0;
}

/* "NaN:" and all the bits of a NaN of `size` bytes. */
static bool parse_nan_bits(struct tfev_str text, size_t size, uint64_t *bits)
{
	/* A JSON string has a NUL after it, at which strspn and strtoull stop. */
	if (!tfev_str_take(&text, "NaN:") || text.size != 2 * size ||
	    strspn(text.data, "0123456789abcdef") != text.size)
		return false;
	*bits = strtoull(text.data, NULL, 16);
	return isnan(size == 4 ? tfev_float_from_bits((uint32_t)*bits) : tfev_double_from_bits(*bits));
}

static enum tfev_wire_type wire_type_of(ProtobufCType type)
{
	if (type == PROTOBUF_C_TYPE_MESSAGE || type == PROTOBUF_C_TYPE_BYTES)
		return TFEV_WIRE_BYTES;
	if (type == PROTOBUF_C_TYPE_FLOAT)
		return TFEV_WIRE_32;
	return type == PROTOBUF_C_TYPE_DOUBLE ? TFEV_WIRE_64 : TFEV_WIRE_VARINT;
}

static enum tfev_status add_number(struct tfev_buf *out, const ProtobufCFieldDescriptor *field,
                                   const cJSON *item, struct tfev_error *err)
{
	enum tfev_wire_type wire_type = wire_type_of(field->type);
	struct tfev_str text;
	uint64_t bits = (uint64_t)cJSON_IsTrue(item);
	double real;

	(void)tfev_json_number(item, &text); /* A string gives its text too. */
	if (wire_type == TFEV_WIRE_VARINT) {
		if (field->type == PROTOBUF_C_TYPE_BOOL ? !cJSON_IsBool(item)
		                                        : !parse_integer_of_type(field->type, text, &bits))
			return expected(field->name,
			                field->type == PROTOBUF_C_TYPE_BOOL ? "true or false"
			                                                    : "a whole number in its type's range",
			                err);
		tfev_buf_varint(out, bits);
		return TFEV_OK;
	}

	size_t size = wire_type == TFEV_WIRE_32 ? 4 : 8;

	if (tfev_parse_double(text, &real)) {
		real = copysign(real, tfev_str_starts(text, "-") ? -1 : 1);
		bits = size == 4 ? tfev_float_bits((float)real) : tfev_double_bits(real);
	} else if (!parse_nan_bits(text, size, &bits)) {
		return expected(field->name, "a number", err);
	}
	tfev_buf_little_endian(out, bits, size);
	return TFEV_OK;
}

/* The content of a length-delimited field: a message, bytes, or a packed list of numbers. */
static enum tfev_status add_content(struct tfev_buf *out, const ProtobufCFieldDescriptor *field,
                                    const cJSON *item, struct tfev_error *err)
{
	if (field->type == PROTOBUF_C_TYPE_BYTES)
		return add_bytes(out, field->name, item, err);
	if (field->type == PROTOBUF_C_TYPE_MESSAGE)
		return cJSON_IsObject(item) ? add_message(out, field->descriptor, item, err)
		                            : expected(field->name, "an object", err);
	TFEV_JSON_EACH (element, item)
		TFEV_TRY(add_number(out, field, element, err));
	return TFEV_OK;
}

static enum tfev_status add_delimited(struct tfev_buf *out, const ProtobufCFieldDescriptor *field,
                                      const cJSON *item, struct tfev_error *err)
{
	struct tfev_buf content = {0};
	enum tfev_status status = add_content(&content, field, item, err);

	tfev_wire_add_bytes(out, TFEV_KEY((uint64_t)field->id, TFEV_WIRE_BYTES), tfev_buf_str(&content));
	out->failed |= content.failed;
	tfev_buf_free(&content);
	return status;
}

static enum tfev_status add_field(struct tfev_buf *out, const ProtobufCFieldDescriptor *field,
                                  const cJSON *item, struct tfev_error *err)
{
	enum tfev_wire_type wire_type = wire_type_of(field->type);
	bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;

	if (repeated && !cJSON_IsArray(item))
		return expected(field->name, "a list", err);
	if (!repeated && wire_type != TFEV_WIRE_BYTES) {
		tfev_buf_varint(out, TFEV_KEY((uint64_t)field->id, wire_type));
		return add_number(out, field, item, err);
	}
	if (!repeated || wire_type != TFEV_WIRE_BYTES)
		return add_delimited(out, field, item, err);
	TFEV_JSON_EACH (element, item)
		TFEV_TRY(add_delimited(out, field, element, err));
	return TFEV_OK;
}

/* "run" is tfev's own, and writers leave step 0 off the wire. */
static bool is_omitted(const cJSON *member)
{
	struct tfev_str text;

	return strcmp(member->string, "run") == 0 ||
	       (strcmp(member->string, "step") == 0 && tfev_json_number(member, &text) && tfev_str_is(text, "0"));
}

static enum tfev_status add_message(struct tfev_buf *out, const ProtobufCMessageDescriptor *type,
                                    const cJSON *object, struct tfev_error *err)
{
	TFEV_JSON_EACH (member, object) {
		const ProtobufCFieldDescriptor *field =
			protobuf_c_message_descriptor_get_field_by_name(type, member->string);

		if (cJSON_IsNull(member) || (type == &tfev__event__descriptor && is_omitted(member)))
			continue;
		if (field)
			TFEV_TRY(add_field(out, field, member, err));
		else if (strcmp(member->string, "unknown") == 0)
			TFEV_TRY(add_bytes(out, "unknown", member, err));
		else
			return tfev_fail(err, TFEV_INVALID, "%s has no field \"%s\"", type->short_name, member->string);
	}
	return TFEV_OK;
}

/* The bytes under "unknown" could be anything, and one bad record stops TensorBoard from loading any run. */
static enum tfev_status check_record(struct tfev_str record, struct tfev_error *err)
{
	struct tfev_items items = {0};
	enum tfev_status status = tfev_items_decode(&items, record, err);

	if (status == TFEV_OK && items.items[0].form == TFEV_FORM_INVALID)
		status = tfev_fail(err, TFEV_INVALID, "the event has too many values, or \"unknown\" is malformed");
	tfev_items_free(&items);
	return status;
}

enum tfev_status tfev_event_from_json(struct tfev_buf *out, const cJSON *object, struct tfev_error *err)
{
	if (!cJSON_IsObject(object))
		return tfev_fail(err, TFEV_INVALID, "an event must be a JSON object");

	size_t begin = tfev_frame_begin(out);

	TFEV_TRY(add_message(out, &tfev__event__descriptor, object, err));
	tfev_frame_end(out, begin);
	TFEV_TRY(tfev_buf_status(out, err));
	return check_record(tfev_str_skip(tfev_buf_str(out), begin), err);
}

bool tfev_json_is_event(const cJSON *object)
{
	bool has_content = false;

	if (!cJSON_IsObject(object) || !cJSON_GetObjectItemCaseSensitive(object, "wall_time"))
		return false;
	TFEV_JSON_EACH (member, object) {
		const ProtobufCFieldDescriptor *field =
			protobuf_c_message_descriptor_get_field_by_name(&tfev__event__descriptor, member->string);

		if (!field && strcmp(member->string, "run") != 0 && strcmp(member->string, "unknown") != 0)
			return false;
		if (strcmp(member->string, "summary") == 0)
			has_content |= cJSON_IsObject(member) && (!member->child || cJSON_IsArray(member->child));
		else
			has_content |= field && wire_type_of(field->type) == TFEV_WIRE_BYTES;
	}
	return has_content;
}
