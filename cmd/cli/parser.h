/* GNU-style options, in any position. Long names cannot be abbreviated, so a new option never breaks a
 * script. */
#ifndef TFEV_CMD_CLI_PARSER_H
#define TFEV_CMD_CLI_PARSER_H

#include "cli/command.h"

#define CLI_MAX_OPTIONS 64

/* An option with its groups resolved. */
struct cli_slot {
	const struct cli_option *option;
	const struct cli_option *table; /* The table that the option is a row of. */
	void *field;
};

/* The options that every command has. */
extern const struct cli_option cli_common_options[];

struct cli_parser {
	const struct cli_command *command;
	struct cli *cli;
	void *args;
	struct cli_slot slots[CLI_MAX_OPTIONS]; /* The command's options, then the common ones. */
	size_t count;
};

/* Free the parser even after a failure. */
TFEV_MUST_USE enum tfev_status cli_parser_start(struct cli_parser *parser, const struct cli_command *command,
                                                struct cli *cli, struct tfev_error *err);

/* The option that a word such as "--tag" or "-t" names, or NULL. */
const struct cli_slot *cli_parser_find(const struct cli_parser *parser, struct tfev_str word);

/* Fills parser->args and cli->operands from the words after the command's name, which they borrow. */
TFEV_MUST_USE enum tfev_status cli_parse(struct cli_parser *parser, char **words, struct tfev_error *err);

void cli_parser_free(struct cli_parser *parser);

#endif
