/* Pictures are painted in order, since their arrays stream, and compressed on all threads. */
#include "ingest/image.h"

#include <inttypes.h>

#include "base/parse.h"
#include "base/pipeline.h"
#include "format/png.h"
#include "ingest/snapshot_writer.h"

#define LARGEST_GRID 100000

struct imager {
	struct tfev_snapshot_writer out;
	struct tfev_picture_style style;
	int png_level;
	bool changes_arrays;

	/* For one snapshot. */
	size_t next_subarray, painted, written;
	struct tfev_painter painter;
};

struct job {
	struct tfev_canvas canvas;
	struct tfev_buf png;
};

static bool is_picture(const struct tfev_subarray *subarray)
{
	return tfev_layout_axis(subarray->layout, 'H') >= 0 && tfev_view_count(subarray->view) > 0;
}

static enum tfev_status write_image(struct imager *imager, struct tfev_str file, struct tfev_error *err)
{
	return tfev_snapshot_write_image(&imager->out, imager->out.tag_writers.items[imager->written++], file,
	                                 err);
}

static enum tfev_status paint_next(void *shared, void *job, struct tfev_error *err)
{
	struct imager *imager = shared;
	const struct tfev_subarrays *subarrays = &imager->out.snapshot->subarrays;

	while (imager->painter.left == 0) {
		tfev_painter_close(&imager->painter);
		if (imager->next_subarray == subarrays->count)
			return TFEV_END;

		const struct tfev_subarray *subarray = &subarrays->items[imager->next_subarray++];

		if (is_picture(subarray))
			TFEV_TRY(tfev_painter_open(&imager->painter, subarray, &imager->style, &imager->out.env, err));
	}
	tfev_progress(&imager->out.env, imager->painted++, imager->out.tag_writers.count);
	return tfev_painter_next(&imager->painter, &((struct job *)job)->canvas, err);
}

static enum tfev_status compress(void *shared, void *job, struct tfev_error *err)
{
	struct job *picture = job;

	return tfev_png_encode(&picture->canvas, ((struct imager *)shared)->png_level, &picture->png, err);
}

static enum tfev_status write_painted(void *shared, void *job, struct tfev_error *err)
{
	return write_image(shared, tfev_buf_str(&((struct job *)job)->png), err);
}

static void release_job(void *job)
{
	tfev_buf_free(&((struct job *)job)->canvas.bytes);
	tfev_buf_free(&((struct job *)job)->png);
}

/* Such as (3, 28, 28) and (16, 3, 3). */
static bool may_be_gray_batch(const struct tfev_subarray *subarray)
{
	const struct tfev_shape *shape = &subarray->view->shape;
	int axis = tfev_layout_axis(subarray->layout, 'C');

	return !subarray->asked_layout && shape->rank == 3 && axis >= 0 && shape->sizes[axis] > 1 &&
	       (axis == 0 || shape->sizes[1] == shape->sizes[2]);
}

static enum tfev_status plan_subarray(struct imager *imager, const struct tfev_subarray *subarray,
                                      struct tfev_error *err)
{
	const struct tfev_picture_style *style = &imager->style;
	const struct tfev_shape *shape = &subarray->view->shape;
	const char *file = subarray->member->archive->name;
	struct tfev_env *env = &imager->out.env;

	if (!is_picture(subarray) && (shape->rank == 3 || shape->rank == 4) && tfev_view_count(subarray->view))
		return tfev_refuse_layout(subarray, err);
	if (!is_picture(subarray)) {
		tfev_note(env, "%s: skipped \"%.*s\": the shape %s is not that of %s", file, TFEV_FMT(subarray->name),
		          tfev_show_shape(shape).text,
		          subarray->asked_layout ? subarray->asked_layout : "a picture or a batch of them");
		return TFEV_OK;
	}
	if (may_be_gray_batch(subarray))
		tfev_note(env, "%s: \"%.*s\" of shape %s is taken as one picture, %s (see --layout)", file,
		          TFEV_FMT(subarray->name), tfev_show_shape(shape).text, subarray->layout.letters);

	int axis = tfev_layout_axis(subarray->layout, 'N');
	uint64_t batch = axis < 0 ? 1 : shape->sizes[axis];

	if (style->rows && batch > (uint64_t)style->rows * style->columns && !style->most)
		tfev_note(env, "%s: the grid holds only the first %zu of the %" PRIu64 " pictures of \"%.*s\"", file,
		          style->rows * style->columns, batch, TFEV_FMT(subarray->name));
	return tfev_snapshot_add_tags(&imager->out, subarray->name, tfev_picture_count(subarray, style),
	                              batch > 1 && !style->montage, TFEV_IMAGE, err);
}

