#include "cli/parser.h"

#include <assert.h>
#include <stdio.h>

#include "base/match.h"
#include "base/parse.h"
#include "cli/advice.h"
#include "cli/values.h"

#define ARGS struct cli
const struct cli_option cli_common_options[] = {
	CLI_VALUE('j', "threads", "N", cli_size, env.threads, "threads to use (default: the usable cores)"),
	CLI_FLAG('q', "quiet", quiet, "hide notes"),
	CLI_FLAG('h', "help", help, "show this help"),
	{0},
};

static void add_slots(struct cli_parser *parser, const struct cli_option *table, char *fields)
{
	for (const struct cli_option *option = table; option->name || option->group; option++) {
		assert(parser->count < CLI_MAX_OPTIONS);
		if (option->group)
			add_slots(parser, option->group, fields + option->offset);
		else
			parser->slots[parser->count++] = (struct cli_slot){option, table, fields + option->offset};
	}
}

enum tfev_status cli_parser_start(struct cli_parser *parser, const struct cli_command *command,
                                  struct cli *cli, struct tfev_error *err)
{
	*parser = (struct cli_parser){.command = command, .cli = cli, .args = tfev_calloc(1, command->args_size)};
	if (!parser->args)
		return tfev_no_memory(err);
	add_slots(parser, command->options, parser->args);
	add_slots(parser, cli_common_options, (char *)cli);
	return TFEV_OK;
}

const struct cli_slot *cli_parser_find(const struct cli_parser *parser, struct tfev_str word)
{
	bool is_long = tfev_str_take(&word, "--");

	for (size_t i = 0; i < parser->count; i++) {
		const struct cli_option *option = parser->slots[i].option;

		if (is_long ? tfev_str_is(word, option->name)
		            : word.size == 2 && word.data[0] == '-' && word.data[1] == option->letter)
			return &parser->slots[i];
	}
	return NULL;
}

static enum tfev_status unknown_option(const struct cli_parser *parser, struct tfev_str word,
                                       struct tfev_error *err)
{
	struct tfev_nearest nearest = {.typed = word};
	const char *advice = cli_advice_for(parser->command->name, word);
	char name[64];

	if (advice)
		return tfev_fail(err, TFEV_USAGE, "unknown option %.*s; %s", TFEV_FMT(word), advice);
	for (size_t i = 0; i < parser->count && word.size > 2; i++) {
		(void)snprintf(name, sizeof name, "--%s", parser->slots[i].option->name);
		tfev_nearest_offer(&nearest, tfev_str(name));
	}
	if (tfev_str_is(word, "-o") || tfev_str_is(word, "--output"))
		return tfev_fail(err, TFEV_USAGE, "unknown option %.*s; %s prints to stdout, so write > FILE",
		                 TFEV_FMT(word), parser->command->name);
	return tfev_fail(err, TFEV_USAGE, "unknown option %.*s%s", TFEV_FMT(word), nearest.hint);
}

/* In "--time t", the word was probably meant for --time-col. */
static void suggest_column_option(const struct cli_parser *parser, const struct cli_option *option,
                                  const char *text, struct tfev_error *err)
{
	char name[64];

	(void)snprintf(name, sizeof name, "--%s-col", option->name);
	if (text && (tfev_is_letter(text[0]) || text[0] == '_') && cli_parser_find(parser, tfev_str(name)))
		tfev_error_hint(err, "for a column, write %s %s", name, text);
}

/* `text` is the value that was attached to the option, if any. *next is the following word. */
static enum tfev_status apply(const struct cli_parser *parser, const struct cli_slot *slot, const char *text,
                              char ***next, struct tfev_error *err)
{
	const struct cli_option *option = slot->option;
	double number;

	TFEV_TRY(TFEV_APPEND(parser->cli->given, option->name, err));
	if (text && !option->value)
		return tfev_fail(err, TFEV_USAGE, "--%s takes no value", option->name);
	if (!text && option->value && **next &&
	    (!option->value_is_optional || tfev_parse_double(tfev_str(**next), &number)))
		text = *(*next)++;
	if (!text && option->value && !option->value_is_optional)
		return tfev_fail(err, TFEV_USAGE, "--%s needs a value: %s", option->name, option->value);

	enum tfev_status status = option->parse(option, text, slot->field, err);

	if (status == TFEV_INVALID)
		status = TFEV_USAGE;
	if (status == TFEV_USAGE)
		suggest_column_option(parser, option, text, err);
	return tfev_locate(err, status, "--%s", option->name);
}

static enum tfev_status parse_long(const struct cli_parser *parser, const char *word, char ***next,
                                   struct tfev_error *err)
{
	struct tfev_str name = {word, strcspn(word, "=")};
	const struct cli_slot *slot = cli_parser_find(parser, name);

	if (!slot)
		return unknown_option(parser, name, err);
	return apply(parser, slot, word[name.size] ? word + name.size + 1 : NULL, next, err);
}

static enum tfev_status parse_letters(const struct cli_parser *parser, const char *word, char ***next,
                                      struct tfev_error *err)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct cli_slot *slot = cli_parser_find(parser, (struct tfev_str){(char[]){'-', *letter}, 2});

		if (!slot)
			return unknown_option(parser, tfev_str(word), err);
		parser->cli->has_short_x |= *letter == 'x';
		if (slot->option->value)
			return apply(parser, slot, letter[1] ? letter + 1 : NULL, next, err);
		TFEV_TRY(apply(parser, slot, NULL, next, err));
	}
	return TFEV_OK;
}

static enum tfev_status count_operands(const struct cli_command *command, const struct tfev_words *operands,
                                       struct tfev_error *err)
{
	if (operands->count < command->least_operands)
		return tfev_fail(err, TFEV_USAGE, "%s needs %s", command->name, command->operands);
	if (command->most_operands && operands->count > command->most_operands)
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is one argument too many; %s takes %s",
		                 operands->items[command->most_operands], command->name, command->operands);
	return TFEV_OK;
}

enum tfev_status cli_parse(struct cli_parser *parser, char **words, struct tfev_error *err)
{
	struct cli *cli = parser->cli;
	bool options_ended = false;

	while (*words && !cli->help) {
		const char *word = *words++;

		if (options_ended || word[0] != '-' || word[1] == '\0') {
			TFEV_TRY(TFEV_APPEND(cli->operands, word, err));
			cli->operands_before_dashes += !options_ended;
		} else if (strcmp(word, "--") == 0) {
			options_ended = true;
		} else {
			TFEV_TRY(word[1] == '-' ? parse_long(parser, word, &words, err)
			                        : parse_letters(parser, word, &words, err));
		}
	}
	return cli->help ? TFEV_OK : count_operands(parser->command, &cli->operands, err);
}

void cli_parser_free(struct cli_parser *parser)
{
	for (size_t i = 0; i < parser->count; i++)
		if (parser->slots[i].option->parse == cli_words || parser->slots[i].option->parse == cli_definition)
			free(((struct tfev_words *)parser->slots[i].field)->items);
	free(parser->args);
	free(parser->cli->operands.items);
	free(parser->cli->given.items);
}
