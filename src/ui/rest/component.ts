// Storm's page of one component.
import type { ComponentSpec } from "../../topology/spec.ts";
import { componentIn } from "../viewer/names.ts";
import { NO_REQUEST, NO_SCHEDULER } from "./cluster.ts";
import { errorRows } from "./errors.ts";
import { type Choice, ofComponent, type Survey } from "./survey.ts";
import { boltKeys, inputRows, outputRows, spoutKeys, spoutOutputRows } from "./tally.ts";

export function componentPage(survey: Survey, id: string) {
  const { layout } = survey;
  const component = componentIn(layout, id);
  return {
    ...{ id, encodedId: encodeURIComponent(id), name: layout.name, componentType: component.role },
    ...{ topologyId: layout.id, encodedTopologyId: encodeURIComponent(layout.id), topologyStatus: layout.status },
    ...survey.sizeKeys(component),
    ...survey.windowKeys,
    ...(component.role === "spout" ? spoutTables(survey, component) : boltTables(survey, component)),
    componentErrors: errorRows(survey, component),
    ...{ debug: false, ...NO_REQUEST, ...NO_SCHEDULER },
  };
}

function spoutTables(survey: Survey, spout: ComponentSpec) {
  const own = ofComponent(spout);
  return {
    spoutSummary: survey.byWindow((window) => spoutKeys(survey.tasks(own, window))),
    outputStats: spoutOutputRows(survey.tasks(own)),
    executorStats: executorRows(survey, spout, (choice) => spoutKeys(survey.tasks(choice))),
  };
}

function boltTables(survey: Survey, bolt: ComponentSpec) {
  const own = ofComponent(bolt);
  const keysOf = (choice: Choice, window?: string) => ({
    ...boltKeys(survey.tasks(choice, window)),
    capacity: survey.capacity(choice),
  });
  return {
    boltStats: survey.byWindow((window) => keysOf(own, window)),
    inputStats: inputRows(survey.tasks(own)),
    outputStats: outputRows(survey.tasks(own)),
    executorStats: executorRows(survey, bolt, keysOf),
  };
}

function executorRows<Keys>(survey: Survey, component: ComponentSpec, keysOf: (choice: Choice) => Keys) {
  return (survey.executors.get(component) ?? []).flatMap(({ tasks }) => {
    const place = survey.layout.places.find((each) => each.tasks.includes(tasks[0] as number));
    const id = `[${tasks[0]}-${tasks.at(-1)}]`;
    const keys = keysOf(({ task }) => tasks.includes(task));
    return place ? [{ id, encodedId: encodeURIComponent(id), ...survey.workerKeys(place), ...keys }] : [];
  });
}
