/* The arguments of a function over a tag, as in mean(loss, last=100). Private to lib/expr. */
#ifndef TFEV_EXPR_ARGUMENTS_H
#define TFEV_EXPR_ARGUMENTS_H

#include "expr/expr.h"
#include "expr/lexer.h"

/* Reads what is between the parentheses into a node whose function is set. */
TFEV_MUST_USE enum tfev_status tfev_parse_arguments(struct tfev_lexer *lexer, struct tfev_node *node);

#endif
