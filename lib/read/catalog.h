/* Finds the runs and event files of the LOGs that a query names. Each file is later read only as far as it
 * reached when it was found, so that every pass over a live log sees the same points. A LOG in another
 * format, such as a table, is converted into event files first (source/convert.h). */
#ifndef TFEV_READ_CATALOG_H
#define TFEV_READ_CATALOG_H

#include <sys/stat.h>

#include "base/env.h"
#include "base/map.h"
#include "base/stream.h"
#include "read/query.h"
#include "record/frame.h"

/* The name of a directory that a rewrite has not finished begins with this. It is no part of any log. */
#define TFEV_PARTIAL_PREFIX ".tfev-partial-"

/* While a file whose name begins with this is in a run, an edit in place may have replaced only some files.
 */
#define TFEV_JOURNAL_PREFIX ".tfev-journal-"
#define TFEV_HALF_EDITED_FIX "if it was killed, `tfev edit --undo` rolls it back"

#define TFEV_DERIVED_PATH "(derived)"

struct tfev_file {
	const char *path; /* "stdin" for that. */
	uint64_t size;
	uint64_t device, inode;
	double changed;     /* Its modification time. */
	bool named;         /* Given as a LOG itself, not found in a directory. */
	bool converted;     /* Made from another format, so that its byte offsets mean nothing to the user. */
	bool is_derived;    /* It holds the run's scalars of --derive, and is its last file. */
	bool is_in_archive; /* Its path is the archive's, then the member's. */
	struct tfev_stream *pipe; /* Where the bytes are, for a file that cannot be opened by its path. */
	uint64_t start;           /* Where the file begins in `pipe`. */

	bool is_held; /* It has been open since it was found, as `held_fd`. */
	int held_fd;

	/* For a converted file: what was lost of the files that it was made from. */
	const struct tfev_source_damage *damages;
	size_t damage_count;

	/* In a folded run: the path from the trial down to the file's sub-run, and the number of that sub-run. */
	struct tfev_str folder;
	uint32_t sub_run;
};

struct tfev_run {
	struct tfev_str name;       /* As users see it. It ends in a NUL. */
	struct tfev_str local_name; /* Its path below its LOG, or ".". */
	size_t input;               /* Which LOG that is. */
	struct tfev_file *files;    /* In bytewise order of their names, within each sub-run. */
	size_t file_count;

	/* The run's directory, or its lone file. A run that a link gives a second name has the same numbers under
	 * both. The inode is 0 for a pipe or a converted file. */
	uint64_t device, inode;

	struct tfev_run_node *node; /* Its place in the log's tree. */
	bool is_folded;             /* Its tags go through read/folded_tags.h. */
	bool only_holds_trials;     /* Under --fold: it has trials below it, and no values but perhaps hparams. */
};

/* Something that could be a selected run, hold one or belong to one, but cannot be read. */
struct tfev_unread {
	const char *path;
	struct tfev_str run; /* The name that the run has or would have. */
	const char *cause;
	bool is_damage; /* It is a damaged part of an archive. */
};

/* Values of a selected tag that a tracker holds, but that cannot be read as points. */
struct tfev_left_out {
	struct tfev_str run, tag;
	const char *cause;
	bool is_gap_or_nan; /* Only a test for NaN must fail for them. */
};

struct tfev_log {
	TFEV_VEC(struct tfev_run) runs; /* Those selected, sorted by name. */
	size_t runs_found;              /* Before --run and --shard. */
	size_t runs_matched;            /* Before --shard. */
	uint64_t bytes;

	/* Links that lead nowhere, for example, in order of path. A judge must fail for each. */
	TFEV_VEC(struct tfev_unread) unread;

