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

static const char *const times[] = {"walltime", "timestamp", "timestamps", "unixtime", "datetime",
                                    "time",     "ts",        "createdat",  "date",     NULL};
static const char *const tags[] = {"tag", "metric", "metricname", "key", "name", "variable", NULL};
static const char *const values[] = {"value", "values", "metricvalue", NULL};
static const char *const labels[] = {"split", "phase",      "mode",  "stage",   "set",  "subset", "dataset",
                                     "seed",  "fold",       "rank",  "worker",  "host", "device", "gpu",
                                     "model", "experiment", "runid", "runname", NULL};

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

bool tfev_is_label_name(struct tfev_str name)
{
	return position(name, labels) < TFEV_NO_RANK || position(name, tags) < TFEV_NO_RANK;
}
