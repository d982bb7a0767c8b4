/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "input.h"

#include <archive.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace-reader.h"

#define READ_SIZE (128 * 1024)

static const char *archive_failure(struct archive *archive)
{
    const char *text = archive_error_string(archive);

    return text ? text : "the compressed data ends early";
}

struct input *input_open(const char *path, GError **error)
{
    bool is_stdin = g_str_equal(path, "-");
    struct archive_entry *entry;
    struct input *input;
    struct stat file;
    int status;

    if (is_stdin ? fstat(STDIN_FILENO, &file)
                 : stat(path, &file) || access(path, R_OK)) {
        g_set_error_literal(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                            g_strerror(errno));
        return NULL;
    }
    input = g_new0(struct input, 1);
    input->next = input->end = input->window;
    input->file_size = S_ISREG(file.st_mode) ? file.st_size : 0;
    input->archive = archive_read_new();
    /* Not filter_all: some of its filters run other programs. */
    archive_read_support_filter_bzip2(input->archive);
    archive_read_support_filter_gzip(input->archive);
    archive_read_support_filter_xz(input->archive);
    archive_read_support_filter_zstd(input->archive);
    archive_read_support_format_empty(input->archive);
    archive_read_support_format_raw(input->archive);

    status = archive_read_open_filename(input->archive, is_stdin ? NULL : path,
                                        READ_SIZE);
    if (status == ARCHIVE_OK) {
        status = archive_read_next_header(input->archive, &entry);
    }
    if (status == ARCHIVE_OK) {
        return input;
    }
    g_set_error_literal(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                        status == ARCHIVE_EOF
                            ? "the file is empty"
                            : archive_failure(input->archive));
    input_close(input);
    return NULL;
}

void input_close(struct input *input)
{
    archive_read_free(input->archive);
    g_free(input->failure);
    g_free(input);
}

bool input_refill(struct input *input)
{
    size_t kept = input_available(input);
    la_ssize_t got;

    if (input->at_end || kept == INPUT_WINDOW) {
        return false;
    }
    memmove(input->window, input->next, kept);
    input->next = input->window;
    input->end = input->window + kept;

    /* Small steps, since a read that meets damage returns nothing at all. */
    got = archive_read_data(input->archive, input->end,
                            MIN(INPUT_WINDOW - kept, 64 * 1024));
    if (got < 0) {
        input->failure = g_strdup(archive_failure(input->archive));
    }
    if (got <= 0) {
        input->at_end = true;
        return false;
    }
    input->end += got;
    return true;
}

double input_fraction(const struct input *input)
{
    if (!input->file_size) {
        return -1;
    }
    return (double)archive_filter_bytes(input->archive, -1) / input->file_size;
}
