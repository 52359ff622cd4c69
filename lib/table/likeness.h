/* Judges by its start whether a text is a table, for a caller that can also read printed logs. */
#ifndef TFEV_TABLE_LIKENESS_H
#define TFEV_TABLE_LIKENESS_H

#include "format/text.h"
#include "table/sniff.h"

enum tfev_table_likeness {
	TFEV_NO_TABLE, /* Sentences and settings, of which the reader of tables would make nonsense. */
	TFEV_UNLIKE_TABLE,
	TFEV_LIKE_TABLE,   /* Aligned columns under a header, which printed lines may resemble. */
	TFEV_SURELY_TABLE, /* JSON, CSV, TSV, or nothing but numbers. */
};

/* Whether more of the text would not change the judgement. */
bool tfev_is_enough_to_judge(struct tfev_str start);

/* Goes by what has been read of the text. `head` is zeroed or from an earlier call, and gets the layout that
 * was found, for tfev_table_open. Free it even after a failure. */
TFEV_MUST_USE enum tfev_status
tfev_judge_likeness(const struct tfev_text *text, const struct tfev_table_options *options,
                    struct tfev_csv_head *head, enum tfev_table_likeness *likeness, struct tfev_error *err);

#endif
