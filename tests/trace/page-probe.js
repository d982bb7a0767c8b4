// SPDX-License-Identifier: GPL-2.0-or-later
// Works the page's controls, and leaves what it saw in #probe, as base64 JSON.
'use strict';
{
  const seen = { images: document.images.length, text: document.body.innerText };

  // scanPixels is the width of the red in the lane of PCI scans.
  const look = () => {
    const y = AXIS_HEIGHT + LANE_HEIGHT * (lanes.findIndex(l => /PCI scan/.test(l.name)) + 0.5);
    const row = canvas.getContext('2d').getImageData(0, y, canvas.width, 1).data;
    return {
      range: element('range').textContent,
      from: view.from,
      width: view.to - view.from,
      scanPixels: row.filter((red, i) => i % 4 === 0 && red > 2 * row[i + 1]).length,
    };
  };
  const send = (Type, name, x, more) => {
    const box = canvas.getBoundingClientRect();
    const clientY = box.top + AXIS_HEIGHT + 1.5 * LANE_HEIGHT;
    canvas.dispatchEvent(new Type(name, { clientX: box.left + x, clientY, ...more }));
  };

  if (timed) {
    const x = Math.round(labelWidth() + plotWidth() / 2), under = timeAt(x);

    seen.start = look();
    send(PointerEvent, 'pointermove', x);
    seen.tip = element('tip').textContent;
    element('zoom-in').click();
    seen.button = look();
    element('reset').click();
    seen.reset = look();
    send(WheelEvent, 'wheel', x, { deltaY: -100 });
    seen.wheel = { ...look(), drift: Math.abs(xOf(under) - x) };
    send(PointerEvent, 'pointerdown', x);
    send(PointerEvent, 'pointermove', x - 30, { buttons: 1 });
    seen.drag = look();
    [...element('loops').querySelectorAll('tr')].find(row => /PCI scan/.test(row.innerText))?.click();
    seen.row = look();
  }
  append(document.body, 'pre', btoa(JSON.stringify(seen))).id = 'probe';
}
