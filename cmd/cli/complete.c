#include "cli/complete.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/utf8.h"
#include "cli/parser.h"
#include "read/scan.h"

#define PATIENCE 0.5 /* Seconds to spend looking for tags. */

struct completion {
	struct cli *cli;
	struct tfev_str lead; /* "--tag=", if the value is attached to its option. */
	const char *typed;    /* After the lead. */
	struct tfev_map tags;
	double deadline;
	size_t points;
};

static bool is_printable(struct tfev_str text)
{
	while (text.size) {
		uint32_t code = tfev_utf8_next(&text);

		if (code == TFEV_BAD_UTF8 || tfev_is_control(code))
			return false;
	}
	return true;
}

static void offer(struct completion *completion, struct tfev_str word, const char *description)
{
	struct tfev_buf *out = &completion->cli->out.buf;

	if (!tfev_str_starts(word, completion->typed) || !is_printable(word))
		return;
	tfev_buf_add(out, completion->lead);
	tfev_buf_add(out, word);
	tfev_buf_printf(out, "%s%s\n", description ? "\t" : "", description ? description : "");
}

static void offer_commands(struct completion *completion)
{
	for (const struct cli_section *section = cli_sections; section->title; section++)
		for (const struct cli_command *const *command = section->commands; *command; command++)
			offer(completion, tfev_str((*command)->name), (*command)->summary);
}

static void offer_options(struct completion *completion, const struct cli_parser *parser)
{
	char name[64];

	for (size_t i = 0; i < parser->count; i++) {
		(void)snprintf(name, sizeof name, "--%s", parser->slots[i].option->name);
		offer(completion, tfev_str(name), parser->slots[i].option->help);
	}
}

static enum tfev_status offer_tag(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct completion *completion = context;
	size_t known = completion->tags.count;
	bool *seen = point->series->state;

	if (!*seen && !tfev_map_put(&completion->tags, point->series->tag, 1))
		return tfev_no_memory(err);
	*seen = true;
	if (completion->tags.count > known)
		offer(completion, point->series->tag, tfev_kind_names[point->series->kind]);
	return ++completion->points % 1024 == 0 && tfev_monotonic() > completion->deadline ? TFEV_END : TFEV_OK;
}

/* A word that turns out to be no log is passed over in silence. */
static void offer_from_log(struct completion *completion, const char *path, enum cli_completion wanted)
{
	static const struct tfev_visitor visitor = {.point = offer_tag, .state_size = sizeof(bool)};
	struct tfev_env silence = {0};
	struct tfev_query everything = {0};
	struct tfev_scan scan = {.query = &everything,
	                         .kinds = TFEV_SUMMARY_KINDS,
	                         .visitor = &visitor,
	                         .context = completion,
	                         .env = &silence};
	struct tfev_error ignored;
	struct tfev_log log;
	enum tfev_status status = tfev_log_open_path(&log, path, 0, &silence, &ignored);

	for (size_t i = 0; i < log.runs.count && status == TFEV_OK && tfev_monotonic() < completion->deadline;
	     i++) {
		if (wanted == CLI_RUNS)
			offer(completion, log.runs.items[i].name, NULL);
		else
			status = tfev_scan_runs(&scan, &log.runs.items[i], 1, &ignored);
	}
	tfev_log_free(&log);
}

static void offer_values(struct completion *completion, const struct cli_option *option, char **words)
{
	struct stat info;

	for (const char *const *choice = option->choices; choice && *choice; choice++)
		offer(completion, tfev_str(*choice), NULL);
	if (option->completion != CLI_TAGS && option->completion != CLI_RUNS)
		return;

	completion->deadline = tfev_monotonic() + PATIENCE;
	for (; words[1]; words++)
		if (**words != '-' && stat(*words, &info) == 0 && (S_ISDIR(info.st_mode) || S_ISREG(info.st_mode)))
			offer_from_log(completion, *words, option->completion);
}

static void complete_arguments(struct completion *completion, const struct cli_parser *parser, char **words,
                               size_t last)
{
	const char *equals = tfev_str_starts(tfev_str(words[last]), "--") ? strchr(words[last], '=') : NULL;
	const struct cli_slot *slot =
		cli_parser_find(parser, equals ? tfev_str_between(words[last], equals) : tfev_str(words[last - 1]));
	const struct cli_option *option = slot && slot->option->value ? slot->option : NULL;
	bool files = option ? option->completion == CLI_FILES : words[last][0] != '-';

	tfev_buf_text(&completion->cli->out.buf, files ? "files\n" : "words\n");
	if (equals) {
		completion->lead = tfev_str_between(words[last], equals + 1);
		completion->typed = equals + 1;
	}
	if (option)
		offer_values(completion, option, words + 1);
	else if (!files)
		offer_options(completion, parser);
}

enum tfev_status cli_complete(struct cli *cli, char **words, struct tfev_error *err)
{
	size_t last = 0;
	const struct cli_command *command;
	struct cli_parser parser;

	while (words[last] && words[last + 1])
		last++;

	struct completion completion = {.cli = cli, .typed = words[last] ? words[last] : ""};

	if (last == 0 || cli_find_command(words[0], &command, err) != TFEV_OK) {
		tfev_buf_text(&cli->out.buf, "words\n");
		if (last == 0)
			offer(&completion, TFEV_STR("help"), "show a command's options");
		if (last == 0 || (last == 1 && strcmp(words[0], "help") == 0))
			offer_commands(&completion);
		return TFEV_OK;
	}

	enum tfev_status status = cli_parser_start(&parser, command, cli, err);

	if (status == TFEV_OK)
		complete_arguments(&completion, &parser, words, last);
	cli_parser_free(&parser);
	tfev_map_free(&completion.tags);
	return status;
}
