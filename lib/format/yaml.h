/* Reads a YAML document of settings, as Hydra and Lightning write them, by turning it into JSON. It needs
 * libyaml, which is optional.
 *
 * Aliases and merge keys are expanded, and of two equal keys the later counts. A key is its text as written.
 * format/yaml_values.h says what scalars and Python's tags become. Nothing is ever run or included. */
#ifndef TFEV_FORMAT_YAML_H
#define TFEV_FORMAT_YAML_H

#include "base/buf.h"

/* Adds JSON that format/json.h reads: null for an empty document. `yaml` is UTF-8, and `name` is what
 * messages call it. */
TFEV_MUST_USE enum tfev_status tfev_yaml_to_json(struct tfev_str yaml, const char *name,
                                                 struct tfev_buf *json, struct tfev_error *err);

#endif
