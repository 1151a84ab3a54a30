// Dots and boxes with doublecross's trained players, for browsers and Node 20. MIT licence.
//
//   const player = await loadPlayer("hard.safetensors", { seed: 1 });
//   const game = new Game("5x5");
//   while (!game.over) game.draw(player.choose(game));
//
// A position flows one way, and this file follows it: board, game, strings, features, network, line.

/**
 * @typedef {object} Rules
 * @property {boolean} [misere] Fewer boxes wins.
 * @property {boolean} [extraTurn] Closing a box earns another move, unless this is false.
 * @property {"empty" | "swedish" | "icelandic"} [start]
 */

/**
 * @typedef {object} Board
 * @property {string} name
 * @property {number[][]} dots Where to draw each dot, as x and y. A line is 1 long.
 * @property {number[][]} lines The two dots of each line.
 * @property {number[][]} cells The dots round each cell.
 * @property {string[]} names Of the lines, like a1-b1.
 * @property {number[]} drawnAtStart
 * @property {number[][]} cellLines The lines round each cell.
 * @property {number[][]} lineCells The cells beside each line. The outside is `cells.length`, and second.
 */

/**
 * @typedef {object} Sampling
 * @property {boolean} narrow
 * @property {number} temperature
 * @property {number} variety
 * @property {number} greed
 * @property {number} caution
 * @property {number} lapse
 */

/** @typedef {{width: number, rounds: number, hidden: number, cycles?: boolean}} Shape */

/**
 * What a tier's file says about itself.
 * @typedef {object} Header
 * @property {string} board The one that it was measured on. It plays on any.
 * @property {boolean} misere
 * @property {boolean} extra_turn
 * @property {Shape} shape
 * @property {Partial<Sampling>} sampling
 * @property {Record<string, any> | null} card
 */

/** @param {number} count */
const range = count => Array.from({ length: count }, (_, k) => k);

/** @type {<T>(items: T[], amount: (item: T) => number | boolean) => number} */
const sum = (items, amount) => items.reduce((total, item) => total + Number(amount(item)), 0);

// ---- The board ----

const MAX_SIDE = 32;
const STARTS = ["empty", "swedish", "icelandic"];

/**
 * Returns the lines and the cells of a shape, as lists of dots. A dot is its row and its column.
 * @param {number} rows
 * @param {number} columns
 * @param {boolean} triangular
 */
function outline(rows, columns, triangular) {
  /** @type {(rows: number, columns: (row: number) => number) => number[][]} */
  const grid = (rows, columns) => range(rows).flatMap(r => range(columns(r)).map(c => [r, c]));
  if (!triangular) {
    const across = grid(rows + 1, () => columns).map(([r, c]) => [[r, c], [r, c + 1]]);
    const down = grid(rows, () => columns + 1).map(([r, c]) => [[r, c], [r + 1, c]]);
    const cells = grid(rows, () => columns).map(([r, c]) => [[r, c], [r, c + 1], [r + 1, c + 1], [r + 1, c]]);
    return { dots: grid(rows + 1, () => columns + 1), lines: [...across, ...down], cells };
  }
  const tips = grid(rows, r => r + 1);
  const across = tips.map(([r, c]) => [[r + 1, c], [r + 1, c + 1]]);
  const slanted = tips.flatMap(([r, c]) => [[[r, c], [r + 1, c]], [[r, c], [r + 1, c + 1]]]);
  const cells = tips.flatMap(([r, c]) => {
    const upright = [[r, c], [r + 1, c + 1], [r + 1, c]];
    return c < r ? [upright, [[r, c], [r, c + 1], [r + 1, c + 1]]] : [upright];
  });
  return { dots: grid(rows + 1, r => r + 1), lines: [...across, ...slanted], cells };
}

/** @param {string} text */
function parseBoard(text) {
  const plain = String(text).replace(/\s/g, "").toLowerCase().replace("×", "x");
  const match = /^(?:tri(\d+)|(\d+)x(\d+)(dots|boxes)?)$/.exec(plain);
  if (!match) throw new Error(`Unknown board "${text}". Write it like 5x5 (boxes), 6x6dots or tri4.`);
  const [rows, columns] = [match[2], match[3]].map(side => Number(match[1] ?? side) - Number(match[4] === "dots"));
  if (Math.min(rows, columns) < 1 || Math.max(rows, columns) > MAX_SIDE) {
    throw new Error(`Board "${text}" is out of range: a side has 1 to ${MAX_SIDE} boxes.`);
  }
  return { rows, columns, triangular: match[1] !== undefined };
}

