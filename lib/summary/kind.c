#include "summary/kind.h"

#include "base/match.h"

const char *const tfev_kind_names[] = {"scalar",   "histogram", "image", "audio", "text", "hparams",
                                       "pr_curve", "tensor",    "graph", "other", NULL};

/* In the order of the kinds. */
static const char *const plugin_names[] = {"scalars", "histograms", "images",    "audio",
                                           "text",    "hparams",    "pr_curves", NULL};

static enum tfev_kind kind_by_plugin(const struct tfev_item *item, enum tfev_kind first)
{
	enum tfev_kind kind = item->plugin.size ? TFEV_TENSOR : first;

	for (int i = 0; plugin_names[i]; i++)
		if (tfev_str_is(item->plugin, plugin_names[i]))
			kind = (enum tfev_kind)i;

	if (kind == TFEV_SCALAR && item->number.type == TFEV_NO_NUMBER)
		return TFEV_TENSOR;
	return item->form == TFEV_FORM_BARE && kind != TFEV_HPARAMS ? TFEV_TENSOR : kind;
}

enum tfev_kind tfev_kind_by_form(const struct tfev_item *item, enum tfev_kind first)
{
	switch (item->form) {
	case TFEV_FORM_SIMPLE:
		return TFEV_SCALAR;
	case TFEV_FORM_HISTOGRAM:
		return TFEV_HISTOGRAM;
	case TFEV_FORM_IMAGE:
		return TFEV_IMAGE;
	case TFEV_FORM_AUDIO:
		return TFEV_AUDIO;
	case TFEV_FORM_TENSOR:
	case TFEV_FORM_BARE:
		return kind_by_plugin(item, first);
	case TFEV_FORM_GRAPH:
	case TFEV_FORM_META_GRAPH:
		return TFEV_GRAPH;
	default:
		return TFEV_OTHER;
	}
}

bool tfev_is_misshapen_scalar(const struct tfev_item *item, enum tfev_kind first)
{
	return item->form == TFEV_FORM_TENSOR && item->number.type == TFEV_NO_NUMBER &&
	       (item->plugin.size ? tfev_str_is(item->plugin, plugin_names[TFEV_SCALAR]) : first == TFEV_SCALAR);
}

enum tfev_status tfev_kinds_parse(const char *list, unsigned *kinds, struct tfev_error *err)
{
	struct tfev_str rest = tfev_str(list);

	for (struct tfev_str name; tfev_str_split(&rest, ',', &name);) {
		name = tfev_str_trim(name);

		/* TensorBoard's tabs go by the plural. */
		int kind = tfev_str_index(name, plugin_names);

		if (tfev_str_is(name, "all")) {
			*kinds |= TFEV_ALL_KINDS;
			continue;
		}
		if (kind < 0)
			TFEV_TRY(tfev_choose(name, tfev_kind_names, "kind", &kind, err));
		*kinds |= TFEV_KIND(kind);
	}
	return TFEV_OK;
}
