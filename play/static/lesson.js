// Two small games that teach closing a box, and the double-cross.

import { Board } from "./board.js";
import { Game } from "./doublecross.mjs";
import { $, focusBoard, say, showSeats, view } from "./screen.js";

const PACE = 700; // milliseconds before each of the coach's lines

// The person moves first. `advice` goes by how many lines have been drawn since `moves`.
const LESSONS = [
  {
    title: "1 of 2: Close a box",
    board: "1x3",
    moves: "a1-b1 b1-c1 c1-d1 a2-b2 b2-c2 c2-d2 a1-a2 d1-d2",
    advice: [
      ["b1-b2", "The left box has three sides. Draw the green line: tap it, or slide from dot to dot."],
      ["c1-c2", "It is yours, and you draw again. This line closes two boxes at once: that is a double-cross."],
    ],
    won: "Three boxes. Next you will make your opponent play a double-cross, to their cost.",
  },
  {
    title: "2 of 2: Give two, to win the rest",
    board: "3x3",
    moves: "a1-b1 b1-c1 c1-d1 a2-b2 b2-c2 c2-d2 d2-d3 d3-d4 a3-b3 b3-c3 a4-b4 b4-c4 c4-d4 a1-a2",
    advice: [
      ["b1-b2", "The top row is a chain of three boxes, and below it winds a chain of six. Take the first box."],
      ["d1-d2", "If you take the other two, you must draw again, and so open the six. Leave them: draw the far end."],
      [null, "The coach takes both with a double-cross…"],
      [null, "…and must draw again. That opens the long chain."],
      [null, "Now take all six."],
    ],
    opening: "a2-a3",
    won: "You gave away two boxes and kept control. That is why the number of long chains matters so much.",
    lost: "Whoever opens the long chain loses it. Take one box, leave the next two, and then take the rest.",
  },
];

let step, game, timer;
const board = new Board($("lesson-board"), { onDraw: draw, onChoose: say });

export function startLesson(number = 0) {
  clearTimeout(timer);
  step = number;
  game = new Game(LESSONS[step].board);
  for (const move of LESSONS[step].moves.split(" ")) game.draw(move);
  board.build(game.board);
  view("lesson");
  show();
  focusBoard();
}

// A line that closes a box, if there is one.
const capture = () => game.board.cellLines.map(sides => sides.filter(side => !game.drawn[side])).find(open => open.length === 1)?.[0];

function draw(line) {
  game.draw(line);
  show();
  if (!game.over && game.toPlay === 1) timer = setTimeout(() => draw(capture() ?? LESSONS[step].opening), PACE);
}

function show() {
  const { title, moves, advice, won, lost } = LESSONS[step];
  const { names } = game.board;
  const own = game.moves.slice(moves.split(" ").length);
  const followed = own.every((line, k) => !advice[k]?.[0] || advice[k][0] === names[line]);
  const passed = game.winner === 0 && (followed || !lost);
  const stuck = game.over ? !passed : !followed && Boolean(lost);
  const [line, text] = followed ? advice[Math.min(own.length, advice.length - 1)] : [null, "Take what is left."];

  const state = { moves: game.moves, owners: game.owners, score: game.score, initials: ["Y", "C"], you: 0, toPlay: game.over ? null : game.toPlay };
  board.show(state, { marked: state.toPlay !== 0 ? null : line ? names.indexOf(line) : capture() });
  showSeats($("lesson-seats"), { ...state, names: ["You", "Coach"], mine: 0 });
  $("lesson-title").textContent = title;
  $("lesson-text").textContent = passed ? won : stuck ? lost : text;
  $("lesson-next").hidden = !passed && !stuck;
  const last = step === LESSONS.length - 1;
  $("lesson-next").textContent = !passed ? "Try again" : last ? "Play a game" : "Next";
  $("lesson-next").onclick = () => (passed && last ? view("menu") : startLesson(step + Number(passed)));
}
