// Runs scalar i32 IR directly, as the oracle for the passes.
const operations = {
  add: (a, b) => (a + b) | 0,
  sub: (a, b) => (a - b) | 0,
  mul: Math.imul,
  neg: (a) => -a | 0,
  min: Math.min,
  max: Math.max,
  shl: (a, b) => a << b,
  and: (a, b) => (typeof a === "boolean" ? a && b : a & b),
  or: (a, b) => (typeof a === "boolean" ? a || b : a | b),
  xor: (a, b) => (typeof a === "boolean" ? a !== b : a ^ b),
  not: (a) => (typeof a === "boolean" ? !a : ~a),
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  select: (c, a, b) => (c ? a : b),
  convert: (a) => Number(a) | 0,
};
const faulted = Symbol("faulted");

/** `memory` holds one array for each alias. Gives the tail's values, or the id of the check that failed. */
export function interpret(block, tail, parameters, memory) {
  const [values, variables, own] = [new Map(), new Map(), new Map()];
  let fault = -1;

  function evaluate(expr) {
    if (expr.kind === "constant") return expr.value;
    if (expr.kind === "parameter") return parameters[expr.slot];
    // A name keeps the value that it had at its let, so a let in the wrong place shows.
    if (values.has(expr.key)) return values.get(expr.key);
    if (expr.kind === "value") throw new Error(`${expr.name} has no value`);
    return operations[expr.op](...expr.args.map(evaluate));
  }

  function place({ buffer, index }) {
    const [array, at] = [buffer.kind === "view" ? memory[buffer.alias] : own.get(buffer), evaluate(index)];
    if (!(at >= 0 && at < array.length)) throw new Error(`${buffer.name}[${at}] is out of bounds`);
    return [array, at];
  }

  function loop(s) {
    const end = s.kind === "for" ? evaluate(s.end) : 0;
    for (let i = s.kind === "for" ? evaluate(s.begin) : 0; s.kind === "loop" || (end - i) * s.step > 0; i += s.step) {
      if (s.kind === "for") values.set(s.index.key, i);
      const left = run(s.body);
      if (left) return left;
    }
  }

  function step(s) {
    if (s.kind === "let") {
      values.delete(s.value.key);
      values.set(s.value.key, evaluate(s.value));
    } else if (s.kind === "read") values.set(s.result.key, variables.get(s.variable) ?? 0);
    else if (s.kind === "assign") variables.set(s.variable, evaluate(s.value));
    else if (s.kind === "allocate") own.set(s.buffer, new Int32Array(s.buffer.length).fill(s.uninitialised ? -77 : 0));
    else if (s.kind === "if") return run(evaluate(s.condition) ? s.ifTrue : s.ifFalse);
    else if (s.kind === "break") return s.label;
    else if (s.kind === "check") {
      if (evaluate(s.condition)) return undefined;
      fault = s.site.id;
      return faulted;
    } else if (s.label) {
      const left = s.kind === "scope" ? run(s.body) : loop(s);
      return left === s.label ? undefined : left;
    } else {
      const [array, at] = place(s);
      if (s.result) values.set(s.result.key, array[at]);
      if (s.kind === "store") array[at] = evaluate(s.value);
      if (s.kind === "atomic") array[at] += evaluate(s.operands[0]);
    }
  }

  function run(statements) {
    for (const statement of statements) {
      const left = step(statement);
      if (left) return left;
    }
  }

  return run(block) ? { fault } : { results: tail.map(evaluate), memory };
}
