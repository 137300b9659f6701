// The main loop of a peer in JavaScript: runs one program after another. Each begins with "name key=value ...".
import { createInterface } from "node:readline";

/** `open(name, parameters)` gives `time(runs)`, `result()` and `close()`. */
export async function serve(open) {
  const answer = (line) => process.stdout.write(`${line}\n`);
  let side;
  answer("ready");
  for await (const line of createInterface({ input: process.stdin })) {
    const runs = Number(line);
    if (runs > 0) answer(await side.time(runs));
    else if (runs === 0) answer(Array.from(await side.result()).join(" "));
    else if (runs < 0) await side.close();
    else {
      const [name, ...settings] = line.split(" ");
      const entries = settings.map((each) => each.split("="));
      side = await open(
        name,
        Object.fromEntries(entries.map(([key, text]) => [key, Number.isNaN(+text) ? text : +text])),
      );
    }
  }
}
