#include "ingest/stat_rules.h"

#include "format/text.h"

#define USUAL (TFEV_STAT(HISTOGRAM) | TFEV_STAT(MEAN) | TFEV_STAT(RMS) | TFEV_STAT(SPARSITY))

/* In a file, a comment may follow the list. */
static struct tfev_str without_comment(struct tfev_str line)
{
	const char *equals = memchr(line.data, '=', line.size);
	const char *end = line.data + line.size;

	for (const char *at = equals ? equals + 1 : end; at < end; at++)
		if (*at == '#' && tfev_is_space(at[-1]))
			return tfev_str_between(line.data, at);
	return line;
}

static enum tfev_status add_rule(void *context, struct tfev_str text, struct tfev_error *err)
{
	struct tfev_stat_rules *rules = context;
	struct tfev_array_rule *rule = tfev_arena_alloc(&rules->arena, 1, sizeof *rule);
	struct tfev_str list;

	if (!rule)
		return tfev_no_memory(err);
	if (!tfev_str_split_last(without_comment(text), '=', &rule->text, &list))
		return tfev_fail(err, TFEV_USAGE, "the rule \"%.*s\" is not REGEX=LIST", TFEV_FMT(text));
	rule->text = tfev_str_trim(rule->text);
	TFEV_TRY(tfev_arena_keep(&rules->arena, &rule->text, err));
	TFEV_TRY(tfev_statistics_parse(list, &rule->statistics, err));
	TFEV_TRY(TFEV_APPEND(rules->patterns, rule, err));
	return tfev_regex_compile(&rule->regex, rule->text, err);
}

enum tfev_status tfev_stat_rules_start(struct tfev_stat_rules *rules, const struct tfev_stat_options *options,
                                       struct tfev_env *env, struct tfev_error *err)
{
	*rules = (struct tfev_stat_rules){.options = options, .env = env};
	for (size_t i = 0; i < options->statistics.count; i++)
		TFEV_TRY(tfev_statistics_parse(tfev_str(options->statistics.items[i]), &rules->statistics, err));
	for (size_t i = 0; i < options->rules.count; i++)
		TFEV_TRY(add_rule(rules, tfev_str(options->rules.items[i]), err));
	for (size_t i = 0; i < options->rule_files.count; i++)
		TFEV_TRY(tfev_file_each_line(options->rule_files.items[i], add_rule, rules, err));
	return TFEV_OK;
}

static bool is_tower(struct tfev_str part)
{
	if (!tfev_str_take(&part, "tower"))
		return false;
	(void)tfev_str_take(&part, "_");
	for (size_t i = 0; i < part.size; i++)
		if (!tfev_is_digit(part.data[i]))
			return false;
	return part.size > 0;
}

/* In a checkpoint, as in "encoder.fc.weight", a dot separates parts too. */
static bool is_separator(const struct tfev_subarray *subarray, char c)
{
	return c == '/' || (c == '.' && subarray->member->archive->is_checkpoint);
}

/* Adds the first `depth` parts of a name, or all for 0. */
static void add_name(const struct tfev_stat_rules *rules, const struct tfev_subarray *subarray, size_t depth,
                     struct tfev_buf *out)
{
	struct tfev_str name = subarray->name;

	for (size_t start = 0, end = 0, count = 0; start <= name.size && (depth == 0 || count < depth);
	     start = ++end) {
		while (end < name.size && !is_separator(subarray, name.data[end]))
			end++;

		struct tfev_str part = tfev_str_skip(tfev_str_head(name, end), start);

		if (rules->options->strip_tower && end < name.size && is_tower(part))
			continue;
		if (count++)
			tfev_buf_byte(out, name.data[start - 1]);
		tfev_buf_add(out, part);
	}
}

void tfev_stat_rules_name(const struct tfev_stat_rules *rules, const struct tfev_subarray *subarray,
                          struct tfev_buf *out)
{
	add_name(rules, subarray, rules->options->name_depth, out);
}

/* A rule may be written for the name as saved, as tidied, or with a slash between all parts. */
static enum tfev_status apply_rules(struct tfev_stat_rules *rules, const struct tfev_subarray *subarray,
                                    unsigned *statistics, struct tfev_error *err)
{
	struct tfev_str groups[TFEV_REGEX_GROUPS];

	rules->name.size = rules->slashed_name.size = 0;
	add_name(rules, subarray, 0, &rules->name);
	for (size_t i = 0; i < rules->name.size; i++)
		tfev_buf_byte(&rules->slashed_name,
		              (char)(is_separator(subarray, rules->name.data[i]) ? '/' : rules->name.data[i]));

	const struct tfev_str names[] = {{tfev_buf_cstr(&rules->name), rules->name.size},
	                                 {tfev_buf_cstr(&rules->slashed_name), rules->slashed_name.size},
	                                 subarray->name,
	                                 subarray->member->key};

	TFEV_TRY(tfev_buf_status(&rules->slashed_name, err));
	TFEV_TRY(tfev_buf_status(&rules->name, err));
	for (size_t i = 0; i < rules->patterns.count; i++) {
		struct tfev_array_rule *rule = rules->patterns.items[i];

		for (size_t j = 0; j < TFEV_COUNT(names) && names[j].size; j++) {
			TFEV_TRY(tfev_regex_match_whole(&rule->regex, names[j], groups, err));
			if (groups[0].data) {
				*statistics |= rule->statistics;
				rule->matched = true;
			}
		}
	}
	return TFEV_OK;
}

static void skip(const struct tfev_stat_rules *rules, const struct tfev_subarray *subarray, const char *what,
                 const char *reason)
{
	tfev_note(rules->env, "%s: skipped %s\"%.*s\" of shape %s: %s", subarray->member->archive->name, what,
	          TFEV_FMT(subarray->name), tfev_show_shape(&subarray->view->shape).text, reason);
}

