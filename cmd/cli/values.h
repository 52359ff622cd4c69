/* The kinds of value that an option can have, each with the type of its field. */
#ifndef TFEV_CMD_CLI_VALUES_H
#define TFEV_CMD_CLI_VALUES_H

#include "cli/command.h"

cli_parse_fn cli_flag;         /* bool */
cli_parse_fn cli_text;         /* const char * */
cli_parse_fn cli_x_tag;        /* const char *, which is NULL for "step" */
cli_parse_fn cli_words;        /* struct tfev_words; the option may be repeated. */
cli_parse_fn cli_definition;   /* struct tfev_derive_options; the option may be repeated. */
cli_parse_fn cli_choice;       /* An enum that is 0 while unset, and counts the option's choices from 1. */
cli_parse_fn cli_size;         /* size_t, at least 1 */
cli_parse_fn cli_size_or_zero; /* size_t */
cli_parse_fn cli_integer;      /* struct tfev_optional_integer */
cli_parse_fn cli_number;       /* struct tfev_optional_number, finite */
cli_parse_fn cli_decay;     /* struct tfev_optional_number, from 0 up to 1; 0.95 if the value is left out */
cli_parse_fn cli_smoothing; /* The same, but 0.6 if the value is left out */
cli_parse_fn cli_duration;  /* struct tfev_optional_number, in seconds */
cli_parse_fn cli_offset;    /* struct tfev_optional_number, in seconds and with a sign */
cli_parse_fn cli_time;      /* struct tfev_optional_number */
cli_parse_fn cli_steps;     /* struct tfev_step_range */
cli_parse_fn cli_shard;     /* struct tfev_shard */
cli_parse_fn cli_kinds;     /* unsigned */
cli_parse_fn cli_format;    /* enum tfev_format, one of the option's choices */

#endif
