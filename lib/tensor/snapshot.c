#include "tensor/snapshot.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/match.h"
#include "base/parse.h"
#include "table/names.h"
#include "tensor/from_text.h"
#include "tensor/groups.h"

struct input {
	const char *path;
	size_t position;
	struct tfev_optional_integer step;
	struct tfev_str name; /* The file's stem, less the number if that is the step. */
	bool step_is_from_name;
};

static enum tfev_status open_archive(struct tfev_archive *archive, const struct tfev_series_reader *reader,
                                     const char *path, struct tfev_error *err)
{
	const struct tfev_selector *selector = &reader->selector;
	struct tfev_source source;
	bool is_binary = false;
	enum tfev_status status = tfev_source_open(&source, path, err);

	if (status == TFEV_OK)
		status = tfev_source_holds_arrays(&source, &is_binary, err);
	if (status == TFEV_OK)
		status = is_binary ? tfev_archive_open(archive, &source, err)
		                   : tfev_archive_from_text(archive, &source, &selector->options->table,
		                                            reader->as_pictures, selector->env, err);
	tfev_source_close(&source);
	return status;
}

static uint64_t count_of(const struct tfev_member *member)
{
	struct tfev_view view = tfev_view_of(&member->npy.shape, false);

	return tfev_view_count(&view);
}

/* The member that --step-col names, or else the best-named one that has a single element; or NULL. */
static const struct tfev_member *find_step_member(const struct tfev_archive *archive, const char *named)
{
	const struct tfev_member *best = NULL;
	int best_rank = TFEV_NO_RANK;

	for (size_t i = 0; i < archive->members.count; i++) {
		const struct tfev_member *member = &archive->members.items[i];
		struct tfev_str name = tfev_key_name(member->key);
		int rank =
			tfev_str_has(name, '/') || count_of(member) != 1 || named ? TFEV_NO_RANK : tfev_step_rank(name);

		if (named && (tfev_str_is(name, named) || tfev_str_is(member->key, named)))
			rank = 0;
		if (rank < best_rank && !member->npy.holds) {
			best = member;
			best_rank = rank;
		}
	}
	return best;
}

/* Reads the steps, into memory that the caller frees. Clears *member if it is none after all. */
static enum tfev_status read_step_member(const struct tfev_archive *archive, const char *named,
                                         const struct tfev_member **member, int64_t **steps,
                                         struct tfev_error *err)
{
	bool is_required =
		named && strcmp(named, "none") != 0 && !(archive->members.count && archive->members.items->steps);

	*steps = NULL;
	*member = find_step_member(archive, named);
	if (!*member)
		return is_required ? tfev_fail(err, TFEV_INVALID, "%s: --step-col: there is no array \"%s\"",
		                               archive->name, named)
		                   : TFEV_OK;

	enum tfev_status status = tfev_member_steps(*member, steps, err);

	if (status == TFEV_END && named)
		return tfev_member_locate(*member, tfev_fail(err, TFEV_INVALID, "steps must be whole numbers"), err);
	*member = status == TFEV_OK ? *member : NULL;
	return tfev_end_is_ok(status);
}

static enum tfev_status refuse_no_subject(const struct tfev_archive *archive, const struct tfev_words *keys,
                                          struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = tfev_str(keys->count ? keys->items[0] : "")};

	for (size_t i = 0; i < archive->members.count && keys->count; i++)
		tfev_nearest_offer(&nearest, archive->members.items[i].key);
	return tfev_fail(err, TFEV_INVALID, "%s: there is no array of numbers%s%s", archive->name,
	                 keys->count ? " that --key selects" : "", nearest.hint);
}

static enum tfev_status select_members(struct tfev_snapshot *snapshot, const struct tfev_selector *selector,
                                       const struct tfev_member *steps, struct tfev_error *err)
{
	const struct tfev_table_options *options = &selector->options->table;
	struct tfev_archive *archive = &snapshot->archive;
	size_t count = 0;

	for (size_t i = 0; i < archive->members.count; i++) {
		const struct tfev_member *member = &archive->members.items[i];

		if (member == steps ||
		    !tfev_member_is_usable(member, options, selector->options->dtype, selector->env))
			continue;
		if (options->name && count)
			return tfev_fail(
				err, TFEV_USAGE,
				"%s: --name is for one array, but there are more; pick one with --key, or use --prefix",
				archive->name);
		count++;
		TFEV_TRY(tfev_select(selector, member,
		                     member->key.size && !options->name ? tfev_key_name(member->key) : snapshot->name,
		                     &snapshot->subjects, &archive->arena, err));
	}
	return count || archive->picture.size ? TFEV_OK : refuse_no_subject(archive, &options->keys, err);
}

static enum tfev_status open_named(struct tfev_snapshot *snapshot, const struct tfev_series_reader *reader,
                                   const char *path, struct tfev_str name, struct tfev_error *err)
{
	const struct tfev_table_options *options = &reader->selector.options->table;
	const struct tfev_member *member;

	*snapshot = (struct tfev_snapshot){.name = options->name ? tfev_str(options->name) : name};
	TFEV_TRY(open_archive(&snapshot->archive, reader, path, err));
	TFEV_TRY(read_step_member(&snapshot->archive, options->step_column, &member, &snapshot->steps, err));
	snapshot->step_count = member ? (size_t)count_of(member) : 0;
	if (snapshot->step_count == 1 && !reader->step_is_given)
		snapshot->step = (struct tfev_optional_integer){true, snapshot->steps[0]};
	return select_members(snapshot, &reader->selector, member, err);
}

static struct tfev_str stem_of(const char *path)
{
	return strcmp(path, "-") == 0 ? TFEV_STR("stdin") : tfev_path_stem(tfev_str(path));
}

