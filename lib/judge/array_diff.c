#include "judge/array_diff.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/match.h"
#include "judge/tolerance.h"
#include "source/array_file.h"
#include "source/checkpoint_folder.h"
#include "tensor/checkpoint.h"
#include "tensor/pairing.h"
#include "tensor/pieces.h"

#define BLOCK 1024
#define MOST_EXPLAINED 100 /* After so many failures, no more time is spent on the causes. */

struct side {
	struct tfev_archive archive;
	struct tfev_subarrays subarrays; /* Also those that cannot be read. */
};

/* An array of either file, or of both. */
struct pair {
	const struct tfev_subarray *ours, *theirs;
	struct tfev_str name; /* Without any wrapper. */
};

/* The worst element has the largest difference among those beyond the tolerance, or among all if none is. */
struct outcome {
	uint64_t beyond;
	double worst_gap; /* NaN counts as the largest. */
	uint64_t worst_position;
	struct tfev_number worst_ours, worst_theirs;
};

struct differ {
	const struct tfev_diff_options *options;
	struct tfev_verdict *verdict;
	struct side ours, theirs;
	struct tfev_pairing pairing;
	TFEV_VEC(struct pair) pairs;
	struct outcome total; /* For the pair that is being merged. */
	uint64_t compared;
};

/* Some elements of one side, as they are stored and as doubles. */
struct block {
	struct tfev_elements elements;
	enum tfev_dtype dtype;
	char bytes[BLOCK * sizeof(double)];
	double values[BLOCK];
};

enum tfev_status tfev_diff_is_of_arrays(const struct tfev_diff_options *options, bool *is_of_arrays,
                                        struct tfev_error *err)
{
	const char *paths[] = {options->query.logs.items[0], options->baseline};
	bool has_checkpoint = false;
	bool are_both = true;
	bool is_arrays;

	for (size_t i = 0; i < TFEV_COUNT(paths); i++) {
		TFEV_TRY(tfev_detect_array_file(paths[i], &is_arrays, err));
		has_checkpoint |=
			is_arrays && (tfev_has_checkpoint_name(tfev_str(paths[i])) || tfev_is_folder(paths[i]));
		are_both &= is_arrays;
	}
	*is_of_arrays = has_checkpoint || are_both;
	return TFEV_OK;
}

static bool is_worse(const struct outcome *total, bool is_beyond, double gap)
{
	if (is_beyond != (total->beyond > 0))
		return is_beyond;
	return !isnan(total->worst_gap) && !(gap <= total->worst_gap);
}

static struct tfev_number number_at(const struct block *block, size_t index)
{
	return tfev_dtype_read(block->dtype, block->bytes + index * tfev_dtype_size(block->dtype));
}

/* A double cannot tell 64-bit integers apart. */
static double exact_gap(struct tfev_number ours, struct tfev_number theirs)
{
	if (ours.type != theirs.type)
		return tfev_number_real(ours) - tfev_number_real(theirs);
	return tfev_number_compare(ours, theirs) < 0 ? -(double)(theirs.natural - ours.natural)
	                                             : (double)(ours.natural - theirs.natural);
}

static void compare_blocks(struct block *ours, struct block *theirs, size_t count, uint64_t position,
                           const struct tfev_tolerance *tolerance, struct outcome *outcome)
{
	bool are_integers = tfev_dtype_class(ours->dtype) != 'f' && tfev_dtype_class(theirs->dtype) != 'f';

	if (ours->dtype == theirs->dtype &&
	    memcmp(ours->bytes, theirs->bytes, count * tfev_dtype_size(ours->dtype)) == 0)
		return;
	tfev_dtype_widen(ours->dtype, ours->bytes, count, ours->values);
	tfev_dtype_widen(theirs->dtype, theirs->bytes, count, theirs->values);

	for (size_t i = 0; i < count; i++) {
		double a = ours->values[i];
		double b = theirs->values[i];

		if (!are_integers && (a == b || (isnan(a) && isnan(b))))
			continue;

		double gap = are_integers ? exact_gap(number_at(ours, i), number_at(theirs, i)) : a - b;
		bool is_beyond = !tfev_tolerance_allows(tolerance, gap, b);

		if (is_worse(outcome, is_beyond, fabs(gap)))
			*outcome = (struct outcome){outcome->beyond, fabs(gap), position + i, number_at(ours, i),
			                            number_at(theirs, i)};
		outcome->beyond += is_beyond;
	}
}

