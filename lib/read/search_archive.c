/* The walk through a LOG that is a zip or tar archive. It finds the runs that the unpacked tree would have.
 */
#include "base/file.h"
#include "base/limits.h"
#include "format/packed_files.h"
#include "read/search.h"
#include "read/side_file.h"
#include "source/array_file.h"
#include "tensor/checkpoint.h"

struct walk {
	struct tfev_search *search;
	struct tfev_packed_files packed;
	struct tfev_file common; /* What all files of the archive have in common. */
	size_t entries;          /* How many have been met. Links can make these far more than the members. */
	size_t bytes_of_paths;
	bool reads_in_place; /* Some event file lies in the archive itself. */
	bool has_arrays;
	bool has_unlisted_events;
	bool has_torch_pickle;        /* The files of torch.save are zip archives. */
	bool has_torch_storages;      /* The oldest of them are tar archives. */
	const char *inner_checkpoint; /* The path of a member that is named like a checkpoint, or NULL. */
	const char *inner_archive;    /* The path of a member that is named like an archive, or NULL. */
};

/* A directory on the way down from the top. */
struct directory {
	const struct directory *parent;
	const struct tfev_member_node *node;
	struct tfev_listing listing;
};

static enum tfev_status walk_directory(struct walk *walk, const struct directory *parent,
                                       const struct tfev_member_node *node, const char *path,
                                       struct tfev_error *err);

/* The tracker of which the member is a companion, or NULL. */
static const struct tfev_source_format *tracker_above(const struct tfev_member_node *member)
{
	const struct tfev_source_format *tracker = NULL;

	for (const struct tfev_member_node *above = member; !tracker && above->parent; above = above->parent)
		tracker = tfev_tracker_of_directory(above->parent->name, above->name);
	return tracker;
}

static bool may_hold_runs(const struct tfev_member_node *member)
{
	return tfev_is_event_file_name(member->name) || tfev_tracker_of_file_name(member->name) ||
	       tracker_above(member);
}

static enum tfev_status list_file(struct walk *walk, struct tfev_listing *listing, const char *path,
                                  const struct tfev_member_content *content,
                                  const struct tfev_source_format *companion_of, struct tfev_error *err)
{
	struct tfev_obstacle flaw = {path, listing->path, .cause = content->flaw, .is_damage = true};
	struct tfev_file file = walk->common;

	if (content->flaw)
		TFEV_TRY(tfev_search_meet_obstacle(walk->search, flaw, err));
	walk->reads_in_place |= content->holder == walk->packed.archive;
	file.path = path;
	file.pipe = content->holder;
	file.start = content->start;
	file.size = content->size;
	if (!content->holder)
		return TFEV_OK;
	return companion_of ? tfev_search_list_companion(walk->search, companion_of, &file, err)
	                    : tfev_search_list_file(walk->search, listing, &file, err);
}

static enum tfev_status pass_over_file(struct walk *walk, const char *path, struct tfev_error *err)
{
	walk->has_arrays |= tfev_str_ends(tfev_str(path), ".npy");
	walk->has_unlisted_events |= tfev_is_event_file_name(tfev_path_base(tfev_str(path)));
	walk->has_torch_pickle |= tfev_str_ends(tfev_str(path), "/data.pkl");
	walk->has_torch_storages |= tfev_str_is(tfev_search_below_root(walk->search, path), "storages");
	if (tfev_has_checkpoint_name(tfev_str(path)))
		walk->inner_checkpoint = path;
	if (tfev_is_archive_name(tfev_str(path)))
		walk->inner_archive = path;
	return TFEV_APPEND(walk->search->log->other_members, path, err);
}

static enum tfev_status meet_broken_link(struct walk *walk, const struct tfev_listing *listing,
                                         const char *path, struct tfev_str name, struct tfev_error *err)
{
	struct tfev_obstacle obstacle = {path, tfev_is_event_file_name(name) ? listing->path : NULL,
	                                 .cause = "the link leads to nothing in the archive"};

	return tfev_is_side_file_name(name) || tfev_is_wandb_link(path)
	           ? TFEV_OK
	           : tfev_search_meet_obstacle(walk->search, obstacle, err);
}

