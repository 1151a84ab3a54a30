// A game in a room: sends what the person asks for, and shows what the server says.

import { Board } from "./board.js";
import { on, online, send, sendSoon } from "./link.js";
import { $, count, focusBoard, notify, say, showing, showSeats, view } from "./screen.js";
import { boardInWords } from "./shapes.js";
import { studyRecord } from "./study.js";

let room = null, state = null, advice = null, results = [];
let received; // when `state` came, which its clocks count from
let onRecord; // what to do with the record that was asked for
const board = new Board($("board"), { onDraw: line => send({ type: "move", line }), onChoose: say });

export const seated = () => room !== null;
const other = () => state.seats[1 - state.you];
const watching = () => state.you === null;
// Whose colour is the first: yours, or that of whoever began the first round.
const mine = () => state.you ?? (state.round + 1) % 2;
const secondsFrom = seconds => Math.max(0, Math.ceil(seconds - (performance.now() - received) / 1000));

function setAddress() {
  history.replaceState(null, "", room ? `#${room.code}` : location.pathname);
}

export function toMenu(id = "menu") {
  room = state = null;
  setAddress();
  view(id);
  document.title = "doublecross";
  send({ type: "games" });
}

function mayLeave() {
  if (!state || state.toPlay === null || watching()) return true;
  if (state.coach) return !state.moves.length || confirm("Leave this game unfinished? It will not be kept.");
  return state.secondsLeft === null || confirm("Leave, and lose this game?");
}

export function join(code) {
  code = code.replace(/\s/g, "").toUpperCase();
  if (code === room?.code || mayLeave()) sendSoon({ type: "join", code, name: $("name").value });
  if (room) setAddress();
}

on("seated", message => {
  const returning = message.code === room?.code;
  room = message;
  setAddress();
  if (returning) return;
  state = advice = null;
  board.build(room.board);
  view("game");
});

on("state", message => {
  if (!room) return;
  const newRound = state && message.round !== state.round;
  if (newRound || String(message.moves) !== String(state?.moves)) {
    advice = null;
    notify("");
    say(room.board.names[message.moves.at(-1)]);
  }
  state = message;
  received = performance.now();
  if (newRound) view("game");
  consultCoach();
  if (newRound) focusBoard();
});

for (const type of ["hint", "review"]) {
  on(type, message => {
    if (message.round !== state?.round || message.move !== state.moves.length) return;
    advice = message;
    render();
  });
}

on("results", ({ rows, personal }) => {
  if (personal) results = rows;
  render();
});
on("record", ({ text }) => onRecord(text));
on("alone", () => toMenu("alone"));
on("lost", () => {
  advice = null;
  render();
});
on("closed", ({ message, code }) => {
  if (!room || !code || code === room.code) toMenu(showing() === "study" ? "study" : "menu");
  notify(message);
});
on("error", ({ message }) => {
  setAddress();
  notify(message);
  render();
});

function consultCoach() {
  if (state.coach && state.over && !watching() && $("coaching").checked && !advice) {
    advice = { text: "Looking back over the game…" };
    send({ type: "review" });
  }
  render();
}

function outcome() {
  const { winner, forfeit, seats } = state;
  const result = winner === null ? "A draw." : winner === state.you ? "You win!" : `${seats[winner].name} wins.`;
  if (watching()) return result;
  const { name, left, away, wantsRematch } = other();
  const after = wantsRematch ? "wants a rematch" : forfeit ? "" : left ? "has left" : away ? "is away" : "";
  return [forfeit && `${forfeit}.`, result, after && `${name} ${after}.`].filter(Boolean).join(" ");
}

function status() {
  if (state.seats.length < 2) return "Waiting for the other player.";
  if (state.over) return outcome();
  if (state.paused) return "Paused.";
  const turn = state.toPlay === state.you ? "Your turn." : `${state.seats[state.toPlay].name} to play.`;
  if (watching() || !other().away) return turn;
  if (state.secondsLeft === null) return `${other().name} is away. No clock runs until you are both here.`;
  return `${state.toPlay === state.you ? turn : ""} ${other().name} has dropped out.`.trim();
}

function coachCounts({ safe, longChains, favoured, chains, wantsEven, count: verdict }) {
  const loops = chains.filter(chain => chain.loop).length;
  const counts = `${count(safe, "safe line")}, ${count(longChains, "long chain")}, ${count(loops, "loop")}.`;
  if (wantsEven === null) return counts;
  const name = seat => (seat === state.you ? "you" : state.seats[seat].name);
  const parity = `An ${wantsEven === mine() ? "even" : "odd"} count of long chains suits ${name(mine())}.`;
  return `${counts} ${parity} ${verdict}${favoured === null ? "" : ` It favours ${name(favoured)}.`}`;
}

