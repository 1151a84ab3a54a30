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
    if (place === "study") resumeStudy();
    else if (showing() !== place) startLesson(Number(detail) - 1);
  } else {
    const reviewing = detail === "review" && resumeStudy();
    if (!reviewing) showGame(place);
    join(place);
  }
}

on("open", () => {
  notify("");
  follow();
});
addEventListener("hashchange", follow);
$("back").onclick = () => history.back();
if (/^(study|lesson)/.test(address())) follow();
connect();
