#include "rewrite/file_copier.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "record/frame.h"

#define BLOCK_SIZE (256 * TFEV_KIB)
#define LARGEST_CONFIGURATION (64 * TFEV_MIB)

struct identity {
	uint64_t device, inode;
};

static struct identity identify(const struct stat *info)
{
	return (struct identity){(uint64_t)info->st_dev, (uint64_t)info->st_ino};
}

static struct tfev_str as_key(const struct identity *identity)
{
	return (struct tfev_str){(const char *)identity, sizeof *identity};
}

bool tfev_is_log_file_name(const char *name)
{
	return tfev_is_event_file_name(tfev_str(name)) || strstr(name, "tfev-backup") ||
	       tfev_str_starts(tfev_str(name), ".tfev");
}

bool tfev_copier_has_copied(const struct tfev_file_copier *copier, const struct stat *source)
{
	struct identity identity = identify(source);

	return tfev_map_find(&copier->sources, as_key(&identity)) != NULL;
}

enum tfev_status tfev_copier_reserve(struct tfev_file_copier *copier, const struct stat *source,
                                     struct tfev_buf *target, struct tfev_error *err)
{
	struct identity identity = identify(source);
	size_t size = target->size;

	for (size_t number = 2; !target->failed; number++) {
		size_t known = copier->targets.count;
		struct identity *owner = tfev_map_put(&copier->targets, tfev_buf_str(target), sizeof *owner);

		if (!owner)
			break;
		if (copier->targets.count > known)
			*owner = identity;
		if (tfev_str_equal(as_key(owner), as_key(&identity)))
			return TFEV_OK;
		target->size = size;
		tfev_buf_printf(target, "~%zu", number);
	}
	return tfev_no_memory(err);
}

static enum tfev_status open_source(struct tfev_file_copier *copier, const char *source, int *fd,
                                    struct stat *info, struct tfev_error *err)
{
	const char *cause = "not a regular file";

	if (tfev_is_log_file_name(tfev_path_base(tfev_str(source)).data))
		cause = "its name is that of an event file or of a file of tfev's own";
	else if (stat(source, info) != 0 ||
	         (S_ISREG(info->st_mode) && (*fd = open(source, O_RDONLY | O_CLOEXEC)) < 0))
		cause = strerror(errno);
	if (*fd < 0) {
		tfev_remark(copier->env, TFEV_WARNING, "%s: not copied: %s", source, cause);
		return TFEV_END;
	}

	struct identity identity = identify(info);

	return tfev_map_put(&copier->sources, as_key(&identity), 1) ? TFEV_OK : tfev_no_memory(err);
}

static enum tfev_status finish(struct tfev_file_copier *copier, struct tfev_spooled *file,
                               struct tfev_error *err)
{
	copier->counts->files_copied++;
	copier->counts->bytes_written += file->size;
	return tfev_spool_finish(&copier->output->spool, file, err);
}

static enum tfev_status copy_bytes(struct tfev_file_copier *copier, int fd, const char *source, uint64_t size,
                                   struct tfev_str target, struct tfev_error *err)
{
	struct tfev_spooled *file;

	TFEV_TRY(tfev_output_file(copier->output, target, &file, err));
	if (copier->output->options->dry_run)
		file->size = size;

	char *block = malloc(BLOCK_SIZE);
	enum tfev_status status = block ? TFEV_OK : tfev_no_memory(err);

	for (size_t got = 1; status == TFEV_OK && got && file->size < size;) {
		status = tfev_read_at(fd, block, BLOCK_SIZE, file->size, &got, source, err);
		if (status == TFEV_OK)
			status = tfev_spool_write(&copier->output->spool, file, (struct tfev_str){block, got}, err);
	}
	free(block);
	return status == TFEV_OK ? finish(copier, file, err) : status;
}

enum tfev_status tfev_copier_copy(struct tfev_file_copier *copier, const char *source,
                                  struct tfev_buf *target, struct tfev_error *err)
{
	size_t known = copier->targets.count;
	struct stat info;
	int fd = -1;
	enum tfev_status status = open_source(copier, source, &fd, &info, err);

	if (status == TFEV_OK)
		status = tfev_copier_reserve(copier, &info, target, err);
	if (status == TFEV_OK && copier->targets.count > known)
		status = copy_bytes(copier, fd, source, (uint64_t)info.st_size, tfev_buf_str(target), err);
	if (fd >= 0)
		close(fd);
	return status;
}

enum tfev_status tfev_copier_read(struct tfev_file_copier *copier, const char *source, struct tfev_buf *text,
                                  struct tfev_error *err)
{
	struct stat info;
	int fd = -1;

	if (stat(source, &info) == 0 && (uint64_t)info.st_size > LARGEST_CONFIGURATION)
		return TFEV_END;

	enum tfev_status status = open_source(copier, source, &fd, &info, err);

	text->size = 0;
	if (status == TFEV_OK)
		status = tfev_buf_room(text, (size_t)info.st_size + 1)
		             ? tfev_read_at(fd, text->data, (size_t)info.st_size, 0, &text->size, source, err)
		             : tfev_no_memory(err);
	if (fd >= 0)
		close(fd);
	return status;
}

enum tfev_status tfev_copier_write(struct tfev_file_copier *copier, struct tfev_str target,
                                   struct tfev_str text, struct tfev_error *err)
{
	struct tfev_spooled *file;

	TFEV_TRY(tfev_output_file(copier->output, target, &file, err));
	TFEV_TRY(tfev_spool_write(&copier->output->spool, file, text, err));
	return finish(copier, file, err);
}

void tfev_copier_free(struct tfev_file_copier *copier)
{
	tfev_map_free(&copier->targets);
	tfev_map_free(&copier->sources);
}
