/* A printed log in a pipe is read in rounds. In each, the finder may add patterns, and then the lines that
 * have arrived are matched. A new pattern may also fit earlier lines, so the log is kept and then matched
 * again. */
#include "base/clock.h"
#include "base/limits.h"
#include "base/scratch.h"
#include "source/printed.h"

#define PAUSE 0.05        /* Seconds without input, after which a round begins. */
#define LONGEST_ROUND 0.4 /* Seconds, so that a point is visible within one. */
#define PIECE_SIZE (128 * TFEV_KIB)
#define LARGEST_ROUND (4 * TFEV_MIB)
#define MOST_RETAINED (8 * TFEV_MIB) /* Bytes that are kept in memory in case the text is a table. */
#define REST_AFTER_DECISION 20 /* Times as long as it took, so that a busy log is not mostly decisions. */

struct pipe {
	struct tfev_printed_reader *reader;
	struct tfev_text *text;
	double round_ends, next_decision; /* On the monotonic clock. A round that has not begun ends at 0. */
	bool has_judged_start;

	struct tfev_scratch log; /* The lines that have arrived. Not needed if the user gave the patterns. */
	TFEV_VEC(uint64_t) ends; /* Where the pieces of the log end, each after a whole line. */
	uint64_t round_start, bytes_matched; /* Places in the log. */
	size_t next_piece;

	struct tfev_buf piece;
	struct tfev_line_list lines;
	struct tfev_matches matches;
};

static enum tfev_status match_lines(struct pipe *pipe, struct tfev_str lines, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = pipe->reader;

	TFEV_TRY(tfev_matches_find(&pipe->matches, reader->points.patterns, lines,
	                           reader->source->options->table.decimal, err));
	return tfev_printed_points_add(&reader->points, &pipe->matches, err);
}

static uint64_t start_of_piece(const struct pipe *pipe, size_t index)
{
	return index ? pipe->ends.items[index - 1] : 0;
}

static enum tfev_status keep_lines(struct pipe *pipe, struct tfev_str lines, struct tfev_error *err)
{
	if (lines.size == 0)
		return TFEV_OK;
	TFEV_TRY(tfev_line_list_fill(&pipe->lines, lines, err));
	TFEV_TRY(tfev_finder_add(&pipe->reader->finder, &pipe->lines, err));
	TFEV_TRY(tfev_scratch_add(&pipe->log, lines, err));
	if (pipe->ends.count == 0 ||
	    TFEV_LAST(pipe->ends) - start_of_piece(pipe, pipe->ends.count - 1) > PIECE_SIZE)
		return TFEV_APPEND(pipe->ends, pipe->log.size, err);
	TFEV_LAST(pipe->ends) = pipe->log.size;
	return TFEV_OK;
}

static enum tfev_status match_kept_lines(struct pipe *pipe, struct tfev_error *err)
{
	while (pipe->bytes_matched < pipe->log.size) {
		pipe->next_piece += pipe->ends.items[pipe->next_piece] == pipe->bytes_matched;

		size_t size = (size_t)(pipe->ends.items[pipe->next_piece] - pipe->bytes_matched);

		pipe->piece.size = 0;
		TFEV_TRY(tfev_scratch_read(&pipe->log, pipe->bytes_matched, size, &pipe->piece, err));
		TFEV_TRY(match_lines(pipe, tfev_buf_str(&pipe->piece), err));
		pipe->bytes_matched += size;
	}
	return TFEV_OK;
}

static enum tfev_status judge_likeness(const struct pipe *pipe, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = pipe->reader;

	reader->likeness = TFEV_UNLIKE_TABLE;
	return reader->may_be_table ? tfev_judge_likeness(pipe->text, &reader->table_options, &reader->head,
	                                                  &reader->likeness, err)
	                            : TFEV_OK;
}

