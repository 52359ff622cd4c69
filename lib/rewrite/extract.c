#include "rewrite/extract.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/escape.h"
#include "base/file.h"
#include "event/complex.h"
#include "format/media.h"
#include "format/npy.h"
#include "format/npz_writer.h"
#include "read/scan.h"
#include "rewrite/file_names.h"
#include "rewrite/template.h"

#define EXTRACTABLE \
	(TFEV_ALL_KINDS & ~(TFEV_KIND(TFEV_SCALAR) | TFEV_KIND(TFEV_HPARAMS) | TFEV_KIND(TFEV_OTHER)))

/* A DumpTensor file that is being filled. */
struct step_file {
	struct tfev_spooled *file;
	struct tfev_str path;
	struct tfev_npz_writer npz;
};

struct extractor {
	const struct tfev_extract_options *options;
	struct tfev_env *env;
	unsigned kinds; /* The kinds that were asked for. */
	struct tfev_output output;
	struct tfev_spooled *index;
	struct tfev_file_names runs, tags, paths;
	struct tfev_map steps;  /* From a step and a layer to a struct step_file. */
	struct tfev_map layers; /* From a step and a tag to the number of its points so far. */
	struct tfev_content content;
	struct tfev_buf run, path, row, npy, bytes;
	uint64_t files, size, skipped;
};

/* A graph tensor is saved as a graph, unless only tensors were asked for. */
static enum tfev_kind kind_of(const struct extractor *extractor, const struct tfev_series *series)
{
	return series->is_graph_tensor && (extractor->kinds & TFEV_KIND(TFEV_GRAPH)) ? TFEV_GRAPH : series->kind;
}

static enum tfev_status select_series(void *context, const struct tfev_run *run, struct tfev_series *series,
                                      struct tfev_error *err)
{
	const struct extractor *extractor = context;

	series->selected &= (extractor->kinds & TFEV_KIND(kind_of(extractor, series))) != 0;
	return TFEV_OK;
}

/* Sets extractor->run to a directory for each part of the run's name. */
static enum tfev_status name_run(struct extractor *extractor, struct tfev_str name, struct tfev_error *err)
{
	struct tfev_str part;
	struct tfev_str component;

	extractor->run.size = 0;
	while (tfev_str_split(&name, '/', &part)) {
		if (part.size && !tfev_str_is(part, ".")) {
			TFEV_TRY(tfev_file_name_for(&extractor->runs, part, &component, err));
			tfev_path_add(&extractor->run, component);
		}
	}
	return tfev_buf_status(&extractor->run, err);
}

/* Sets extractor->path, and makes the file. */
static enum tfev_status create(struct extractor *extractor, const struct tfev_point *point,
                               const char *template, size_t index, const char *extension,
                               struct tfev_spooled **file, struct tfev_error *err)
{
	struct tfev_template_fields fields = {.kind = tfev_kind_names[kind_of(extractor, point->series)],
	                                      .step = point->item->step,
	                                      .index = index};
	char ending[16];

	(void)snprintf(ending, sizeof ending, ".%s", extension);
	TFEV_TRY(name_run(extractor, point->run->name, err));
	TFEV_TRY(tfev_file_name_for(&extractor->tags, point->series->tag, &fields.tag, err));
	fields.run = tfev_buf_str(&extractor->run);
	TFEV_TRY(tfev_template_fill(template, &fields, &extractor->path, err));
	if (tfev_str_ends(tfev_str(template), ending) && tfev_str_ends(tfev_buf_str(&extractor->path), ending))
		extractor->path.size -= strlen(ending);
	TFEV_TRY(tfev_file_path_claim(&extractor->paths, &extractor->path, ending, err));
	extractor->files++;
	return tfev_output_file(&extractor->output, tfev_buf_str(&extractor->path), file, err);
}

static enum tfev_status write_buf(struct extractor *extractor, struct tfev_spooled *file,
                                  struct tfev_buf *buf, struct tfev_error *err)
{
	struct tfev_str bytes = tfev_buf_str(buf);

