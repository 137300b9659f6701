// Opens a path or a buffer as a stream of bytes, unzipped if need be.
import { GranumError } from "@granum/core";

/** A file's path (in Node only), or its contents. Either may be gzipped. */
export type FileSource = string | URL | Uint8Array | ArrayBuffer;

const chunkBytes = 1 << 20;
const reasons: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

export function isPath(source: FileSource): source is string | URL {
  return typeof source === "string" || source instanceof URL;
}

/** What errors call the source. */
export function nameOf(source: FileSource): string {
  return isPath(source) ? String(source) : "the data";
}

async function* fileChunks(path: string | URL): AsyncGenerator<Uint8Array> {
  // Fetched at the call, so that no Node module reaches a browser bundle.
  const fs = globalThis.process?.getBuiltinModule?.("node:fs");
  if (!fs) throw new GranumError("argument", `A browser cannot open the path ${path}. Fetch it and pass the bytes.`);
  try {
    yield* fs.createReadStream(path, { highWaterMark: chunkBytes });
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    throw new GranumError("argument", `Cannot read ${path}: ${reasons[code] ?? message}.`, { cause });
  }
}

async function* storedChunks(source: FileSource): AsyncGenerator<Uint8Array> {
  if (isPath(source)) return yield* fileChunks(source);
  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : source;
  if (!ArrayBuffer.isView(bytes))
    throw new GranumError("argument", "Pass a file's path, or its bytes as a Uint8Array.");
  for (let start = 0; start < bytes.length; start += chunkBytes) yield bytes.subarray(start, start + chunkBytes);
}

async function* gunzipped(
  first: Uint8Array,
  rest: AsyncGenerator<Uint8Array>,
  name: string,
): AsyncGenerator<Uint8Array> {
  const zipped = new ReadableStream({
    start: (controller): void => controller.enqueue(first),
    async pull(controller): Promise<void> {
      const { done, value } = await rest.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  const reader = zipped.pipeThrough(new DecompressionStream("gzip")).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } catch (cause) {
    if (cause instanceof GranumError) throw cause;
    throw new GranumError("format", `${name}: the gzip data is damaged or cut short.`, { cause });
  } finally {
    // A stream that has failed rejects this with the error that is already on its way.
    await reader.cancel().catch(() => {});
  }
}

export async function* chunksOf(source: FileSource): AsyncGenerator<Uint8Array> {
  const chunks = storedChunks(source);
  try {
    const { done, value: first } = await chunks.next();
    if (done) return;
    if (first[0] === 0x1f && first[1] === 0x8b) return yield* gunzipped(first, chunks, nameOf(source));
    yield first;
    yield* chunks;
  } finally {
    await chunks.return(undefined);
  }
}
