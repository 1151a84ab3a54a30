// Draws the board and turns pointer and keys into a chosen line. It knows no rules.

const UNIT = 100; // the length of a line
const REACH = 0.6 * UNIT; // letting go further than this from any line draws nothing
const ON_DOT = 0.22 * UNIT;
const NEAR_DOT = 0.35 * UNIT; // enough where a dot is clearly meant
const ON_LINE = 0.12 * UNIT;
const SLIDE = 0.3 * UNIT; // a press that moves less is a tap
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function fromSegment(point, a, b) {
  const along = ((point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])) / apart(a, b) ** 2;
  const share = Math.min(1, Math.max(0, along));
  return apart(point, [0, 1].map(axis => a[axis] + share * (b[axis] - a[axis])));
}

// The item of least cost, or null if none costs less than `limit`.
function cheapest(items, cost, limit = Infinity) {
  const costs = items.map(cost), least = Math.min(...costs);
  return least < limit ? items[costs.indexOf(least)] : null;
}

export class Board {
  constructor(svg, { onDraw, onChoose = () => {} }) {
    Object.assign(this, { svg, onDraw, onChoose, chosen: null, live: false, open: [], zigzag: 1 });
    this.pressed = null; // where the pointer went down
    this.anchor = null; // the dot of a first tap
    this.sent = null; // a line that is drawn, but not yet shown so
    svg.classList.add("board");
    const primary = handle => event => event.isPrimary && this.geometry && handle(this.point(event), event);
    svg.onpointerdown = primary((point, event) => {
      if (event.button !== 0) return;
      this.pressed = point;
      svg.classList.remove("keyed");
      svg.setPointerCapture(event.pointerId);
      this.choose(this.meaning(point).line);
    });
    svg.onpointermove = primary(point => this.choose(this.meaning(point).line));
    svg.onpointerup = primary(point => {
      if (!this.pressed) return;
      const { line, dot } = this.meaning(point);
      this.setAnchor(this.live && dot !== this.anchor ? dot : null);
      this.release();
      this.draw(line);
    });
    svg.onpointercancel = svg.onpointerleave = () => this.release();
    svg.onkeydown = event => this.key(event);
  }

  add(parent, tag, attributes = {}) {
    const node = parent.appendChild(document.createElementNS(this.svg.namespaceURI, tag));
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    return node;
  }

  build(geometry) {
    const { svg } = this;
    const dots = geometry.dots.map(dot => dot.map(value => value * UNIT));
    const centre = corners => [0, 1].map(axis => corners.reduce((sum, dot) => sum + dots[dot][axis], 0) / corners.length);
    const [width, height] = [0, 1].map(axis => Math.max(...dots.map(dot => dot[axis])));
    const margin = geometry.labels ? 58 : 30;
    Object.assign(this, { geometry, dots, chosen: null, anchor: null });
    Object.assign(this, { middles: geometry.lines.map(centre), centres: geometry.cells.map(centre) });
    svg.replaceChildren();
    svg.setAttribute("viewBox", `${-margin} ${-margin} ${width + 2 * margin} ${height + margin + 30}`);
    this.cells = geometry.cells.map((corners, cell) => {
      const group = this.add(svg, "g");
      const [x, y] = this.centres[cell];
      this.add(group, "polygon", { points: corners.map(dot => dots[dot]) });
      this.add(group, "text", { x, y, "font-size": corners.length === 3 ? 28 : 42 });
      return group;
    });
    this.chains = this.add(svg, "g");
    this.lines = geometry.lines.map(([a, b], line) =>
      this.add(svg, "line", { x1: dots[a][0], y1: dots[a][1], x2: dots[b][0], y2: dots[b][1], "data-line": line }));
    this.circles = dots.map(([cx, cy]) => this.add(svg, "circle", { cx, cy, r: 8 }));
    this.labels = this.add(svg, "g", { class: "labels", "font-size": Math.min(30, 14 + width / 55) });
  }

  // `mine` is the seat that gets the first colour. `marked` is a line to try, and `played` one to regret.
  show(state, { chains = [], marked = null, played = null, labelled = false, mine = state.you } = {}) {
    const drawn = new Set([...this.geometry.drawnAtStart, ...state.moves]);
    this.open = [...this.lines.keys()].filter(line => !drawn.has(line));
    this.live = state.toPlay !== null && state.toPlay === state.you;
    this.sent = null;
    this.svg.classList.toggle("live", this.live);
    if (!this.live) this.setAnchor(null);
    this.lines.forEach((node, line) => {
      node.classList.toggle("drawn", drawn.has(line));
      node.classList.toggle("last", line === state.moves.at(-1) && played === null);
      node.classList.toggle("marked", line === marked);
      node.classList.toggle("played", line === played);
    });
    state.owners.forEach((owner, cell) => {
      this.cells[cell].setAttribute("class", owner < 0 ? "" : `seat${Number(owner !== mine)}`);
      this.cells[cell].lastChild.textContent = state.initials[owner] ?? "";
    });
    this.labels.replaceChildren();
    for (const [x, y, text] of labelled ? this.geometry.labels : []) {
      this.add(this.labels, "text", { x: x * UNIT, y: y * UNIT }).textContent = text;
    }
    this.chains.replaceChildren();
    for (const chain of chains) {
      const kind = chain.loop ? "loop" : chain.long ? "long" : "short";
      this.add(this.chains, "polyline", { points: this.path(chain), class: kind });
    }
    if (drawn.has(this.chosen)) this.choose(this.svg.classList.contains("keyed") ? this.step([0, 0]) : null);
  }