	TFEV_TRY(tfev_buf_status(buf, err));
	buf->size = 0;
	return tfev_spool_write(&extractor->output.spool, file, bytes, err);
}

static enum tfev_status list(struct extractor *extractor, const struct tfev_point *point, size_t index,
                             struct tfev_str path, struct tfev_error *err)
{
	struct tfev_buf *row = &extractor->row;
	bool guard = !extractor->options->verbatim;

	tfev_escape_csv(row, point->run->name, guard);
	tfev_buf_byte(row, ',');
	tfev_escape_csv(row, point->series->tag, guard);
	tfev_buf_printf(row, ",%" PRId64 ",%s,%s,%zu,", point->item->step,
	                tfev_show(tfev_double(point->item->wall_time)).text,
	                tfev_kind_names[kind_of(extractor, point->series)], index);
	tfev_escape_csv(row, path, guard);
	tfev_buf_byte(row, '\n');
	return write_buf(extractor, extractor->index, row, err);
}

/* `count` is how many files the point gives. */
static enum tfev_status save(struct extractor *extractor, const struct tfev_point *point, size_t index,
                             size_t count, struct tfev_str bytes, const char *extension,
                             struct tfev_error *err)
{
	const char *template = extractor->options->name_template;
	struct tfev_spooled *file;

	if (!template)
		template = count > 1 ? "{run}/{tag}/{step:06}-{index}" : "{run}/{tag}/{step:06}";
	TFEV_TRY(create(extractor, point, template, index,
	                extension ? extension : tfev_media_identify(bytes).extension, &file, err));
	TFEV_TRY(tfev_spool_write(&extractor->output.spool, file, bytes, err));
	TFEV_TRY(tfev_spool_finish(&extractor->output.spool, file, err));
	extractor->size += bytes.size;
	return list(extractor, point, index, tfev_buf_str(&extractor->path), err);
}

/* An npz has each name once, so the second point of a tag at a step goes into a second file, and so on. */
static struct step_file *find_step_file(struct extractor *extractor, const struct tfev_point *point)
{
	struct tfev_buf *key = &extractor->path;

	key->size = 0;
	tfev_buf_little_endian(key, (uint64_t)point->item->step, 8);
	tfev_buf_add(key, point->series->tag);

	uint64_t *layers =
		key->failed ? NULL : tfev_map_put(&extractor->layers, tfev_buf_str(key), sizeof *layers);

	if (!layers)
		return NULL;

	uint64_t place[] = {(uint64_t)point->item->step, (*layers)++};

	return tfev_map_put(&extractor->steps, (struct tfev_str){(const char *)place, sizeof place},
	                    sizeof(struct step_file));
}

static enum tfev_status save_with_step(struct extractor *extractor, const struct tfev_point *point,
                                       struct tfev_error *err)
{
	struct step_file *step = find_step_file(extractor, point);

	if (!step)
		return tfev_no_memory(err);
	if (!step->file) {
		TFEV_TRY(create(extractor, point, "{run}/DumpTensor-{step}", 0, "npz", &step->file, err));
		step->path = tfev_buf_str(&extractor->path);
		TFEV_TRY(tfev_arena_keep(&extractor->steps.arena, &step->path, err));
	}
	tfev_npz_add(&step->npz, &extractor->bytes, point->series->tag, &extractor->npy);
	TFEV_TRY(write_buf(extractor, step->file, &extractor->bytes, err));
	return list(extractor, point, 0, step->path, err);
}

/* A row for each bucket: left edge, right edge, count. */
static void add_histogram(struct extractor *extractor, const struct tfev_distribution *distribution)
{
	struct tfev_buf *rows = &extractor->bytes;

	for (size_t i = 0; i < distribution->size; i++) {
		tfev_buf_little_endian(rows, tfev_double_bits(distribution->buckets[i].left), 8);
		tfev_buf_little_endian(rows, tfev_double_bits(distribution->buckets[i].right), 8);
		tfev_buf_little_endian(rows, tfev_double_bits(distribution->buckets[i].count), 8);
	}
	if (!rows->failed)
		tfev_npy_add(&extractor->npy,
		             &(struct tfev_array){
						 TFEV_FLOAT64, {2, {distribution->size, 3}}, 3 * distribution->size, rows->data});
}

