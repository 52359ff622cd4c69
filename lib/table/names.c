#include "table/names.h"

static const char *const sure_steps[] = {"globalstep",     "step",           "trainstep", "trainingstep",
                                         "currentsteps",   "iteration",      "iter",      "trainingiteration",
                                         "totaltimesteps", "timestepstotal", NULL};
static const char *const likely_steps[] = {
	"globalsteps", "numupdates", "steps",        "numsteps",          "totalsteps",
	"timesteps",   "timestep",   "envsteps",     "iterations",        "iters",
	"itr",         "it",         "update",       "updates",           "batch",
	"batchidx",    "globaliter", "numtimesteps", "totalenvinteracts", NULL};
static const char *const coarse_steps[] = {"epoch", "epochs", "episode", "round", "generation", NULL};

static const char *const times[] = {"walltime", "timestamp", "timestamps", "unixtime",  "datetime", "time",
                                    "ts",       "createdat", "date",       "walltimes", NULL};
static const char *const tags[] = {"tag", "metric", "metricname", "key", "name", "variable", NULL};
static const char *const values[] = {"value", "values", "metricvalue", NULL};
static const char *const runs[] = {"run",   "runid",   "runname",   "runuuid",    "seed",         "fold",
                                   "trial", "trialid", "trialname", "experiment", "experimentid", NULL};
static const char *const labels[] = {"split",   "phase", "mode",       "stage",     "set",     "subset",
                                     "dataset", "rank",  "worker",     "host",      "device",  "gpu",
                                     "model",   "algo",  "algorithm",  "method",    "variant", "pid",
                                     "tid",     "iface", "filesystem", "mountedon", NULL};
static const char *const counted_things[] = {
	"step",    "steps",      "timestep", "timesteps",    "iter",   "iters",    "iteration",  "iterations",
	"itr",     "it",         "epoch",    "epochs",       "ep",     "update",   "updates",    "batch",
	"batches", "episode",    "episodes", "round",        "rounds", "gen",      "generation", "frame",
	"frames",  "samples",    "examples", "tokens",       "images", "kimg",     "seen",       "tick",
	"ticks",   "cycle",      "trees",    "interactions", "evals",  "progress", "xs",         "checkpoint",
	"ckpt",    "estimators", "gstep",    "minibatch",    "i",      NULL};
static const char *const words_after_things[] = {
	"count", "counter", "num",     "number",    "no",      "nr", "idx", "index", "total",
	"done",  "sampled", "trained", "processed", "elapsed", "so", "far", NULL};
static const char *const totals[] = {"total",  "totals", "grandtotal", "subtotal",
                                     "totale", "totaal", "gesamt",     NULL};
static const char *const summaries[] = {"sum",    "average", "averages", "avg",      "mean",  "median",
                                        "min",    "minimum", "max",      "maximum",  "std",   "stdev",
                                        "stddev", "count",   "overall",  "summary",  "summe", "mittelwert",
                                        "somme",  "moyenne", "suma",     "promedio", NULL};

bool tfev_name_is(struct tfev_str name, const char *word)
{
	for (size_t i = 0; i < name.size; i++) {
		char c = tfev_lower(name.data[i]);

		if (c != ' ' && c != '_' && c != '-' && c != '.' && (!*word || c != *word++))
			return false;
	}
	return !*word;
}

static int position(struct tfev_str name, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (tfev_name_is(name, words[i]))
			return i;
	return TFEV_NO_RANK;
}

/* Within a list of fewer than 50 words. */
static int position_of_last_part(struct tfev_str name, const char *const *words)
{
	struct tfev_str path;
	struct tfev_str last;

	return tfev_str_split_last(name, '/', &path, &last) ? 50 + position(last, words) : position(name, words);
}

int tfev_step_rank(struct tfev_str name)
{
	int rank =
		TFEV_MIN(position_of_last_part(name, sure_steps), 100 + position_of_last_part(name, likely_steps));

	rank = TFEV_MIN(rank, 200 + position_of_last_part(name, coarse_steps));
	return TFEV_MIN(rank, TFEV_NO_RANK);
}

