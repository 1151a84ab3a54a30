// Each screen has an address after the #, so that Back and reload work:
// none for the menu, CODE, CODE/review/ROUND, waiting, study and lesson/NUMBER.

export const address = () => location.hash.slice(1);

// Going deeper adds a step for Back to undo. Any other change takes the place of the present screen.
export function setAddress(next) {
  const now = address();
  if (next === now) return;
  const deeper = now === "" || next.startsWith(`${now}/`);
  history[deeper ? "pushState" : "replaceState"]("ours", "", next ? `#${next}` : location.pathname);
}

// Someone who comes by a link gets a menu to go back to.
if (history.state === null) {
  const first = address();
  history.replaceState("ours", "", location.pathname);
  setAddress(first);
}
