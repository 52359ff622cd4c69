#include "view/saved_verdict.h"

#include <unistd.h>

#include "base/file.h"
#include "base/match.h"
#include "view/save.h"

#define MOST_FORMATS 32

static bool is_html(const struct tfev_saved_file *file)
{
	return file->format == TFEV_FORMAT_UNSET;
}

static enum tfev_status parse_request(const char *request, const char *const *formats,
                                      struct tfev_saved_file *file, struct tfev_error *err)
{
	const char *names[MOST_FORMATS] = {"html"};
	const char *equals = strchr(request, '=');
	int index;

	if (!equals || !equals[1])
		return tfev_fail(err, TFEV_USAGE, "\"%s\" is not FORMAT=FILE, as junit=gate.xml is", request);
	for (size_t i = 0; formats[i] && i + 2 < MOST_FORMATS; i++)
		names[i + 1] = formats[i];
	TFEV_TRY(tfev_choose(tfev_str_between(request, equals), names, "format", &index, err));

	*file = (struct tfev_saved_file){.format = index ? tfev_format_named(names[index]) : TFEV_FORMAT_UNSET,
	                                 .path = equals + 1};
	if (tfev_is_dash(file->path))
		return tfev_fail(err, TFEV_USAGE, "name a file; --format chooses what goes to stdout");
	return is_html(file) ? tfev_check_page_path(file->path, err) : tfev_check_document_path(file->path, err);
}

/* A device such as /dev/null may serve several times. */
static bool is_same_file(const char *path, const char *other)
{
	struct stat a;
	struct stat b;

	if (stat(path, &a) != 0)
		return strcmp(path, other) == 0;
	return S_ISREG(a.st_mode) && stat(other, &b) == 0 && tfev_is_same_file(&a, &b);
}

static bool is_among(const char *path, const struct tfev_words *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		if (is_same_file(path, paths->items[i]))
			return true;
	return false;
}

static enum tfev_status add_file(struct tfev_saved_verdict *saved, const char *request,
                                 const char *const *formats, const struct tfev_words *rule_files,
                                 struct tfev_error *err)
{
	struct tfev_saved_file file;

	TFEV_TRY(parse_request(request, formats, &file, err));
	if (is_among(file.path, &saved->query->logs) || is_among(file.path, rule_files) ||
	    (saved->baseline && is_same_file(file.path, saved->baseline)))
		return tfev_fail(err, TFEV_USAGE, "%s: the command reads this file", file.path);
	for (size_t i = 0; i < saved->files.count; i++)
		if (is_same_file(file.path, saved->files.items[i].path))
			return tfev_fail(err, TFEV_USAGE, "%s: the file is named twice", file.path);
	return TFEV_APPEND(saved->files, file, err);
}

enum tfev_status tfev_saved_verdict_start(struct tfev_saved_verdict *saved, const struct tfev_words *requests,
                                          const char *const *formats, const struct tfev_words *rule_files,
                                          struct tfev_error *err)
{
	tfev_finding_list_start(&saved->findings, TFEV_REPORT_FINDINGS);
	saved->page = (struct tfev_report_page){
		.query = saved->query, .chart = &saved->chart, .findings = &saved->findings, .logs = &saved->logs};

	for (size_t i = 0; i < requests->count; i++) {
		enum tfev_status status = add_file(saved, requests->items[i], formats, rule_files, err);

		if (status != TFEV_OK)
			return tfev_locate(err, status, "--save");
		saved->shown->copies = &saved->findings;
		if (is_html(&TFEV_LAST(saved->files)))
			saved->query->kept_open = &saved->logs;
		else
			saved->findings.most = UINT64_MAX;
	}
	return TFEV_OK;
}

static enum tfev_status render(const struct tfev_saved_verdict *saved, const struct tfev_saved_file *file,
                               struct tfev_sink *document, struct tfev_error *err)
{
	struct tfev_sheet_options options = saved->shown->sheet.options;
	struct tfev_findings findings;

	if (is_html(file))
		return tfev_report_page_render(&saved->page, &document->buf, err);
	options.format = file->format;
	tfev_findings_start(&findings, saved->shown->judge, document, options);
	return tfev_findings_finish(&findings, tfev_finding_list_replay(&saved->findings, &findings.verdict, err),
	                            err);
}

static enum tfev_status write_file(const struct tfev_saved_verdict *saved, const struct tfev_saved_file *file,
                                   struct tfev_error *err)
{
	struct tfev_sink document = {.fd = -1, .name = file->path};
	enum tfev_status status = render(saved, file, &document, err);

	if (status == TFEV_OK)
		status = tfev_save_document(file->path, &document.buf, NULL, err);
	tfev_buf_free(&document.buf);
	return status;
}

/* What has gone down a pipe cannot be taken back. */
static bool can_be_rewritten(const struct tfev_saved_file *file)
{
	struct stat info;

	return stat(file->path, &info) != 0 || S_ISREG(info.st_mode) || S_ISDIR(info.st_mode);
}

static enum tfev_status write_files(struct tfev_saved_verdict *saved, bool rewritable, struct tfev_error *err)
{
	for (size_t i = 0; i < saved->files.count; i++) {
		struct tfev_saved_file *file = &saved->files.items[i];

		if (file->is_written || can_be_rewritten(file) != rewritable)
			continue;
		TFEV_TRY(write_file(saved, file, err));
		file->is_written = true;
	}
	return TFEV_OK;
}

enum tfev_status tfev_saved_verdict_write(struct tfev_saved_verdict *saved, const struct tfev_env *env,
                                          struct tfev_error *err)
{
	/* The remarks about the log have been made while it was judged. */
	struct tfev_env silent = {.threads = env->threads, .progress = env->progress};

	if (saved->logs.log.runs.count)
		TFEV_TRY(tfev_report_page_gather(&saved->page, &silent, err));
	TFEV_TRY(write_files(saved, true, err));
	return write_files(saved, false, err);
}

void tfev_saved_verdict_write_error(struct tfev_saved_verdict *saved, const struct tfev_error *error)
{
	struct tfev_error ignored;
	struct tfev_finding failure = {.rule = TFEV_STR("error")};

	saved->findings.most = UINT64_MAX;

	bool is_listed =
		tfev_verdict_fail(&saved->findings.verdict, failure, &ignored, "%s", error->message) == TFEV_OK;

	for (size_t i = 0; i < saved->files.count; i++) {
		const struct tfev_saved_file *file = &saved->files.items[i];

		if (file->is_written && !can_be_rewritten(file))
			continue;
		if ((!is_listed || write_file(saved, file, &ignored) != TFEV_OK) && file->is_written)
			(void)unlink(file->path);
	}
}

void tfev_saved_verdict_free(struct tfev_saved_verdict *saved)
{
	tfev_report_page_free(&saved->page);
	tfev_open_logs_free(&saved->logs);
	tfev_finding_list_free(&saved->findings);
	free(saved->files.items);
}
