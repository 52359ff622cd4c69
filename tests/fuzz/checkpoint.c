/* safetensors, the files of torch.save and an index of shards, down to every element. */
#include "support/fuzz.h"
#include "tensor/measure.h"

#define MOST_ELEMENTS 100000 /* An expanded tensor may claim far more than the file holds. */

/* What an archive accepts must lie within the file, so only a checksum or the inflating can fail. */
static void read_member(const struct tfev_member *member)
{
	struct tfev_subarray subarray = tfev_subarray_of(member);
	struct tfev_measures measures = {0};
	struct tfev_error err;

	touch(member->key);
	if (member->type.holds || member->role == TFEV_ROLE_SETTING)
		return;

	uint64_t count = tfev_view_count(subarray.view);

	if (count == 0 || count > MOST_ELEMENTS)
		return;
	if (accepted(tfev_measure(&subarray, 0, NULL, true, &measures, &err), &err))
		REQUIRE(measures.stats.count + tfev_moments_nonfinite(&measures.stats) == count);
	else
		REQUIRE(member->has_crc || member->stored.deflated);
	tfev_measures_free(&measures);
}

void fuzz(struct tfev_str input)
{
	struct tfev_archive archive = {0};
	struct tfev_stream file;
	struct tfev_error err;

	REQUIRE(tfev_stream_open(&file, as_file(input), &err) == TFEV_OK);
	file.name = "/dev/null/model.safetensors.index.json"; /* No shard can be found there. */

	enum tfev_status status = tfev_archive_open(&archive, &file, &err);

	if (status != TFEV_IO && accepted(status, &err))
		for (size_t i = 0; i < archive.members.count; i++)
			read_member(&archive.members.items[i]);
	tfev_archive_close(&archive);
}
