// What the tab keeps of its analysis board and its reviews, each under its address.
//
// A study has the `record` and whose it is (`mine`, `you`); its `variations`, the `current` one and how many of its moves
// are shown (`at`); the server's `findings`, and its `best` lines by the moves to each position; and the menu's `variant` when it was last opened.

const VERSION = 2;
const KEYS = /^(study|review)/;

// Version 1 had one line of the person's own.
function upToDate({ own, aside, ...study }) {
  if (study.version !== 1) return study;
  return { ...study, version: VERSION, variations: [study.record.moves, ...(own.length ? [own] : [])], current: Number(aside) };
}

const stored = () => Object.keys(sessionStorage).filter(key => KEYS.test(key)).map(key => [key, upToDate(JSON.parse(sessionStorage[key]))]);

export const allStudies = () => stored().map(([, study]) => study).filter(study => study.version === VERSION);

export const keptAt = address => allStudies().find(study => study.address === address);

const keyOf = ({ address }) => (address === "study" ? "study" : `review ${address}`);

export function keep(study) {
  sessionStorage[keyOf(study)] = JSON.stringify({ ...study, version: VERSION });
}

// Keeps a study that is being opened. Other reviews go, unless they hold variations.
export function keepNew(study) {
  for (const [key, other] of stored()) {
    if (other.address === study.address || (key !== "study" && other.variations.length === 1)) sessionStorage.removeItem(key);
  }
  keep(study);
}
