/* The walk through a LOG that is a directory. */
#include <dirent.h>
#include <errno.h>

#include "base/clock.h"
#include "base/directory.h"
#include "base/file.h"
#include "read/search.h"
#include "read/side_file.h"

#define JOURNAL_LIFETIME 2.0 /* Seconds within which an edit that is alive has nearly always ended. */
#define JOURNAL_PAUSE 0.002

/* A directory on the way down from a LOG. */
struct ancestor {
	const struct ancestor *parent;
	struct stat info;
};

struct listing {
	struct tfev_listing run;
	struct tfev_words directories;
};

/* Directories that a file system or a desktop keeps for itself, and that only their owner may list. */
static bool is_system_directory(struct tfev_str name)
{
	static const char *const names[] = {"lost+found",
	                                    ".fseventsd",
	                                    "$RECYCLE.BIN",
	                                    ".Spotlight-V100",
	                                    ".TemporaryItems",
	                                    "System Volume Information",
	                                    NULL};

	return tfev_str_index(name, names) >= 0 || tfev_str_starts(name, ".Trash");
}

static enum tfev_status cannot_list(struct tfev_search *search, const char *path, int error,
                                    struct tfev_error *err)
{
	bool is_top = tfev_search_below_root(search, path).size == 0;

	if (error == ENOENT || (!is_top && is_system_directory(tfev_path_base(tfev_str(path)))))
		return TFEV_OK;
	return tfev_search_meet_obstacle(
		search, (struct tfev_obstacle){.path = path, .error = error, .is_fatal = true}, err);
}

/* For an entry whose type cannot be found, for the reason in errno. */
static enum tfev_status cannot_follow(struct tfev_search *search, const struct listing *listing,
                                      const char *path, struct tfev_error *err)
{
	struct tfev_obstacle obstacle = {.path = path, .error = errno};
	struct tfev_str name = tfev_path_base(tfev_str(path));
	struct stat info;
	bool is_link = lstat(path, &info) == 0 && S_ISLNK(info.st_mode);

	if (tfev_is_event_file_name(name) && !tfev_search_wants_file(search, name))
		return TFEV_OK;
	if (tfev_is_event_file_name(name))
		obstacle.run_path = listing->run.path;
	else if ((search->flags & TFEV_LOG_TOP_ONLY) || is_system_directory(name) || tfev_is_wandb_link(path))
		return TFEV_OK;

	/* A link such as "last.ckpt" is no run, and what was removed since it was listed is no part of the log.
	 */
	if (is_link ? tfev_is_side_file_name(name) : obstacle.error == ENOENT)
		return TFEV_OK;

	if (obstacle.error == ENOENT)
		obstacle = (struct tfev_obstacle){path, obstacle.run_path, .cause = "the link leads nowhere"};
	else
		obstacle.is_fatal = obstacle.error != ELOOP && (obstacle.run_path || !is_link);
	return tfev_search_meet_obstacle(search, obstacle, err);
}

static enum tfev_status list_file(struct tfev_search *search, const char *path, const struct stat *info,
                                  struct listing *listing, struct tfev_error *err)
{
	struct tfev_file file = {.path = path};

	if (!S_ISREG(info->st_mode)) {
		tfev_note(search->env, "%s: skipped: not a regular file", path);
		return TFEV_OK;
	}
	tfev_file_describe(&file, info);
	return tfev_search_list_file(search, &listing->run, &file, err);
}

static enum tfev_status list_entry(struct tfev_search *search, int fd, const struct dirent *entry,
                                   struct listing *listing, struct tfev_error *err)
{
	struct tfev_str name = tfev_str(entry->d_name);
	bool is_wanted = tfev_search_wants_file(search, name);
	bool is_other_file = entry->d_type == DT_REG && !is_wanted && !tfev_str_starts(name, TFEV_JOURNAL_PREFIX);
	struct stat info;

	if (tfev_str_is(name, ".") || tfev_str_is(name, "..") || is_other_file)
		return TFEV_OK;

	const char *path = tfev_search_join(search, tfev_str(listing->run.path), name);

