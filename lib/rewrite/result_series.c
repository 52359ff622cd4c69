#include "rewrite/result_series.h"

#include "base/utf8.h"
#include "format/text.h"

static void add_prefix(const struct tfev_result_run *result, const struct tfev_run *input,
                       struct tfev_buf *out)
{
	if (result->options->flatten)
		tfev_add_run_prefix(out, tfev_str_skip(input->name, result->root_size));
}

uint32_t tfev_input_of(const struct tfev_result_run *result, const struct tfev_point *point)
{
	bool keeps_apart = result->options->flatten || result->options->concat;
	uint32_t input = keeps_apart ? (uint32_t)(point->run - result->inputs) : 0;
	uint32_t place = 0;

	/* A sub-run goes by the place of its first file among the files of all inputs. */
	for (size_t i = 0; point->run->is_folded && i < result->input_count; i++)
		for (size_t j = 0; j < result->inputs[i].file_count; j++, place++)
			if (i >= input && tfev_str_equal(result->inputs[i].files[j].folder, point->file->folder))
				return place;
	return input;
}

static enum tfev_status rename_tag(struct tfev_result_run *result, const struct tfev_point *point,
                                   struct tfev_str tag, struct tfev_buf *out, struct tfev_error *err)
{
	out->size = 0;
	if (!tfev_str_is(tag, TFEV_LAYOUT_TAG))
		add_prefix(result, point->run, out);
	return tfev_renames_apply(result->renames, tag, point->series->kind, out, err);
}

/* TensorBoard shows "cube_VERTEX" and "cube_FACE" as "cube", so a rule for that name renames both, unless
 * they have rules of their own. */
static enum tfev_status rename_mesh_part(struct tfev_result_run *result, const struct tfev_point *point,
                                         struct tfev_str mesh, struct tfev_buf *tag, struct tfev_error *err)
{
	struct tfev_str old_tag = point->series->tag;

	result->prefix.size = 0;
	add_prefix(result, point->run, &result->prefix);
	TFEV_TRY(tfev_buf_status(&result->prefix, err));
	if (!tfev_str_equal(tfev_str_skip(tfev_buf_str(tag), result->prefix.size), old_tag) ||
	    !tfev_str_has_prefix(old_tag, mesh))
		return TFEV_OK;
	TFEV_TRY(rename_tag(result, point, mesh, tag, err));
	tfev_buf_add(tag, tfev_str_skip(old_tag, mesh.size));
	return tfev_buf_status(tag, err);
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
	TFEV_TRY(rename_tag(result, point, series->tag, tag, err));

	struct tfev_str mesh = tfev_mesh_name(point->item);

	return mesh.size ? rename_mesh_part(result, point, mesh, tag, err) : TFEV_OK;
}

static enum tfev_status name_mesh(struct tfev_result_run *result, const struct tfev_point *point,
                                  struct tfev_str *name, struct tfev_error *err)
{
	*name = tfev_mesh_name(point->item);
	if (name->size == 0)
		return TFEV_OK;
	TFEV_TRY(rename_tag(result, point, *name, &result->tag, err));
	*name = tfev_buf_str(&result->tag);
	return tfev_arena_keep(&result->by_tag.arena, name, err);
}

/* Under flatten the inputs were different runs, and so are likely to have different graphs. */
static void remark_on_graph(struct tfev_result_run *result, const struct tfev_point *point)
{
	if (!result->graph_input)
		result->graph_input = point->run;
	else if (result->options->flatten && result->graph_input != point->run)
		tfev_note(result->env, "run %s has a graph, as %s does; TensorBoard shows only a run's last graph",
		          point->run->name.data, result->graph_input->name.data);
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
	if (tfev_str_is(joined->tag, TFEV_LAYOUT_TAG) && joined->first_input != point->run)
		tfev_note(
			result->env,
			"run %s has a Custom Scalars layout, as %s does; TensorBoard shows only a run's last layout",
			point->run->name.data, joined->first_input->name.data);
	if (!tfev_str_is(series->tag, TFEV_HPARAMS_TAG))
		return;
	if (tfev_splits_series(result->options))
		tfev_note(result->env,
		          "run %s: its hparams are split from its scalars, so the HParams tab has no metrics for it",
		          point->run->name.data);
	if (result->options->flatten && !tfev_str_equal(joined->tag, series->tag))
		tfev_note(result->env,
		          "run %s: its hparams are kept under the prefix, where TensorBoard does not show them",
		          point->run->name.data);
	else if (joined->first_input != point->run)
		tfev_note(result->env, "run %s has hparams too; only those of %s, which come first, are shown",
		          point->run->name.data, joined->first_input->name.data);
}

