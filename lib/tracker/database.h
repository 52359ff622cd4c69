/* Reads the tables of an SQLite database that is not tfev's own. It changes no file and makes none beside the
 * database, and holds no lock for longer than a moment, so that a job can go on writing. */
#ifndef TFEV_TRACKER_DATABASE_H
#define TFEV_TRACKER_DATABASE_H

#include "base/stream.h"

#define TFEV_DATABASE_SIGNATURE "SQLite format 3"
#define TFEV_MOST_DATABASE_COLUMNS 8

/* A journal lies beside its database, and has the same name with one of these endings. */
#define TFEV_JOURNAL_KINDS 2
extern const char *const tfev_journal_endings[TFEV_JOURNAL_KINDS];

/* Zeroed, it can be closed. */
struct tfev_database {
	const char *name;
	struct sqlite3 *connection;
};

struct tfev_database_cell {
	enum {
		TFEV_DATABASE_NULL,
		TFEV_DATABASE_INTEGER,
		TFEV_DATABASE_REAL,
		TFEV_DATABASE_TEXT,
	} type;
	int64_t integer;      /* Of an integer; otherwise 0. */
	double real;          /* Of an integer or a real; otherwise NaN. */
	struct tfev_str text; /* Of text or a blob; otherwise empty. */
};

struct tfev_database_table {
	const char *name;
	const char *columns[TFEV_MOST_DATABASE_COLUMNS];
	size_t required; /* The table must have so many of the first columns. Any other that it lacks is null. */
};

/* Opens the database in a seekable stream, which must stay open meanwhile. If the stream has a path, the
 * journals beside that count too. If not, those among `journals` that are not zeroed do, in the order of
 * their endings. Close the database even after a failure. */
TFEV_MUST_USE enum tfev_status tfev_database_open(struct tfev_database *database, struct tfev_stream *stream,
                                                  struct tfev_stream journals[TFEV_JOURNAL_KINDS],
                                                  struct tfev_error *err);

/* Calls a function for each row that the table has now, in the order in which they were added. The cells are
 * in the order of table->columns, and last only for the call. A TFEV_INVALID gets the row as its place. */
typedef enum tfev_status tfev_database_row_fn(void *context, const struct tfev_database_cell *cells,
                                              struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_database_each_row(struct tfev_database *database,
                                                      const struct tfev_database_table *table,
                                                      tfev_database_row_fn *each, void *context,
                                                      struct tfev_error *err);

void tfev_database_close(struct tfev_database *database);

#endif
