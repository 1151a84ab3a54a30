// Draws the board, and listens to the pointer and the keys. It knows no rules.

import { apart, Gestures, UNIT } from "./gestures.js";

const FINGER_ERROR = 5; // pixels, as a standard deviation
const SWIPE = 6; // errors: a finger that goes so much further than a line is long means to scroll
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  constructor(svg, { onDraw, onChoose = () => {} }) {
    Object.assign(this, { svg, onDraw, onChoose, chosen: null, live: false });
    this.pressed = null; // where the pointer went down
    this.swiped = null; // how far down the screen it last was, once it is scrolling
    this.sent = null; // a line that is drawn, but not yet shown so
    svg.classList.add("board");
    const primary = handle => event => event.isPrimary && this.geometry && handle.call(this, this.point(event), event);
    svg.onpointerdown = event => (event.isPrimary ? primary(this.press)(event) : this.release()); // two fingers zoom
    svg.onpointermove = primary(this.move);
    svg.onpointerup = primary(this.letGo);
    svg.onpointercancel = svg.onpointerleave = () => this.release();
    svg.onkeydown = event => this.key(event);
    // The browser scrolls for any finger that moves up or down, unless it starts on a dot.
    const onDot = () => this.live && this.pressed && this.gestures.onDot(this.pressed);
    svg.addEventListener("touchstart", event => onDot() && event.preventDefault(), { passive: false });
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
    this.circles = dots.map(([cx, cy]) => this.add(svg, "circle", { cx, cy, r: 8 }));
    this.labels = this.add(svg, "g", { class: "labels", "font-size": Math.min(30, 14 + width / 55) });
    this.prompt = this.add(svg, "text", { class: "prompt", "font-size": 62 });
  }

  // `mine` is the seat that gets the first colour. `marked` is a line to try, and `played` one to regret.
  show(state, { chains = [], takeable = [], marked = null, played = null, labelled = false, mine = state.you } = {}) {
    const drawn = new Set(state.drawn?.flatMap((is, line) => (is ? line : [])) ?? [...this.geometry.drawnAtStart, ...state.moves]);
    const open = [...this.lines.keys()].filter(line => !drawn.has(line));
    this.live = state.toPlay !== null && state.toPlay === state.you;
    if (!this.live || String(open) !== String(this.gestures.open)) this.gestures.forget();
    this.gestures.open = open;
    this.sent = null;
    this.svg.classList.toggle("live", this.live);
    this.showBegun();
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
    if (drawn.has(this.chosen)) this.choose(this.svg.classList.contains("keyed") ? this.gestures.nearestOpen(this.chosen) : null);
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

  press(point, event) {
    if (event.button !== 0) return;
    this.pressed = point;
    this.svg.classList.remove("keyed");
    this.svg.setPointerCapture(event.pointerId);
    this.move(point, event);
  }

  move(point, { pointerType, clientY }) {
    const start = this.pressed ?? point;
    const error = pointerType === "mouse" ? 0 : FINGER_ERROR / this.svg.getScreenCTM().a / visualViewport.scale;
    this.gestures.error = error;
    if (this.swiped !== null) scrollBy(0, this.swiped - clientY);
    if (this.swiped !== null || (error && apart(start, point) > UNIT + SWIPE * error)) this.swiped = clientY;
    this.choose(this.swiped === null ? this.gestures.meaning(start, point).line : null);
  }

  letGo(point, event) {
    this.move(point, event);
    const line = this.pressed && this.live && this.swiped === null ? this.gestures.finish(this.pressed, point) : null;
    this.release();
    this.showBegun();
    this.draw(line);
  }

  release() {
    this.pressed = this.swiped = null;
    this.choose(null);
  }

  // Shows the dot or the line of a first tap.
  showBegun() {
    const { anchor, pending, middles, dots } = this.gestures;
    this.circles.forEach((node, dot) => node.classList.toggle("anchor", dot === anchor));
    this.lines.forEach((node, line) => node.classList.toggle("pending", line === pending));
    this.prompt.textContent = pending === null ? "" : "Tap again";
    if (pending === null) return;
    const [x, y] = middles[pending], width = Math.max(...dots.map(dot => dot[0]));
    this.prompt.setAttribute("x", Math.max(1.3 * UNIT, Math.min(x, width - 1.3 * UNIT)));
    this.prompt.setAttribute("y", y + (y < 1.5 * UNIT ? 1.2 : -1.2) * UNIT);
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
  }

  draw(line) {
    if (!this.live || line === null || line === this.sent) return;
    this.sent = line;
    this.onDraw(line);
  }
}
