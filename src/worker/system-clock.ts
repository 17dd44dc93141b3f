import { setImmediate } from "node:timers";
import type { Clock } from "../engine/clock.ts";

export const systemClock: Clock = {
  now: () => performance.now(),
  dateMs: () => Date.now(),
  defer: (callback) => void setImmediate(callback),
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};
