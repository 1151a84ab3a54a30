// The page: sends what the person asks for, and shows what the server says.

import { Board } from "./board.js";

const $ = id => document.getElementById(id);
const TIERS = ["easy", "medium", "hard", "expert"];
const BOTS = ["random", "careless", "greedy", "doublecross", "chainrule", "solver"];

let socket, room, state, advice, deadline, results = [];
const unsent = [];
const board = new Board($("board"), {
  onDraw: line => send({ type: "move", line }),
  onChoose: name => ($("spoken").textContent = name),
});

function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  else if (!room) unsent.push(message);
}

function sendNamed(message) {
  localStorage.name = $("name").value;
  notify("");
  send({ ...message, name: $("name").value });
}

function notify(text) {
  $("notice").textContent = text;
  $("notice").hidden = !text;
}

function view(id) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== id;
  $("leave").hidden = id === "menu";
  if (id === "game") return;
  room = state = null;
  history.replaceState(null, "", location.pathname);
}

// This tab's own seat if it has one. Else one that another tab held, in case that tab is gone.
function join(code) {
  code = code.replace(/\s/g, "").toUpperCase();
  const [own, other] = [sessionStorage, localStorage].map(store => JSON.parse(store.seat ?? "{}"));
  const token = [own, other].find(seat => seat.code === code)?.token ?? "";
  sendNamed({ type: "join", code, token, take_over: own.code === code });
}

function connect() {
  socket = new WebSocket(new URL("ws", location.href.split("#")[0].replace(/^http/, "ws")));
  socket.onopen = () => {
    notify("");
    if (location.hash) join(location.hash.slice(1));
    else if (!$("alone").hidden) sendNamed({ type: "find" });
    unsent.splice(0).forEach(send);
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    handlers[message.type](message);
  };
  socket.onclose = ({ reason }) => {
    notify(`${reason || "The connection is lost."} Trying again…`);
    setTimeout(connect, 1000);
  };
}

const handlers = {
  welcome({ opponents }) {
    const chosen = new FormData($("solo")).get("opponent") ?? "medium";
    document.querySelectorAll("[name=opponent]").forEach(input => input.parentNode.remove());
    for (const name of opponents) {
      const group = $(TIERS.includes(name) ? "tiers" : BOTS.includes(name) ? "bots" : "yours");
      const input = Object.assign(document.createElement("input"), { type: "radio", name: "opponent", value: name, checked: name === chosen });
      const text = Object.assign(document.createElement("span"), { textContent: name });
      group.appendChild(document.createElement("label")).append(input, text);
      group.hidden = false;
    }
  },
  results({ rows }) {
    results = rows;
    const body = $("results").querySelector("tbody");
    body.replaceChildren();
    for (const { opponent, board, wins, draws, losses } of rows) {
      const row = body.insertRow();
      for (const cell of [opponent, board, wins, draws, losses]) row.insertCell().textContent = cell;
    }
    $("results").hidden = !rows.length;
    if (state) render();
  },
  seated(message) {
    room = message;
    state = null;
    sessionStorage.seat = localStorage.seat = JSON.stringify({ code: room.code, token: room.token });
    history.replaceState(null, "", `#${room.code}`);
    board.build(room.board);
    view("game");
    $("board").focus({ preventScroll: true });
  },
  state(message) {
    if (!room) return;
    const moved = message.moves.length !== state?.moves.length;
    state = message;
    deadline = state.secondsLeft === null ? null : performance.now() + 1000 * state.secondsLeft;
    if (moved) {
      advice = null;
      notify("");
      $("spoken").textContent = room.board.names[state.moves.at(-1)] ?? "";
    }
    consultCoach();
  },
  hint: takeAdvice,
  review: takeAdvice,
  record({ text }) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: `game-${room.code}-${state.round}.json` }).click();
  },
  alone: () => view("alone"),
  closed({ message }) {
    view("menu");
    notify(message);
  },
  error({ message }) {
    if (!room) history.replaceState(null, "", location.pathname);
    notify(message);
  },
};

function takeAdvice(message) {
  if (message.round !== state?.round || message.move !== state.moves.length) return;
  advice = message;
  render();
}

function consultCoach() {
  if (state.coach && state.over && $("coaching").checked && !advice) {
    advice = { text: "Looking back over the game…" };
    send({ type: "review" });
  }
  render();
}

