/* How the library reports failure. It never prints or exits: a function returns a status and, for anything
 * but TFEV_OK and TFEV_END, describes the failure in the caller's tfev_error. */
#ifndef TFEV_BASE_ERROR_H
#define TFEV_BASE_ERROR_H

#include <stdarg.h>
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

/* What a caller may need to know about a failure or a remark, beyond its status or level. */
enum tfev_code {
	TFEV_CODE_NONE,
	TFEV_CODE_SYSTEM,       /* A system call failed; errno_value says why. */
	TFEV_CODE_NEEDS_OPTION, /* The hint names an option with which the input could be used. */
};

/* A failure, or a remark (base/env.h). Code decides by the code, the place and the hint, never by searching
 * the text. The texts are inline, so that reporting TFEV_NOMEM cannot fail, and each has its own room, so
 * that a very long path cannot push out the cause. */
struct tfev_error {
	enum tfev_code code;
	int errno_value; /* 0 unless the code is TFEV_CODE_SYSTEM. */

	char place[1024];   /* Such as "a.csv: line 3". May be empty. */
	char cause[2048];   /* What is wrong. */
	char hint[256];     /* What the user can do about it. May be empty. */
	char message[3332]; /* "PLACE: CAUSE; HINT", for showing. The functions below keep it up to date. */

	/* For a syntax error: the text around it, fit for a terminal, and the column there to point at. The
	 * excerpt is empty for any other error. */
	char excerpt[256];
	int caret;
};

/* These start a description afresh. If the format begins with "%s: ", that first argument is the place and
 * the rest is the cause. No argument may point into err. */
TFEV_PRINTF(2, 3) void tfev_error_set(struct tfev_error *err, const char *format, ...);
TFEV_PRINTF(2, 0) void tfev_error_vset(struct tfev_error *err, const char *format, va_list args);

/* The same, with the text of errno at the end of the cause. The format may be just the place. */
TFEV_PRINTF(2, 3) void tfev_error_set_errno(struct tfev_error *err, const char *format, ...);

/* These add to a description: an outer place before the one it has, and a hint in place of any it has. */
TFEV_PRINTF(3, 4)
void tfev_error_locate(struct tfev_error *err, enum tfev_status status, const char *format, ...);
TFEV_PRINTF(2, 3) void tfev_error_hint(struct tfev_error *err, const char *format, ...);

/* Fill err and yield a status. Called once, where the cause is known; callers pass the status up. They are
 * macros so that compilers and analysers can see that the result is not TFEV_OK. */
#define tfev_fail(err, status, ...) (tfev_error_set(err, __VA_ARGS__), (enum tfev_status)(status))
#define tfev_fail_errno(err, ...) (tfev_error_set_errno(err, __VA_ARGS__), (enum tfev_status)TFEV_IO)
#define tfev_no_memory(err) tfev_fail(err, TFEV_NOMEM, "out of memory")

/* Yields `failure`, which is evaluated first, with a hint that names an option:
 *     return tfev_suggest_option(err, tfev_fail(err, TFEV_INVALID, "..."), "give --date-order"); */
static inline enum tfev_status tfev_suggest_option(struct tfev_error *err, enum tfev_status failure,
                                                   const char *hint)
{
	err->code = TFEV_CODE_NEEDS_OPTION;
	tfev_error_hint(err, "%s", hint);
	return failure;
}

/* Fails with TFEV_INVALID and a hint that names an option. */
#define tfev_fail_with_advice(err, advice, ...) \
	tfev_suggest_option(err, tfev_fail(err, TFEV_INVALID, __VA_ARGS__), advice)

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