static enum tfev_status decide(struct pipe *pipe, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = pipe->reader;
	double start = tfev_monotonic();

	TFEV_TRY(judge_likeness(pipe, err));
	if (reader->likeness != TFEV_SURELY_TABLE)
		TFEV_TRY(tfev_finder_decide(&reader->finder, pipe->text->ended, err));
	pipe->next_decision = start + REST_AFTER_DECISION * (tfev_monotonic() - start);
	if (!reader->may_be_table)
		return TFEV_OK;

	bool found_log = reader->likeness != TFEV_SURELY_TABLE && tfev_finder_found_log(&reader->finder);

	reader->is_table =
		!found_log && reader->likeness >= (pipe->text->ended ? TFEV_UNLIKE_TABLE : TFEV_LIKE_TABLE);
	if (found_log || (!reader->is_table && (pipe->text->ended || pipe->text->buf.size > MOST_RETAINED)))
		reader->may_be_table = pipe->text->retains = false;
	return TFEV_OK;
}

static enum tfev_status end_round(struct pipe *pipe, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = pipe->reader;

	if (reader->finder.has_news || reader->may_be_table || pipe->text->ended)
		TFEV_TRY(decide(pipe, err));
	pipe->round_ends = 0;
	pipe->round_start = pipe->log.size;
	if (reader->may_be_table || reader->finder.patterns.count == 0)
		return TFEV_OK;
	if (reader->points.uses.count < reader->finder.patterns.count) {
		pipe->bytes_matched = pipe->next_piece = 0;
		TFEV_TRY(tfev_printed_points_begin(&reader->points, err));
	}
	return match_kept_lines(pipe, err);
}

/* Waits a little for more input, unless the round is over anyway. */
static bool round_is_over(struct pipe *pipe)
{
	double now = tfev_monotonic();
	double rest = pipe->reader->finder.has_news ? pipe->next_decision - now : 0;

	if (pipe->text->ended || pipe->log.size - pipe->round_start > LARGEST_ROUND)
		return true;
	if (pipe->round_ends == 0)
		pipe->round_ends = now + LONGEST_ROUND;
	return (now > pipe->round_ends && rest <= 0) ||
	       !tfev_stream_ready(&pipe->text->stream, TFEV_MAX(PAUSE, rest));
}

/* Spares a table that arrives quickly the wait for the end of a round. */
static enum tfev_status see_if_table(struct pipe *pipe, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = pipe->reader;

	if (!reader->may_be_table || pipe->has_judged_start ||
	    !tfev_is_enough_to_judge(tfev_buf_str(&pipe->text->buf)))
		return TFEV_OK;
	pipe->has_judged_start = true;
	TFEV_TRY(judge_likeness(pipe, err));
	reader->is_table = reader->likeness == TFEV_SURELY_TABLE;
	return TFEV_OK;
}

static enum tfev_status read_more(struct pipe *pipe, struct tfev_error *err)
{
	const struct tfev_consumer *consumer = pipe->reader->points.store.consumer;

	if (consumer->before_read && pipe->round_ends == 0 && !pipe->reader->may_be_table)
		TFEV_TRY(consumer->before_read(consumer->context, &pipe->text->stream, err));
	return tfev_text_double(pipe->text, err);
}

static enum tfev_status read_pipe(struct pipe *pipe, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = pipe->reader;

	TFEV_TRY(tfev_printed_points_begin(&reader->points, err));
	for (;;) {
		struct tfev_str lines = tfev_printed_lines_at_hand(reader);

		TFEV_TRY(see_if_table(pipe, err));
		if (reader->is_table)
			return TFEV_OK;
		TFEV_TRY(reader->finds_patterns ? keep_lines(pipe, lines, err) : match_lines(pipe, lines, err));
		tfev_text_use(pipe->text, lines.size);
		if (reader->finds_patterns && round_is_over(pipe))
			TFEV_TRY(end_round(pipe, err));
		if (reader->is_table || pipe->text->ended)
			return TFEV_OK;
		TFEV_TRY(read_more(pipe, err));
	}
}

enum tfev_status tfev_read_printed_pipe(struct tfev_printed_reader *reader, struct tfev_error *err)
{
	struct pipe pipe = {.reader = reader, .text = &reader->source->text};

	pipe.text->retains = reader->may_be_table;

	enum tfev_status status = read_pipe(&pipe, err);

	tfev_scratch_free(&pipe.log);
	tfev_buf_free(&pipe.piece);
	tfev_line_list_free(&pipe.lines);
	tfev_matches_free(&pipe.matches);
	free(pipe.ends.items);
	return status;
}
