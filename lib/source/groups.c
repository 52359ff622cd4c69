#include "source/groups.h"

struct row {
	int64_t step;
	size_t index;
};

struct grouper {
	const struct tfev_subarray *subarray;
	size_t row_count, row_size;
	struct row *rows;
	size_t *places; /* Where each row comes once the rows are sorted. */
	double *values;
};

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;

	return a->step != b->step ? TFEV_ORDER(a->step, b->step) : TFEV_ORDER(a->index, b->index);
}

static enum tfev_status read_sorted(struct grouper *grouper, const int64_t *steps, struct tfev_error *err)
{
	struct tfev_elements elements;

	grouper->rows = tfev_calloc(grouper->row_count, sizeof *grouper->rows);
	grouper->places = tfev_calloc(grouper->row_count, sizeof *grouper->places);
	grouper->values = tfev_calloc(grouper->row_count * grouper->row_size, sizeof *grouper->values);
	if (!grouper->rows || !grouper->places || !grouper->values)
		return tfev_no_memory(err);

	for (size_t i = 0; i < grouper->row_count; i++)
		grouper->rows[i] = (struct row){steps[i], i};
	tfev_sort(grouper->rows, grouper->row_count, sizeof *grouper->rows, compare_rows);
	for (size_t i = 0; i < grouper->row_count; i++)
		grouper->places[grouper->rows[i].index] = i;

	enum tfev_status status = tfev_elements_open(&elements, grouper->subarray, grouper->subarray->view, err);

	for (size_t i = 0; status == TFEV_OK && i < grouper->row_count; i++)
		status = tfev_elements_read(&elements, grouper->values + grouper->places[i] * grouper->row_size,
		                            grouper->row_size, err);
	tfev_elements_close(&elements);
	return status;
}

static enum tfev_status visit_groups(const struct grouper *grouper, tfev_snapshot_fn *each, void *context,
                                     struct tfev_error *err)
{
	const struct tfev_subarray *whole = grouper->subarray;
	struct tfev_shape shape = whole->view->shape;

	for (size_t first = 0, end = 0; first < grouper->row_count; first = end) {
		while (end < grouper->row_count && grouper->rows[end].step == grouper->rows[first].step)
			end++;
		shape.sizes[0] = end - first;

		struct tfev_view view = tfev_view_of(&shape, false);
		struct tfev_member member = tfev_member_in_memory(whole->member->archive, whole->member->key, &view,
		                                                  grouper->values + first * grouper->row_size);
		struct tfev_subarray subarray = tfev_subarray_of(&member);
		struct tfev_snapshot group = {.archive.name = member.archive->name,
		                              .subarrays = {&subarray, 1, 1},
		                              .step = {true, grouper->rows[first].step},
		                              .is_group = true};

		subarray.name = whole->name;
		subarray.layout = whole->layout;
		subarray.asked_layout = whole->asked_layout;
		subarray.dtype = whole->dtype;
		TFEV_TRY(each(context, &group, err));
	}
	return TFEV_OK;
}

static enum tfev_status group_subarray(const struct tfev_snapshot *snapshot,
                                       const struct tfev_subarray *subarray, tfev_snapshot_fn *each,
                                       void *context, struct tfev_error *err)
{
	const struct tfev_member *member = subarray->member;
	struct grouper grouper = {.subarray = subarray,
	                          .row_count = member->steps ? (size_t)member->view->shape.sizes[0]
	                                                     : snapshot->step_count};

	if (subarray->view->shape.rank == 0 || subarray->view->shape.sizes[0] != grouper.row_count)
		return tfev_suggest_option(
			err,
			tfev_member_fail(member, err, "the shape %s does not have a row for each of the %zu steps",
		                     tfev_show_shape(&subarray->view->shape).text, grouper.row_count),
			"leave the array out with --exclude");
	grouper.row_size = (size_t)tfev_view_count(subarray->view) / grouper.row_count;

	enum tfev_status status = read_sorted(&grouper, member->steps ? member->steps : snapshot->steps, err);

	if (status == TFEV_OK)
		status = visit_groups(&grouper, each, context, err);
	free(grouper.rows);
	free(grouper.places);
	free(grouper.values);
	return status;
}

enum tfev_status tfev_groups_each(const struct tfev_snapshot *snapshot, tfev_snapshot_fn *each, void *context,
                                  struct tfev_error *err)
{
	for (size_t i = 0; i < snapshot->subarrays.count; i++)
		TFEV_TRY(group_subarray(snapshot, &snapshot->subarrays.items[i], each, context, err));
	return TFEV_OK;
}
