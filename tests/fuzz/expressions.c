/* Expressions: parsed, and then evaluated over a run that has awkward curves. Series must give the same
 * from memory, where they grow as under watch, and from a scratch file. */
#include "base/utf8.h"
#include "expr/derive_parts.h"
#include "expr/live_tag.h"
#include "support/fuzz.h"

#define MOST_BINDINGS 20

static const struct tfev_query all_points = {.overlap = TFEV_OVERLAP_ALL};
static struct tfev_measurer measurer;
static struct tfev_buf outcomes;
static struct tfev_live_tag lives[6];
static size_t live_count;

/* Adds the points one at a time, as watch does, and checks that a single batch gives the same. */
static void add_curve(const char *name, enum tfev_kind kind, const struct tfev_sample *samples, size_t count)
{
	struct tfev_series series = {.tag = tfev_str(name), .kind = kind};
	struct tfev_selection_options selection = {.ranges = &all_points};
	struct tfev_live_tag *live = &lives[live_count++];
	struct tfev_error err;

	*live = (struct tfev_live_tag){0};
	REQUIRE(tfev_measured_tag_new(&measurer, &series, &live->tag, &err) == TFEV_OK);
	REQUIRE(tfev_measured_run_add(&measurer.run, &series, live->tag, &err) == TFEV_OK);
	for (size_t i = 0; i < count; i++) {
		struct tfev_item item = {
			.step = samples[i].step, .wall_time = samples[i].wall_time, .number = samples[i].value};

		REQUIRE(tfev_live_tag_add(live, &item, &err) == TFEV_OK);
		if (i < 12 || i + 1 == count)
			REQUIRE(tfev_live_tag_update(live, selection, NULL, &err) == TFEV_OK);
	}
	for (size_t i = 0; i < live->tag->aggregate_count; i++) {
		struct tfev_aggregate whole = {.node = live->tag->aggregates[i].node};

		while (!whole.is_done) {
			REQUIRE(tfev_aggregate_add(&whole, &live->tag->curve.points, NULL, &err) == TFEV_OK);
			REQUIRE(tfev_aggregate_end_pass(&whole, &err) == TFEV_OK);
		}
		REQUIRE(same_number(whole.value, live->tag->aggregates[i].value));
	}
}

static void make_run(void)
{
	const struct tfev_sample plain[] = {
		{0, 1, tfev_float(0.5F)}, {1, 2, tfev_float(0.1F)}, {5, 70, tfev_float(0)}};
	const struct tfev_sample odd[] = {{INT64_MAX, NAN, tfev_integer(INT64_MIN)},
	                                  {INT64_MIN, -INFINITY, tfev_double(INFINITY)},
	                                  {1, 1, tfev_unsigned(UINT64_MAX)},
	                                  {1, 1, tfev_double(NAN)}};
	struct tfev_sample longer[12], blocks[TFEV_BLOCK_POINTS + 9];
	struct tfev_hparam *hparam = tfev_map_put(&measurer.run.hparams, TFEV_STR("opt"), sizeof *hparam);

	REQUIRE(hparam);
	*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_TEXT, .text = TFEV_STR("adam")};
	add_curve("a", TFEV_SCALAR, plain, TFEV_COUNT(plain));
	add_curve("b", TFEV_SCALAR, odd, TFEV_COUNT(odd));
	add_curve("c", TFEV_SCALAR, NULL, 0);
	add_curve("d", TFEV_IMAGE, &(struct tfev_sample){.step = 3}, 1);
	for (int i = 0; i < (int)TFEV_COUNT(longer); i++)
		longer[i] = (struct tfev_sample){i % 7, i * i % 5, tfev_double(1.0 / (1 + i % 5))};
	add_curve("e", TFEV_SCALAR, longer, TFEV_COUNT(longer));
	for (int i = 0; i < (int)TFEV_COUNT(blocks); i++)
		blocks[i] = (struct tfev_sample){i + i / 100, i, i % 50 ? tfev_double(i % 11) : tfev_integer(i)};
	add_curve("f", TFEV_SCALAR, blocks, TFEV_COUNT(blocks));
}

/* Each curve gets a new point, and the first loses its last point to that. */
static void grow_curves(void)
{
	struct tfev_error err;

	for (size_t i = 0; i < live_count; i++) {
		struct tfev_item item = {.step = i % 2 ? 400 : 5, .wall_time = 500, .number = tfev_double(12)};
		struct tfev_selection_options selection = {&all_points,
		                                           .rule = i == 0 ? TFEV_OVERLAP_RESUME : TFEV_OVERLAP_ALL};

		REQUIRE(tfev_live_tag_add(&lives[i], &item, &err) == TFEV_OK);
		REQUIRE(tfev_live_tag_update(&lives[i], selection, NULL, &err) == TFEV_OK);
	}
}

