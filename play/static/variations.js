// The tree of variations on the analysis board. It is kept as the moves to each of its leaves, the record's own first.

// How many moves two lines of play have in common.
export function shared(a, b) {
  const first = a.findIndex((move, k) => move !== b[k]);
  return first < 0 ? a.length : first;
}

// Returns the number of a variation that begins with these moves, and grows the tree if it has none.
export function follow(variations, current, moves) {
  const has = variation => shared(moves, variation) === moves.length;
  const found = [0, current, ...variations.keys()].find(number => has(variations[number]));
  if (found !== undefined) return found;
  const ending = variations.findIndex((variation, number) => number && shared(variation, moves) === variation.length);
  if (ending < 0) return variations.push(moves) - 1;
  variations[ending] = moves;
  return ending;
}

// All but the record's, each under the earlier one that it leaves last, with the move at which it does.
export function outline(variations) {
  const branches = variations.map((moves, number) => {
    const common = variations.slice(0, number).map(earlier => shared(moves, earlier)), from = Math.max(...common);
    return { number, from, parent: common.indexOf(from) };
  });
  const under = (parent, depth) => branches.filter(branch => branch.parent === parent).sort((a, b) => a.from - b.from)
    .flatMap(branch => [{ ...branch, depth }, ...under(branch.number, depth + 1)]);
  return under(0, 0);
}
