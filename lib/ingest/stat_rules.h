/* Which statistics summarize takes of which array, and what it calls them. */
#ifndef TFEV_INGEST_STAT_RULES_H
#define TFEV_INGEST_STAT_RULES_H

#include "base/regex.h"
#include "tensor/measure.h"

enum tfev_preset {
	TFEV_NO_PRESET,
	TFEV_PRESET_WEIGHTS,
	TFEV_PRESET_ACTIVATIONS,
	TFEV_PRESET_GRADIENTS,
	TFEV_PRESET_LOSSES,
};

enum tfev_tag_style {
	TFEV_STYLE_UNSET,
	TFEV_STYLE_PLAIN,
	TFEV_STYLE_TENSORPACK,
};

struct tfev_stat_options {
	struct tfev_words statistics; /* Lists of statistics for every array. */
	struct tfev_words rules;      /* REGEX=LIST */
	struct tfev_words rule_files;
	const char *against; /* A file, "previous", or NULL. */
	enum tfev_preset preset;
	enum tfev_tag_style style;
	bool strip_tower;
	size_t name_depth; /* The parts of a name to keep; 0 keeps all. */
};

struct tfev_array_rule {
	struct tfev_regex regex;
	struct tfev_str text;
	unsigned statistics;
	bool matched;
};

struct tfev_stat_rules {
	const struct tfev_stat_options *options;
	struct tfev_env *env;
	unsigned statistics; /* The statistics that every array gets. */
	bool fills_table;    /* The usual statistics are the same for every shape, so that they share columns. */
	TFEV_VEC(struct tfev_array_rule *) patterns;
	struct tfev_buf name, slashed_name;
	struct tfev_arena arena;
};

/* What to do with one array. */
struct tfev_stat_choice {
	unsigned statistics;
	unsigned from_rules, from_preset;
};

/* Free the rules even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_stat_rules_start(struct tfev_stat_rules *rules,
                                                     const struct tfev_stat_options *options,
                                                     struct tfev_env *env, struct tfev_error *err);

/* Every statistic that some array may get. */
unsigned tfev_stat_rules_possible(const struct tfev_stat_rules *rules);

/* Leaves out, with a note, what does not suit the subarray's shape. */
TFEV_MUST_USE enum tfev_status tfev_stat_rules_choose(struct tfev_stat_rules *rules,
                                                      const struct tfev_subarray *subarray,
                                                      struct tfev_stat_choice *choice,
                                                      struct tfev_error *err);

/* Adds the subarray's name as --strip-tower and --name-depth leave it. */
void tfev_stat_rules_name(const struct tfev_stat_rules *rules, const struct tfev_subarray *subarray,
                          struct tfev_buf *out);

/* Replaces the content of `tag`. `ending` is a statistic's name. */
void tfev_stat_rules_tag(const struct tfev_stat_rules *rules, const struct tfev_subarray *subarray,
                         const struct tfev_stat_choice *choice, unsigned statistic, const char *ending,
                         struct tfev_buf *tag);

/* Warns of the rules that matched nothing. */
void tfev_stat_rules_remark(const struct tfev_stat_rules *rules);

void tfev_stat_rules_free(struct tfev_stat_rules *rules);

#endif
