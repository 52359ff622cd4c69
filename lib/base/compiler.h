/* The few compiler extensions that tfev uses, all common to gcc and clang. */
#ifndef TFEV_BASE_COMPILER_H
#define TFEV_BASE_COMPILER_H

#define TFEV_MUST_USE __attribute__((warn_unused_result))
#define TFEV_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

/* For the handful of functions that run once per point, where a call shows in the profile. */
#define TFEV_INLINE inline __attribute__((always_inline))

/* Runs before main: for constant tables that are shorter to compute than to spell out. */
#define TFEV_AT_STARTUP __attribute__((constructor))

#define TFEV_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TFEV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TFEV_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The struct of a type that has `pointer` as the given member. */
#define TFEV_CONTAINER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* -1, 0 or 1, for qsort. */
#define TFEV_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
