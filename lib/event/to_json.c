/* Walks an unpacked message by protobuf-c's descriptors. */
#include <inttypes.h>

#include "base/base64.h"
#include "base/escape.h"
#include "base/utf8.h"
#include "event/json.h"
#include "event/message.h"
#include "event/wire.h"
#include "format/json_writer.h"
#include "proto/event.pb-c.h"
#include "record/frame.h"

#define EXACT_IN_JSON (INT64_C(1) << 53)

static void add_fields(struct tfev_buf *out, const ProtobufCMessage *message, const char *separator);

static void add_base64(struct tfev_buf *out, struct tfev_str bytes)
{
	tfev_buf_text(out, "{\"base64\":\"");
	tfev_base64_encode(out, bytes);
	tfev_buf_text(out, "\"}");
}

static void add_bytes(struct tfev_buf *out, const char *name, struct tfev_str bytes)
{
	/* A tag stays a string if at all possible, and numbers never become one by chance. */
	bool is_text = strcmp(name, "tensor_content") != 0 && tfev_utf8_valid(bytes);

	for (size_t i = 0; is_text && strcmp(name, "tag") != 0 && i < bytes.size; i++)
		is_text = (uint8_t)bytes.data[i] >= ' ' || tfev_is_space(bytes.data[i]);
	if (is_text)
		tfev_escape_json(out, bytes);
	else
		add_base64(out, bytes);
}

static void add_integer(struct tfev_buf *out, struct tfev_number number)
{
	bool quoted = fabs(tfev_number_real(number)) >= (double)EXACT_IN_JSON;

	tfev_buf_repeat(out, '"', quoted);
	tfev_buf_number(out, number);
	tfev_buf_repeat(out, '"', quoted);
}

/* A NaN can carry other bits than the usual ones, as those that CUDA makes do. */
static void add_real(struct tfev_buf *out, struct tfev_number number, uint64_t bits)
{
	uint64_t usual = number.type == TFEV_FLOAT ? tfev_float_bits(copysignf(NAN, (float)number.real))
	                                           : tfev_double_bits(copysign(NAN, number.real));

	if (isnan(number.real) && bits != usual)
		tfev_buf_printf(out, "\"NaN:%" PRIx64 "\"", bits);
	else if (isnan(number.real) && signbit(number.real))
		tfev_buf_text(out, "\"-NaN\"");
	else if (number.real == 0 && signbit(number.real))
		tfev_buf_text(out, "-0.0"); /* Some parsers take -0 for the integer 0. */
	else
		tfev_json_add_number(out, number);
}

/* Adds the index-th of the values at `values`. */
static void add_value(struct tfev_buf *out, const ProtobufCFieldDescriptor *field, const void *values,
                      size_t index)
{
	switch (field->type) {
	case PROTOBUF_C_TYPE_MESSAGE:
		tfev_buf_byte(out, '{');
		add_fields(out, ((ProtobufCMessage *const *)values)[index], "");
		tfev_buf_byte(out, '}');
		break;
	case PROTOBUF_C_TYPE_BYTES:
		add_bytes(out, field->name, tfev_from_proto(((const ProtobufCBinaryData *)values)[index]));
		break;
	case PROTOBUF_C_TYPE_BOOL:
		tfev_buf_text(out, ((const protobuf_c_boolean *)values)[index] ? "true" : "false");
		break;
	case PROTOBUF_C_TYPE_FLOAT:
		add_real(out, tfev_float(((const float *)values)[index]),
		         tfev_float_bits(((const float *)values)[index]));
		break;
	case PROTOBUF_C_TYPE_DOUBLE:
		add_real(out, tfev_double(((const double *)values)[index]),
		         tfev_double_bits(((const double *)values)[index]));
		break;
	case PROTOBUF_C_TYPE_INT32:
		add_integer(out, tfev_integer(((const int32_t *)values)[index]));
		break;
	case PROTOBUF_C_TYPE_UINT32:
		add_integer(out, tfev_integer(((const uint32_t *)values)[index]));
		break;
	case PROTOBUF_C_TYPE_UINT64:
		add_integer(out, tfev_unsigned(((const uint64_t *)values)[index]));
		break;
	default:
		add_integer(out, tfev_integer(((const int64_t *)values)[index]));
	}
}

static const void *member_at(const ProtobufCMessage *message, unsigned offset)
{
	return (const char *)message + offset;
}

static size_t count_values(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
	const void *quantifier = member_at(message, field->quantifier_offset);

	if (field->label == PROTOBUF_C_LABEL_REPEATED)
		return *(const size_t *)quantifier;
	if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
		return *(const uint32_t *)quantifier == field->id;
	if (field->type == PROTOBUF_C_TYPE_MESSAGE)
		return *(void *const *)member_at(message, field->offset) != NULL;
	return *(const protobuf_c_boolean *)quantifier != 0;
}

static void add_unknown_fields(struct tfev_buf *out, const ProtobufCMessage *message)
{
	struct tfev_buf wire = {0};

	for (unsigned i = 0; i < message->n_unknown_fields; i++) {
		const ProtobufCMessageUnknownField *field = &message->unknown_fields[i];

		tfev_buf_varint(&wire, TFEV_KEY((uint64_t)field->tag, field->wire_type));
		tfev_buf_add(&wire, (struct tfev_str){(const char *)field->data, field->len});
	}
	add_base64(out, tfev_buf_str(&wire));
	out->failed |= wire.failed;
	tfev_buf_free(&wire);
}

static void add_key(struct tfev_buf *out, const char *name, const char **separator)
{
	tfev_buf_text(out, *separator);
	tfev_buf_byte(out, '"');
	tfev_buf_text(out, name);
	tfev_buf_text(out, "\":");
	*separator = ",";
}

static void add_fields(struct tfev_buf *out, const ProtobufCMessage *message, const char *separator)
{
	for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
		const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
		const void *member = member_at(message, field->offset);
		size_t count = count_values(message, field);
		bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;

		if (count)
			add_key(out, field->name, &separator);
		for (size_t j = 0; j < count; j++) {
			tfev_buf_text(out, j ? "," : repeated ? "[" : "");
			add_value(out, field, repeated ? *(void *const *)member : member, j);
		}
		tfev_buf_text(out, count && repeated ? "]" : "");
	}
	if (message->n_unknown_fields) {
		add_key(out, "unknown", &separator);
		add_unknown_fields(out, message);
	}
}

enum tfev_status tfev_event_to_json(struct tfev_buf *out, struct tfev_str run, struct tfev_str record,
                                    struct tfev_error *err)
{
	struct tfev_arena arena = {0};
	Tfev__Event *event;
	enum tfev_status status =
		tfev_message_unpack(&tfev__event__descriptor, tfev_frame_payload(record), &arena, &event, err);

	if (status == TFEV_OK) {
		event->has_wall_time = event->has_step = true; /* A script should see step 0, not null. */
		tfev_buf_text(out, "{\"run\":");
		tfev_escape_json(out, run);
		add_fields(out, &event->base, ",");
		tfev_buf_byte(out, '}');
	}
	tfev_arena_free(&arena);
	return status;
}
