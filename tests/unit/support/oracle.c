#include "oracle.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/parse.h"
#include "record/frame.h"

uint32_t plain_crc(struct tfev_str bytes)
{
	uint32_t state = UINT32_MAX;

	for (size_t i = 0; i < bytes.size; i++) {
		state ^= (uint8_t)bytes.data[i];
		for (int bit = 0; bit < 8; bit++)
			state = state & 1 ? state >> 1 ^ 0x82F63B78 : state >> 1;
	}
	return ~state;
}

void add_record(struct tfev_buf *out, struct tfev_str payload)
{
	size_t begin = tfev_frame_begin(out);

	tfev_buf_add(out, payload);
	tfev_frame_end(out, begin);
}

bool same_number(struct tfev_number a, struct tfev_number b)
{
	if (a.type != b.type)
		return false;
	return a.type == TFEV_NO_NUMBER || a.natural == b.natural ||
	       (isnan(tfev_number_real(a)) && isnan(tfev_number_real(b)));
}

static bool narrows_to(double wide, struct tfev_number number)
{
	return same_number(number.type == TFEV_FLOAT ? tfev_float((float)wide) : tfev_double(wide), number);
}

/* A float32 must survive both ways of reading it: directly, and as the double `wide` that is then narrowed.
 */
static bool reads_back(const char *text, double wide, struct tfev_number number)
{
	return narrows_to(wide, number) && (number.type == TFEV_DOUBLE || narrows_to(strtof(text, NULL), number));
}

/* tfev's own parser, which has its own tests, only spares strtod the hopeless cases. */
static bool decimal_reads_back(uint64_t digits, int exponent, struct tfev_number number)
{
	char text[TFEV_NUMBER_ROOM];

	number.real = fabs(number.real);
	if (!narrows_to(tfev_decimal_to_double(digits, exponent), number))
		return false;
	snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
	return reads_back(text, strtod(text, NULL), number);
}

/* Without the zeros at either end. */
static uint64_t significant_digits(const char *text, int *exponent)
{
	const char *end = text + strcspn(text, "e");
	const char *point = strchr(text, '.');
	uint64_t digits = 0;

	*exponent = (*end ? (int)strtol(end + 1, NULL, 10) : 0) - (point ? (int)(end - point - 1) : 0);
	for (; text < end; text++)
		if (tfev_is_digit(*text))
			digits = digits * 10 + (uint64_t)(*text - '0');
	for (; digits && digits % 10 == 0; digits /= 10)
		++*exponent;
	return digits;
}

const char *number_text_fault(struct tfev_number number)
{
	struct tfev_shown shown = tfev_show(number);
	double wide = strtod(shown.text, NULL);
	int exponent;
	uint64_t digits = significant_digits(shown.text, &exponent);

	if (!reads_back(shown.text, wide, number))
		return "the text does not read back";
	if (!same_number(tfev_double(tfev_number_shown(number)), tfev_double(wide)))
		return "tfev_number_shown is not the value of the text";

	/* The texts that read back form an interval, so if a shorter one does, so does one of these two. */
	if (digits >= 10 && (decimal_reads_back(digits / 10, exponent + 1, number) ||
	                     decimal_reads_back(digits / 10 + 1, exponent + 1, number)))
		return "a shorter text reads back too";
	return NULL;
}

const char *scan_fault(struct tfev_str text)
{
	struct tfev_buf copy = {0};
	double found = 0;
	char *stop;

	/* strtod also knows spaces, hexadecimal and words, which the scanner must stop at. */
	tfev_buf_add(&copy, text);
	copy.size = strspn(tfev_buf_cstr(&copy), "0123456789+-.eE");

	const char *start = tfev_buf_cstr(&copy);
	double wanted = strtod(start, &stop);
	ptrdiff_t size = stop - start;
	const char *end = tfev_scan_double(text.data, text.data + text.size, &found);

	tfev_buf_free(&copy);
	if (end != (size ? text.data + size : NULL))
		return "the scanner does not stop where strtod does";
	return !end || same_number(tfev_double(found), tfev_double(wanted)) ? NULL : "strtod gives another value";
}

