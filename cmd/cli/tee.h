/* --tee, which makes tfev safe behind a job. The process divides in two. The first, the copier, copies stdin
 * to stdout. Its child, the importer, runs the command on a second copy, and may fail, hang or crash without
 * the job noticing. */
#ifndef TFEV_CMD_CLI_TEE_H
#define TFEV_CMD_CLI_TEE_H

#include "cli/parser.h"

/* Whether --tee was given. `parsed` is the outcome of parsing `words`: a mistake among them must not end the
 * job either. */
bool cli_tee_is_wanted(const struct cli_parser *parser, char **words, enum tfev_status parsed);

/* Returns twice, as fork does. In the importer it returns `parsed` at once, with the second copy as stdin and
 * with stdout led to stderr. In the copier it sets cli->is_copier, and returns when stdin and the importer
 * have both ended: with a failure of the copier's own, or else with cli->importer_status set. */
TFEV_MUST_USE enum tfev_status cli_tee_start(struct cli *cli, enum tfev_status parsed,
                                             struct tfev_error *err);

/* Refuses operands and an --output that make no sense with --tee. */
TFEV_MUST_USE enum tfev_status cli_tee_check(const struct cli *cli, const char *output,
                                             struct tfev_error *err);

#endif
