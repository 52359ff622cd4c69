#include "console/number.h"

#include <stdio.h>

#include "support/check.h"

/* Every text of five pieces. */
TEST(the_short_way_agrees_with_the_full_one)
{
	static const char *const pieces[] = {"",  "0", "7", "1234567", ".", "e-08", "e-09", "e",
	                                     " ", ",", "/", "ms",      "m", "%",    ":"};
	size_t taken = 0;

	for (size_t choice = 0; choice < 15 * 15 * 15 * 15 * 15; choice++) {
		char text[64] = "";
		size_t size = 0;

		for (size_t rest = choice; rest; rest /= TFEV_COUNT(pieces))
			size +=
				(size_t)snprintf(text + size, sizeof text - size, "%s", pieces[rest % TFEV_COUNT(pieces)]);

		struct tfev_printed_number number;
		double value;
		const char *stop = tfev_scan_short_number(text, text + size, &value);

		if (!stop)
			continue;
		taken++;
		assert_for(text, tfev_scan_printed_number(text, text + size, TFEV_DECIMAL_UNKNOWN, &number) &&
		                     number.end == stop && !number.unit && number.value == value);
	}
	assert_true(taken > 10000);
}

RUN_TESTS(CASE(the_short_way_agrees_with_the_full_one))
