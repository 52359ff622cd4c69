/* A search for runs while it is under way: what it adds to the log, and what it does about things that it
 * cannot read. Private to read/catalog. */
#ifndef TFEV_READ_SEARCH_H
#define TFEV_READ_SEARCH_H

#include "read/catalog.h"
#include "source/news.h"
#include "source/source.h"

struct tfev_search {
	struct tfev_log *log;
	const struct tfev_query *query;
	unsigned flags;
	struct tfev_env *env;
	struct tfev_buf scratch;
	size_t side_files;             /* How many side files have been passed over. */
	const char *first_side_file;   /* The least path of those side files. */
	bool lists_only_trackers;      /* Event files are passed over, whatever `from` says. */
	struct tfev_stream *converted; /* The scratch file for LOGs in other formats, once there is one. */

	size_t input;                 /* The index of the current LOG. */
	struct tfev_str root;         /* The current LOG, without trailing slashes. */
	bool has_unselected_obstacle; /* The current LOG may have runs that are neither readable nor wanted. */
	int from;                     /* Which of its runs to read, as in tfev_query. */
	TFEV_VEC(struct tfev_tracker_file) tracker_files;
	double trackers_changed; /* The latest modification time of those files. */
};

/* Something that cannot be read. */
struct tfev_obstacle {
	const char *path;
	const char *run_path; /* The path of the run that it belongs to, or NULL if it may be a directory. */
	int error;            /* An errno value, or 0 if there is a `cause`. */
	const char *cause;
	bool is_fatal;  /* The obstacle ends the search, unless TFEV_LOG_SKIP_UNREADABLE is set. */
	bool is_damage; /* Bytes of the input are lost, which is more than a warning. */
};

/* The files with "tfevents" in their names that one directory holds. */
struct tfev_listing {
	const char *path;
	uint64_t device, inode;
	TFEV_VEC(struct tfev_file) files;
	bool has_journal; /* An edit in place has not finished here. */
};

void tfev_search_free(struct tfev_search *search);

/* A path that lives as long as the log, or NULL if memory ran out. */
const char *tfev_search_join(struct tfev_search *search, struct tfev_str directory, struct tfev_str name);

/* The part of a path below the current LOG: a C string, empty for the top. */
struct tfev_str tfev_search_below_root(const struct tfev_search *search, const char *path);

/* `below` is the run's path below the LOG. `run` has its device, its inode, and its files in order, which are
 * copied. */
TFEV_MUST_USE enum tfev_status tfev_search_add_run(struct tfev_search *search, struct tfev_str below,
                                                   struct tfev_run run, struct tfev_error *err);

/* The same for a run that is one file. */
TFEV_MUST_USE enum tfev_status tfev_search_add_lone_file(struct tfev_search *search, struct tfev_str below,
                                                         struct tfev_file file, struct tfev_error *err);

/* Adds the runs of a file or a pipe that is a LOG by itself, in any format. */
TFEV_MUST_USE enum tfev_status tfev_search_add_named_file(struct tfev_search *search, const char *path,
                                                          const struct tfev_file *file,
                                                          struct tfev_error *err);

/* Makes a zeroed stream that the log will close. */
TFEV_MUST_USE enum tfev_status tfev_search_new_pipe(struct tfev_search *search, struct tfev_stream **pipe,
                                                    struct tfev_error *err);

/* Opens search->converted, the first time. All LOGs share it, or a thousand would use up the descriptors. */
TFEV_MUST_USE enum tfev_status tfev_search_open_scratch(struct tfev_search *search, struct tfev_error *err);

/* Whether --run could select the run at this path below the current LOG. */
TFEV_MUST_USE enum tfev_status tfev_search_could_select(struct tfev_search *search, struct tfev_str below,
                                                        bool *selects, struct tfev_error *err);

/* Passes over the obstacle if --run leaves it out. Otherwise fails, or lists it as unread. */
TFEV_MUST_USE enum tfev_status
tfev_search_meet_obstacle(struct tfev_search *search, struct tfev_obstacle obstacle, struct tfev_error *err);

