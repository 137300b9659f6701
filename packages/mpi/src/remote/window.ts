// Each rank's rows of an array, open for one-sided access for as long as it lives.
import { GranumError } from "@granum/core";
import { holdView } from "@granum/core/backend";
import { leftovers } from "../job/ending.js";
import type { Group } from "../messages/group.js";
import type { AnyView } from "../messages/transfer.js";
import { type Access, accessAlone, accessByWindow } from "./access.js";

export class Window {
  readonly group: Group;
  #access: Access | undefined;
  readonly #release: () => void;
  readonly #free = (): void => this.free();

  /** Collective. The window takes over `rows`. */
  constructor(
    parent: Group,
    readonly rows: AnyView,
  ) {
    this.group = parent.duplicate();
    this.#access = (this.group.size === 1 ? accessAlone : accessByWindow)(this.group, rows);
    // Other ranks may write here until the window is freed, even after a finalize.
    this.#release = holdView(rows, false);
    leftovers.add(this.#free);
  }

  get access(): Access {
    if (this.#access !== undefined) return this.#access;
    const { label } = this.rows;
    const problem = `Remote view ${JSON.stringify(label)} was used after free.`;
    throw new GranumError("disposed", `${problem} Free it only after its last use.`, { view: label });
  }

  fence(): void {
    const { group, access } = this;
    access.sync();
    group.agree("a remote view's fence()");
    access.sync();
  }

  free(): void {
    if (this.#access === undefined) return;
    this.#access.free();
    this.#access = undefined;
    leftovers.delete(this.#free);
    this.group.free();
    this.#release();
    this.rows.dispose();
  }
}
