// Two small games that teach closing a box, and the double-cross.

import { setAddress } from "./address.js";
import { Board } from "./board.js";
import { Game } from "./doublecross.mjs";
import { $, focusBoard, say, showSeats, view } from "./screen.js";

// The person moves first. `advice` goes by how many lines have been drawn since `moves`: the line to draw, or null for
// any that takes a box, and what to say.
const LESSONS = [
  {
    title: "1 of 2: Close a box",
    board: "1x3",
    moves: "a1-b1 b1-c1 c1-d1 a2-b2 b2-c2 c2-d2 a1-a2 d1-d2",
    advice: [
      [null, "The left box has three sides. Draw the green line: tap it, or slide from dot to dot."],
      [null, "It is yours, and you draw again. This line closes two boxes at once: that is a double-cross."],
    ],
    won: "Three boxes. Next you will make your opponent play a double-cross, to their cost.",
  },
  {
    title: "2 of 2: Give two, to win the rest",
    board: "3x3",
    moves: "a1-b1 b1-c1 c1-d1 a2-b2 b2-c2 c2-d2 d2-d3 d3-d4 a3-b3 b3-c3 a4-b4 b4-c4 c4-d4 a1-a2",
    advice: [
      ["b1-b2", "The top row is a chain of three boxes, and below it winds a chain of six. Take the first box."],
      ["d1-d2", "If you take the other two, you must draw again, and so open the six. Leave them, and draw the far end. That is a double-deal."],
      [null, "The coach can only take both, with a double-cross."],
      [null, "Now the coach must draw again, and every line opens the long chain."],
      [null, "Now take all six."],
    ],
    opening: "a2-a3",
    won: "You gave away two boxes and kept control. That is why the number of long chains matters so much.",
  },
];

let step, game;
let slip; // what the person did instead of what was asked, once they have
const board = new Board($("lesson-board"), { onDraw: draw, onChoose: say });

export function startLesson(number = 0) {
  step = LESSONS[number] ? number : 0;
  game = new Game(LESSONS[step].board, { moves: LESSONS[step].moves.split(" ") });
  slip = null;
  setAddress(`lesson/${step + 1}`);
  board.build(game.board);
  view("lesson");
  show();
  focusBoard();
}

// A line that closes a box, if there is one.
const capture = () => game.board.cellLines.map(sides => sides.filter(side => !game.drawn[side])).find(open => open.length === 1)?.[0];

function adviceNow() {
  const { moves, advice } = LESSONS[step];
  return advice[Math.min(game.moves.length - moves.split(" ").length, advice.length - 1)];
}

function draw(line) {
  const [wanted] = adviceNow(), yours = game.toPlay === 0, took = game.draw(line);
  if (yours && (wanted ? game.board.names[line] !== wanted : !took)) slip = slipInWords(took, wanted);
  show();
}

function slipInWords(took, wanted) {
  if (took) return "You took a second box. After the third you would have to draw again, and open the six for the coach.";
  if (!wanted) return "That line took no box, so the rest would go to the coach. With no chain to come, take them all.";
  const inTopRow = /^.1/.test(game.board.names[game.moves.at(-1)]);
  return inTopRow ? "That leaves all three boxes to the coach. Take one first, and leave only two."
    : "That opened the six, and left the top row too. The coach would take them all.";
}

function show() {
  const { title, won } = LESSONS[step];
  const [line, text] = adviceNow();
  const toPlay = game.over || slip ? null : game.toPlay;
  const state = { moves: game.moves, owners: game.owners, score: game.score, initials: ["Y", "C"], you: 0, toPlay };
  board.show(state, { marked: toPlay !== 0 ? null : line ? game.board.names.indexOf(line) : capture() });
  showSeats($("lesson-seats"), { ...state, names: ["You", "Coach"], mine: 0 });
  $("lesson-title").textContent = title;
  $("lesson-text").textContent = slip ?? (game.over ? won : text);
  const [words, onclick] = slip ? ["Try again", () => startLesson(step)]
    : !game.over ? ["Let the coach move", () => draw(capture() ?? LESSONS[step].opening)]
    : step + 1 < LESSONS.length ? ["Next", () => startLesson(step + 1)]
    : ["Play a game", () => $("solo").requestSubmit()];
  Object.assign($("lesson-next"), { hidden: toPlay === 0, textContent: words, onclick });
}
