#include "format/packed_files.h"

#include "base/file.h"
#include "base/limits.h"
#include "format/crc32.h"
#include "format/tar.h"
#include "format/zip.h"

#define READ_SIZE (128 * TFEV_KIB)

enum tfev_status tfev_packing_of(struct tfev_stream *stream, enum tfev_packing *packing,
                                 struct tfev_error *err)
{
	char room[TFEV_TAR_BLOCK];
	struct tfev_str start;

	TFEV_TRY(tfev_stream_peek(stream, TFEV_TAR_BLOCK, &start, err));
	*packing = TFEV_PACKED_ZIP;
	if (tfev_is_zip(start))
		return TFEV_OK;

	start.data = room;
	TFEV_TRY(tfev_stream_sample_start(stream, room, sizeof room, &start.size, err));
	*packing = tfev_is_tar(start) ? TFEV_PACKED_TAR : TFEV_NOT_PACKED;
	return TFEV_OK;
}

/* Gives TFEV_END for a path that names the top, such as "./". */
static enum tfev_status add_member(struct tfev_packed_files *files, struct tfev_str path,
                                   struct tfev_member_node **node, struct tfev_error *err)
{
	enum tfev_status status = tfev_member_tree_add(&files->tree, path, node, err);

	TFEV_TRY(tfev_locate(err, status, "%s", files->archive->name));
	return *node == &files->tree.top ? TFEV_END : TFEV_OK;
}

static enum tfev_status make_link(struct tfev_packed_files *files, struct tfev_member_node *node,
                                  struct tfev_str target, struct tfev_error *err)
{
	enum tfev_status status = tfev_member_tree_link(&files->tree, node, target, err);

	return tfev_locate(err, status, "%s", files->archive->name);
}

static void make_file(struct tfev_member_node *node, struct tfev_member_content content)
{
	node->type = TFEV_NODE_FILE;
	node->content = content;
}

/* Makes the node an empty file at the end of the temporary file. */
static void start_copy(const struct tfev_packed_files *files, struct tfev_member_node *node)
{
	make_file(node, (struct tfev_member_content){files->scratch, .start = files->scratch->size});
}

static enum tfev_status extend_copy(struct tfev_packed_files *files, struct tfev_member_node *node,
                                    struct tfev_str data, struct tfev_error *err)
{
	files->inflated_size += data.size;
	files->scratch->size += data.size;
	node->content.size += data.size;
	if (files->inflated_size > TFEV_MAX_DOCUMENT &&
	    files->inflated_size / TFEV_MAX_DEFLATE_RATIO > files->archive->size) {
		tfev_error_set(err, "%s: it inflates to more than the limit of %d times its size",
		               files->archive->name, TFEV_MAX_DEFLATE_RATIO);
		tfev_error_hint(err, "if you trust it, unpack it first");
		return TFEV_INVALID;
	}
	return tfev_write_all(files->scratch->fd, data, files->scratch->name, err);
}

/* For the TFEV_CORRUPT that err describes. */
static enum tfev_status remember_damage(struct tfev_packed_files *files, struct tfev_error *err)
{
	if (!files->damage)
		files->damage = tfev_arena_copy(&files->tree.nodes.arena, tfev_str(err->cause));
	return files->damage ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status add_tar_file(struct tfev_packed_files *files, struct tfev_tar *tar,
                                     const struct tfev_tar_member *member, struct tfev_member_node *node,
                                     struct tfev_error *err)
{
	struct tfev_stream *archive = files->archive;
	struct tfev_str data;

	if (!archive->inflater) {
		uint64_t size = TFEV_MIN(member->size, archive->size - member->offset);

		make_file(node, (struct tfev_member_content){archive, member->offset, size, NULL});
		return TFEV_OK;
	}

