// Names as people should read them.

export const count = (n, thing, things = `${thing}s`) => `${n} ${n === 1 ? thing : things}`;

export const playerInWords = name => name.replace(/^level(?=\d+$)/, "level ");

export const boardInWords = name => name
  .replace(/^shape[-01]+/, shape => `a shape of ${count(shape.replace(/[^1]/g, "").length, "box", "boxes")}`)
  .replace(/^tri(\d+)/, (_, side) => count(side * side, "triangle"));
