/* A whole file of arrays in any format, as `tfev summarize` and `tfev image` read it, down to every element.
 */
#include "source/snapshot.h"
#include "support/fuzz.h"
#include "tensor/measure.h"

static enum tfev_status measure_all(void *context, const struct tfev_snapshot *snapshot,
                                    struct tfev_error *err)
{
	const struct tfev_bucket_rule buckets = {.equal = 3};
	struct tfev_measures measures = {0};
	enum tfev_status status = TFEV_OK;

	touch(snapshot->archive.media);
	for (size_t i = 0; i < snapshot->subarrays.count && status == TFEV_OK; i++) {
		const struct tfev_subarray *subarray = &snapshot->subarrays.items[i];
		uint64_t count = tfev_view_count(subarray->view);

		touch(subarray->name);
		if (count == 0)
			continue;
		status = tfev_measure(subarray, TFEV_STAT(HISTOGRAM), &buckets, i % 2, &measures, err);
		REQUIRE(status != TFEV_OK || measures.stats.count + tfev_moments_nonfinite(&measures.stats) == count);
	}
	tfev_measures_free(&measures);
	return status;
}

void fuzz(struct tfev_str input)
{
	struct tfev_array_options options = {.table.step_column = input.size % 3 ? NULL : "step", .dtype = 1};
	struct tfev_snapshot_reader reader = {.as_pictures = input.size % 2};
	const char *path = as_file(input);
	struct tfev_words paths = {&path, 1, 1};
	struct tfev_env env = {0};
	struct tfev_error err;

	REQUIRE(tfev_selector_start(&reader.selector, &options, &env, &err) == TFEV_OK);
	(void)accepted(tfev_snapshots_each(&reader, &paths, measure_all, NULL, &err), &err);
}