static enum tfev_status start_series(struct tfev_result_run *result, const struct tfev_point *point,
                                     struct tfev_str tag, struct tfev_result_series **slot,
                                     struct tfev_error *err)
{
	const struct tfev_series *series = point->series;

	TFEV_TRY(tfev_arena_keep(&result->by_tag.arena, &tag, err));
	*slot = tfev_arena_alloc(&result->by_tag.arena, 1, sizeof **slot);
	if (!*slot)
		return tfev_no_memory(err);
	**slot = (struct tfev_result_series){
		.tag = tag,
		.kind = series->kind,
		.first_tag_hash = tfev_hash(series->tag, 0),
		.first_input = point->run,
		.selection = {.is_timeless = series->selection.is_timeless, .input = tfev_input_of(result, point)},
		.shown.is_timeless = series->selection.is_timeless};
	(*slot)->is_thinned =
		!series->selection.is_timeless &&
		tfev_thins_series(&result->options->thin, series->tag, series->kind, result->thin_hints);
	result->thins_any |= (*slot)->is_thinned;
	TFEV_TRY(name_mesh(result, point, &(*slot)->mesh_name, err));
	TFEV_TRY(tfev_selection_add(&result->selection, &(*slot)->selection, err));
	return tfev_selection_add(&result->shown, &(*slot)->shown, err);
}

enum tfev_status tfev_find_target(struct tfev_result_run *result, const struct tfev_point *point,
                                  bool reports, struct tfev_series_target *target, struct tfev_error *err)
{
	const struct tfev_series *series = point->series;

	target->is_known = true;
	if (reports && series->selected && series->kind == TFEV_GRAPH)
		remark_on_graph(result, point);
	if (!series->selected || !tfev_item_is_value(point->item))
		return TFEV_OK;
	TFEV_TRY(make_tag(result, point, reports, &result->tag, err));

	struct tfev_str tag = tfev_buf_str(&result->tag);
	struct tfev_result_series **slot =
		tfev_map_put(&result->by_tag, tag, sizeof(struct tfev_result_series *));
	bool is_renamed = !tfev_str_equal(tag, point->item->tag);

	if (!slot)
		return tfev_no_memory(err);
	if (*slot && (*slot)->kind != series->kind && result->options->job != TFEV_REPAIR &&
	    (result->options->job == TFEV_MERGE || is_renamed || (*slot)->is_renamed))
		return refuse_two_kinds(point, *slot, err);

	while (*slot &&
	       ((*slot)->kind != series->kind || (result->options->concat && (*slot)->first_input != point->run)))
		slot = &(*slot)->next;
	if (!*slot)
		TFEV_TRY(start_series(result, point, tag, slot, err));
	if (reports)
		remark_on_joining(result, point, *slot);
	target->series = *slot;
	target->series->is_renamed |= is_renamed;
	target->new_tag = is_renamed ? target->series->tag : (struct tfev_str){0};
	return reports && is_renamed && series->kind == TFEV_SCALAR
	           ? tfev_layout_check_add_rename(result->layouts, point->item->tag, target->new_tag, err)
	           : TFEV_OK;
}

enum tfev_status tfev_follow_renames(struct tfev_result_run *result, const struct tfev_point *point,
                                     struct tfev_str *metadata, struct tfev_error *err)
{
	bool joins_runs = result->options->flatten || point->run->is_folded;

	if (!result->renames->count && !joins_runs)
		return TFEV_OK;
	if (tfev_str_is(point->series->tag, TFEV_LAYOUT_TAG))
		return tfev_layout_check_add_layout(result->layouts, point->item, err);

	struct tfev_str old = metadata->data ? *metadata : tfev_item_metadata(point->item);

	result->prefix.size = result->metadata.size = 0;
	add_prefix(result, point->run, &result->prefix);
	TFEV_TRY(tfev_buf_status(&result->prefix, err));
	TFEV_TRY(tfev_rename_in_metadata(result->renames, tfev_buf_str(&result->prefix), joins_runs, old,
	                                 &result->metadata, err));
	if (!tfev_str_equal(old, tfev_buf_str(&result->metadata)))
		*metadata = tfev_buf_str(&result->metadata);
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
	tfev_buf_free(&result->tag);
	tfev_buf_free(&result->prefix);
	tfev_buf_free(&result->metadata);
	result->graph_input = NULL;
	tfev_map_free(&result->by_tag);
}
