import { configOf, settingsOf } from "../topology/settings.ts";
import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";

const MAX_NAMED_HOSTS = 5;

/** A supervisor, as placement sees it. */
export interface Machine {
  readonly id: string;
  readonly host: string;
  readonly tags: readonly string[];
  readonly ports: readonly number[];
}

/** Where something may run: on one of `hosts`, with all of `tags`. An empty list asks nothing. */
export interface Pin {
  readonly hosts: readonly string[];
  readonly tags: readonly string[];
  /** The one supervisor that will do. */
  readonly supervisor?: string | undefined;
  /** That supervisor's host, if the reason is that the state is there. */
  readonly stateHost?: string | undefined;
}

/** As a pin's supervisor: the one that is to hold the state could not be chosen, so a later run must do that. */
export const UNCHOSEN = "";

export function pinOf(spec: TopologySpec, component: ComponentSpec): Pin & { readonly onEach: boolean } {
  const settings = settingsOf(configOf(spec, component));
  return {
    hosts: (settings["shamal.placement.hosts"] ?? []).map((host) => host.toLowerCase()).sort(),
    tags: (settings["shamal.placement.tags"] ?? []).toSorted(),
    onEach: settings["shamal.placement.each"],
  };
}

export function matches({ hosts, tags, supervisor }: Pin, machine: Machine): boolean {
  return (
    (supervisor === undefined || supervisor === machine.id) &&
    (hosts.length === 0 || hosts.includes(machine.host.toLowerCase())) &&
    tags.every((tag) => machine.tags.includes(tag))
  );
}

/** Why a seat that found no slot found none. */
export function whyUnplaced(pin: Pin | undefined, machines: readonly Machine[]): string {
  if (pin?.stateHost !== undefined) return whyNotAtState(pin, machines);
  if (machines.length === 0) return "no supervisor is running";
  if (pin?.supervisor === UNCHOSEN) return whyUnplaced({ hosts: pin.hosts, tags: pin.tags }, machines);
  if (!pin) return "every slot of the cluster is in use";
  const wants = [
    ...(pin.hosts.length > 0 ? [`the host ${pin.hosts.join(" or ")}`] : []),
    ...pin.tags.map((tag) => `the tag ${tag}`),
    ...(pin.supervisor === undefined ? [] : [`the id ${pin.supervisor}`]),
  ].join(" and ");
  const hosts = machines.filter((machine) => matches(pin, machine)).map(({ host }) => host);
  if (hosts.length > 0) return `every slot is in use on ${hosts.join(", ")}`;
  return `no supervisor has ${wants}${pin.hosts.length > 0 ? ` (${advertised(machines)})` : ""}`;
}

function whyNotAtState(pin: Pin, machines: readonly Machine[]): string {
  const machine = machines.find(({ id }) => id === pin.supervisor);
  const where = `its state is on ${pin.stateHost}`;
  if (machine && matches(pin, machine)) return `${where}, where every slot is in use`;
  const [obstacle, fix] = machine
    ? ["which its placement settings rule out", "Change those"]
    : [`whose supervisor ${pin.supervisor} is gone`, "Start that again on its storm.local.dir"];
  return `${where}, ${obstacle}. ${fix}, or give the state up: submit with -c 'shamal.state.abandoned=["${pin.supervisor}"]'`;
}

/** A machine has many names, and only the one that it advertises will match. */
function advertised(machines: readonly Machine[]): string {
  const hosts = [...new Set(machines.map(({ host }) => host))].sort();
  const more = hosts.length > MAX_NAMED_HOSTS ? ` and ${hosts.length - MAX_NAMED_HOSTS} more` : "";
  return `there are: ${hosts.slice(0, MAX_NAMED_HOSTS).join(", ")}${more}`;
}
