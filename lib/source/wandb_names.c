#include "source/wandb_names.h"

#include "base/file.h"
#include "base/match.h"
#include "record/frame.h"

#define EXTENSION ".wandb"

bool tfev_is_wandb_name(struct tfev_str name)
{
	return tfev_str_ends(tfev_path_drop_any_compression(name), EXTENSION) && !tfev_str_starts(name, "._");
}

static bool is_run_directory_name(struct tfev_str name)
{
	(void)tfev_str_take(&name, "offline-");
	return (tfev_str_take(&name, "run-") || tfev_str_take(&name, "dryrun-")) &&
	       tfev_glob_match(TFEV_STR("2[0-9][0-9][0-9][0-9][0-9][0-9][0-9]_[0-9][0-9][0-9][0-9][0-9][0-9]-?*"),
	                       name);
}

bool tfev_is_wandb_run_directory(const struct tfev_tracker_file *directory)
{
	return is_run_directory_name(tfev_path_base(tfev_str(directory->path)));
}

bool tfev_is_wandb_link(const char *path)
{
	struct tfev_str rest = tfev_str(path), name = tfev_path_base(rest);

	if (tfev_is_event_file_name(name))
		return false;
	for (struct tfev_str last; tfev_str_split_last(rest, '/', &rest, &last);)
		if (tfev_str_is(last, "files") && is_run_directory_name(tfev_path_base(rest)))
			return true;
	return tfev_str_is(name, "latest-run");
}

struct tfev_str tfev_wandb_id_in_name(const char *path)
{
	struct tfev_str name = tfev_path_base(tfev_str(path));
	struct tfev_str id = tfev_path_drop_any_compression(name);

	if (tfev_str_ends(id, EXTENSION))
		id.size -= strlen(EXTENSION);
	(void)tfev_str_take(&id, "run-");
	return id.size ? id : name;
}
