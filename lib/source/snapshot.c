#include "source/snapshot.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/match.h"
#include "format/media.h"
#include "source/array_file.h"
#include "source/groups.h"
#include "source/numbering.h"
#include "source/source.h"
#include "summary/hints.h"
#include "table/steps.h"
#include "tensor/checkpoint.h"
#include "tensor/from_text.h"

struct input {
	const char *path;
	size_t position;
	const struct tfev_numbered *name;
	struct tfev_optional_integer step; /* From its name or its step array, to put the files in order. */
	bool is_left_out;
};

static enum tfev_status load_media(struct tfev_archive *archive, struct tfev_source *source,
                                   struct tfev_error *err)
{
	struct tfev_buf bytes = {0};
	enum tfev_status status = tfev_stream_read_all(&source->text.stream, &bytes, err);

	archive->name = source->name;
	if (status == TFEV_OK)
		status = tfev_arena_take(&archive->arena, &bytes, &archive->media, err);
	tfev_buf_free(&bytes);
	if (status == TFEV_OK && !tfev_media_identify(archive->media).complete)
		return tfev_fail(err, TFEV_INVALID, "%s: byte %zu: the %s is cut short or damaged", archive->name,
		                 archive->media.size,
		                 source->format->family == TFEV_FAMILY_SOUND ? "sound" : "picture");
	return status;
}

static enum tfev_status load_archive(struct tfev_archive *archive, struct tfev_source *source,
                                     const struct tfev_snapshot_reader *reader, struct tfev_error *err)
{
	enum tfev_format_family family = source->format->family;

	if (family == TFEV_FAMILY_ARRAYS)
		return tfev_archive_open(archive, &source->text.stream, err);
	if (source->text.ended && source->text.buf.size == 0 && tfev_has_checkpoint_name(tfev_str(source->name)))
		return tfev_fail(err, TFEV_INVALID, "%s: the checkpoint is empty; it may still be being written",
		                 source->name);
	if (family == TFEV_FAMILY_TEXT)
		return tfev_archive_from_text(archive, &source->text, &source->options->table, reader->as_pictures,
		                              source->env, err);
	if ((family == TFEV_FAMILY_PICTURE && reader->as_pictures) ||
	    (family == TFEV_FAMILY_SOUND && reader->as_sounds))
		return load_media(archive, source, err);
	if (reader->as_sounds && !source->format->refusal)
		return tfev_fail(err, TFEV_INVALID, "%s: a sound file must be WAV; convert it first", source->name);
	return tfev_source_refuse(source, err);
}

static enum tfev_status open_archive(struct tfev_archive *archive, const struct tfev_snapshot_reader *reader,
                                     const char *path, bool any_format, struct tfev_error *err)
{
	struct tfev_source_options options = {.table = reader->selector.options->table};
	struct tfev_source source;

	if (tfev_is_folder(path))
		return tfev_array_file_open(archive, path, reader->selector.env, err);

	enum tfev_status status = tfev_source_open(&source, path, &options, reader->selector.env, err);

	if (status == TFEV_OK && (any_format || source.format->family == TFEV_FAMILY_ARRAYS))
		status = load_archive(archive, &source, reader, err);
	tfev_source_close(&source);
	return status;
}

/* Unless an option names it, a snapshot's step is a single number at the top of the file. */
static int rank_as_step(const struct tfev_member *member, const char *named, bool has_other_step)
{
	struct tfev_str name = tfev_key_name(member->key);

	if (member->type.holds || (member->role == TFEV_ROLE_ATTRIBUTE && !named))
		return TFEV_NO_RANK;
	if (named)
		return tfev_str_is(name, named) || tfev_str_is(member->key, named) ? 0 : TFEV_NO_RANK;
	if (tfev_str_has(name, '/') || tfev_view_count(member->view) != 1)
		return TFEV_NO_RANK;
	return tfev_rank_as_step(&(struct tfev_step_candidate){
		.name = name, .count = 1, .is_whole = true, .has_rival = has_other_step});
}

static const struct tfev_member *find_step_member(const struct tfev_archive *archive, const char *named,
                                                  bool has_other_step)
{
	const struct tfev_member *best = NULL;
	int best_rank = TFEV_NO_RANK;

	for (size_t i = 0; i < archive->members.count; i++) {
		int rank = rank_as_step(&archive->members.items[i], named, has_other_step);

		if (rank < best_rank) {
			best = &archive->members.items[i];
			best_rank = rank;
		}
	}
	return best;
}