static enum tfev_status count_entry(struct walk *walk, const char *path, struct tfev_error *err)
{
	size_t size = strlen(path) - walk->search->root.size;

	walk->bytes_of_paths += size;
	if (++walk->entries > TFEV_MAX_MEMBERS || size > TFEV_MAX_MEMBER_PATH + 1 ||
	    walk->bytes_of_paths > TFEV_MAX_DOCUMENT)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: with its links followed, it is past the limit of %d members, of %d bytes for a "
		                 "path, or of %zu MiB for all paths",
		                 walk->packed.archive->name, TFEV_MAX_MEMBERS, TFEV_MAX_MEMBER_PATH,
		                 TFEV_MAX_DOCUMENT / TFEV_MIB);
	return TFEV_OK;
}

static enum tfev_status walk_entry(struct walk *walk, struct directory *directory,
                                   const struct tfev_member_node *entry, struct tfev_error *err)
{
	const char *path = tfev_search_join(walk->search, tfev_str(directory->listing.path), entry->name);
	const struct tfev_member_node *target = entry;

	if (!path)
		return tfev_no_memory(err);
	TFEV_TRY(count_entry(walk, path, err));
	if (tfev_search_skips_unfinished(walk->search, &directory->listing, path))
		return TFEV_OK;
	if (entry->first_child)
		TFEV_TRY(walk_directory(walk, directory, entry, path, err));

	TFEV_TRY(tfev_member_tree_follow(&walk->packed.tree, &target, err));
	if (!target)
		return meet_broken_link(walk, &directory->listing, path, entry->name, err);
	if (target->type == TFEV_NODE_DIRECTORY)
		return target == entry ? TFEV_OK : walk_directory(walk, directory, target, path, err);

	const struct tfev_source_format *companion_of = tracker_above(entry);

	if (companion_of || tfev_search_wants_file(walk->search, entry->name))
		return list_file(walk, &directory->listing, path, &target->content, companion_of, err);
	return pass_over_file(walk, path, err);
}

static enum tfev_status walk_directory(struct walk *walk, const struct directory *parent,
                                       const struct tfev_member_node *node, const char *path,
                                       struct tfev_error *err)
{
	/* The numbers tell that a link gives a directory a second name. */
	struct directory self = {parent, node, {path, .device = ~walk->common.inode, .inode = node->number + 1}};
	enum tfev_status status = TFEV_OK;

	for (const struct directory *above = parent; above; above = above->parent) {
		if (above->node == node) {
			tfev_note(walk->search->env, "%s: skipped: it links to a directory above it", path);
			return TFEV_OK;
		}
	}
	for (node = node->first_child; status == TFEV_OK && node; node = node->next_sibling)
		status = walk_entry(walk, &self, node, err);
	if (status == TFEV_OK)
		status = tfev_search_add_listing(walk->search, &self.listing, err);
	if (status == TFEV_OK)
		status = tfev_search_list_directory(walk->search, path, walk->packed.archive, err);
	free(self.listing.files.items);
	return status;
}

static enum tfev_status holds_no_run(const struct walk *walk, enum tfev_packing packing,
                                     struct tfev_error *err)
{
	const char *name = walk->packed.archive->name;
	const char *command = packing == TFEV_PACKED_ZIP ? "unzip" : "tar -xf";

	if (walk->packed.damage)
		return tfev_fail(err, TFEV_INVALID, "%s: no event file that can be read: %s", name,
		                 walk->packed.damage);
	if (packing == TFEV_PACKED_ZIP ? walk->has_torch_pickle : walk->has_torch_storages)
		return tfev_refuse_checkpoint(name, err);
	tfev_search_describe_absence(walk->search, name, "in this archive", err);
	if (walk->has_unlisted_events && walk->search->lists_only_trackers)
		tfev_error_hint(err, "`tfev merge` copies the event files in it");
	else if (walk->inner_archive)
		tfev_error_hint(err, "it holds the archive %s, which `%s` unpacks",
		                tfev_search_below_root(walk->search, walk->inner_archive).data, command);
	else if (walk->inner_checkpoint)
		tfev_error_hint(err, "it holds the checkpoint %s; unpack it with `%s` for `tfev summarize`",
		                tfev_search_below_root(walk->search, walk->inner_checkpoint).data, command);
	else
		tfev_error_hint(err, "to read another kind of log in it, unpack it with `%s`", command);
	return TFEV_INVALID;
}

