/* SPDX-License-Identifier: GPL-2.0-or-later */
#define MULTIBOOT_MAGIC 0x1badb002
#define MULTIBOOT_COMMAND_LINE 16

        .section .multiboot, "a"
        .long MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC

        .text
        .globl start
start:  mov $stack_top, %esp
        cld
        pushl MULTIBOOT_COMMAND_LINE(%ebx)
        call run_steps

        .bss
        .balign 16
        .skip 8192
stack_top:

        .section .note.GNU-stack, "", @progbits
