#include "cli/help.h"

#include "cli/chart_groups.h"
#include "cli/input_groups.h"
#include "cli/rewrite_groups.h"

#define HELP_COLUMN 28
#define LINE_WIDTH 80

struct heading {
	const char *title;
	const struct cli_option *tables[2];
};

/* Each title, and the shared tables whose rows it gathers. */
static const struct heading headings[] = {
	[CLI_OWN] = {"Options", {NULL}},
	[CLI_FOR_WRITING] = {"Options for writing", {cli_write_options, cli_output_options}},
	[CLI_FOR_CHARTS] = {"Options for charts", {cli_chart_options}},
	[CLI_FOR_GROUPS] = {"Options for groups of runs", {cli_grouping_options}},
	[CLI_FOR_EXPRESSIONS] = {"Options for expressions", {NULL}},
	[CLI_FOR_ARRAYS] = {"Options for columns and arrays", {cli_column_options, cli_array_options}},
	[CLI_FOR_TABLES] = {"Options for reading tables", {cli_dialect_options}},
	[CLI_FOR_PRINTING] = {"Options for printing", {cli_sheet_options}},
	[CLI_FOR_SELECTING] = {"Options for selecting", {cli_selector_options, cli_query_options}},
	[CLI_FOR_ALL] = {"Options of every command", {cli_common_options}},
};

static const struct heading *heading_of(const struct cli_slot *slot)
{
	for (size_t i = 0; i < TFEV_COUNT(headings); i++)
		for (size_t j = 0; j < TFEV_COUNT(headings[i].tables); j++)
			if (headings[i].tables[j] == slot->table)
				return &headings[i];
	return &headings[slot->option->heading];
}

/* Adds words to the line that began at *line, continuing under the help column. */
static void add_wrapped(struct tfev_buf *out, size_t *line, const char *text, const char *ending)
{
	struct tfev_str rest = tfev_str(text);
	struct tfev_str word;

	while (tfev_str_split(&rest, ' ', &word)) {
		if (out->size - *line + 2 + word.size > LINE_WIDTH) {
			tfev_buf_byte(out, '\n');
			*line = out->size;
		}
		tfev_buf_repeat(out, ' ', out->size - *line < HELP_COLUMN ? HELP_COLUMN - (out->size - *line) : 1);
		tfev_buf_add(out, word);
	}
	tfev_buf_text(out, ending);
}

static void add_option(struct tfev_buf *out, const struct cli_option *option)
{
	size_t line = out->size;

	if (option->letter)
		tfev_buf_printf(out, "  -%c, --%s", option->letter, option->name);
	else
		tfev_buf_printf(out, "      --%s", option->name);
	if (option->value)
		tfev_buf_printf(out, option->value_is_optional ? " [%s]" : " %s", option->value);
	tfev_buf_byte(out, ' ');

	add_wrapped(out, &line, option->help, option->choices ? ":" : "");
	for (const char *const *choice = option->choices; choice && *choice; choice++)
		add_wrapped(out, &line, *choice, choice[1] ? "," : "");
	tfev_buf_byte(out, '\n');
}

/* Adds nothing if the command has no option under the heading. */
static void add_options_under(struct tfev_buf *out, const struct heading *heading,
                              const struct cli_parser *parser)
{
	bool has_title = false;

	for (size_t i = 0; i < parser->count; i++) {
		if (heading_of(&parser->slots[i]) != heading)
			continue;
		if (!has_title)
			tfev_buf_printf(out, "\n%s:\n", heading->title);
		has_title = true;
		add_option(out, parser->slots[i].option);
	}
}

void cli_help_command(struct tfev_buf *out, const struct cli_parser *parser)
{
	const struct cli_command *command = parser->command;
	struct tfev_str examples = tfev_str(command->examples);
	struct tfev_str line;

	tfev_buf_printf(out, "tfev %s: %s\n\nUsage: tfev %s [OPTION...] %s\n", command->name, command->summary,
	                command->name, command->operands);
	for (size_t i = 0; i < TFEV_COUNT(headings); i++)
		add_options_under(out, &headings[i], parser);

	tfev_buf_text(out, "\nExamples:\n");
	while (tfev_str_split(&examples, '\n', &line) && line.size)
		tfev_buf_printf(out, "  %.*s\n", TFEV_FMT(line));
	tfev_buf_printf(out, "\nThe manual has more: man tfev-%s\n", command->name);
}

void cli_help_overview(struct tfev_buf *out)
{
	tfev_buf_text(out, "tfev: write, read, judge and rewrite TensorBoard event files\n\n"
	                   "Usage: tfev COMMAND [OPTION...] [ARGUMENT...]\n");
	for (const struct cli_section *section = cli_sections; section->title; section++) {
		tfev_buf_printf(out, "\n%s:\n", section->title);
		for (const struct cli_command *const *command = section->commands; *command; command++)
			tfev_buf_printf(out, "  %-11s%s\n", (*command)->name, (*command)->summary);
	}
	tfev_buf_text(out, "\nA LOG is an event file, a run directory, a tree of runs, or - for stdin.\n"
	                   "Exit status: 0 done, 1 the answer is no, 2 wrong usage, 3 bad input or a failed\n"
	                   "write, 4 done but damaged bytes were skipped.\n\n"
	                   "See `tfev help COMMAND`, `tfev --version` and `man tfev`.\n");
}
