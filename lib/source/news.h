/* For a source that is read again and again while it grows: which files have changed, and which points are
 * new. A series is new from the first point in which it differs from what it was, as when a job starts again
 * with the same seed and overwrites its file. A series that is only shorter is taken for an unfinished copy.
 */
#ifndef TFEV_SOURCE_NEWS_H
#define TFEV_SOURCE_NEWS_H

#include "base/map.h"
#include "base/vec.h"

/* Zeroed, it has seen nothing. */
struct tfev_news {
	uint64_t readings;      /* How many have ended. */
	struct tfev_map files;  /* From paths to what they were like. */
	struct tfev_map series; /* From runs and tags to struct tfev_news_series. */
	struct tfev_buf key;
};

struct tfev_news_series {
	size_t known;              /* How many of its points earlier readings had. */
	size_t offered;            /* How many this reading has had. */
	TFEV_VEC(uint32_t) hashes; /* Of each point's step and value. */
};

/* Whether the file is not as it was before the last reading that succeeded. Ask before reading it.
 * A reader that will stop at the size that it found earlier gives that as `size_limit`, so that what was
 * added since is news the next time; any other gives UINT64_MAX. */
TFEV_MUST_USE enum tfev_status tfev_news_file_changed(struct tfev_news *news, const char *path,
                                                      uint64_t size_limit, bool *changed,
                                                      struct tfev_error *err);

/* NULL if memory ran out. */
TFEV_MUST_USE struct tfev_news_series *tfev_news_series(struct tfev_news *news, struct tfev_str run,
                                                        struct tfev_str tag);

/* Call it for each point of the series, in order. */
TFEV_MUST_USE enum tfev_status tfev_news_offer(struct tfev_news_series *series, int64_t step, double value,
                                               bool *is_new, struct tfev_error *err);

/* After a reading that failed, whatever was new in it is new in the next one too. */
void tfev_news_end_reading(struct tfev_news *news, bool succeeded);

void tfev_news_free(struct tfev_news *news);

#endif
