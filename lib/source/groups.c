#include "source/groups.h"

struct row {
	int64_t step;
	size_t index;
};

struct grouper {
	const struct tfev_subject *subject;
	size_t row_count, row_size;
	struct row *rows;
	size_t *places; /* Of each row, once they are sorted. */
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

	enum tfev_status status = tfev_elements_open(&elements, grouper->subject, &grouper->subject->view, err);

	for (size_t i = 0; status == TFEV_OK && i < grouper->row_count; i++)
		status = tfev_elements_read(&elements, grouper->values + grouper->places[i] * grouper->row_size,
		                            grouper->row_size, err);
	tfev_elements_close(&elements);
	return status;
}

static enum tfev_status visit_groups(const struct grouper *grouper, tfev_snapshot_fn *each, void *context,
                                     struct tfev_error *err)
{
	const struct tfev_subject *whole = grouper->subject;
	struct tfev_shape shape = whole->view.shape;

	for (size_t first = 0, end = 0; first < grouper->row_count; first = end) {
		while (end < grouper->row_count && grouper->rows[end].step == grouper->rows[first].step)
			end++;
		shape.sizes[0] = end - first;

		struct tfev_member member = tfev_member_in_memory(whole->member->archive, whole->member->key, &shape,
		                                                  grouper->values + first * grouper->row_size);
		struct tfev_subject subject = tfev_subject_of(&member);
		struct tfev_snapshot group = {.archive.name = member.archive->name,
		                              .subjects = {&subject, 1, 1},
		                              .step = {true, grouper->rows[first].step}};

		subject.name = whole->name;
		subject.layout = whole->layout;
		subject.asked_layout = whole->asked_layout;
		subject.dtype = whole->dtype;
		TFEV_TRY(each(context, &group, err));
	}
	return TFEV_OK;
}

static enum tfev_status group_subject(const struct tfev_snapshot *snapshot,
                                      const struct tfev_subject *subject, tfev_snapshot_fn *each,
                                      void *context, struct tfev_error *err)
{
	const struct tfev_member *member = subject->member;
	struct grouper grouper = {.subject = subject,
	                          .row_count =
	                              member->steps ? (size_t)member->npy.shape.sizes[0] : snapshot->step_count};

	if (subject->view.shape.rank == 0 || subject->view.shape.sizes[0] != grouper.row_count)
		return tfev_member_locate(member,
		                          tfev_fail(err, TFEV_INVALID,
		                                    "the shape %s does not have a row for each of the %zu steps; "
		                                    "leave the array out with --exclude",
		                                    tfev_show_shape(&subject->view.shape).text, grouper.row_count),
		                          err);
	grouper.row_size = (size_t)tfev_view_count(&subject->view) / grouper.row_count;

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
	for (size_t i = 0; i < snapshot->subjects.count; i++)
		TFEV_TRY(group_subject(snapshot, &snapshot->subjects.items[i], each, context, err));
	return TFEV_OK;
}