/**
 * @param {string} text
 * @param {string} start
 * @returns {Board}
 */
function makeBoard(text, start) {
  const { rows, columns, triangular } = parseBoard(text);
  const shape = outline(rows, columns, triangular);
  const dotNumbers = new Map(shape.dots.map((dot, number) => [String(dot), number]));
  /** @param {number[][]} dots */
  const numbered = dots => dots.map(dot => Number(dotNumbers.get(String(dot))));
  const lines = shape.lines.map(numbered);
  const cells = shape.cells.map(numbered);
  const lineNumbers = new Map(lines.flatMap(([a, b], line) => [[`${a},${b}`, line], [`${b},${a}`, line]]));
  const cellLines = cells.map(dots => dots.map((dot, k) => Number(lineNumbers.get(`${dot},${dots.at(k - 1)}`))));

  const outside = cells.length;
  const lineCells = lines.map(() => [outside, outside]);
  cellLines.forEach((sides, cell) => {
    for (const line of sides) lineCells[line][Number(lineCells[line][0] !== outside)] = cell;
  });

  const drawnAtStart = range(lines.length).filter(line => {
    const [a, b] = shape.lines[line];
    const leftOrBottom = (a[1] === 0 && b[1] === 0) || (a[0] === rows && b[0] === rows);
    return start === "swedish" ? lineCells[line][1] === outside : start === "icelandic" && leftOrBottom;
  });
  const name = triangular ? `tri${rows}` : `${rows}x${columns}`;
  if (drawnAtStart.length === lines.length) throw new Error(`A Swedish start leaves no line to draw on ${name}.`);

  /** @param {number[]} dot */
  const dotName = ([r, c]) => "a".repeat(c / 26) + String.fromCharCode("a".charCodeAt(0) + (c % 26)) + (r + 1);
  const dots = shape.dots.map(([r, c]) => (triangular ? [c + (rows - r) / 2, r * Math.sqrt(0.75)] : [c, r]));
  const names = shape.lines.map(ends => ends.map(dotName).join("-"));
  return { name, dots, lines, cells, names, drawnAtStart, cellLines, lineCells };
}

// ---- The rules ----

/** One game. Seat 0 moves first, and lines are numbered as in Python. */
export class Game {
  /**
   * @param {string} [board] Like 5x5, 6x6dots or tri4.
   * @param {Rules} [rules]
   */
  constructor(board = "5x5", rules = {}) {
    const { misere = false, extraTurn = true, start = "empty", ...unknown } = rules;
    const [stray] = Object.keys(unknown);
    if (stray) throw new Error(`Unknown rule "${stray}". The rules: misere, extraTurn, start.`);
    if (!STARTS.includes(start)) throw new Error(`Unknown start "${start}". Choose from: ${STARTS.join(", ")}.`);
    if (typeof misere !== "boolean" || typeof extraTurn !== "boolean") {
      throw new Error("misere and extraTurn must be true or false.");
    }
    /** @readonly */
    this.board = makeBoard(board, start);
    /** @readonly */
    this.rules = { misere, extraTurn, start };
    /** Whether each line is drawn. */
    this.drawn = this.board.lines.map((_, line) => this.board.drawnAtStart.includes(line));
    /** The seat that owns each cell, or -1. */
    this.owners = this.board.cells.map(() => -1);
    /** @type {number[]} */
    this.moves = [];
    this.toPlay = 0;
  }

  /** The open lines. */
  get legal() {
    return range(this.drawn.length).filter(line => !this.drawn[line]);
  }

  get over() {
    return !this.drawn.includes(false);
  }

  /** The boxes of seat 0 and of seat 1. */
  get score() {
    return [0, 1].map(seat => sum(this.owners, owner => owner === seat));
  }

  /** The seat that won; null for a draw or an unfinished game. */
  get winner() {
    const [first, second] = this.score;
    return this.over && first !== second ? Number(first < second !== this.rules.misere) : null;
  }

