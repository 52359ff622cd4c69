/* How the library reports failure. It never prints or exits: a function returns a status and, for anything
 * but TFEV_OK and TFEV_END, leaves a message in the caller's tfev_error. */
#ifndef TFEV_BASE_ERROR_H
#define TFEV_BASE_ERROR_H

#include <stddef.h>

#include "base/compiler.h"

enum tfev_status {
	TFEV_OK,
	TFEV_END,       /* Nothing more to read, or a callback has seen enough. Not an error. */
	TFEV_TRUNCATED, /* The input ends inside a record. */
	TFEV_CORRUPT,   /* A checksum failed, or compressed data is broken. */
	TFEV_INVALID,   /* The input is whole but cannot be used. */
	TFEV_USAGE,     /* The request is wrong, whatever the input. */
	TFEV_IO,
	TFEV_NOMEM,
};

struct tfev_error {
	char message[1024]; /* Inline, so that reporting TFEV_NOMEM cannot fail. */

	/* For a syntax error: the text around it, fit for a terminal, and the column there to point at. Empty for
	 * any other error. */
	char excerpt[256];
	int caret;
};

TFEV_PRINTF(2, 3) void tfev_error_set(struct tfev_error *err, const char *format, ...);
TFEV_PRINTF(2, 3) void tfev_error_set_errno(struct tfev_error *err, const char *format, ...);
TFEV_PRINTF(3, 4)
void tfev_error_locate(struct tfev_error *err, enum tfev_status status, const char *format, ...);

/* Fill err and yield a status. Called once, where the cause is known; callers pass the status up. They are
 * macros so that compilers and analysers can see that the result is not TFEV_OK. The second adds
 * the text of errno. */
#define tfev_fail(err, status, ...) (tfev_error_set(err, __VA_ARGS__), (enum tfev_status)(status))
#define tfev_fail_errno(err, ...) (tfev_error_set_errno(err, __VA_ARGS__), (enum tfev_status)TFEV_IO)
#define tfev_no_memory(err) tfev_fail(err, TFEV_NOMEM, "out of memory")

/* If the variable `status` holds an error, puts "PLACE: " before its message. Yields status. */
#define tfev_locate(err, status, ...) (tfev_error_locate(err, status, __VA_ARGS__), status)

/* Returns from the calling function unless the call gives TFEV_OK. Only for functions that own nothing:
 * one that must clean up hands the fallible work to a helper and frees after it. */
#define TFEV_TRY(call)                   \
	do {                                 \
		enum tfev_status tried = (call); \
		if (tried != TFEV_OK)            \
			return tried;                \
	} while (0)

/* For the end of a loop that runs until TFEV_END. */
static inline enum tfev_status tfev_end_is_ok(enum tfev_status status)
{
	return status == TFEV_END ? TFEV_OK : status;
}

/* The ending for a counted noun in a message. */
static inline const char *tfev_plural(unsigned long long count)
{
	return count == 1 ? "" : "s";
}

#endif
