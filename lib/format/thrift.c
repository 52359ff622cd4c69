#include "format/thrift.h"

#include "base/varint.h"

#define LONG_LIST 15 /* From this count on, a list has its count in a varint. */

/* The lowest bit is the sign. */
void tfev_thrift_add_integer(struct tfev_buf *out, uint64_t value)
{
	tfev_buf_varint(out, value << 1);
}

void tfev_thrift_add_string(struct tfev_buf *out, struct tfev_str text)
{
	tfev_buf_varint(out, text.size);
	tfev_buf_add(out, text);
}

static void start_field(struct tfev_thrift *fields, int id, enum tfev_thrift_type type)
{
	tfev_buf_byte(fields->out, (char)((id - fields->last_id) << 4 | (int)type));
	fields->last_id = id;
}

void tfev_thrift_i32(struct tfev_thrift *fields, int id, uint32_t value)
{
	start_field(fields, id, TFEV_THRIFT_I32);
	tfev_thrift_add_integer(fields->out, value);
}

void tfev_thrift_i64(struct tfev_thrift *fields, int id, uint64_t value)
{
	start_field(fields, id, TFEV_THRIFT_I64);
	tfev_thrift_add_integer(fields->out, value);
}

void tfev_thrift_string(struct tfev_thrift *fields, int id, struct tfev_str text)
{
	start_field(fields, id, TFEV_THRIFT_STRING);
	tfev_thrift_add_string(fields->out, text);
}

struct tfev_thrift tfev_thrift_struct(struct tfev_thrift *fields, int id)
{
	start_field(fields, id, TFEV_THRIFT_STRUCT);
	return (struct tfev_thrift){.out = fields->out};
}

void tfev_thrift_list(struct tfev_thrift *fields, int id, enum tfev_thrift_type type, size_t count)
{
	start_field(fields, id, TFEV_THRIFT_LIST);
	tfev_buf_byte(fields->out, (char)(TFEV_MIN(count, LONG_LIST) << 4 | type));
	if (count >= LONG_LIST)
		tfev_buf_varint(fields->out, count);
}

void tfev_thrift_end(struct tfev_thrift *fields)
{
	tfev_buf_byte(fields->out, 0);
}
