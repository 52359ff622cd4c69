/* Gives each input series its tag in the result, and joins those that get the same. */
#include "base/utf8.h"
#include "format/text.h"
#include "rewrite/engine.h"

/* For flatten: the run's name, without the parts that only say where the logs are kept. */
static void add_run_prefix(const struct tfev_engine *engine, struct tfev_str run, struct tfev_buf *tag)
{
	struct tfev_str part;

	run = tfev_str_skip(run, engine->root_size);
	while (tfev_str_split(&run, '/', &part)) {
		if (part.size && !tfev_str_is(part, ".") && !tfev_str_is(part, "..")) {
			tfev_text_add_utf8(tag, part);
			tfev_buf_byte(tag, '/');
		}
	}
}

static enum tfev_status make_tag(struct tfev_engine *engine, const struct tfev_point *point,
                                 struct tfev_buf *tag, struct tfev_error *err)
{
	const struct tfev_series *series = point->series;

	tag->size = 0;
	if (engine->options->job == TFEV_REPAIR) {
		engine->counts.tags_mended += engine->pass == TFEV_WRITE && !tfev_utf8_valid(series->tag);
		tfev_text_add_utf8(tag, series->tag);
		return tfev_buf_status(tag, err);
	}
	if (engine->options->flatten)
		add_run_prefix(engine, point->run->name, tag);
	return tfev_renames_apply(&engine->renames, series->tag, series->kind, tag, err);
}

static enum tfev_status refuse_two_kinds(const struct tfev_point *point, const struct tfev_track *first,
                                         struct tfev_error *err)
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

static void remark_on_joining(const struct tfev_engine *engine, const struct tfev_point *point,
                              const struct tfev_track *track)
{
	const struct tfev_series *series = point->series;

	if (track->first_tag_hash != tfev_hash(series->tag, 0))
		tfev_remark(engine->env, TFEV_WARNING,
		            "run %s: more than one tag becomes \"%.*s\", so their points are now one series",
		            point->run->name.data, TFEV_FMT(track->tag));
	if (!tfev_str_is(series->tag, TFEV_HPARAMS_TAG))
		return;
	if (engine->options->flatten && !tfev_str_equal(track->tag, series->tag))
		tfev_note(engine->env,
		          "run %s: its hparams are kept under the prefix, where TensorBoard does not show them",
		          point->run->name.data);
	else if (track->source != point->run)
		tfev_note(engine->env, "run %s has hparams too; only those of %s, which come first, are shown",
		          point->run->name.data, track->source->name.data);
}

enum tfev_status tfev_route_find(struct tfev_engine *engine, const struct tfev_point *point,
                                 struct tfev_route *route, struct tfev_error *err)
{
	const struct tfev_series *series = point->series;

	route->is_known = true;
	if (!series->selected || !tfev_item_is_value(point->item))
		return TFEV_OK;
	TFEV_TRY(make_tag(engine, point, &engine->scratch, err));

	struct tfev_str tag = tfev_buf_str(&engine->scratch);
	struct tfev_track **slot = tfev_map_put(&engine->tracks, tag, sizeof(struct tfev_track *));
	bool is_renamed = !tfev_str_equal(tag, series->tag);

	if (!slot)
		return tfev_no_memory(err);
	if (*slot && (*slot)->kind != series->kind && engine->options->job != TFEV_REPAIR &&
	    (engine->options->job == TFEV_MERGE || is_renamed || (*slot)->is_renamed))
		return refuse_two_kinds(point, *slot, err);

	while (*slot &&
	       ((*slot)->kind != series->kind || (engine->options->concat && (*slot)->source != point->run)))
		slot = &(*slot)->sibling;
	if (!*slot) {
		TFEV_TRY(tfev_arena_keep(&engine->tracks.arena, &tag, err));
		*slot = tfev_arena_alloc(&engine->tracks.arena, 1, sizeof **slot);
		if (!*slot)
			return tfev_no_memory(err);
		**slot = (struct tfev_track){.tag = tag,
		                             .kind = series->kind,
		                             .first_tag_hash = tfev_hash(series->tag, 0),
		                             .source = point->run,
		                             .selection = {.is_timeless = series->selection.is_timeless,
		                                           .input = tfev_input_of(engine, point->run)},
		                             .shown.is_timeless = series->selection.is_timeless};
		TFEV_TRY(tfev_selection_add(&engine->selection, &(*slot)->selection, err));
		TFEV_TRY(tfev_selection_add(&engine->shown, &(*slot)->shown, err));
	}
	if (engine->pass == TFEV_WRITE)
		remark_on_joining(engine, point, *slot);
	route->track = *slot;
	route->track->is_renamed |= is_renamed;
	route->new_tag = is_renamed ? route->track->tag : (struct tfev_str){0};
	return TFEV_OK;
}

void tfev_tracks_free(struct tfev_engine *engine)
{
	for (size_t i = 0; i < engine->selection.series.count; i++) {
		tfev_thinning_free(&tfev_track_at(engine, i)->thinning);
		tfev_buf_free(&tfev_track_at(engine, i)->saved.metadata);
	}
	tfev_selection_free(&engine->selection);
	tfev_selection_free(&engine->shown);
	tfev_sorter_free(&engine->out_of_order);
	tfev_map_free(&engine->tracks);
}
