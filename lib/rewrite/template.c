#include "rewrite/template.h"

#include <inttypes.h>

#include "base/match.h"
#include "base/parse.h"

#define WIDEST 20

static enum tfev_status add_field(struct tfev_str field, const struct tfev_template_fields *fields,
                                  struct tfev_buf *out, struct tfev_error *err)
{
	static const char *const names[] = {"run", "tag", "kind", "step", "index", NULL};
	const struct tfev_str texts[] = {fields->run, fields->tag, tfev_str(fields->kind)};
	struct tfev_str name = field;
	struct tfev_str padding = TFEV_STR("0");
	int64_t width;
	int index;

	(void)tfev_str_split_last(field, ':', &name, &padding);
	padding.size -= tfev_str_ends(padding, "d");
	TFEV_TRY(tfev_choose(name, names, "field", &index, err));
	if (!tfev_parse_integer(padding, &width) || width < 0 || width > WIDEST || (width && index < 3))
		return tfev_fail(err, TFEV_USAGE, "in {%.*s}, only a number can have a width, of up to %d",
		                 TFEV_FMT(field), WIDEST);

	if (index < 3)
		tfev_buf_add(out, texts[index]);
	else
		tfev_buf_printf(out, "%0*" PRId64, (int)width, index == 3 ? fields->step : (int64_t)fields->index);
	return TFEV_OK;
}

static enum tfev_status add_component(struct tfev_str rest, const struct tfev_template_fields *fields,
                                      struct tfev_buf *out, struct tfev_error *err)
{
	struct tfev_str part;

	if (tfev_str_starts(rest, "."))
		return tfev_fail(err, TFEV_USAGE, "no part of the path may start with a dot");
	while (tfev_str_split(&rest, '{', &part)) {
		tfev_buf_add(out, part);
		if (!rest.data)
			break;
		if (!tfev_str_split(&rest, '}', &part) || !rest.data)
			return tfev_fail(err, TFEV_USAGE, "a { is not closed");
		TFEV_TRY(add_field(part, fields, out, err));
	}
	return TFEV_OK;
}

static enum tfev_status fill(struct tfev_str rest, const struct tfev_template_fields *fields,
                             struct tfev_buf *path, struct tfev_error *err)
{
	struct tfev_str component;

	if (tfev_str_starts(rest, "/") || tfev_str_ends(rest, "/") || rest.size == 0)
		return tfev_fail(err, TFEV_USAGE, "it must be a relative path to a file");
	while (tfev_str_split(&rest, '/', &component)) {
		size_t start = path->size;

		TFEV_TRY(add_component(component, fields, path, err));

		/* An empty {run} may have uncovered a dot. */
		if (path->size > start && path->data[start] == '.')
			path->data[start] = '_';
		if (path->size > start || !rest.data)
			tfev_buf_text(path, rest.data ? "/" : path->size > start ? "" : "_");
	}
	return tfev_buf_status(path, err);
}

enum tfev_status tfev_template_fill(const char *template, const struct tfev_template_fields *fields,
                                    struct tfev_buf *path, struct tfev_error *err)
{
	path->size = 0;

	enum tfev_status status = fill(tfev_str(template), fields, path, err);

	return tfev_locate(err, status, "--name-template");
}