enum tfev_status tfev_snapshot_open(struct tfev_snapshot *snapshot, const struct tfev_series_reader *reader,
                                    const char *path, struct tfev_error *err)
{
	return open_named(snapshot, reader, path, stem_of(path), err);
}

void tfev_snapshot_close(struct tfev_snapshot *snapshot)
{
	tfev_archive_close(&snapshot->archive);
	free(snapshot->subjects.items);
	free(snapshot->steps);
	*snapshot = (struct tfev_snapshot){0};
}

/* The last number in a name. In a lone file it must end the name and stand apart, unlike that of resnet50. */
static void read_step_from_name(struct input *input, bool is_alone)
{
	struct tfev_str stem = input->name;
	size_t end = stem.size;

	while (end > 0 && !tfev_is_digit(stem.data[end - 1]))
		end--;

	struct tfev_str before = tfev_str_head(stem, end);

	while (before.size && tfev_is_digit(before.data[before.size - 1]))
		before.size--;

	bool stands_apart = before.size == 0 || tfev_str_has(TFEV_STR("-_= "), before.data[before.size - 1]) ||
	                    tfev_str_ends(before, "step") || tfev_str_ends(before, "epoch") ||
	                    tfev_str_ends(before, "iter");

	if ((is_alone && (end < stem.size || !stands_apart)) ||
	    !tfev_parse_integer(tfev_str_between(before.data + before.size, stem.data + end), &input->step.value))
		return;
	input->step.given = input->step_is_from_name = true;
	while (before.size && tfev_str_has(TFEV_STR("-_=. "), before.data[before.size - 1]))
		before.size--;
	input->name = before.size ? before : TFEV_STR("array");
}

/* Looks into an npz file for its step, if the file can be opened a second time. */
static enum tfev_status read_step_from_array(struct input *input, const char *named, struct tfev_error *err)
{
	struct tfev_archive archive = {0};
	struct tfev_source source = {0};
	const struct tfev_member *member = NULL;
	int64_t *steps = NULL;
	struct stat info;
	bool is_binary = false;

	if (strcmp(input->path, "-") == 0 || stat(input->path, &info) != 0 || !S_ISREG(info.st_mode))
		return TFEV_OK;

	enum tfev_status status = tfev_source_open(&source, input->path, err);

	if (status == TFEV_OK)
		status = tfev_source_holds_arrays(&source, &is_binary, err);
	if (status == TFEV_OK && is_binary)
		status = tfev_archive_open(&archive, &source, err);
	if (status == TFEV_OK && is_binary)
		status = read_step_member(&archive, named, &member, &steps, err);
	if (status == TFEV_OK && member && count_of(member) == 1) {
		input->step = (struct tfev_optional_integer){true, steps[0]};
		input->step_is_from_name = false;
	}
	free(steps);
	tfev_archive_close(&archive);
	tfev_source_close(&source);
	return status;
}

static int compare_inputs(const void *left, const void *right)
{
	const struct input *a = left;
	const struct input *b = right;

	return a->step.value != b->step.value ? TFEV_ORDER(a->step.value, b->step.value)
	                                      : TFEV_ORDER(a->position, b->position);
}

static enum tfev_status order_inputs(const struct tfev_series_reader *reader, const struct tfev_words *paths,
                                     struct input *inputs, struct tfev_error *err)
{
	const struct tfev_table_options *options = &reader->selector.options->table;
	bool all_have_steps = true;

	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->items[i];

		inputs[i] = (struct input){.path = path, .position = i, .name = stem_of(path)};
		if (!options->step_column &&
		    (reader->numbers_any_file || options->name || tfev_str_ends(tfev_str(path), ".npz")))
			read_step_from_name(&inputs[i], paths->count == 1);
		if (paths->count > 1)
			TFEV_TRY(read_step_from_array(&inputs[i], options->step_column, err));
		all_have_steps &= inputs[i].step.given;
	}
	if (all_have_steps)
		tfev_sort(inputs, paths->count, sizeof *inputs, compare_inputs);
	for (size_t i = 0; i < paths->count && (!all_have_steps || (reader->step_is_given && paths->count == 1));
	     i++)
		inputs[i] = (struct input){.path = inputs[i].path, .name = stem_of(inputs[i].path)};
	return TFEV_OK;
}

static enum tfev_status visit(const struct tfev_series_reader *reader, const struct input *input,
                              bool is_first, tfev_snapshot_fn *each, void *context, struct tfev_error *err)
{
	struct tfev_snapshot snapshot;
	enum tfev_status status = open_named(&snapshot, reader, input->path, input->name, err);

	if (status == TFEV_OK && !snapshot.step.given && input->step_is_from_name && !reader->step_is_given) {
		snapshot.step = input->step;
		if (is_first)
			tfev_note(reader->selector.env, "%s: step %" PRId64 ", from the file's name", input->path,
			          input->step.value);
	}
	if (status == TFEV_OK)
		status = tfev_snapshot_is_grouped(&snapshot) ? tfev_groups_each(&snapshot, each, context, err)
		                                             : each(context, &snapshot, err);
	tfev_snapshot_close(&snapshot);
	return status;
}

enum tfev_status tfev_snapshots_each(const struct tfev_series_reader *reader, const struct tfev_words *paths,
                                     tfev_snapshot_fn *each, void *context, struct tfev_error *err)
{
	struct input *inputs = tfev_calloc(paths->count, sizeof *inputs);
	enum tfev_status status = inputs ? order_inputs(reader, paths, inputs, err) : tfev_no_memory(err);

	for (size_t i = 0; status == TFEV_OK && i < paths->count; i++)
		status = visit(reader, &inputs[i], i == 0, each, context, err);
	free(inputs);
	return status;
}
