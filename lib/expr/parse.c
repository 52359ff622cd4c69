/* Recursive descent. From loosest to tightest: or, and, not, comparisons, + and -, * and /, a sign. */
#include "base/limits.h"
#include "expr/parse_parts.h"

const char *const tfev_comparison_signs[] = {"<=", ">=", "==", "!=", "<", ">", NULL};

typedef enum tfev_status rule_fn(struct tfev_parser *parser, struct tfev_node **node);

static rule_fn parse_or;

enum tfev_status tfev_make_node(struct tfev_parser *parser, enum tfev_operation operation, const char *start,
                                struct tfev_node **node)
{
	struct tfev_lexer *lexer = &parser->lexer;

	if (++parser->nodes > TFEV_MAX_NODES)
		return tfev_syntax_error(lexer, lexer->rest.data, "past the limit of %d parts in an expression",
		                         TFEV_MAX_NODES);
	*node = tfev_arena_alloc(lexer->arena, 1, sizeof **node);
	if (!*node)
		return tfev_no_memory(lexer->err);
	**node = (struct tfev_node){.operation = operation, .source = tfev_str_between(start, lexer->rest.data)};
	return TFEV_OK;
}

enum tfev_status tfev_check_type(const struct tfev_parser *parser, const struct tfev_node *node,
                                 bool is_condition)
{
	if (tfev_is_condition(node) == is_condition)
		return TFEV_OK;
	return tfev_syntax_error(&parser->lexer, node->source.data, "%s",
	                         is_condition
	                             ? "expected a condition such as last(loss) < 0.5, but this is a number"
	                             : "expected a number, but this is a condition");
}

enum tfev_status tfev_check_series(const struct tfev_parser *parser, const struct tfev_node *node)
{
	if (node->is_series)
		return TFEV_OK;
	return tfev_syntax_error(&parser->lexer, node->source.data,
	                         "expected a series, but this %s the same at every step",
	                         tfev_is_condition(node) ? "condition is" : "is a number, which is");
}

enum tfev_status tfev_take_last_value(struct tfev_parser *parser, struct tfev_node **node)
{
	const struct tfev_node *series = *node;

	TFEV_TRY(tfev_make_node(parser, TFEV_OP_SERIES_STATISTIC, series->source.data, node));
	(*node)->function = TFEV_FN_LAST;
	(*node)->left = series;
	return TFEV_OK;
}

/* Makes *node the left operand of a new node. `right` may be NULL. */
static enum tfev_status combine(struct tfev_parser *parser, enum tfev_operation operation, const char *start,
                                struct tfev_node **node, const struct tfev_node *right)
{
	const struct tfev_node *left = *node;

	TFEV_TRY(tfev_check_type(parser, left, operation >= TFEV_OP_NOT));
	if (right)
		TFEV_TRY(tfev_check_type(parser, right, operation >= TFEV_OP_NOT));
	TFEV_TRY(tfev_make_node(parser, operation, start, node));
	(*node)->left = left;
	(*node)->right = right;
	(*node)->is_series = left->is_series || (right && right->is_series);
	return TFEV_OK;
}

static enum tfev_status nested(struct tfev_parser *parser, rule_fn *rule, struct tfev_node **node)
{
	if (++parser->depth > TFEV_MAX_NESTING)
		return tfev_syntax_error(&parser->lexer, parser->lexer.rest.data,
		                         "past the limit of %d levels of nesting", TFEV_MAX_NESTING);
	TFEV_TRY(rule(parser, node));
	parser->depth--;
	return TFEV_OK;
}

enum tfev_status tfev_add_pattern(struct tfev_parser *parser, struct tfev_node *node)
{
	struct tfev_tag_pattern pattern = {.text = node->name};

	while (node->pattern < parser->patterns.count &&
	       !tfev_str_equal(parser->patterns.items[node->pattern].text, node->name))
		node->pattern++;
	if (node->pattern == parser->patterns.count)
		TFEV_TRY(TFEV_APPEND(parser->patterns, pattern, parser->lexer.err));
	parser->patterns.items[node->pattern].needs_scalars |= tfev_needs_scalars(node->function);
	parser->patterns.items[node->pattern].is_in_baseline |= parser->in_baseline;
	return TFEV_OK;
}

enum tfev_status tfev_parse_inner(struct tfev_parser *parser, bool in_series, struct tfev_node **node)
{
	bool was_in_series = parser->in_series;

	parser->in_series = in_series;
	TFEV_TRY(nested(parser, parse_or, node));
	parser->in_series = was_in_series;
	return TFEV_OK;
}

