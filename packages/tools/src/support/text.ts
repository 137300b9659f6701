// Labels, figures and tables as they appear in a terminal.
import { markdownTable } from "markdown-table";
import prettyBytes from "pretty-bytes";

/** What could move the cursor, change colours, break a line or reorder the text around it. */
const unprintable = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** A label that stays text. */
export const plain = (label: string): string =>
  label.replace(unprintable, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const quoted = (label: string): string => plain(JSON.stringify(label));

export const figure = (value: number): string => String(Number(value.toPrecision(3)));

export function duration(seconds: number): string {
  if (seconds >= 1 || seconds === 0) return `${figure(seconds)} s`;
  return seconds >= 1e-3 ? `${figure(seconds * 1e3)} ms` : `${figure(seconds * 1e6)} us`;
}

export const size = (bytes: number): string => prettyBytes(bytes, { binary: true });

export const share = (part: number, whole: number): string => `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;

const mostRows = 40;
/** Every row is padded to the longest cell. */
const longestCell = 100;

const clipped = (text: string): string => (text.length > longestCell ? `${text.slice(0, longestCell - 3)}...` : text);

/** The first `textColumns` are aligned left, and the rest right. */
export function table(
  heads: readonly string[],
  rows: readonly (readonly (string | number)[])[],
  textColumns = 1,
): string {
  if (rows.length === 0) return "(none)";
  const cells = rows.slice(0, mostRows).map((row) => row.map((cell) => clipped(plain(String(cell)))));
  const text = markdownTable([heads, ...cells], { align: heads.map((_, k) => (k < textColumns ? "l" : "r")) });
  return rows.length > mostRows ? `${text}\nand ${rows.length - mostRows} more` : text;
}
