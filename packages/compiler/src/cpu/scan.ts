// The pass of a scan that writes: it runs the body again, and gives each iteration its prefixes.
import { add, and, type Expr, type Fold, i32, type Pattern, Rewriter, type Statement, sub } from "../ir/index.js";
import { Accumulator, join, rounds, type Tuple } from "./accumulator.js";
import { estimate, scalarPrices } from "./cost.js";
import { remainder } from "./loops.js";
import { count, upTo } from "./statements.js";

/** A light iteration waits for the last one's sum, so a few are summed apart and then joined on at once. */
const groupSize = 4;
const costliestGrouped = 16;

/**
 * Runs a scan's body and `write` over [begin, end), where `base` is the prefix before `begin`. It gives the total of
 * this stretch alone if the join rounds, and otherwise, since no accuracy is at stake, the running prefix.
 */
export function scanStretch(pattern: Pattern, begin: Expr, end: Expr, base: Tuple, out: Statement[]): Tuple {
  const fold = pattern.fold as Fold;
  const scan = fold.scan as NonNullable<Fold["scan"]>;
  const prefix = Accumulator.start(fold, "prefix", out, base);
  const local = rounds(fold) ? Accumulator.start(fold, "stretch", out) : undefined;

  function group(first: Expr, size: number, body: Statement[]): void {
    const start = (local ?? prefix).get(body);
    let [before, own, reached]: Tuple[] = [prefix.get(body)];
    for (const step of upTo(size)) {
      const copy = new Rewriter().bind(pattern.indices[0], add(first, i32(step)));
      copy.block(pattern.body, body);
      const contribution = copy.exprs(fold.contribution);
      own = own ? join(fold, own, contribution, body) : contribution;
      reached = join(fold, start, own, body);
      const through = local ? join(fold, base, reached, body) : reached;
      for (const [k, member] of scan.before.entries()) copy.bind(member, before[k]);
      for (const [k, member] of scan.through.entries()) copy.bind(member, through[k]);
      copy.block(scan.write, body);
      before = through;
    }
    local?.set(reached, body);
    prefix.set(before, body);
  }

  const code = [...pattern.body, ...fold.join.body, ...scan.write];
  const isGrouped =
    local && estimate(code, [...fold.contribution, ...fold.join.result], scalarPrices(64)) <= costliestGrouped;
  const { name } = pattern.indices[0];
  const stop = isGrouped ? add(begin, and(sub(end, begin), i32(-groupSize))) : begin;
  if (isGrouped) count(name, [begin, stop, groupSize], out, (first, body) => group(first, groupSize, body));
  count(isGrouped ? remainder : name, [stop, end], out, (index, body) => group(index, 1, body));
  return (local ?? prefix).get(out);
}
