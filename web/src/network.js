// The graph network: from features to a logit for each line, and a value.

/** @import { Shape, Tensors, Vector } from "../static/doublecross.mjs" */
import { countCycles, LONGEST_CYCLE, ROLES, SUMMARY, TOKENS } from "./features.js";
/** @import { encode } from "./features.js" */
import { range } from "./lists.js";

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
function normalise(x) {
  const mean = x.reduce((total, value) => total + value) / x.length;
  const variance = x.reduce((total, value) => total + (value - mean) ** 2, 0) / x.length;
  const deviation = Math.sqrt(variance + 1e-5);
  for (let k = 0; k < x.length; k++) x[k] = (x[k] - mean) / deviation;
  return x;
}

/**
 * Adds a matrix times `x` to `y`. Four sums at once are faster, since none waits for another.
 * @type {(matrix: Float32Array, x: Float64Array, y: Float64Array) => Float64Array}
 */
function multiply(matrix, x, y) {
  const width = x.length;
  let row = 0;
  for (; row + 4 <= y.length; row += 4) {
    let a = 0, b = 0, c = 0, d = 0;
    for (let column = 0, k = row * width; column < width; column++, k++) {
      const value = x[column];
      a += matrix[k] * value;
      b += matrix[k + width] * value;
      c += matrix[k + 2 * width] * value;
      d += matrix[k + 3 * width] * value;
    }
    y[row] += a;
    y[row + 1] += b;
    y[row + 2] += c;
    y[row + 3] += d;
  }
  for (; row < y.length; row++) {
    for (let column = 0; column < width; column++) y[row] += matrix[row * width + column] * x[column];
  }
  return y;
}

/**
 * @param {Tensors} tensors
 * @param {Shape} shape
 */
export function makeNetwork(tensors, { width, rounds, hidden, cycles }) {
  /** @type {(name: string, count: number) => (row: number) => Float64Array} */
  const table = (name, count) => {
    const rows = tensors(name, count, width);
    return row => new Float64Array(rows.subarray(row * width, (row + 1) * width));
  };
  /** @type {(name: string, inputs: number, outputs: number, biased?: boolean) => (x: Float64Array) => Float64Array} */
  const linear = (name, inputs, outputs, biased = true) => {
    const weight = tensors(`${name}.weight`, outputs, inputs);
    const bias = biased ? tensors(`${name}.bias`, outputs) : new Float32Array(outputs);
    return x => multiply(weight, x, new Float64Array(bias));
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

  return (/** @type {ReturnType<typeof encode>} */ { tokens, lengths, ends, junctions, slots, summary }, tick = () => {}) => {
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
        tick();
        if (!junction) return new Float64Array(width);
        const readings = step.junction(normalise(total));
        return step.reply(readings.subarray(0, width).map((gate, k) => gate * readings[width + k]));
      });
      strings.forEach((string, k) => {
        tick();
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
