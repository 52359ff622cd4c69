/* cmocka, and what all the library's tests share. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "oracle.h"
#include "random.h"

#define TEST(name) static void name(void **state)

/* Defines main. Each argument is a CASE. */
#define CASE(name) cmocka_unit_test_setup(name, start_afresh)
#define RUN_TESTS(...)                                         \
	int main(void)                                             \
	{                                                          \
		const struct CMUnitTest tests[] = {__VA_ARGS__};       \
		return cmocka_run_group_tests(tests, NULL, NULL) != 0; \
	}

/* A loop over the indices of a table. */
#define EACH(index, table) for (size_t index = 0; (index) < TFEV_COUNT(table); (index)++)

/* A str for a literal that may hold NUL, fit for a static table. */
#define BYTES(literal)               \
	{                                \
		literal, sizeof(literal) - 1 \
	}

/* For the `err` of every call. */
extern struct tfev_error failure;

/* For functions that add to a buffer. assert_built checks it and empties it. */
extern struct tfev_buf built;

#define assert_ok(call) check_status(call, TFEV_OK, "", __FILE__, __LINE__)
#define assert_fails(call, status, part_of_message) \
	check_status(call, status, part_of_message, __FILE__, __LINE__)
#define assert_bytes(found, wanted) check_bytes(found, wanted, __FILE__, __LINE__)
#define assert_text(found, wanted) assert_bytes(found, tfev_str(wanted))
#define assert_built(wanted) assert_text(take_built(), wanted)
#define assert_near(found, wanted, tolerance) check_near(found, wanted, tolerance, __FILE__, __LINE__)
#define assert_exactly(found, wanted) assert_near(found, wanted, 0)

/* For the result of an oracle. The input is shown if there is a fault. */
#define assert_no_fault(fault, input) check_fault(fault, input, __FILE__, __LINE__)

/* Names the row of a table that a condition fails for. */
#define assert_for(input, condition) assert_no_fault((condition) ? NULL : #condition, tfev_str(input))

void check_status(enum tfev_status found, enum tfev_status wanted, const char *part, const char *file,
                  int line);
void check_bytes(struct tfev_str found, struct tfev_str wanted, const char *file, int line);
void check_near(double found, double wanted, double tolerance, const char *file, int line);
void check_fault(const char *fault, struct tfev_str input, const char *file, int line);

/* Keeps what one test left behind from deciding the next. */
int start_afresh(void **state);

/* Valid until something is added to `built`. */
struct tfev_str take_built(void);

/* A path in a directory that is removed at exit. Valid for the next seven calls. */
const char *scratch_path(const char *name);

/* Replaces the content of such a file, and returns its path. */
const char *scratch_file(const char *name, struct tfev_str content);

/* Opens a file with this content. With `as_pipe`, the source does not know its size and cannot seek. */
void open_bytes(struct tfev_stream *source, struct tfev_str content, bool as_pipe);

/* Adds one gzip member or one raw stream, made by zlib. */
void add_compressed(struct tfev_buf *out, struct tfev_str content, enum tfev_compression compression);

#endif
