// What a tap, a slide or an arrow key means on a board. It is only geometry, and knows no page.

export const UNIT = 100; // the length of a line

// These are in pixels on the screen.
const FINGER = 60; // the shortest line that a finger may draw at once
const SKID = 14; // a touch that moves no further is a tap
const NEAR = 18; // to a line or a dot, to have hit it
const CLEAR = 20; // how much further every other line must be

export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// The item of least cost, or null if none has a finite cost.
function cheapest(items, cost) {
  const costs = items.map(cost), least = Math.min(...costs);
  return least < Infinity ? items[costs.indexOf(least)] : null;
}

export class Gestures {
  open = []; // the lines that may be drawn
  #zigzag = 1;

  constructor({ dots, lines }) {
    this.dots = dots.map(dot => dot.map(value => value * UNIT));
    this.lines = lines;
    this.middles = lines.map(ends => this.centre(ends));
  }

  centre(corners) {
    return [0, 1].map(axis => corners.reduce((sum, dot) => sum + this.dots[dot][axis], 0) / corners.length);
  }

  #distance(point, line) {
    const [a, b] = this.lines[line].map(dot => this.dots[dot]);
    const along = ((point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])) / UNIT ** 2;
    return apart(point, [0, 1].map(axis => a[axis] + Math.min(1, Math.max(0, along)) * (b[axis] - a[axis])));
  }

  // The open line between two dots, if a slide goes from one to the other.
  slide(start, end, near) {
    const [a, b] = [start, end].map(point => this.dots.findIndex(dot => apart(point, dot) < near));
    return this.open.find(line => a !== b && [a, b].every(dot => this.lines[line].includes(dot))) ?? null;
  }

  // A mouse shows what it points at, so it is never in doubt.
  pointedAt(start, end) {
    const line = cheapest([...this.lines.keys()], line => apart(end, this.middles[line]));
    const onIt = this.open.includes(line) && apart(end, this.middles[line]) < 0.4 * UNIT;
    return this.slide(start, end, 0.25 * UNIT) ?? (onIt ? line : null);
  }

  // Whether a finger here may be about to slide. `pixel` is the size of one, in the board's units.
  maySlide(point, pixel) {
    return UNIT / pixel >= FINGER && this.dots.some(dot => apart(point, dot) < NEAR * pixel);
  }

  // The open line that a touch selects, or null, and whether that is clear enough to draw it at once.
  touched(start, end, pixel) {
    if (apart(start, end) > SKID * pixel) {
      const line = this.maySlide(start, pixel) ? this.slide(start, end, NEAR * pixel) : null;
      return { line, clear: line !== null };
    }
    const line = cheapest(this.open, other => apart(start, this.middles[other]));
    if (line === null || apart(start, this.middles[line]) > 0.75 * UNIT) return { line: null, clear: false };
    const miss = this.#distance(start, line);
    const alone = this.lines.every((_, other) => other === line || this.#distance(start, other) > miss + CLEAR * pixel);
    return { line, clear: UNIT / pixel >= FINGER && miss < NEAR * pixel && alone };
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
