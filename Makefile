# SPDX-License-Identifier: GPL-2.0-or-later
# Sets up, then calls Meson or a script in tools/. See docs/development.md.

QEMU ?= 10.0
TRACE ?= log

.PHONY: all demo test test-all lint qemu qemu-stock xen clean

all:
	@tools/build-dmio

demo:
	@tools/demo $(QEMU)

test:
	@tools/run-tests $(STAGES)

test-all:
	@tools/run-tests --all

lint:
	@tools/lint --qemu $(QEMU) $(CHECKS)

qemu:
	@tools/build-qemu $(QEMU) $(TRACE)

qemu-stock:
	@tools/build-qemu --stock $(QEMU) $(TRACE)

xen:
	@tools/build-xen

clean:
	rm -rf build
