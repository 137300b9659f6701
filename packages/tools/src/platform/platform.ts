// What tools need from their surroundings. `#platform` resolves to node.ts or to browser.ts.

/** A file that is being written. Everything is synchronous, so that it works while the process exits. */
export interface OutputFile {
  append(text: string): void;
  close(): void;
}

export interface Platform {
  /** Where a report's text goes, apart from the program's own output. */
  print(text: string): void;
  /** For a file that is written at the end: a bad path shows now, and the result outlasts a change of folder. */
  reserve(path: string): string;
  /** Empties the file. */
  create(path: string): OutputFile;
  /** Undefined if there is no such file. */
  read(path: string): string | undefined;
  /** Whole or not at all. */
  replace(path: string, text: string): void;
  /** Undefined where there are no files. */
  defaultTuningFile(): string | undefined;
  /** The processor, which a CPU space's description leaves out. */
  processor(): string;
}
