import type { Clock } from "../engine/clock.ts";
import type { Verdict } from "../engine/ledger.ts";
import type { Observer } from "../engine/observer.ts";
import type { Task } from "../engine/task.ts";
import type { EngineTuple } from "../engine/tuple.ts";
import { mask } from "../secrets/mask.ts";
import type { Hooks } from "../topology/hooks.ts";
import { callHook } from "./call-hook.ts";

/** Has `hooks` hear of a task's events. Only those that it has a function for are looked at. */
export function attachHooks(hooks: Hooks, watched: Task, clock: Clock): void {
  const { id: task, log } = watched;
  const component = watched.component.id;
  const takenMs = hooks.ack || hooks.fail ? new WeakMap<EngineTuple, number>() : undefined;
  const observer: Observer = {};

  function tell(verdict: Verdict, event: Parameters<NonNullable<Hooks["ack"]>>[0], isTimeout = false): void {
    if (verdict === "acked") void callHook(hooks, "ack", event, log);
    else void callHook(hooks, "fail", { ...event, isTimeout }, log);
  }

  if (hooks.emit) {
    observer.emitted = ({ stream }, values, targets, messageId) =>
      callHook(hooks, "emit", { component, task, stream, values, targets: [...targets], messageId }, log);
  }
  if (hooks.execute || takenMs) {
    observer.taken = (tuple) => {
      takenMs?.set(tuple, clock.now());
      void callHook(hooks, "execute", { component, task, tuple }, log);
    };
  }
  if (takenMs) {
    observer.settled = (tuple, verdict) => {
      const now = clock.now();
      tell(verdict, { component, task, tuple, latencyMs: now - (takenMs.get(tuple) ?? now) });
    };
    observer.resolved = (messageId, verdict, latencyMs, isTimeout) =>
      tell(verdict, { component, task, messageId, latencyMs }, isTimeout);
  }
  if (hooks.error) {
    observer.erred = (message) => callHook(hooks, "error", { component, task, message: mask(message) }, log);
  }
  if (Object.keys(observer).length > 0) watched.observe(observer);
}
