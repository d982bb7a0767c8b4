// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the report.  Names come from a guest: they go into textContent and onto
// the canvas, never into markup.
'use strict';

const LOOP_LANES = 12, PORT_LANES = 8, TABLE_ROWS = 30;
const LANE_HEIGHT = 18, AXIS_HEIGHT = 22, NARROWEST_NS = 100;
const COLOURS = {
  'transfer': '#2b6cd4', 'fill': '#15a0b5', 'polling': '#e08a00',
  'writes': '#8a63d2', 'cycle': '#2f9e57', 'PCI scan': '#d6455d',
  'invalidation storm': '#b5489f', 'silence': '#9aa4b2', 'other': '#66758a',
};

const element = id => document.getElementById(id);
const data = id => JSON.parse(element(id).textContent);
const profile = data('profile');
const trace = profile.trace;
const timed = trace.time_ns !== null;
const loops = profile.loops.filter(loop => loop.kind !== 'none');
const manyVcpus = new Set(profile.loops.map(l => `${l.domain} ${l.vcpu}`)).size > 1;

// Numbers and names

const count = n => n.toLocaleString('en-US');
const moment = (ns, digits = 3) => `${(ns / 1e9).toFixed(digits)} s`;
const weight = cost => timed ? cost.time_ns : cost.requests;
const share = cost => `${(100 * weight(cost) / (weight(trace) || 1)).toFixed(1)}%`;
const optional = (format, value) => value === null ? null : format(value);
const portName = port => `${port.access} ${port.name}`;
const loopName = loop =>
  manyVcpus ? `d${loop.domain}v${loop.vcpu} ${loop.title}` : loop.title;

function duration(ns) {
  const [unit, size] = [['s', 1e9], ['ms', 1e6], ['\u00b5s', 1e3]]
    .find(([, size]) => ns >= size) ?? ['ns', 1];
  return `${Number((ns / size).toPrecision(3))} ${unit}`;
}

function append(parent, tag, text = '', className = '') {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { textContent: text, className }));
}

// The timeline

const canvas = element('canvas');
const lanes = [];
let view = { from: trace.start_ns, to: trace.end_ns };

// The dearest items get a lane each, and the rest share one.
function addLanes(heading, items, limit, timeline, describe) {
  const places = new Map();
  const rest = { name: `${count(items.length - limit)} more`, spans: [] };

  if (items.length) {
    lanes.push({ name: heading, isHeading: true, spans: [] });
  }
  items.forEach((item, rank) => {
    const look = describe(item);
    const lane = rank < limit ? { name: look.name, share: share(item), spans: [] } : rest;
    if (rank <= limit) {
      lanes.push(lane);
    }
    places.set(item.id, { lane, look });
  });
  for (const [id, start, length, busy, number] of timeline.spans) {
    const { lane, look } = places.get(id);
    lane.spans.push({ start, end: start + length, busy, number, look });
  }
}

const labelWidth = () => Math.min(370, canvas.clientWidth * 0.4);
const plotWidth = () => canvas.clientWidth - labelWidth();
const xOf = ns => labelWidth() + (ns - view.from) / (view.to - view.from) * plotWidth();
const timeAt = x => view.from + (x - labelWidth()) / plotWidth() * (view.to - view.from);
const style = name => getComputedStyle(document.body).getPropertyValue(name);

function drawAxis(pen, height) {
  const rough = (view.to - view.from) / plotWidth() * 110;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map(n => n * power).find(n => n >= rough);
  const digits = Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(step) + 1e-9)));

  for (let i = Math.ceil(view.from / step), n = 0; i * step <= view.to && n < 100; i++, n++) {
    const x = Math.round(xOf(i * step));
    pen.fillStyle = style('--rule');
    pen.fillRect(x, 4, 1, height);
    pen.fillStyle = style('--faint');
    pen.fillText(moment(i * step, digits), x + 4, AXIS_HEIGHT / 2);
  }
  element('range').textContent =
    `${moment(view.from, Math.max(digits, 3))} to ${moment(view.to, Math.max(digits, 3))}`;
}

function drawLabel(pen, lane, y) {
  let name = lane.name;
  while (name.length > 1 && pen.measureText(name).width > labelWidth() - 56) {
    name = `${name.slice(0, -2)}\u2026`;
  }
  pen.fillStyle = style(lane.isHeading ? '--faint' : '--ink');
  pen.fillText(name, 0, y);
  pen.textAlign = 'right';
  pen.fillText(lane.share ?? '', labelWidth() - 8, y);
  pen.textAlign = 'left';
}

