/* Makes a run of the files in one directory, whether that is on disk or in an archive. */
#include <errno.h>

#include "base/file.h"
#include "read/search.h"
#include "read/side_file.h"

bool tfev_search_skips_unfinished(struct tfev_search *search, struct tfev_listing *listing, const char *path)
{
	struct tfev_str name = tfev_path_base(tfev_str(path));

	if (tfev_str_starts(name, TFEV_JOURNAL_PREFIX))
		listing->has_journal = true;
	else if (tfev_str_starts(name, TFEV_PARTIAL_PREFIX))
		tfev_note(search->env, "%s: skipped: the unfinished output of a rewrite", path);
	else if (tfev_is_transfer_directory(name))
		tfev_note(search->env, "%s: skipped: the temporary directory of a transfer", path);
	else
		return false;
	return true;
}

static int compare_files(const void *a, const void *b)
{
	return strcmp(((const struct tfev_file *)a)->path, ((const struct tfev_file *)b)->path);
}

/* Whether the file repeats the one of that name beside it. The listing is sorted. */
static bool is_copy_of(const struct tfev_listing *listing, const struct tfev_file *file, struct tfev_str name)
{
	char path[PATH_MAX];
	struct tfev_error ignored; /* No file has a path that is too long. */
	int directory_size = (int)(tfev_path_base(tfev_str(file->path)).data - file->path);

	if (tfev_path_format(path, &ignored, "%.*s%.*s", directory_size, file->path, (int)name.size, name.data))
		return false;

	const struct tfev_file *original = bsearch(&(struct tfev_file){.path = path}, listing->files.items,
	                                           listing->files.count, sizeof *file, compare_files);

	return original && tfev_begins_like(file, original);
}

/* Why the file is left out as a copy, or NULL. */
static const char *describe_copy(struct tfev_search *search, const struct tfev_listing *listing,
                                 const struct tfev_file *file)
{
	struct tfev_str name = tfev_path_base(tfev_str(file->path));
	struct tfev_str target = tfev_name_after_transfer(name);

	if (target.size && ((search->flags & TFEV_LOG_FOLLOWED) || is_copy_of(listing, file, target)))
		return "the temporary copy of a transfer";

	/* zstd, unlike gzip, keeps the original. */
	if (tfev_str_ends(name, ".zst") && is_copy_of(listing, file, tfev_path_drop_compression(name)))
		return "a compressed copy of the file beside it";
	return NULL;
}

/* What becomes of a run that has no event file, but a DVC pointer to one. */
static enum tfev_status meet_dvc_pointer(struct tfev_search *search, const struct tfev_listing *listing,
                                         const char *path, struct tfev_error *err)
{
	struct tfev_obstacle absent = {
		path, listing->path, .cause = "the event file that it stands for is absent; `dvc pull` fetches it"};

	return tfev_search_meet_obstacle(search, absent, err);
}

/* Fills run->files, which has room for the whole listing. */
static enum tfev_status choose_files(struct tfev_search *search, const struct tfev_listing *listing,
                                     struct tfev_run *run, struct tfev_error *err)
{
	const char *dvc_pointer = NULL;

	for (size_t i = 0; i < listing->files.count; i++) {
		const struct tfev_file *file = &listing->files.items[i];
		const char *copy = describe_copy(search, listing, file);

		if (tfev_is_side_file(file) ||
		    (run->file_count && tfev_is_side_file_of(file, run->files[run->file_count - 1].path))) {
			tfev_search_skip_side_file(search, file->path);
			dvc_pointer = tfev_str_ends(tfev_str(file->path), ".dvc") ? file->path : dvc_pointer;
		} else if (copy) {
			tfev_note(search->env, "%s: skipped: %s", file->path, copy);
		} else if (!file->is_in_archive && tfev_search_finds_unreadable(search, file->path)) {
			TFEV_TRY(tfev_search_meet_obstacle(
				search, (struct tfev_obstacle){file->path, listing->path, .error = errno}, err));
		} else {
			run->files[run->file_count++] = *file;
		}
	}
	return dvc_pointer && !run->file_count ? meet_dvc_pointer(search, listing, dvc_pointer, err) : TFEV_OK;
}

enum tfev_status tfev_search_add_listing(struct tfev_search *search, struct tfev_listing *listing,
                                         struct tfev_error *err)
{
	struct tfev_run run = {.device = listing->device, .inode = listing->inode};

	if (listing->has_journal)
		TFEV_TRY(tfev_search_meet_journal(search, listing->path, err));
	if (listing->files.count == 0)
		return TFEV_OK;
	run.files = tfev_calloc(listing->files.count, sizeof *run.files);
	if (!run.files)
		return tfev_no_memory(err);
	TFEV_SORT(listing->files, compare_files);

	enum tfev_status status = choose_files(search, listing, &run, err);

	if (status == TFEV_OK && run.file_count)
		status = tfev_search_add_run(search, tfev_search_below_root(search, listing->path), run, err);
	free(run.files);
	return status;
}
