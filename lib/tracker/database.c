/* SQLite cannot read every database without writing. It must roll back the journal of a killed writer, and it
 * makes two files beside a database in WAL mode unless they are there. Such a database is read from a copy.
 */
#include "tracker/database.h"

#include <tfev_config.h>

#include "base/libraries.h"

const char *const tfev_journal_endings[TFEV_JOURNAL_KINDS] = {"-wal", "-journal"};

#if TFEV_HAVE_SQLITE

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/tempfile.h"

#define WAIT_MILLISECONDS 30000 /* How long a writer may keep the database locked. */
#define ROWS_PER_LOCK 20000
#define MOST_COPIES 20
#define WAL_VERSION_OFFSET 18

static enum tfev_status fail(const struct tfev_database *database, int result, struct tfev_error *err)
{
	/* SQLite gives the same result for an absurd size in a damaged file. */
	if ((result & 0xFF) == SQLITE_NOMEM || result == SQLITE_IOERR_NOMEM)
		return tfev_fail(err, TFEV_INVALID,
		                 "%s: cannot read the database: it is damaged, or tfev is out of memory",
		                 database->name);
	return tfev_fail(err, TFEV_INVALID, "%s: cannot read the database: %s", database->name,
	                 sqlite3_errmsg(database->connection));
}

