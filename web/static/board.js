// Draws the board and turns pointer and keys into a chosen line. It knows no rules.

const UNIT = 100; // the length of a line
const REACH = 0.6 * UNIT; // letting go further than this from any open line draws nothing
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  constructor(svg, { onDraw, onChoose }) {
    Object.assign(this, { svg, onDraw, onChoose, chosen: null, live: false, open: [], zigzag: 1 });
    svg.onpointerdown = event => {
      this.pressed = event.button === 0;
      svg.classList.remove("keyed");
      svg.setPointerCapture(event.pointerId);
      this.choose(this.nearest(event));
    };
    svg.onpointermove = event => this.choose(this.nearest(event));
    svg.onpointerup = event => {
      if (this.pressed) this.draw(this.nearest(event));
      this.pressed = false;
      this.choose(null);
    };
    svg.onpointercancel = svg.onpointerleave = () => this.choose(null);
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
    const [width, height] = [0, 1].map(axis => Math.max(...dots.map(dot => dot[axis])) + 60);
    Object.assign(this, { geometry, chosen: null, middles: geometry.lines.map(centre), centres: geometry.cells.map(centre) });
    svg.replaceChildren();
    svg.setAttribute("viewBox", `-30 -30 ${width} ${height}`);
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
    for (const [cx, cy] of dots) this.add(svg, "circle", { cx, cy, r: 8 });
  }

  show(state, { chains, marked }) {
    const drawn = new Set([...this.geometry.drawnAtStart, ...state.moves]);
    this.open = [...this.lines.keys()].filter(line => !drawn.has(line));
    this.live = state.toPlay === state.you;
    this.svg.classList.toggle("live", this.live);
    this.lines.forEach((node, line) => {
      node.classList.toggle("drawn", drawn.has(line));
      node.classList.toggle("last", line === state.moves.at(-1));
      node.classList.toggle("marked", line === marked);
    });
    state.owners.forEach((owner, cell) => {
      this.cells[cell].setAttribute("class", owner < 0 ? "" : `seat${owner}`);
      this.cells[cell].lastChild.textContent = state.initials[owner] ?? "";
    });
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

  // The open line with the least cost, given the way to it from a point.
  cheapest([x, y], cost) {
    const costs = this.open.map(line => cost(this.middles[line][0] - x, this.middles[line][1] - y));
    const least = Math.min(...costs);
    return least < Infinity ? this.open[costs.indexOf(least)] : null;
  }

  nearest(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return this.cheapest([x, y], (dx, dy) => (Math.hypot(dx, dy) < REACH ? Math.hypot(dx, dy) : Infinity));
  }

  // The next open line in a direction; with no direction, the nearest.
  step([ax, ay]) {
    return this.cheapest(this.middles[this.chosen ?? 0], (dx, dy) => {
      const along = dx * ax + dy * ay, aside = Math.abs(dx * ay - dy * ax);
      const drift = (dx * ay * ay + dy * ax * ax) * this.zigzag > 0 ? 0 : 1; // breaks ties, so that steps keep a course
      return ax || ay ? (along > 1 ? along + 0.9 * aside + drift : Infinity) : Math.hypot(dx, dy);
    });
  }

  key(event) {
    if (event.key in ARROWS) {
      this.svg.classList.add("keyed");
      this.choose(this.step(this.chosen === null ? [0, 0] : ARROWS[event.key]) ?? this.chosen);
      this.zigzag *= -1;
      this.onChoose(this.geometry.names[this.chosen]);
    } else if (event.key === "Enter" || event.key === " ") {
      this.draw(this.chosen);
    } else return;
    event.preventDefault();
  }

  choose(line) {
    this.lines[this.chosen]?.classList.remove("chosen");
    this.lines[line]?.classList.add("chosen");
    this.chosen = line;
  }

  draw(line) {
    if (this.live && line !== null) this.onDraw(line);
  }
}
