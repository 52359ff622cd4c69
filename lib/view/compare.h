/* The leaderboard of a sweep: a row for each run, with the hparams that differ and the values of expressions;
 * or a row for each group of runs, with statistics of those values. */
#ifndef TFEV_VIEW_COMPARE_H
#define TFEV_VIEW_COMPARE_H

#include "expr/evaluate.h"
#include "view/sheet.h"

struct tfev_compare_options {
	struct tfev_query query;
	struct tfev_sheet_options sheet;
	struct tfev_words expressions; /* Without any, each scalar's last value. */
	struct tfev_words conditions;  /* All must hold for a row to be shown. */
	struct tfev_words
		statistics; /* Lists of names. With any, all runs are one group unless the query groups. */
	const char *sort, *baseline;
	bool reverse, all_hparams;
	size_t top;    /* 0 is all. */
	size_t digits; /* 0 is all. */
};

static inline struct tfev_cell tfev_result_cell(const struct tfev_result *result)
{
	if (result->is_bool)
		return tfev_bool_cell(result->number.real != 0);
	return result->text.data ? tfev_text_cell(result->text) : tfev_number_cell(result->number);
}

TFEV_MUST_USE enum tfev_status tfev_compare(const struct tfev_compare_options *options, struct tfev_sink *out,
                                            struct tfev_env *env, struct tfev_error *err);

/* Prints nothing, and adds to a set the name of each run that the rows would stand for. The log must have
 * been opened with TFEV_LOG_REREAD. */
TFEV_MUST_USE enum tfev_status tfev_compare_list_runs(const struct tfev_compare_options *options,
                                                      struct tfev_log *log, struct tfev_map *names,
                                                      struct tfev_env *env, struct tfev_error *err);

#endif
