/* The elements of a tensor of complex numbers. No array of tfev holds those, so they come as bytes. */
#ifndef TFEV_EVENT_COMPLEX_H
#define TFEV_EVENT_COMPLEX_H

#include "base/buf.h"
#include "event/value.h"

/* The bytes of a real or an imaginary part: 4 or 8, or 0 if the tensor is not complex. */
size_t tfev_complex_part_size(const struct tfev_tensor *tensor);

/* Fills `parts` with each element's real and imaginary part, little-endian. `tensor` is the item's. Returns
 * false if the tensor is not complex, or if what it stores does not fit its shape. */
bool tfev_complex_read(const struct tfev_item *item, const struct tfev_tensor *tensor,
                       struct tfev_buf *parts);

#endif
