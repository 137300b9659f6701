// Values, shapes and sizes as they appear in messages.

const units = ["B", "KiB", "MiB", "GiB", "TiB"];
const mostShown = 10;

export function formatBytes(bytes: number): string {
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** A short description of any value. It runs none of the value's own code. */
export function show(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Promise) return "a promise (is an await missing?)";
  if (!Array.isArray(value) || depth > 1) return "an object";
  const items = value.slice(0, mostShown).map((item) => show(item, depth + 1));
  return `[${items.join(", ")}${value.length > mostShown ? ", ..." : ""}]`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
