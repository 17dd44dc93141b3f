// Storm's figures of a topology by stream.
import type { TaskFigures } from "../../engine/insight/figures.ts";
import { ofComponent, type Survey } from "./survey.ts";
import { inputRows, outputRows, spoutOutputRows } from "./tally.ts";

export function metricsPage(survey: Survey) {
  const listOf = <Keys>(role: string, keysOf: (tasks: readonly TaskFigures[]) => Keys) =>
    survey.components
      .filter((component) => component.role === role)
      .map((component) => ({ id: component.id, ...keysOf(survey.tasks(ofComponent(component))) }));
  const { window, windowHint } = survey.windowKeys;
  // Storm's documentation has one spelling of the hint, and its answers have had the other.
  return {
    window,
    windowHint,
    "window-hint": windowHint,
    spouts: listOf("spout", ofSpout),
    bolts: listOf("bolt", ofBolt),
  };
}

function ofSpout(tasks: readonly TaskFigures[]) {
  const rows = spoutOutputRows(tasks);
  return {
    ...{ emitted: column(rows, "emitted"), transferred: column(rows, "transferred") },
    ...{ acked: column(rows, "acked"), failed: column(rows, "failed") },
    complete_ms_avg: column(rows, "completeLatency"),
  };
}

function ofBolt(tasks: readonly TaskFigures[]) {
  const [outputs, inputs] = [outputRows(tasks), inputRows(tasks)];
  return {
    ...{ emitted: column(outputs, "emitted"), transferred: column(outputs, "transferred") },
    ...{ acked: column(inputs, "acked"), failed: column(inputs, "failed"), executed: column(inputs, "executed") },
    ...{ process_ms_avg: column(inputs, "processLatency"), executed_ms_avg: column(inputs, "executeLatency") },
  };
}

function column<Row extends { stream: string; component?: string }>(rows: readonly Row[], key: keyof Row) {
  return rows.map((row) => ({ component_id: row.component, stream_id: row.stream, value: row[key] }));
}
