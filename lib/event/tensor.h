/* Turns the many ways in which a TensorProto can store its elements into one. Private to lib/event. */
#ifndef TFEV_EVENT_TENSOR_H
#define TFEV_EVENT_TENSOR_H

#include "event/value.h"
#include "proto/event.pb-c.h"

/* The element of a numeric tensor that has exactly one, or TFEV_NO_NUMBER. */
struct tfev_number tfev_tensor_single_number(const Tfev__Tensor *proto, struct tfev_str plugin);

/* Gives TFEV_INVALID if the elements do not fit the shape, or the shape is past a limit. */
TFEV_MUST_USE enum tfev_status tfev_tensor_convert(const Tfev__Tensor *proto, struct tfev_str plugin,
                                                   struct tfev_arena *arena, struct tfev_tensor *tensor,
                                                   struct tfev_error *err);

#endif
