// The form that opens a record or a typed board on the analysis board.

import { $, notify } from "./screen.js";
import { studyRecord } from "./study.js";
import { boardInWords } from "./words.js";

const form = $("opening").elements;
let spent = false; // whether the options below were meant for an earlier record

for (const [prefix, first, last] of [["", 2, 12], ["tri", 3, 8]]) {
  for (let n = first; n <= last; n++) {
    const name = prefix ? prefix + n : `${n}x${n}`;
    form.board.add(new Option(boardInWords(name), name));
  }
}
form.game.oninput = form.board.onchange = form.to_play.onchange = () => (spent = false);
form.text.onfocus = () => (form.file.value = ""); // whichever was touched last is opened
form.text.oninput = () => notify("");
form.file.onchange = () => {
  // Another file has options of its own. A text keeps them, since it may only have been corrected.
  if (spent) [form.game.value, form.board.value, form.to_play.value] = [1, "", ""];
  notify("");
  $("opening").requestSubmit();
};
$("opening").onsubmit = event => {
  event.preventDefault();
  const [file] = form.file.files;
  const options = { game: form.game.value || 1, board: form.board.value, to_play: form.to_play.value };
  spent = true;
  studyRecord(file ?? form.text.value, { ...options, ...(file && { name: file.name }) }, { needsMoves: true });
};
