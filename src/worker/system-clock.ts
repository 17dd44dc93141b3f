import { setImmediate } from "node:timers";
import { type Clock, MAX_TIMER_MS } from "../engine/clock.ts";

export const systemClock: Clock = {
  now: () => performance.now(),
  dateMs: () => Date.now(),
  defer: (callback) => void setImmediate(callback),
  after(ms, callback) {
    let timer: NodeJS.Timeout;
    const wait = (leftMs: number) => {
      timer =
        leftMs > MAX_TIMER_MS ? setTimeout(wait, MAX_TIMER_MS, leftMs - MAX_TIMER_MS) : setTimeout(callback, leftMs);
    };
    wait(ms);
    return () => clearTimeout(timer);
  },
};
