// Finds the user's own file and line in a stack trace.

/** The "file:line:column" of each frame, in V8's form and in Firefox's and Safari's. */
function placesIn(error: Error): string[] {
  const frames = (error.stack ?? "").replace(error.message, "").split("\n");
  return frames.flatMap((frame) => /(?:\(|@(?=\w+:)|at (?!.*\())(.+:\d+:\d+)\)?$/.exec(frame)?.[1] ?? []);
}

/** The innermost frame outside core. In a bundle that holds both, frames cannot be told apart. */
export function userPlace(error: Error): string | undefined {
  const core = /^(.*)debug[\\/]place\.[jt]s/.exec(placesIn(new Error("here"))[0] ?? "")?.[1];
  if (core === undefined) return undefined;
  return placesIn(error)
    .find((place) => !place.startsWith(core) && !place.startsWith("node:"))
    ?.replace(/^file:\/\//, "");
}