static enum tfev_status save_array(struct extractor *extractor, const struct tfev_point *point,
                                   struct tfev_error *err)
{
	const struct tfev_tensor *tensor = &extractor->content.tensor;
	struct tfev_npz_writer npz = {0};

	extractor->npy.size = extractor->bytes.size = 0;
	if (point->series->kind == TFEV_HISTOGRAM) {
		add_histogram(extractor, &extractor->content.distribution);
	} else if (tensor->strings) {
		tfev_npy_add_strings(&extractor->npy, &tensor->array.shape, tensor->strings, tensor->array.count);
	} else if (tensor->array.data) {
		tfev_npy_add(&extractor->npy, &tensor->array);
	} else if (tfev_complex_read(point->item, tensor, &extractor->bytes)) {
		TFEV_TRY(tfev_buf_status(&extractor->bytes, err));
		tfev_npy_add_complex(&extractor->npy, &tensor->array.shape, tfev_complex_part_size(tensor),
		                     tfev_buf_str(&extractor->bytes));
	} else {
		extractor->skipped++;
		return TFEV_OK;
	}

	extractor->bytes.size = 0;
	if (extractor->options->per_step)
		return save_with_step(extractor, point, err);
	tfev_npz_add(&npz, &extractor->bytes, point->series->tag, &extractor->npy);
	tfev_npz_end(&npz, &extractor->bytes);
	TFEV_TRY(tfev_buf_status(&extractor->bytes, err));
	return save(extractor, point, 0, 1, tfev_buf_str(&extractor->bytes), "npz", err);
}

static enum tfev_status extract_point(void *context, const struct tfev_point *point, struct tfev_error *err)
{
	struct extractor *extractor = context;
	const struct tfev_content *content = &extractor->content;
	enum tfev_kind kind = point->series->kind;

	if (kind == TFEV_GRAPH)
		return save(extractor, point, 0, 1, point->item->content, "pb", err);

	enum tfev_status status = tfev_point_content(point, &extractor->content, extractor->env, err);

	if (status != TFEV_OK)
		return tfev_end_is_ok(status);
	/* A Keras model is JSON, and a traced function a RunMetadata message. */
	if (kind_of(extractor, point->series) == TFEV_GRAPH && content->tensor.strings &&
	    content->tensor.array.count == 1)
		return save(extractor, point, 0, 1, content->tensor.strings[0],
		            tfev_str_starts(content->tensor.strings[0], "{") ? "json" : "pb", err);
	if (kind == TFEV_TEXT)
		return save(extractor, point, 0, 1, tfev_buf_str(&content->text), "md", err);
	if (kind != TFEV_IMAGE && kind != TFEV_AUDIO)
		return save_array(extractor, point, err);
	for (size_t i = 0; i < content->count; i++)
		TFEV_TRY(save(extractor, point, i, content->count,
		              kind == TFEV_IMAGE ? content->images[i].encoded : content->clips[i].encoded, NULL,
		              err));
	return TFEV_OK;
}

static enum tfev_status end_run(void *context, const struct tfev_run *run,
                                const struct tfev_series_list *series, struct tfev_error *err)
{
	struct extractor *extractor = context;

	for (size_t i = 0; i < extractor->steps.count; i++) {
		struct step_file *step = extractor->steps.items[i].value;

		extractor->bytes.size = 0;
		tfev_npz_end(&step->npz, &extractor->bytes);
		TFEV_TRY(write_buf(extractor, step->file, &extractor->bytes, err));
		TFEV_TRY(tfev_spool_finish(&extractor->output.spool, step->file, err));
		extractor->size += step->file->size;
	}
	tfev_map_free(&extractor->steps);
	tfev_map_free(&extractor->layers);
	return TFEV_OK;
}

