/* Checkpoints of several files, and the folders that hold them. An index is JSON whose "weight_map" gives the
 * file of each tensor. */
#include "base/directory.h"
#include "base/file.h"
#include "base/map.h"
#include "base/match.h"
#include "base/utf8.h"
#include "format/json.h"
#include "tensor/checkpoint.h"

/* The files that may stand for a folder. The first glob that matches any decides. */
static const char *const checkpoint_globs[] = {
	"model.safetensors.index.json",
	"model.safetensors",
	"*.safetensors.index.json",
	"*.safetensors",
	"pytorch_model.bin.index.json",
	"pytorch_model.bin",
	"adapter_model.bin",
	"diffusion_pytorch_model.bin",
	"model.pt",
	"model.pth",
	"*.distcp",
};

struct assignment {
	const char *shard; /* The path of the file that must have the tensor. */
	bool is_found;
};

struct index {
	struct tfev_archive *archive;
	const struct tfev_stream *file;
	bool has_map;
	struct tfev_map shards;  /* From the name of each file to its path, a struct tfev_str. */
	struct tfev_map tensors; /* From the name of each tensor to a struct assignment. */
	struct tfev_buf name;
};

bool tfev_is_shard_index(struct tfev_str start, const char *name)
{
	const char key[] = "\"weight_map\"";
	struct tfev_str path = tfev_str(name);

	(void)tfev_str_take(&start, TFEV_BYTE_ORDER_MARK);
	if (!tfev_str_starts(tfev_str_trim(start), "{"))
		return false;
	return tfev_str_ends(path, ".safetensors.index.json") || tfev_str_ends(path, ".bin.index.json") ||
	       (tfev_str_ends(path, ".json") && memmem(start.data, start.size, key, strlen(key)));
}

bool tfev_has_checkpoint_name(struct tfev_str path)
{
	static const char *const endings[] = {".safetensors", ".index.json", ".pt",  ".pt2",   ".pth",
	                                      ".pth.tar",     ".ckpt",       ".bin", ".distcp"};

	for (size_t i = 0; i < TFEV_COUNT(endings); i++)
		if (tfev_str_ends(tfev_path_drop_any_compression(path), endings[i]))
			return true;
	return false;
}

enum tfev_status tfev_refuse_distributed(struct tfev_str name, const char *place, struct tfev_error *err)
{
	if (!tfev_str_ends(name, ".distcp"))
		return TFEV_OK;
	tfev_error_set(err, "%s: this is from torch.distributed.checkpoint, which tfev does not read", place);
	tfev_error_hint(
		err,
		"convert it with `python -m torch.distributed.checkpoint.format_utils dcp_to_torch FOLDER model.pt`");
	return TFEV_INVALID;
}

static bool stays_in_folder(struct tfev_str name)
{
	struct tfev_str part;

	if (name.size == 0 || name.data[0] == '/' || tfev_str_has(name, '\0'))
		return false;
	while (tfev_str_split(&name, '/', &part))
		if (tfev_str_is(part, ".."))
			return false;
	return true;
}

/* The path lasts as long as the archive. */
static enum tfev_status path_of_shard(struct index *index, struct tfev_str name, const char **path,
                                      struct tfev_error *err)
{
	struct tfev_str *known = tfev_map_put(&index->shards, name, sizeof *known);

	if (!known)
		return tfev_no_memory(err);
	if (!stays_in_folder(name))
		return tfev_fail(err, TFEV_INVALID, "the shard \"%.*s\" is not in the folder of the index",
		                 TFEV_FMT(name));
	if (!known->data)
		TFEV_TRY(tfev_archive_join(index->archive, tfev_path_parent(tfev_str(index->file->name)), "/", name,
		                           known, err));
	*path = known->data;
	return TFEV_OK;
}

static enum tfev_status assign(void *context, const struct tfev_json_member *entry, struct tfev_error *err)
{
	struct index *index = context;
	struct assignment *assignment = tfev_map_put(&index->tensors, entry->key, sizeof *assignment);

	if (!assignment)
		return tfev_no_memory(err);
	index->name.size = 0;

	enum tfev_status status = tfev_json_read_string(entry->value, entry->line, &index->name, err);

	if (status == TFEV_END)
		return tfev_fail(err, TFEV_INVALID, "the weight_map has no file for \"%.*s\"", TFEV_FMT(entry->key));
	TFEV_TRY(status);
	return path_of_shard(index, tfev_buf_str(&index->name), &assignment->shard, err);
}

static enum tfev_status see_top_member(void *context, const struct tfev_json_member *member,
                                       struct tfev_error *err)
{
	struct index *index = context;

	if (!tfev_str_is(member->key, "weight_map") || !tfev_str_starts(member->value, "{"))
		return tfev_json_check(member->value, member->line, err);
	index->has_map = true;
	return tfev_json_each_member(member->value, member->line, assign, index, err);
}

static enum tfev_status parse_index(struct index *index, struct tfev_str text, struct tfev_error *err)
{
	(void)tfev_str_take(&text, TFEV_BYTE_ORDER_MARK);

	enum tfev_status status = tfev_json_each_member(text, 1, see_top_member, index, err);

