/* Writes Thrift's compact protocol, as far as Parquet's metadata needs it. */
#ifndef TFEV_FORMAT_THRIFT_H
#define TFEV_FORMAT_THRIFT_H

#include "base/buf.h"

enum tfev_thrift_type {
	TFEV_THRIFT_I32 = 5,
	TFEV_THRIFT_I64 = 6,
	TFEV_THRIFT_STRING = 8,
	TFEV_THRIFT_LIST = 9,
	TFEV_THRIFT_STRUCT = 12,
};

/* A struct that is being written. Start it with only `out`, add fields by rising id, at most 15 apart, and
 * end it. */
struct tfev_thrift {
	struct tfev_buf *out;
	int last_id;
};

/* No number is negative. */
void tfev_thrift_i32(struct tfev_thrift *fields, int id, uint32_t value);
void tfev_thrift_i64(struct tfev_thrift *fields, int id, uint64_t value);
void tfev_thrift_string(struct tfev_thrift *fields, int id, struct tfev_str text);

/* Starts a field that is a struct. End that before the next field. */
struct tfev_thrift tfev_thrift_struct(struct tfev_thrift *fields, int id);

/* Starts a field that is a list. Its elements follow: structs, or those of the next two functions. */
void tfev_thrift_list(struct tfev_thrift *fields, int id, enum tfev_thrift_type type, size_t count);
void tfev_thrift_add_integer(struct tfev_buf *out, uint64_t value);
void tfev_thrift_add_string(struct tfev_buf *out, struct tfev_str text);

void tfev_thrift_end(struct tfev_thrift *fields);

#endif
