/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef DMIO_API_H
#define DMIO_API_H

/* The shared library exports only what carries this mark. */
#define DMIO_API __attribute__((visibility("default")))

#define dmio_likely(condition) __builtin_expect(!!(condition), 1)
#define dmio_unlikely(condition) __builtin_expect(!!(condition), 0)

#endif
