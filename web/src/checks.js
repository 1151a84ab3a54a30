// Checks of what callers pass in.

/**
 * Returns a value as an error should show it: text in quotes, and anything long cut short.
 * @param {unknown} value
 */
export function shown(value) {
  if (typeof value === "string") return `"${value.length > 60 ? `${value.slice(0, 60)}…` : value}"`;
  if (value instanceof Promise) return "a promise (await it first)";
  return Array.isArray(value) ? "an array" : value === Object(value) ? "an object" : String(value);
}

/** @type {(holds: boolean, name: string, wanted: string, value: unknown) => void} */
export function check(holds, name, wanted, value) {
  if (!holds) throw new Error(`${name} must be ${wanted}, not ${shown(value)}.`);
}

/**
 * Returns options with their defaults filled in, and refuses one that has no default.
 * @type {<T extends object>(given: unknown, defaults: T, kind?: string) => T}
 */
export function options(given, defaults, kind = "option") {
  const names = Object.keys(defaults).join(", ");
  check(Object.prototype.toString.call(given) === "[object Object]", `The ${kind}s`, `an object with any of ${names}`, given);
  const entries = Object.entries(Object(given)).filter(([, value]) => value !== undefined);
  for (const [name] of entries) {
    if (!Object.hasOwn(defaults, name)) throw new Error(`Unknown ${kind} "${name}". Choose from: ${names}.`);
  }
  return { ...defaults, ...Object.fromEntries(entries) };
}
