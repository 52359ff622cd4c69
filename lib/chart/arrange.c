/* The last step in filling a chart set: names, looks and ranges, which depend on all that was found. */
#include "chart/gather.h"
#include "chart/y_range.h"

#define MOST_TAGS_IN_TITLE 4 /* Of an overlay. The legend names them all. */
#define LONGEST_WHOLE_TAG 40 /* A legend has room for about so many bytes. */

/* Runs without points, such as the empty file that many writers leave at the top, do not count. */
static void label_runs(struct tfev_chart_set *set)
{
	for (size_t i = 0; i < set->runs.count; i++)
		if (set->runs.items[i].points)
			tfev_shared_words_add(&set->shared_by_runs, set->runs.items[i].name);
	tfev_shared_words_finish(&set->shared_by_runs);
	for (size_t i = 0; i < set->runs.count; i++) {
		struct tfev_run_summary *run = &set->runs.items[i];

		run->own->label = tfev_shared_words_drop(&set->shared_by_runs, run->name);
	}
}

/* The names that --by gives are short, and each part says what was varied. */
static void label_groups(struct tfev_chart_set *set)
{
	struct tfev_shared_words shared = {0};

	for (size_t i = 0; set->groups.keys.count == 0 && i < set->groups.count; i++)
		tfev_shared_words_add(&shared, set->owners.items[i].name);
	tfev_shared_words_finish(&shared);
	for (size_t i = 0; i < set->groups.count; i++)
		set->owners.items[i].label = tfev_shared_words_drop(&shared, set->owners.items[i].name);
}

static void rank_owners(struct tfev_chart_set *set)
{
	size_t ranked = 0;

	for (size_t i = 0; i < (set->band ? set->groups.count : set->owners.count); i++)
		if (set->owners.items[i].has_lines)
			set->owners.items[i].rank = ranked++;
	set->looks_follow_owners = ranked <= TFEV_LOOKS && !set->options->overlay;
}

static int compare_traces(const void *left, const void *right)
{
	const struct tfev_trace *a = *(struct tfev_trace *const *)left;
	const struct tfev_trace *b = *(struct tfev_trace *const *)right;

	return a->owner != b->owner ? TFEV_ORDER(a->owner, b->owner) : tfev_str_compare(a->tag, b->tag);
}

static bool starts_owner(const struct tfev_chart *chart, size_t index)
{
	return index == 0 || chart->traces.items[index]->owner != chart->traces.items[index - 1]->owner;
}

/* In an overlay of a few tags for several owners, the colour tells the owner and the dashes tell the tag. */
static void choose_looks(const struct tfev_chart_set *set, struct tfev_chart *chart,
                         const struct tfev_map *tags)
{
	bool follows_owners = set->looks_follow_owners && chart->band == set->band;
	size_t owners_seen = 0;

	for (size_t i = 0; i < chart->traces.count; i++) {
		struct tfev_trace *trace = chart->traces.items[i];
		size_t number = follows_owners ? trace->owner->rank : i;
		size_t tag_index = tfev_map_search(tags, trace->tag);

		owners_seen += starts_owner(chart, i);
		trace->look = (struct tfev_look){.color = number, .marker = number};
		if (chart->owner_count > 1 && tags->count > 1 && tags->count <= TFEV_DASHES)
			trace->look = (struct tfev_look){.color = owners_seen - 1,
			                                 .marker = (owners_seen - 1) * tags->count + tag_index,
			                                 .dash = tag_index};
	}
}

/* A baseline has the colour of the line that it belongs to, unless there is no other line or it belongs to
 * several. */
static void choose_looks_of_baselines(struct tfev_chart *chart)
{
	for (size_t i = 0; i < chart->baselines.count; i++) {
		struct tfev_trace *baseline = chart->baselines.items[i];
		struct tfev_trace **line = baseline->owner ? bsearch(&baseline, chart->traces.items,
		                                                     TFEV_MIN(chart->traces.count, TFEV_LOOKS),
		                                                     sizeof *chart->traces.items, compare_traces)
		                                           : NULL;

		baseline->look.is_grey = !line || chart->traces.count == 1;
		baseline->look.color = line ? (*line)->look.color : 0;
	}
}

