// Starts the page, and takes it to where its address says.

import { join, seated, toMenu } from "./game.js";
import { connect, on, send } from "./link.js";
import "./menu.js";
import { $, showing, view } from "./screen.js";

on("open", () => {
  if (location.hash) join(location.hash.slice(1));
  else if (showing() === "alone") send({ type: "find", name: $("name").value });
  send({ type: "games" });
});
addEventListener("hashchange", () => location.hash && join(location.hash.slice(1)));
addEventListener("focus", () => showing() === "menu" && send({ type: "games" }));
$("back").onclick = () => (seated() ? view("game") : toMenu());
connect();