static bool take_constant(struct tfev_lexer *lexer, struct tfev_node *node)
{
	static const char *const words[] = {"false", "true", "inf"};
	bool is_duration;

	for (int i = 0; i < (int)TFEV_COUNT(words); i++) {
		if (tfev_lexer_keyword(lexer, words[i])) {
			node->number = i < 2 ? tfev_integer(i) : tfev_double(INFINITY);
			return true;
		}
	}
	if (!tfev_lexer_number(lexer, &node->number, &is_duration))
		return false;
	node->argument.unit = is_duration ? TFEV_IN_SECONDS : TFEV_NO_UNIT;
	return true;
}

/* A name outside a series means the tag's last value, which is computed like any statistic. */
static enum tfev_status finish_tag(struct tfev_parser *parser, struct tfev_node **node)
{
	struct tfev_node *tag = *node;

	tag->function = TFEV_FN_LAST;
	tag->is_series = parser->in_series || parser->stores_every_tag;
	tag->is_bare = !tag->is_series;
	tag->operation = tag->is_series ? TFEV_OP_TAG : TFEV_OP_STATISTIC;
	TFEV_TRY(tfev_add_pattern(parser, tag));
	if (parser->in_series || !tag->is_series)
		return TFEV_OK;
	return tfev_take_last_value(parser, node);
}

static enum tfev_status parse_operand(struct tfev_parser *parser, struct tfev_node **node)
{
	struct tfev_lexer *lexer = &parser->lexer;
	const char *start = tfev_lexer_place(lexer);

	if (tfev_lexer_sign(lexer, "(")) {
		TFEV_TRY(nested(parser, parse_or, node));
		return tfev_lexer_expect(lexer, ")");
	}
	if (tfev_lexer_sign(lexer, "-")) {
		TFEV_TRY(nested(parser, parse_operand, node));
		return combine(parser, TFEV_OP_NEGATE, start, node, NULL);
	}
	if (tfev_lexer_keyword(lexer, "and") || tfev_lexer_keyword(lexer, "or") ||
	    tfev_lexer_keyword(lexer, "not"))
		return tfev_syntax_error(lexer, start, "expected a number, a tag or a function");

	struct tfev_lexer ahead = *lexer;

	TFEV_TRY(tfev_make_node(parser, TFEV_OP_NUMBER, start, node));

	/* In a series, a tag may begin as a number does: 1/lr, 95%-latency. */
	bool is_constant = take_constant(&ahead, *node) && (!parser->in_series || tfev_lexer_ends_word(&ahead));

	if (is_constant)
		*lexer = ahead;
	else
		TFEV_TRY(tfev_lexer_name(lexer, parser->in_series, "a number, a tag or a function", &(*node)->name));
	(*node)->source = tfev_str_between(start, lexer->rest.data);
	if (is_constant)
		return TFEV_OK;
	(*node)->number.type = TFEV_NO_NUMBER;
	return tfev_lexer_sign(lexer, "(") ? tfev_parse_call(parser, start, node) : finish_tag(parser, node);
}

/* An operator that binds from the left. A list of them ends with a zeroed one. */
struct infix {
	const char *word;
	enum tfev_operation operation;
};

static const struct infix *take_infix(struct tfev_lexer *lexer, const struct infix *infix)
{
	for (; infix->word; infix++)
		if ((tfev_is_letter(infix->word[0]) ? tfev_lexer_keyword : tfev_lexer_sign)(lexer, infix->word))
			return infix;
	return NULL;
}

static enum tfev_status parse_chain(struct tfev_parser *parser, rule_fn *operand, const struct infix *infixes,
                                    struct tfev_node **node)
{
	const char *start = tfev_lexer_place(&parser->lexer);
	const struct infix *infix;
	struct tfev_node *right;

	TFEV_TRY(operand(parser, node));
	while ((infix = take_infix(&parser->lexer, infixes))) {
		TFEV_TRY(operand(parser, &right));
		TFEV_TRY(combine(parser, infix->operation, start, node, right));
	}
	return TFEV_OK;
}

static enum tfev_status parse_product(struct tfev_parser *parser, struct tfev_node **node)
{
	static const struct infix infixes[] = {{"*", TFEV_OP_MULTIPLY}, {"/", TFEV_OP_DIVIDE}, {0}};

	return parse_chain(parser, parse_operand, infixes, node);
}

static enum tfev_status parse_sum(struct tfev_parser *parser, struct tfev_node **node)
{
	static const struct infix infixes[] = {{"+", TFEV_OP_ADD}, {"-", TFEV_OP_SUBTRACT}, {0}};

	return parse_chain(parser, parse_product, infixes, node);
}

static int take_comparison(struct tfev_lexer *lexer)
{
	for (int i = 0; tfev_comparison_signs[i]; i++)
		if (tfev_lexer_sign(lexer, tfev_comparison_signs[i]))
			return i;
	return -1;
}

