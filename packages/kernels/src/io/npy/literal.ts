// The part of Python's literal syntax that an .npy header uses. Tuples and lists both become arrays.

export type Literal = string | number | boolean | Literal[] | Map<Literal, Literal>;

const token = /\s*(?:u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(-?\d+)L?|(True|False|[{}()[\]:,]))/y;
const closers: Readonly<Record<string, string>> = { "{": "}", "(": ")", "[": "]" };
const namedEscapes: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };
const deepest = 40;

function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5}|.)/g, (_, code: string) => {
    return code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (namedEscapes[code] ?? code);
  });
}

export function quote(text: string): string {
  const escaped = text.replace(/[\\'\p{Cc}\p{Cs}]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
  return `'${escaped}'`;
}

/** `refuse` makes the error for a problem. */
export function parseLiteral(text: string, refuse: (problem: string) => Error): Literal {
  let position = 0;
  const unexpected = (): Error => refuse(`its header cannot be read at ${JSON.stringify(text.substr(position, 20))}.`);
  function peek(): RegExpExecArray {
    token.lastIndex = position;
    const match = token.exec(text);
    if (!match) throw unexpected();
    return match;
  }
  function skip(mark: string): boolean {
    const match = peek();
    if (match[3] === mark) position += match[0].length;
    return match[3] === mark;
  }
  function value(depth: number): Literal {
    const [whole, quoted, digits, mark] = peek();
    if (depth > deepest || /^[})\]:,]$/.test(mark)) throw unexpected();
    position += whole.length;
    if (quoted) return unquote(quoted);
    if (digits) return Number(digits);
    if (!closers[mark]) return mark === "True";
    const items: Literal[] = [];
    while (!skip(closers[mark])) {
      const item = value(depth + 1);
      if (mark === "{" && !skip(":")) throw unexpected();
      items.push(mark === "{" ? [item, value(depth + 1)] : item);
      if (!skip(",") && peek()[3] !== closers[mark]) throw unexpected();
    }
    return mark === "{" ? new Map(items as [Literal, Literal][]) : items;
  }
  const result = value(0);
  if (text.slice(position).trim() !== "") throw unexpected();
  return result;
}
