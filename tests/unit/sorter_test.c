#include "base/sorter.h"

#include "support/check.h"

/* An entry's data is its serial number, repeated. */
struct order {
	size_t count;
	struct tfev_sort_key key;
	uint32_t serial;
};

static struct tfev_sort_key key_of(uint32_t serial)
{
	return (struct tfev_sort_key){.number = (int64_t)(serial * 7919U % 1000) - 500, .group = serial % 3};
}

static size_t repeats_of(uint32_t serial)
{
	return serial % 5000 ? 1 + serial % 4 : 20000;
}

static enum tfev_status check_entry(void *context, struct tfev_sort_key key, struct tfev_str data,
                                    struct tfev_error *err)
{
	struct order *before = context;
	uint32_t serial = tfev_load32(data.data);

	assert_int_equal(data.size, 4 * repeats_of(serial));
	assert_int_equal(tfev_load32(data.data + data.size - 4), serial);
	assert_true(key.group == key_of(serial).group && key.number == key_of(serial).number);
	if (before->count && key.group == before->key.group)
		assert_true(key.number == before->key.number ? serial > before->serial
		                                             : key.number > before->key.number);
	else
		assert_true(before->count == 0 || key.group > before->key.group);
	*before = (struct order){before->count + 1, key, serial};
	return TFEV_OK;
}

TEST(entries_come_sorted_and_ties_keep_their_order)
{
	static const uint32_t counts[] = {0, 1, 1000, 400000}; /* The last fills several sections. */

	EACH (i, counts) {
		struct tfev_sorter sorter = {0};
		struct order order = {0};

		for (uint32_t serial = 0; serial < counts[i]; serial++) {
			for (size_t left = repeats_of(serial); left > 0; left--)
				tfev_buf_little_endian(&built, serial, 4);
			assert_ok(tfev_sorter_add(&sorter, key_of(serial), take_built(), &failure));
		}
		assert_int_equal(sorter.sections.count > 1, counts[i] == 400000);
		assert_ok(tfev_sorter_drain(&sorter, check_entry, &order, &failure));
		assert_int_equal(order.count, counts[i]);
	}
}

RUN_TESTS(CASE(entries_come_sorted_and_ties_keep_their_order))
