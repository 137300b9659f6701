// Holds the molecular dynamics at a temperature, by scaling the velocities after each step.
import { parallelFor } from "@granum/core";
import { type Atoms, kineticEnergy, temperatureOf } from "../../../examples/molecular-dynamics/atoms.js";
import { checkThermostat } from "../checks.js";

async function holdTemperature(atoms: Atoms, target: number): Promise<void> {
  const { velocities, count } = atoms;
  const kinetic = await kineticEnergy(atoms);
  const scale = Math.sqrt(target / temperatureOf(kinetic, count));
  parallelFor("thermostat", velocities.extents, (i, axis) => {
    velocities[i][axis] *= scale;
  });
}

await checkThermostat(holdTemperature);