static enum tfev_status read_steps(struct tfev_snapshot *snapshot, const struct tfev_snapshot_reader *reader,
                                   const struct input *input, struct tfev_error *err)
{
	const struct tfev_table_options *options = &reader->selector.options->table;
	const struct tfev_archive *archive = &snapshot->archive;
	const char *named = options->step_column;

	snapshot->step = input->name->step;
	if (archive->is_table || (named && !tfev_names_column(options->step_column)))
		return TFEV_OK;

	const struct tfev_member *member =
		find_step_member(archive, named, snapshot->step.given || reader->step_is_given);

	if (!member)
		return named ? tfev_fail(err, TFEV_INVALID, "%s: --step-col: there is no array \"%s\"", archive->name,
		                         named)
		             : TFEV_OK;

	enum tfev_status status = tfev_member_steps(member, &snapshot->steps, err);

	if (status == TFEV_END && named)
		return tfev_member_fail(member, err, "steps must be whole numbers");
	if (status != TFEV_OK)
		return tfev_end_is_ok(status);

	snapshot->step_member = member;
	snapshot->step_count = (size_t)tfev_view_count(member->view);
	if (snapshot->step_count == 1)
		snapshot->step = (struct tfev_optional_integer){true, snapshot->steps[0]};
	return TFEV_OK;
}

static enum tfev_status refuse_no_subarray(const struct tfev_archive *archive,
                                           const struct tfev_table_options *options, struct tfev_error *err)
{
	const char *noun = archive->is_table ? "column" : "array";

	if (options->keys.count == 0)
		return tfev_fail(err, TFEV_INVALID, "%s: there is no %s of numbers", archive->name, noun);

	struct tfev_nearest nearest = {.typed = tfev_str(options->keys.items[0])};

	for (size_t i = 0; i < archive->members.count; i++)
		tfev_nearest_offer(&nearest, archive->members.items[i].key);
	return tfev_fail(err, TFEV_INVALID, "%s: there is no %s of numbers that %s selects%s", archive->name,
	                 noun, tfev_key_option(options), nearest.hint);
}

static void show_members(const void *input, struct tfev_tag_hints *hints)
{
	const struct tfev_archive *archive = input;

	for (size_t i = 0; i < archive->members.count; i++) {
		tfev_tag_hints_see(hints, tfev_key_name(archive->members.items[i].key), TFEV_TENSOR, true);
		tfev_tag_hints_see(hints, archive->members.items[i].key, TFEV_TENSOR, true);
	}
}

static enum tfev_status select_members(struct tfev_snapshot *snapshot, const struct tfev_selector *selector,
                                       struct tfev_error *err)
{
	const struct tfev_table_options *options = &selector->options->table;
	struct tfev_archive *archive = &snapshot->archive;
	size_t count = 0;

	TFEV_TRY(TFEV_RESERVE(snapshot->subarrays, archive->members.count, err));
	for (size_t i = 0; i < archive->members.count; i++) {
		const struct tfev_member *member = &archive->members.items[i];

		if (member == snapshot->step_member ||
		    !tfev_member_is_usable(member, options, selector->options->dtype, selector->env))
			continue;
		if (options->name && count)
			return tfev_refuse_name(err, archive->name, "array");
		count++;
		TFEV_TRY(tfev_select(selector, member,
		                     member->key.size && !options->name ? tfev_key_name(member->key) : snapshot->name,
		                     &snapshot->subarrays, archive, err));
	}
	if (!count && !archive->media.size)
		return refuse_no_subarray(archive, options, err);
	return archive->has_names
	           ? tfev_warn_of_unmatched_keys(options, show_members, archive, selector->env, err)
	           : TFEV_OK;
}

static enum tfev_status name_snapshot(struct tfev_snapshot *snapshot, const char *given,
                                      const struct tfev_numbered *name, struct tfev_error *err)
{
	struct tfev_str before = name->before.size || name->after.size ? name->before : TFEV_STR("array");

	snapshot->name = tfev_str(given);
	return given ? TFEV_OK
	             : tfev_archive_join(&snapshot->archive, before, "", name->after, &snapshot->name, err);
}

