/* Expressions: parsed, and then evaluated over a run that has awkward curves. */
#include "base/utf8.h"
#include "expr/evaluate.h"
#include "support/fuzz.h"

#define MOST_BINDINGS 20

static struct tfev_curves run = {.rule = TFEV_OVERLAP_ALL};

static void add_curve(const char *tag, enum tfev_kind kind, const struct tfev_sample *samples, size_t count)
{
	struct tfev_curve *curve;
	struct tfev_error err;

	REQUIRE(tfev_curves_open(&run, tfev_str(tag), kind, &curve, &err) == TFEV_OK);
	for (size_t i = 0; i < count; i++)
		REQUIRE(tfev_curve_add(curve, samples[i], true, run.rule, &err) == TFEV_OK);
}

static void make_run(void)
{
	const struct tfev_sample plain[] = {
		{0, 1, tfev_float(0.5F)}, {1, 2, tfev_float(0.1F)}, {5, 70, tfev_float(0)}};
	const struct tfev_sample odd[] = {{INT64_MAX, NAN, tfev_integer(INT64_MIN)},
	                                  {INT64_MIN, -INFINITY, tfev_double(INFINITY)},
	                                  {1, 1, tfev_unsigned(UINT64_MAX)},
	                                  {1, 1, tfev_double(NAN)}};
	struct tfev_hparam *hparam = tfev_map_put(&run.hparams, TFEV_STR("opt"), sizeof *hparam);

	REQUIRE(hparam);
	*hparam = (struct tfev_hparam){.type = TFEV_HPARAM_TEXT, .text = TFEV_STR("adam")};
	add_curve("a", TFEV_SCALAR, plain, TFEV_COUNT(plain));
	add_curve("b", TFEV_SCALAR, odd, TFEV_COUNT(odd));
	add_curve("c", TFEV_SCALAR, NULL, 0);
	add_curve("d", TFEV_IMAGE, &(struct tfev_sample){.step = 3}, 1);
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

	tfev_binding_describe(binding, root, &description);
	REQUIRE(!description.failed);
	tfev_buf_free(&description);
	return ++*(size_t *)context < MOST_BINDINGS ? TFEV_OK : TFEV_END;
}

void fuzz(struct tfev_str input)
{
	struct tfev_scope scope = {&run, input.size % 3 ? &run : NULL, 100, input.size % 2};
	struct tfev_exprs exprs = {0};
	struct tfev_error err;
	size_t bindings = 0;

	if (run.tags.count == 0)
		make_run();
	if (accepted(tfev_exprs_add(&exprs, input, TFEV_EXPR_NAMED, &err), &err)) {
		(void)accepted(tfev_expr_each_binding(&exprs.items[0], &scope, evaluate, &bindings, &err), &err);
		REQUIRE(bindings > 0);
	} else {
		REQUIRE(tfev_utf8_valid(tfev_str(err.excerpt)) && (size_t)err.caret <= strlen(err.excerpt));
	}
	tfev_exprs_free(&exprs);
}
