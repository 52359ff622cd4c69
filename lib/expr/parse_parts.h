/* What the parts of the parser share: parse.c has the operators, calls.c the functions, and arguments.c what
 * follows a function's series. Private to lib/expr. */
#ifndef TFEV_EXPR_PARSE_PARTS_H
#define TFEV_EXPR_PARSE_PARTS_H

#include "expr/expr.h"
#include "expr/lexer.h"

struct tfev_parser {
	struct tfev_lexer lexer;
	TFEV_VEC(struct tfev_tag_pattern) patterns;
	size_t depth, nodes;
	bool in_series; /* A tag stands for its series here, and not for its last value. */
	bool in_baseline, uses_baseline;
	bool stores_every_tag; /* Even a plain statistic is made a TFEV_OP_SERIES_STATISTIC. */
};

/* The node's source is the text from `start` to what has been read. */
TFEV_MUST_USE enum tfev_status tfev_make_node(struct tfev_parser *parser, enum tfev_operation operation,
                                              const char *start, struct tfev_node **node);

/* Lists the node's name among the expression's patterns. */
TFEV_MUST_USE enum tfev_status tfev_add_pattern(struct tfev_parser *parser, struct tfev_node *node);

/* A whole expression within another, in which tags are series or are not. It may be a condition. */
TFEV_MUST_USE enum tfev_status tfev_parse_inner(struct tfev_parser *parser, bool in_series,
                                                struct tfev_node **node);

/* Each is a syntax error unless the node is of that sort. */
TFEV_MUST_USE enum tfev_status tfev_check_type(const struct tfev_parser *parser, const struct tfev_node *node,
                                               bool is_condition);
TFEV_MUST_USE enum tfev_status tfev_check_series(const struct tfev_parser *parser,
                                                 const struct tfev_node *node);

/* Replaces a series that has just been read by its last value. */
TFEV_MUST_USE enum tfev_status tfev_take_last_value(struct tfev_parser *parser, struct tfev_node **node);

/* Reads from just after an opening parenthesis to just after the closing one. *node has the function's name,
 * and may be replaced. */
TFEV_MUST_USE enum tfev_status tfev_parse_call(struct tfev_parser *parser, const char *start,
                                               struct tfev_node **node);

/* Reads the arguments after a function's series, up to the closing parenthesis. */
TFEV_MUST_USE enum tfev_status tfev_parse_arguments(struct tfev_parser *parser, struct tfev_node *node);

#endif
