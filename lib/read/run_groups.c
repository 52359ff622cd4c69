#include "read/run_groups.h"

#include "base/match.h"
#include "base/regex.h"
#include "base/tally.h"
#include "read/inherit.h"

struct grouper {
	struct tfev_run_groups *groups;
	const struct tfev_query *query;
	struct tfev_regex regex;
	struct tfev_buf name;
	struct tfev_map members; /* From a group's address, a device and an inode to the name of a run. */
	struct tfev_tally left_out, repeated;
};

static enum tfev_status parse_keys(struct tfev_run_groups *groups, const struct tfev_words *lists,
                                   struct tfev_error *err)
{
	for (size_t i = 0; i < lists->count; i++) {
		for (struct tfev_str rest = tfev_str(lists->items[i]), key; tfev_str_split(&rest, ',', &key);) {
			key = tfev_str_trim(key);
			if (key.size == 0)
				return tfev_fail(err, TFEV_USAGE, "--by: the name of an hparam is empty");
			for (size_t j = 0; j < groups->keys.count; j++)
				if (tfev_str_equal(key, groups->keys.items[j]))
					return tfev_fail(err, TFEV_USAGE, "--by: \"%.*s\" is named twice", TFEV_FMT(key));
			TFEV_TRY(TFEV_APPEND(groups->keys, key, err));
		}
	}
	return TFEV_OK;
}

bool tfev_is_grouping_key(const struct tfev_query *query, struct tfev_str hparam)
{
	for (size_t i = 0; i < query->by.count; i++)
		for (struct tfev_str rest = tfev_str(query->by.items[i]), key; tfev_str_split(&rest, ',', &key);)
			if (tfev_str_equal(tfev_str_trim(key), hparam))
				return true;
	return false;
}

/* Some hparams exist only for some trials, as a momentum does for one optimizer. */
static void name_by_hparams(const struct tfev_run_groups *groups, const struct tfev_map *hparams,
                            struct tfev_buf *name)
{
	for (size_t i = 0; i < groups->keys.count; i++) {
		const struct tfev_hparam *value = tfev_map_find(hparams, groups->keys.items[i]);

		if (!value)
			continue;
		tfev_buf_text(name, name->size ? "," : "");
		tfev_buf_add(name, groups->keys.items[i]);
		tfev_buf_byte(name, '=');
		if (value->type == TFEV_HPARAM_NUMBER)
			tfev_buf_number(name, tfev_double(value->number));
		else if (value->type == TFEV_HPARAM_BOOL)
			tfev_buf_text(name, value->number != 0 ? "true" : "false");
		else
			tfev_buf_add(name, value->text);
	}
}

/* Leaves name->data NULL if the run fits no group. */
static enum tfev_status find_name(struct grouper *grouper, const struct tfev_run *run,
                                  const struct tfev_map **hparams, struct tfev_str *name,
                                  struct tfev_error *err)
{
	struct tfev_str found[TFEV_REGEX_GROUPS] = {TFEV_STR("")};

	if (grouper->groups->keys.count) {
		TFEV_TRY(tfev_find_hparams(run, hparams, err));
		grouper->name.size = 0;
		name_by_hparams(grouper->groups, *hparams, &grouper->name);
		*name = grouper->name.size ? tfev_buf_str(&grouper->name) : (struct tfev_str){0};
		return tfev_buf_status(&grouper->name, err);
	}
	if (grouper->query->group_by)
		TFEV_TRY(tfev_regex_search(&grouper->regex, run->name, found, err));
	*name = found[0].data && found[1].data ? found[1] : found[0];
	return TFEV_OK;
}

static enum tfev_status put_group(struct tfev_run_groups *groups, struct tfev_str name,
                                  const struct tfev_map *hparams, struct tfev_run_group **put,
                                  struct tfev_error *err)
{
	struct tfev_run_group *group = *put = tfev_map_put(&groups->by_name, name, sizeof *group);

	if (!group)
		return tfev_no_memory(err);
	if (group->name.data)
		return TFEV_OK;
	group->name = TFEV_LAST(groups->by_name).key;
	for (size_t i = 0; i < groups->keys.count; i++)
		TFEV_TRY(TFEV_APPEND(group->values, tfev_map_find(hparams, groups->keys.items[i]), err));
	return TFEV_APPEND(*groups, group, err);
}

/* A link such as "latest" gives a run a second name, under which it must not count again. */
static enum tfev_status join_group(struct grouper *grouper, struct tfev_run_group *group,
                                   const struct tfev_run *run, struct tfev_error *err)
{
	const uint64_t identity[] = {(uintptr_t)group, run->device, run->inode};
	const char **first_name = tfev_map_put(
		&grouper->members, (struct tfev_str){(const char *)identity, sizeof identity}, sizeof *first_name);

	if (!first_name)
		return tfev_no_memory(err);
	if (*first_name && run->inode) {
		tfev_tally_add(&grouper->repeated, "%s and %s are the same run, which counts once", *first_name,
		               run->name.data);
		return TFEV_OK;
	}
	*first_name = run->name.data;
	grouper->groups->of_run[run - grouper->groups->log->runs.items] = group;
	return TFEV_APPEND(group->runs, run, err);
}

static enum tfev_status place_run(struct grouper *grouper, const struct tfev_run *run, struct tfev_error *err)
{
	const struct tfev_map *hparams = NULL;
	struct tfev_run_group *group;
	struct tfev_str name;

