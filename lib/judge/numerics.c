#include "judge/numerics.h"

#include <inttypes.h>

#include "base/file.h"
#include "source/checkpoint_folder.h"
#include "tensor/measure_all.h"

struct checker {
	struct tfev_verdict *verdict;
	const struct tfev_query *query;
	struct tfev_env *env;
	struct tfev_folder_files files;  /* Empty unless a folder is checked. */
	struct tfev_subarrays subarrays; /* Of the current file; also those that cannot be read. */
	size_t judged;
};

enum tfev_status tfev_judge_numerics(void *context, const struct tfev_subarray *subarray,
                                     const struct tfev_moments *stats, struct tfev_error *err)
{
	uint64_t nonfinite = tfev_moments_nonfinite(stats);
	struct tfev_view row_major = tfev_view_of(&subarray->view->shape, false);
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

	return (struct tfev_measure_request){.subarray = subarray->member->type.holds ? NULL : subarray};
}

static enum tfev_status judge_subarray(void *context, size_t index, const struct tfev_measures *measures,
                                       struct tfev_error *err)
{
	const struct checker *checker = context;
	const struct tfev_subarray *subarray = &checker->subarrays.items[index];
	const struct tfev_member *member = subarray->member;
	struct tfev_finding finding = {
		.run = tfev_str(member->archive->name), .rule = TFEV_STR("finite"), .tag = subarray->name};

	if (!member->type.holds)
		return tfev_judge_numerics(checker->verdict, subarray, &measures->stats, err);
	return tfev_verdict_fail(checker->verdict, finding, err,
	                         "cannot be checked, since it holds %s; --exclude leaves it out",
	                         member->type.holds);
}

/* A gate must not pass an array that it could not read, unless that cannot hold a NaN. */
static enum tfev_status consider(struct checker *checker, const struct tfev_member *member,
                                 struct tfev_error *err)
{
	struct tfev_env *env = checker->env;
	struct tfev_subarray subarray = tfev_subarray_of(member);
	const char *file = member->archive->name;

	subarray.name = member->key.size ? member->key : tfev_path_stem(tfev_str(file));
	if (member->type.may_hide_nan)
		return TFEV_APPEND(checker->subarrays, subarray, err);
	if (member->type.is_void)
		tfev_note(env,
		          "%s: \"%.*s\" has two bytes of no stated type for each element, and is read as bfloat16",
		          file, TFEV_FMT(subarray.name));
	if (member->type.holds)
		tfev_note(env, "%s: skipped \"%.*s\": it holds %s", file, TFEV_FMT(subarray.name),
		          member->type.holds);
	if (member->type.holds || member->role == TFEV_ROLE_SETTING || tfev_view_count(subarray.view) == 0)
		return TFEV_OK;
	return TFEV_APPEND(checker->subarrays, subarray, err);
}

static enum tfev_status check_archive(struct checker *checker, const struct tfev_archive *archive,
                                      struct tfev_error *err)
{
	checker->subarrays.count = 0;
	for (size_t i = 0; i < archive->members.count; i++) {
		const struct tfev_member *member = &archive->members.items[i];

		if (!archive->has_names ||
		    tfev_query_has_tag(checker->query, tfev_key_name(member->key), TFEV_TENSOR))
			TFEV_TRY(consider(checker, member, err));
	}
	checker->judged += checker->subarrays.count;
	tfev_folder_files_mark(&checker->files, archive);

	struct tfev_measure_plan plan = {.context = checker,
	                                 .count = checker->subarrays.count,
	                                 .request = request_at,
	                                 .receive = judge_subarray,
	                                 .finds_nonfinite = true};

	return tfev_measure_all(&plan, checker->env, err);
}

/* A further file of a folder that cannot be read fails the check, and the others are still checked. */
static enum tfev_status check_file(struct checker *checker, const char *path, bool is_further,
                                   struct tfev_error *err)
{
	struct tfev_archive archive = {0};
	enum tfev_status status = tfev_array_file_open(&archive, path, checker->env, err);

	if (status == TFEV_OK) {
		status = check_archive(checker, &archive, err);
	} else if (is_further && status == TFEV_INVALID) {
		struct tfev_error failure = *err;
		struct tfev_finding finding = {.run = tfev_str(path), .rule = TFEV_STR("unreadable")};

		status =
			tfev_verdict_fail(checker->verdict, finding, err, "%s; name the files to check, to leave it out",
		                      strcmp(failure.place, path) == 0 ? failure.cause : failure.message);
	}
	tfev_archive_close(&archive);
	return status;
}

static enum tfev_status check_path(struct checker *checker, const char *path, struct tfev_error *err)
{
	if (tfev_is_folder(path))
		TFEV_TRY(tfev_folder_files_list(&checker->files, path, err));
	TFEV_TRY(check_file(checker, path, false, err));
	for (const char *further; (further = tfev_folder_files_take(&checker->files));)
		TFEV_TRY(check_file(checker, further, true, err));
	if (checker->judged)
		return TFEV_OK;
	return tfev_verdict_fail(checker->verdict,
	                         (struct tfev_finding){.run = tfev_str(path), .rule = TFEV_STR("finite")}, err,
	                         "there is no array of numbers to check");
}

enum tfev_status tfev_check_array_file(const char *path, const struct tfev_query *query,
                                       struct tfev_verdict *verdict, struct tfev_env *env,
                                       struct tfev_error *err)
{
	struct checker checker = {.verdict = verdict, .query = query, .env = env};
	enum tfev_status status = check_path(&checker, path, err);

	tfev_folder_files_free(&checker.files);
	free(checker.subarrays.items);
	return status;
}
