/* Chooses the lines of a log that the finder looks at, so that its time and memory are bounded. It keeps the
 * first lines of each layout wherever they appear, their neighbours, and stretches from all over the log. */
#ifndef TFEV_CONSOLE_SAMPLE_H
#define TFEV_CONSOLE_SAMPLE_H

#include "base/vec.h"
#include "console/screen.h"

/* The lines of a piece of a log. Zeroed, it is empty. */
struct tfev_line_list {
	struct tfev_listed_line {
		struct tfev_str text;
		uint32_t layout; /* The same for lines that have the same letters. */
	} * items;
	size_t count, capacity;
	struct tfev_screen screen;
};

/* Replaces the lines with those of the text, which they may point into. This is most of the work of sampling,
 * and needs no order. */
TFEV_MUST_USE enum tfev_status tfev_line_list_fill(struct tfev_line_list *list, struct tfev_str text,
                                                   struct tfev_error *err);
void tfev_line_list_free(struct tfev_line_list *list);

/* Zeroed, it is ready for the first line. */
struct tfev_line_sample {
	struct tfev_layout_count *counts;
	uint64_t lines; /* All the lines so far. */
	size_t bytes_kept;
	uint64_t keep_until; /* The lines before this one are kept, whatever they are. */
	uint64_t next_stretch;
	uint64_t skipped;          /* The lines since the last one that was kept. */
	struct tfev_buf before[2]; /* The last of those, in turns. */
};

/* `follows_gap` says that lines were left out just before this one. */
typedef enum tfev_status tfev_keep_line_fn(void *context, struct tfev_str line, bool follows_gap,
                                           struct tfev_error *err);

/* Takes the log's next line, and calls `keep` for it or not; and perhaps first for the lines before it. */
TFEV_MUST_USE enum tfev_status tfev_line_sample_add(struct tfev_line_sample *sample,
                                                    struct tfev_listed_line line, tfev_keep_line_fn *keep,
                                                    void *context, struct tfev_error *err);

void tfev_line_sample_free(struct tfev_line_sample *sample);

#endif
