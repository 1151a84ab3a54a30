// A game in a room: sends what the person asks for, and shows what the server says.

import { address, setAddress } from "./address.js";
import { Board } from "./board.js";
import { giveUp, on, online, send, sendSoon } from "./link.js";
import { $, download, focusBoard, notify, rulesInWords, say, showing, showSeats, view, write } from "./screen.js";
import { reviewGame } from "./study.js";
import { boardInWords, count } from "./words.js";

let room = null, state = null, advice = null, results = [];
let received; // when `state` came, which its clocks count from
let onRecord; // what to do with the record that was asked for
const board = new Board($("board"), { onDraw: line => send({ type: "move", line }), onChoose: say });
const rematchButtons = [$("rematch"), $("rematch-from-review")];

const other = () => state.seats[1 - state.you];
const watching = () => state.you === null;
// Whose colour is the first: yours, or that of whoever began the first round.
const mine = () => state.you ?? (state.round + 1) % 2;
const secondsFrom = seconds => Math.max(0, Math.ceil(seconds - (performance.now() - received) / 1000));

const reviewing = () => address().includes("/review");

// Goes away from the room or the queue. A seat is kept, and the menu leads back to it.
export function stepOut() {
  send({ type: "menu" });
  forgetRoom();
}

function forgetRoom() {
  room = state = null;
  document.title = "doublecross";
  $("room-news").hidden = true;
}

export function toMenu() {
  stepOut();
  setAddress("");
  view("menu");
  send({ type: "games" });
}

export function showGame(code) {
  setAddress(code);
  if (code === room?.code) view("game");
}

function mayLeave() {
  if (!state || state.toPlay === null || watching()) return true;
  if (state.opponent) return !state.moves.length || confirm("Leave this game unfinished? It will not be kept.");
  if (state.secondsLeft !== null) return confirm("Leave, and lose this game?");
  return !state.moves.length || confirm("Leave this game unfinished?");
}

// Takes a code as people type it, or a whole link. Any present game is kept, and the menu leads back to it.
export function join(typed) {
  const code = typed.split("#").at(-1).split("/")[0].replace(/%[\dA-F]{2}|[\W_]/gi, "").toUpperCase().slice(0, 64);
  const free = code === room?.code || typeof state?.secondsLeft !== "number";
  const wish = { type: "join", code, name: $("name").value, ask_name: !$("name").value.trim(), reviewing: reviewing() };
  if (free || confirm("Go to the other game? This one goes on, and its clock is running.")) sendSoon(wish);
  if (room && code !== room.code) showGame(room.code);
}

