#include "cli/advice.h"

#include "base/vec.h"

#define ONE_NAME "to give tags one name, write --derive NEW=OLD"

static const struct {
	const char *command, *word, *advice;
} guesses[] = {
	{"", "tail", "`tfev dump --follow` prints new points, and `tfev plot --follow` draws them"},
	{"", "ls", "`tfev inspect` lists the runs and tags"},
	{"", "export", "`tfev dump` prints the points as CSV, JSON or Parquet"},
	{"check", "--x",
     "`tfev diff --x` compares two runs by tokens; in a rule, write last(loss, to=first_step(tokens >= "
     "1e9))"},
	{"compare", "--rename", ONE_NAME},
	{"diff", "--baseline", "the baseline is the second argument: tfev diff LOG BASELINE"},
	{"diff", "--rename", ONE_NAME},
	{"plot", "--rename", ONE_NAME},
	{"plot", "--stats",
     "for other statistics than the norm, write `tfev summarize --stats LIST -o - FILE... | tfev plot -`"},
	{"report", "--rename", ONE_NAME},
	{"watch", "-e", "the condition follows --when"},
};

const char *cli_advice_for(const char *command, struct tfev_str word)
{
	for (size_t i = 0; i < TFEV_COUNT(guesses); i++)
		if (strcmp(guesses[i].command, command) == 0 && tfev_str_is(word, guesses[i].word))
			return guesses[i].advice;
	return NULL;
}
