#include "cli/input_groups.h"

#include "tensor/select.h"

static const char *const decimal_marks[] = {"point", "comma", NULL};
static const char *const date_orders[] = {"dmy", "mdy", NULL};
static const char *const void_types[] = {"bfloat16", NULL};

#define ARGS struct tfev_table_options
const struct cli_option cli_column_options[] = {
	CLI_VALUE(0, "key", "GLOB", cli_words, keys, "only these columns or arrays (repeatable)"),
	CLI_VALUE('x', "exclude", "GLOB", cli_words, excludes, "not these columns or arrays (repeatable)"),
	CLI_VALUE(0, "name", "TAG", cli_text, name, "the tag, if there is one column or array"),
	CLI_STEP_COLUMN(step_column),
	{0},
};

const struct cli_option cli_dialect_options[] = {
	CLI_VALUE(0, "columns", "LIST", cli_text, columns, "name the columns of a table, in place of its header"),
	CLI_VALUE(0, "header", "LINE", cli_integer, header_line, "the line that has the header, or 0 for none"),
	CLI_VALUE('d', "delimiter", "CHAR", cli_text, delimiter,
              "what separates cells: a character, tab or space"),
	CLI_VALUE(0, "decimal", "MARK", cli_choice, decimal, "the decimal mark", .choices = decimal_marks),
	CLI_VALUE(0, "date-order", "ORDER", cli_choice, date_order, "how to read 1/2/2026",
              .choices = date_orders),
	CLI_FLAG(0, "skip-bad", skip_bad, "go on past bad cells and rows, and count them"),
	{0},
};
#undef ARGS

#define ARGS struct tfev_array_options
const struct cli_option cli_array_options[] = {
	CLI_GROUP(cli_column_options, table),
	CLI_VALUE(0, "layout", "AXES", cli_choice, layout, "the order of the axes", .choices = tfev_layout_names),
	CLI_SLICE(slice),
	CLI_VALUE(0, "split", "PARTS", cli_text, split, "split along the channels: rgb=0:3,depth=3:4"),
	CLI_RESCALE(rescale),
	CLI_FLAG(0, "gray", gray, "turn RGB into gray"),
	CLI_VALUE(0, "dtype", "TYPE", cli_choice, dtype, "the type of void arrays", .choices = void_types),
	CLI_GROUP(cli_dialect_options, table),
	{0},
};