function status() {
  const other = state.seats[1 - state.you];
  if (!other) return "Waiting for the other player.";
  if (state.over) {
    const result = state.winner === null ? "A draw." : state.winner === state.you ? "You win!" : `${other.name} wins.`;
    const after = other.left && !state.forfeit ? ` ${other.name} has left.` : other.wantsRematch ? ` ${other.name} wants a rematch.` : "";
    return `${state.forfeit ? `${state.forfeit}. ` : ""}${result}${after}`;
  }
  const turn = state.toPlay === state.you ? "Your turn." : `${other.name} to play.`;
  return other.away ? `${turn} ${other.name} has dropped out, and has a minute to come back.` : turn;
}

function coachCounts({ safe, longChains, favoured, chains }) {
  const count = (n, thing) => `${n} ${thing}${n === 1 ? "" : "s"}`;
  const loops = chains.filter(chain => chain.loop).length;
  const counts = `${count(safe, "safe line")}, ${count(longChains, "long chain")}, ${count(loops, "loop")}.`;
  if (favoured === null) return counts;
  return `${counts} If the count stays so, the long chain rule favours ${favoured === state.you ? "you" : state.seats[favoured].name}.`;
}

function render() {
  const [you, other] = [state.seats[state.you], state.seats[1 - state.you]];
  const coach = $("coaching").checked && state.coach;
  board.show(state, { chains: coach ? coach.chains : [], marked: coach ? advice?.line : null });
  [...$("seats").children].forEach((node, seat) => {
    const texts = [state.initials[seat], state.seats[seat]?.name ?? "…", state.score[seat]];
    texts.forEach((text, k) => (node.children[k].textContent = text));
    node.classList.toggle("to-play", seat === state.toPlay);
  });
  $("status").textContent = status();

  $("invite").hidden = Boolean(other);
  $("code").textContent = room.code;
  $("link").value = location.href;
  $("local").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);

  $("rematch").hidden = !state.over || other.left;
  $("rematch").disabled = you.wantsRematch;
  $("rematch").textContent = state.coach ? "Next round" : you.wantsRematch ? "Rematch asked" : "Rematch";
  $("download").hidden = !other;
  $("coach-switch").hidden = !state.coach;
  $("hint").hidden = !coach || state.over;
  $("hint").disabled = state.toPlay !== state.you;
  $("coach").hidden = !coach;
  $("counts").textContent = coach && !state.over ? coachCounts(coach) : "";
  $("advice").textContent = advice?.text ?? "";

  const row = state.coach && results.find(r => r.opponent === other.name && r.board === room.board.name);
  const tally = row ? ` Against ${row.opponent}: won ${row.wins}, drawn ${row.draws}, lost ${row.losses}.` : "";
  $("tally").textContent = `Round ${state.round} on ${room.board.name}.${tally}`;
  showClock();
}

function showClock() {
  const seconds = state && deadline ? Math.max(0, Math.ceil((deadline - performance.now()) / 1000)) : null;
  $("clock").textContent = seconds === null ? "" : `${seconds} s`;
  $("clock").classList.toggle("short", seconds <= 10);
}

function playComputer(event) {
  event.preventDefault();
  const form = Object.fromEntries(new FormData($("solo")));
  const rules = { misere: "misere" in form, extra_turn: "extra_turn" in form, start: form.start };
  sendNamed({ type: "solo", opponent: form.opponent ?? "medium", board: form.other.trim() || form.board, ...rules });
}

$("solo").onsubmit = $("instead").onclick = playComputer;
$("solo").onchange = ({ target }) => {
  if (target.name === "board") $("solo").elements.other.value = "";
};
$("join").onsubmit = event => {
  event.preventDefault();
  join(event.target.elements.code.value);
};
for (const type of ["create", "find"]) $(type).onclick = () => sendNamed({ type });
for (const type of ["rematch", "hint"]) $(type).onclick = () => send({ type });
$("download").onclick = () => send({ type: "record" });
$("leave").onclick = () => {
  if (state && !state.coach && state.toPlay !== null && !confirm("Leave, and lose this game?")) return;
  send({ type: "leave" });
  view("menu");
};
$("coaching").onchange = () => {
  localStorage.coach = $("coaching").checked;
  consultCoach();
};
$("link").onfocus = () => $("link").select();
onhashchange = () => location.hash && join(location.hash.slice(1));

$("name").value = localStorage.name ?? "";
$("coaching").checked = localStorage.coach === "true";
setInterval(showClock, 250);
connect();
