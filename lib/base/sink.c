#include "base/sink.h"

#include "base/file.h"

enum tfev_status tfev_sink_flush(struct tfev_sink *sink, struct tfev_error *err)
{
	if (sink->fd < 0)
		return tfev_buf_status(&sink->buf, err);
	if (sink->before_write && sink->buf.size)
		sink->before_write();
	sink->is_used |= sink->buf.size > 0;
	return tfev_write_buf(sink->fd, &sink->buf, sink->name, err);
}

enum tfev_status tfev_sink_write(struct tfev_sink *sink, struct tfev_str bytes, struct tfev_error *err)
{
	if (bytes.size < 64 * TFEV_KIB || sink->fd < 0) {
		tfev_buf_add(&sink->buf, bytes);
		return tfev_sink_drain(sink, err);
	}
	TFEV_TRY(tfev_sink_flush(sink, err));
	sink->is_used = true;
	return tfev_write_all(sink->fd, bytes, sink->name, err);
}
