/* Strings, buffers, arenas, maps and error messages. */
#include <errno.h>
#include <stdalign.h>

#include "base/map.h"
#include "support/check.h"

TEST(equality_sees_a_difference_at_any_place)
{
	char a[40] = {0};
	char b[40] = {0};

	for (size_t size = 0; size < sizeof a; size++) {
		for (size_t at = 0; at < sizeof b; at++) {
			b[at] = 1;
			assert_int_equal(tfev_str_equal((struct tfev_str){a, size}, (struct tfev_str){b, size}),
			                 at >= size);
			b[at] = 0;
		}
	}
}

TEST(order_is_bytewise)
{
	assert_true(tfev_str_compare(TFEV_STR("10"), TFEV_STR("9")) < 0);
	assert_true(tfev_str_compare(TFEV_STR("é"), TFEV_STR("z")) > 0);
	assert_true(tfev_str_compare(TFEV_STR("a"), TFEV_STR("a\0")) < 0);
	assert_true(tfev_str_compare((struct tfev_str){0}, TFEV_STR("")) == 0);
	assert_false(tfev_str_is_caseless(TFEV_STR("a\0"), "A"));
}

TEST(a_common_start_ends_at_a_difference_or_an_end)
{
	assert_int_equal(tfev_str_common_start(TFEV_STR("a\0bc"), TFEV_STR("a\0bd")).size, 3);
	assert_int_equal(tfev_str_common_start(TFEV_STR("ab"), TFEV_STR("abc")).size, 2);
	assert_int_equal(tfev_str_common_start(TFEV_STR("abc"), TFEV_STR("ab")).size, 2);
	assert_int_equal(tfev_str_common_start(TFEV_STR("a"), (struct tfev_str){0}).size, 0);
}

TEST(splitting_keeps_empty_fields)
{
	struct tfev_str rest = TFEV_STR(" a ,,b,");

	for (struct tfev_str field; tfev_str_split(&rest, ',', &field);)
		tfev_buf_printf(&built, "<%.*s>", TFEV_FMT(tfev_str_trim(field)));
	assert_built("<a><><b><>");
}

TEST(a_buffer_remembers_a_failure_and_passes_it_on)
{
	struct tfev_buf buf = {0};
	struct tfev_buf other = {0};

	tfev_buf_text(&buf, "abcdef");
	tfev_buf_consume(&buf, 2);
	tfev_buf_little_endian(&buf, 0x3231, 2);
	assert_string_equal(tfev_buf_cstr(&buf), "cdef12");
	assert_null(tfev_buf_room(&buf, SIZE_MAX - 2));
	assert_string_equal(tfev_buf_cstr(&buf), "");
	tfev_buf_join(&other, &buf);
	assert_fails(tfev_buf_status(&other, &failure), TFEV_NOMEM, "out of memory");
	tfev_buf_free(&buf);
	tfev_buf_free(&other);
}

TEST(arena_memory_is_zeroed_aligned_and_apart)
{
	struct tfev_arena arena = {0};

	for (int i = 0; i < 2000; i++) {
		size_t size = random_below(one_in(300) ? 600000 : 100);
		char *memory = tfev_arena_alloc(&arena, size, 1);

		assert_true(memory && (uintptr_t)memory % alignof(max_align_t) == 0);
		assert_false(tfev_str_has((struct tfev_str){memory, size}, 'x'));
		memset(memory, 'x', size);
	}
	assert_null(tfev_arena_alloc(&arena, SIZE_MAX / 2, 4));
	tfev_arena_free(&arena);
}

static struct tfev_str key_for(size_t number)
{
	tfev_buf_repeat(&built, '\0', number % 3);
	tfev_buf_printf(&built, "layer/%zu", number / 3);
	return take_built();
}

TEST(a_map_keeps_order_and_addresses_as_it_grows)
{
	static void *values[5000];
	struct tfev_map map = {0};

	EACH (i, values) {
		assert_null(tfev_map_find(&map, key_for(i)));
		values[i] = tfev_map_put(&map, key_for(i), sizeof(size_t));
		assert_non_null(values[i]);
	}
	EACH (i, values) {
		assert_ptr_equal(tfev_map_put(&map, key_for(i), sizeof(size_t)), values[i]);
		assert_bytes(map.items[i].key, key_for(i));
	}

	tfev_map_sort(&map);
	assert_int_equal(map.count, TFEV_COUNT(values));
	EACH (i, values) {
		assert_ptr_equal(tfev_map_find(&map, key_for(i)), values[i]);
		assert_true(i == 0 || tfev_str_compare(map.items[i - 1].key, map.items[i].key) < 0);
	}
	tfev_map_free(&map);
}

TEST(a_long_place_cannot_push_out_the_cause)
{
	errno = ENOENT;

	enum tfev_status status = tfev_fail_errno(&failure, "file");

	assert_fails(tfev_locate(&failure, status, "line %d", 7), TFEV_IO, "line 7: file: No such file");
	assert_fails(tfev_locate(&failure, status, "%5000s", "path"), TFEV_IO, ": line 7: file: No such file");
}

TEST(an_error_keeps_its_parts_apart)
{
	errno = ENOENT;
	assert_fails(tfev_fail_errno(&failure, "%s: cannot read", "a: b"), TFEV_IO, "a: b: cannot read: No such");
	assert_string_equal(failure.place, "a: b");
	assert_true(failure.code == TFEV_CODE_SYSTEM && failure.errno_value == ENOENT);

	enum tfev_status status =
		tfev_suggest_option(&failure, tfev_fail(&failure, TFEV_INVALID, "%d is odd", 3), "give --even");

	assert_fails(tfev_locate(&failure, status, "line %d", 7), TFEV_INVALID, "line 7: 3 is odd; give --even");
	assert_string_equal(failure.place, "line 7");
	assert_string_equal(failure.cause, "3 is odd");
	assert_string_equal(failure.hint, "give --even");
	assert_true(failure.code == TFEV_CODE_NEEDS_OPTION && failure.errno_value == 0);
}

RUN_TESTS(CASE(equality_sees_a_difference_at_any_place), CASE(order_is_bytewise),
          CASE(a_common_start_ends_at_a_difference_or_an_end), CASE(splitting_keeps_empty_fields),
          CASE(a_buffer_remembers_a_failure_and_passes_it_on), CASE(arena_memory_is_zeroed_aligned_and_apart),
          CASE(a_map_keeps_order_and_addresses_as_it_grows), CASE(a_long_place_cannot_push_out_the_cause),
          CASE(an_error_keeps_its_parts_apart))
