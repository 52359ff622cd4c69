/* Some plugins name tags inside their own data: an HParams experiment lists its metrics, each part of a mesh
 * names the mesh, and a Custom Scalars layout has patterns for the tags of its charts. This module makes the
 * first two follow a rename, and warns of the patterns that a rename leaves behind. */
#ifndef TFEV_REWRITE_REFERENCES_H
#define TFEV_REWRITE_REFERENCES_H

#include "base/map.h"
#include "rewrite/rename.h"

/* TensorBoard finds a layout only under this tag. */
#define TFEV_LAYOUT_TAG "custom_scalars__config__"

/* The name under which TensorBoard shows the mesh that a value is a part of. Empty for any other value. */
struct tfev_str tfev_mesh_name(const struct tfev_item *item);

/* Adds a value's serialized metadata to `out`, with the mesh's name or the experiment's metrics renamed and
 * put after `prefix`. If `flattens`, the sub-run that a metric names becomes a part of its tag. */
TFEV_MUST_USE enum tfev_status tfev_rename_in_metadata(struct tfev_renames *renames, struct tfev_str prefix,
                                                       bool flattens, struct tfev_str metadata,
                                                       struct tfev_buf *out, struct tfev_error *err);

/* A layout applies to all runs, so this lasts for a whole rewrite. Start it zeroed. */
struct tfev_layout_check {
	struct tfev_map patterns;   /* The regular expressions of the charts with several lines. */
	struct tfev_map exact_tags; /* The tags of the charts with a margin. */
	struct tfev_map renamed;    /* From the new tag of each renamed scalar to its old tag. */
};

TFEV_MUST_USE enum tfev_status tfev_layout_check_add_layout(struct tfev_layout_check *check,
                                                            const struct tfev_item *layout,
                                                            struct tfev_error *err);
TFEV_MUST_USE enum tfev_status tfev_layout_check_add_rename(struct tfev_layout_check *check,
                                                            struct tfev_str old_tag, struct tfev_str new_tag,
                                                            struct tfev_error *err);

/* Warns of each pattern that matched a scalar's old tag and does not match its new one. */
TFEV_MUST_USE enum tfev_status tfev_layout_check_remark(const struct tfev_layout_check *check,
                                                        struct tfev_env *env, struct tfev_error *err);

void tfev_layout_check_free(struct tfev_layout_check *check);

#endif