  /**
   * Draws a line, and returns how many boxes it closed.
   * @param {number | string} line Its number, or its name.
   */
  draw(line) {
    const { names, cellLines, lineCells } = this.board;
    const number = typeof line === "string" ? names.indexOf(line.toLowerCase().split("-").sort(byDot).join("-")) : line;
    if (!Number.isInteger(number) || !names[number]) {
      throw new Error(`There is no line ${line}. Give a number from 0 to ${names.length - 1}, or a name like ${names[0]}.`);
    }
    if (this.drawn[number]) throw new Error(`Line ${number} (${names[number]}) is already drawn.`);
    this.drawn[number] = true;
    this.moves.push(number);
    const closed = lineCells[number].filter(cell => cellLines[cell]?.every(side => this.drawn[side]));
    for (const cell of closed) this.owners[cell] = this.toPlay;
    if (!(closed.length && this.rules.extraTurn)) this.toPlay = 1 - this.toPlay;
    return closed.length;
  }
}

/**
 * Puts a line's dots in the order of its name: the upper first, then the left.
 * @param {string} a
 * @param {string} b
 */
function byDot(a, b) {
  const [rowA, rowB] = [a, b].map(dot => Number(dot.replace(/\D/g, "")));
  return rowA - rowB || a.length - b.length || (a < b ? -1 : 1);
}

// ---- Strings: runs of open lines through cells with two open sides ----

const [CAPTURABLE, BORDER, THREE_WAY, FOUR_WAY, LOOP] = range(5); // what a string ends at
const KIND_BY_SIDES = [BORDER, CAPTURABLE, LOOP, THREE_WAY, FOUR_WAY];
const LONG = 3;
const CHAIN_PRICE = 2; // the boxes that a double-deal hands over
const LOOP_PRICE = 4;

/** The open lines of a position, read as strings and as boxes on offer. */
class Chains {
  /**
   * @param {Board} board
   * @param {boolean[]} drawn
   */
  constructor(board, drawn) {
    this.board = board;
    this.drawn = drawn;
    this.outside = board.cells.length;
    /** The open sides of each cell, and 0 for the outside. */
    this.sides = [...board.cellLines.map(lines => sum(lines, line => !drawn[line])), 0];
    this.strings = this.findStrings();
    this.offer = this.findOffer();
  }

  /** @type {(line: number, cell: number) => number} */
  across = (line, cell) => this.board.lineCells[line][0] + this.board.lineCells[line][1] - cell;

  /** @type {(drawn: boolean[], cell: number, line: number) => number} */
  otherLine = (drawn, cell, line) => this.board.cellLines[cell].find(other => other !== line && !drawn[other]) ?? -1;

  /** @param {number} line */
  closes(line) {
    return !this.drawn[line] && this.board.lineCells[line].some(cell => this.sides[cell] === 1);
  }

  /** @param {number} line */
  isSafe(line) {
    return this.board.lineCells[line].every(cell => this.sides[cell] !== 1 && this.sides[cell] !== 2);
  }

  findStrings() {
    const { drawn, sides } = this;
    const seen = [...drawn];
    const strings = [];
    for (let first = 0; first < drawn.length; first++) {
      if (seen[first]) continue;
      // Walk back to one end (or once round a loop), then forward to the other.
      let line = first;
      let start = this.board.lineCells[first][0];
      while (sides[start] === 2) {
        line = this.otherLine(drawn, start, line);
        start = this.across(line, start);
        if (line === first) break;
      }
      const lines = [];
      let end = start;
      while (line >= 0 && !seen[line]) {
        seen[line] = true;
        lines.push(line);
        end = this.across(line, end);
        line = sides[end] === 2 ? this.otherLine(drawn, end, line) : -1;
      }
      const middle = lines[lines.length >> 1];
      const ends = [start, end];
      if (KIND_BY_SIDES[sides[end]] < KIND_BY_SIDES[sides[start]]) {
        ends.reverse();
        lines.reverse();
      }
      const kinds = ends.map(cell => KIND_BY_SIDES[sides[cell]]);
      strings.push({ lines, ends, kinds, middle, length: lines.length - Number(kinds[0] !== LOOP) });
    }
    return strings;
  }

