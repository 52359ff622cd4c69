/* A printed log in a file is read twice: once to find its patterns, and once to run them. */
#include "base/limits.h"
#include "base/pipeline.h"
#include "source/printed.h"

#define MOST_THREADS 4 /* The points are given in order, which more threads would only wait for. */
#define BYTES_PER_THREAD (256 * TFEV_KIB) /* A smaller file is done before a thread has started. */

struct piece {
	struct tfev_buf text;
	struct tfev_line_list lines;
	struct tfev_matches matches;
};

/* Gives TFEV_END at the end. */
static enum tfev_status take_lines(struct tfev_printed_reader *reader, struct tfev_str *lines,
                                   struct tfev_error *err)
{
	struct tfev_text *text = &reader->source->text;

	while ((*lines = tfev_printed_lines_at_hand(reader)).size == 0) {
		if (text->ended)
			return TFEV_END;
		TFEV_TRY(tfev_text_double(text, err));
	}

	/* Unlike tfev_text_use, this spends no time on counting lines. */
	text->used += lines->size;
	return TFEV_OK;
}

/* A growing file is known by its first line. */
static uint64_t mark_as_table(struct tfev_str start)
{
	struct tfev_str first_line = TFEV_STR("");

	(void)tfev_str_split(&start, '\n', &first_line);
	return ~tfev_hash(first_line, 0);
}

static enum tfev_status judge_start(struct tfev_printed_reader *reader, struct tfev_error *err)
{
	struct tfev_text *text = &reader->source->text;

	while (!text->ended && !tfev_is_enough_to_judge(tfev_buf_str(&text->buf)))
		TFEV_TRY(tfev_text_double(text, err));
	TFEV_TRY(tfev_judge_likeness(text, &reader->table_options, &reader->head, &reader->likeness, err));
	reader->mark_as_table = mark_as_table(tfev_buf_str(&text->buf));
	reader->is_table = reader->likeness == TFEV_SURELY_TABLE;
	reader->may_be_table = reader->likeness != TFEV_NO_TABLE || !text->ended;
	return TFEV_OK;
}

static enum tfev_status cut_piece(void *reader, void *job, struct tfev_error *err)
{
	struct piece *piece = job;
	struct tfev_str lines;

	TFEV_TRY(take_lines(reader, &lines, err));
	piece->text.size = 0;
	tfev_buf_add(&piece->text, lines);
	return tfev_buf_status(&piece->text, err);
}

static enum tfev_status list_lines(void *shared, void *job, struct tfev_error *err)
{
	struct piece *piece = job;

	return tfev_line_list_fill(&piece->lines, tfev_buf_str(&piece->text), err);
}

static enum tfev_status sample_lines(void *shared, void *job, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = shared;

	return tfev_finder_add(&reader->finder, &((struct piece *)job)->lines, err);
}

static enum tfev_status match_piece(void *shared, void *job, struct tfev_error *err)
{
	const struct tfev_printed_reader *reader = shared;
	struct piece *piece = job;

	return tfev_matches_find(&piece->matches, reader->points.patterns, tfev_buf_str(&piece->text),
	                         reader->source->options->table.decimal, err);
}

static enum tfev_status give_piece(void *shared, void *job, struct tfev_error *err)
{
	struct tfev_printed_reader *reader = shared;
	const struct tfev_stream *input = &reader->source->text.stream;
	struct piece *piece = job;

	reader->bytes_done += piece->text.size;
	tfev_progress(reader->source->env, reader->bytes_done, input->inflater ? 0 : input->size);
	return tfev_printed_points_add(&reader->points, &piece->matches, err);
}

static void release_piece(void *job)
{
	struct piece *piece = job;

	tfev_buf_free(&piece->text);
	tfev_line_list_free(&piece->lines);
	tfev_matches_free(&piece->matches);
}

typedef enum tfev_status stage_fn(void *shared, void *job, struct tfev_error *err);

static enum tfev_status run_pass(struct tfev_printed_reader *reader, stage_fn *on_any_thread,
                                 stage_fn *in_order, struct tfev_error *err)
{
	const struct tfev_source *source = reader->source;
	size_t threads = TFEV_MIN(source->env->threads, MOST_THREADS);
	struct tfev_pipeline pipeline = {
		.stages = {{cut_piece, .ordered = true},
	               {on_any_thread, .ordered = false},
	               {in_order, .ordered = true}},
		.shared = reader,
		.threads = (size_t)TFEV_MIN(threads, source->text.stream.size / BYTES_PER_THREAD),
		.spare_jobs = 2,
		.job_size = sizeof(struct piece),
		.release = release_piece,
	};

	return tfev_pipeline_run(&pipeline, err);
}

static enum tfev_status find_patterns(struct tfev_printed_reader *reader, struct tfev_error *err)
{
	TFEV_TRY(run_pass(reader, list_lines, sample_lines, err));
	TFEV_TRY(tfev_finder_decide(&reader->finder, true, err));

	/* Points from a banner could not be taken back when the log goes on. */
	bool has_only_begun = reader->source->options->table.may_grow && reader->likeness == TFEV_UNLIKE_TABLE &&
	                      tfev_finder_found_banner(&reader->finder);

	reader->is_table = reader->may_be_table && !has_only_begun && !tfev_finder_found_log(&reader->finder);
	tfev_text_rewind(&reader->source->text);
	return TFEV_OK;
}

enum tfev_status tfev_read_printed_file(struct tfev_printed_reader *reader, struct tfev_error *err)
{
	if (reader->may_be_table)
		TFEV_TRY(judge_start(reader, err));
	if (reader->finds_patterns && !reader->is_table)
		TFEV_TRY(find_patterns(reader, err));
	if (reader->is_table)
		return TFEV_OK;
	TFEV_TRY(tfev_printed_points_begin(&reader->points, err));
	return run_pass(reader, match_piece, give_piece, err);
}