	if (run->only_holds_trials)
		return TFEV_OK;
	TFEV_TRY(find_name(grouper, run, &hparams, &name, err));
	if (!name.data) {
		tfev_tally_add(&grouper->left_out, "run %s is left out, as %s", run->name.data,
		               hparams ? "it has no hparam that --by names" : "--group-by does not match it");
		return TFEV_OK;
	}
	TFEV_TRY(put_group(grouper->groups, name, hparams, &group, err));
	return join_group(grouper, group, run, err);
}

/* A key that no run has is mistyped, and the other keys alone would mix what it was meant to part. */
static enum tfev_status check_key(const struct tfev_run_groups *groups, size_t key, struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = groups->keys.items[key]};
	bool has_hparams = false;

	for (size_t i = 0; i < groups->count; i++)
		if (groups->items[i]->values.items[key])
			return TFEV_OK;
	for (size_t i = 0; i < groups->log->runs.count; i++) {
		const struct tfev_map *hparams;

		TFEV_TRY(tfev_find_hparams(&groups->log->runs.items[i], &hparams, err));
		has_hparams |= hparams->count > 0;
		for (size_t j = 0; j < hparams->count; j++)
			tfev_nearest_offer(&nearest, hparams->items[j].key);
	}
	tfev_error_set(err, "--by: no run has the hparam \"%.*s\"%s", TFEV_FMT(nearest.typed), nearest.hint);
	if (!has_hparams)
		tfev_error_hint(err, "the runs have no hparams at all, but --group-by goes by their names");
	else if (!nearest.hint[0])
		tfev_error_hint(err, "`tfev compare --all-hparams` shows those that they have");
	return TFEV_INVALID;
}

/* Numbers, then false and true, then text, then NaN, then what is missing. */
static int rank_of(const struct tfev_hparam *value)
{
	if (!value)
		return TFEV_HPARAM_TEXT + 2;
	return isnan(value->number) ? TFEV_HPARAM_TEXT + 1 : (int)value->type;
}

static int compare_values(const struct tfev_hparam *a, const struct tfev_hparam *b)
{
	if (rank_of(a) != rank_of(b) || !a || !b)
		return rank_of(a) - rank_of(b);
	return a->type == TFEV_HPARAM_TEXT ? tfev_str_compare(a->text, b->text)
	                                   : TFEV_ORDER(a->number, b->number);
}

static int compare_groups(const void *left, const void *right)
{
	const struct tfev_run_group *a = *(struct tfev_run_group *const *)left;
	const struct tfev_run_group *b = *(struct tfev_run_group *const *)right;
	int order = 0;

	for (size_t i = 0; order == 0 && i < a->values.count; i++)
		order = compare_values(a->values.items[i], b->values.items[i]);
	return order ? order : tfev_str_compare(a->name, b->name);
}

static enum tfev_status find_groups(struct grouper *grouper, struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_run_groups *groups = grouper->groups;
	const struct tfev_query *query = grouper->query;
	const struct tfev_log *log = groups->log;

	if (query->by.count && query->group_by)
		return tfev_fail(err, TFEV_USAGE, "give either --by or --group-by");
	TFEV_TRY(parse_keys(groups, &query->by, err));
	if (query->group_by)
		TFEV_TRY(tfev_regex_compile(&grouper->regex, tfev_str(query->group_by), err));

	for (size_t i = 0; i < log->runs.count; i++)
		TFEV_TRY(place_run(grouper, &log->runs.items[i], err));
	for (size_t i = 0; log->runs.count && i < groups->keys.count; i++)
		TFEV_TRY(check_key(groups, i, err));
	if (groups->count == 0 && grouper->left_out.count)
		return tfev_fail(err, TFEV_INVALID, "--group-by: \"%s\" matches the name of no run, such as \"%s\"",
		                 query->group_by, log->runs.items[0].name.data);
	tfev_tally_remark(&grouper->left_out, env, TFEV_WARNING, "run");
	tfev_tally_remark(&grouper->repeated, env, TFEV_NOTE, "run");

	tfev_sort(groups->items, groups->count, sizeof(struct tfev_run_group *), compare_groups);
	for (size_t i = 0; i < groups->count; i++)
		groups->items[i]->index = i;
	return TFEV_OK;
}

enum tfev_status tfev_run_groups_find(struct tfev_run_groups *groups, const struct tfev_log *log,
                                      const struct tfev_query *query, struct tfev_env *env,
                                      struct tfev_error *err)
{
	struct grouper grouper = {.groups = groups, .query = query};

	*groups = (struct tfev_run_groups){
		.log = log, .of_run = tfev_calloc(log->runs.count, sizeof(struct tfev_run_group *))};

	enum tfev_status status = groups->of_run ? find_groups(&grouper, env, err) : tfev_no_memory(err);

	tfev_regex_free(&grouper.regex);
	tfev_buf_free(&grouper.name);
	tfev_map_free(&grouper.members);
	return status;
}

void tfev_run_groups_free(struct tfev_run_groups *groups)
{
	for (size_t i = 0; i < groups->by_name.count; i++) {
		struct tfev_run_group *group = groups->by_name.items[i].value;

		free(group->values.items);
		free(group->runs.items);
	}
	free(groups->items);
	free(groups->keys.items);
	free(groups->of_run);
	tfev_map_free(&groups->by_name);
}
