// Turns early exits from scopes into if/else, and drops the scopes that nothing then leaves.
import type { Block, If, Label, Statement } from "../ir/statement.js";
import { alwaysBreaks, mapBlocks } from "./blocks.js";

/** A long run of early exits stays flat past this depth, as shader compilers limit nesting. */
const deepestNest = 24;

/** Whether some path through the block ends in a break to one of `labels`. */
function endsIn(block: Block, labels: readonly Label[]): boolean {
  const last = block[block.length - 1];
  if (last?.kind === "if") return endsIn(last.ifTrue, labels) || endsIn(last.ifFalse, labels);
  return last?.kind === "break" && labels.includes(last.label);
}

/** The `if` with `rest` moved into its one branch that goes on, if the other leaves by one of `exits`. */
function absorb(branch: If, rest: () => Block, exits: readonly Label[]): If | undefined {
  const leaves = (block: Block): boolean => alwaysBreaks(block) && endsIn(block, exits);
  const [ifTrue, ifFalse] = [leaves(branch.ifTrue), leaves(branch.ifFalse)];
  const extend = (block: Block): Block => (alwaysBreaks(block) ? block : [...block, ...rest()]);
  return ifTrue || ifFalse ? { ...branch, ifTrue: extend(branch.ifTrue), ifFalse: extend(branch.ifFalse) } : undefined;
}

export function restructure(root: Block): Block {
  const targets = new Set<Label>();

  /** A break to one of `exits` is the same as running off the end of this block. */
  function visit(block: Block, exits: readonly Label[], depth: number, out: Statement[] = []): Block {
    for (let k = 0; k < block.length && !alwaysBreaks(out); k++) {
      const statement = block[k];
      const after = k === block.length - 1 ? exits : [];
      if (statement.kind === "break") {
        if (exits.includes(statement.label)) break;
        targets.add(statement.label);
        out.push(statement);
      } else if (statement.kind === "scope") {
        const body = visit(statement.body, [...after, statement.label], depth);
        if (targets.has(statement.label)) out.push({ ...statement, body });
        else for (const inner of body) out.push(inner);
      } else if (statement.kind === "if") {
        const whole = depth < deepestNest ? absorb(statement, () => block.slice(k + 1), exits) : undefined;
        out.push(mapBlocks(whole ?? statement, (inner) => visit(inner, whole ? exits : after, depth + 1)));
        if (whole) break;
      } else out.push(mapBlocks(statement, (inner) => visit(inner, [], depth + 1)));
    }
    return out;
  }

  return visit(root, [], 0);
}