	if (!path)
		return tfev_no_memory(err);
	if (tfev_search_skips_unfinished(search, &listing->run, path))
		return TFEV_OK;
	if (fstatat(fd, entry->d_name, &info, 0) != 0)
		return cannot_follow(search, listing, path, err);
	if (S_ISDIR(info.st_mode))
		return TFEV_APPEND(listing->directories, path, err);
	return is_wanted ? list_file(search, path, &info, listing, err) : TFEV_OK;
}

static enum tfev_status list_directory(struct tfev_search *search, struct listing *listing,
                                       struct tfev_error *err)
{
	DIR *directory = opendir(listing->run.path);
	enum tfev_status status = TFEV_OK;

	if (!directory)
		return cannot_list(search, listing->run.path, errno, err);

	while (status == TFEV_OK) {
		errno = 0;

		const struct dirent *entry = readdir(directory);

		if (!entry) {
			status = errno ? cannot_list(search, listing->run.path, errno, err) : TFEV_OK;
			break;
		}
		status = list_entry(search, dirfd(directory), entry, listing, err);
	}
	closedir(directory);
	return status;
}

static bool is_own_ancestor(const struct ancestor *directory)
{
	for (const struct ancestor *above = directory->parent; above; above = above->parent)
		if (tfev_is_same_file(&above->info, &directory->info))
			return true;
	return false;
}

struct journal_search {
	bool *found_new; /* A journal is so new that its edit may be about to end. */
};

static enum tfev_status look_for_new_journal(const void *context, int directory, const char *name,
                                             struct tfev_error *err)
{
	const struct journal_search *search = context;
	struct stat info;

	if (!tfev_str_starts(tfev_str(name), TFEV_JOURNAL_PREFIX) || fstatat(directory, name, &info, 0) != 0)
		return TFEV_OK;
	*search->found_new |= fabs(tfev_now() - tfev_time_changed(&info)) < JOURNAL_LIFETIME;
	return TFEV_OK;
}

/* A gate and an edit that cron starts in the same minute should not make a false alarm. */
static enum tfev_status list_after_edit(struct tfev_search *search, struct listing *listing,
                                        struct tfev_error *err)
{
	for (bool is_new = true; is_new;) {
		is_new = false;
		tfev_sleep(JOURNAL_PAUSE);
		TFEV_TRY(
			tfev_each_entry(listing->run.path, look_for_new_journal, &(struct journal_search){&is_new}, err));
	}
	listing->run.files.count = listing->directories.count = 0;
	listing->run.has_journal = false;
	return list_directory(search, listing, err);
}

static enum tfev_status search_directory(struct tfev_search *search, const char *path,
                                         const struct ancestor *parent, struct tfev_error *err)
{
	struct ancestor self = {.parent = parent};
	struct listing listing = {.run.path = path};

	if (stat(path, &self.info) == 0 && is_own_ancestor(&self)) {
		tfev_note(search->env, "%s: skipped: it links to a directory above it", path);
		return TFEV_OK;
	}

	enum tfev_status status = list_directory(search, &listing, err);

	if (status == TFEV_OK && listing.run.has_journal && tfev_search_is_for_judge(search))
		status = list_after_edit(search, &listing, err);
	listing.run.device = (uint64_t)self.info.st_dev;
	listing.run.inode = (uint64_t)self.info.st_ino;
	if (status == TFEV_OK)
		status = tfev_search_add_listing(search, &listing.run, err);
	if (status == TFEV_OK)
		status = tfev_search_list_directory(search, path, NULL, err);
	if (search->flags & TFEV_LOG_TOP_ONLY)
		listing.directories.count = 0;
	for (size_t i = 0; status == TFEV_OK && i < listing.directories.count; i++)
		status = search_directory(search, listing.directories.items[i], &self, err);

	free(listing.run.files.items);
	free(listing.directories.items);
	return status;
}

enum tfev_status tfev_search_tree(struct tfev_search *search, struct tfev_error *err)
{
	const char *top = tfev_search_join(search, search->root, TFEV_STR(""));

	return top ? search_directory(search, top, NULL, err) : tfev_no_memory(err);
}
