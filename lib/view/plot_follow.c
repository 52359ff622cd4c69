/* plot --follow. A chart's columns move as its axis grows, so each drawing reads the log anew. That keeps
 * memory bounded, and the pauses keep the cost to a share of one core. */
#include "base/clock.h"
#include "read/follow.h"
#include "view/plot_parts.h"

#define REST_FACTOR 10  /* A pause is at least this many times as long as the look before it. */
#define MOST_WARNINGS 3 /* Below one drawing on a terminal. */

#define UNSETTLED_LOG (TFEV_LOG_MAY_BE_EMPTY | TFEV_LOG_MAY_BE_ABSENT | TFEV_LOG_SKIP_UNREADABLE)

struct follower {
	struct tfev_env env; /* Sends its remarks to take_remark. */
	const struct tfev_plot_options *options;
	struct tfev_sink *out;
	void (*measure_window)(struct tfev_sink *out);
	struct tfev_env *outer;

	bool has_looked, has_drawn;
	uint64_t fingerprint;     /* Of the files and the window at the last look. */
	struct tfev_map warnings; /* Of this look, or of all if drawings do not replace each other. */
	size_t warnings_sent;
};

/* Notes would come again with every drawing, and those about unfinished records are to be expected. A warning
 * waits until the drawing is done, which would otherwise wipe it out. */
static void take_remark(struct tfev_env *env, enum tfev_remark level, const struct tfev_error *remark)
{
	struct follower *follower = TFEV_CONTAINER(env, struct follower, env);

	if (level != TFEV_NOTE && !tfev_map_put(&follower->warnings, tfev_str(remark->message), 1))
		tfev_remark_send(follower->outer, level, remark);
}

static uint64_t add_to_hash(uint64_t hash, const void *bytes, size_t size)
{
	return tfev_hash((struct tfev_str){bytes, size}, hash);
}

static uint64_t fingerprint_of(const struct tfev_log *log, const struct tfev_sink *out)
{
	const size_t window[] = {out->columns, out->rows};
	uint64_t hash = add_to_hash(0, window, sizeof window);

	for (const struct tfev_run *run = log->runs.items; run && run < log->runs.items + log->runs.count;
	     run++) {
		for (const struct tfev_file *file = run->files; file < run->files + run->file_count; file++) {
			hash = tfev_hash(tfev_str(file->path), hash);
			hash = add_to_hash(hash, &file->size, sizeof file->size);
			hash = add_to_hash(hash, &file->changed, sizeof file->changed);
		}
	}
	return hash;
}

/* Overwrites the window from the top, line by line, as clearing it first would flicker. What does not fit is
 * left out, since scrolling would leave stale charts above. */
static void add_in_place(struct tfev_sink *out, struct tfev_str drawing, size_t rows_below)
{
	size_t lines = tfev_str_count(drawing, '\n');
	size_t room = out->rows > rows_below + 1 ? out->rows - rows_below - 1 : lines;
	size_t shown = lines > room ? room - 1 : lines;
	struct tfev_str line;

	tfev_buf_text(&out->buf, "\033[H");
	for (size_t i = 0; i < shown && tfev_str_split(&drawing, '\n', &line); i++) {
		tfev_buf_text(&out->buf, "\033[K");
		tfev_buf_add(&out->buf, line);
		tfev_buf_byte(&out->buf, '\n');
	}
	tfev_buf_text(&out->buf, "\033[J");
	if (shown < lines)
		tfev_buf_printf(&out->buf, "%zu more lines; choose with --tag\n", lines - shown);
}

static enum tfev_status show(struct follower *follower, const struct tfev_chart_set *set,
                             struct tfev_error *err)
{
	struct tfev_sink *out = follower->out;
	struct tfev_sink drawing = {
		.fd = -1, .color = out->color, .unicode = out->unicode, .columns = out->columns, .rows = out->rows};
	enum tfev_status status = tfev_plot_show(follower->options, set, &drawing, &follower->env, err);

	if (status == TFEV_OK && follower->measure_window) {
		/* A warning may wrap. */
		add_in_place(out, tfev_buf_str(&drawing.buf), 2 * TFEV_MIN(follower->warnings.count, MOST_WARNINGS));
	} else if (status == TFEV_OK && drawing.buf.size) {
		tfev_buf_text(&out->buf, follower->has_drawn ? "\n" : "");
		tfev_buf_join(&out->buf, &drawing.buf);
	}
	follower->has_drawn = true;
	tfev_buf_free(&drawing.buf);
	return status == TFEV_OK ? tfev_sink_flush(out, err) : status;
}