static bool same_item(const struct tfev_item *a, const struct tfev_item *b)
{
	return a->step == b->step && same_number(tfev_double(a->wall_time), tfev_double(b->wall_time)) &&
	       same_number(a->number, b->number) && tfev_str_equal(a->tag, b->tag) &&
	       tfev_str_equal(a->plugin, b->plugin) && tfev_str_equal(a->content, b->content) &&
	       tfev_str_equal(a->record, b->record) && a->bytes == b->bytes && a->form == b->form &&
	       a->has_metadata == b->has_metadata && a->ends_record == b->ends_record;
}

static const char *compare_decoders(struct tfev_items *quick, struct tfev_items *plain,
                                    struct tfev_str record, bool *taken)
{
	struct tfev_error err;
	size_t bytes = 0;

	if (tfev_decode_plainly(plain, record, &err) != TFEV_OK ||
	    TFEV_RESERVE(*quick, plain->count + 8, &err) != TFEV_OK)
		return "out of memory";
	for (size_t i = 0; i < plain->count; i++)
		bytes += plain->items[i].bytes;
	if (bytes != record.size)
		return "the items' shares do not add up to the record";

	memset(quick->items, 0xA5, quick->capacity * sizeof *quick->items); /* Shows a member left unset. */
	*taken = tfev_decode_quickly(quick, record);
	if (quick->count != (*taken ? plain->count : 0))
		return "the quick decoder gives a wrong number of items";
	for (size_t i = 0; i < quick->count; i++)
		if (!same_item(&quick->items[i], &plain->items[i]))
			return "the decoders disagree about an item";
	return NULL;
}

const char *decoder_fault(struct tfev_str record, bool *taken)
{
	struct tfev_items quick = {0};
	struct tfev_items plain = {0};
	const char *fault = compare_decoders(&quick, &plain, record, taken);

	tfev_items_free(&quick);
	tfev_items_free(&plain);
	return fault;
}

static bool is_checksummed(const char *at, size_t size)
{
	return tfev_crc_mask(~tfev_crc_portable(UINT32_MAX, (struct tfev_str){at, size})) ==
	       tfev_load32(at + size);
}

static bool are_intact_records(struct tfev_str rest)
{
	while (rest.size >= 16 && is_checksummed(rest.data, 8) && tfev_load64(rest.data) <= rest.size - 16 &&
	       is_checksummed(rest.data + 12, tfev_load32(rest.data)))
		rest = tfev_str_skip(rest, 16 + (size_t)tfev_load32(rest.data));
	return rest.size == 0;
}

static const char *follow_reader(struct tfev_reader *reader, struct tfev_str bytes, struct stretches *found)
{
	struct tfev_error err;
	struct tfev_span span;
	uint64_t covered = 0;

	for (enum tfev_status status; (status = tfev_reader_next(reader, UINT64_MAX, &span, &err)) != TFEV_END;) {
		struct stretch next = {reader->damage.begin, reader->damage.end, status};

		if (status == TFEV_OK)
			next = (struct stretch){span.offset, span.offset + span.bytes.size, status};
		else if (status != TFEV_CORRUPT && status != TFEV_TRUNCATED)
			return "the reader failed";
		if (next.begin != covered || next.end < next.begin || next.end > bytes.size)
			return "spans and damage leave a gap, overlap, or pass the end";
		covered = next.end;

		struct tfev_str original = {bytes.data + next.begin, next.end - next.begin};

		if (status == TFEV_OK && !(original.size && tfev_str_equal(span.bytes, original)))
			return "a span is not what the input has there";
		if (status == TFEV_OK && !are_intact_records(original))
			return "a span holds a record that is not intact";
		if (status == TFEV_OK && found->count && TFEV_LAST(*found).status == TFEV_OK)
			TFEV_LAST(*found).end = next.end;
		else if (TFEV_APPEND(*found, next, &err) != TFEV_OK)
			return "out of memory";
	}
	if (covered < bytes.size && !reader->stream->inflater)
		return "the reader stops before the end";
	return NULL;
}

const char *reader_fault(struct tfev_stream *stream, size_t block, struct tfev_str bytes,
                         struct stretches *found)
{
	struct tfev_reader reader;
	struct tfev_error err;
	const char *fault = "the reader does not start";

	found->count = 0;
	if (tfev_reader_start(&reader, stream, block, &err) == TFEV_OK)
		fault = follow_reader(&reader, bytes, found);
	tfev_reader_free(&reader);
	return fault;
}