	if (status == TFEV_END || (status == TFEV_OK && !index->has_map))
		status = tfev_fail(err, TFEV_INVALID, "this index of shards has no \"weight_map\"");
	tfev_map_sort(&index->shards);
	return tfev_locate(err, status, "%s", index->file->name);
}

static enum tfev_status read_index(struct index *index, struct tfev_error *err)
{
	struct tfev_buf text = {0};
	enum tfev_status status = tfev_read_range(index->file, 0, index->file->size, &text, err);

	if (status == TFEV_OK)
		status = parse_index(index, tfev_buf_str(&text), err);
	tfev_buf_free(&text);
	return status;
}

/* Keeps the new members, but for a copy of a tensor that the index assigns to another shard. */
static void claim_members(struct index *index, const char *shard, size_t first)
{
	struct tfev_archive *archive = index->archive;
	size_t kept = first;

	for (size_t i = first; i < archive->members.count; i++) {
		struct assignment *assignment = tfev_map_find(&index->tensors, archive->members.items[i].key);

		if (assignment && assignment->shard != shard)
			continue;
		if (assignment)
			assignment->is_found = true;
		archive->members.items[i].shard = shard;
		archive->members.items[kept++] = archive->members.items[i];
	}
	archive->members.count = kept;
}

static enum tfev_status add_shard(struct index *index, const char *path, struct tfev_error *err)
{
	size_t first = index->archive->members.count;
	struct tfev_stream shard;
	enum tfev_status status = tfev_stream_open(&shard, path, err);

	if (status == TFEV_OK)
		status = tfev_archive_add_shard(index->archive, &shard, err);
	else if (err->code == TFEV_CODE_SYSTEM)
		tfev_error_hint(err, "the index names it as a shard");
	tfev_stream_close(&shard);
	claim_members(index, path, first);
	return status;
}

static enum tfev_status add_shards(struct index *index, struct tfev_error *err)
{
	TFEV_TRY(read_index(index, err));
	TFEV_TRY(TFEV_RESERVE(index->archive->members, index->tensors.count, err));
	for (size_t i = 0; i < index->shards.count; i++)
		TFEV_TRY(add_shard(index, ((const struct tfev_str *)index->shards.items[i].value)->data, err));

	for (size_t i = 0; i < index->tensors.count; i++) {
		const struct assignment *assignment = index->tensors.items[i].value;

		if (!assignment->is_found)
			return tfev_fail(err, TFEV_INVALID, "%s: there is no array \"%.*s\", which %s puts in this shard",
			                 assignment->shard, TFEV_FMT(index->tensors.items[i].key), index->file->name);
	}
	return TFEV_OK;
}

enum tfev_status tfev_archive_add_shards(struct tfev_archive *archive, const struct tfev_stream *index_file,
                                         struct tfev_error *err)
{
	struct index index = {.archive = archive, .file = index_file};
	enum tfev_status status = add_shards(&index, err);

	tfev_map_free(&index.shards);
	tfev_map_free(&index.tensors);
	tfev_buf_free(&index.name);
	return status;
}

/* The files of a folder that match the earliest glob so far. */
struct candidates {
	size_t glob, count;
	struct tfev_buf first; /* The name that sorts first. */
};

static enum tfev_status see_entry(const void *context, int directory, const char *name,
                                  struct tfev_error *err)
{
	struct candidates *best = *(struct candidates *const *)context;
	size_t glob = 0;

	while (glob < TFEV_COUNT(checkpoint_globs) &&
	       !tfev_glob_match(tfev_str(checkpoint_globs[glob]), tfev_str(name)))
		glob++;
	if (name[0] == '.' || glob == TFEV_COUNT(checkpoint_globs) || glob > best->glob)
		return TFEV_OK;

	best->count = glob < best->glob ? 1 : best->count + 1;
	best->glob = glob;
	if (best->count == 1 || tfev_str_compare(tfev_str(name), tfev_buf_str(&best->first)) < 0) {
		best->first.size = 0;
		tfev_buf_text(&best->first, name);
	}
	return tfev_buf_status(&best->first, err);
}

static enum tfev_status choose(const char *folder, const struct candidates *best, struct tfev_buf *path,
                               struct tfev_error *err)
{
	struct tfev_str name = tfev_buf_str(&best->first);

	TFEV_TRY(tfev_refuse_distributed(name, folder, err));
	if (best->count > 1)
		return tfev_fail(
			err, TFEV_INVALID,
			"%s: the folder has %zu files such as %.*s, and no one index for them; name the files", folder,
			best->count, TFEV_FMT(name));
	if (tfev_glob_match(TFEV_STR("*[0-9]-of-[0-9]*"), name))
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: the folder has the shard %.*s, but no index; it may still be being written",
		                 folder, TFEV_FMT(name));
	if (best->count) {
		tfev_buf_text(path, folder);
		tfev_path_add(path, name);
		(void)tfev_buf_cstr(path);
	}
	return tfev_buf_status(path, err);
}

enum tfev_status tfev_find_checkpoint(const char *folder, struct tfev_buf *path, struct tfev_error *err)
{
	struct candidates best = {.glob = SIZE_MAX};
	struct candidates *context = &best;
	enum tfev_status status = tfev_each_entry(folder, see_entry, &context, err);

	if (status == TFEV_OK)
		status = choose(folder, &best, path, err);
	tfev_buf_free(&best.first);
	return status;
}
