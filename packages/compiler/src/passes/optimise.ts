// The order of the passes that serve every target. A pass runs only where the code holds something for it.
import type { Expr } from "../ir/expr.js";
import type { Kernel } from "../ir/kernel.js";
import type { Block, Pattern, Statement } from "../ir/statement.js";
import { someStatement } from "../ir/walk.js";
import type { Code } from "./blocks.js";
import { dropDeadCode } from "./dead-code.js";
import { forwardVariables } from "./forward.js";
import { hoistLoads } from "./hoist.js";
import { promoteBuffers } from "./promote.js";
import { restructure } from "./restructure.js";
import { reuseLoads } from "./reuse.js";
import { fitsRegisters, indexesLiteral, unrollLoops } from "./unroll.js";
import { dropZeroFills } from "./zero-fill.js";

/** One buffer's elements may index another, so promotion can open the way for more unrolling. */
const mostRounds = 3;

const holds = (code: Code, ...kinds: Statement["kind"][]): boolean =>
  someStatement(code.block, ({ kind }) => kinds.includes(kind));
const reshape = (code: Code, pass: (block: Block) => Block): Code => ({ block: pass(code.block), keep: code.keep });
const prune = (code: Code): Code => ({ block: dropDeadCode(code), keep: code.keep });
const tidy = (code: Code): Code => forwardVariables(reshape(code, restructure));

function intoRegisters(start: Code): Code {
  let code = start;
  for (let round = 0; round < mostRounds; round++) {
    const small = someStatement(code.block, (s) =>
      s.kind === "for" ? indexesLiteral(s) : s.kind === "store" && fitsRegisters(s.buffer),
    );
    const unrolled = small && holds(code, "for") ? unrollLoops(code) : code;
    const promoted = reshape(unrolled, promoteBuffers);
    if (promoted.block === code.block) break;
    code = prune(tidy(promoted));
    if (promoted.block === unrolled.block) break;
  }
  return code;
}

/** Optimises code that is whole: no break leaves it, and only `keep` is used after it. */
export function optimiseBlock(block: Block, keep: readonly Expr[] = []): { block: Block; keep: Expr[] } {
  let code = reuseLoads(intoRegisters(tidy({ block, keep })));
  // With its loads and unread variables gone, a branch may have become a select.
  if (holds(code, "if", "scope")) code = tidy(prune(code));
  code = prune(code);
  if (holds(code, "scope")) code = reshape(code, restructure);
  if (holds(code, "for", "loop")) code = reshape(code, hoistLoads);
  if (holds(code, "allocate")) code = reshape(code, dropZeroFills);
  return { block: code.block, keep: [...code.keep] };
}

export function optimise(kernel: Kernel): Kernel {
  const { block, keep } = optimiseBlock([kernel.pattern, ...kernel.epilogue], kernel.results);
  return { ...kernel, pattern: block[0] as Pattern, epilogue: block.slice(1), results: keep };
}