static enum tfev_status compare_elements(struct block *ours, struct block *theirs, uint64_t position,
                                         const struct tfev_tolerance *tolerance, struct outcome *outcome,
                                         struct tfev_error *err)
{
	for (size_t count; ours->elements.left; position += count) {
		count = (size_t)TFEV_MIN(ours->elements.left, BLOCK);
		TFEV_TRY(tfev_elements_copy(&ours->elements, ours->bytes, count, err));
		TFEV_TRY(tfev_elements_copy(&theirs->elements, theirs->bytes, count, err));
		compare_blocks(ours, theirs, count, position, tolerance, outcome);
	}
	return TFEV_OK;
}

static enum tfev_status compare_piece(void *context, const struct tfev_piece *piece, void *result,
                                      struct tfev_error *err)
{
	const struct differ *differ = context;
	struct tfev_tolerance tolerance =
		tfev_tolerance_for(differ->options, differ->pairs.items[piece->item].name);
	struct block ours = {.dtype = piece->subarray->dtype};
	struct block theirs = {.dtype = piece->other->dtype};
	enum tfev_status status = tfev_elements_open(&ours.elements, piece->subarray, &piece->view, err);

	*(struct outcome *)result = (struct outcome){0};
	if (status == TFEV_OK)
		status = tfev_elements_open(&theirs.elements, piece->other, &piece->other_view, err);
	if (status == TFEV_OK)
		status = compare_elements(&ours, &theirs, piece->position, &tolerance, result, err);
	tfev_elements_close(&ours.elements);
	tfev_elements_close(&theirs.elements);
	return status;
}

static bool can_compare(const struct pair *pair)
{
	return pair->ours && pair->theirs && !pair->ours->member->type.holds &&
	       !pair->theirs->member->type.holds &&
	       tfev_shape_equal(&pair->ours->view->shape, &pair->theirs->view->shape);
}

static struct tfev_piece_item describe(void *context, size_t index)
{
	const struct pair *pair = &((const struct differ *)context)->pairs.items[index];

	if (!can_compare(pair) || tfev_view_count(pair->ours->view) == 0)
		return (struct tfev_piece_item){0};
	return (struct tfev_piece_item){.subarray = pair->ours, .other = pair->theirs};
}

static enum tfev_status judge_values(struct differ *differ, const struct pair *pair,
                                     struct tfev_finding finding, struct tfev_error *err)
{
	const struct outcome *total = &differ->total;
	uint64_t count = tfev_view_count(pair->ours->view);

	differ->compared++;
	finding.rule = TFEV_STR("values");
	finding.largest = tfev_double(total->worst_gap);
	if (total->beyond == 0)
		return tfev_verdict_pass(differ->verdict, finding, err);

	struct tfev_shape index = tfev_pair_index(pair->ours, pair->theirs, total->worst_position);

	finding.value = total->worst_ours;
	finding.limit = total->worst_theirs;
	return tfev_verdict_fail(
		differ->verdict, finding, err,
		"%" PRIu64 " of %" PRIu64 " value%s differ%s; the worst is %s at index %s, but %s in the baseline",
		total->beyond, count, tfev_plural(count), total->beyond == 1 ? "s" : "",
		tfev_show(finding.value).text, tfev_show_shape(&index).text, tfev_show(finding.limit).text);
}

static bool is_same_tensor(const struct tfev_member *a, const struct tfev_member *b)
{
	return a->stored.size && a->stored.offset == b->stored.offset && a->header_size == b->header_size &&
	       a->shard == b->shard && a->view == b->view;
}

/* For an array that only one file has: a whole pair that has the same tensor under another name, or NULL. */
static const struct pair *find_tied(const struct differ *differ, const struct pair *lone)
{
	const struct tfev_member *member = (lone->ours ? lone->ours : lone->theirs)->member;

	for (size_t i = 0; i < differ->pairs.count; i++) {
		const struct pair *pair = &differ->pairs.items[i];

		if (pair->ours && pair->theirs &&
		    is_same_tensor(member, (lone->ours ? pair->ours : pair->theirs)->member))
			return pair;
	}
	return NULL;
}

static enum tfev_status judge_lone(struct differ *differ, const struct pair *pair,
                                   struct tfev_finding finding, struct tfev_error *err)
{
	const struct pair *tied = differ->verdict->failed < MOST_EXPLAINED ? find_tied(differ, pair) : NULL;
	const char *file = pair->ours ? "the baseline" : differ->ours.archive.name;

