#include "expr/derive.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/match.h"
#include "base/utf8.h"
#include "event/encode.h"
#include "expr/derive_parts.h"

const struct tfev_deriver tfev_expression_deriver = {
	tfev_derive_log, tfev_derive_live, tfev_live_derivation_end_look, tfev_live_derivation_free};

static enum tfev_status add_definition(struct tfev_exprs *definitions, const char *text,
                                       struct tfev_error *err)
{
	const char *equals = strchr(text, '=');
	struct tfev_str name = tfev_str_trim(tfev_str_between(text, equals ? equals : text));

	if (!equals || name.size == 0 || equals[1] == '=' || tfev_str_has(TFEV_STR("<>!"), equals[-1]))
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not NAME=EXPR, such as ppl=exp(loss)", text);
	if (name.size > TFEV_MAX_TAG || !tfev_utf8_valid(name))
		return tfev_fail(err, TFEV_USAGE, "a tag must be UTF-8, and within the limit of %zu bytes",
		                 TFEV_MAX_TAG);

	TFEV_TRY(tfev_exprs_add(definitions, tfev_str(equals + 1), TFEV_EXPR_SERIES, err));
	TFEV_LAST(*definitions).name = name;
	if (definitions->uses_baseline)
		return tfev_fail(err, TFEV_USAGE,
		                 "a derived scalar is made from its own run, so it cannot use baseline(...)");
	return TFEV_OK;
}

static enum tfev_status add_definitions(struct tfev_exprs *definitions, const struct tfev_words *texts,
                                        struct tfev_error *err)
{
	for (size_t i = 0; i < texts->count; i++)
		TFEV_TRY(add_definition(definitions, texts->items[i], err));
	return TFEV_OK;
}

enum tfev_status tfev_check_definitions(const struct tfev_words *definitions, struct tfev_error *err)
{
	struct tfev_exprs parsed = {0};
	enum tfev_status status = add_definitions(&parsed, definitions, err);

	tfev_exprs_free(&parsed);
	return status;
}

enum tfev_status tfev_derivation_start(struct tfev_derivation *derivation, const struct tfev_query *query,
                                       const struct tfev_env *env, struct tfev_error *err)
{
	struct tfev_measurer *measurer = &derivation->measurer;

	*derivation =
		(struct tfev_derivation){.inputs = {.overlap = tfev_query_rising_overlap(query), .skim = query->skim},
	                             .silent = {.threads = env->threads}};
	TFEV_TRY(add_definitions(&derivation->definitions, &query->derive.definitions, err));
	TFEV_TRY(tfev_measurer_start(measurer, &derivation->definitions, &derivation->inputs, NULL,
	                             &derivation->silent, err));
	measurer->stores_times = true;
	measurer->scan.quiet = true;
	return TFEV_OK;
}

void tfev_derivation_free(struct tfev_derivation *derivation)
{
	tfev_measurer_free(&derivation->measurer);
	tfev_exprs_free(&derivation->definitions);
}

struct opening {
	struct tfev_series_reader **reader;
	struct tfev_result *result;
	size_t bindings;
	struct tfev_str first_match;
};

static enum tfev_status open_binding(void *context, const struct tfev_binding *binding,
                                     struct tfev_error *err)
{
	struct opening *opening = context;
	struct tfev_evaluator evaluator = {.binding = binding, .run = binding->scope->run, .err = err};

	if (opening->bindings++)
		return tfev_fail(err, TFEV_USAGE,
		                 "--derive %.*s would be more than one series, as it matches \"%.*s\" and \"%.*s\"",
		                 TFEV_FMT(binding->expr->name), TFEV_FMT(opening->first_match),
		                 TFEV_FMT(binding->matched));
	opening->first_match = binding->matched;
	return tfev_series_reader_open(&evaluator, binding->expr->root, opening->reader, opening->result);
}

enum tfev_status tfev_definition_open(const struct tfev_expr *definition, struct tfev_measured_run *run,
                                      struct tfev_series_reader **reader, struct tfev_result *result,
                                      struct tfev_error *err)
{
	struct tfev_scope scope = {.run = run, .now = tfev_now()};
	struct opening opening = {.reader = reader, .result = result};

	for (size_t i = 0; i < definition->pattern_count; i++)
		if (tfev_is_glob(definition->patterns[i].text))
			tfev_map_sort(&run->tags);
	*reader = NULL;
	*result = (struct tfev_result){0};
	return tfev_expr_each_binding(definition, &scope, open_binding, &opening, err);
}

enum tfev_status tfev_definition_next(struct tfev_series_reader *reader, struct tfev_batch *points,
                                      struct tfev_result *result, struct tfev_error *err)
{
	size_t kept = 0;

	do {
		TFEV_TRY(tfev_series_reader_next(reader, points, result, err));
		for (size_t i = 0; i < points->count; i++)
			if (points->values[i].type)
				tfev_batch_set(points, kept++, tfev_batch_at(points, i));
	} while (points->count && kept == 0);
	points->count = kept;
	return TFEV_OK;
}

enum tfev_status tfev_definition_add_tag(const struct tfev_derivation *derivation,
                                         const struct tfev_expr *definition, struct tfev_measured_run *run,
                                         struct tfev_measured_tag **tag, struct tfev_error *err)
{
	struct tfev_series series = {.tag = definition->name, .kind = TFEV_SCALAR, .first_kind = TFEV_SCALAR};

	return tfev_measured_run_add_new(run, &derivation->measurer, &series, tag, err);
}

enum tfev_status tfev_definition_refuse_name(const struct tfev_expr *definition, const struct tfev_run *run,
                                             struct tfev_error *err)
{
	tfev_error_set(err, "--derive %.*s: run %s already has a tag of that name", TFEV_FMT(definition->name),
	               run->name.data);
	tfev_error_hint(err, "choose another name");
	return TFEV_INVALID;
}

enum tfev_status tfev_derived_encode(struct tfev_derived_encoder *encoder, const struct tfev_batch *points,
                                     struct tfev_buf *records, struct tfev_error *err)
{
	for (size_t i = 0; i < points->count; i++) {
		double value = tfev_number_real(points->values[i]);

		encoder->value.size = 0;
		if (encoder->as_float32)
			tfev_encode_scalar(&encoder->value, encoder->tag, (float)value);
		else
			tfev_encode_double_scalar(&encoder->value, encoder->tag, value, !encoder->has_points);
		encoder->has_points = true;
		tfev_encode_summary_record(records, points->steps[i], points->times[i],
		                           tfev_buf_str(&encoder->value));
	}
	TFEV_TRY(tfev_buf_status(&encoder->value, err));
	return tfev_buf_status(records, err);
}