  // Any line that would fall in the capturing, yet closes nothing now, can be saved as the deal.
  findOffer() {
    const { outside } = this;
    const drawn = [...this.drawn];
    const sidesLeft = [...this.sides];
    const taken = [];
    for (let first = 0; first < outside; first++) {
      for (let cell = first; sidesLeft[cell] === 1; ) {
        const line = this.otherLine(drawn, cell, -1);
        taken.push(line);
        drawn[line] = true;
        sidesLeft[cell] = 0;
        cell = this.across(line, cell);
        if (cell !== outside) sidesLeft[cell]--;
      }
    }
    const boxes = sum(range(outside), cell => this.sides[cell] > 0 && sidesLeft[cell] === 0);
    const deals = taken.filter(line => !this.closes(line));
    const leadsOut = deals.find(line => this.board.lineCells[line].some(cell => cell === outside || sidesLeft[cell] > 0));
    const price = leadsOut !== undefined ? CHAIN_PRICE : deals.length ? LOOP_PRICE : 0;
    return { boxes, price, deal: leadsOut ?? deals.at(-1) ?? -1, sidesLeft };
  }

  // One capture that keeps the double-deal in hand; else the capture and the deal; else a line of each string.
  narrowed() {
    const { boxes, price, deal, sidesLeft } = this.offer;
    if (!boxes) return this.strings.map(string => string.middle).sort((a, b) => a - b);
    const captures = range(this.drawn.length).filter(line => this.closes(line));
    const dealt = price ? this.board.lineCells[deal].filter(cell => this.sides[cell] && !sidesLeft[cell]) : [];
    const needed = dealt.map(cell => this.otherLine(this.drawn, cell, deal));
    const free = captures.find(line => !needed.includes(line));
    return free === undefined ? [captures[0], deal] : [free];
  }
}

// ---- Features: what the network sees ----

const MAX_LENGTH = 10; // longer strings share a token
const TOKENS = 5 * 5 * (MAX_LENGTH + 1);
const ROLES = 4; // a line is first, second, third or later in its string
const SUMMARY = 32;
const LONGEST_CYCLE = 4;

/**
 * @param {Chains} chains
 * @param {number} lead The mover's boxes less the opponent's.
 */
function summarise({ strings, sides, drawn, offer }, lead) {
  const loops = strings.filter(({ kinds }) => kinds[0] === LOOP);
  const unopened = strings.filter(({ kinds }) => kinds[0] !== LOOP && kinds[0] !== CAPTURABLE);
  const long = unopened.filter(({ length }) => length >= LONG);
  const [safe, ones, twos] = range(LONG).map(length => sum(unopened, string => string.length === length));
  const separate = sum(long, ({ kinds }) => kinds[1] === BORDER);
  const control = sum(loops, ({ length }) => length - 2 * LOOP_PRICE) + sum(long, ({ length }) => length - 2 * CHAIN_PRICE);
  const cells = sum(sides, open => open > 0);
  const open = sum(drawn, isDrawn => !isDrawn);
  const turns = open + cells;
  const counts = [cells, open, safe, ones, twos, long.length, loops.length, separate, ones + twos, offer.boxes, turns, turns + long.length];
  return [
    ...counts.map(count => Math.log2(1 + count) / 2 - 1),
    ...counts.map(count => 1 - 2 * (count % 2)),
    ...[lead / 8, lead / 2, control / 8, (lead + offer.boxes) / 4].map(Math.tanh),
    ...[offer.price === CHAIN_PRICE, offer.price === LOOP_PRICE, safe === 0].map(Number),
    lead / (cells + Math.abs(lead) + 1),
  ];
}

/**
 * @param {Chains} chains
 * @param {number} lead
 */
function encode(chains, lead) {
  const { strings, sides, drawn } = chains;
  const junctions = [0];
  const numbers = sides.map(open => (open > 2 ? junctions.push(open) - 1 : 0));
  const slots = drawn.map(() => 0);
  strings.forEach(({ lines, kinds, length }, k) => {
    lines.forEach((line, place) => {
      const role = kinds[0] === LOOP ? 0 : kinds[0] === kinds[1] ? Math.min(place, length - place) : place;
      slots[line] = k * ROLES + Math.min(role, ROLES - 1);
    });
  });
  return {
    tokens: strings.map(({ kinds, length }) => (5 * kinds[0] + kinds[1]) * (MAX_LENGTH + 1) + Math.min(length, MAX_LENGTH)),
    lengths: strings.map(({ length }) => length),
    ends: strings.map(({ ends }) => ends.map(cell => numbers[cell])),
    junctions,
    slots,
    summary: summarise(chains, lead),
  };
}

/**
 * For each string, how many cycles of one, two, three and four strings pass through it.
 * @param {number[][]} ends
 * @param {number} junctionCount
 */
