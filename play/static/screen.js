// What every view shares: finding and making elements, switching views, and telling the person something.

import { boardInWords } from "./words.js";

const DOUBLE_CLICK = { milliseconds: 500, pixels: 24 };

export const $ = id => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A text as nodes, in which no line's name can break at its hyphen.
export const unbroken = text => text.split(/(\b[a-z]\d+-[a-z]\d+\b)/).map((part, k) => (k % 2 ? make("span", { className: "line-name" }, part) : part));

// Leaves a text alone if it is the same, so that a screen reader does not say it again.
export function write(id, text) {
  if ($(id).textContent !== text) $(id).replaceChildren(...unbroken(text));
}

export const say = text => ($("spoken").textContent = text ?? "");

export const rulesInWords = ({ misere, extra_turn }) =>
  [misere && "Misère: fewer boxes wins.", !extra_turn && "A box earns no extra move."].filter(Boolean).join(" ");

// A banner stands in the place of the page's title, and so covers nothing.
export function notify(message, where = "notice") {
  const text = message.replace(/shape(-[01]+)+/g, boardInWords);
  if (text && text !== $(where).textContent) scrollTo(0, 0);
  $(where).textContent = text;
  $(where).hidden = !text;
}

// A button for a list, beside one that takes it off the list.
export const removable = (button, ariaLabel, onclick) => make("div", { className: "removable" }, button, make("button", { ariaLabel, title: ariaLabel, onclick }, "×"));

export function download(name, text) {
  make("a", { href: URL.createObjectURL(new Blob([text])), download: name }).click();
}

export const showing = () => document.querySelector("main:not([hidden])").id;

export function view(id) {
  if (id === showing()) return;
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== id;
  $("help").hidden = id !== "menu";
  $("leave").hidden = id !== "game" && id !== "alone";
  $("back").hidden = id !== "study" && id !== "lesson";
  notify("");
  scrollTo(0, 0);
  focusBoard();
}

export function focusBoard() {
  $(showing()).querySelector(".board")?.focus({ preventScroll: true });
}

// The scores, with `mine` on the left in the first colour.
export function showSeats(box, { names, initials, score, toPlay, mine, you = null }) {
  box.replaceChildren(...[mine, 1 - mine].map((seat, side) => make("div",
    { className: `seat seat${side}${seat === toPlay ? " to-play" : ""}` },
    make("b", { className: "initial" }, initials[seat]),
    make("span", { className: "who" },
      make("span", { className: "name" }, names[seat] ?? "…"),
      seat === you && names[seat] !== "You" ? make("small", { className: "you" }, "you") : ""),
    make("b", { className: "score" }, score[seat]),
  )));
}

// The second half of a double click must not land on what has taken the place of the first half's button.
let lastClick = null, echo = false;
addEventListener("pointerdown", event => {
  echo = lastClick !== null && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK.milliseconds
    && Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < DOUBLE_CLICK.pixels
    && lastClick.target.closest("[hidden]") !== null;
  if (echo) event.stopPropagation();
}, true);
addEventListener("click", event => {
  if (echo && event.detail) {
    event.stopPropagation();
    event.preventDefault();
  } else lastClick = event;
}, true);
$("notice").onclick = () => notify("");
