// Two helpers for arrays.

/** @param {number} count */
export const range = count => Array.from({ length: count }, (_, k) => k);

/** @type {<T>(items: T[], amount: (item: T) => number | boolean) => number} */
export const sum = (items, amount) => items.reduce((total, item) => total + Number(amount(item)), 0);
