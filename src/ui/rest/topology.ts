// Storm's pages of one topology.
import { configOf, plainConfig, settingsOf } from "../../topology/settings.ts";
import type { ComponentSpec } from "../../topology/spec.ts";
import { maskedConfig } from "../config-view.ts";
import type { Layout, WorkerPlace } from "../site.ts";
import { NO_ASSIGNMENT, NO_REQUEST, NO_SCHEDULER, topologyKeys } from "./cluster.ts";
import { lastErrorKeys } from "./errors.ts";
import { ofComponent, type Survey } from "./survey.ts";
import { boltKeys, emitKeys, spoutKeys } from "./tally.ts";

export function topologyPage(survey: Survey) {
  const { layout, components } = survey;
  const config = configOf(layout.spec);
  return {
    ...topologyKeys(layout),
    ...survey.windowKeys,
    msgTimeout: settingsOf(config)["topology.message.timeout.secs"],
    topologyStats: survey.byWindow((window) => ({
      ...spoutKeys(survey.tasks(({ role }) => role === "spout", window)),
      ...emitKeys(survey.tasks(() => true, window)),
    })),
    workers: layout.places.map((place) => workerRow(survey, place)),
    spouts: components.filter(({ role }) => role === "spout").map((spout) => spoutRow(survey, spout)),
    bolts: components.filter(({ role }) => role === "bolt").map((bolt) => boltRow(survey, bolt)),
    configuration: { ...plainConfig(maskedConfig(config)), "storm.id": layout.id, "topology.name": layout.name },
    ...{ debug: false, ...NO_SCHEDULER },
  };
}

export function logConfig({ logLevels }: Layout) {
  const levels = Object.entries(logLevels).map(([logger, { level, untilMs = 0 }]) => {
    const timeout = Math.max(0, Math.ceil((untilMs - Date.now()) / 1000));
    return [logger, { target_level: level.toUpperCase(), reset_level: "INFO", timeout, timeout_epoch: untilMs }];
  });
  return { namedLoggerLevels: Object.fromEntries(levels) };
}

function spoutRow(survey: Survey, spout: ComponentSpec) {
  return {
    ...{ spoutId: spout.id, encodedSpoutId: encodeURIComponent(spout.id) },
    ...survey.sizeKeys(spout),
    ...spoutKeys(survey.tasks(ofComponent(spout))),
    ...{ ...lastErrorKeys(survey, spout), ...NO_REQUEST },
  };
}

function boltRow(survey: Survey, bolt: ComponentSpec) {
  return {
    ...{ boltId: bolt.id, encodedBoltId: encodeURIComponent(bolt.id) },
    ...survey.sizeKeys(bolt),
    ...boltKeys(survey.tasks(ofComponent(bolt))),
    capacity: survey.capacity(ofComponent(bolt)),
    ...{ ...lastErrorKeys(survey, bolt), ...NO_REQUEST },
  };
}

function workerRow(survey: Survey, place: WorkerPlace) {
  const held = new Set(place.tasks);
  const executors = survey.components
    .flatMap((component) => survey.executors.get(component) ?? [])
    .filter(({ tasks }) => tasks.some((task) => held.has(task)));
  const counts = new Map<string, number>();
  for (const { component, tasks } of executors) counts.set(component, tasks.length + (counts.get(component) ?? 0));
  return {
    ...{ supervisorId: place.supervisor ?? "", topologyId: survey.layout.id, topologyName: survey.layout.name },
    ...survey.workerKeys(place),
    ...{ executorsTotal: executors.length, componentNumTasks: Object.fromEntries(counts), ...NO_ASSIGNMENT },
  };
}