static enum tfev_status open_input(struct tfev_snapshot *snapshot, const struct tfev_snapshot_reader *reader,
                                   const struct input *input, struct tfev_error *err)
{
	const struct tfev_table_options *options = &reader->selector.options->table;

	*snapshot = (struct tfev_snapshot){0};
	if (reader->step_is_given && tfev_names_column(options->step_column))
		return tfev_fail(err, TFEV_USAGE, "give only one of --step and --step-col");
	TFEV_TRY(open_archive(&snapshot->archive, reader, input->path, true, err));
	TFEV_TRY(name_snapshot(snapshot, options->name, input->name, err));
	TFEV_TRY(read_steps(snapshot, reader, input, err));
	snapshot->step.given &= !reader->step_is_given;
	return select_members(snapshot, &reader->selector, err);
}

static struct tfev_str stem_of(const char *path)
{
	return tfev_is_dash(path) ? TFEV_STR("stdin") : tfev_path_stem(tfev_str(path));
}

enum tfev_status tfev_snapshot_open(struct tfev_snapshot *snapshot, const struct tfev_snapshot_reader *reader,
                                    const char *path, const char *namesake, struct tfev_error *err)
{
	struct tfev_numbered name = {.stem = stem_of(namesake), .is_tag = true};

	tfev_number_names(&name, 1);
	name.step.given = false;
	return open_input(snapshot, reader, &(struct input){.path = path, .name = &name}, err);
}

void tfev_snapshot_close(struct tfev_snapshot *snapshot)
{
	tfev_archive_close(&snapshot->archive);
	free(snapshot->subarrays.items);
	free(snapshot->steps);
	*snapshot = (struct tfev_snapshot){0};
}

bool tfev_snapshot_is_grouped(const struct tfev_snapshot *snapshot)
{
	return snapshot->step_count > 1 ||
	       (snapshot->subarrays.count && snapshot->subarrays.items->member->steps);
}

static enum tfev_status read_names(const struct tfev_snapshot_reader *reader, const struct tfev_words *paths,
                                   struct tfev_numbered *names, struct tfev_error *err)
{
	const struct tfev_table_options *options = &reader->selector.options->table;
	bool has_numbers = !options->step_column && !(reader->step_is_given && paths->count == 1);

	for (size_t i = 0; i < paths->count; i++) {
		struct tfev_str path = tfev_str(paths->items[i]);
		bool is_folder = tfev_is_folder(paths->items[i]);
		bool has_keys = is_folder || tfev_str_ends(path, ".npz") || tfev_str_ends(path, ".zip") ||
		                tfev_has_checkpoint_name(path);
		struct tfev_str stem = is_folder ? TFEV_STR("") : stem_of(paths->items[i]);

		names[i] = (struct tfev_numbered){.stem = stem,
		                                  .is_tag = !options->name && !has_keys,
		                                  .folder = is_folder ? tfev_path_trim(path) : tfev_path_parent(path),
		                                  .before = stem};
		has_numbers &= reader->numbers_any_file || !names[i].is_tag;
	}
	if (!has_numbers || paths->count == 0)
		return TFEV_OK;
	tfev_number_names(names, paths->count);
	return tfev_number_folders(names, paths->count, err);
}

/* Looks into an npz file or a checkpoint for its step, if the file can be opened a second time. */
static enum tfev_status look_for_step(const struct tfev_snapshot_reader *reader, struct input *input,
                                      struct tfev_error *err)
{
	struct tfev_snapshot snapshot = {.step = input->name->step};
	enum tfev_status status = TFEV_OK;

	if (tfev_is_regular_file(input->path) || tfev_is_folder(input->path))
		status = open_archive(&snapshot.archive, reader, input->path, false, err);
	if (status == TFEV_OK && snapshot.archive.has_names)
		status = read_steps(&snapshot, reader, input, err);
	input->step = snapshot.step;
	tfev_snapshot_close(&snapshot);
	return status;
}

static int compare_inputs(const void *left, const void *right)
{
	const struct input *a = left;
	const struct input *b = right;

	return a->step.value != b->step.value ? TFEV_ORDER(a->step.value, b->step.value)
	                                      : TFEV_ORDER(a->position, b->position);
}

/* Trainers keep a second copy of their newest or best checkpoint under such a name. */
static bool is_named_as_copy(const struct input *input)
{
	static const char *const globs[] = {
		"last.*",       "last-v*",      "latest.*",          "best.*",
		"best_model.*", "model_best.*", "checkpoint_last.*", "checkpoint_best.*"};
	struct tfev_str name = tfev_path_base(tfev_str(input->path));

	for (size_t i = 0; i < TFEV_COUNT(globs); i++)
		if (tfev_glob_match(tfev_str(globs[i]), name))
			return tfev_has_checkpoint_name(name);
	return false;
}

