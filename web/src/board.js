// A board as data: its dots, lines and cells, and which bounds which.

/** @import { Board } from "../static/doublecross.mjs" */
import { shown } from "./checks.js";
import { range } from "./lists.js";

const MAX_SIDE = 32;

/** @type {(rows: number, columns: (row: number) => number) => number[][]} */
const grid = (rows, columns) => range(rows).flatMap(r => range(columns(r)).map(c => [r, c]));

/**
 * Returns the lines and the cells of some boxes, as lists of dots. A dot is its row and its column.
 * @param {string[]} rows Each has a 1 for a box, and a 0 for none.
 */
function squares(rows) {
  /** @type {(r: number, c: number) => boolean} */
  const box = (r, c) => rows[r]?.[c] === "1";
  const dots = grid(rows.length + 1, () => rows[0].length + 1);
  const across = dots.filter(([r, c]) => box(r, c) || box(r - 1, c)).map(([r, c]) => [[r, c], [r, c + 1]]);
  const down = dots.filter(([r, c]) => box(r, c) || box(r, c - 1)).map(([r, c]) => [[r, c], [r + 1, c]]);
  const cells = dots.filter(([r, c]) => box(r, c)).map(([r, c]) => [[r, c], [r, c + 1], [r + 1, c + 1], [r + 1, c]]);
  const corners = new Set(cells.flat().map(String));
  return { dots: dots.filter(dot => corners.has(String(dot))), lines: [...across, ...down], cells };
}

/** @param {number} side */
function triangles(side) {
  const tips = grid(side, r => r + 1);
  const across = tips.map(([r, c]) => [[r + 1, c], [r + 1, c + 1]]);
  const slanted = tips.flatMap(([r, c]) => [[[r, c], [r + 1, c]], [[r, c], [r + 1, c + 1]]]);
  const cells = tips.flatMap(([r, c]) => {
    const upright = [[r, c], [r + 1, c + 1], [r + 1, c]];
    return c < r ? [upright, [[r, c], [r, c + 1], [r + 1, c + 1]]] : [upright];
  });
  return { dots: grid(side + 1, r => r + 1), lines: [...across, ...slanted], cells };
}

/**
 * Returns a board's plain name, and its rows of boxes.
 * @param {string} text
 */
function parseBoard(text) {
  const plain = text.replace(/\s/g, "").toLowerCase().replace("×", "x");
  /** @param {number[]} sides */
  const checkSize = (...sides) => {
    if (sides.every(side => side >= 1 && side <= MAX_SIDE)) return;
    throw new Error(`Board ${shown(text)} is out of range: a side has 1 to ${MAX_SIDE} boxes.`);
  };
  if (plain.startsWith("shape")) {
    const [word, ...rows] = plain.split("-");
    if (word !== "shape" || rows.some(row => /[^01]/.test(row))) {
      throw new Error(`Unknown shape ${shown(text)}. Write 1 for a box and 0 for none, row by row, like shape-011-111.`);
    }
    if (!plain.includes("1")) throw new Error(`The shape ${shown(text)} has no box. Write 1 for each box.`);
    if (rows.some(row => row.length !== rows[0].length)) {
      throw new Error(`The rows of ${shown(text)} differ in length. Fill the short ones with 0.`);
    }
    checkSize(rows.length, rows[0].length);
    return { name: plain.includes("0") ? plain : `${rows.length}x${rows[0].length}`, rows };
  }
  const match = /^(?:tri(\d+)|(\d+)x(\d+)(dots|boxes)?)$/.exec(plain);
  if (!match) throw new Error(`Unknown board ${shown(text)}. Write it like 5x5 (boxes), 6x6dots, tri4 or shape-011-111.`);
  const [height, width] = [match[2], match[3]].map(side => Number(match[1] ?? side) - Number(match[4] === "dots"));
  checkSize(height, width);
  return { name: match[1] ? `tri${height}` : `${height}x${width}`, rows: range(height).map(() => "1".repeat(width)) };
}

/**
 * @param {string} text
 * @param {string} start
 * @returns {Board}
 */
export function makeBoard(text, start) {
  const { name, rows } = parseBoard(text);
  const triangular = name.startsWith("tri");
  const shape = triangular ? triangles(rows.length) : squares(rows);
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

  // A cell's sides begin with its left one and end with its bottom one.
  const edges = cellLines.flatMap(sides => (start === "swedish" ? sides : start === "icelandic" ? [sides[0], sides[sides.length - 1]] : []));
  const drawnAtStart = edges.filter(line => lineCells[line][1] === outside).sort((a, b) => a - b);
  if (drawnAtStart.length === lines.length) throw new Error(`A Swedish start leaves no line to draw on ${name}.`);
  if (cellLines.some(sides => sides.every(line => drawnAtStart.includes(line)))) {
    throw new Error(`A Swedish start would close a box of ${name} that touches no other.`);
  }

  /** @param {number[]} dot */
  const dotName = ([r, c]) => "a".repeat(c / 26) + String.fromCharCode("a".charCodeAt(0) + (c % 26)) + (r + 1);
  const dots = shape.dots.map(([r, c]) => (triangular ? [c + (rows.length - r) / 2, r * Math.sqrt(0.75)] : [c, r]));
  const names = shape.lines.map(ends => ends.map(dotName).join("-"));
  return { name, dots, lines, cells, names, drawnAtStart, cellLines, lineCells };
}