	/* The flaw shows only if the file is reached under a wanted name. */
	make_file(node, (struct tfev_member_content){
						.flaw = "it links to a member with another kind of name; unpack with `tar -xf`"});
	if (!files->is_wanted(node))
		return TFEV_OK;
	start_copy(files, node);
	for (;;) {
		TFEV_TRY(tfev_tar_read(tar, &data, err));
		TFEV_TRY(extend_copy(files, node, data, err));
		tfev_progress(files->env, archive->offset, archive->size);
	}
}

static enum tfev_status add_hard_link(struct tfev_packed_files *files, struct tfev_member_node *node,
                                      struct tfev_str target, struct tfev_error *err)
{
	struct tfev_member_node *original;

	TFEV_TRY(tfev_end_is_ok(add_member(files, target, &original, err)));
	if (original->type == TFEV_NODE_LINK)
		return make_link(files, node, original->link_target, err);
	if (original->type == TFEV_NODE_FILE)
		make_file(node, original->content);
	else
		make_file(node, (struct tfev_member_content){.flaw = "it links to a file that the archive lacks"});
	return TFEV_OK;
}

static enum tfev_status add_tar_member(struct tfev_packed_files *files, struct tfev_tar *tar,
                                       const struct tfev_tar_member *member, struct tfev_error *err)
{
	struct tfev_member_node *node;

	TFEV_TRY(add_member(files, member->name, &node, err));
	switch (member->type) {
	case TFEV_TAR_FILE:
		return add_tar_file(files, tar, member, node, err);
	case TFEV_TAR_SPARSE_FILE:
		make_file(node, (struct tfev_member_content){.flaw = "it is a sparse file; unpack with `tar -xf`"});
		return TFEV_OK;
	case TFEV_TAR_HARD_LINK:
		return add_hard_link(files, node, member->link_target, err);
	case TFEV_TAR_SYMBOLIC_LINK:
		return make_link(files, node, member->link_target, err);
	default:
		node->type = TFEV_NODE_DIRECTORY;
		return TFEV_OK;
	}
}

static enum tfev_status read_tar(struct tfev_packed_files *files, struct tfev_tar *tar,
                                 struct tfev_error *err)
{
	TFEV_TRY(tfev_stream_inflate_if_compressed(files->archive, err));
	for (;;) {
		struct tfev_tar_member member;
		enum tfev_status status = tfev_tar_next(tar, &member, err);

		if (status == TFEV_OK)
			status = tfev_end_is_ok(add_tar_member(files, tar, &member, err));
		TFEV_TRY(status == TFEV_CORRUPT ? remember_damage(files, err) : status);
		tfev_progress(files->env, files->archive->offset, files->archive->size);
	}
}

/* One member of a zip file, while it is read. */
struct zip_reading {
	struct tfev_stream stream;
	struct tfev_buf data;
};

static enum tfev_status inflate_zip_member(struct tfev_packed_files *files,
                                           const struct tfev_zip_member *member,
                                           struct tfev_member_node *node, struct zip_reading *reading,
                                           struct tfev_error *err)
{
	enum tfev_status status;
	uint32_t crc = 0;

	start_copy(files, node);
	while ((status = tfev_stream_append(&reading->stream, &reading->data, READ_SIZE, err)) == TFEV_OK) {
		crc = tfev_crc32(crc, tfev_buf_str(&reading->data));
		TFEV_TRY(extend_copy(files, node, tfev_buf_str(&reading->data), err));
		tfev_progress(files->env, member->content.offset + reading->stream.offset, files->archive->size);
		reading->data.size = 0;
	}
	if (status != TFEV_END && status != TFEV_CORRUPT)
		return status;
	if (status == TFEV_CORRUPT || crc != member->content.crc || node->content.size != member->content.size)
		node->content.flaw = "its compressed data in the zip archive is damaged";
	return TFEV_OK;
}

/* The target of a link is its content. */
static enum tfev_status read_zip_link(struct tfev_packed_files *files, const struct tfev_zip_member *member,
                                      struct tfev_member_node *node, struct zip_reading *reading,
                                      struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	while (status == TFEV_OK && reading->data.size <= TFEV_MAX_MEMBER_PATH)
		status = tfev_stream_append(&reading->stream, &reading->data, TFEV_MAX_MEMBER_PATH, err);
	if (status != TFEV_CORRUPT)
		TFEV_TRY(tfev_end_is_ok(status));

	/* A damaged link leads nowhere. */
	if (tfev_crc32(0, tfev_buf_str(&reading->data)) != member->content.crc)
		reading->data.size = 0;
	return make_link(files, node, tfev_buf_str(&reading->data), err);
}

/* Some programs for Windows put backslashes between the parts of a path. As for unzip, a NUL ends it. */
static enum tfev_status add_zip_path(struct tfev_packed_files *files, struct tfev_str name,
                                     struct tfev_buf *path, struct tfev_member_node **node,
                                     struct tfev_error *err)
{
	bool has_slash = tfev_str_has(name, '/');

