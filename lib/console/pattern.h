/* The language of --pattern, which tfev-patterns(7) describes:
 *
 *     step {step} | loss {train/loss}
 *     {:line}{:once}[{time}] Epoch {:epoch}/{#} val_loss: {val_loss} */
#ifndef TFEV_CONSOLE_PATTERN_H
#define TFEV_CONSOLE_PATTERN_H

#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

/* What a part of a pattern matches. The kinds from TFEV_PART_VALUE on are fields: each gives a capture. */
enum tfev_part_kind {
	TFEV_PART_TEXT,
	TFEV_PART_BLANKS,
	TFEV_PART_ANYTHING, /* {} */
	TFEV_PART_FILLER,   /* {*} */
	TFEV_PART_IGNORED,  /* {#} */
	TFEV_PART_VALUE,
	TFEV_PART_STEP,
	TFEV_PART_EPOCH,
	TFEV_PART_BATCH,
	TFEV_PART_PROGRESS,
	TFEV_PART_TOTAL,
	TFEV_PART_TIME,
	TFEV_PART_RUN,
};

struct tfev_part {
	enum tfev_part_kind kind;
	struct tfev_str text; /* The text to match, or the tag of a value. An epoch may have a tag too. */
};

enum tfev_pattern_flag {
	TFEV_WHOLE_LINE = 1 << 0,    /* The pattern must match the whole line, and then no later one is tried. */
	TFEV_BY_EPOCH = 1 << 1,      /* Values go to the epoch, in place of the step. */
	TFEV_BY_COUNT = 1 << 2,      /* Steps count the lines. */
	TFEV_BY_NEXT = 1 << 3,       /* Values go to the next step that is seen, in place of the last. */
	TFEV_ONCE = 1 << 4,          /* A tag gets one value at a step: the first. */
	TFEV_LAST_WINS = 1 << 5,     /* A tag gets one value at a step: the last. */
	TFEV_COMMA_IS_MARK = 1 << 6, /* 1,234 is less than 2. */
	TFEV_LEADS = 1 << 7,         /* Steps count the lines, and other lines may follow. */
	TFEV_FOLLOWS = 1 << 8,       /* Values go to the step of the last line that leads. */
};

struct tfev_pattern {
	struct tfev_str text; /* As it was written. */
	struct tfev_part *parts;
	size_t part_count;
	size_t field_count;
	unsigned flags;
	unsigned kinds;          /* A bit for each kind of part that the pattern has. */
	struct tfev_str heading; /* If not empty, a line that matches opens the section of this name. */
	struct tfev_str under;   /* If not empty, the pattern holds only in the section of this name. */
};

/* Zeroed, the list is empty. Patterns are only ever added, and never move. */
struct tfev_patterns {
	struct tfev_pattern **items;
	size_t count, capacity;
	struct tfev_arena arena;
};

/* Compiles a copy of the text. A fault in the text is TFEV_USAGE, with an excerpt. */
TFEV_MUST_USE enum tfev_status tfev_patterns_add(struct tfev_patterns *patterns, struct tfev_str text,
                                                 struct tfev_error *err);

/* Adds each line of a file that has a brace and is no # comment, so that all that --dry-run prints will do.
 */
TFEV_MUST_USE enum tfev_status tfev_patterns_load(struct tfev_patterns *patterns, const char *path,
                                                  struct tfev_error *err);

void tfev_patterns_free(struct tfev_patterns *patterns);

static inline bool tfev_pattern_has(const struct tfev_pattern *pattern, enum tfev_part_kind kind)
{
	return pattern->kinds >> kind & 1;
}

/* These write a pattern piece by piece, in the way that tfev_patterns_add reads it. */
void tfev_spell_flags(struct tfev_buf *out, unsigned flags, struct tfev_str heading, struct tfev_str under);
void tfev_spell_part(struct tfev_buf *out, struct tfev_part part);

#endif
