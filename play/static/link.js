// The connection to the server. It notices a silence, and comes back by itself.

import { notify } from "./screen.js";

const SILENT = 5000; // milliseconds; the server speaks every two seconds
const CONNECTING = 10000;

let socket, heard, queued = null;
const OWED = "owed"; // the rooms that the person has left, until the server has heard
const handlers = {};

// Besides the server's messages, there are "open" and "lost".
export const on = (type, handle) => (handlers[type] ??= []).push(handle);
const emit = message => handlers[message.type]?.forEach(handle => handle(message));

export const online = () => socket?.readyState === WebSocket.OPEN;

export function send(message) {
  if (online()) socket.send(JSON.stringify(message));
}

// Sends now, or as soon as there is a connection. Only the last wish counts.
export function sendSoon(message) {
  notify("");
  if (online()) send(message);
  else queued = message;
}

// The seat is given up even if the connection is lost, or the page is closed before it is back.
export function giveUp(code) {
  localStorage[OWED] = JSON.stringify([...owed(), code]);
  send({ type: "remove", code });
}

const owed = () => JSON.parse(localStorage[OWED] ?? "[]");

function secret() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return (localStorage.person ??= [...bytes].map(byte => byte.toString(16).padStart(2, "0")).join(""));
}

export function connect() {
  if (socket) return;
  socket = new WebSocket(new URL("ws", location.href.split("#")[0].replace(/^http/, "ws")));
  heard = Date.now();
  socket.onopen = () => {
    send({ type: "hello", person: secret() });
    for (const code of owed()) send({ type: "remove", code });
    if (queued) send(queued);
    else emit({ type: "open" });
    queued = null;
  };
  socket.onmessage = ({ data }) => {
    heard = Date.now();
    notify("", "offline");
    emit(JSON.parse(data));
  };
  socket.onclose = ({ reason }) => lose(reason || "The connection is lost.", reason ? 5000 : 1000);
}

function lose(why, wait) {
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
  notify(`${why} Trying again…`, "offline");
  emit({ type: "lost" });
  setTimeout(connect, wait);
}

function check() {
  if (socket && Date.now() - heard > (online() ? SILENT : CONNECTING)) lose("The server does not answer.", 0);
}

on("removed", ({ code }) => (localStorage[OWED] = JSON.stringify(owed().filter(other => other !== code))));
on("beat", () => send({ type: "beat" }));
setInterval(check, 500);
// A phone that has been in another app should not wait for a timer.
document.addEventListener("visibilitychange", () => document.hidden || (socket ? check() : connect()));
addEventListener("online", connect);