static unsigned preset_for(const struct tfev_stat_rules *rules, size_t rank)
{
	switch (rules->options->preset) {
	case TFEV_PRESET_WEIGHTS:
		return TFEV_STAT(HISTOGRAM) | TFEV_STAT(SPARSITY);
	case TFEV_PRESET_ACTIVATIONS:
		return rank < 2 ? 0 : USUAL | (rank == 4 ? TFEV_STAT(MONTAGE) : 0);
	case TFEV_PRESET_GRADIENTS:
		return TFEV_STAT(HISTOGRAM) | TFEV_STAT(MEAN) | TFEV_STAT(NORM);
	case TFEV_PRESET_LOSSES:
		return rank == 0 ? TFEV_STAT(SCALAR) : TFEV_STAT(HISTOGRAM);
	default:
		if (rules->statistics || rules->patterns.count || rules->options->rule_files.count)
			return 0;
		if (rules->options->against)
			return TFEV_DELTA_STATISTICS;
		return rank == 0 && !rules->fills_table ? TFEV_STAT(SCALAR) : USUAL;
	}
}

unsigned tfev_stat_rules_possible(const struct tfev_stat_rules *rules)
{
	unsigned statistics = rules->statistics;

	for (size_t i = 0; i < rules->patterns.count; i++)
		statistics |= rules->patterns.items[i]->statistics;
	for (size_t rank = 0; rank <= TFEV_MAX_RANK; rank++)
		statistics |= preset_for(rules, rank);
	return statistics;
}

static unsigned suitable(const struct tfev_stat_rules *rules, const struct tfev_subarray *subarray,
                         unsigned statistics)
{
	uint64_t count = tfev_view_count(subarray->view);
	size_t rank = subarray->view->shape.rank;

	if (statistics && count == 0) {
		skip(rules, subarray, "", "it is empty");
		return 0;
	}

	/* These two would share a tag, so each array gets the one that suits it. */
	if ((statistics & TFEV_STAT(SCALAR)) && (statistics & TFEV_STAT(HISTOGRAM)))
		statistics &= rank == 0 ? ~TFEV_STAT(HISTOGRAM) : ~TFEV_STAT(SCALAR);
	if ((statistics & TFEV_STAT(SCALAR)) && count > 1) {
		skip(rules, subarray, "scalar for ", "it has more than one element");
		statistics &= ~TFEV_STAT(SCALAR);
	}
	if ((statistics & TFEV_STAT(BATCH_VAR)) && rank == 0) {
		skip(rules, subarray, "batch_var for ", "it has no axis 0");
		statistics &= ~TFEV_STAT(BATCH_VAR);
	}
	if ((statistics & TFEV_STAT(MONTAGE)) && tfev_layout_axis(subarray->layout, 'H') < 0) {
		skip(rules, subarray, "montage for ", "its layout is unknown; see --layout");
		statistics &= ~TFEV_STAT(MONTAGE);
	}
	return statistics;
}

enum tfev_status tfev_stat_rules_choose(struct tfev_stat_rules *rules, const struct tfev_subarray *subarray,
                                        struct tfev_stat_choice *choice, struct tfev_error *err)
{
	*choice = (struct tfev_stat_choice){.from_preset = preset_for(rules, subarray->view->shape.rank)};
	TFEV_TRY(apply_rules(rules, subarray, &choice->from_rules, err));

	unsigned wanted = rules->statistics | choice->from_rules | choice->from_preset;

	if (!wanted && rules->options->preset == TFEV_PRESET_ACTIVATIONS)
		skip(rules, subarray, "", "activations have at least 2 dimensions");
	choice->statistics = suitable(rules, subarray, wanted);
	return TFEV_OK;
}

void tfev_stat_rules_tag(const struct tfev_stat_rules *rules, const struct tfev_subarray *subarray,
                         const struct tfev_stat_choice *choice, unsigned statistic, const char *ending,
                         struct tfev_buf *tag)
{
	bool is_tensorpack = rules->options->style == TFEV_STYLE_TENSORPACK;

	tag->size = 0;
	if (is_tensorpack && (choice->from_rules & statistic))
		tfev_buf_text(tag, "param-summary/");
	else if (is_tensorpack && (choice->from_preset & statistic) &&
	         rules->options->preset == TFEV_PRESET_ACTIVATIONS)
		tfev_buf_text(tag, "activation-summary/");
	tfev_stat_rules_name(rules, subarray, tag);

	if (is_tensorpack)
		tfev_buf_printf(tag, "-%s", statistic == TFEV_STAT(SCALAR) ? "summary" : ending);
	else if (statistic != TFEV_STAT(SCALAR) && statistic != TFEV_STAT(HISTOGRAM))
		tfev_buf_printf(tag, "/%s", ending);
}

void tfev_stat_rules_remark(const struct tfev_stat_rules *rules)
{
	for (size_t i = 0; i < rules->patterns.count; i++)
		if (!rules->patterns.items[i]->matched)
			tfev_remark(rules->env, TFEV_WARNING,
			            "the rule \"%.*s\" matches no array; a rule must match the whole name",
			            TFEV_FMT(rules->patterns.items[i]->text));
}

void tfev_stat_rules_free(struct tfev_stat_rules *rules)
{
	for (size_t i = 0; i < rules->patterns.count; i++)
		tfev_regex_free(&rules->patterns.items[i]->regex);
	free(rules->patterns.items);
	tfev_buf_free(&rules->name);
	tfev_buf_free(&rules->slashed_name);
	tfev_arena_free(&rules->arena);
}
