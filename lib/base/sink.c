#include "base/sink.h"

#include <fcntl.h>

#include "base/file.h"

enum tfev_status tfev_sink_flush(struct tfev_sink *sink, struct tfev_error *err)
{
	struct tfev_str pending = tfev_buf_str(&sink->buf);

	TFEV_TRY(tfev_buf_status(&sink->buf, err));
	if (sink->before_write && pending.size)
		sink->before_write();
	sink->buf.size = 0;
	return tfev_write_all(sink->fd, pending, sink->name, err);
}

enum tfev_status tfev_sink_write(struct tfev_sink *sink, struct tfev_str bytes, struct tfev_error *err)
{
	if (bytes.size < 64 * TFEV_KIB) {
		tfev_buf_add(&sink->buf, bytes);
		return tfev_sink_drain(sink, err);
	}
	TFEV_TRY(tfev_sink_flush(sink, err));
	return tfev_write_all(sink->fd, bytes, sink->name, err);
}

enum tfev_status tfev_sink_create(struct tfev_sink *sink, const char *path, struct tfev_error *err)
{
	*sink = (struct tfev_sink){.name = path, .fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
	return sink->fd >= 0 ? TFEV_OK : tfev_fail_errno(err, "%s: cannot create", path);
}

enum tfev_status tfev_sink_finish(struct tfev_sink *sink, enum tfev_status status, bool sync,
                                  struct tfev_error *err)
{
	if (status == TFEV_OK)
		status = tfev_sink_flush(sink, err);
	tfev_buf_free(&sink->buf);
	return tfev_finish_file(sink->fd, status, sync, sink->name, err);
}
