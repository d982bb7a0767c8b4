/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Port and string instructions. */
#ifndef X86_H
#define X86_H

#include <stdbool.h>
#include <stdint.h>

#define DEFINE_PORT_ACCESS(suffix, type)                                     \
    static inline type in##suffix(uint16_t port)                             \
    {                                                                        \
        type value;                                                          \
        __asm__ volatile("in %1, %0" : "=a"(value) : "d"(port) : "memory");  \
        return value;                                                        \
    }                                                                        \
    static inline void out##suffix(uint16_t port, type value)                \
    {                                                                        \
        __asm__ volatile("out %0, %1" : : "a"(value), "d"(port) : "memory"); \
    }

DEFINE_PORT_ACCESS(b, uint8_t)
DEFINE_PORT_ACCESS(w, uint16_t)
DEFINE_PORT_ACCESS(l, uint32_t)

/* What one rep instruction moves. */
typedef struct Shape {
    uint32_t bytes;
    uint32_t size;
    bool backward;
} Shape;

static inline Shape forward(uint32_t bytes, uint32_t size)
{
    return (Shape){ .bytes = bytes, .size = size };
}

/* Whatever the direction, a pointer names the lowest byte. */
void rep_ins(uint16_t port, void *to, Shape shape);
void rep_outs(uint16_t port, const void *from, Shape shape);
void rep_movs(void *to, const void *from, Shape shape);
void rep_stos(void *to, uint32_t value, Shape shape);

#endif