/* Connects, and reads a first page, which is when SQLite deals with the journals. Returns SQLite's result. */
static int connect_to(struct tfev_database *database, const char *uri, int flags, const char *pragma)
{
	int result = sqlite3_open_v2(uri, &database->connection, flags | SQLITE_OPEN_NOMUTEX, NULL);

	if (result != SQLITE_OK)
		return result;
	sqlite3_busy_timeout(database->connection, WAIT_MILLISECONDS);

	/* A view in the place of a table could run for ever. */
	sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(database->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	result = sqlite3_exec(database->connection, pragma, NULL, NULL, NULL);
	return result == SQLITE_OK ? sqlite3_exec(database->connection, "PRAGMA schema_version", NULL, NULL, NULL)
	                           : result;
}

static bool has_side_file(const char *path, const char *ending)
{
	char side[PATH_MAX];
	struct tfev_error ignored; /* No file has a path that is too long. */

	return tfev_path_format(side, &ignored, "%s%s", path, ending) == TFEV_OK && access(side, F_OK) == 0;
}

/* Gives TFEV_END if the database must be copied. */
static enum tfev_status open_in_place(struct tfev_database *database, struct tfev_stream *stream,
                                      const char *path, struct tfev_error *err)
{
	struct tfev_buf uri = {0};
	struct tfev_str start;

	TFEV_TRY(tfev_stream_peek(stream, WAL_VERSION_OFFSET + 1, &start, err));
	if (start.size > WAL_VERSION_OFFSET && start.data[WAL_VERSION_OFFSET] == 2 &&
	    !(has_side_file(path, "-wal") && has_side_file(path, "-shm")))
		return TFEV_END;

	tfev_buf_text(&uri, "file:");
	for (const char *at = path; *at; at++)
		tfev_buf_printf(&uri, "%%%02X", (unsigned char)*at);
	tfev_buf_text(&uri, "?readonly_shm=1");

	const char *text = tfev_buf_cstr(&uri);
	int result =
		uri.failed ? SQLITE_NOMEM : connect_to(database, text, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, "");

	tfev_buf_free(&uri);
	if (result == SQLITE_READONLY || result == SQLITE_CANTOPEN)
		return TFEV_END;
	return result == SQLITE_OK ? TFEV_OK : fail(database, result, err);
}

static enum tfev_status copy_stream(struct tfev_stream *from, struct tfev_tempfile *to,
                                    struct tfev_error *err)
{
	struct tfev_buf block = {0};
	int fd;

	TFEV_TRY(tfev_tempfile_open(to, &fd, err));

	enum tfev_status status = TFEV_OK;

	while (status == TFEV_OK && (status = tfev_stream_append(from, &block, TFEV_MIB, err)) == TFEV_OK)
		status = tfev_write_buf(fd, &block, to->name, err);
	tfev_buf_free(&block);
	return tfev_finish_file(fd, tfev_end_is_ok(status), false, to->name, err);
}

/* Copies the journal with this ending, if there is one: from beside `path`, or without a path from `given`.
 * SQLite may make it too. */
static enum tfev_status copy_journal(struct tfev_tempfiles *copies, const char *path,
                                     struct tfev_stream *given, const char *copy, const char *ending,
                                     struct tfev_error *err)
{
	char from[PATH_MAX], to[PATH_MAX];
	struct tfev_tempfile *file;
	struct tfev_stream stream = {0};

	TFEV_TRY(tfev_path_format(to, err, "%s%s", copy, ending));
	TFEV_TRY(tfev_tempfiles_add(copies, to, "temporary file", &file, err));
	if (!path) {
		enum tfev_status status = given->size ? copy_stream(given, file, err) : TFEV_OK;

		file->is_live = true;
		return status;
	}
	TFEV_TRY(tfev_path_format(from, err, "%s%s", path, ending));

	enum tfev_status status = tfev_stream_open(&stream, from, err);

	if (status == TFEV_OK)
		status = copy_stream(&stream, file, err);
	else if (status == TFEV_IO && err->errno_value == ENOENT)
		status = TFEV_OK;
	file->is_live = true;
	tfev_stream_close(&stream);
	return status;
}

/* In a directory of its own, so that no other user can read the copy or put a journal beside it. */
static enum tfev_status name_copy(struct tfev_tempfiles *copies, char copy[PATH_MAX], struct tfev_error *err)
{
	struct tfev_tempfile *directory;

	TFEV_TRY(
		tfev_tempfiles_add_in(copies, tfev_scratch_directory(), "tfev-", "temporary file", &directory, err));
	tfev_defer_signals();
	directory->is_live = mkdir(directory->path, 0700) == 0;
	tfev_resume_signals();
	if (!directory->is_live)
		return tfev_fail_errno(err, "%s: cannot create a temporary file (TMPDIR sets the place)",
		                       tfev_scratch_directory());
	return tfev_path_format(copy, err, "%s/database", directory->path);
}

/* Gives TFEV_END if the database changed while it was being copied. */
static enum tfev_status open_copy(struct tfev_database *database, struct tfev_stream *stream,
                                  const char *path, struct tfev_stream *journals,
                                  struct tfev_tempfiles *copies, struct tfev_error *err)
{
	struct tfev_tempfile *file;
	struct stat before, after;
	char copy[PATH_MAX];

	TFEV_TRY(name_copy(copies, copy, err));
	TFEV_TRY(tfev_tempfiles_add(copies, copy, "temporary file", &file, err));
	if (fstat(stream->fd, &before) != 0)
		return tfev_fail_errno(err, "%s", database->name);
	if (path)
		stream->size = (uint64_t)before.st_size;
	tfev_stream_seek(stream, 0);
	TFEV_TRY(copy_stream(stream, file, err));
	for (size_t i = 0; i < TFEV_JOURNAL_KINDS; i++)
		TFEV_TRY(copy_journal(copies, path, &journals[i], copy, tfev_journal_endings[i], err));
	if (fstat(stream->fd, &after) != 0)
		return tfev_fail_errno(err, "%s", database->name);
	if (path && (after.st_size != before.st_size || tfev_time_changed(&after) != tfev_time_changed(&before)))
		return TFEV_END;

	/* In this mode SQLite keeps the files open, so they can be removed at once. */
	int result = connect_to(database, copy, SQLITE_OPEN_READWRITE, "PRAGMA locking_mode = EXCLUSIVE");

	return result == SQLITE_OK ? TFEV_OK : fail(database, result, err);
}

enum tfev_status tfev_database_open(struct tfev_database *database, struct tfev_stream *stream,
                                    struct tfev_stream journals[TFEV_JOURNAL_KINDS], struct tfev_error *err)
{
	char real_path[PATH_MAX]; /* The journals lie beside the file that a link leads to. */
	const char *path = stream->path ? real_path : NULL;
	enum tfev_status status = TFEV_END;

	*database = (struct tfev_database){.name = stream->name};
	if (stream->path && !realpath(stream->path, real_path))
		return tfev_fail_errno(err, "%s", stream->name);

	for (int attempt = 0; status == TFEV_END && attempt < MOST_COPIES; attempt++) {
		struct tfev_tempfiles copies = {0};

		status = path ? open_in_place(database, stream, path, err) : TFEV_END;
		if (status != TFEV_END)
			break;
		tfev_database_close(database);
		status = open_copy(database, stream, path, journals, &copies, err);
		tfev_tempfiles_discard(&copies);
	}
	return status == TFEV_END
	           ? tfev_fail(err, TFEV_IO, "%s: the database changed each time that it was copied",
	                       stream->name)
	           : status;
}

struct query {
	struct tfev_database *database;
	const struct tfev_database_table *table;
	sqlite3_stmt *statement;
	int positions[TFEV_MOST_DATABASE_COLUMNS]; /* Of the table's columns in a result, or 0 if absent. */
	size_t count;
};

/* `format` has one %s, for the name of the table. */
static enum tfev_status prepare(struct query *query, const char *format, struct tfev_error *err)
{
	char *sql = sqlite3_mprintf(format, query->table->name);

	sqlite3_finalize(query->statement);
	query->statement = NULL;

	int result = sql ? sqlite3_prepare_v2(query->database->connection, sql, -1, &query->statement, NULL)
	                 : SQLITE_NOMEM;

	sqlite3_free(sql);
	return result == SQLITE_OK ? TFEV_OK : fail(query->database, result, err);
}

static enum tfev_status find_columns(struct query *query, struct tfev_error *err)
{
	const struct tfev_database_table *table = query->table;

	for (size_t i = 0; i < TFEV_COUNT(table->columns) && table->columns[i]; i++) {
		for (int position = 1; position < sqlite3_column_count(query->statement); position++) {
			const char *name = sqlite3_column_name(query->statement, position);

			if (!name)
				return tfev_no_memory(err);
			if (strcmp(name, table->columns[i]) == 0)
				query->positions[i] = position;
		}
		if (query->positions[i] == 0 && i < table->required)
			return tfev_fail(err, TFEV_INVALID, "%s: the table %s has no column %s", query->database->name,
			                 table->name, table->columns[i]);
		query->count++;
	}
	return TFEV_OK;
}

static enum tfev_status read_cell(sqlite3_stmt *statement, int position, struct tfev_database_cell *cell,
                                  struct tfev_error *err)
{
	int type = position ? sqlite3_column_type(statement, position) : SQLITE_NULL;

	*cell = (struct tfev_database_cell){.real = NAN, .text = TFEV_STR("")};
	if (type == SQLITE_INTEGER) {
		cell->type = TFEV_DATABASE_INTEGER;
		cell->integer = sqlite3_column_int64(statement, position);
		cell->real = (double)cell->integer;
	} else if (type == SQLITE_FLOAT) {
		cell->type = TFEV_DATABASE_REAL;
		cell->real = sqlite3_column_double(statement, position);
	} else if (type != SQLITE_NULL) {
		cell->type = TFEV_DATABASE_TEXT;
		cell->text.data = (const char *)sqlite3_column_text(statement, position);
		cell->text.size = (size_t)sqlite3_column_bytes(statement, position);
	}
	return cell->text.data ? TFEV_OK : tfev_no_memory(err);
}

/* Gives TFEV_END after the last row of a result. */
static enum tfev_status step(const struct query *query, struct tfev_error *err)
{
	int result = sqlite3_step(query->statement);

	return result == SQLITE_ROW    ? TFEV_OK
	       : result == SQLITE_DONE ? TFEV_END
	                               : fail(query->database, result, err);
}

static enum tfev_status give_row(const struct query *query, int64_t rowid, tfev_database_row_fn *each,
                                 void *context, struct tfev_error *err)
{
	struct tfev_database_cell cells[TFEV_MOST_DATABASE_COLUMNS];

	for (size_t i = 0; i < query->count; i++)
		TFEV_TRY(read_cell(query->statement, query->positions[i], &cells[i], err));

	enum tfev_status status = each(context, cells, err);

	if (status != TFEV_INVALID)
		return status;
	return tfev_locate(err, status, "%s: table %s, row %" PRId64, query->database->name, query->table->name,
	                   rowid);
}

static enum tfev_status read_rows(struct query *query, tfev_database_row_fn *each, void *context,
                                  struct tfev_error *err)
{
	TFEV_TRY(prepare(query, "SELECT max(rowid) FROM %s", err));
	TFEV_TRY(step(query, err));

	int64_t last = sqlite3_column_int64(query->statement, 0);
	int64_t first = INT64_MIN;

	TFEV_TRY(prepare(query, "SELECT rowid, * FROM %s WHERE rowid BETWEEN ? AND ? ORDER BY rowid", err));
	TFEV_TRY(find_columns(query, err));
	for (uint64_t count = 0;; count++) {
		/* A reset gives up the lock. */
		if (count % ROWS_PER_LOCK == 0) {
			sqlite3_reset(query->statement);
			sqlite3_bind_int64(query->statement, 1, first);
			sqlite3_bind_int64(query->statement, 2, last);
		}
		TFEV_TRY(step(query, err));

		int64_t rowid = sqlite3_column_int64(query->statement, 0);

		if (rowid < first)
			return tfev_fail(err, TFEV_INVALID, "%s: cannot read the database: the table %s is out of order",
			                 query->database->name, query->table->name);
		TFEV_TRY(give_row(query, rowid, each, context, err));
		if (rowid >= last)
			return TFEV_OK;
		first = rowid + 1;
	}
}

enum tfev_status tfev_database_each_row(struct tfev_database *database,
                                        const struct tfev_database_table *table, tfev_database_row_fn *each,
                                        void *context, struct tfev_error *err)
{
	struct query query = {.database = database, .table = table};
	enum tfev_status status = read_rows(&query, each, context, err);

	sqlite3_finalize(query.statement);
	return tfev_end_is_ok(status);
}

void tfev_database_close(struct tfev_database *database)
{
	sqlite3_close(database->connection);
	database->connection = NULL;
}

#else

enum tfev_status tfev_database_open(struct tfev_database *database, struct tfev_stream *stream,
                                    struct tfev_stream journals[TFEV_JOURNAL_KINDS], struct tfev_error *err)
{
	*database = (struct tfev_database){.name = stream->name};
	return tfev_library_missing(TFEV_LIBRARY_SQLITE, database->name, err);
}

enum tfev_status tfev_database_each_row(struct tfev_database *database,
                                        const struct tfev_database_table *table, tfev_database_row_fn *each,
                                        void *context, struct tfev_error *err)
{
	return tfev_library_missing(TFEV_LIBRARY_SQLITE, database->name, err);
}

void tfev_database_close(struct tfev_database *database)
{
}

#endif