/* The words that all tags of an overlay end or begin with: "loss" for "train/loss" and "val_loss". */
static struct tfev_str common_quantity(const struct tfev_map *tags)
{
	struct tfev_str first = tags->items[0].key;
	struct tfev_str last_word = tfev_str_skip(first, first.size);
	struct tfev_str first_word = tfev_str_head(first, 0);
	const struct tfev_str separators = TFEV_STR("/_ ");
	bool all_end = true;
	bool all_begin = true;

	while (last_word.size < first.size && !tfev_str_has(separators, last_word.data[-1]))
		last_word = tfev_str_skip(first, first.size - last_word.size - 1);
	while (first_word.size < first.size && !tfev_str_has(separators, first.data[first_word.size]))
		first_word.size++;
	for (size_t i = 0; i < tags->count; i++) {
		struct tfev_str tag = tags->items[i].key;

		all_end &= tag.size >= last_word.size &&
		           tfev_str_equal(tfev_str_skip(tag, tag.size - last_word.size), last_word);
		all_begin &= tfev_str_has_prefix(tag, first_word);
	}
	if (all_end && last_word.size)
		return last_word;
	return all_begin && first_word.size ? first_word : TFEV_STR("value");
}

/* Long tags, such as the names of a model's tensors, would lose what tells them apart to an ellipsis. */
static struct tfev_shared_words words_to_drop(const struct tfev_chart *chart)
{
	struct tfev_shared_words shared = {0};
	size_t longest = 0;

	for (size_t i = 0; i < chart->traces.count; i++) {
		tfev_shared_words_add(&shared, chart->traces.items[i]->tag);
		longest = TFEV_MAX(longest, chart->traces.items[i]->tag.size);
	}
	tfev_shared_words_finish(&shared);
	return longest > LONGEST_WHOLE_TAG ? shared : (struct tfev_shared_words){0};
}

static enum tfev_status name_chart(struct tfev_chart *chart, const struct tfev_map *tags,
                                   struct tfev_arena *arena, struct tfev_error *err)
{
	struct tfev_buf text = {0};

	chart->y_label = chart->kind == TFEV_SCALAR     ? chart->tag
	                 : chart->kind == TFEV_PR_CURVE ? TFEV_STR("precision")
	                                                : TFEV_STR("value");
	if (tags->count == 1)
		return TFEV_OK;

	chart->y_label = common_quantity(tags);
	TFEV_TRY(tfev_arena_keep(arena, &chart->y_label, err));
	chart->shared_by_tags = words_to_drop(chart);
	if (chart->shared_by_tags.start.size || chart->shared_by_tags.end.size) {
		tfev_buf_add(&text, chart->shared_by_tags.start);
		tfev_buf_byte(&text, '*');
		tfev_buf_add(&text, chart->shared_by_tags.end);
	} else if (tags->count > MOST_TAGS_IN_TITLE) {
		tfev_buf_printf(&text, "%s (%zu tags)", chart->y_label.data, tags->count);
	} else {
		for (size_t i = 0; i < tags->count; i++) {
			tfev_buf_text(&text, i ? ", " : "");
			tfev_buf_add(&text, tags->items[i].key);
		}
	}
	return tfev_arena_take(arena, &text, &chart->tag, err);
}

/* `tags` is an empty map, for those of the chart. */
static enum tfev_status arrange_chart(struct tfev_chart_set *set, struct tfev_chart *chart,
                                      struct tfev_map *tags, struct tfev_error *err)
{
	TFEV_SORT(chart->traces, compare_traces);
	for (size_t i = 0; i < chart->traces.count; i++) {
		chart->owner_count += starts_owner(chart, i);
		if (!tfev_map_put(tags, chart->traces.items[i]->tag, 1))
			return tfev_no_memory(err);
	}
	tfev_map_sort(tags);
	chart->tag_count = tags->count;

	choose_looks(set, chart, tags);
	choose_looks_of_baselines(chart);
	TFEV_TRY(name_chart(chart, tags, &set->charts.arena, err));
	return tfev_chart_choose_y_range(chart, err);
}

enum tfev_status tfev_chart_set_arrange(struct tfev_chart_set *set, struct tfev_error *err)
{
	enum tfev_status status = TFEV_OK;

	label_runs(set);
	label_groups(set);
	rank_owners(set);
	tfev_map_sort(&set->charts);
	for (size_t i = 0; i < set->charts.count && status == TFEV_OK; i++) {
		struct tfev_map tags = {0};

		tfev_chart_at(set, i)->number = i;
		status = arrange_chart(set, tfev_chart_at(set, i), &tags, err);
		tfev_map_free(&tags);
	}
	return status;
}
