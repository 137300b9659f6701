// A team's counting sort, as three plain loops. `Target` in ir/statement.ts says what it does.
import { add, type Buffer, type Expr, i32, type OwnBuffer, type Statement, wholeConstant } from "../ir/index.js";
import { assign, count, load, read, store, variable } from "./statements.js";

export function countingSort(buffer: Buffer, [keys, buckets]: readonly Expr[], out: Statement[]): void {
  const length = wholeConstant(buckets) as number;
  const cursors: OwnBuffer = { kind: "local", name: "cursors", scalar: "i32", pitch: 4, length };
  const advance = (j: Expr, body: Statement[]): Expr => {
    const key = load(buffer, j, body);
    const position = load(cursors, key, body);
    store(cursors, key, add(position, i32(1)), body);
    return position;
  };

  out.push({ kind: "allocate", buffer: cursors });
  count("j", [i32(0), keys], out, advance);

  const placed = variable("i32", "placed");
  assign(placed, i32(0), out);
  count("bucket", [i32(0), buckets], out, (bucket, body) => {
    const start = read(placed, body);
    assign(placed, add(start, load(cursors, bucket, body)), body);
    store(cursors, bucket, start, body);
    store(buffer, add(keys, bucket), start, body);
  });
  store(buffer, add(keys, buckets), keys, out);

  count("j", [i32(0), keys], out, (j, body) => store(buffer, j, advance(j, body), body));
}