on("seated", message => {
  const returning = message.code === room?.code;
  room = message;
  if (returning) {
    if (!address().startsWith(`${room.code}/`)) showGame(room.code);
    return;
  }
  state = advice = null;
  board.build(room.board);
  $("rules").textContent = rulesInWords(room.rules);
  if (!address().startsWith(`${room.code}/review`)) showGame(room.code);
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
  if (!state.over) showGame(room.code); // a game that is on comes before any review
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
on("alone", ({ message }) => {
  forgetRoom();
  setAddress("waiting");
  view("alone");
  notify(message);
});
on("lost", () => {
  advice = null;
  render();
});
on("closed", ({ message, code }) => {
  if (!room || !code || code === room.code) {
    forgetRoom();
    if (reviewing()) return; // which needs no room
    toMenu();
  }
  notify(message);
});
on("error", ({ message }) => {
  if (!room && showing() === "menu") toMenu(); // the address led nowhere
  notify(message);
  render();
});

function consultCoach() {
  if (state.coach && state.over && !watching() && $("coaching").checked && advice?.type !== "review") {
    advice = { type: "review", text: "Looking back over the game…" };
    send({ type: "review" });
  }
  render();
}

function coachCounts({ safe, longChains, favoured, chains, offered, wantsEven, count: verdict }) {
  const standing = chains.filter(chain => !chain.opened), long = standing.filter(chain => chain.long).length;
  const pieces = [count(long, "long chain"), count(standing.filter(chain => chain.loop).length, "loop")];
  const parts = [count(safe, "safe line"), ...(room.rules.extra_turn ? pieces : [])];
  const counts = `${[...parts, ...(offered ? [`${count(offered, "box", "boxes")} on offer`] : [])].join(", ")}.`;
  if (wantsEven === null) return counts;
  const name = seat => (seat === state.you ? "you" : state.seats[seat].name);
  const parity = `An ${wantsEven === mine() ? "even" : "odd"} count of long chains suits ${name(mine())}.`;
  const dealt = longChains > long ? " That includes the chain on offer, if it is double-dealt." : "";
  if (advice?.type === "hint" && advice.text.includes("proven")) return `${counts} ${parity} The hint is proven, so trust it over the count.`;
  return `${counts} ${parity} ${verdict}${dealt}${favoured === null ? "" : ` It favours ${name(favoured)}.`}`;
}

function tally() {
  const row = state.coach && !watching() && results.find(row => row.opponent === state.opponent && row.board === room.board.name);
  const record = row ? ` Against ${other().name}: won ${row.wins}, drawn ${row.draws}, lost ${row.losses}.` : "";
  const help = state.undone ? "an undo" : state.hinted ? "a hint" : "";
  return `Round ${state.round} on ${boardInWords(room.board.name)}.${record}${help && ` After ${help}, this game is counted apart, as helped.`}`;
}

function render() {
  if (!state) return;
  const { seats, over, you } = state;
  const coach = $("coaching").checked ? state.coach : null;
  const hint = advice?.type === "hint" ? advice : null, lastWord = coach && !hint ? advice : null;
  const marks = { chains: coach?.chains, takeable: coach?.takeable, marked: (hint ?? lastWord)?.line, labelled: Boolean(coach || hint) };
  board.show({ ...state, toPlay: online() ? state.toPlay : null }, { ...marks, mine: mine() });
  showSeats($("seats"), { ...state, names: seats.map(seat => seat.name), mine: mine() });
  const text = state.message;
  write("status", text);
  write("advice", hint?.text ?? "");
  $("status").classList.toggle("unseen", Boolean(hint));
  $("status").parentNode.classList.toggle("wordy", Boolean(hint) || text.length > 30 || seats.some(seat => seat.away));
  document.title = you !== null && state.toPlay === you ? "● Your turn · doublecross" : "doublecross";

  const full = seats.length === 2, solo = state.coach && !watching();
  $("invite").hidden = full;
  $("code").textContent = room.code;
  if ($("link").value !== location.href) $("link").value = location.href;
  $("local").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  $("rename").hidden = Boolean(state.coach);
  $("naming").hidden = !seats[you]?.naming;

  const asked = Boolean(seats[you]?.wantsRematch);
  for (const button of rematchButtons) {
    button.hidden = !over || seats.some(seat => seat.left);
    button.disabled = asked;
    button.textContent = state.coach ? "Next round" : asked ? "Rematch asked" : "Rematch";
  }
  $("room-news").hidden = Boolean(state.coach);
  write("room-status", text);
  $("to-menu").hidden = !seats.some(seat => seat.left);
  $("review").hidden = !over || !state.moves.length;
  $("pause").hidden = over || !watching();
  $("pause").textContent = state.paused ? "Go on" : "Pause";
  $("undo").hidden = over || !solo;
  $("undo").disabled = state.moves.length <= you;
  $("download").hidden = !full;
  $("coach-switch").hidden = !state.coach;
  $("hint").hidden = over || !solo;
  $("hint").disabled = state.toPlay !== you;
  $("coach").hidden = !coach;
  $("counts").textContent = coach && !over ? coachCounts(coach) : "";
  write("last-word", lastWord?.text ?? "");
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

const request = type => () => {
  send({ type, round: state.round });
  if (type !== "pause") focusBoard(); // the button may be about to go
};
for (const type of ["hint", "undo", "pause"]) $(type).onclick = request(type);
for (const button of rematchButtons) button.onclick = request("rematch");
$("review").onclick = () => withRecord(text => reviewGame(text, { mine: mine(), you: state.you, address: `${room.code}/review/${state.round}` }));
$("download").onclick = () => withRecord(text => download(`game-${room.code}-${state.round}.json`, text));
$("rename").onsubmit = event => {
  event.preventDefault();
  const field = event.target.elements.name;
  if (field.value.trim()) localStorage.name = $("name").value = field.value;
  send({ type: "rename", name: field.value });
  field.value = "";
  focusBoard();
};
$("leave").onclick = $("to-menu").onclick = () => {
  if (!mayLeave()) return;
  if (room) giveUp(room.code);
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
