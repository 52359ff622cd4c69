/* A .wandb file, as it is and with its checksums mended, so that the fuzzer reaches the records too. Both
 * decoders must read each record alike. */
#include "format/crc32.h"
#include "support/fuzz.h"
#include "support/sources.h"
#include "tracker/wandb_row.h"

#define HEADER 7

static void require_same_rows(const struct tfev_wandb_row *a, const struct tfev_wandb_row *b)
{
	REQUIRE(a->kind == b->kind && a->values.count == b->values.count);
	REQUIRE(a->step.given == b->step.given && (!a->step.given || a->step.value == b->step.value));
	REQUIRE(tfev_number_or(a->time, INFINITY) == tfev_number_or(b->time, INFINITY));
	for (size_t i = 0; i < a->values.count; i++) {
		const struct tfev_wandb_value *left = &a->values.items[i];
		const struct tfev_wandb_value *right = &b->values.items[i];

		REQUIRE(left->type == right->type && tfev_str_equal(left->tag, right->tag));
		REQUIRE(tfev_double_bits(left->number) == tfev_double_bits(right->number));
	}
}

/* protobuf-c also refuses a size that is padded to more than five bytes, which the quick decoder can read. */
static void compare_decoders(struct tfev_str record)
{
	struct tfev_wandb_row quick = {0}, plain = {0};
	struct tfev_error err;
	bool is_read = accepted(tfev_wandb_row_decode(&quick, record, &err), &err);

	if (accepted(tfev_wandb_row_decode_plainly(&plain, record, &err), &err)) {
		REQUIRE(is_read);
		require_same_rows(&quick, &plain);
	}
	tfev_wandb_row_free(&quick);
	tfev_wandb_row_free(&plain);
}

/* Mends the checksum of each chunk, and takes its payload as a record. */
static void visit_chunks(char *bytes, size_t size)
{
	for (size_t at = HEADER; at + HEADER <= size;) {
		size_t length = tfev_load16(bytes + at + 4);

		if (length > size - at - HEADER)
			return;
		tfev_store32(bytes + at, tfev_crc32(0, (struct tfev_str){bytes + at + HEADER - 1, length + 1}));
		compare_decoders((struct tfev_str){bytes + at + HEADER, length});
		at += HEADER + length;
	}
}

void fuzz(struct tfev_str input)
{
	struct tfev_buf mended = {0};

	convert_tracker_file("run-id.wandb", input);
	tfev_buf_add(&mended, input);
	visit_chunks(mended.data, mended.size);
	convert_tracker_file("run-id.wandb", tfev_buf_str(&mended));
	tfev_buf_free(&mended);
}