function countCycles(ends, junctionCount) {
  /** @type {number[][]} */
  const neighbours = range(junctionCount).map(() => []);
  for (const [a, b] of ends.filter(([a, b]) => a && b && a !== b)) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  return ends.map(([a, b]) => {
    if (!a || !b || a === b) return [Number(a > 0 && a === b), 0, 0, 0];
    const seconds = neighbours[a];
    const thirds = seconds.filter(second => second !== b).flatMap(second => neighbours[second]);
    const fourths = thirds.filter(third => third !== a).flatMap(third => neighbours[third]);
    const [two, three, four] = [seconds, thirds, fourths].map(reached => sum(reached, junction => junction === b));
    return [0, two - 1, three, four]; // the string itself is no cycle
  });
}

// ---- The network ----

/** @typedef {(name: string, ...shape: number[]) => Float32Array} Tensors */
/** @typedef {Float64Array | Float32Array | number[]} Vector */

/** @type {(total: Float64Array, more: Vector, scale?: number) => Float64Array} */
function addTo(total, more, scale = 1) {
  for (let k = 0; k < total.length; k++) total[k] += scale * more[k];
  return total;
}

/** @param {Float64Array} x */
function relu(x) {
  for (let k = 0; k < x.length; k++) x[k] = Math.max(x[k], 0);
  return x;
}

/** @param {Float64Array} x */
function normalised(x) {
  const mean = x.reduce((total, value) => total + value) / x.length;
  const variance = x.reduce((total, value) => total + (value - mean) ** 2, 0) / x.length;
  return x.map(value => (value - mean) / Math.sqrt(variance + 1e-5));
}

/**
 * @param {Tensors} tensors
 * @param {Shape} shape
 */
function makeNetwork(tensors, { width, rounds, hidden, cycles }) {
  /** @type {(name: string, count: number) => (row: number) => Float64Array} */
  const table = (name, count) => {
    const rows = tensors(name, count, width);
    return row => new Float64Array(rows.subarray(row * width, (row + 1) * width));
  };
  /** @type {(name: string, inputs: number, outputs: number, biased?: boolean) => (x: Float64Array) => Float64Array} */
  const linear = (name, inputs, outputs, biased = true) => {
    const weight = tensors(`${name}.weight`, outputs, inputs);
    const bias = biased ? tensors(`${name}.bias`, outputs) : new Float32Array(outputs);
    return x => {
      const y = new Float64Array(outputs);
      for (let row = 0, k = 0; row < outputs; row++) {
        let total = bias[row];
        for (let column = 0; column < inputs; column++) total += weight[k++] * x[column];
        y[row] = total;
      }
      return y;
    };
  };

  const token = table("token.weight", TOKENS);
  const perLength = tensors("length", width);
  const perCycle = cycles ? range(LONGEST_CYCLE).map(table("cycles", LONGEST_CYCLE)) : [];
  const steps = range(rounds).map(k => ({
    sides: table(`rounds.${k}.sides.weight`, 5),
    junction: linear(`rounds.${k}.junction`, width, 2 * width),
    reply: linear(`rounds.${k}.reply`, width, width, false),
    string: linear(`rounds.${k}.string`, width, width),
    update: linear(`rounds.${k}.update`, width, width, false),
  }));
  const toContext = linear("context", width + SUMMARY, hidden);
  const broadcast = linear("broadcast", hidden, width);
  const trunk = [linear("trunk.0", width + hidden, hidden), linear("trunk.2", hidden, hidden)];
  const question = linear("question", hidden, width);
  const answer = linear("answer", width, width);
  const policy = linear("policy", width, ROLES);
  const value = linear("value", hidden, 1);

  return (/** @type {ReturnType<typeof encode>} */ { tokens, lengths, ends, junctions, slots, summary }) => {
    const counts = countCycles(ends, junctions.length);
    const strings = tokens.map((kind, k) => {
      const string = addTo(token(kind), perLength, lengths[k] / 8);
      return perCycle.reduce((total, row, size) => addTo(total, row, counts[k][size]), string);
    });
    /** @param {Vector} more */
    const pooledWith = more => {
      const pool = strings.reduce((total, string) => addTo(total, string, 1 / 8), new Float64Array(width));
      return Float64Array.of(...pool, ...more);
    };
    // Each junction hears from its strings, and each string from its junctions.
    const passMessages = (/** @type {typeof steps[0]} */ step) => {
      const heard = junctions.map(step.sides);
      strings.forEach((string, k) => ends[k].forEach(junction => addTo(heard[junction], string)));
      const replies = heard.map((total, junction) => {
        if (!junction) return new Float64Array(width);
        const readings = step.junction(normalised(total));
        return step.reply(readings.subarray(0, width).map((gate, k) => gate * readings[width + k]));
      });
      strings.forEach((string, k) => {
        const mixed = ends[k].reduce((total, junction) => addTo(total, replies[junction]), step.string(string));
        addTo(string, step.update(relu(mixed)));
      });
    };

    steps.slice(0, -1).forEach(passMessages);
    const context = relu(toContext(pooledWith(summary)));
    const told = broadcast(context);
    for (const string of strings) addTo(string, told);
    passMessages(steps[rounds - 1]);

    const whole = addTo(relu(trunk[1](relu(trunk[0](pooledWith(context))))), context);
    const asked = question(whole);
    const byRole = strings.flatMap(string => [...policy(relu(addTo(answer(string), asked)))]);
    return { logits: slots.map(slot => byRole[slot]), value: value(whole)[0] };
  };
}

