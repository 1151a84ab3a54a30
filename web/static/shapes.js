// Choosing a shape: pick a ready one, or tap one out on a grid.

const SIDE = 7;
const READY = {
  Cross: "01110-11111-11111-11111-01110",
  Ring: "11111-11111-11011-11111-11111",
  Heart: "0110110-1111111-1111111-0111110-0011100-0001000",
  Steps: "10000-11000-11100-11110-11111",
};

// Fills `box` with the controls. `onChange` is called when the person changes the shape, whose name is then in `name`.
export class ShapePicker {
  constructor(box, onChange) {
    const button = (properties, act) => {
      const node = Object.assign(document.createElement("button"), { type: "button", ...properties });
      node.onclick = () => {
        act(node);
        onChange();
      };
      return node;
    };
    const add = (tag, properties) => box.appendChild(Object.assign(document.createElement(tag), properties));
    const ready = add("div", { className: "ready" });
    add("p", { textContent: "Or tap a square below to add or remove a box." });
    const grid = add("div", { className: "grid" });
    box.classList.add("shapes");
    ready.append(...Object.entries(READY).map(([textContent, rows]) => button({ textContent }, () => (this.name = `shape-${rows}`))));
    this.boxes = Array.from({ length: SIDE }, (_, row) => Array.from({ length: SIDE }, (_, column) =>
      button({ ariaLabel: `Row ${row + 1}, column ${column + 1}` }, node => {
        const isLast = isOn(node) && this.boxes.flat().filter(isOn).length === 1;
        node.setAttribute("aria-pressed", isLast || !isOn(node));
      })));
    grid.append(...this.boxes.flat());
    this.name = `shape-${READY.Cross}`;
  }

  // Without the empty rows and columns round it.
  get name() {
    const trimmed = (items, used) => items.slice(items.findIndex(used), items.findLastIndex(used) + 1);
    const rows = trimmed(this.boxes, row => row.some(isOn));
    return ["shape", ...rows.map(row => trimmed(row, (_, k) => rows.some(row => isOn(row[k]))).map(node => Number(isOn(node))).join(""))].join("-");
  }

  set name(name) {
    const rows = name.split("-").slice(1);
    const [top, left] = [rows, rows[0]].map(side => (SIDE - side.length) >> 1);
    this.boxes.forEach((row, r) => row.forEach((node, c) => node.setAttribute("aria-pressed", rows[r - top]?.[c - left] === "1")));
  }
}

const isOn = node => node.getAttribute("aria-pressed") === "true";