  // Through the middle of each line, and the centre of each cell between two of them.
  path({ lines, cells, loop }) {
    const { geometry } = this;
    const bounds = (line, cell) => geometry.lines[line].every(dot => geometry.cells[cell].includes(dot));
    const walk = loop ? [...lines, lines[0]] : lines;
    return walk.flatMap((line, k) => {
      const between = k ? cells.filter(cell => bounds(line, cell) && bounds(walk[k - 1], cell)) : [];
      return [...between.map(cell => this.centres[cell]), this.middles[line]];
    });
  }

  point(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y];
  }

  dotNear(point, reach) {
    return cheapest([...this.dots.keys()], dot => apart(point, this.dots[dot]), reach);
  }

  lineNear(point, reach, lines = [...this.lines.keys()]) {
    return cheapest(lines, line => fromSegment(point, ...this.geometry.lines[line].map(dot => this.dots[dot])), reach);
  }

  linesAt(...dots) {
    return [...this.lines.keys()].filter(line => dots.every(dot => this.geometry.lines[line].includes(dot)));
  }

  // What letting go at a point would mean: an open line to draw, or a dot to start from, or neither.
  meaning(point) {
    const start = this.pressed ?? point;
    const { line = null, dot = null } = apart(start, point) < SLIDE ? this.tap(point) : this.slide(start, point);
    return { line: this.open.includes(line) ? line : null, dot };
  }

  tap(point) {
    const near = this.dotNear(point, NEAR_DOT);
    const [joining] = near === null || near === this.anchor ? [] : this.linesAt(this.anchor, near);
    if (this.open.includes(joining)) return { line: joining };
    const dot = this.lineNear(point, ON_LINE) === null ? near : this.dotNear(point, ON_DOT);
    return dot === null ? { line: this.lineNear(point, REACH) } : { dot };
  }

  slide(start, point) {
    const [from, to] = [start, point].map(end => this.dotNear(end, NEAR_DOT));
    if (from !== null && from === to) return this.tap(this.dots[from]);
    if (from !== null && to !== null) return { line: this.linesAt(from, to)[0] };
    const along = from === null ? null : this.lineNear(point, 0.45 * UNIT, this.linesAt(from));
    const onward = this.lineNear(point, ON_LINE);
    // Past the next dot and well along another line, that line is being chosen.
    const chosen = along !== null && (onward === null || this.lineNear(point, NEAR_DOT + ON_LINE / 2, [along]) !== null);
    if (chosen) return { line: along };
    return this.dotNear(point, ON_DOT) === null ? { line: this.lineNear(point, REACH) } : {};
  }

  setAnchor(dot) {
    this.circles?.[this.anchor]?.classList.remove("anchor");
    this.circles?.[dot]?.classList.add("anchor");
    this.anchor = dot;
  }

  release() {
    this.pressed = null;
    this.choose(null);
  }

  // The next open line in a direction; with no direction, the nearest.
  step([ax, ay]) {
    const [x, y] = this.middles[this.chosen ?? 0];
    return cheapest(this.open, line => {
      const dx = this.middles[line][0] - x, dy = this.middles[line][1] - y;
      const along = dx * ax + dy * ay, aside = Math.abs(dx * ay - dy * ax);
      const drift = (dx * ay * ay + dy * ax * ax) * this.zigzag > 0 ? 0 : 1; // breaks ties, so that steps keep a course
      return ax || ay ? (along > 1 ? along + 0.9 * aside + drift : Infinity) : Math.hypot(dx, dy);
    });
  }

  key(event) {
    if (!this.geometry || event.altKey || event.metaKey) return;
    if (event.key in ARROWS) {
      this.svg.classList.add("keyed");
      this.choose(this.step(this.chosen === null ? [0, 0] : ARROWS[event.key]) ?? this.chosen);
      this.zigzag *= -1;
      this.onChoose(this.geometry.names[this.chosen]);
    } else if (event.key === "Enter" || event.key === " ") {
      if (!event.repeat) this.draw(this.chosen);
    } else return;
    event.preventDefault();
  }

  choose(line) {
    this.lines[this.chosen]?.classList.remove("chosen");
    this.lines[line]?.classList.add("chosen");
    this.chosen = line;
  }

  draw(line) {
    if (!this.live || line === null || line === this.sent) return;
    this.sent = line;
    this.onDraw(line);
  }
}
