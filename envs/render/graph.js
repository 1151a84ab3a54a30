// The chance after each move of a game.

const LEFT = 42, RIGHT = 12, TOP = 20, BOTTOM = 24; // pixels round the plot
const NEAR_DOT = 12; // pixels

// Draws `stages` for the player in `seat`, with a mark at `move`. A click gives `onPick` the nearest move,
// or that of a dot close by.
export function drawGraph(graph, stages, { move, decided, seat = 0, onPick }) {
  const last = stages.length - 1;
  const moveWidth = (graph.clientWidth - LEFT - RIGHT) / Math.max(1, last);
  const x = move => LEFT + move * moveWidth;
  const y = chance => TOP + (1 - chance) * (graph.clientHeight - TOP - BOTTOM);
  const at = move => `${x(move)},${y(seat ? 1 - stages[move].chance : stages[move].chance)}`;
  const put = (tag, attributes, text = "") => {
    const node = graph.appendChild(document.createElementNS(graph.namespaceURI, tag));
    for (const key in attributes) node.setAttribute(key, attributes[key]);
    node.textContent = text;
  };
  const upright = (move, kind) => put("line", { x1: x(move), x2: x(move), y1: y(0), y2: y(1), class: kind });

  graph.replaceChildren();
  if (moveWidth <= 0) return; // it is out of view
  for (const chance of [0, 0.5, 1]) {
    put("line", { x1: x(0), x2: x(last), y1: y(chance), y2: y(chance) });
    put("text", { x: LEFT - 8, y: y(chance) + 4, "text-anchor": "end" }, `${100 * chance}%`);
  }
  const every = [1, 2, 5, 10, 20, 50, 100, 200].find(every => every * moveWidth > 36) ?? 500;
  for (let tick = 0; tick <= last; tick += every) put("text", { x: x(tick), y: y(0) + 19, "text-anchor": "middle" }, tick);
  if (decided) {
    upright(decided, "decided");
    put("text", { x: Math.min(x(decided), graph.clientWidth - 26), y: 11, "text-anchor": "middle" }, "decided");
  }
  upright(move, "now");

  const paths = { exact: "", estimated: "" };
  for (let move = 1; move <= last; move++) {
    const kind = stages[move].exact && stages[move - 1].exact ? "exact" : "estimated";
    paths[kind] += `${paths[kind].endsWith(at(move - 1)) ? "" : `M${at(move - 1)}`}L${at(move)}`;
  }
  for (const id in paths) put("path", { id, d: paths[id] });
  stages.forEach((stage, move) => {
    const [cx, cy] = at(move).split(",");
    if (stage.verdict) put("circle", { cx, cy, r: 4, class: stage.player === seat ? "own" : "other" });
  });
  graph.onclick = event => {
    const { left, top } = graph.getBoundingClientRect(), clicked = [event.clientX - left, event.clientY - top];
    const away = move => Math.hypot(...at(move).split(",").map((value, axis) => value - clicked[axis]));
    const [dot] = [...stages.keys()].filter(move => stages[move].verdict && away(move) < NEAR_DOT).sort((a, b) => away(a) - away(b));
    onPick(dot ?? Math.min(last, Math.max(0, Math.round((clicked[0] - LEFT) / moveWidth))));
  };
}
