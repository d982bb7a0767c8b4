/* SPDX-License-Identifier: GPL-2.0-or-later */
ENTRY(start)
SECTIONS
{
    /* hvmloader is at 1 MiB. */
    . = 4M;
    .text : { *(.multiboot) *(.text*) }
    .data : { *(.rodata*) *(.data*) }
    .bss : { *(.bss*) }
    /DISCARD/ : { *(.eh_frame) *(.note*) *(.comment) }
}
