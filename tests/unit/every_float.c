/* Holds the text of every positive, finite float32 to strtod; number_test.c covers the sign and the rest.
 * "every_float N" checks only every Nth. */
#include <inttypes.h>
#include <stdio.h>

#include "base/pipeline.h"
#include "support/oracle.h"

#define INFINITY_BITS 0x7F800000
#define JOB_SIZE (1 << 20)

struct sweep {
	uint64_t stride, next;
};

static enum tfev_status take_range(void *shared, void *job, struct tfev_error *err)
{
	struct sweep *sweep = shared;

	*(uint64_t *)job = sweep->next;
	sweep->next += JOB_SIZE * sweep->stride;
	return *(uint64_t *)job < INFINITY_BITS ? TFEV_OK : TFEV_END;
}

static enum tfev_status check_range(void *shared, void *job, struct tfev_error *err)
{
	const struct sweep *sweep = shared;
	uint64_t bits = *(uint64_t *)job;

	for (size_t i = 0; i < JOB_SIZE && bits < INFINITY_BITS; i++, bits += sweep->stride) {
		struct tfev_number number = tfev_float(tfev_float_from_bits((uint32_t)bits));
		const char *fault = number_text_fault(number);

		if (fault)
			return tfev_fail(err, TFEV_INVALID, "0x%08" PRIX64 ", %s: %s", bits, tfev_show(number).text,
			                 fault);
	}
	return TFEV_OK;
}

int main(int argc, char **argv)
{
	struct sweep sweep = {.stride = argc > 1 ? TFEV_MAX(strtoul(argv[1], NULL, 10), 1) : 1};
	struct tfev_pipeline pipeline = {
		.stages = {{take_range, .ordered = true}, {check_range, .ordered = false}},
		.shared = &sweep,
		.threads = tfev_usable_cores(),
		.job_size = sizeof(uint64_t)};
	struct tfev_error err;

	if (tfev_pipeline_run(&pipeline, &err) != TFEV_OK) {
		(void)fprintf(stderr, "%s\n", err.message);
		return 1;
	}
	(void)printf("%" PRIu64 " floats have the shortest text that reads back\n",
	             (INFINITY_BITS - 1) / sweep.stride + 1);
	return 0;
}