	for (size_t i = 0; i < name.size && name.data[i]; i++)
		tfev_buf_byte(path, (char)(name.data[i] == '\\' && !has_slash ? '/' : name.data[i]));
	TFEV_TRY(tfev_buf_status(path, err));
	TFEV_TRY(add_member(files, tfev_buf_str(path), node, err));
	return tfev_str_ends(tfev_buf_str(path), "/") ? TFEV_END : TFEV_OK;
}

static enum tfev_status add_zip_member(struct tfev_packed_files *files, const struct tfev_zip_member *member,
                                       struct zip_reading *reading, struct tfev_error *err)
{
	struct tfev_stream *archive = files->archive;
	struct tfev_member_node *node;

	TFEV_TRY(add_zip_path(files, member->name, &reading->data, &node, err));

	bool is_readable = !member->is_encrypted && !member->has_other_method;
	bool is_needed = member->is_link || files->is_wanted(node);

	if (is_needed)
		TFEV_TRY(tfev_zip_require_readable(member, archive->name, err));
	if (!member->is_link && !member->content.deflated && is_readable) {
		make_file(node,
		          (struct tfev_member_content){archive, member->content.offset, member->content.size, NULL});
		return TFEV_OK;
	}
	if (!is_needed) {
		make_file(node, (struct tfev_member_content){
							.flaw = "it links to a member with another kind of name; unpack with `unzip`"});
		return TFEV_OK;
	}

	reading->data.size = 0;
	tfev_stream_borrow(&reading->stream, archive->fd, archive->start + member->content.offset,
	                   member->content.stored_size, archive->name);
	if (member->content.deflated)
		TFEV_TRY(tfev_stream_inflate(&reading->stream, TFEV_DEFLATE, err));
	return member->is_link ? read_zip_link(files, member, node, reading, err)
	                       : inflate_zip_member(files, member, node, reading, err);
}

static enum tfev_status read_zip(struct tfev_packed_files *files, struct tfev_zip *zip,
                                 struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	TFEV_TRY(tfev_zip_read(zip, files->archive, err));
	for (size_t i = 0; status == TFEV_OK && i < zip->members.count; i++) {
		struct zip_reading reading = {0};

		status = tfev_end_is_ok(add_zip_member(files, &zip->members.items[i], &reading, err));
		tfev_stream_close(&reading.stream);
		tfev_buf_free(&reading.data);
	}
	return status;
}

enum tfev_status tfev_packed_files_read(struct tfev_packed_files *files, enum tfev_packing packing,
                                        struct tfev_error *err)
{
	struct tfev_tar tar = {.stream = files->archive};
	struct tfev_zip zip = {0};
	enum tfev_status status =
		packing == TFEV_PACKED_ZIP ? read_zip(files, &zip, err) : read_tar(files, &tar, err);

	tfev_tar_free(&tar);
	tfev_zip_free(&zip);
	return tfev_end_is_ok(status);
}

void tfev_packed_files_free(struct tfev_packed_files *files)
{
	tfev_member_tree_free(&files->tree);
}
