/* Every limit on input, in one place. The LIMITS table of tfev(1) says the same to users. */
#ifndef TFEV_BASE_LIMITS_H
#define TFEV_BASE_LIMITS_H

#include <stdint.h>

#define TFEV_KIB ((size_t)1 << 10)
#define TFEV_MIB ((size_t)1 << 20)

#define TFEV_MAX_RECORD ((uint64_t)INT32_MAX) /* Bytes in a record; protobuf's own cap. */
#define TFEV_MAX_EVENT_VALUES 1000000
#define TFEV_MAX_TAG (64 * TFEV_KIB)  /* Bytes in a tag that tfev writes. */
#define TFEV_MAX_LINE (16 * TFEV_MIB) /* Bytes in a row of a table. */
#define TFEV_MAX_COLUMNS 200000
#define TFEV_MAX_NESTING 100               /* Levels of JSON, of hparams and of expressions. */
#define TFEV_MAX_DOCUMENT (256 * TFEV_MIB) /* Text or a picture that must be read whole, after inflating. */
#define TFEV_MAX_YAML (16 * TFEV_MIB)      /* With its aliases expanded. */
#define TFEV_MAX_RANK 32
#define TFEV_MAX_PIXELS ((size_t)1 << 28)
#define TFEV_MAX_IMAGE_SIDE 1000000
#define TFEV_MAX_BUCKETS 100000
#define TFEV_MAX_UNSTORED ((size_t)1 << 24)   /* Elements that a tensor may claim beyond those it stores. */
#define TFEV_MAX_DEFLATE_RATIO 1032           /* No deflate stream expands further. */
#define TFEV_MAX_ZSTD_WINDOW (128 * TFEV_MIB) /* As for zstd(1) without --long=N. */
#define TFEV_MAX_MEMBERS 1000000              /* Files and directories in an archive. */
#define TFEV_MAX_MEMBER_PATH 4096
#define TFEV_MAX_PARTS 64         /* Parts that --split makes of an array. */
#define TFEV_MAX_NODES 2000       /* Parts of an expression. A chain of operators is as deep as it is long. */
#define TFEV_MAX_BINDINGS 1000000 /* Ways for an expression's globs to match. */
#define TFEV_MAX_REGEX_ROUNDS 65535   /* The N of a repeat {N}. */
#define TFEV_MAX_REGEX_STEPS 30000000 /* Steps to match a regular expression against one name. */
#define TFEV_MAX_THREADS 64

#define TFEV_MAX_PRINTED_LINE (256 * TFEV_KIB) /* Bytes in a line of a printed log. */
#define TFEV_MAX_PRINTED_NUMBERS 2000          /* Numbers in a line for which a pattern is to be found. */
#define TFEV_MAX_PATTERNS 1000
#define TFEV_MAX_LINE_SAMPLE (3 * TFEV_MIB) /* Bytes of the lines from which patterns are found. */
#define TFEV_MAX_SHAPE_FIELDS 100000        /* Shapes of those lines, and their numbers, together. */

#define TFEV_MAX_PICKLED_OBJECTS 10000000
#define TFEV_MAX_PICKLED_REPEATS 250000 /* Items of a pickle that shared references lead to once more. */

#define TFEV_MAX_QUEUED (1024 * TFEV_MIB) /* Bytes that wait on disk for the import under --tee. */

#endif
