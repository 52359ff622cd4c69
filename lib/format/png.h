/* Encodes pictures with libpng. */
#ifndef TFEV_FORMAT_PNG_H
#define TFEV_FORMAT_PNG_H

#include "array/paint.h"

#define TFEV_PNG_AUTOMATIC (-1)

/* Replaces the content of `out`. The level is zlib's, from 0 to 9; or automatic, which is quick for
 * photographs and thorough for flat pictures. */
TFEV_MUST_USE enum tfev_status tfev_png_encode(const struct tfev_canvas *canvas, int level,
                                               struct tfev_buf *out, struct tfev_error *err);

#endif
