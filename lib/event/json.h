/* Events as JSON objects, with nothing lost either way. The keys are the fields of proto/event.proto, and
 * "run". So that jq cannot spoil them:
 *
 *  - an integer beyond 2^53 is a string, and so are "NaN", "-NaN", "Infinity" and "-Infinity";
 *  - a NaN with unusual bits is "NaN:" and all its bits in hexadecimal, such as "NaN:7fffffff";
 *  - bytes are a string if they are plain text, and otherwise {"base64": "..."};
 *  - fields that the schema lacks are kept as their wire bytes under "unknown". */
#ifndef TFEV_EVENT_JSON_H
#define TFEV_EVENT_JSON_H

#include "format/json.h"

/* Adds an intact record that holds an Event, on one line and without a line end. */
TFEV_MUST_USE enum tfev_status tfev_event_to_json(struct tfev_buf *out, struct tfev_str run,
                                                  struct tfev_str record, struct tfev_error *err);

/* Adds the framed record for such an object. "run" is left to the caller. */
TFEV_MUST_USE enum tfev_status tfev_event_from_json(struct tfev_buf *out, const cJSON *object,
                                                    struct tfev_error *err);

/* Whether an object is an event, and not a row of metrics. */
bool tfev_json_is_event(const cJSON *object);

#endif
