/* The saved index of a run, ".tfev-index". */
#include "write/run_index.h"
#include "record/frame.h"
#include "support/fuzz.h"

static void require_same_index(const struct tfev_run_index *a, const struct tfev_run_index *b)
{
	REQUIRE(a->can_append == b->can_append);
	REQUIRE(tfev_double_bits(a->foreign_change) == tfev_double_bits(b->foreign_change));
	REQUIRE(a->tags.count == b->tags.count);
	for (size_t i = 0; i < a->tags.count; i++) {
		const struct tfev_tag_history *history = a->tags.items[i].value;
		const struct tfev_tag_history *other = tfev_map_find(&b->tags, a->tags.items[i].key);

		REQUIRE(history->kind < TFEV_KIND_COUNT);
		REQUIRE(other && other->kind == history->kind);
		REQUIRE(memcmp(other, history, offsetof(struct tfev_tag_history, kind)) == 0);
	}
}

/* An index that was accepted reads back the same, but not for other event files or when it is cut short. */
static void save_and_restore(const struct tfev_run_index *index)
{
	struct tfev_buf saved = {0};
	struct tfev_run_index again = {0};

	tfev_run_index_encode(&saved, index);
	REQUIRE(tfev_run_index_decode(&again, tfev_buf_str(&saved), index->fingerprint));
	require_same_index(index, &again);
	tfev_run_index_free(&again);

	REQUIRE(!tfev_run_index_decode(&again, tfev_buf_str(&saved), index->fingerprint ^ 1));
	saved.size--;
	REQUIRE(!tfev_run_index_decode(&again, tfev_buf_str(&saved), index->fingerprint));
	tfev_run_index_free(&again);
	tfev_buf_free(&saved);
}

static void read_index(struct tfev_str bytes)
{
	struct tfev_run_index index = {0};

	if (tfev_run_index_decode(&index, bytes, index.fingerprint))
		save_and_restore(&index);
	tfev_run_index_free(&index);
}

/* Chance finds no checksum, so the input is also tried after a valid format number and fingerprint, in a
 * valid record. */
void fuzz(struct tfev_str input)
{
	struct tfev_buf empty_index = {0};
	struct tfev_buf record = {0};

	read_index(input);
	tfev_run_index_encode(&empty_index, &(struct tfev_run_index){0});

	size_t begin = tfev_frame_begin(&record);

	tfev_buf_add(&record,
	             tfev_str_head(tfev_frame_payload(tfev_buf_str(&empty_index)), 2 * sizeof(uint64_t)));
	tfev_buf_add(&record, input);
	tfev_frame_end(&record, begin);
	read_index(tfev_buf_str(&record));
	tfev_buf_free(&empty_index);
	tfev_buf_free(&record);
}
