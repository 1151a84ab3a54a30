"""A skeleton's two keys in the table.

Its plain key is a sum over its strings, so a cut's is had from a few terms. Its shape's key costs
more, and is shared by its mirror images and by the same shape elsewhere on the board.
"""

from doublecross.agents.solver.search import Search
from doublecross.agents.solver.skeleton import FIRST_JUNCTION, GROUND, RING, unpack
from doublecross.agents.solver.table import scramble
from doublecross.core.jit import inline
from doublecross.core.types import Array

# Any two odd numbers would do for the ends that are no junction.
_GROUND_COLOUR = 0x632BE59BD9B4E019
_RING_COLOUR = 0x5BE0CD19137E2179


@inline
def stir(x: int) -> int:
    """A cheaper `scramble`, for numbers that need not all differ."""
    x = (x ^ x >> 32) * 0x3C6EF372FE94F82B
    return x ^ x >> 29


@inline
def plain_key(skeleton: Array, count: int) -> int:
    key = 0
    for k in range(count):
        key += scramble(skeleton[k])
    return key


@inline
def _colour(search: Search, skeleton: Array, count: int) -> int:
    """List the junctions, colour each by its strings, and return how many there are."""
    colours = search.colours
    for k in range(count):
        a, b, _ = unpack(skeleton[k])
        colours[a] = colours[b] = 0
    junctions = 0
    for k in range(count):
        a, b, length = unpack(skeleton[k])
        for end in (a, b):
            search.junctions[junctions] = end
            junctions += (end >= FIRST_JUNCTION) & (colours[end] == 0)
            colours[end] += stir(2 * length + (a == GROUND) + 1)
    colours[GROUND], colours[RING] = _GROUND_COLOUR, _RING_COLOUR
    return junctions


@inline
def _ties(search: Search, junctions: int) -> tuple[int, int]:
    """Count the pairs of junctions with one colour. Return one that has the lowest such colour."""
    ties = 0
    tied = GROUND
    for i in range(junctions):
        junction = search.junctions[i]
        colour = search.colours[junction]
        for j in range(i):
            if search.colours[search.junctions[j]] == colour:
                tied = junction if not ties or colour < search.colours[tied] else tied
                ties += 1
    return ties, tied


@inline
def _refine(search: Search, skeleton: Array, count: int, junctions: int) -> None:
    """Mix the colours of each junction's neighbours into its own."""
    colours, mixed = search.colours, search.next_colours
    for junction in search.junctions[:junctions]:
        mixed[junction] = 3 * colours[junction]
    for k in range(count):
        a, b, length = unpack(skeleton[k])
        mixed[a] += stir(colours[b] + length)
        mixed[b] += stir(colours[a] + length)
    for junction in search.junctions[:junctions]:
        colours[junction] = mixed[junction]


@inline
def shape_key(search: Search, skeleton: Array, count: int) -> int:
    """Return a hash of a skeleton that all but never depends on how it is numbered.

    Colours are refined until all differ; where that stalls, as at a symmetry, one junction is
    singled out. The strings, written with those colours, describe the skeleton in full. So
    different shapes never share a key by design.
    """
    colours = search.colours
    junctions = _colour(search, skeleton, count)
    ties, tied = _ties(search, junctions)
    while ties:
        before = ties
        _refine(search, skeleton, count, junctions)
        ties, tied = _ties(search, junctions)
        if ties >= before:
            colours[tied] = stir(colours[tied] + 1)
            ties, tied = _ties(search, junctions)
    # Colours are sums, so different pairs of them can have one sum until they are scrambled.
    for junction in search.junctions[:junctions]:
        colours[junction] = scramble(colours[junction])
    key = 0
    for k in range(count):
        a, b, length = unpack(skeleton[k])
        key += scramble(colours[a] + colours[b] + length)
    return key