// ---- Choosing a line ----

const VARIED_BOARD = 60; // variety fades out over a third of the lines, counting at most this many
const COLDEST = 1e-4; // at temperature 0, ties still fall at random
const PLAIN = { narrow: true, temperature: 0, variety: 0, greed: 0, caution: 0, lapse: 0 };

/**
 * Returns a source of numbers from 0 up to 1: a counter, hashed.
 * @param {number} seed
 */
function seeded(seed) {
  /** @param {number} x */
  const hash = x => {
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (x ^ (x >>> 16)) >>> 0;
  };
  let counter = hash(seed ^ hash(seed / 2 ** 32));
  return () => hash((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}

/** A tier: a network, and a way to sample from it. Made by `loadPlayer`. */
export class Player {
  #network;
  #random;

  /**
   * @param {Header} header
   * @param {Tensors} tensors
   * @param {() => number} random
   */
  constructor(header, tensors, random) {
    this.header = header;
    /** @type {Sampling} */
    this.sampling = { ...PLAIN, ...header.sampling };
    this.#network = makeNetwork(tensors, header.shape);
    this.#random = random;
  }

  /**
   * Returns a line for the mover.
   * @param {Game} game
   */
  choose(game) {
    const chances = this.chances(game);
    let luck = this.#random();
    return game.legal.find(line => (luck -= chances[line]) < 0) ?? chances.indexOf(Math.max(...chances));
  }

  /**
   * Returns how likely `choose` is to pick each line.
   * @param {Game} game
   * @returns {number[]}
   */
  chances(game) {
    const { narrow, temperature, variety, greed, caution, lapse } = this.sampling;
    const { board, rules, legal, moves } = game;
    const chains = chainsOf(game);
    const lines = narrow && rules.extraTurn && !rules.misere ? chains.narrowed() : legal;
    const logits = lines.length > 1 ? this.evaluate(game).logits : [];
    const liking = lines.map(line => {
      const bonus = chains.isSafe(line) ? greed + caution : chains.closes(line) ? greed : 0;
      return (logits[line] ?? 0) + bonus;
    });
    const faded = (3 * moves.length) / Math.min(board.lines.length - board.drawnAtStart.length, VARIED_BOARD);
    const heat = Math.max(temperature, variety * (1 - faded), COLDEST);
    const most = Math.max(...liking);
    const weights = liking.map(logit => Math.exp((logit - most) / heat));
    const total = sum(weights, weight => weight);
    const chances = game.drawn.map(isDrawn => (isDrawn ? 0 : lapse / legal.length));
    lines.forEach((line, k) => (chances[line] += ((1 - lapse) * weights[k]) / total));
    return chances;
  }

  /**
   * Returns the network's logit for each line, and the mover's value: near 1 for a win, -1 for a loss.
   * @param {Game} game
   * @returns {{logits: number[], value: number}}
   */
  evaluate(game) {
    const lead = game.score[game.toPlay] - game.score[1 - game.toPlay];
    const { logits, value } = this.#network(encode(chainsOf(game), lead));
    return { logits: logits.map((logit, line) => (game.drawn[line] ? -Infinity : logit)), value };
  }
}

/** @param {Game} game */
function chainsOf(game) {
  if (!(game instanceof Game)) throw new Error("A player needs a Game.");
  if (game.over) throw new Error("The game is over, so there is no line to choose.");
  return new Chains(game.board, game.drawn);
}

// ---- A tier's file: safetensors, with our header among its metadata ----

const VERSION = 3;
const MAX_ROUNDS = 32;
const INDEX_STARTS = 8; // after its own length

/**
 * @param {ArrayBuffer | ArrayBufferView | string | URL} source
 * @returns {Promise<Uint8Array>}
 */
async function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (typeof source !== "string" && !(source instanceof URL)) throw new Error("Give a tier's bytes, or its URL.");
  // Node's fetch reads no files. This way of getting at them leaves bundlers nothing to resolve.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs/promises");
  if (files && !/^(https?|data|blob):/i.test(String(source))) {
    return files.readFile(String(source).startsWith("file:") ? new URL(source) : source);
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`Cannot fetch ${source}: ${response.status} ${response.statusText}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * @param {Uint8Array} bytes
 * @param {(problem: string) => Error} refusal
 */
async function readTier(bytes, refusal) {
  const damaged = (/** @type {string} */ how) => refusal(`is damaged: ${how}. Use another copy`);
  const parsed = (/** @type {string} */ text) => {
    try {
      return Object(JSON.parse(text));
    } catch {
      throw damaged("its header is cut short or garbled");
    }
  };
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes[INDEX_STARTS] !== "{".charCodeAt(0)) throw refusal("is not a safetensors file");
  const dataStarts = INDEX_STARTS + Number(view.getBigUint64(0, true));
  const { __metadata__: metadata, ...index } = parsed(new TextDecoder().decode(bytes.subarray(INDEX_STARTS, dataStarts)));
  if (typeof metadata?.doublecross !== "string") throw refusal("is not a doublecross checkpoint or tier");
  const header = parsed(metadata.doublecross);
  if (header.version > VERSION) {
    throw refusal(`has format version ${header.version}, and this module reads up to ${VERSION}. Export it again with --web`);
  }
  if (!(header.version >= 1)) throw refusal("has no valid format version");
  if (header.shares) throw refusal(`shares its weights with ${header.shares.file}. Export it with --web`);
  if (!header.shape) throw refusal("holds a custom network, which runs only in Python or as ONNX");

  const data = (/** @type {string} */ name) => {
    const [start, end] = [0, 1].map(side => dataStarts + index[name]?.data_offsets?.[side]);
    if (!(dataStarts <= start && start <= end && end <= bytes.length)) throw damaged("it is cut short");
    return new Uint8Array(bytes.subarray(start, end)); // a copy, and so aligned
  };
  const covered = new Blob([metadata.doublecross, ...Object.keys(index).sort().map(data)]);
  // Browsers offer digests only to pages served by HTTPS or from localhost.
  const digest = await globalThis.crypto?.subtle?.digest("SHA-256", await covered.arrayBuffer());
  const inHex = (/** @type {number} */ byte) => byte.toString(16).padStart(2, "0");
  if (digest && Array.from(new Uint8Array(digest), inHex).join("") !== metadata.sha256) throw damaged("its checksum is wrong");
  if (!(header.shape.rounds >= 1 && header.shape.rounds <= MAX_ROUNDS)) throw damaged("its shape is impossible");

  /** @type {Tensors} */
  const tensors = (name, ...shape) => {
    const { dtype, shape: stored, data_offsets: offsets } = index[`network.${name}`] ?? {};
    const size = shape.reduce((product, side) => product * side, Float32Array.BYTES_PER_ELEMENT);
    if (dtype !== "F32" || String(stored) !== String(shape) || offsets[1] - offsets[0] !== size) {
      throw damaged(`${name} is missing, or has the wrong shape or type`);
    }
    return new Float32Array(data(`network.${name}`).buffer);
  };
  return { header, tensors };
}

/**
 * Loads a tier, a level or a checkpoint. With a seed, a whole number, it repeats its games.
 * @param {ArrayBuffer | ArrayBufferView | string | URL} source The file's bytes or URL; from Node 20.16, also its path.
 * @param {{seed?: number}} [options]
 * @returns {Promise<Player>}
 */
export async function loadPlayer(source, { seed } = {}) {
  if (seed !== undefined && !Number.isSafeInteger(seed)) throw new Error(`A seed is a whole number, not ${seed}.`);
  const name = typeof source === "string" || source instanceof URL ? source : "The file";
  const { header, tensors } = await readTier(await bytesOf(source), problem => new Error(`${name} ${problem}.`));
  return new Player(header, tensors, seed === undefined ? Math.random : seeded(seed));
}
