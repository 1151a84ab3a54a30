// Draws the board, and listens to the pointer and the keys. It knows no rules.

import { Gestures, UNIT } from "./gestures.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A touch that is not clear only selects a line. The button after the board draws it.
export class Board {
  constructor(svg, { onDraw, onChoose = () => {} }) {
    Object.assign(this, { svg, onDraw, onChoose, chosen: null, live: false });
    this.pressed = null; // where the one pointer went down
    this.sent = null; // a line that is drawn, but not yet shown so
    this.button = Object.assign(document.createElement("button"), { className: "draw", textContent: "Draw", disabled: true });
    this.button.onclick = () => this.draw(this.chosen);
    svg.after(this.button);
    svg.classList.add("board");
    svg.onpointerdown = event => this.press(event);
    svg.onpointermove = event => event.pointerType === "mouse" && this.geometry && this.hover(event);
    svg.onpointerup = event => this.letGo(event);
    svg.onpointercancel = () => (this.pressed = null); // the browser pans or zooms
    svg.onpointerleave = event => event.pointerType === "mouse" && this.choose(null);
    svg.onkeydown = event => this.key(event);
    // Only one finger that began on a dot of a large board is kept from the browser.
    const sliding = () => this.live && this.pressed && this.gestures.maySlide(this.pressed, this.pixel);
    svg.addEventListener("touchmove", event => event.cancelable && sliding() && event.preventDefault(), { passive: false });
  }

  // The size of a pixel on the screen, in the board's units.
  get pixel() {
    return 1 / this.svg.getScreenCTM().a / visualViewport.scale;
  }

  add(parent, tag, attributes = {}) {
    const node = parent.appendChild(document.createElementNS(this.svg.namespaceURI, tag));
    for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
    return node;
  }

  build(geometry) {
    const { svg } = this;
    const gestures = new Gestures(geometry), { dots } = gestures;
    const [width, height] = [0, 1].map(axis => Math.max(...dots.map(dot => dot[axis])));
    const margin = geometry.labels ? 58 : 30;
    Object.assign(this, { geometry, gestures, chosen: null, centres: geometry.cells.map(corners => gestures.centre(corners)) });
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
    for (const [cx, cy] of dots) this.add(svg, "circle", { cx, cy, r: 8 });
    this.labels = this.add(svg, "g", { class: "labels", "font-size": Math.min(30, 14 + width / 55) });
  }

  // `mine` is the seat that gets the first colour. `marked` is a line to try, and `played` one to regret.
  show(state, { chains = [], takeable = [], marked = null, played = null, labelled = false, mine = state.you } = {}) {
    const drawn = new Set(state.drawn?.flatMap((is, line) => (is ? line : [])) ?? [...this.geometry.drawnAtStart, ...state.moves]);
    const open = [...this.lines.keys()].filter(line => !drawn.has(line));
    this.live = state.toPlay !== null && state.toPlay === state.you;
    this.gestures.open = open;
    this.sent = null;
    this.svg.classList.toggle("live", this.live);
    this.lines.forEach((node, line) => {
      node.classList.toggle("drawn", drawn.has(line));
      node.classList.toggle("last", line === state.moves.at(-1) && played === null);
      node.classList.toggle("marked", line === marked);
      node.classList.toggle("played", line === played);
    });
    state.owners.forEach((owner, cell) => {
      this.cells[cell].setAttribute("class", takeable.includes(cell) ? "takeable" : owner < 0 ? "" : `seat${Number(owner !== mine)}`);
      this.cells[cell].lastChild.textContent = state.initials[owner] ?? "";
    });
    this.labels.replaceChildren();
    for (const [x, y, text] of labelled ? this.geometry.labels : []) {
      this.add(this.labels, "text", { x: x * UNIT, y: y * UNIT }).textContent = text;
    }
    this.chains.replaceChildren();
    for (const chain of chains) {
      const kind = chain.opened ? "offered" : chain.loop ? "loop" : chain.long ? "long" : "short";
      this.add(this.chains, "polyline", { points: this.path(chain), class: kind });
    }
    const next = this.svg.classList.contains("keyed") ? this.gestures.nearestOpen(this.chosen) : null;
    this.choose(drawn.has(this.chosen) ? next : this.chosen);
  }

  // Through the middle of each line, and the centre of each cell between two of them.
  path({ lines, cells, loop }) {
    const { geometry } = this;
    const bounds = (line, cell) => geometry.lines[line].every(dot => geometry.cells[cell].includes(dot));
    const walk = loop ? [...lines, lines[0]] : lines;
    return walk.flatMap((line, k) => {
      const between = k ? cells.filter(cell => bounds(line, cell) && bounds(walk[k - 1], cell)) : [];
      return [...between.map(cell => this.centres[cell]), this.gestures.middles[line]];
    });
  }

  point(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y];
  }

  press(event) {
    this.pressed = this.geometry && event.isPrimary && event.button === 0 ? this.point(event) : null;
    this.svg.classList.remove("keyed");
    this.button.classList.toggle("touched", event.pointerType !== "mouse");
  }

  hover(event) {
    const point = this.point(event);
    this.choose(this.gestures.pointedAt((event.buttons && this.pressed) || point, point));
  }

  letGo(event) {
    const start = this.pressed, end = this.point(event);
    this.pressed = null;
    if (!start || !this.live) return;
    if (event.pointerType === "mouse") return this.draw(this.gestures.pointedAt(start, end));
    const { line, clear } = this.gestures.touched(start, end, this.pixel);
    if (line === null) return;
    this.choose(line);
    this.onChoose(this.geometry.names[line]);
    if (clear) this.draw(line);
  }

  key(event) {
    if (!this.geometry || event.altKey || event.metaKey) return;
    if (event.key in ARROWS) {
      this.svg.classList.add("keyed");
      this.choose(this.gestures.step(this.chosen, ARROWS[event.key]));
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
    this.button.disabled = !this.live || line === null;
  }

  draw(line) {
    if (!this.live || line === null || line === this.sent) return;
    this.sent = line;
    this.onDraw(line);
  }
}