function tally() {
  const row = state.coach && !watching() && results.find(row => row.opponent === other().name && row.board === room.board.name);
  const record = row ? ` Against ${row.opponent}: won ${row.wins}, drawn ${row.draws}, lost ${row.losses}.` : "";
  return `Round ${state.round} on ${boardInWords(room.board.name)}.${record}${state.undone ? " After an undo, this game is not counted." : ""}`;
}

function render() {
  if (!state) return;
  const { seats, over, you } = state;
  const coach = $("coaching").checked && state.coach;
  const marks = coach ? { chains: coach.chains, marked: advice?.line, labelled: true } : {};
  board.show({ ...state, toPlay: online() ? state.toPlay : null }, { ...marks, mine: mine() });
  showSeats($("seats"), { ...state, names: seats.map(seat => seat.name), mine: mine() });
  const text = status();
  if ($("status").textContent !== text) $("status").textContent = text;
  $("status").parentNode.classList.toggle("wordy", text.length > 30 || seats.some(seat => seat.away));
  document.title = you !== null && state.toPlay === you ? "● Your turn · doublecross" : "doublecross";

  const full = seats.length === 2, solo = state.coach && !watching();
  $("invite").hidden = full;
  $("code").textContent = room.code;
  if ($("link").value !== location.href) $("link").value = location.href;
  $("local").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  $("rename").hidden = Boolean(state.coach);

  const asked = Boolean(seats[you]?.wantsRematch);
  $("rematch").hidden = !over || seats.some(seat => seat.left);
  $("rematch").disabled = asked;
  $("rematch").textContent = state.coach ? "Next round" : asked ? "Rematch asked" : "Rematch";
  $("review").hidden = !over || !state.moves.length;
  $("pause").hidden = over || !watching();
  $("pause").textContent = state.paused ? "Go on" : "Pause";
  $("undo").hidden = over || !solo;
  $("undo").disabled = state.moves.length <= you;
  $("download").hidden = !full;
  $("coach-switch").hidden = !state.coach;
  $("hint").hidden = !coach || over || !solo;
  $("hint").disabled = state.toPlay !== you;
  $("coach").hidden = !coach;
  $("counts").textContent = coach && !over ? coachCounts(coach) : "";
  $("advice").textContent = advice?.text ?? "";
  $("tally").textContent = tally();
  showClock();
}

// The time that matters most: yours if it is your turn, or else the other's, to move or to come back.
function showClock() {
  const toReturn = state?.seats.find(seat => seat.secondsToReturn !== null)?.secondsToReturn ?? null;
  const toMove = toReturn !== null && state.toPlay !== state.you ? null : state?.secondsLeft ?? null;
  const parts = [[toReturn, "s to come back"], [toMove, toReturn === null ? "s" : "s to move"]].filter(([left]) => left !== null);
  $("clock").textContent = parts.map(([left, words]) => `${secondsFrom(left)} ${words}`).join(", ");
  $("clock").classList.toggle("urgent", parts.some(([left]) => secondsFrom(left) <= 10));
}

function withRecord(use) {
  onRecord = use;
  send({ type: "record" });
}

for (const type of ["rematch", "hint", "undo", "pause"]) {
  $(type).onclick = () => {
    send({ type });
    if (type !== "pause") focusBoard(); // the button may be about to go
  };
}
$("review").onclick = () => withRecord(text => studyRecord(text, { mine: mine(), you: state.you }));
$("download").onclick = () => withRecord(text => {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `game-${room.code}-${state.round}.json` }).click();
});
$("rename").onsubmit = event => {
  event.preventDefault();
  const field = event.target.elements.name;
  if (field.value.trim()) send({ type: "rename", name: (localStorage.name = $("name").value = field.value) });
  field.value = "";
  focusBoard();
};
$("leave").onclick = () => {
  if (!mayLeave()) return;
  send({ type: "leave" });
  toMenu();
};
$("coaching").checked = localStorage.coach === "true";
$("coaching").onchange = () => {
  localStorage.coach = $("coaching").checked;
  consultCoach();
};
$("glossary").append(Object.assign($("words").cloneNode(true), { id: "" }));
$("link").onfocus = () => $("link").select();
setInterval(() => showing() === "game" && showClock(), 250);
