// A kernel reduced to what costs time: its loops and branches, with the accesses to views and the arithmetic in each.
import { Affine, unitStrideDimension } from "../ir/affine.js";
import { argsOf, type Expr, transcendentals, type Value } from "../ir/expr.js";
import type { Kernel, ViewBuffer } from "../ir/kernel.js";
import type { Atomic, Block, Label, Load, Pattern, Statement, Store } from "../ir/statement.js";
import { isFloat } from "../ir/types.js";
import { forEachExpr, operandsOf, resultsOf } from "../ir/walk.js";

export interface Access {
  readonly buffer: ViewBuffer;
  readonly loads: boolean;
  readonly stores: boolean;
  /** Elements from one access to the next, where that is fixed: across parallel iterations, and in the nearest loop. */
  readonly across: Expr | undefined;
  readonly along: Expr | undefined;
  /** Whether a loop lies between it and the nearest pattern. */
  readonly looped: boolean;
}

export interface Dimension {
  readonly index: Value;
  readonly begin: Expr;
  readonly end: Expr;
  readonly step: number;
}

export interface Repeat {
  readonly kind: "repeat";
  /** Undefined for a loop that only a `break` ends. */
  readonly dimensions: readonly Dimension[] | undefined;
  readonly body: Part;
  /** The views that its bounds are loaded from. */
  readonly boundViews: readonly number[];
  leftEarly: boolean;
}

export interface Branch {
  readonly kind: "branch";
  readonly condition: Expr;
  readonly sides: readonly [Part, Part];
}

/** Statements that run equally often. */
export interface Part {
  readonly depth: number;
  flops: number;
  readonly accesses: Access[];
  readonly inner: (Repeat | Branch)[];
}

/** The indices along which neighbouring threads, and successive turns of the nearest loop, step. */
interface Place {
  readonly part: Part;
  readonly across: Value | undefined;
  readonly along: Value | undefined;
  /** The scopes and loops around it, outermost first. */
  readonly exits: readonly { readonly label: Label; readonly loop?: Repeat }[];
}

const arithmetic = new Set<string>(["add", "sub", "mul", "div", "rem", "sqrt", "min", "max", ...transcendentals]);

function flopsOf(expr: Expr): number {
  if (!isFloat(expr.type)) return 0;
  if (expr.kind !== "operation") return expr.kind === "call" ? 1 : 0;
  return expr.op === "mulAdd" ? 2 : Number(arithmetic.has(expr.op));
}

const partAt = (depth: number): Part => ({ depth, flops: 0, accesses: [], inner: [] });

class Outliner {
  readonly root = partAt(0);
  /** An expression is worked out where its innermost operand is defined. */
  readonly #homes = new Map<Expr, Part>();
  readonly #seen = new Set<Expr>();
  readonly #loadedFrom = new Map<Expr, number>();
  readonly #forms = new Map<Value, Affine>();

  block(block: Block, place: Place): void {
    for (const statement of block) {
      if (statement.kind !== "pattern") this.#count(operandsOf(statement));
      this.#statement(statement, place);
      this.#define(resultsOf(statement), place.part);
    }
  }

  #statement(statement: Statement, place: Place): void {
    switch (statement.kind) {
      case "load":
      case "store":
      case "atomic":
        this.#access(statement, place);
        break;
      case "if": {
        const sides = [partAt(place.part.depth + 1), partAt(place.part.depth + 1)] as const;
        place.part.inner.push({ kind: "branch", condition: statement.condition, sides });
        this.block(statement.ifTrue, { ...place, part: sides[0] });
        this.block(statement.ifFalse, { ...place, part: sides[1] });
        break;
      }
      case "scope":
        this.block(statement.body, { ...place, exits: [...place.exits, { label: statement.label }] });
        break;
      case "loop":
      case "for": {
        const counted = statement.kind === "for" ? statement : undefined;
        const loop = this.#repeat(counted && [counted], place.part);
        const exits = [...place.exits, { label: statement.label, loop }];
        this.block(statement.body, { part: loop.body, across: place.across, along: counted?.index, exits });
        break;
      }
      case "break":
        for (const { loop } of place.exits.slice(place.exits.findIndex(({ label }) => label === statement.label))) {
          if (loop) loop.leftEarly = true;
        }
        break;
      case "pattern":
        this.#pattern(statement, place);
        break;
    }
  }

  #pattern(pattern: Pattern, { part }: Place): void {
    const { indices, begin, end, fold } = pattern;
    const dimensions = indices.map((index, d) => ({ index, begin: begin[d], end: end[d], step: 1 }));
    const { body } = this.#repeat(dimensions, part);
    // All threads of a team read the same element in a league's own body.
    const index = pattern.level === "league" ? undefined : indices[unitStrideDimension(pattern)];
    const inside = { part: body, across: index, along: index, exits: [] };
    this.block(pattern.body, inside);
    if (!fold) return;
    const { join, scan } = fold;
    this.#define([...join.left, ...join.right, ...(scan?.before ?? []), ...(scan?.through ?? [])], body);
    this.block([...join.body, ...(scan?.write ?? [])], inside);
    this.#count([...fold.contribution, ...join.result]);
  }

  #repeat(dimensions: Repeat["dimensions"], outer: Part): Repeat {
    const body = partAt(outer.depth + 1);
    const boundViews: number[] = [];
    for (const { index, begin, end } of dimensions ?? []) {
      this.#define([index], body);
      forEachExpr([begin, end], (expr) => {
        const view = this.#loadedFrom.get(expr);
        if (view !== undefined) boundViews.push(view);
      });
    }
    const repeat: Repeat = { kind: "repeat", dimensions, body, boundViews, leftEarly: false };
    outer.inner.push(repeat);
    return repeat;
  }

  #access(statement: Load | Store | Atomic, { part, across, along, exits }: Place): void {
    const { buffer, index } = statement;
    if (buffer.kind !== "view") return;
    if (statement.kind === "load") this.#loadedFrom.set(statement.result, buffer.view);
    const action = statement.kind === "atomic" ? statement.op : statement.kind;
    const strides = { across: this.#stride(index, across), along: this.#stride(index, along) };
    const looped = exits.some(({ loop }) => loop);
    part.accesses.push({ buffer, loads: action !== "store", stores: action !== "load", ...strides, looped });
  }

  #stride(index: Expr, variable: Value | undefined): Expr | undefined {
    if (!variable) return undefined;
    const affine = this.#forms.get(variable) ?? new Affine([variable]);
    this.#forms.set(variable, affine);
    return affine.form(index)?.coefficients[0];
  }

  #define(values: readonly Value[], part: Part): void {
    for (const value of values) this.#homes.set(value, part);
  }

  #count(roots: readonly Expr[]): void {
    const visit = (expr: Expr): void => {
      let home = this.#homes.get(expr) ?? this.root;
      for (const arg of argsOf(expr)) {
        const other = this.#homes.get(arg) ?? this.root;
        if (other.depth > home.depth) home = other;
      }
      this.#homes.set(expr, home);
      home.flops += flopsOf(expr);
    };
    forEachExpr(roots, visit, this.#seen);
  }
}

export function outline(kernel: Kernel): Part {
  const outliner = new Outliner();
  const top = { part: outliner.root, across: undefined, along: undefined, exits: [] };
  outliner.block([kernel.pattern, ...kernel.epilogue], top);
  return outliner.root;
}
