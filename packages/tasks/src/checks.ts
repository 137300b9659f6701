// Checks on arguments.
import { GranumError } from "@granum/core";

export function checkCount(value: number, what: string, most: number): void {
  if (Number.isInteger(value) && value >= 1 && value <= most) return;
  throw new GranumError("argument", `${what} is ${String(value)}. Give a whole number from 1 to ${most}.`);
}

export function checkKeys(options: unknown, known: readonly string[], owner: string): void {
  const isObject = typeof options === "object" && options !== null;
  const unknown = isObject ? Object.keys(options).find((key) => !known.includes(key)) : undefined;
  if (isObject && unknown === undefined) return;
  const problem = isObject ? `${owner} has no option "${unknown}".` : `${owner} needs an object of options.`;
  throw new GranumError("argument", `${problem} Its options are ${known.join(", ")}.`);
}