static enum tfev_status parse_comparison(struct tfev_parser *parser, struct tfev_node **node)
{
	struct tfev_lexer *lexer = &parser->lexer;
	const char *start = tfev_lexer_place(lexer);
	struct tfev_node *right;

	if (tfev_lexer_keyword(lexer, "not")) {
		TFEV_TRY(nested(parser, parse_comparison, node));
		return combine(parser, TFEV_OP_NOT, start, node, NULL);
	}
	TFEV_TRY(parse_sum(parser, node));

	int sign = take_comparison(lexer);

	if (sign < 0)
		return tfev_lexer_sign(lexer, "=")
		           ? tfev_syntax_error(lexer, lexer->rest.data - 1, "equality is written ==")
		           : TFEV_OK;
	TFEV_TRY(parse_sum(parser, &right));
	TFEV_TRY(combine(parser, (enum tfev_operation)(TFEV_OP_LESS_OR_EQUAL + sign), start, node, right));
	sign = take_comparison(lexer);
	if (sign >= 0)
		return tfev_syntax_error(lexer, lexer->rest.data - strlen(tfev_comparison_signs[sign]),
		                         "comparisons do not chain; join two with \"and\"");
	return TFEV_OK;
}

static enum tfev_status parse_and(struct tfev_parser *parser, struct tfev_node **node)
{
	static const struct infix infixes[] = {{"and", TFEV_OP_AND}, {"&&", TFEV_OP_AND}, {0}};

	return parse_chain(parser, parse_comparison, infixes, node);
}

static enum tfev_status parse_or(struct tfev_parser *parser, struct tfev_node **node)
{
	static const struct infix infixes[] = {{"or", TFEV_OP_OR}, {"||", TFEV_OP_OR}, {0}};

	return parse_chain(parser, parse_and, infixes, node);
}

/* Plain words, a colon and a space. */
static struct tfev_str take_rule_name(struct tfev_str *rest)
{
	size_t size = 0;

	while (size < rest->size && !tfev_str_has(TFEV_STR(":()<>=!\"'#"), rest->data[size]))
		size++;

	struct tfev_str name = tfev_str_trim(tfev_str_head(*rest, size));
	struct tfev_str after = tfev_str_skip(*rest, size);

	if (!tfev_str_take(&after, ":") || after.size == 0 || !tfev_is_space(after.data[0]))
		return TFEV_STR("");
	*rest = after;
	return name;
}

static enum tfev_status parse(struct tfev_parser *parser, unsigned flags, struct tfev_exprs *exprs)
{
	struct tfev_lexer *lexer = &parser->lexer;
	struct tfev_expr expr = {.name = flags & TFEV_EXPR_NAMED ? take_rule_name(&lexer->rest) : TFEV_STR("")};
	const char *start = tfev_lexer_place(lexer);
	struct tfev_node *root;

	TFEV_TRY(parse_or(parser, &root));
	expr.source = tfev_str_between(start, lexer->rest.data);
	expr.name = expr.name.size ? expr.name : expr.source;

	const char *end = tfev_lexer_place(lexer);

	if (lexer->rest.size)
		return tfev_syntax_error(
			lexer, end, "expected an operator or the end%s",
			root->is_bare || root->operation == TFEV_OP_TAG ? "; a tag with spaces needs quotes" : "");
	if (flags & TFEV_EXPR_CONDITION)
		TFEV_TRY(tfev_check_type(parser, root, true));
	if (flags & TFEV_EXPR_SERIES)
		TFEV_TRY(tfev_check_series(parser, root));

	expr.root = root;
	expr.patterns = tfev_arena_alloc(lexer->arena, parser->patterns.count + 1, sizeof *expr.patterns);
	if (!expr.patterns)
		return tfev_no_memory(lexer->err);
	for (; expr.pattern_count < parser->patterns.count; expr.pattern_count++)
		expr.patterns[expr.pattern_count] = parser->patterns.items[expr.pattern_count];
	exprs->uses_baseline |= parser->uses_baseline;
	return TFEV_APPEND(*exprs, expr, lexer->err);
}

enum tfev_status tfev_exprs_add(struct tfev_exprs *exprs, struct tfev_str text, unsigned flags,
                                struct tfev_error *err)
{
	TFEV_TRY(tfev_arena_keep(&exprs->arena, &text, err));

	struct tfev_parser parser = {.lexer = {.source = text, .rest = text, .arena = &exprs->arena, .err = err},
	                             .in_series = flags & TFEV_EXPR_SERIES,
	                             .stores_every_tag = flags & TFEV_EXPR_SERIES};
	enum tfev_status status = parse(&parser, flags, exprs);

	free(parser.patterns.items);
	return status;
}

void tfev_exprs_free(struct tfev_exprs *exprs)
{
	free(exprs->items);
	tfev_arena_free(&exprs->arena);
	*exprs = (struct tfev_exprs){0};
}