	finding.rule = pair->ours ? TFEV_STR("extra-tag") : TFEV_STR("missing-tag");
	if (!tied)
		return tfev_verdict_fail(differ->verdict, finding, err, "missing from %s", file);
	return tfev_verdict_fail(
		differ->verdict, finding, err,
		"missing from %s; it is tied to \"%.*s\", which both files have; --exclude leaves it out", file,
		TFEV_FMT(tied->name));
}

static enum tfev_status judge_pair(struct differ *differ, const struct pair *pair, struct tfev_error *err)
{
	struct tfev_finding finding = {.run = tfev_str(differ->ours.archive.name), .tag = pair->name};

	if (can_compare(pair))
		return judge_values(differ, pair, finding, err);
	if (!pair->ours || !pair->theirs)
		return judge_lone(differ, pair, finding, err);

	const struct tfev_member *unread =
		pair->ours->member->type.holds ? pair->ours->member : pair->theirs->member;

	finding.rule = unread->type.holds ? TFEV_STR("type") : TFEV_STR("shape");
	if (unread->type.holds)
		return tfev_verdict_fail(differ->verdict, finding, err,
		                         "cannot be compared, since in %s it holds %s; --exclude leaves it out",
		                         unread->archive->name, unread->type.holds);
	return tfev_verdict_fail(differ->verdict, finding, err, "the shape is %s, but %s in the baseline",
	                         tfev_show_shape(&pair->ours->view->shape).text,
	                         tfev_show_shape(&pair->theirs->view->shape).text);
}

static enum tfev_status merge_piece(void *context, const struct tfev_piece *piece, void *result,
                                    struct tfev_error *err)
{
	struct differ *differ = context;
	const struct outcome *part = result;

	if (piece->is_first)
		differ->total = (struct outcome){0};
	if (piece->subarray) {
		uint64_t beyond = differ->total.beyond + part->beyond;

		if (is_worse(&differ->total, part->beyond > 0, part->worst_gap))
			differ->total = *part;
		differ->total.beyond = beyond;
	}
	return piece->is_last ? judge_pair(differ, &differ->pairs.items[piece->item], err) : TFEV_OK;
}

static enum tfev_status list_side(struct side *side, const char *path, const struct tfev_query *query,
                                  struct tfev_env *env, struct tfev_error *err)
{
	TFEV_TRY(tfev_note_unread_files(path, &side->archive, "compared", env, err));
	TFEV_TRY(TFEV_RESERVE(side->subarrays, side->archive.members.count, err));
	for (size_t i = 0; i < side->archive.members.count; i++) {
		struct tfev_subarray subarray = tfev_subarray_of(&side->archive.members.items[i]);

		subarray.name = subarray.name.size ? tfev_key_name(subarray.name) : tfev_path_stem(tfev_str(path));
		if (subarray.member->role != TFEV_ROLE_SETTING &&
		    !tfev_glob_match_any(&query->excludes, subarray.name))
			TFEV_TRY(TFEV_APPEND(side->subarrays, subarray, err));
	}
	return TFEV_OK;
}

/* A glob may be written for a name with its wrapper, or without. */
static bool matches(const struct pair *pair, const struct tfev_words *globs)
{
	return tfev_glob_match_any(globs, pair->name) ||
	       (pair->ours && tfev_glob_match_any(globs, pair->ours->name)) ||
	       (pair->theirs && tfev_glob_match_any(globs, pair->theirs->name));
}

static enum tfev_status add_pair(struct differ *differ, struct pair pair, struct tfev_error *err)
{
	const struct tfev_diff_options *options = differ->options;
	const struct tfev_query *query = &options->query;

	/* A module equals its state_dict. */
	if ((!pair.ours || !pair.theirs) &&
	    (pair.ours ? pair.ours : pair.theirs)->member->role == TFEV_ROLE_ATTRIBUTE)
		return TFEV_OK;
	if ((query->tags.count && !matches(&pair, &query->tags)) || matches(&pair, &query->excludes) ||
	    (!pair.ours && options->allow_missing) || (!pair.theirs && options->allow_extra))
		return TFEV_OK;
	return TFEV_APPEND(differ->pairs, pair, err);
}

/* In the order of our file, and then what only the baseline has. */
static enum tfev_status list_pairs(struct differ *differ, struct tfev_error *err)
{
	const struct tfev_pairing *pairing = &differ->pairing;

