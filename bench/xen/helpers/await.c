/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * await FILE PID SECONDS TEXT...: waits until FILE holds one of the texts.
 * Fails if process PID ends or the time is up. A loop of grep and sleep would
 * take a good part of the emulated processor away from the guest.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    POLLS_PER_SECOND = 20
};

static char text[1 << 20];

int main(int argc, char **argv)
{
    size_t length = 0;

    if (argc < 5) {
        errx(2, "usage: await FILE PID SECONDS TEXT...");
    }
    int fd = open(argv[1], O_RDONLY);
    if (fd < 0) {
        err(1, "%s", argv[1]);
    }
    pid_t writer = (pid_t)strtol(argv[2], NULL, 10);
    long polls = strtol(argv[3], NULL, 10) * POLLS_PER_SECOND;

    while (polls-- > 0) {
        bool alive = kill(writer, 0) == 0;
        ssize_t added = read(fd, text + length, sizeof(text) - length);

        if (added < 0) {
            err(1, "%s", argv[1]);
        }
        length += added;
        for (int i = 4; added && i < argc; i++) {
            if (memmem(text, length, argv[i], strlen(argv[i]))) {
                return 0;
            }
        }
        if (length == sizeof(text)) {
            errx(1, "%s is longer than 1 MiB", argv[1]);
        }
        if (!alive) {
            errx(1, "the writer of %s ended before '%s'", argv[1], argv[4]);
        }
        usleep(1000000 / POLLS_PER_SECOND);
    }
    errx(1, "no '%s' in %s after %s s", argv[4], argv[1], argv[3]);
}