static void send_warnings(struct follower *follower)
{
	size_t count = follower->warnings.count;

	for (size_t i = follower->warnings_sent; i < count && (!follower->measure_window || i < MOST_WARNINGS);
	     i++)
		tfev_remark(follower->outer, TFEV_WARNING, "%s", follower->warnings.items[i].key.data);
	follower->warnings_sent = count;
}

/* What a running job can still mend: a tag or an hparam that is not there yet, or a file that was replaced.
 */
static bool may_pass(enum tfev_status status)
{
	return status == TFEV_INVALID || status == TFEV_IO;
}

/* Opens the log anew, as a look derives no scalars. */
static enum tfev_status draw(struct follower *follower, struct tfev_error *err)
{
	struct tfev_log log;
	struct tfev_chart_set set = {0};
	enum tfev_status status =
		tfev_log_open(&log, &follower->options->query, UNSETTLED_LOG | TFEV_LOG_REREAD, &follower->env, err);

	if (status == TFEV_OK)
		status = tfev_plot_gather(follower->options, &log, follower->out, &set, &follower->env, err);
	if (status == TFEV_OK) {
		status = show(follower, &set, err);
	} else if (may_pass(status)) {
		tfev_remark(&follower->env, TFEV_WARNING, "%s; waiting for the log to change", err->message);
		status = TFEV_OK;
	}
	tfev_chart_set_free(&set);
	tfev_log_free(&log);
	send_warnings(follower);
	return status;
}

static enum tfev_status look(struct follower *follower, struct tfev_log *log, struct tfev_error *err)
{
	const struct tfev_query *query = &follower->options->query;

	if (follower->measure_window) {
		follower->measure_window(follower->out);
		tfev_map_free(&follower->warnings);
		follower->warnings_sent = 0;
	}

	/* If the log cannot be opened yet, as a table without rows cannot, the drawing says so. */
	enum tfev_status status =
		tfev_log_open(log, query, UNSETTLED_LOG | TFEV_LOG_FOLLOWED, &follower->env, err);

	if (status != TFEV_OK && !may_pass(status))
		return status;

	bool is_absent = status == TFEV_OK && log->runs_found == 0;
	uint64_t fingerprint =
		status == TFEV_OK ? fingerprint_of(log, follower->out) : tfev_hash(tfev_str(err->message), 0);
	bool has_changed = !follower->has_looked || fingerprint != follower->fingerprint;

	if (!follower->has_looked && is_absent)
		tfev_note(follower->outer, "%s: no event file yet; waiting for one", query->logs.items[0]);
	follower->has_looked = true;
	follower->fingerprint = fingerprint;
	return has_changed && !is_absent ? draw(follower, err) : TFEV_OK;
}

static enum tfev_status check_options(const struct tfev_plot_options *options, struct tfev_error *err)
{
	TFEV_TRY(tfev_plot_check_options(options, err));
	if (tfev_is_dash(options->path))
		return tfev_fail(err, TFEV_USAGE, "--follow replaces the picture, so -o must name a file");
	for (size_t i = 0; i < options->query.logs.count; i++) {
		const char *log = options->query.logs.items[i];
		struct stat info;

		if (tfev_is_dash(log) || (stat(log, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)))
			return tfev_fail(err, TFEV_USAGE,
			                 "%s: --follow reads the log again and again, so it cannot be a pipe", log);
	}
	return TFEV_OK;
}

enum tfev_status tfev_plot_follow(const struct tfev_plot_options *options, struct tfev_sink *out,
                                  void (*measure_window)(struct tfev_sink *out), struct tfev_env *env,
                                  struct tfev_error *err)
{
	struct follower follower = {.env = {.threads = env->threads, .remark = take_remark},
	                            .options = options,
	                            .out = out,
	                            .measure_window = options->path ? NULL : measure_window,
	                            .outer = env};
	enum tfev_status status = check_options(options, err);

	while (status == TFEV_OK) {
		struct tfev_log log = {0};
		double start = tfev_monotonic();

		status = look(&follower, &log, err);
		tfev_log_free(&log);
		if (status == TFEV_OK)
			tfev_sleep(fmax(TFEV_FOLLOW_INTERVAL, REST_FACTOR * (tfev_monotonic() - start)));
	}
	tfev_map_free(&follower.warnings);
	return status;
}
