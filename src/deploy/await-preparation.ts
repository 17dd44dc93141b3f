import { setTimeout as delay } from "node:timers/promises";
import type { Nimbus } from "../storm/nimbus/client.ts";
import { NimbusError } from "../storm/nimbus/errors.ts";

const POLL_MS = 200;

export interface WaitOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onWarning?: ((message: string) => void) | undefined;
  readonly onWaiting?: ((what: string) => void) | undefined;
}

/** Waits until a Shamal cluster has installed and built a submission. A new topology that fails in that is removed. */
export async function awaitPreparation(
  nimbus: Nimbus,
  name: string,
  ticket: string,
  options: WaitOptions,
): Promise<void> {
  for (;;) {
    const { failure, is_running, waiting_for, unplaced } = await nimbus.preparation(name, ticket);
    if (failure !== undefined) {
      if (is_running) await nimbus.kill(name, 0);
      throw new NimbusError(
        `"${name}" ${is_running ? "cannot be prepared, and was removed," : "is not replaced:"} ${failure}`,
      );
    }
    if (waiting_for === undefined) {
      if (unplaced) options.onWarning?.(`${unplaced}. That part starts once there is one.`);
      return;
    }
    options.onWaiting?.(waiting_for);
    await delay(POLL_MS, undefined, { signal: options.signal });
  }
}
