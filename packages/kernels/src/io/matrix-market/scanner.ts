// Reads the words and numbers of a text line by line, as it arrives in pieces.
import { GranumError } from "@granum/core";

const lineFeed = 0x0a;
const carriageReturn = 0x0d;
const space = 0x20;
const percent = 0x25;
const digitZero = 0x30;
const noBreakSpace = 0xa0;
const longestLine = 1 << 20;
/** Fortran writes D for E, and leaves the letter out before an exponent of three digits. */
const fortranNumber = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:[dq]([+-]?\d+)|(?<=\.\d*)([+-]\d{3}))$/i;

function isSeparator(code: number): boolean {
  return code <= space || code === noBreakSpace;
}

function parseUnusual(word: string): number | undefined {
  if (/^[+-]?nan$/i.test(word)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? -Infinity : Infinity;
  const parts = fortranNumber.exec(word);
  const value = parts ? Number(`${parts[1]}e${parts[2] ?? parts[3]}`) : Number.NaN;
  return Number.isFinite(value) ? value : undefined;
}

export class Scanner {
  /** Counts from 1. */
  line = 1;
  #text = "";
  /** Where the last whole line ends, so a scan along a line always meets a line break. */
  #end = 0;
  #position = 0;
  #unfinished = "";

  constructor(readonly name: string) {}

  error(problem: string, line = this.line): GranumError {
    return new GranumError("format", `${this.name}, line ${line}: ${problem}`);
  }

  /** Takes the next piece of text, once the lines of the one before have been read. */
  feed(piece: string, isLast: boolean): void {
    // `join` gives a flat string, which is quicker to scan than one made by `+` or `slice`.
    const text = [this.#unfinished, piece, isLast ? "\n" : ""].join("");
    // A final carriage return may be the first half of a line break.
    const end = text.lastIndexOf("\n") + 1 || text.slice(0, -1).lastIndexOf("\r") + 1;
    this.#text = text;
    this.#end = end;
    this.#position = 0;
    this.#unfinished = text.slice(end);
    if (end === 0 && text.length > longestLine) {
      throw this.error(`the line is over ${longestLine} characters long, so this is not a Matrix Market file.`);
    }
  }

  hasLine(): boolean {
    return this.#position < this.#end;
  }

  /** Whether only a comment, or nothing, is left on the line. */
  atEnd(): boolean {
    const code = this.#skipSpaces();
    return code === lineFeed || code === carriageReturn || code === percent;
  }

  /** Gives what is left of the line, and moves to the next. */
  takeLine(): string {
    const text = this.#text;
    const start = this.#position;
    let end = start;
    let code = text.charCodeAt(end);
    while (code !== lineFeed && code !== carriageReturn) code = text.charCodeAt(++end);
    this.#position = end + (code === carriageReturn && text.charCodeAt(end + 1) === lineFeed ? 2 : 1);
    this.line++;
    return text.slice(start, end);
  }

  /** Moves to the next line. `expected` says what this one should have held, should there be more on it. */
  endLine(expected: string): void {
    if (!this.atEnd()) throw this.error(`expected only ${expected}, but ${this.#quote(this.#word(""))} follows.`);
    this.takeLine();
  }

  whole(what: string): number {
    const text = this.#text;
    let code = this.#skipSpaces();
    const start = this.#position;
    let end = start;
    let value = 0;
    for (; code >= digitZero && code <= digitZero + 9; code = text.charCodeAt(++end)) {
      value = value * 10 + (code - digitZero);
    }
    if (end > start && isSeparator(code) && value <= Number.MAX_SAFE_INTEGER) {
      this.#position = end;
      return value;
    }
    // A program that writes a table of floats spells an index as 3.0 or 3e+00.
    const word = this.#word(what);
    const spelled = /^[+-]?\d+(\.0*|(\.\d*)?e[+-]?\d+)?$/i.test(word) ? Number(word) : Number.NaN;
    if (Number.isInteger(spelled)) return spelled;
    throw this.error(`${what} must be a whole number, but is ${this.#quote(word)}.`);
  }

  /** A whole number of any size, exactly. */
  bigint(what: string): bigint {
    const word = this.#word(what);
    if (/^[+-]?\d{1,20}$/.test(word)) return BigInt(word);
    throw this.error(`${what} must be a whole number of up to 20 digits, but is ${this.#quote(word)}.`);
  }

  real(what: string): number {
    const word = this.#word(what);
    const value = Number(word);
    // Number() also takes 0x, 0b and 0o.
    const prefixed = word.charCodeAt(0) === digitZero && /^0[xbo]/i.test(word);
    if (Number.isFinite(value) && !prefixed) return value;
    const unusual = parseUnusual(word);
    if (unusual !== undefined) return unusual;
    throw this.error(`${what} must be a number in the range of f64, such as -1.5e3, but is ${this.#quote(word)}.`);
  }

  #skipSpaces(): number {
    const text = this.#text;
    let code = text.charCodeAt(this.#position);
    while (isSeparator(code) && code !== lineFeed && code !== carriageReturn) code = text.charCodeAt(++this.#position);
    return code;
  }

  #word(what: string): string {
    if (this.atEnd()) throw this.error(`${what} is missing.`);
    const text = this.#text;
    const start = this.#position;
    let end = start + 1;
    while (!isSeparator(text.charCodeAt(end))) end++;
    this.#position = end;
    return text.slice(start, end);
  }

  #quote(word: string): string {
    return JSON.stringify(word.length > 40 ? `${word.slice(0, 40)}...` : word);
  }
}
