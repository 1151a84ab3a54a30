const INK = ["#1d5fb4", "#b45309"], FILL = ["#c9def8", "#fcdfb3"];

function add(svg, tag, attributes, text = "") {
  const node = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const key in attributes) node.setAttribute(key, attributes[key]);
  node.textContent = text;
  return node;
}

// Draws a game after so many moves, and returns a caption.
function drawGame(svg, board, game, move) {
  const points = dots => dots.map(dot => board.dots[dot]);
  const [width, height] = [0, 1].map(axis => Math.max(...board.dots.map(dot => dot[axis])));
  const score = [0, 0];
  svg.setAttribute("viewBox", `-.55 -.55 ${width + 1.1} ${height + .85}`);
  svg.replaceChildren();
  board.cells.forEach((dots, cell) => {
    const owner = game.owners[cell];
    if (game.closedAt[cell] > move) return add(svg, "polygon", { points: points(dots), fill: "#f0ece2" });
    const [x, y] = [0, 1].map(axis => points(dots).reduce((sum, p) => sum + p[axis], 0) / dots.length);
    score[owner]++;
    add(svg, "polygon", { points: points(dots), fill: FILL[owner] });
    add(svg, "text", { x, y, fill: INK[owner], "font-size": dots.length / 10 }, game.initials[owner]);
  });
  const drawn = new Set([...board.drawnAtStart, ...game.moves.slice(0, move)]);
  board.lines.forEach((dots, line) => {
    const [stroke, width] = line === game.moves[move - 1] ? ["#e0186c", .12] : drawn.has(line) ? ["#2b2f36", .07] : ["#e6e1d6", .03];
    add(svg, "polyline", { points: points(dots), stroke, "stroke-width": width });
  });
  for (const [cx, cy] of board.dots) add(svg, "circle", { cx, cy, r: .08, fill: "#2b2f36" });
  for (const [x, y, text] of board.labels) add(svg, "text", { x, y, fill: "#7c8088", "font-size": .2 }, text);
  const seats = game.players.map((name, seat) => `${name}${name === game.initials[seat] ? "" : ` (${game.initials[seat]})`} ${score[seat]}`);
  return `Move ${move} of ${game.moves.length}: ${seats.join(", ")}.`;
}

// Wires up the slider, its two buttons and the arrow keys.
function stepBy(slider, show) {
  const step = by => { slider.stepUp(by); show(); };
  slider.oninput = show;
  document.getElementById("back").onclick = () => step(-1);
  document.getElementById("next").onclick = () => step(1);
  addEventListener("keydown", event => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !event.altKey && !event.target.matches("input, select")) step(by);
  });
}
