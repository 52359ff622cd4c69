#include "judge/numerics.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/file.h"
#include "tensor/checkpoint.h"
#include "tensor/measure_all.h"

struct checker {
	struct tfev_verdict *verdict;
	struct tfev_subarrays subarrays; /* Also those that cannot be read. */
};

enum tfev_status tfev_judge_numerics(void *context, const struct tfev_subarray *subarray,
                                     const struct tfev_moments *stats, struct tfev_error *err)
{
	uint64_t nonfinite = tfev_moments_nonfinite(stats);
	struct tfev_view row_major = tfev_view_of(&subarray->view.shape, false);
	struct tfev_shape index = tfev_view_index(&row_major, stats->first_nonfinite);
	struct tfev_finding finding = {.run = tfev_str(subarray->member->archive->name),
	                               .rule = TFEV_STR("finite"),
	                               .tag = subarray->name,
	                               .value = tfev_unsigned(nonfinite),
	                               .limit = tfev_integer(0)};

	if (nonfinite == 0 || (subarray->member->may_be_infinite && stats->nans == 0))
		return tfev_verdict_pass(context, finding, err);
	return tfev_verdict_fail(
		context, finding, err,
		"%" PRIu64 " NaN and %" PRIu64 " infinite of %" PRIu64 " values, the first at index %s", stats->nans,
		nonfinite - stats->nans, stats->count + nonfinite, tfev_show_shape(&index).text);
}

static struct tfev_measure_request request_at(void *context, size_t index)
{
	const struct tfev_subarray *subarray = &((const struct checker *)context)->subarrays.items[index];

	return (struct tfev_measure_request){.subarray = subarray->member->npy.holds ? NULL : subarray};
}

static enum tfev_status judge_subarray(void *context, size_t index, const struct tfev_measures *measures,
                                       struct tfev_error *err)
{
	const struct checker *checker = context;
	const struct tfev_subarray *subarray = &checker->subarrays.items[index];
	const struct tfev_member *member = subarray->member;
	struct tfev_finding finding = {
		.run = tfev_str(member->archive->name), .rule = TFEV_STR("finite"), .tag = subarray->name};

	if (!member->npy.holds)
		return tfev_judge_numerics(checker->verdict, subarray, &measures->stats, err);
	return tfev_verdict_fail(checker->verdict, finding, err,
	                         "cannot be checked, since it holds %s; --exclude leaves it out",
	                         member->npy.holds);
}

/* A gate must not pass an array that it could not read, unless that cannot hold a NaN. */
static enum tfev_status consider(struct checker *checker, const struct tfev_member *member,
                                 struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_subarray subarray = tfev_subarray_of(member);
	const char *file = member->archive->name;

	subarray.name = member->key.size ? member->key : tfev_path_stem(tfev_str(file));
	if (member->npy.may_hide_nan)
		return TFEV_APPEND(checker->subarrays, subarray, err);
	if (member->npy.is_void)
		tfev_note(env,
		          "%s: \"%.*s\" has two bytes of no stated type for each element, and is read as bfloat16",
		          file, TFEV_FMT(subarray.name));
	if (member->npy.holds)
		tfev_note(env, "%s: skipped \"%.*s\": it holds %s", file, TFEV_FMT(subarray.name), member->npy.holds);
	if (member->npy.holds || member->is_setting || tfev_view_count(&subarray.view) == 0)
		return TFEV_OK;
	return TFEV_APPEND(checker->subarrays, subarray, err);
}

static enum tfev_status check_archive(struct checker *checker, const struct tfev_archive *archive,
                                      const struct tfev_query *query, struct tfev_env *env,
                                      struct tfev_error *err)
{
	for (size_t i = 0; i < archive->members.count; i++) {
		const struct tfev_member *member = &archive->members.items[i];

		if (!archive->has_names || tfev_query_has_tag(query, tfev_key_name(member->key), TFEV_TENSOR))
			TFEV_TRY(consider(checker, member, env, err));
	}
	if (checker->subarrays.count == 0)
		return tfev_verdict_fail(
			checker->verdict,
			(struct tfev_finding){.run = tfev_str(archive->name), .rule = TFEV_STR("finite")}, err,
			"there is no array of numbers to check");

	struct tfev_measure_plan plan = {.context = checker,
	                                 .count = checker->subarrays.count,
	                                 .request = request_at,
	                                 .receive = judge_subarray,
	                                 .finds_nonfinite = true};

	return tfev_measure_all(&plan, env, err);
}

/* The files of a folder that are named as checkpoints, and that a check does not read. */
struct unchecked {
	const struct tfev_archive *checked; /* NULL if the folder is a log. */
	size_t count;
	char first[PATH_MAX]; /* The name that sorts first. */
};

static bool has_base_name(const char *path, const char *name)
{
	return path && tfev_str_is(tfev_path_base(tfev_str(path)), name);
}

static bool reads_file(const struct tfev_archive *archive, const char *name)
{
	for (size_t i = 0; i < archive->members.count; i++)
		if (has_base_name(archive->members.items[i].shard, name))
			return true;
	return tfev_str_is(tfev_path_base(tfev_buf_str(&archive->path_in_folder)), name);
}

static enum tfev_status count_if_unchecked(const void *context, int directory, const char *name,
                                           struct tfev_error *err)
{
	struct unchecked *unchecked = *(struct unchecked *const *)context;

	if (name[0] == '.' || !tfev_has_checkpoint_name(tfev_str(name)) ||
	    (unchecked->checked && reads_file(unchecked->checked, name)))
		return TFEV_OK;
	if (unchecked->count++ > 0 && strcmp(name, unchecked->first) > 0)
		return TFEV_OK;
	return tfev_path_format(unchecked->first, err, "%s", name);
}

enum tfev_status tfev_note_unchecked_checkpoints(const char *path, const struct tfev_archive *checked,
                                                 struct tfev_env *env, struct tfev_error *err)
{
	struct unchecked unchecked = {.checked = checked};
	struct unchecked *context = &unchecked;

	/* Whoever reads the folder says why it cannot be listed. */
	if (!tfev_is_folder(path) || access(path, R_OK) != 0)
		return TFEV_OK;
	TFEV_TRY(tfev_each_entry(path, count_if_unchecked, &context, err));
	if (unchecked.count == 1)
		tfev_note(env, "%s: %s is not checked; name that file to check it", path, unchecked.first);
	else if (unchecked.count)
		tfev_note(env, "%s: %s and %zu more like it are not checked; name those files to check them", path,
		          unchecked.first, unchecked.count - 1);
	return TFEV_OK;
}

enum tfev_status tfev_check_array_file(const char *path, const struct tfev_query *query,
                                       struct tfev_verdict *verdict, struct tfev_env *env,
                                       struct tfev_error *err)
{
	struct checker checker = {.verdict = verdict};
	struct tfev_archive archive = {0};
	enum tfev_status status = tfev_array_file_open(&archive, path, env, err);

	if (status == TFEV_OK)
		status = tfev_note_unchecked_checkpoints(path, &archive, env, err);
	if (status == TFEV_OK)
		status = check_archive(&checker, &archive, query, env, err);
	free(checker.subarrays.items);
	tfev_archive_close(&archive);
	return status;
}
