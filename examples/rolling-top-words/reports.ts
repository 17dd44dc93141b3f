import { setTimeout } from "node:timers/promises";
import { field, iterableSpout } from "shamal";

const SEASONS = [
  "dust dust dust dust haze haze haze heat heat calm",
  "rain rain rain rain fog fog fog gale gale calm",
].map((words) => words.split(" "));

/** Endless weather reports of one word. The season changes, and the commonest words with it. */
export const reports = iterableSpout({
  outputs: { word: field<string>() },
  async *source({ config, now }) {
    const seasonMs = 1000 * Number(config["rolling.season.secs"]);
    for (const start = now(); ; await setTimeout(20)) {
      const season = Math.floor((now() - start) / seasonMs) % SEASONS.length;
      for (const word of SEASONS[season] ?? []) yield { word };
    }
  },
});
