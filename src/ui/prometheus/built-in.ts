import type { TaskFigures } from "../../engine/insight/figures.ts";
import { BOUNDS, type Distribution } from "../../engine/insight/histogram.ts";
import type { ProcessUsage } from "../../observe/inquiry.ts";
import type { Reading } from "../readings.ts";
import type { Exposition, Family, Labels } from "./exposition.ts";

const family = (type: Family["type"], name: string, help: string): Family => ({ type, name: `shamal_${name}`, help });
const counter = (name: string, help: string) => family("counter", `${name}_total`, help);
const gauge = (name: string, help: string) => family("gauge", name, help);
const latency = (name: string, help: string) => family("histogram", `${name}_latency_seconds`, help);

const ACTIVE = gauge("topology_active", "1 while the topology's spouts are active.");
const UP = gauge("worker_up", "1 if the worker answered this scrape.");
const UPTIME = gauge("worker_uptime_seconds", "Time since the worker's process started.");
const WORKER_CPU = counter("worker_cpu_seconds", "CPU time of the worker's process, without its children.");
const WORKER_MEMORY = gauge("worker_memory_bytes", "Resident memory of the worker's process.");
const CHILD_CPU = counter("child_cpu_seconds", "CPU time of the task's running children.");
const CHILD_MEMORY = gauge("child_memory_bytes", "Resident memory of the task's running children.");
const EMITTED = counter("emitted", "Tuples emitted.");
const TRANSFERRED = counter("transferred", "Tuples sent: one for each receiver of each emit.");
const EXECUTED = counter("executed", "Tuples that a bolt took, without ticks.");
const ACKED = counter("acked", "Acks that a spout received, or that a bolt gave.");
const FAILED = counter("failed", "Fails that a spout received, or that a bolt gave.");
const TIMED_OUT = counter("timed_out", "The part of a spout's fails that was by the message timeout.");
const RESTARTS = counter("restarts", "Restarts of the task's instance or child.");
const BUSY = counter("busy_seconds", "Time that a bolt, or its child, spent on tuples. Its rate is the capacity.");
const BLOCKED = counter("blocked_seconds", "Time in which a full queue downstream held the task up.");
const BACKLOG = gauge("backlog", "A spout's open trees, or a bolt's tuples that have no verdict yet.");
const COMPLETE_LATENCY = latency("complete", "From a spout's emit to its ack.");
const PROCESS_LATENCY = latency("process", "From a bolt taking a tuple to its verdict, for a sample.");
const EXECUTE_LATENCY = latency("execute", "The time of a bolt, or of its child, on one tuple.");

// Rounded, since 0.025 / 1000 is not 0.000025.
const BOUNDS_SECS = BOUNDS.map((ms) => Number((ms / 1000).toPrecision(6)));

export function labelsOf({ layout }: Reading, { component, task }: TaskFigures): Labels {
  return { topology: layout.name, component, task };
}

export function addBuiltIns(out: Exposition, reading: Reading): void {
  const { name: topology, status, places } = reading.layout;
  out.add(ACTIVE, { topology }, Number(status === "ACTIVE"));
  for (const [index, place] of places.entries()) {
    const labels = { topology, worker: place.name };
    const answer = reading.workers[index]?.answer;
    out.add(UP, labels, Number(answer !== undefined));
    if (!answer) continue;
    out.add(UPTIME, labels, answer.uptimeMs / 1000);
    out.add(WORKER_CPU, labels, answer.process.cpuSecs);
    out.add(WORKER_MEMORY, labels, answer.process.rssBytes);
    for (const task of answer.tasks) {
      const children = answer.children.filter(({ pid }) => task.pids.includes(pid));
      if (children.length > 0) addChildren(out, labelsOf(reading, task), children);
    }
  }
  for (const task of reading.tasks) addTask(out, labelsOf(reading, task), task);
}

function addChildren(out: Exposition, labels: Labels, children: readonly ProcessUsage[]): void {
  const total = (key: keyof ProcessUsage) => children.reduce((sum, child) => sum + child[key], 0);
  out.add(CHILD_CPU, labels, total("cpuSecs"));
  out.add(CHILD_MEMORY, labels, total("rssBytes"));
}

function addTask(out: Exposition, labels: Labels, task: TaskFigures): void {
  const addLatency = (which: Family, { counts, sum }: Distribution) =>
    out.addHistogram(which, labels, BOUNDS_SECS, { counts, sum: sum / 1000 });
  for (const { stream, emitted, transferred } of task.outputs) {
    out.add(EMITTED, { ...labels, stream }, emitted);
    out.add(TRANSFERRED, { ...labels, stream }, transferred);
  }
  for (const { component, stream, executed } of task.inputs) {
    out.add(EXECUTED, { ...labels, source: component, stream }, executed);
  }
  out.add(ACKED, labels, task.acked);
  out.add(FAILED, labels, task.failed);
  out.add(RESTARTS, labels, task.restarts);
  out.add(BLOCKED, labels, task.blockedMs / 1000);
  out.add(BACKLOG, labels, task.backlog);
  if (task.role === "spout") {
    out.add(TIMED_OUT, labels, task.timedOut);
    addLatency(COMPLETE_LATENCY, task.latency);
  } else {
    out.add(BUSY, labels, task.busyMs / 1000);
    addLatency(PROCESS_LATENCY, task.latency);
    addLatency(EXECUTE_LATENCY, task.executeLatency);
  }
}
