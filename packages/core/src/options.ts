// Checks an options object, so that a misspelt option is an error and not a silent default.
import { GranumError } from "@granum/compiler";
import { show } from "./text.js";

export function checkOptions(options: unknown, known: readonly string[], owner: string): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    const fix = `Pass an object with any of: ${known.join(", ")}.`;
    throw new GranumError("argument", `The options of ${owner} are ${show(options)}. ${fix}`);
  }
  for (const name in options) {
    if (known.includes(name)) continue;
    throw new GranumError("argument", `${owner} has no option ${show(name)}. Its options are: ${known.join(", ")}.`);
  }
}

/** Passes undefined, and any of `choices`. */
export function checkChoice(value: unknown, choices: readonly unknown[], option: string): void {
  if (value === undefined || choices.includes(value)) return;
  const fix = `Give ${choices.map((choice) => show(choice)).join(" or ")}.`;
  throw new GranumError("argument", `The option "${option}" is ${show(value)}. ${fix}`);
}
