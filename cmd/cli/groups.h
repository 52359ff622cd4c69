/* The options that several commands share, so that each is spelled the same everywhere. Also brings in all
 * that an option table needs. */
#ifndef TFEV_CMD_CLI_GROUPS_H
#define TFEV_CMD_CLI_GROUPS_H

#include "cli/command.h"
#include "cli/values.h"
#include "view/findings.h"
#include "write/writer.h"

extern const struct cli_option cli_query_options[];    /* struct tfev_query */
extern const struct cli_option cli_selector_options[]; /* The same without --skim. */
extern const struct cli_option cli_grouping_options[]; /* struct tfev_query, for read/run_groups.h */
extern const struct cli_option cli_sheet_options[];    /* struct tfev_sheet_options, but for the format */
extern const struct cli_option cli_write_options[];    /* struct tfev_write_options */

extern const char *const cli_sheet_formats[];
extern const char *const cli_verdict_formats[];

#define CLI_FORMAT(field, formats, help)                                              \
	CLI_VALUE('f', "format", "FORMAT", cli_format, field, help, .choices = (formats), \
	          .heading = CLI_FOR_PRINTING)
#define CLI_EMA(field)                                                                   \
	CLI_VALUE(0, "ema", "DECAY", cli_decay, field,                                       \
	          "also write each scalar's moving average as TAG/ema (default decay 0.95)", \
	          .value_is_optional = true, .heading = CLI_FOR_WRITING)
#define CLI_NEW_ONLY(field)                                                              \
	CLI_FLAG(0, "new-only", field, "add only the points that the run does not have yet", \
	         .heading = CLI_FOR_WRITING)
#define CLI_BASELINE(field)                                                                      \
	CLI_VALUE(0, "baseline", "LOG", cli_text, field, "the log or dump that baseline(...) reads", \
	          .completion = CLI_FILES, .heading = CLI_FOR_EXPRESSIONS)
#define CLI_SMOOTH(field)                                  \
	CLI_VALUE(0, "smooth", "WEIGHT", cli_smoothing, field, \
	          "smooth scalars as TensorBoard does (default weight 0.6)", .value_is_optional = true)
#define CLI_X_TAG(field)                                                                                    \
	CLI_VALUE(0, "x", "TAG", cli_x_tag, field, "a rising scalar, such as tokens, in the place of the step", \
	          .completion = CLI_TAGS)
#define CLI_DIGITS(field)                                                                     \
	CLI_VALUE(0, "digits", "N", cli_size, field, "round the results to N significant digits", \
	          .heading = CLI_FOR_PRINTING)
#define CLI_SYSTEM_STATS(field) \
	CLI_FLAG(0, "system-stats", field, "also read W&B's system statistics, as system/...")
#define CLI_DRY_RUN(field) CLI_FLAG('n', "dry-run", field, "say what would be done, and write nothing")

/* Takes the run from $TFEV_RUN unless -o names one, and fails if there is none that can be used. */
TFEV_MUST_USE enum tfev_status cli_settle_output(struct cli *cli, struct tfev_write_options *options,
                                                 struct tfev_error *err);

/* Settles where the output goes, and opens the writer. Pass the outcome of the work, or of this, to
 * cli_close_writer, which commits if all went well. */
TFEV_MUST_USE enum tfev_status cli_open_writer(struct cli *cli, struct tfev_write_options *options,
                                               struct tfev_writer *writer, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status cli_close_writer(struct tfev_writer *writer, enum tfev_status status,
                                                struct tfev_error *err);

/* Makes the answer no if the verdict has a failure. `status` is the judge's. */
TFEV_MUST_USE enum tfev_status cli_take_answer(struct cli *cli, struct tfev_verdict *verdict,
                                               enum tfev_status status, struct tfev_error *err);

/* The same, and finishes the findings. */
TFEV_MUST_USE enum tfev_status cli_conclude(struct cli *cli, struct tfev_findings *findings,
                                            enum tfev_status status, struct tfev_error *err);

/* Fails if `path` is "-" and stdout is a terminal. */
TFEV_MUST_USE enum tfev_status cli_check_binary_output(const struct cli *cli, const char *path,
                                                       struct tfev_error *err);

#endif
