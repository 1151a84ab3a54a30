/**
 * Loads a tier, a level or a checkpoint. With a seed, a whole number, it repeats its games.
 * @param {ArrayBuffer | ArrayBufferView | string | URL} source The file's bytes or URL; from Node 20.16, also its path.
 * @param {{seed?: number}} [options]
 * @returns {Promise<Player>}
 */
export function loadPlayer(source: ArrayBuffer | ArrayBufferView | string | URL, { seed }?: {
    seed?: number;
}): Promise<Player>;
/** One game. Seat 0 moves first, and lines are numbered as in Python. */
export class Game {
    /**
     * @param {string} [board] Like 5x5, 6x6dots or tri4.
     * @param {Rules} [rules]
     */
    constructor(board?: string, rules?: Rules);
    /** @readonly */
    readonly board: Board;
    /** @readonly */
    readonly rules: {
        misere: boolean;
        extraTurn: boolean;
        start: "empty" | "swedish" | "icelandic";
    };
    /** Whether each line is drawn. */
    drawn: boolean[];
    /** The seat that owns each cell, or -1. */
    owners: number[];
    /** @type {number[]} */
    moves: number[];
    toPlay: number;
    /** The open lines. */
    get legal(): number[];
    get over(): boolean;
    /** The boxes of seat 0 and of seat 1. */
    get score(): number[];
    /** The seat that won; null for a draw or an unfinished game. */
    get winner(): number | null;
    /**
     * Draws a line, and returns how many boxes it closed.
     * @param {number | string} line Its number, or its name.
     */
    draw(line: number | string): number;
}
/** A tier: a network, and a way to sample from it. Made by `loadPlayer`. */
export class Player {
    /**
     * @param {Header} header
     * @param {Tensors} tensors
     * @param {() => number} random
     */
    constructor(header: Header, tensors: Tensors, random: () => number);
    header: Header;
    /** @type {Sampling} */
    sampling: Sampling;
    /**
     * Returns a line for the mover.
     * @param {Game} game
     */
    choose(game: Game): number;
    /**
     * Returns how likely `choose` is to pick each line.
     * @param {Game} game
     * @returns {number[]}
     */
    chances(game: Game): number[];
    /**
     * Returns the network's logit for each line, and the mover's value: near 1 for a win, -1 for a loss.
     * @param {Game} game
     * @returns {{logits: number[], value: number}}
     */
    evaluate(game: Game): {
        logits: number[];
        value: number;
    };
    #private;
}
export type Tensors = (name: string, ...shape: number[]) => Float32Array;
export type Vector = Float64Array | Float32Array | number[];
export type Rules = {
    /**
     * Fewer boxes wins.
     */
    misere?: boolean | undefined;
    /**
     * Closing a box earns another move, unless this is false.
     */
    extraTurn?: boolean | undefined;
    start?: "empty" | "swedish" | "icelandic" | undefined;
};
export type Board = {
    name: string;
    /**
     * Where to draw each dot, as x and y. A line is 1 long.
     */
    dots: number[][];
    /**
     * The two dots of each line.
     */
    lines: number[][];
    /**
     * The dots round each cell.
     */
    cells: number[][];
    /**
     * Of the lines, like a1-b1.
     */
    names: string[];
    drawnAtStart: number[];
    /**
     * The lines round each cell.
     */
    cellLines: number[][];
    /**
     * The cells beside each line. The outside is `cells.length`, and second.
     */
    lineCells: number[][];
};
export type Sampling = {
    narrow: boolean;
    temperature: number;
    variety: number;
    greed: number;
    caution: number;
    lapse: number;
};
export type Shape = {
    width: number;
    rounds: number;
    hidden: number;
    cycles?: boolean;
};
/**
 * What a tier's file says about itself.
 */
export type Header = {
    /**
     * The one that it was measured on. It plays on any.
     */
    board: string;
    misere: boolean;
    extra_turn: boolean;
    shape: Shape;
    sampling: Partial<Sampling>;
    card: Record<string, any> | null;
};
