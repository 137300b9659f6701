// What the applications' command lines share: options that are numbers, and rows of progress.
import { InvalidArgumentError } from "commander";

const numberThatIs =
  (description: string, fits: (value: number) => boolean) =>
  (text: string): number => {
    if (text.trim() !== "" && Number.isFinite(Number(text)) && fits(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Give ${description}.`);
  };

export const positive = numberThatIs("a number above 0", (value) => value > 0);
export const notNegative = numberThatIs("a number, 0 or more", (value) => value >= 0);
export const whole = (least: number): ((text: string) => number) =>
  numberThatIs(`a whole number, ${least} or more`, (value) => Number.isSafeInteger(value) && value >= least);

export function printRow(cells: readonly (string | number)[]): void {
  console.log(cells.map((cell) => String(cell).padStart(12)).join(""));
}

/** How much is done and how long the rest will take, when `step` steps have taken `seconds`. */
export function progressOf(step: number, steps: number, seconds: number): [done: string, left: string] {
  const left = step === 0 ? "" : `${Math.ceil((seconds * (steps - step)) / step)} s`;
  return [`${steps === 0 ? 100 : Math.floor((100 * step) / steps)}%`, left];
}
