/* What the words in a name or a printed line suggest. These are hints: how the numbers behave counts for
 * more. */
#ifndef TFEV_TABLE_WORDS_H
#define TFEV_TABLE_WORDS_H

#include "base/str.h"

/* Whether a part of the name is a word such as loss, acc, reward or mAP. "loss_weight" is no score. */
bool tfev_names_score(struct tfev_str name);

/* The same, or a word such as lr or norm, which configuration has as often as a curve. */
bool tfev_names_metric(struct tfev_str name);

/* Whether the name has a score, and nothing else but a phase: "val loss" does, and "loss_scale" does not. */
bool tfev_is_plain_score(struct tfev_str name);

enum tfev_counter_kind {
	TFEV_NO_COUNTER,
	TFEV_SURELY_STEP, /* step, iter, global_step */
	TFEV_MAYBE_STEP,  /* batch, steps, updates: these may also be sizes. */
	TFEV_EPOCH,       /* epoch, episode, round */
};

/* Goes by the last word, as in "end of epoch"; but "best epoch" and "tokens per step" are no counters. */
enum tfev_counter_kind tfev_counter_kind_of(struct tfev_str name);

/* Whether a number of this name tells apart who printed the line, as rank, pid, fold and seed do. */
bool tfev_names_label(struct tfev_str name);

bool tfev_names_rank(struct tfev_str name);
bool tfev_names_best(struct tfev_str name);

/* Whether the name is that of an estimate such as eta, which makes no line a report. */
bool tfev_names_estimate(struct tfev_str name);

/* Whether the text has a word such as resuming or restored. The numbers after it are from the past. */
bool tfev_tells_of_resuming(struct tfev_str text);

/* The last part of the text that is a word such as train, valid, test or averaged; or nothing. */
struct tfev_str tfev_phase_in(struct tfev_str text);

/* Whether there is a phase, and it is not training. */
bool tfev_is_other_phase(struct tfev_str phase);
bool tfev_names_other_phase(struct tfev_str name);
bool tfev_ends_with_other_phase(struct tfev_str name);

bool tfev_is_level_word(struct tfev_str word);   /* INFO, DEBUG, WARNING and the like. */
bool tfev_is_warning_word(struct tfev_str word); /* Those of the levels that tell of trouble. */
bool tfev_is_prose_word(struct tfev_str word);   /* the, in, of, took and the like. */

#endif