static enum tfev_status start_index(struct extractor *extractor, struct tfev_error *err)
{
	extractor->path.size = 0;
	tfev_buf_text(&extractor->path, "index");
	TFEV_TRY(tfev_file_path_claim(&extractor->paths, &extractor->path, ".csv", err));
	TFEV_TRY(tfev_output_file(&extractor->output, tfev_buf_str(&extractor->path), &extractor->index, err));
	tfev_buf_text(&extractor->row, "run,tag,step,wall_time,kind,index,path\n");
	return write_buf(extractor, extractor->index, &extractor->row, err);
}

static enum tfev_status extract(struct extractor *extractor, struct tfev_error *err)
{
	static const struct tfev_visitor visitor = {
		.start_series = select_series, .point = extract_point, .end_run = end_run};
	const struct tfev_extract_options *options = extractor->options;
	struct tfev_scan scan = {.query = &options->query,
	                         .kinds = extractor->kinds |
	                                  (extractor->kinds & TFEV_KIND(TFEV_GRAPH) ? TFEV_KIND(TFEV_TENSOR) : 0),
	                         .overlap = options->query.overlap,
	                         .last = options->last,
	                         .visitor = &visitor,
	                         .context = extractor,
	                         .env = extractor->env};

	if (scan.kinds == 0)
		return tfev_fail(err, TFEV_USAGE,
		                 "scalars and hparams are not saved as files; `tfev dump` prints them");
	if (tfev_is_dash(options->output.path))
		return tfev_fail(err, TFEV_USAGE, "extract writes a directory, and cannot write to stdout");
	if (options->name_template)
		TFEV_TRY(tfev_template_fill(options->name_template, &(struct tfev_template_fields){0},
		                            &extractor->path, err));

	TFEV_TRY(tfev_output_open(&extractor->output, &options->output, &(struct tfev_words){0}, err));
	TFEV_TRY(start_index(extractor, err));
	TFEV_TRY(tfev_scan(&scan, err));
	TFEV_TRY(tfev_spool_finish(&extractor->output.spool, extractor->index, err));
	TFEV_TRY(tfev_output_commit(&extractor->output, err));

	tfev_note(extractor->env, "%s %" PRIu64 " file%s (%s) and index.csv",
	          options->output.dry_run ? "would save" : "saved", extractor->files,
	          tfev_plural(extractor->files), tfev_show_bytes(extractor->size).text);
	if (extractor->skipped)
		tfev_note(extractor->env,
		          "skipped %" PRIu64
		          " tensor%s without elements that NumPy can hold; `tfev dump --format events` shows them",
		          extractor->skipped, tfev_plural(extractor->skipped));
	return TFEV_OK;
}

enum tfev_status tfev_extract(const struct tfev_extract_options *options, struct tfev_env *env,
                              struct tfev_error *err)
{
	struct extractor extractor = {
		.options = options, .env = env, .kinds = tfev_query_kinds_among(&options->query, EXTRACTABLE)};
	struct tfev_buf *buffers[] = {&extractor.run, &extractor.path, &extractor.row, &extractor.npy,
	                              &extractor.bytes};
	enum tfev_status status = extract(&extractor, err);

	for (size_t i = 0; i < extractor.steps.count; i++)
		tfev_npz_writer_free(&((struct step_file *)extractor.steps.items[i].value)->npz);
	for (size_t i = 0; i < TFEV_COUNT(buffers); i++)
		tfev_buf_free(buffers[i]);
	tfev_map_free(&extractor.steps);
	tfev_map_free(&extractor.layers);
	tfev_file_names_free(&extractor.runs);
	tfev_file_names_free(&extractor.tags);
	tfev_file_names_free(&extractor.paths);
	tfev_content_free(&extractor.content);
	tfev_output_close(&extractor.output);
	return status;
}
