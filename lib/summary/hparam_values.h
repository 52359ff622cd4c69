/* Makes hparams of words and of JSON. The maps are from names to struct tfev_hparam. */
#ifndef TFEV_SUMMARY_HPARAM_VALUES_H
#define TFEV_SUMMARY_HPARAM_VALUES_H

#include "event/hparams.h"
#include "format/json.h"

/* A bool, a number or text, which is borrowed. Text stays text unless a double holds it whole: a commit such
 * as 0123456 or a 20-digit seed is no number. */
struct tfev_hparam tfev_hparam_of_word(struct tfev_str word);

/* Copies the hparam into the map, in the place of any with that name. Gives TFEV_INVALID unless it is UTF-8.
 */
TFEV_MUST_USE enum tfev_status tfev_hparams_put(struct tfev_map *hparams, struct tfev_str name,
                                                struct tfev_hparam hparam, struct tfev_error *err);

/* Puts each member of a JSON object, with the prefix before its name. Nested keys are joined with "/". */
TFEV_MUST_USE enum tfev_status tfev_hparams_add_json(struct tfev_map *hparams, struct tfev_str prefix,
                                                     const cJSON *object, struct tfev_error *err);

#endif