// A bar is paler where its lane was busy for only a part of the time.
function drawSpans(pen, lane, y) {
  const left = labelWidth(), scale = plotWidth() / (view.to - view.from);

  for (const span of lane.spans) {
    if (span.end >= view.from && span.start <= view.to) {
      const x = left + (Math.max(span.start, view.from) - view.from) * scale;
      const width = left + (Math.min(span.end, view.to) - view.from) * scale - x;
      pen.fillStyle = span.look.colour;
      pen.globalAlpha = Math.min(1, 0.3 + span.busy / (span.end - span.start || 1));
      pen.fillRect(x, y + 2, Math.max(width > 6 ? width - 1 : width, 1), LANE_HEIGHT - 4);
    }
  }
  pen.globalAlpha = 1;
}

function draw() {
  const height = AXIS_HEIGHT + lanes.length * LANE_HEIGHT;
  const pen = canvas.getContext('2d');

  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = 'middle';
  pen.font = '12px system-ui, sans-serif';
  drawAxis(pen, height);
  lanes.forEach((lane, i) => {
    const y = AXIS_HEIGHT + i * LANE_HEIGHT;
    pen.font = `${lane.isHeading ? 'bold ' : ''}12px system-ui, sans-serif`;
    drawLabel(pen, lane, y + LANE_HEIGHT / 2);
    drawSpans(pen, lane, y);
  });
}

function show(from, to) {
  const whole = Math.max(trace.end_ns - trace.start_ns, NARROWEST_NS);
  const width = Math.min(Math.max(to - from, NARROWEST_NS), whole);

  from = Math.min(Math.max(from, trace.start_ns), trace.start_ns + whole - width);
  view = { from, to: from + width };
  draw();
}

function zoom(factor, centre = (view.from + view.to) / 2) {
  show(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);
}

const pan = ns => show(view.from + ns, view.to + ns);
const fit = (start, end) => show(start - (end - start) / 10, end + (end - start) / 10);
const showAll = () => show(trace.start_ns, trace.end_ns);

function spanAt({ offsetX: x, offsetY: y }) {
  const spans = lanes[Math.floor((y - AXIS_HEIGHT) / LANE_HEIGHT)]?.spans ?? [];
  const within = slack => {
    const early = timeAt(x - slack), late = timeAt(x + slack);
    return spans.find(span => span.start <= late && span.end >= early);
  };
  return x < labelWidth() ? undefined : within(0) ?? within(2);
}

function showTip(event) {
  const tip = element('tip'), span = spanAt(event);

  tip.hidden = !span;
  if (span) {
    tip.textContent = `${span.look.name}\n${duration(span.busy)} at ${moment(span.start, 6)}` +
      (span.look.unit ? `, ${count(span.number)} ${span.look.unit}` : '');
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  }
}

function listen() {
  const keys = {
    '+': () => zoom(0.5), '=': () => zoom(0.5), '-': () => zoom(2), '0': showAll,
    'ArrowLeft': () => pan((view.from - view.to) / 5),
    'ArrowRight': () => pan((view.to - view.from) / 5),
  };
  let grabbed = null;

  element('zoom-in').onclick = keys['+'];
  element('zoom-out').onclick = keys['-'];
  element('reset').onclick = showAll;
  canvas.onkeydown = event => event.ctrlKey || keys[event.key]?.();
  canvas.onwheel = event => {
    if (event.offsetX >= labelWidth()) {
      event.preventDefault();
      zoom(1.25 ** Math.sign(event.deltaY), timeAt(event.offsetX));
    }
  };
  canvas.onpointerdown = event => { grabbed = timeAt(event.offsetX); };
  canvas.onpointermove = event => {
    if (grabbed !== null && event.buttons) {
      pan(grabbed - timeAt(event.offsetX));
    }
    showTip(event);
  };
  canvas.onpointerup = canvas.onpointerleave = () => {
    grabbed = null;
    element('tip').hidden = true;
  };
  canvas.ondblclick = event => {
    const span = spanAt(event);
    if (span) {
      fit(span.start, span.end);
    }
  };
  addEventListener('resize', draw);
  matchMedia('(prefers-color-scheme: dark)').onchange = draw;
}