static void store_curves(void)
{
	struct tfev_error err;

	while (live_count)
		tfev_live_tag_free(&lives[--live_count]);
	for (size_t i = 0; i < measurer.run.owned.count; i++) {
		struct tfev_measured_tag *tag = measurer.run.owned.items[i];

		REQUIRE(tfev_stored_curve_append(&tag->stored, &measurer.scratch, &tag->curve.points, &err) ==
		        TFEV_OK);
		REQUIRE(tfev_stored_curve_finish(&tag->stored, &measurer.scratch, &err) == TFEV_OK);
		tag->scratch = &measurer.scratch;
	}
}

static enum tfev_status evaluate(void *context, const struct tfev_binding *binding, struct tfev_error *err)
{
	const struct tfev_node *root = binding->expr->root;
	struct tfev_buf description = {0};
	struct tfev_result result;

	REQUIRE(tfev_evaluate(binding, root, &result, err) == TFEV_OK);
	REQUIRE(result.has_problem ? result.message[0] != '\0' : result.number.type || result.text.data);
	if (tfev_is_condition(root) && result.number.type)
		REQUIRE(result.number.type == TFEV_INTEGER && result.number.natural <= 1);

	tfev_buf_printf(&outcomes, "%s %s %s\n", tfev_show(result.number).text, tfev_show(result.step).text,
	                result.message);
	tfev_binding_describe(binding, root, &description);
	REQUIRE(!description.failed);
	tfev_buf_free(&description);
	return ++*(size_t *)context < MOST_BINDINGS ? TFEV_OK : TFEV_END;
}

/* Adds to `outcomes`, and returns its size. */
static size_t evaluate_all(const struct tfev_expr *expr, const struct tfev_scope *scope)
{
	struct tfev_error err;
	size_t bindings = 0;

	(void)accepted(tfev_expr_each_binding(expr, scope, evaluate, &bindings, &err), &err);
	REQUIRE(bindings > 0 && !outcomes.failed);
	return outcomes.size;
}

/* As --derive reads a series: each point that comes has a value, and a series without any has a cause. */
static void read_definition(const struct tfev_expr *definition)
{
	struct tfev_series_reader *reader;
	struct tfev_batch points = {.count = 1};
	struct tfev_result result;
	struct tfev_error err;

	if (accepted(tfev_definition_open(definition, &measurer.run, &reader, &result, &err), &err)) {
		while (points.count && !result.has_problem) {
			REQUIRE(tfev_definition_next(reader, &points, &result, &err) == TFEV_OK);
			for (size_t i = 0; i < points.count; i++)
				REQUIRE(points.values[i].type);
		}
		if (!result.has_problem && tfev_series_reader_extent(reader).count == 0)
			REQUIRE(tfev_series_reader_explain(reader, &result, &err) == TFEV_OK && result.message[0]);
	}
	tfev_series_reader_close(reader);
}

static void fuzz_definition(struct tfev_str input)
{
	struct tfev_exprs exprs = {0};
	struct tfev_error err;

	if (accepted(tfev_exprs_add(&exprs, input, TFEV_EXPR_SERIES, &err), &err) && !exprs.uses_baseline) {
		REQUIRE(tfev_measurer_start(&measurer, &exprs, &all_points, NULL, NULL, &err) == TFEV_OK);
		make_run();
		store_curves();
		read_definition(exprs.items);
		tfev_measurer_free(&measurer);
	}
	tfev_exprs_free(&exprs);
}

void fuzz(struct tfev_str input)
{
	struct tfev_scope scope = {.run = &measurer.run,
	                           .baseline = input.size % 3 ? &measurer.run : NULL,
	                           .now = 100,
	                           .names_may_be_hparams = input.size % 2};
	struct tfev_exprs exprs = {0};
	struct tfev_error err;

	fuzz_definition(input);
	if (accepted(tfev_exprs_add(&exprs, input, TFEV_EXPR_NAMED, &err), &err)) {
		exprs.uses_baseline = false; /* The scope brings its own. */
		REQUIRE(tfev_measurer_start(&measurer, &exprs, &all_points, NULL, NULL, &err) == TFEV_OK);
		make_run();
		(void)evaluate_all(exprs.items, &scope);
		grow_curves();
		outcomes.size = 0;

		size_t size = evaluate_all(exprs.items, &scope);

		store_curves();
		REQUIRE(evaluate_all(exprs.items, &scope) == 2 * size &&
		        memcmp(outcomes.data, outcomes.data + size, size) == 0);
		tfev_buf_free(&outcomes);
		tfev_measurer_free(&measurer);
	} else {
		REQUIRE(tfev_utf8_valid(tfev_str(err.excerpt)) && (size_t)err.caret <= strlen(err.excerpt));
	}
	tfev_exprs_free(&exprs);
}