/* Whether an archive without runs is left to the reader of arrays, which also says why a zip file has none.
 */
static bool is_for_arrays(const struct walk *walk, enum tfev_packing packing)
{
	if (packing != TFEV_PACKED_ZIP)
		return false;
	return walk->has_arrays || (walk->search->lists_only_trackers && !walk->has_unlisted_events);
}

static enum tfev_status walk_archive(struct walk *walk, enum tfev_packing packing, struct tfev_error *err)
{
	struct tfev_search *search = walk->search;
	struct tfev_log *log = search->log;
	const char *top = tfev_search_join(search, search->root, TFEV_STR(""));
	size_t runs_before = log->runs.count;

	if (!top)
		return tfev_no_memory(err);
	TFEV_TRY(tfev_search_open_scratch(search, err));
	walk->packed.scratch = search->converted;
	TFEV_TRY(tfev_packed_files_read(&walk->packed, packing, err));
	TFEV_TRY(walk_directory(walk, NULL, &walk->packed.tree.top, top, err));
	if (!search->lists_only_trackers)
		TFEV_TRY(tfev_search_add_tracker_runs(search, log->runs.count > runs_before, err));

	struct tfev_obstacle damage = {top, .cause = walk->packed.damage, .is_damage = true};

	if (search->lists_only_trackers ? !tfev_search_first_tracker(search) : log->runs.count == runs_before)
		return is_for_arrays(walk, packing) ? TFEV_END : holds_no_run(walk, packing, err);
	return damage.cause ? tfev_search_meet_obstacle(search, damage, err) : TFEV_OK;
}

/* Gives TFEV_END unless the file is an archive. */
static enum tfev_status find_packing(struct tfev_stream *stream, enum tfev_packing *packing,
                                     struct tfev_error *err)
{
	struct tfev_str start;

	TFEV_TRY(tfev_stream_peek(stream, TFEV_FRAME_HEADER, &start, err));
	if (start.size < TFEV_FRAME_HEADER || tfev_frame_is_header(start.data))
		return TFEV_END;
	TFEV_TRY(tfev_packing_of(stream, packing, err));
	return *packing == TFEV_NOT_PACKED ? TFEV_END : TFEV_OK;
}

/* Takes the stream over. It stays open only if need be, as there may be more LOGs than descriptors. */
static enum tfev_status search_stream(struct walk *walk, struct tfev_stream *stream,
                                      enum tfev_packing packing, struct tfev_error *err)
{
	TFEV_TRY(tfev_search_new_pipe(walk->search, &walk->packed.archive, err));
	*walk->packed.archive = *stream;
	*stream = (struct tfev_stream){0};

	enum tfev_status status = walk_archive(walk, packing, err);

	if (!walk->reads_in_place)
		tfev_stream_close(walk->packed.archive);
	return status;
}

enum tfev_status tfev_search_archive(struct tfev_search *search, const struct tfev_file *file,
                                     struct tfev_error *err)
{
	struct walk walk = {
		.search = search,
		.packed = {.is_wanted = may_hold_runs, .env = search->env},
		.common = {.inode = file->inode, .changed = file->changed, .is_in_archive = true},
	};
	struct tfev_stream stream;
	enum tfev_packing packing;
	enum tfev_status status = tfev_file_open(file, &stream, err);

	/* The scan reports a file that cannot be opened, and reads a pipe that was not copied. */
	if (status == TFEV_IO || (status == TFEV_OK && !stream.seekable))
		status = TFEV_END;
	if (status == TFEV_OK)
		status = find_packing(&stream, &packing, err);
	if (status == TFEV_OK)
		status = search_stream(&walk, &stream, packing, err);
	tfev_stream_close(&stream);
	tfev_packed_files_free(&walk.packed);
	return status;
}