/* Lists what a source left out, unless the query leaves it out too. */
TFEV_MUST_USE enum tfev_status tfev_search_meet_omission(struct tfev_search *search,
                                                         const struct tfev_omission *omission,
                                                         struct tfev_error *err);

/* Whether the caller is a judge, which does not accept a run that is half edited. */
bool tfev_search_is_for_judge(const struct tfev_search *search);

/* For a directory that has the journal of an edit in place: warns, lists it, or for a baseline fails. */
TFEV_MUST_USE enum tfev_status tfev_search_meet_journal(struct tfev_search *search, const char *directory,
                                                        struct tfev_error *err);

/* Whether a file cannot be opened, with the reason in errno. Always false unless a flag needs the answer now;
 * the scan that meets such a file then reports it. */
bool tfev_search_finds_unreadable(const struct tfev_search *search, const char *path);

void tfev_search_skip_side_file(struct tfev_search *search, const char *path);

/* Whether an entry of a directory is what a rewrite or a transfer has not finished. It gets a remark. */
bool tfev_search_skips_unfinished(struct tfev_search *search, struct tfev_listing *listing, const char *path);

/* Adds a run of the listing's event files, if any are left without the side files and the copies. */
TFEV_MUST_USE enum tfev_status tfev_search_add_listing(struct tfev_search *search,
                                                       struct tfev_listing *listing, struct tfev_error *err);

/* Adds the runs in the current LOG, if that file is an archive. Gives TFEV_END if it is none, or an npz file.
 */
TFEV_MUST_USE enum tfev_status tfev_search_archive(struct tfev_search *search, const struct tfev_file *file,
                                                   struct tfev_error *err);

/* Adds the runs in and below the current LOG, which is a directory. */
TFEV_MUST_USE enum tfev_status tfev_search_tree(struct tfev_search *search, struct tfev_error *err);

/* What is known of the current LOG from earlier looks, or NULL unless it is followed. */
static inline struct tfev_news *tfev_search_news(const struct tfev_search *search)
{
	return search->query->news ? &search->query->news[search->input] : NULL;
}

/* These open a source as a LOG, and add its runs. `changed` is its modification time. */
struct tfev_source_options tfev_search_source_options(const struct tfev_search *search);
TFEV_MUST_USE enum tfev_status tfev_search_convert(struct tfev_search *search, struct tfev_source *source,
                                                   double changed, struct tfev_error *err);

/* Whether a base name is that of an event file or of a tracker's file, and --from leaves it in. */
bool tfev_search_wants_file(const struct tfev_search *search, struct tfev_str name);

/* Puts a wanted file into the listing if it is an event file, and otherwise among the trackers' files. */
TFEV_MUST_USE enum tfev_status tfev_search_list_file(struct tfev_search *search, struct tfev_listing *listing,
                                                     const struct tfev_file *file, struct tfev_error *err);

/* Puts a file of an archive among a tracker's as a companion, unless --from leaves the tracker out. */
TFEV_MUST_USE enum tfev_status tfev_search_list_companion(struct tfev_search *search,
                                                          const struct tfev_source_format *tracker,
                                                          const struct tfev_file *file,
                                                          struct tfev_error *err);

/* Puts a directory among a tracker's files if it shows that there is a run. `archive` may be NULL. */
TFEV_MUST_USE enum tfev_status tfev_search_list_directory(struct tfev_search *search, const char *path,
                                                          const struct tfev_stream *archive,
                                                          struct tfev_error *err);

/* A tracker of which the walk has found a run or a store, or NULL. */
const struct tfev_source_format *tfev_search_first_tracker(const struct tfev_search *search);

/* After a walk: adds the runs in the trackers' files, or notes that the event files go first. */
TFEV_MUST_USE enum tfev_status tfev_search_add_tracker_runs(struct tfev_search *search, bool has_events,
                                                            struct tfev_error *err);

/* Describes the failure for a LOG without runs. `where` is such as "in this archive". */
void tfev_search_describe_absence(const struct tfev_search *search, const char *path, const char *where,
                                  struct tfev_error *err);

#endif
