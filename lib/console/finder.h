/* Finds the patterns of a printed log. It works in stages, each with a header of its own:
 *
 *     sample.h     keeps a bounded choice of the lines
 *     shapes.h     sorts them by shape; fields.h, headers.h and bare_numbers.h name the numbers
 *     families.h   groups the shapes by print statement, and measures how each number behaves
 *     counters.h   picks each family's own step and epoch
 *     stepper.h    picks the family that reports on the training, and the step that the log goes by
 *     choose.h     picks the families that hold metrics, with the help of placing.h, lone_lines.h and doubt.h
 *     tags.h       gives each value a tag
 *     spell.h      writes the patterns
 *
 * No stage knows any framework.
 *
 * A later line can change what an earlier one seems to mean, but points that were written cannot be taken
 * back. So patterns are only ever added. To keep that promise for a log that is read again after it has
 * grown, the finder notes a fingerprint of the sample whenever a decision adds a pattern. When the next
 * reading has reached the same sample, it makes the same decision before it goes on. */
#ifndef TFEV_CONSOLE_FINDER_H
#define TFEV_CONSOLE_FINDER_H

#include "base/env.h"
#include "console/placing.h"
#include "console/sample.h"

/* Start it with tfev_finder_init. It must not be moved. */
struct tfev_finder {
	struct tfev_patterns patterns;
	bool has_news; /* Lines have been sampled since the last decision that could change it. */

	/* Private. */
	struct tfev_buf *decisions; /* Fingerprints, of 8 bytes each; or NULL. */
	uint64_t sample_hash;
	struct tfev_line_sample sample;
	struct tfev_shapes shapes;
	struct tfev_families families;
	struct tfev_placings placings;
	struct tfev_map tags, pattern_texts;
	struct tfev_tokens tokens;
	struct tfev_buf text;
	bool has_too_many_patterns;
};

/* `decisions` is NULL, or has the decisions of earlier readings of any logs, and gets this one's added. */
void tfev_finder_init(struct tfev_finder *finder, const struct tfev_table_options *options,
                      struct tfev_buf *decisions);

/* Takes the log's next lines. */
TFEV_MUST_USE enum tfev_status tfev_finder_add(struct tfev_finder *finder, const struct tfev_line_list *lines,
                                               struct tfev_error *err);

/* Adds the patterns that the lines so far call for, and never changes one. Unless the log has ended, lines
 * whose meaning is in doubt get none yet. */
TFEV_MUST_USE enum tfev_status tfev_finder_decide(struct tfev_finder *finder, bool log_has_ended,
                                                  struct tfev_error *err);

/* After a decision: whether the text is a printed log, and not a table with some odd rows. */
bool tfev_finder_found_log(const struct tfev_finder *finder);

/* After a decision: whether the text may be the start of a printed log, since no rows recur in it. */
bool tfev_finder_found_banner(const struct tfev_finder *finder);

/* After the last decision: says in a few words where the steps come from. */
void tfev_finder_describe_steps(const struct tfev_finder *finder, struct tfev_buf *out);

/* After the last decision: names the numbers that the patterns leave out, and any limit that was met. */
void tfev_finder_remark(const struct tfev_finder *finder, const char *input_name, struct tfev_env *env);

void tfev_finder_free(struct tfev_finder *finder);

#endif
