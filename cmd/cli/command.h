/* A subcommand is constant data and one function. The parser, --help, shell completion and the test of the
 * man pages all read the same rows. */
#ifndef TFEV_CMD_CLI_COMMAND_H
#define TFEV_CMD_CLI_COMMAND_H

#include <stddef.h>

#include "base/env.h"
#include "base/sink.h"
#include "base/vec.h"

/* What a running command has from the process. */
struct cli {
	struct tfev_env env;
	struct tfev_sink out;
	struct tfev_words operands;
	size_t operands_before_dashes; /* How many operands precede "--"; all if there was none. */
	struct tfev_words given;       /* The long names of the options that were given. */
	bool has_short_x;              /* -x was given, which is easily taken for --x. */
	bool quiet, help;
	bool answer_is_no; /* Set by the command for exit status 1. */

	/* Under --tee, the process that copies runs no command, and ends with the status of the one that does. */
	bool is_copier;
	int importer_status;
};

/* What the shell should offer for an option's value. */
enum cli_completion {
	CLI_NOTHING,
	CLI_FILES,
	CLI_TAGS,
	CLI_RUNS,
};

/* The parts of --help, in order. */
enum cli_heading {
	CLI_OWN,
	CLI_FOR_WRITING,
	CLI_FOR_CHARTS,
	CLI_FOR_GROUPS,
	CLI_FOR_EXPRESSIONS,
	CLI_FOR_ARRAYS,
	CLI_FOR_TABLES,
	CLI_FOR_PRINTING,
	CLI_FOR_SELECTING,
	CLI_FOR_ALL,
};

struct cli_option;

/* Stores an option's value in its field. text is NULL if the option came without one. */
typedef enum tfev_status cli_parse_fn(const struct cli_option *option, const char *text, void *field,
                                      struct tfev_error *err);

/* A row of an option table, which ends with a zeroed row. */
struct cli_option {
	const char *name;
	char letter;
	const char *value; /* What help calls the value. NULL for a flag. */
	cli_parse_fn *parse;
	size_t offset; /* Where the option's field lies in ARGS. */
	const char *help;

	const char *const *choices;
	enum cli_completion completion;
	enum cli_heading heading; /* For a shared row. The rows of a shared table need none: see cli/help.c. */
	bool value_is_optional;   /* The next argument is the value only if it is a number. */
	const struct cli_option *group; /* Makes the row stand for another table, whose struct is at `offset`. */
};

/* Each table is preceded by a definition of ARGS, the struct that its fields are members of. After the help
 * come any further members of the row. */
#define CLI_VALUE(letter_, name_, value_, parse_, field, ...)                       \
	{                                                                               \
		.letter = (letter_), .name = (name_), .value = (value_), .parse = (parse_), \
		.offset = offsetof(ARGS, field), .help = __VA_ARGS__                        \
	}
#define CLI_FLAG(letter, name, field, ...) CLI_VALUE(letter, name, NULL, cli_flag, field, __VA_ARGS__)
#define CLI_GROUP(table, field)                           \
	{                                                     \
		.group = (table), .offset = offsetof(ARGS, field) \
	}

struct cli_command {
	const char *name;
	const char *summary;
	const char *operands;                 /* The operands as the usage line shows them. */
	size_t least_operands, most_operands; /* most_operands is 0 for no limit. */
	const char *examples;                 /* Example command lines, each ending in a newline. */
	const char *if_missing; /* A hint for an operand that names no file, and may have been meant otherwise. */
	const struct cli_option *options;

	/* `args` is args_size bytes, zeroed and then filled in from the options. */
	size_t args_size;
	enum tfev_status (*run)(struct cli *cli, void *args, struct tfev_error *err);
};

struct cli_section {
	const char *title;
	const struct cli_command *commands[12]; /* The list of commands ends with NULL. */
};

/* Every command, as `tfev help` lists them. Ends with a zeroed section. */
extern const struct cli_section cli_sections[];

/* Fails with TFEV_USAGE and the nearest name. */
TFEV_MUST_USE enum tfev_status cli_find_command(const char *name, const struct cli_command **command,
                                                struct tfev_error *err);

#endif
