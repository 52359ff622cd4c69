/* The string fields of protobuf's text format, as a Projector configuration has them. */
#include "format/text_proto.h"
#include "support/fuzz.h"

static void quote_and_unquote(struct tfev_str value)
{
	struct tfev_buf quoted = {0};
	struct tfev_buf again = {0};

	tfev_text_proto_quote(&quoted, value);
	tfev_text_proto_unquote(&again, tfev_buf_str(&quoted));
	REQUIRE(tfev_str_equal(tfev_buf_str(&again), value));
	tfev_buf_free(&quoted);
	tfev_buf_free(&again);
}

static void read_fields(struct tfev_str message)
{
	struct tfev_buf value = {0};

	for (struct tfev_text_field field; tfev_text_proto_next_string(&message, &field);) {
		touch(field.whole);
		value.size = 0;
		tfev_text_proto_unquote(&value, field.quoted);
		REQUIRE(value.size < field.quoted.size);
	}
	tfev_buf_free(&value);
}

void fuzz(struct tfev_str input)
{
	quote_and_unquote(input);
	while (input.size) {
		struct tfev_str message = tfev_text_proto_next_message(&input);

		REQUIRE(message.size > 0);
		read_fields(message);
	}
}
