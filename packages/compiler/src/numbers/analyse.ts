// Repeats the flow pass until every cell holds all that it is given. Only the last pass counts: it alone proves the
// ranges and leaves guards, so the search before it may be as rough as it likes. All cells move at once, which keeps
// the number of passes independent of how deeply loops nest.
import type { Block } from "../ir/statement.js";
import { type CellKey, Guesses } from "./cells.js";
import { Flow } from "./flow.js";
import { Growth } from "./growth.js";
import type { Kinds } from "./kinds.js";
import type { Intervals, Range } from "./range.js";

/** After this many passes, a cell that still grows may hold anything. */
const patience = 16;
const mostTightenings = 2;

interface Outcome {
  readonly flow: Flow;
  /** What each cell is given after it is first read. */
  readonly given: Map<CellKey, Range>;
  readonly overflowing: CellKey[];
}

export function analyse(block: Block, is: Intervals, kinds: Kinds): Flow {
  const guesses = new Guesses(is);

  function pass(): Outcome {
    is.limits.forget();
    const flow = new Flow(is, kinds, guesses);
    flow.block(block);
    const growth = new Growth(flow.ranges, flow.origins);
    const looping = [...flow.cells.values()].filter((cell) => cell.later.length > 0);
    for (const cell of looping) growth.countTrips(cell);
    const given = new Map<CellKey, Range>();
    for (const cell of looping) {
      const written = cell.later.map((write) => write.range).reduce((a, b) => is.union(a, b));
      const reach = growth.reach(cell);
      given.set(cell.key, reach ? is.intersect(written, reach) : written);
    }
    const overflowing = [...given].filter(([key, range]) => !guesses.covers(flow.rangeOfCell(key), range));
    return { flow, given, overflowing: overflowing.map(([key]) => key) };
  }

  let outcome = pass();
  for (let passes = 1; outcome.overflowing.length > 0; passes++) {
    // In the end all cells give way together, or a long chain of them would take a pass for each.
    const growing = passes > 2 * patience ? [...outcome.given.keys()] : outcome.overflowing;
    for (const key of growing) {
      guesses.grow(key, outcome.flow.rangeOfCell(key), outcome.given.get(key) as Range, passes > patience);
    }
    outcome = pass();
  }

  for (let round = Math.min(guesses.loose, mostTightenings); round > 0; round--) {
    const undo = guesses.tighten(outcome.given);
    outcome = pass();
    if (outcome.overflowing.length > 0) {
      undo();
      return pass().flow;
    }
  }
  return outcome.flow;
}
