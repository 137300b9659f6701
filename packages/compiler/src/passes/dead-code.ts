// Drops what no effect depends on: loads, variables, own buffers, atomics' results, and the control flow around them.
import type { Expr } from "../ir/expr.js";
import type { Buffer } from "../ir/kernel.js";
import type { Atomic, Block, Statement, Variable } from "../ir/statement.js";
import { blocksOf, forEachExpr, operandsOf, resultsOf } from "../ir/walk.js";
import { type Code, mapBlocks } from "./blocks.js";

/** One place of a statement: the same object may stand in several. */
interface Site {
  readonly statement: Statement;
  readonly parent: Site | undefined;
  live: boolean;
}

class Liveness {
  /** In the order of a walk, each statement before those inside it. */
  readonly sites: Site[] = [];
  readonly used = new Set<Expr>();
  /** The statements that matter once a value, variable, buffer or label does. */
  readonly #sources = new Map<object, Site[]>();
  readonly #allocated = new Set<Buffer>();
  readonly #pending: Site[] = [];

  constructor({ block, keep }: Code) {
    this.#scan(block, undefined);
    this.#use(keep);
    for (let site = this.#pending.pop(); site; site = this.#pending.pop()) this.#spread(site);
  }

  #scan(block: Block, parent: Site | undefined): void {
    const overwritten = overwrittenIn(block);
    for (const statement of block) {
      const site = { statement, parent, live: false };
      this.sites.push(site);
      for (const result of resultsOf(statement)) this.#file(result, site);
      if (statement.kind === "allocate") this.#allocated.add(statement.buffer);
      if (statement.kind === "assign") {
        if (!overwritten.has(statement)) this.#file(statement.variable, site);
      } else if (statement.kind === "break") this.#file(statement.label, site);
      else if ((statement.kind === "store" || statement.kind === "allocate") && this.#allocated.has(statement.buffer)) {
        this.#file(statement.buffer, site);
      } else if (hasEffect(statement)) this.#mark(site);
      for (const inner of blocksOf(statement)) this.#scan(inner, site);
    }
  }

  #file(key: object, site: Site): void {
    const sites = this.#sources.get(key);
    if (sites) sites.push(site);
    else this.#sources.set(key, [site]);
  }

  #mark(site: Site | undefined): void {
    if (!site || site.live) return;
    site.live = true;
    this.#pending.push(site);
  }

  #need(key: object): void {
    for (const site of this.#sources.get(key) ?? []) this.#mark(site);
    this.#sources.delete(key);
  }

  #use(exprs: readonly Expr[]): void {
    forEachExpr(exprs, (expr) => expr.kind === "value" && this.#need(expr), this.used);
  }

  #spread({ statement, parent }: Site): void {
    this.#mark(parent);
    this.#use(operandsOf(statement));
    if (statement.kind === "read") this.#need(statement.variable);
    else if ("label" in statement) this.#need(statement.label);
    else if ("buffer" in statement && statement.buffer) this.#need(statement.buffer);
  }
}

function hasEffect(statement: Statement): boolean {
  switch (statement.kind) {
    case "pattern":
      return statement.level === "range" || statement.level === "league";
    case "atomic":
      return statement.op !== "load";
    // A loop that never ends is something that the kernel does.
    case "loop":
    case "store":
    case "bound":
    case "check":
    case "log":
    case "target":
      return true;
    default:
      return false;
  }
}

/** The assignments that a later one in the same straight run replaces before anything reads them. */
function overwrittenIn(block: Block): Set<Statement> {
  const overwritten = new Set<Statement>();
  const unread = new Map<Variable, Statement>();
  for (const statement of block) {
    if (statement.kind === "assign") {
      const earlier = unread.get(statement.variable);
      if (earlier) overwritten.add(earlier);
      overwritten.delete(statement);
      unread.set(statement.variable, statement);
    } else if (statement.kind === "read") unread.delete(statement.variable);
    else if (statement.kind === "if" || "body" in statement) unread.clear();
  }
  return overwritten;
}

const withoutResult = (atomic: Atomic): Atomic => ({
  ...atomic,
  op: atomic.op === "exchange" ? "store" : atomic.op,
  result: undefined,
});

/** The code must be whole: no break leaves it, and nothing after it reads its variables. */
export function dropDeadCode(code: Code): Block {
  const { sites, used } = new Liveness(code);
  let next = 0;

  function sweep(block: Block): Block {
    const out: Statement[] = [];
    for (const old of block) {
      const { live } = sites[next++];
      const statement = mapBlocks(old, sweep);
      if (!live) continue;
      const unused = statement.kind === "atomic" && !(statement.result && used.has(statement.result));
      out.push(unused ? withoutResult(statement) : statement);
    }
    return out;
  }

  return sweep(code.block);
}
