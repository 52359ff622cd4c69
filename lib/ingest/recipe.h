/* Which statistics summarize takes of which array, and what it calls them. */
#ifndef TFEV_INGEST_RECIPE_H
#define TFEV_INGEST_RECIPE_H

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

struct tfev_recipe_options {
	struct tfev_words statistics; /* Lists. */
	struct tfev_words rules;      /* REGEX=LIST */
	struct tfev_words rule_files;
	enum tfev_preset preset;
	enum tfev_tag_style style;
	bool strip_tower;
	size_t name_depth; /* 0 keeps all. */
};

struct tfev_array_rule {
	struct tfev_regex regex;
	struct tfev_str text;
	unsigned statistics;
	bool matched;
};

struct tfev_recipe {
	const struct tfev_recipe_options *options;
	struct tfev_env *env;
	unsigned statistics; /* For every array. */
	TFEV_VEC(struct tfev_array_rule *) rules;
	struct tfev_buf name;
	struct tfev_arena arena;
};

/* What to do with one array. */
struct tfev_order {
	unsigned statistics;
	unsigned from_rules, from_preset;
};

/* Free the recipe even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_recipe_start(struct tfev_recipe *recipe,
                                                 const struct tfev_recipe_options *options,
                                                 struct tfev_env *env, struct tfev_error *err);

bool tfev_recipe_has_montages(const struct tfev_recipe *recipe);

/* Leaves out, with a note, what does not suit the subject's shape. */
TFEV_MUST_USE enum tfev_status tfev_recipe_order(struct tfev_recipe *recipe,
                                                 const struct tfev_subject *subject, struct tfev_order *order,
                                                 struct tfev_error *err);

/* Replaces the content of `tag`. `ending` is a statistic's name. */
void tfev_recipe_tag(const struct tfev_recipe *recipe, struct tfev_str name, const struct tfev_order *order,
                     unsigned statistic, const char *ending, struct tfev_buf *tag);

/* Warns of the rules that matched nothing. */
void tfev_recipe_remark(const struct tfev_recipe *recipe);

void tfev_recipe_free(struct tfev_recipe *recipe);

#endif