	/* The selected runs with an unfinished edit in place, in order of path. A judge must fail for each. */
	TFEV_VEC(struct tfev_unread) half_edited;
	TFEV_VEC(struct tfev_left_out) left_out; /* A judge must fail for each. */
	struct tfev_words unmatched_globs;       /* The globs of --run that match no run in any shard. */
	struct tfev_words underived;             /* A message for each --derive that a judge must fail. */
	struct tfev_words other_members;         /* The paths of the files in archives that are no event files. */

	bool has_pipes; /* Some LOG is a pipe or an archive, which cannot be looked at again. */

	struct tfev_map tree; /* See read/run_tree.h. */
	TFEV_VEC(struct tfev_stream *) pipes;
	TFEV_VEC(int) held_fds;
	struct tfev_arena arena;
};

enum tfev_log_flags {
	TFEV_LOG_REREAD = 1,       /* There will be several passes, so copy pipes to temporary files. */
	TFEV_LOG_MAY_BE_EMPTY = 2, /* A directory without event files is no error. */
	TFEV_LOG_MAY_BE_ABSENT = 4,
	TFEV_LOG_TOP_ONLY = 8, /* Do not look into subdirectories. */

	/* The records will be copied into event files, so a LOG in another format must give the float32 scalars
	 * that TensorBoard shows. */
	TFEV_LOG_FOR_COPYING = 16,

	/* A LOG, directory or file that cannot be read is no error: it is left out, and listed in `unread`. */
	TFEV_LOG_SKIP_UNREADABLE = 32,

	/* No warning for what is listed in `unread` or `half_edited`, as the caller reports that. */
	TFEV_LOG_CALLER_TELLS_UNREAD = 64,

	/* Every run is kept, whatever --run says. What cannot be read is an error if --run could select it. */
	TFEV_LOG_BASELINE = 128,

	/* Under --fold, leave out the runs that only hold trials, such as the top of a Keras sweep. */
	TFEV_LOG_TRIALS_ONLY = 256,

	/* The caller will edit the log in place. So no warning for an unfinished edit, and no file is held open.
	 */
	TFEV_LOG_CALLER_RECOVERS = 1024,

	/* The log will be looked at again, so every temporary copy of an event file is left out: it is read once
	 * it has its name. Otherwise only a copy that lies beside its original is left out. */
	TFEV_LOG_FOLLOWED = 512,
};

/* Free the log even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_log_open(struct tfev_log *log, const struct tfev_query *query,
                                             unsigned flags, struct tfev_env *env, struct tfev_error *err);

/* The same for one LOG, with no selectors. */
TFEV_MUST_USE enum tfev_status tfev_log_open_path(struct tfev_log *log, const char *path, unsigned flags,
                                                  struct tfev_env *env, struct tfev_error *err);

/* An empty temporary file that lasts as long as the log, for the `pipe` of files that are made in it. */
TFEV_MUST_USE enum tfev_status tfev_log_new_scratch(struct tfev_log *log, struct tfev_stream **scratch,
                                                    struct tfev_error *err);

/* Calls a function for each tracker that has runs in a directory or an archive, with a source of them all. It
 * is an error if there is none. Gives TFEV_END for any other path, and for a zip file that may be one of
 * arrays. */
struct tfev_source;
struct tfev_source_options;
typedef enum tfev_status tfev_source_fn(void *context, struct tfev_source *source, struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_each_tracker_source(const char *path,
                                                        const struct tfev_source_options *options,
                                                        tfev_source_fn *each, void *context,
                                                        struct tfev_env *env, struct tfev_error *err);

void tfev_log_free(struct tfev_log *log);

uint64_t tfev_run_bytes(const struct tfev_run *run);

/* Takes the size, identity and time from `info`. */
void tfev_file_describe(struct tfev_file *file, const struct stat *info);

/* Opens a file for one pass; close the stream afterwards. Gives TFEV_END if the file no longer exists. */
TFEV_MUST_USE enum tfev_status tfev_file_open(const struct tfev_file *file, struct tfev_stream *stream,
                                              struct tfev_error *err);

#endif