static void leave_out_if_copy(struct input *copy, const struct input *inputs, size_t count,
                              struct tfev_env *env)
{
	if (!is_named_as_copy(copy))
		return;
	for (const struct input *other = inputs; other < inputs + count && !copy->is_left_out; other++) {
		copy->is_left_out = other != copy && !other->is_left_out && other->step.value == copy->step.value &&
		                    tfev_str_equal(other->name->folder, copy->name->folder);
		if (copy->is_left_out)
			tfev_note(env, "%s: left out, since %s has the same step", copy->path, other->path);
	}
}

static enum tfev_status order_inputs(const struct tfev_snapshot_reader *reader,
                                     const struct tfev_words *paths, struct tfev_numbered *names,
                                     struct input *inputs, size_t *count, struct tfev_error *err)
{
	bool all_have_steps = true;

	TFEV_TRY(read_names(reader, paths, names, err));
	for (size_t i = 0; i < paths->count; i++) {
		inputs[i] = (struct input){.path = paths->items[i], .position = i, .name = &names[i]};
		if (paths->count > 1)
			TFEV_TRY(look_for_step(reader, &inputs[i], err));
		all_have_steps &= inputs[i].step.given;
	}
	if (all_have_steps)
		tfev_sort(inputs, paths->count, sizeof *inputs, compare_inputs);
	for (size_t i = 0; i < paths->count && all_have_steps && reader->leaves_out_copies; i++)
		leave_out_if_copy(&inputs[i], inputs, paths->count, reader->selector.env);
	for (size_t i = 0; i < paths->count; i++)
		if (!inputs[i].is_left_out)
			inputs[(*count)++] = inputs[i];
	return TFEV_OK;
}

static void note_step(const struct tfev_snapshot *snapshot, const struct tfev_snapshot_reader *reader,
                      const struct input *input, size_t file_count)
{
	const char *file = snapshot->archive.name;
	struct tfev_env *env = reader->selector.env;

	if (reader->selector.options->table.step_column || reader->step_is_given)
		return;
	if (snapshot->step_member)
		tfev_note(env, "%s: step %" PRId64 ", from the %s \"%.*s\"", file, snapshot->step.value,
		          snapshot->step_member->role == TFEV_ROLE_SETTING ? "key" : "array",
		          TFEV_FMT(snapshot->step_member->key));
	else if (snapshot->step.given)
		tfev_note(env, "%s: step %" PRId64 ", from the %s's name", file, snapshot->step.value,
		          input->name->step_is_from_folder ? "folder" : "file");
	else if (file_count > 1 && snapshot->archive.has_names)
		tfev_note(env, "not every file has a step in its name, so they are counted in the order given");
}

enum tfev_status tfev_snapshots_each(const struct tfev_snapshot_reader *reader,
                                     const struct tfev_words *paths, tfev_snapshot_fn *each, void *context,
                                     struct tfev_error *err)
{
	struct tfev_numbered *names = tfev_calloc(paths->count, sizeof *names);
	struct input *inputs = tfev_calloc(paths->count, sizeof *inputs);
	size_t count = 0;
	enum tfev_status status =
		names && inputs ? order_inputs(reader, paths, names, inputs, &count, err) : tfev_no_memory(err);

	struct tfev_snapshot snapshots[2] = {0}; /* Used in turn, so that the previous one can stay open. */

	for (size_t i = 0; status == TFEV_OK && i < count; i++) {
		struct tfev_snapshot *snapshot = &snapshots[i % 2];
		struct tfev_snapshot *previous = &snapshots[1 - i % 2];

		status = open_input(snapshot, reader, &inputs[i], err);
		snapshot->previous = reader->keeps_previous && i > 0 ? previous : NULL;
		if (status == TFEV_OK && i == 0)
			note_step(snapshot, reader, &inputs[i], paths->count);
		if (status == TFEV_OK)
			status = tfev_snapshot_is_grouped(snapshot) && !reader->leaves_grouping
			             ? tfev_groups_each(snapshot, each, context, err)
			             : each(context, snapshot, err);
		tfev_snapshot_close(reader->keeps_previous ? previous : snapshot);
	}
	tfev_snapshot_close(&snapshots[0]);
	tfev_snapshot_close(&snapshots[1]);
	free(names);
	free(inputs);
	return status;
}
