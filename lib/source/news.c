#include "source/news.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

/* SQLite changes its files in place, and within one tick of the clock neither size nor time shows that. But
 * it counts the commits in a header, which ends within so many bytes. */
#define HEAD_SIZE 48

/* All zero for a file that cannot be opened. */
struct stamp {
	uint64_t size, inode;
	double changed;
	char head[HEAD_SIZE];
};

struct known_file {
	bool was_read;
	struct stamp read, offered; /* Before the last reading that succeeded, and before this one. */
	bool is_offered;
};

static struct stamp take_stamp(const char *path, uint64_t size_limit)
{
	struct stamp stamp = {0};
	struct stat info;
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return stamp;
	if (fstat(fd, &info) == 0 && pread(fd, stamp.head, HEAD_SIZE, 0) >= 0) {
		stamp.size = TFEV_MIN((uint64_t)info.st_size, size_limit);
		stamp.inode = (uint64_t)info.st_ino;
		stamp.changed = tfev_time_changed(&info);
	}
	close(fd);
	return stamp;
}

static bool is_same_stamp(const struct stamp *a, const struct stamp *b)
{
	return a->size == b->size && a->inode == b->inode && a->changed == b->changed &&
	       memcmp(a->head, b->head, HEAD_SIZE) == 0;
}

enum tfev_status tfev_news_file_changed(struct tfev_news *news, const char *path, uint64_t size_limit,
                                        bool *changed, struct tfev_error *err)
{
	struct known_file *file = tfev_map_put(&news->files, tfev_str(path), sizeof *file);

	if (!file)
		return tfev_no_memory(err);

	struct stamp now = take_stamp(path, size_limit);

	*changed = !file->was_read || !is_same_stamp(&now, &file->read);
	if (!file->is_offered)
		file->offered = now;
	file->is_offered = true;
	return TFEV_OK;
}

struct tfev_news_series *tfev_news_series(struct tfev_news *news, struct tfev_str run, struct tfev_str tag)
{
	news->key.size = 0;
	tfev_buf_little_endian(&news->key, run.size, sizeof(uint64_t));
	tfev_buf_add(&news->key, run);
	tfev_buf_add(&news->key, tag);
	return news->key.failed
	           ? NULL
	           : tfev_map_put(&news->series, tfev_buf_str(&news->key), sizeof(struct tfev_news_series));
}

enum tfev_status tfev_news_offer(struct tfev_news_series *series, int64_t step, double value, bool *is_new,
                                 struct tfev_error *err)
{
	uint64_t point[] = {(uint64_t)step, tfev_double_bits(value)};
	uint32_t hash = (uint32_t)tfev_hash((struct tfev_str){(const char *)point, sizeof point}, 0);
	size_t index = series->offered++;

	*is_new = index >= series->known || series->hashes.items[index] != hash;
	if (!*is_new)
		return TFEV_OK;
	series->known = TFEV_MIN(series->known, index);
	series->hashes.count = index;
	return TFEV_APPEND(series->hashes, hash, err);
}

void tfev_news_end_reading(struct tfev_news *news, bool succeeded)
{
	for (size_t i = 0; i < news->files.count; i++) {
		struct known_file *file = news->files.items[i].value;

		if (succeeded && file->is_offered)
			*file = (struct known_file){.was_read = true, .read = file->offered};
		file->is_offered = false;
	}
	for (size_t i = 0; i < news->series.count; i++) {
		struct tfev_news_series *series = news->series.items[i].value;

		if (succeeded)
			series->known = TFEV_MAX(series->known, series->offered);
		series->offered = 0;
	}
	news->readings++;
}

void tfev_news_free(struct tfev_news *news)
{
	for (size_t i = 0; i < news->series.count; i++)
		free(((struct tfev_news_series *)news->series.items[i].value)->hashes.items);
	tfev_map_free(&news->files);
	tfev_map_free(&news->series);
	tfev_buf_free(&news->key);
}
