import { describeError } from "../engine/errors.ts";
import { isPromise } from "../engine/task.ts";
import type { TaskLog } from "../engine/task-log.ts";
import type { HookName, Hooks } from "../topology/hooks.ts";

type EventOf<Name extends HookName> = Parameters<NonNullable<Hooks[Name]>>[0];

/** Neither throws nor rejects. A failure is a warning, since an error would be fed back to the hooks. */
export function callHook<Name extends HookName>(
  hooks: Hooks,
  name: Name,
  event: EventOf<Name>,
  log: TaskLog,
): Promise<unknown> | undefined {
  try {
    const result = (hooks[name] as ((event: EventOf<Name>) => unknown) | undefined)?.(event);
    if (isPromise(result)) return result.then(undefined, (error) => warn(name, error, log));
  } catch (error) {
    warn(name, error, log);
  }
  return undefined;
}

function warn(name: HookName, error: unknown, log: TaskLog): void {
  const key = `hook ${name}`;
  if (log.hasWarned(key)) return;
  log.warnOnce(key, `the hook "${name}" failed. It is still called, and this is said once: ${describeError(error)}`);
}
