// Skips a test whose program failed for want of software that a contributor need not have.

const signs = {
  MPI: /No MPI library was found/,
  gfortran: /gfortran ENOENT/,
  LAPACK: /The library liblapack\S* did not load/,
};

export function skipIfAbsent(context, output: string): void {
  for (const [name, sign] of Object.entries(signs)) context.skip(sign.test(output), `needs ${name}`);
}
