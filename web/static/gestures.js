// What a tap, a slide or an arrow key means on a board. It is only geometry, and knows no page.

export const UNIT = 100; // the length of a line
const REACH = 0.6 * UNIT; // letting go further than this from any line draws nothing
const ON_DOT = 0.22 * UNIT;
const NEAR_DOT = 0.35 * UNIT; // enough where a dot is clearly meant
const ON_LINE = 0.12 * UNIT;
const SLIDE = 0.3 * UNIT; // a press that moves less is a tap

export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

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

export class Gestures {
  open = []; // the lines that may be drawn
  error = 0; // how far the pointer may land from its aim
  anchor = null; // the dot of a first tap
  pending = null; // a line that one more tap will draw
  #zigzag = 1;

  constructor({ dots, lines }) {
    this.dots = dots.map(dot => dot.map(value => value * UNIT));
    this.lines = lines;
    this.middles = lines.map(ends => this.centre(ends));
  }

  centre(corners) {
    return [0, 1].map(axis => corners.reduce((sum, dot) => sum + this.dots[dot][axis], 0) / corners.length);
  }

  // Whether the pointer is too coarse to tell the middle of a line from its dots.
  get cramped() {
    return 4 * this.error > UNIT;
  }

  dotAt(point) {
    const between = this.#lineNear(point, Math.max(ON_LINE, this.error)) === null;
    return this.#dotNear(point, between ? NEAR_DOT : ON_DOT);
  }

  // What letting go would mean: an open line, or a dot to start from, or neither. `sure` says to draw the line at once.
  meaning(start, end) {
    const { line = null, dot = null, sure = true } = apart(start, end) < SLIDE ? this.#tap(end) : this.#slide(start, end);
    return { line: this.open.includes(line) ? line : null, dot, sure };
  }

  // Ends a gesture, and returns the line to draw, or null.
  finish(start, end) {
    const { line, dot, sure } = this.meaning(start, end);
    this.anchor = dot === this.anchor ? null : dot;
    this.pending = sure ? null : line;
    return sure ? line : null;
  }

  forget() {
    this.anchor = this.pending = null;
  }

  #tap(point) {
    if (this.pending !== null && apart(point, this.middles[this.pending]) < this.error) return { line: this.pending };
    const dot = this.dotAt(point), line = this.#lineNear(point, REACH);
    if (dot === null) return { line, sure: !this.cramped || line === this.pending };
    // Someone who taps a drawn line, beside its dot, does not mean to begin or to end another.
    const onDrawn = !this.open.includes(line) && this.#lineNear(point, ON_LINE) !== null;
    if (onDrawn && apart(point, this.dots[dot]) > Math.max(ON_LINE, this.error)) return {};
    const [joining] = dot === this.anchor ? [] : this.#linesAt(this.anchor, dot);
    return this.open.includes(joining) ? { line: joining } : { dot };
  }

  #slide(start, end) {
    const [from, to] = [start, end].map(point => this.#dotNear(point, NEAR_DOT));
    if (from !== null && from === to) return this.#tap(this.dots[from]);
    if (from !== null && to !== null) return { line: this.#linesAt(from, to)[0] };
    const along = from === null ? null : this.#lineNear(end, 0.45 * UNIT, this.#linesAt(from));
    const onward = this.#lineNear(end, ON_LINE);
    // Past the next dot and well along another line, that line is being chosen.
    const chosen = along !== null && (onward === null || this.#lineNear(end, NEAR_DOT + ON_LINE / 2, [along]) !== null);
    if (chosen) return { line: along };
    return this.#dotNear(end, ON_DOT) === null ? { line: this.#lineNear(end, REACH) } : {};
  }

  #dotNear(point, reach) {
    return cheapest([...this.dots.keys()], dot => apart(point, this.dots[dot]), Math.max(reach, this.error));
  }

  #lineNear(point, reach, lines = [...this.lines.keys()]) {
    return cheapest(lines, line => fromSegment(point, ...this.lines[line].map(dot => this.dots[dot])), reach);
  }

  #linesAt(...dots) {
    return [...this.lines.keys()].filter(line => dots.every(dot => this.lines[line].includes(dot)));
  }

  nearestOpen(line) {
    return cheapest(this.open, other => apart(this.middles[other], this.middles[line ?? 0]));
  }

  // The open line that an arrow key leads to. Left and right go in reading order, and so reach them all.
  step(from, [right, down]) {
    const { middles } = this;
    if (!this.open.includes(from)) return this.nearestOpen(from);
    if (right) {
      const order = [...this.open].sort((a, b) => Math.round(middles[a][1] - middles[b][1]) || middles[a][0] - middles[b][0]);
      return order.at((order.indexOf(from) + right) % order.length);
    }
    this.#zigzag *= -1; // it breaks ties, so that steps keep a course
    return cheapest(this.open, line => {
      const aside = middles[line][0] - middles[from][0], ahead = down * (middles[line][1] - middles[from][1]);
      return ahead > 1 ? ahead + 0.9 * Math.abs(aside) + Number(aside * this.#zigzag > 0) : Infinity;
    }) ?? from;
  }
}