function buildTimeline() {
  const loopSpans = data('loop-spans'), portSpans = data('port-spans');
  const resolution = Math.max(loopSpans.resolution_ns, portSpans.resolution_ns);

  addLanes('Loops', loops, LOOP_LANES, loopSpans, loop => ({
    name: loopName(loop), colour: COLOURS[loop.kind],
    unit: loop.kind === 'silence' ? '' : 'iteration(s)',
  }));
  addLanes('Requests by port', profile.ports, PORT_LANES, portSpans, port => ({
    name: portName(port), colour: COLOURS.other, unit: 'request(s)',
  }));
  if (resolution) {
    element('resolution').textContent = `Bars within ${duration(resolution)} ` +
      'are joined; --from and --to show a part of the trace in full.';
  }
  listen();
  showAll();
}

// The tables

// A column is [heading, cell]; one whose cells are all null is left out, and a
// heading that starts with '<' holds text.
function buildTable(id, items, allColumns, activate) {
  const columns = allColumns.filter(([, cell]) => items.some(item => cell(item) !== null));
  const align = heading => heading.startsWith('<') ? 'text' : '';
  const table = append(element(id), 'table');
  const head = table.createTHead().insertRow(), body = table.createTBody();
  const addRow = item => {
    const row = body.insertRow();
    columns.forEach(([heading, cell]) => append(row, 'td', cell(item) ?? '', align(heading)));
    if (activate) {
      row.tabIndex = 0;
      row.onclick = () => activate(item);
      row.onkeydown = event => event.key !== 'Enter' || activate(item);
    }
  };

  element(id).hidden = !items.length;
  columns.forEach(([heading]) => append(head, 'th', heading.replace('<', ''), align(heading)));
  items.slice(0, TABLE_ROWS).forEach(addRow);
  if (items.length > TABLE_ROWS) {
    append(element(id), 'button', `Show all ${count(items.length)}`).onclick = event => {
      items.slice(TABLE_ROWS).forEach(addRow);
      event.target.remove();
    };
  }
}

function showLongestRun(loop) {
  fit(loop.longest_runs[0].start_ns, loop.longest_runs[0].end_ns);
  element('timeline').scrollIntoView({ block: 'nearest' });
}

function buildTables() {
  const time = (heading, member) => [heading, item => optional(duration, item[member])];
  const number = (heading, member) => [heading, item => count(item[member])];
  const costs = [time('Time', 'time_ns'), ['Share', share], time('In QEMU', 'service_ns')];

  buildTable('loops', loops, [
    ...costs,
    ['Between', loop => optional(ns => duration(loop.time_ns - ns), loop.service_ns)],
    ['Saving', loop => loop.saving_ns ? duration(loop.saving_ns) : null],
    ['Start', loop => optional(moment, loop.start_ns)],
    number('Runs', 'runs'), number('Iterations', 'iterations'), number('Bytes', 'bytes'),
    ['<Loop', loopName],
    ['<Remedy', loop => profile.remedies.find(r => r.id === loop.remedy)?.name ?? null],
    ['<Steps', loop => loop.body ?? null],
  ], timed && showLongestRun);
  buildTable('remedies', profile.remedies, [
    time('Saves up to', 'saving_ns'), number('Requests', 'requests'),
    ['<Remedy', remedy => `${remedy.name}: ${remedy.how}`],
  ]);
  buildTable('ports', profile.ports, [
    number('Requests', 'requests'), ...costs, time('p50', 'p50_ns'), time('p99', 'p99_ns'),
    number('Bytes', 'bytes'), ['<Port', portName], ['<Device', port => port.device],
  ]);
}

document.title = element('title').textContent = trace.path;
element('summary').textContent = count(trace.requests) +
  (trace.requests < trace.unfiltered_requests ? ` of ${count(trace.unfiltered_requests)}` : '') +
  ' requests' +
  (timed ? ` in ${duration(trace.time_ns)}` : '; no timestamps, so no timeline') +
  (trace.service_ns === null ? '' : `, ${duration(trace.service_ns)} of it inside QEMU`) +
  ` (${trace.backend} trace)`;
trace.warnings.forEach(warning => append(element('warnings'), 'p', `Warning: ${warning}`));
element('timeline').hidden = !timed;
buildTables();
if (timed) {
  buildTimeline();
}
