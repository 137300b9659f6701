// Melts a Lennard-Jones crystal at constant energy, by velocity Verlet steps.
import { f32, f64, GranumError, Max, parallelFor, parallelReduce, region } from "@granum/core";
import { type Atoms, boxSide, fccLattice, heat, kineticEnergy, temperatureOf } from "./atoms.js";
import { computeForces, pairSums } from "./forces.js";
import { Neighbours } from "./neighbours.js";

export const defaults = {
  /** Unit cells along each side of the box. */
  cells: 16,
  density: 0.8442,
  temperature: 1.44,
  cutoff: 2.5,
  /** How far the neighbour lists reach beyond the cutoff. */
  skin: 0.3,
  timeStep: 0.005,
  seed: 1,
  precision: "f64" as "f32" | "f64",
};
export type Settings = typeof defaults;

/** The energies are for each atom. */
export interface Readings {
  readonly temperature: number;
  readonly potential: number;
  readonly total: number;
  readonly pressure: number;
}

export class Simulation implements Disposable {
  readonly atoms: Atoms;
  readonly neighbours: Neighbours;

  private constructor(readonly settings: Settings) {
    const { cells, density, cutoff, skin, precision } = settings;
    const fewest = Math.ceil((2 * (cutoff + skin)) / boxSide(1, density));
    if (!Number.isInteger(cells) || cells < fewest) {
      const problem = `With ${cells} cells along a side, the box cannot be a lattice twice as wide as the lists reach.`;
      throw new GranumError("argument", `${problem} Use a whole number of cells, ${fewest} or more.`);
    }
    this.atoms = fccLattice(cells, density, precision === "f32" ? f32 : f64);
    this.neighbours = new Neighbours(this.atoms, cutoff + skin);
  }

  static start(changes: Partial<Settings> = {}): Promise<Simulation> {
    return region("set-up", async () => {
      const simulation = new Simulation({ ...defaults, ...changes });
      const { atoms, neighbours, settings } = simulation;
      await heat(atoms, settings.temperature, settings.seed);
      await neighbours.build();
      computeForces(neighbours, settings.cutoff);
      return simulation;
    });
  }

  async step(): Promise<void> {
    const { skin, cutoff } = this.settings;
    const farthest = await region("move", () => this.#kickAndDrift());
    if (!(farthest < this.atoms.box / 4)) {
      throw new GranumError("numeric", "An atom flew across the box in one step. Use a shorter time step.");
    }
    if (farthest > skin / 2) await region("neighbours", () => this.neighbours.build());
    region("interact", () => computeForces(this.neighbours, cutoff));
    region("move", () => this.#kick());
  }

  async read(): Promise<Readings> {
    const { count, box } = this.atoms;
    const [kinetic, { energy, virial }] = await region("read", () =>
      Promise.all([kineticEnergy(this.atoms), pairSums(this.neighbours, this.settings.cutoff)]),
    );
    return {
      temperature: temperatureOf(kinetic, count),
      potential: energy / count,
      total: (energy + kinetic) / count,
      pressure: (2 * kinetic + virial) / (3 * box ** 3),
    };
  }

  /** Gives the greatest distance that an atom has come since the lists were built. */
  async #kickAndDrift(): Promise<number> {
    const { count, positions, velocities, forces } = this.atoms;
    const { origins } = this.neighbours;
    const { timeStep } = this.settings;
    const move = (i: number): number => {
      let squared = 0;
      for (let axis = 0; axis < 3; axis++) {
        velocities[i][axis] += 0.5 * timeStep * forces[i][axis];
        positions[i][axis] += timeStep * velocities[i][axis];
        squared += (positions[i][axis] - origins[i][axis]) ** 2;
      }
      return squared;
    };
    return Math.sqrt(await parallelReduce("kick and drift", count, move, Max));
  }

  #kick(): void {
    const { count, velocities, forces } = this.atoms;
    const { timeStep } = this.settings;
    parallelFor("kick", count, (i) => {
      for (let axis = 0; axis < 3; axis++) velocities[i][axis] += 0.5 * timeStep * forces[i][axis];
    });
  }

  [Symbol.dispose](): void {
    const { positions, velocities, forces } = this.atoms;
    for (const owned of [positions, velocities, forces, this.neighbours]) owned.dispose();
  }
}
