// Small helpers for the page's elements.

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

interface Choice<Value> {
  readonly value: Value;
  readonly text: string;
  /** Why it cannot be chosen, if it cannot. */
  readonly lacks?: string;
}

/** Fills a fieldset with radio buttons. */
export function offerChoices<Value extends string>(
  id: string,
  choices: readonly Choice<Value>[],
  first: Value,
  choose: (value: Value) => void,
): void {
  for (const { value, text, lacks = "" } of choices) {
    const input = document.createElement("input");
    Object.assign(input, { type: "radio", name: id, value, checked: value === first, disabled: lacks !== "" });
    input.addEventListener("change", () => choose(value));
    const label = Object.assign(document.createElement("label"), { title: lacks });
    label.append(input, text);
    byId(id).append(label);
  }
}

export function threeFigures(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3, maximumFractionDigits: 3, useGrouping: false });
}
