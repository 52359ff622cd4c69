/* The scan cuts files into pieces for threads. Whatever the damage, it must find what one plain reader does.
 */
#include "read/scan.h"

#include "event/encode.h"
#include "support/check.h"

#define LOG_SIZE (1100 * TFEV_KIB) /* Enough for two threads. */
#define PIECE_SIZE (256 * TFEV_KIB)

static struct tfev_buf whole;

/* Scalars, and now and then a large text that holds records itself, to mislead the guess at a boundary. */
static void make_log(void)
{
	struct tfev_buf values = {0};
	size_t rarity = one_in(2) ? 300 : 20000;

	whole.size = 0;
	for (int64_t step = 0; whole.size < LOG_SIZE; step++) {
		values.size = 0;
		if (one_in(rarity))
			tfev_encode_text(&values, TFEV_STR("log"),
			                 tfev_str_head(tfev_buf_str(&whole), random_below(whole.size / 2)));
		else
			tfev_encode_scalar(&values, TFEV_STR("loss"), (float)step);
		tfev_encode_summary_record(&whole, step, 1, tfev_buf_str(&values));
	}
	tfev_buf_free(&values);
}

/* Mostly where the first piece ends. */
static void damage_log(void)
{
	size_t at = one_in(3) ? random_below(whole.size) : PIECE_SIZE - 100 + random_below(200);
	size_t size = random_below(one_in(4) ? 2 * PIECE_SIZE : 100);

	if (at + size >= whole.size)
		return;
	if (one_in(2)) {
		memset(whole.data + at, 0, size);
	} else {
		memmove(whole.data + at, whole.data + at + size, whole.size - at - size);
		whole.size -= size;
	}
}

static enum tfev_status see_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct stretches *seen = context;
	struct stretch next = {tfev_point_offset(point), tfev_point_offset(point) + point->item->record.size,
	                       TFEV_OK};

	if (seen->count && TFEV_LAST(*seen).status == TFEV_OK && TFEV_LAST(*seen).end == next.begin)
		next.begin = seen->items[--seen->count].begin;
	return TFEV_APPEND(*seen, next, err);
}

static enum tfev_status see_damage(void *context, const struct tfev_run *run, const struct tfev_file *file,
                                   const struct tfev_damage *damage, struct tfev_error *err)
{
	struct stretches *seen = context;
	struct stretch next = {damage->begin, damage->end, damage->unfinished ? TFEV_TRUNCATED : TFEV_CORRUPT};

	return TFEV_APPEND(*seen, next, err);
}

static void assert_scan_finds(const char *path, size_t threads, const struct stretches *wanted)
{
	static const struct tfev_visitor visitor = {.point = see_point, .damage = see_damage};
	struct stretches seen = {0};
	struct tfev_query query = {.logs = {&path, 1, 1}};
	struct tfev_env env = {.threads = threads};
	struct tfev_scan scan = {
		.query = &query, .kinds = TFEV_ALL_KINDS, .visitor = &visitor, .context = &seen, .env = &env};

	assert_ok(tfev_scan(&scan, &failure));
	assert_int_equal(seen.count, wanted->count);
	for (size_t i = 0; i < seen.count; i++) {
		assert_int_equal(seen.items[i].begin, wanted->items[i].begin);
		assert_int_equal(seen.items[i].end, wanted->items[i].end);
		assert_int_equal(seen.items[i].status, wanted->items[i].status);
	}
	free(seen.items);
}

TEST(pieces_give_what_the_plain_reader_gives)
{
	struct stretches wanted = {0};
	struct tfev_stream stream;

	for (int round = 0; round < 60; round++) {
		make_log();
		for (size_t left = random_below(4); left > 0; left--)
			damage_log();
		whole.size -= one_in(2) ? random_below(100) : 0;

		const char *path = scratch_file("tfevents", tfev_buf_str(&whole));

		assert_ok(tfev_stream_open(&stream, path, &failure));
		assert_no_fault(reader_fault(&stream, 64 * TFEV_KIB, tfev_buf_str(&whole), &wanted),
		                TFEV_STR("a log"));
		tfev_stream_close(&stream);
		assert_scan_finds(path, 1 + random_below(2), &wanted);
	}
	free(wanted.items);
}

RUN_TESTS(CASE(pieces_give_what_the_plain_reader_gives))
