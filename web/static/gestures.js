// What a tap, a slide or an arrow key means on a board. It is only geometry, and knows no page.
//
// Every meaning that a gesture could have gets a cost: the square of how far the pointer must have missed, if that was
// meant. A line is drawn only if all other meanings cost far more. Otherwise it is shown, and waits for another tap.

export const UNIT = 100; // the length of a line

// These are in units of `error`, or of its square.
const SURE = 15; // a lead in cost that makes every other meaning some 2,000 times less likely
const SEEN = 6; // what it adds to a line's lead that it was shown, and then picked again
const STRAY = 28; // the cost of meaning nothing on the board, as a scroll does
const SKID = 3; // how far a tap may skid, or a slide overshoot, for nothing
const CLEAR = 7; // a tap on a line is aimed at least this far from its dots, or else at its middle

export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// The square of the distance from the stretch between `from` and `to`, which count from `a` towards `b`.
function offStretch(point, a, b, from, to) {
  const along = ((point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])) / UNIT;
  const share = Math.min(to, Math.max(from, along)) / UNIT;
  return apart(point, [0, 1].map(axis => a[axis] + share * (b[axis] - a[axis]))) ** 2;
}

// The item of least cost, or null if none has a finite cost.
function cheapest(items, cost) {
  const costs = items.map(cost), least = Math.min(...costs);
  return least < Infinity ? items[costs.indexOf(least)] : null;
}

export class Gestures {
  open = []; // the lines that may be drawn
  error = 0; // the standard deviation of a finger from its aim, on each axis. A mouse has 0.
  anchor = null; // the dot of a first tap
  pending = null; // a line that is shown, and waits for another tap
  #lead = 0; // of that line over all other meanings, in the gestures that picked it
  #zigzag = 1;

  constructor({ dots, lines }) {
    this.dots = dots.map(dot => dot.map(value => value * UNIT));
    this.lines = lines;
    this.middles = lines.map(ends => this.centre(ends));
  }

  centre(corners) {
    return [0, 1].map(axis => corners.reduce((sum, dot) => sum + this.dots[dot][axis], 0) / corners.length);
  }

  // A mouse shows what it points at, so it is never in doubt, and its tolerances go by the size of a line.
  get #scale() {
    return this.error || UNIT / 12;
  }

  // Whether a slide may begin here.
  onDot(point) {
    return this.dots.some(dot => apart(point, dot) ** 2 < (STRAY - SURE) * this.#scale ** 2);
  }

  // The likeliest meaning: an open line, a dot to start from, or neither. `lead` is how much more the next costs.
  meaning(start, end) {
    // A mouse that is pressed away from any dot chooses by where it is let go.
    const from = this.error || this.onDot(start) ? start : end;
    const near = [...this.lines.keys()].filter(line => apart(from, this.middles[line]) < UNIT / 2 + Math.sqrt(STRAY) * this.#scale);
    const all = [...this.#taps(near, from, end), ...this.#slides(near, from, end), { cost: STRAY * this.#scale ** 2 }];
    const meanings = all.map(({ line, dot = null, cost }) => ({ line: this.open.includes(line) ? line : null, dot, cost }));
    const best = cheapest(meanings, ({ cost }) => cost);
    const others = meanings.filter(({ line }) => line !== best.line).map(({ cost }) => cost);
    return { ...best, lead: (Math.min(...others) - best.cost) / this.#scale ** 2 };
  }

  // Ends a gesture, and returns the line to draw, or null.
  finish(start, end) {
    const { line, dot, lead } = this.meaning(start, end);
    this.#lead = lead + (line === this.pending ? this.#lead + SEEN : 0);
    if (line !== null && (!this.error || this.#lead > SURE)) {
      this.forget();
      return line;
    }
    this.pending = line;
    if (line === null) this.anchor = dot === this.anchor ? null : dot;
    else if (!this.lines[line].includes(this.anchor)) this.anchor = null;
    return null;
  }

  forget() {
    this.anchor = this.pending = null;
  }

  // On a line, or on a dot: that ends a line from the anchor, or else begins one. Either end of a skid may be its aim.
  #taps(near, start, end) {
    const skid = (2 * Math.max(0, apart(start, end) - SKID * this.#scale)) ** 2;
    const cost = missed => skid + Math.min(missed(start), missed(end));
    const clear = Math.min(UNIT / 2, CLEAR * this.#scale);
    const joining = dot => near.find(line => dot !== this.anchor && [dot, this.anchor].every(end => this.lines[line].includes(end)));
    return near.flatMap(line => [
      { line, cost: cost(point => offStretch(point, ...this.#ends(line), clear, UNIT - clear)) },
      ...this.lines[line].map(dot => ({ line: joining(dot), dot, cost: cost(point => apart(point, this.dots[dot]) ** 2) })),
    ]);
  }

  // From either dot of a line to the other.
  #slides(near, start, end) {
    const slack = SKID * this.#scale;
    const cost = (a, b) => apart(start, a) ** 2 + offStretch(end, a, b, Math.max(0.85 * UNIT, UNIT - slack), UNIT + slack);
    return near.map(line => ({ line, cost: Math.min(cost(...this.#ends(line)), cost(...this.#ends(line).reverse())) }));
  }

  #ends(line) {
    return this.lines[line].map(dot => this.dots[dot]);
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
