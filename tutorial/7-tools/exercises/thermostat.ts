// Holds the molecular dynamics at a temperature, by scaling the velocities after each step.
import { deepCopy, parallelFor, toArray, view } from "@granum/core";
import { type Atoms, kineticEnergy, temperatureOf } from "../../../examples/molecular-dynamics/atoms.js";
import { checkThermostat } from "../checks.js";

// TODO: this is right, but wasteful. Run it with --tool advisor --tool memory-leaks, and mend what they say of it.
async function holdTemperature(atoms: Atoms, target: number): Promise<void> {
  const { velocities, count } = atoms;
  const kinetic = 0.5 * [...(await toArray(velocities))].reduce((sum, v) => sum + v * v, 0);
  const scale = Math.sqrt(target / temperatureOf(kinetic, count));
  const scaled = view("scaled", velocities.dtype, velocities.extents);
  parallelFor("thermostat", velocities.extents, (i, axis) => {
    scaled[i][axis] = scale * velocities[i][axis];
  });
  deepCopy(velocities, scaled);
}

await checkThermostat(holdTemperature);
