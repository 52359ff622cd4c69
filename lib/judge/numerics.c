#include "judge/numerics.h"

#include <inttypes.h>

#include "base/file.h"
#include "source/source.h"

static struct tfev_shape index_of(const struct tfev_shape *shape, uint64_t position)
{
	struct tfev_shape index = *shape;

	for (size_t axis = shape->rank; axis-- > 0; position /= shape->sizes[axis])
		index.sizes[axis] = position % shape->sizes[axis];
	return index;
}

enum tfev_status tfev_judge_numerics(void *context, const struct tfev_subarray *subarray,
                                     const struct tfev_moments *stats, struct tfev_error *err)
{
	uint64_t nonfinite = tfev_moments_nonfinite(stats);
	struct tfev_shape index = index_of(&subarray->view.shape, stats->first_nonfinite);
	struct tfev_finding finding = {.run = tfev_str(subarray->member->archive->name),
	                               .rule = TFEV_STR("finite"),
	                               .tag = subarray->name,
	                               .value = tfev_unsigned(nonfinite),
	                               .limit = tfev_integer(0)};

	if (nonfinite == 0)
		return tfev_verdict_pass(context, finding, err);
	return tfev_verdict_fail(
		context, finding, err,
		"%" PRIu64 " NaN and %" PRIu64 " infinite of %" PRIu64 " values, the first at index %s", stats->nans,
		nonfinite - stats->nans, stats->count + nonfinite, tfev_show_shape(&index).text);
}

bool tfev_is_array_file(const char *path)
{
	static const struct tfev_source_options usual = {0};
	struct tfev_source source = {0};
	struct tfev_error ignored; /* Whoever goes on to read the path will report the failure. */
	bool holds_arrays = tfev_is_regular_file(path) &&
	                    tfev_source_open(&source, path, &usual, NULL, &ignored) == TFEV_OK &&
	                    source.format->family == TFEV_FAMILY_ARRAYS;

	tfev_source_close(&source);
	return holds_arrays;
}

/* A gate must not pass an array that it could not read, unless that cannot hold a NaN. */
static enum tfev_status judge_member(const struct tfev_member *member, struct tfev_verdict *verdict,
                                     struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_subarray subarray = tfev_subarray_of(member);
	const char *file = member->archive->name;

	subarray.name = member->key.size ? member->key : tfev_path_stem(tfev_str(file));
	if (member->npy.may_hide_nan)
		return tfev_verdict_fail(
			verdict,
			(struct tfev_finding){.run = tfev_str(file), .rule = TFEV_STR("finite"), .tag = subarray.name},
			err, "cannot be checked, since it holds %s; --exclude leaves it out", member->npy.holds);
	if (member->npy.is_void)
		tfev_note(env,
		          "%s: \"%.*s\" has two bytes of no stated type for each element, and is read as bfloat16",
		          file, TFEV_FMT(subarray.name));
	if (member->npy.holds)
		tfev_note(env, "%s: skipped \"%.*s\": it holds %s", file, TFEV_FMT(subarray.name), member->npy.holds);
	if (member->npy.holds || tfev_view_count(&subarray.view) == 0)
		return TFEV_OK;

	struct tfev_measures measures = {0}; /* Owns nothing, as no statistic is asked for. */

	TFEV_TRY(tfev_measure(&subarray, 0, NULL, true, &measures, err));
	return tfev_judge_numerics(verdict, &subarray, &measures.stats, err);
}

enum tfev_status tfev_check_array_file(const char *path, const struct tfev_query *query,
                                       struct tfev_verdict *verdict, struct tfev_env *env,
                                       struct tfev_error *err)
{
	uint64_t before = verdict->passed + verdict->failed;
	struct tfev_archive archive = {0};
	struct tfev_stream stream;
	enum tfev_status status = tfev_stream_open(&stream, path, err);

	if (status == TFEV_OK)
		status = tfev_archive_open(&archive, &stream, err);
	for (size_t i = 0; status == TFEV_OK && i < archive.members.count; i++)
		if (!archive.is_npz ||
		    tfev_query_has_tag(query, tfev_key_name(archive.members.items[i].key), TFEV_TENSOR))
			status = judge_member(&archive.members.items[i], verdict, env, err);
	if (status == TFEV_OK && verdict->passed + verdict->failed == before)
		status = tfev_verdict_fail(verdict,
		                           (struct tfev_finding){.run = tfev_str(path), .rule = TFEV_STR("finite")},
		                           err, "there is no array of numbers to check");
	tfev_stream_close(&stream);
	tfev_archive_close(&archive);
	return status;
}
