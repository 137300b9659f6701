// Restates `if` and `for` with scopes, loops and breaks, which are all that a state machine has to follow.
import { add, type Block, type For, type If, i32, lt, not, type Statement } from "../../ir/index.js";
import { assign, variable } from "./interpreter.js";

export function withBreaks({ condition, ifTrue, ifFalse }: If): Statement {
  const [otherwise, done] = [{ name: "otherwise" }, { name: "done" }];
  const skip: Statement = {
    kind: "if",
    condition: not(condition),
    ifTrue: [{ kind: "break", label: otherwise }],
    ifFalse: [],
  };
  if (ifFalse.length === 0) return { kind: "scope", label: otherwise, body: [skip, ...ifTrue] };
  const leave: Block = ifTrue.at(-1)?.kind === "break" ? [] : [{ kind: "break", label: done }];
  const first: Statement = { kind: "scope", label: otherwise, body: [skip, ...ifTrue, ...leave] };
  return { kind: "scope", label: done, body: [first, ...ifFalse] };
}

export function asLoop({ label, index, begin, end, step, body }: For): Block {
  const counter = variable("i32", index.name);
  const condition = not(step > 0 ? lt(index, end) : lt(end, index));
  const head: Block = [
    { kind: "read", result: index, variable: counter },
    { kind: "if", condition, ifTrue: [{ kind: "break", label }], ifFalse: [] },
    assign(counter, add(index, i32(step))),
  ];
  return [assign(counter, begin), { kind: "loop", label, body: [...head, ...body] }];
}