static enum tfev_status plan_snapshot(struct imager *imager, const struct tfev_snapshot *snapshot,
                                      struct tfev_error *err)
{
	imager->next_subarray = imager->painted = imager->written = 0;
	tfev_snapshot_begin(&imager->out, snapshot);
	if (snapshot->archive.media.size)
		TFEV_TRY(tfev_snapshot_add_tags(&imager->out, snapshot->name, 1, false, TFEV_IMAGE, err));
	for (size_t i = 0; i < snapshot->subarrays.count; i++)
		TFEV_TRY(plan_subarray(imager, &snapshot->subarrays.items[i], err));
	if (imager->out.tag_writers.count == 0)
		return tfev_fail_with_advice(err, "--slice can pick a part of one",
		                             "%s: no array is a picture or a batch of them", snapshot->archive.name);
	return tfev_snapshot_choose_step(&imager->out, err);
}

static enum tfev_status write_file(struct imager *imager, struct tfev_str file, struct tfev_error *err)
{
	const struct tfev_picture_style *style = &imager->style;

	if (imager->changes_arrays || style->montage || style->zoom || style->tone.rule || style->tone.colormap)
		tfev_note(&imager->out.env,
		          "%s: a picture file is stored as it is; the options for arrays do not apply to it",
		          imager->out.snapshot->archive.name);

	return write_image(imager, file, err);
}

static enum tfev_status write_arrays(struct imager *imager, struct tfev_error *err)
{
	struct tfev_pipeline pipeline = {
		.stages = {{paint_next, .ordered = true},
	               {compress, .ordered = false},
	               {write_painted, .ordered = true}},
		.shared = imager,
		.threads = TFEV_MIN(imager->out.env.threads, imager->out.tag_writers.count),
		.job_size = sizeof(struct job),
		.release = release_job,
	};
	enum tfev_status status = tfev_pipeline_run(&pipeline, err);

	tfev_painter_close(&imager->painter);
	return status;
}

static enum tfev_status write_snapshot(void *context, const struct tfev_snapshot *snapshot,
                                       struct tfev_error *err)
{
	struct imager *imager = context;
	struct tfev_str file = snapshot->archive.media;
	bool is_old;

	TFEV_TRY(plan_snapshot(imager, snapshot, err));
	TFEV_TRY(tfev_snapshot_skip_if_old(&imager->out, imager->out.tag_writers.items,
	                                   imager->out.tag_writers.count, &is_old, err));
	if (is_old)
		return TFEV_OK;
	return file.size ? write_file(imager, file, err) : write_arrays(imager, err);
}

static bool parse_grid(struct tfev_str text, struct tfev_picture_style *style)
{
	struct tfev_str sides[2];
	int64_t rows;
	int64_t columns;

	if (!tfev_str_split_last(text, 'x', &sides[0], &sides[1]) || !tfev_parse_integer(sides[0], &rows) ||
	    !tfev_parse_integer(sides[1], &columns) || TFEV_MIN(rows, columns) < 1 ||
	    TFEV_MAX(rows, columns) > LARGEST_GRID)
		return false;
	style->montage = true;
	style->rows = (size_t)rows;
	style->columns = (size_t)columns;
	return true;
}

static enum tfev_status complete_style(const struct tfev_image_options *options,
                                       struct tfev_picture_style *style, struct tfev_error *err)
{
	double range[2] = {0};

	if ((options->range != NULL) + options->scale.given + options->normalize > 1)
		return tfev_fail(err, TFEV_USAGE, "give only one of --range, --scale and --normalize");
	if (options->range && !tfev_interval_parse(tfev_str(options->range), range))
		return tfev_fail(err, TFEV_USAGE, "--range: \"%s\" is not LO:HI", options->range);
	if (options->grid && !parse_grid(tfev_str(options->grid), style))
		return tfev_fail(err, TFEV_USAGE, "--grid: \"%s\" is not rows by columns, such as 2x8",
		                 options->grid);
	if (options->png_level.value < 0 || options->png_level.value > 9)
		return tfev_fail(err, TFEV_USAGE, "--png-level is from 0 to 9");

	style->tone.rule = options->range         ? TFEV_TONE_RANGE
	                   : options->scale.given ? TFEV_TONE_SCALE
	                   : options->normalize   ? TFEV_TONE_NORMALIZE
	                                          : TFEV_TONE_AS_IS;
	style->tone.low = range[0];
	style->tone.high = range[1];
	style->tone.scale = options->scale.value;
	return TFEV_OK;
}

enum tfev_status tfev_write_images(struct tfev_writer *writer, const struct tfev_words *paths,
                                   const struct tfev_image_options *options, struct tfev_error *err)
{
	const struct tfev_array_options *arrays = &options->arrays;
	struct imager imager = {
		.style = options->style,
		.changes_arrays = arrays->gray || arrays->slice || arrays->split || arrays->rescale,
		.png_level = options->png_level.given ? (int)options->png_level.value : TFEV_PNG_AUTOMATIC,
	};

	TFEV_TRY(complete_style(options, &imager.style, err));

	enum tfev_status status = tfev_snapshot_writer_open(&imager.out, writer, arrays, err);

	imager.out.reader.as_pictures = true;
	if (status == TFEV_OK)
		status = tfev_snapshots_each(&imager.out.reader, paths, write_snapshot, &imager, err);
	tfev_snapshot_writer_close(&imager.out);
	return status;
}