	TFEV_TRY(TFEV_RESERVE(differ->pairs, differ->ours.subarrays.count, err));
	for (size_t i = 0; i < differ->ours.subarrays.count; i++) {
		struct pair pair = {.ours = &differ->ours.subarrays.items[i],
		                    .name = differ->ours.subarrays.items[i].name};

		TFEV_TRY(tfev_pairing_find(&pairing->own, pair.ours, &pairing->other, &pair.theirs, err));
		if (tfev_pairing_unwrap(&pairing->own, &pair.name))
			TFEV_TRY(add_pair(differ, pair, err));
	}
	for (size_t i = 0; i < differ->theirs.subarrays.count; i++) {
		struct pair pair = {.theirs = &differ->theirs.subarrays.items[i],
		                    .name = differ->theirs.subarrays.items[i].name};

		TFEV_TRY(tfev_pairing_find(&pairing->other, pair.theirs, &pairing->own, &pair.ours, err));
		if (!pair.ours && tfev_pairing_unwrap(&pairing->other, &pair.name))
			TFEV_TRY(add_pair(differ, pair, err));
	}
	return TFEV_OK;
}

static bool has_name_like(const void *context, struct tfev_str glob)
{
	const struct differ *differ = context;

	for (size_t i = 0; i < differ->pairs.count; i++)
		if (tfev_glob_match(glob, differ->pairs.items[i].name))
			return true;
	return false;
}

/* A mistyped --tag beside a right one must not go uncompared. */
static enum tfev_status require_tags(struct differ *differ, struct tfev_error *err)
{
	const struct tfev_words *globs = &differ->options->query.tags;

	for (size_t i = 0; i < globs->count; i++) {
		struct tfev_words glob = {.items = &globs->items[i], .count = 1};
		bool is_matched = false;

		for (size_t j = 0; j < differ->pairs.count && !is_matched; j++)
			is_matched = matches(&differ->pairs.items[j], &glob);
		if (!is_matched)
			TFEV_TRY(tfev_verdict_fail(differ->verdict, (struct tfev_finding){.rule = TFEV_STR("tags")}, err,
			                           "no array to compare matches \"%s\"", globs->items[i]));
	}
	return TFEV_OK;
}

static enum tfev_status diff(struct differ *differ, struct tfev_env *env, struct tfev_error *err)
{
	const struct tfev_diff_options *options = differ->options;
	const struct tfev_query *query = &options->query;

	if (options->x_tag || options->alignment || options->smoothing.given || options->skip_first ||
	    tfev_query_has_range(query) || query->runs.count || query->shard.count)
		return tfev_fail(err, TFEV_USAGE,
		                 "files of arrays have no runs or steps, so the options for those do not apply");
	TFEV_TRY(tfev_check_tolerances(options, err));

	/* Opening a file takes the most memory, so both are opened before anything is listed. */
	TFEV_TRY(tfev_array_file_open(&differ->ours.archive, query->logs.items[0], env, err));
	TFEV_TRY(tfev_array_file_open(&differ->theirs.archive, options->baseline, env, err));
	TFEV_TRY(list_side(&differ->ours, query->logs.items[0], query, env, err));
	TFEV_TRY(list_side(&differ->theirs, options->baseline, query, env, err));
	TFEV_TRY(
		tfev_pairing_start(&differ->pairing, &differ->ours.subarrays, &differ->theirs.subarrays, env, err));
	TFEV_TRY(list_pairs(differ, err));
	TFEV_TRY(require_tags(differ, err));
	tfev_warn_of_idle_tolerances(options, has_name_like, differ, env);

	struct tfev_piece_work work = {.context = differ,
	                               .item_count = differ->pairs.count,
	                               .item = describe,
	                               .work = compare_piece,
	                               .merge = merge_piece,
	                               .result_size = sizeof(struct outcome)};

	TFEV_TRY(tfev_pieces_run(&work, env, err));
	if (differ->compared || differ->verdict->failed)
		return TFEV_OK;
	return tfev_verdict_fail(differ->verdict, (struct tfev_finding){.rule = TFEV_STR("tags")}, err,
	                         "the files have no selected array in common, so nothing was compared");
}

static void close_side(struct side *side)
{
	tfev_archive_close(&side->archive);
	free(side->subarrays.items);
}

enum tfev_status tfev_diff_arrays(const struct tfev_diff_options *options, struct tfev_verdict *verdict,
                                  struct tfev_env *env, struct tfev_error *err)
{
	struct differ differ = {.options = options, .verdict = verdict};
	enum tfev_status status = diff(&differ, env, err);

	tfev_pairing_free(&differ.pairing);
	close_side(&differ.ours);
	close_side(&differ.theirs);
	free(differ.pairs.items);
	return status;
}
