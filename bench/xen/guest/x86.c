/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "x86.h"

#define REP_SIZED(instruction)                                           \
    __asm__ volatile("test %[back], %[back]; jz 1f; std\n"               \
                     "1: rep " instruction "; cld"                       \
                     : "+D"(di), "+S"(si), "+c"(count)                   \
                     : "d"(port), "a"(value), [back] "b"(shape.backward) \
                     : "memory", "cc")

#define DEFINE_REP(instruction)                                          \
    static void instruction(uint16_t port, void *to, const void *from,   \
                            uint32_t value, Shape shape)                 \
    {                                                                    \
        uintptr_t first = shape.backward ? shape.bytes - shape.size : 0; \
        uintptr_t di = (uintptr_t)to + first;                            \
        uintptr_t si = (uintptr_t)from + first;                          \
        uintptr_t count = shape.bytes / shape.size;                      \
                                                                         \
        if (shape.size == 1) {                                           \
            REP_SIZED(#instruction "b");                                 \
        } else if (shape.size == 2) {                                    \
            REP_SIZED(#instruction "w");                                 \
        } else {                                                         \
            REP_SIZED(#instruction "l");                                 \
        }                                                                \
    }

DEFINE_REP(ins)
DEFINE_REP(outs)
DEFINE_REP(movs)
DEFINE_REP(stos)

void rep_ins(uint16_t port, void *to, Shape shape)
{
    ins(port, to, 0, 0, shape);
}

void rep_outs(uint16_t port, const void *from, Shape shape)
{
    outs(port, 0, from, 0, shape);
}

void rep_movs(void *to, const void *from, Shape shape)
{
    movs(0, to, from, 0, shape);
}

void rep_stos(void *to, uint32_t value, Shape shape)
{
    stos(0, to, 0, value, shape);
}
