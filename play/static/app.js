// Starts the page, and takes it to where its address says.

import { address } from "./address.js";
import { join, showGame, stepOut, toMenu } from "./game.js";
import { startLesson } from "./lesson.js";
import { connect, on, send } from "./link.js";
import "./menu.js";
import "./records.js";
import { $, notify, showing } from "./screen.js";
import { resumeStudy } from "./study.js";

// An address that needs the server is followed again whenever the connection opens.
function follow() {
  const [place, detail] = address().split("/");
  if (place === "") toMenu();
  else if (place === "waiting") send({ type: "find", name: $("name").value });
  else if (place === "study" || place === "lesson") {
    stepOut();
    if (showing() !== place) (place === "study" ? resumeStudy : startLesson)(Number(detail) - 1);
  } else {
    if (detail !== "review" || !(showing() === "study" || resumeStudy())) showGame(place);
    join(place);
  }
}

on("open", () => {
  notify("");
  follow();
});
addEventListener("hashchange", follow);
addEventListener("focus", () => showing() === "menu" && send({ type: "games" }));
$("back").onclick = () => history.back();
if (/^(study|lesson)/.test(address())) follow();
connect();