bool tfev_is_surely_step(struct tfev_str name)
{
	return position(name, sure_steps) < TFEV_NO_RANK;
}

bool tfev_is_coarse_step(struct tfev_str name)
{
	return position(name, coarse_steps) < TFEV_NO_RANK;
}

static bool is_capital(char c)
{
	return c != tfev_lower(c);
}

/* The last word starts after a byte that is no letter, or at a capital after a small letter. */
static struct tfev_str last_word(struct tfev_str name)
{
	size_t start = name.size;

	while (start > 0 && tfev_is_letter(name.data[start - 1]) &&
	       !(start < name.size && is_capital(name.data[start]) && !is_capital(name.data[start - 1])))
		start--;
	return tfev_str_skip(name, start);
}

bool tfev_hints_at_step(struct tfev_str name)
{
	struct tfev_str word = last_word(name);
	struct tfev_str before = tfev_str_head(name, name.size - word.size);

	/* As in "update_count" and "TimestepsSoFar". */
	for (int i = 0; i < 2 && before.size && position(word, words_after_things) < TFEV_NO_RANK; i++) {
		before.size -= !tfev_is_letter(before.data[before.size - 1]);
		word = last_word(before);
		before.size -= word.size;
	}

	/* "ms_per_step" and "ms/step" are rates. */
	if (before.size && (tfev_str_ends(before, "s/") ||
	                    tfev_name_is(last_word(tfev_str_head(before, before.size - 1)), "per")))
		return false;
	return position(word, counted_things) < TFEV_NO_RANK ||
	       (tfev_str_take(&word, "n") && word.size > 3 && position(word, counted_things) < TFEV_NO_RANK);
}

/* Without a colon or a remark in brackets after it, or Markdown's asterisks around it. */
static struct tfev_str bare_word(struct tfev_str cell)
{
	while (tfev_str_take(&cell, "*"))
		continue;
	while (tfev_str_ends(cell, "*") || tfev_str_ends(cell, ":"))
		cell.size--;
	if (tfev_str_ends(cell, ")"))
		(void)tfev_str_split(&(struct tfev_str){cell.data, cell.size}, '(', &cell);
	return cell;
}

bool tfev_is_total_word(struct tfev_str cell)
{
	return position(bare_word(cell), totals) < TFEV_NO_RANK;
}

bool tfev_is_summary_word(struct tfev_str cell)
{
	return tfev_is_total_word(cell) || position(bare_word(cell), summaries) < TFEV_NO_RANK;
}

int tfev_time_rank(struct tfev_str name)
{
	return TFEV_MIN(position_of_last_part(name, times), TFEV_NO_RANK);
}

int tfev_tag_rank(struct tfev_str name)
{
	return position(name, tags);
}

bool tfev_is_value_name(struct tfev_str name)
{
	return position(name, values) < TFEV_NO_RANK;
}

bool tfev_is_run_name(struct tfev_str name)
{
	return position(name, runs) < TFEV_NO_RANK;
}

bool tfev_is_label_name(struct tfev_str name)
{
	return tfev_is_run_name(name) || position(name, labels) < TFEV_NO_RANK ||
	       position(name, tags) < TFEV_NO_RANK;
}

bool tfev_split_named_count(struct tfev_str text, struct tfev_str *count)
{
	size_t letters = 0;

	while (letters < text.size && tfev_is_letter(text.data[letters]))
		letters++;
	*count = tfev_str_skip(text, letters);
	(void)(tfev_str_take(count, " ") || tfev_str_take(count, "_") || tfev_str_take(count, "-"));
	for (size_t i = 0; i < count->size; i++)
		if (!tfev_is_digit(count->data[i]))
			return false;
	return count->size && position(tfev_str_head(text, letters), counted_things) < TFEV_NO_RANK;
}
