# SPDX-License-Identifier: GPL-2.0-or-later
# Sets up, then calls Meson or a script in tools/. See docs/development.md.

QEMU ?= 10.0
TRACE ?= log

.PHONY: qemu qemu-stock xen

qemu:
	@tools/build-qemu $(QEMU) $(TRACE)

qemu-stock:
	@tools/build-qemu --stock $(QEMU) $(TRACE)

xen:
	@tools/build-xen
