/* What the commands that make a new directory share. */
#ifndef TFEV_CMD_CLI_REWRITE_GROUPS_H
#define TFEV_CMD_CLI_REWRITE_GROUPS_H

#include "cli/groups.h"
#include "rewrite/rewrite.h"

extern const struct cli_option cli_output_options[]; /* struct tfev_output_options */
extern const struct cli_option cli_rename_options[]; /* struct tfev_rewrite_options */

#define CLI_IN_PLACE(field) \
	CLI_FLAG('i', "in-place", field, "replace the files, and keep the originals as backups")
#define CLI_NO_BACKUP(field) CLI_FLAG(0, "no-backup", field, "with --in-place, keep no backups")

TFEV_MUST_USE enum tfev_status cli_rewrite(struct cli *cli, enum tfev_rewrite_job job,
                                           struct tfev_rewrite_options *options, struct tfev_error *err);

#endif
