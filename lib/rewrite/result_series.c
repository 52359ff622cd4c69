#include "rewrite/result_series.h"

#include "base/utf8.h"
#include "format/text.h"

/* For flatten: the run's name, without the parts that only say where the logs are kept. */
static void add_run_prefix(const struct tfev_result_run *result, struct tfev_str run, struct tfev_buf *tag)
{
	struct tfev_str part;

	run = tfev_str_skip(run, result->root_size);
	while (tfev_str_split(&run, '/', &part)) {
		if (part.size && !tfev_str_is(part, ".") && !tfev_str_is(part, "..")) {
			tfev_text_add_utf8(tag, part);
			tfev_buf_byte(tag, '/');
		}
	}
}

static enum tfev_status make_tag(struct tfev_result_run *result, const struct tfev_point *point, bool reports,
                                 struct tfev_buf *tag, struct tfev_error *err)
{
	const struct tfev_series *series = point->series;

	tag->size = 0;
	if (result->options->job == TFEV_REPAIR) {
		result->counts->tags_mended += reports && !tfev_utf8_valid(series->tag);
		tfev_text_add_utf8(tag, series->tag);
		return tfev_buf_status(tag, err);
	}
	if (result->options->flatten)
		add_run_prefix(result, point->run->name, tag);
	return tfev_renames_apply(result->renames, series->tag, series->kind, tag, err);
}

static enum tfev_status refuse_two_kinds(const struct tfev_point *point,
                                         const struct tfev_result_series *first, struct tfev_error *err)
{
	const char *kind = tfev_kind_names[point->series->kind];

	return tfev_point_locate(
		point,
		tfev_fail(err, TFEV_INVALID,
	              "\"%.*s\" would have the two kinds %s and %s, which TensorBoard cannot show; give one "
	              "another tag, as with --rename '%s:%.*s=%.*s/%s'",
	              TFEV_FMT(first->tag), tfev_kind_names[first->kind], kind, kind,
	              (int)TFEV_MIN(point->series->tag.size, 100), point->series->tag.data,
	              (int)TFEV_MIN(first->tag.size, 100), first->tag.data, kind),
		err);
}

static void remark_on_joining(const struct tfev_result_run *result, const struct tfev_point *point,
                              const struct tfev_result_series *joined)
{
	const struct tfev_series *series = point->series;

	if (joined->first_tag_hash != tfev_hash(series->tag, 0))
		tfev_remark(result->env, TFEV_WARNING,
		            "run %s: more than one tag becomes \"%.*s\", so their points are now one series",
		            point->run->name.data, TFEV_FMT(joined->tag));
	if (!tfev_str_is(series->tag, TFEV_HPARAMS_TAG))
		return;
	if (result->options->flatten && !tfev_str_equal(joined->tag, series->tag))
		tfev_note(result->env,
		          "run %s: its hparams are kept under the prefix, where TensorBoard does not show them",
		          point->run->name.data);
	else if (joined->first_input != point->run)
		tfev_note(result->env, "run %s has hparams too; only those of %s, which come first, are shown",
		          point->run->name.data, joined->first_input->name.data);
}

enum tfev_status tfev_find_target(struct tfev_result_run *result, const struct tfev_point *point,
                                  bool reports, struct tfev_series_target *target, struct tfev_error *err)
{
	const struct tfev_series *series = point->series;

	target->is_known = true;
	if (!series->selected || !tfev_item_is_value(point->item))
		return TFEV_OK;
	TFEV_TRY(make_tag(result, point, reports, &result->scratch, err));

	struct tfev_str tag = tfev_buf_str(&result->scratch);
	struct tfev_result_series **slot =
		tfev_map_put(&result->by_tag, tag, sizeof(struct tfev_result_series *));
	bool is_renamed = !tfev_str_equal(tag, series->tag);

	if (!slot)
		return tfev_no_memory(err);
	if (*slot && (*slot)->kind != series->kind && result->options->job != TFEV_REPAIR &&
	    (result->options->job == TFEV_MERGE || is_renamed || (*slot)->is_renamed))
		return refuse_two_kinds(point, *slot, err);

	while (*slot &&
	       ((*slot)->kind != series->kind || (result->options->concat && (*slot)->first_input != point->run)))
		slot = &(*slot)->next;
	if (!*slot) {
		TFEV_TRY(tfev_arena_keep(&result->by_tag.arena, &tag, err));
		*slot = tfev_arena_alloc(&result->by_tag.arena, 1, sizeof **slot);
		if (!*slot)
			return tfev_no_memory(err);
		**slot = (struct tfev_result_series){.tag = tag,
		                                     .kind = series->kind,
		                                     .first_tag_hash = tfev_hash(series->tag, 0),
		                                     .first_input = point->run,
		                                     .selection = {.is_timeless = series->selection.is_timeless,
		                                                   .input = tfev_input_of(result, point->run)},
		                                     .shown.is_timeless = series->selection.is_timeless};
		TFEV_TRY(tfev_selection_add(&result->selection, &(*slot)->selection, err));
		TFEV_TRY(tfev_selection_add(&result->shown, &(*slot)->shown, err));
	}
	if (reports)
		remark_on_joining(result, point, *slot);
	target->series = *slot;
	target->series->is_renamed |= is_renamed;
	target->new_tag = is_renamed ? target->series->tag : (struct tfev_str){0};
	return TFEV_OK;
}

void tfev_result_run_clear(struct tfev_result_run *result)
{
	for (size_t i = 0; i < result->selection.series.count; i++) {
		tfev_thinning_free(&tfev_result_series_at(result, i)->thinning);
		tfev_buf_free(&tfev_result_series_at(result, i)->saved.metadata);
	}
	tfev_selection_free(&result->selection);
	tfev_selection_free(&result->shown);
	tfev_buf_free(&result->scratch);
	tfev_map_free(&result->by_tag);
}
