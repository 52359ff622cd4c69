/* Base64 with padding, as in RFC 4648. */
#ifndef TFEV_BASE_BASE64_H
#define TFEV_BASE_BASE64_H

#include "base/buf.h"

void tfev_base64_encode(struct tfev_buf *out, struct tfev_str bytes);
TFEV_MUST_USE bool tfev_base64_decode(struct tfev_buf *out, struct tfev_str text);

#endif
