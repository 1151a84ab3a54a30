/**
 * Loads a tier, a level or a checkpoint. It fails with an `Error` that names the cause.
 * @param source The file's bytes or URL; from Node 20.16, also its path.
 */
export function loadPlayer(source: Source, options?: PlayerOptions): Promise<Player>;

/** One game. Seat 0 moves first, and lines are numbered as in Python. */
export class Game {
    /** @param board Like 5x5, 6x6dots, tri4 or shape-011-111. */
    constructor(board?: string, options?: GameOptions);
    readonly board: Board;
    readonly rules: { misere: boolean; extraTurn: boolean; start: Start };
    /** Whether each line is drawn. */
    drawn: boolean[];
    /** The seat that owns each cell, or -1. */
    owners: number[];
    moves: number[];
    toPlay: number;
    /** The open lines. */
    get legal(): number[];
    get over(): boolean;
    /** The boxes of seat 0 and of seat 1. */
    get score(): number[];
    /** The seat that won; null for a draw or an unfinished game. */
    get winner(): number | null;
    /** Draws a line, given by its number or its name, and returns how many boxes it closed. */
    draw(line: number | string): number;
    /** Takes back the last line, and returns it. */
    undo(): number;
    /** Returns a game that can be played on without changing this one. */
    copy(): Game;
    /** Returns plain data, to store or to post to a Worker. Python opens it as a record. */
    toJSON(): GameRecord;
    /** Returns the game of a record, or of its JSON text. */
    static fromJSON(record: GameRecord | string): Game;
}

/** A tier: a network, and a way to sample from it. Made by `loadPlayer`. */
export class Player {
    constructor(header: Header, tensors: Tensors, random: () => number, visits?: number);
    header: Header;
    sampling: Sampling;
    /** How many positions it looks ahead at for a move. */
    visits: number;
    /** Its source of numbers from 0 up to 1. */
    random: () => number;
    /** Returns a line for the mover. */
    choose(game: Game): number;
    /** Returns how likely `choose` is to pick each line. */
    chances(game: Game): number[];
    /** Returns the network's logit for each line, and the mover's value: near 1 for a win, -1 for a loss. */
    evaluate(game: Game): { logits: number[]; value: number };
}

/** A search over a player's network, with an exact solver. It blocks while it thinks, so a page should run it in a Worker. */
export class Expert {
    /** @param player Its level does not matter: the expert uses the network at full strength. */
    constructor(player: Player);
    /** Returns a line for the mover, at once if no other is worth a thought. */
    choose(game: Game, budget?: Budget): number;
    /** Returns the line that it would choose, and how the game stands. */
    analyse(game: Game, budget?: Budget): Analysis;
}

export type Source = ArrayBuffer | ArrayBufferView | string | URL;
export type PlayerOptions = {
    /** A whole number. With it, the player repeats its games. */
    seed?: number | undefined;
    /** 1 to 10, a tier's name, or `master`, which is `hard` with 64 visits. Without it, the player is the file's own tier. */
    level?: number | "easy" | "medium" | "hard" | "master" | `level${number}` | undefined;
    /** How many visits its search makes for a move, with no solver. The default is 0. */
    visits?: number | undefined;
};
export type Budget = {
    /** How long to think. The default is 500. */
    milliseconds?: number | undefined;
};
export type Analysis = {
    line: number;
    /** The mover's chance, with a draw as a half. */
    chance: number;
    /** Whether the chance is the proven result of perfect play, which the line keeps. */
    exact: boolean;
};
export type Start = "empty" | "swedish" | "icelandic";
export type Rules = {
    /** Fewer boxes wins. */
    misere?: boolean | undefined;
    /** Closing a box earns another move, unless this is false. */
    extraTurn?: boolean | undefined;
    start?: Start | undefined;
};
export type GameOptions = Rules & {
    /** Lines to draw first, by number or by name. */
    moves?: readonly (number | string)[] | undefined;
};
export type GameRecord = {
    version?: number;
    board: string;
    misere?: boolean;
    extra_turn?: boolean;
    start?: Start;
    moves: (number | string)[];
};
export type Board = {
    name: string;
    /** Where to draw each dot, as x and y. A line is 1 long. */
    dots: number[][];
    /** The two dots of each line. */
    lines: number[][];
    /** The dots round each cell. */
    cells: number[][];
    /** Of the lines, like a1-b1. */
    names: string[];
    drawnAtStart: number[];
    /** The lines round each cell. */
    cellLines: number[][];
    /** The cells beside each line. The outside is `cells.length`, and second. */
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
/** What a tier's file says about itself. */
export type Header = {
    /** The one that it was measured on. It plays on any. */
    board: string;
    misere: boolean;
    extra_turn: boolean;
    start?: Start;
    shape: Shape;
    sampling: Partial<Sampling>;
    card: Record<string, any> | null;
};
export type Tensors = (name: string, ...shape: number[]) => Float32Array;
export type Vector = Float64Array | Float32Array | number[];
