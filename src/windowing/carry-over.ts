// Windows that outlive a run are told of, since a spout that starts over would have its tuples counted again.
import { plural } from "../engine/errors.ts";
import type { HostContext } from "../engine/hosting.ts";
import { typeOfStore } from "../topology/state-use.ts";
import type { Journal } from "./journal.ts";
import type { WindowPlan } from "./options.ts";
import { isoText } from "./timestamps.ts";

export function tellOfRestored({ log }: HostContext, { time }: WindowPlan, { held, lastFired }: Journal): void {
  const facts = [
    ...(held > 0 ? [`its open windows hold ${plural(held, "tuple")}`] : []),
    ...(time && Number.isFinite(lastFired) ? [`windows up to ${isoText(lastFired)} have fired`] : []),
  ];
  if (facts.length > 0) log.info(`goes on from where it stopped: ${facts.join(", and ")}`);
}

export function tellOfOpen({ log, settings }: HostContext, { held }: Journal): void {
  if (held === 0) return;
  const open = `its input has not ended, so windows that hold ${plural(held, "tuple")} stay open`;
  if (typeOfStore(settings["shamal.state.store"]) === "memory") log.warn(`${open}, and are lost: its store is memory`);
  else log.info(`${open}. The next start goes on with them`);
}
