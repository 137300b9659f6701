// Functions of Granum's own maths library, whose captures never change.

const sealed = new WeakSet<object>();

/**
 * A frozen copy of a library of kernel functions. The compiler takes all that they capture as constants, so a launch
 * does not read their coefficients again.
 */
export function seal<Library extends object>(functions: Library): Readonly<Library> {
  const library = { ...functions };
  sealed.add(library);
  for (const member of Object.values(library)) if (typeof member === "function") sealed.add(member);
  return Object.freeze(library);
}

export const isSealed = (value: object): boolean => sealed.has(value);
