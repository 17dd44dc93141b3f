// Multilang bolts that a native component runs inside its own tasks. They travel in its config.
import { hashValue } from "../values/hash.ts";
import type { Config } from "./component.ts";
import type { ComponentSpec, ShellSpec } from "./spec.ts";

const PROGRAMS = "builtin.programs";

/** Where a program is told that its tuples come from. */
export const PROGRAM_SOURCE = "trident";

type Program = Pick<ComponentSpec, "streams" | "config"> & { readonly shell: ShellSpec };

type ProgramComponent = ComponentSpec & Program & { readonly program: string };

/** The name by which a task asks for the program, and what to add to the config of its component. */
export function declareProgram(program: Program): { readonly name: string; readonly config: Config } {
  const name = `program-${hashValue(program as unknown as Config)}`;
  return { name, config: { [PROGRAMS]: { [name]: program as unknown as Config } } };
}

/** Each of a component's programs, as the shell component that it would be by itself. */
function programsOf(component: ComponentSpec): ProgramComponent[] {
  const { [PROGRAMS]: programs = {}, ...shared } = component.config;
  return Object.entries(programs as unknown as Record<string, Program>).map(([program, { shell, streams, config }]) => {
    return { ...component, program, shell, streams, inputs: [], config: { ...shared, ...config } };
  });
}

/** The component, and then its programs. */
export function withPrograms(component: ComponentSpec): ComponentSpec[] {
  return [component, ...programsOf(component)];
}
