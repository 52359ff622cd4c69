/* Which logs to read, and which of their points: the selectors that all reading commands share. */
#ifndef TFEV_READ_QUERY_H
#define TFEV_READ_QUERY_H

#include "base/optional.h"
#include "base/vec.h"
#include "summary/kind.h"

/* What becomes of a series' repeated or backward steps. read/selection.h applies these rules. */
enum tfev_overlap {
	TFEV_OVERLAP_UNSET,
	TFEV_OVERLAP_ALL,    /* Keep every point. */
	TFEV_OVERLAP_RESUME, /* A point at step s displaces the earlier points at steps >= s. */
	TFEV_OVERLAP_PURGE,  /* As RESUME, and so does a START marker at s > 0, in every series. */
	TFEV_OVERLAP_LAST,   /* Keep each step's last write, and order the series by step. */
	TFEV_OVERLAP_ERROR,  /* Fail at the first overlap. */
};

/* From TFEV_OVERLAP_ALL on, with a NULL at the end. */
extern const char *const tfev_overlap_names[];

/* Whether a later point can displace an earlier one. */
static inline bool tfev_overlap_takes_points_back(enum tfev_overlap rule)
{
	return rule == TFEV_OVERLAP_RESUME || rule == TFEV_OVERLAP_PURGE || rule == TFEV_OVERLAP_LAST;
}

struct tfev_step_range {
	bool given;
	int64_t first, last; /* Both included. */
};

struct tfev_shard {
	size_t index, count; /* Every count-th run, from the one at index. A count of 0 is every run. */
};

/* --derive. */
struct tfev_derive_options {
	struct tfev_words definitions;      /* First, so that it is freed like any repeated option. */
	const struct tfev_deriver *deriver; /* See read/deriver.h. NULL if there is no definition. */

	/* The scalars are for a new log. They are then float32, and one without any point is
	 * an error. */
	bool is_written;
};

/* Zeroed, it selects everything. */
struct tfev_query {
	struct tfev_words logs;
	struct tfev_words runs, tags, excludes; /* Globs. */
	unsigned kinds;                         /* 0 leaves the choice to the command. */
	struct tfev_step_range steps;
	struct tfev_optional_number since, until;
	struct tfev_shard shard;
	enum tfev_overlap overlap;
	bool skim; /* Pass over the large records that hold nothing selected, without checking them. */
	struct tfev_derive_options derive;

	int from;          /* Which runs of a directory to read: see TFEV_FROM_UNSET in source/source.h. */
	bool system_stats; /* Also read what a tracker measured of the machine. */

	/* For read/follow: one for each LOG. Of a LOG in another format, only what is new is then read. */
	struct tfev_news *news;

	bool fold;            /* Join the sub-runs of each trial; see read/fold.h. */
	size_t fold_depth;    /* If not 0, so many parts of a run's name are its trial. */
	struct tfev_words by; /* Lists of the hparams to group by; see read/run_groups.h. */
	const char *group_by; /* A regular expression to group the names of runs by, or NULL. */

	/* Unless NULL, check and diff leave their log and its baseline open there; see read/baseline.h. */
	struct tfev_open_logs *kept_open;
};

/* Whether the tag globs select a series. Events that are not summaries have no tag, so --tag drops them. */
bool tfev_query_has_tag(const struct tfev_query *query, struct tfev_str tag, enum tfev_kind kind);

static inline bool tfev_query_folds(const struct tfev_query *query)
{
	return query->fold || query->fold_depth || query->by.count;
}

static inline bool tfev_query_groups(const struct tfev_query *query)
{
	return query->by.count || query->group_by;
}

static inline bool tfev_query_has_range(const struct tfev_query *query)
{
	return query->steps.given || query->since.given || query->until.given;
}

static inline unsigned tfev_query_kinds(const struct tfev_query *query, unsigned usual)
{
	return query->kinds ? query->kinds : usual;
}

/* For a command that can use only some kinds, and takes all of those by default. */
static inline unsigned tfev_query_kinds_among(const struct tfev_query *query, unsigned usable)
{
	return tfev_query_kinds(query, usable) & usable;
}

static inline enum tfev_overlap tfev_query_overlap(const struct tfev_query *query, enum tfev_overlap usual)
{
	return query->overlap == TFEV_OVERLAP_UNSET ? usual : query->overlap;
}

/* For reading a series that must have each step once, in order: the query's rule, if that gives such a
 * series. */
static inline enum tfev_overlap tfev_query_rising_overlap(const struct tfev_query *query)
{
	return query->overlap <= TFEV_OVERLAP_ALL ? TFEV_OVERLAP_RESUME : query->overlap;
}

/* "A:B", with either end left out, or one step. */
TFEV_MUST_USE enum tfev_status tfev_steps_parse(const char *text, struct tfev_step_range *range,
                                                struct tfev_error *err);

/* "I/N", with I from 1 to N. */
TFEV_MUST_USE enum tfev_status tfev_shard_parse(const char *text, struct tfev_shard *shard,
                                                struct tfev_error *err);

#endif
