<?xml version="1.0" encoding="UTF-8"?>
<!-- SPDX-License-Identifier: GPL-2.0-or-later -->
<gresources>
  <gresource prefix="/dmio">
    <file>page.html</file>
    <file>page.js</file>
  </gresource>
</gresources>
