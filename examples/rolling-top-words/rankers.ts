import { basicBolt, type Config, field } from "shamal";

type Entry = { word: string; count: number };

function top(entries: Iterable<Entry>, config: Config): Entry[] {
  const sorted = [...entries].sort((a, b) => b.count - a.count || a.word.localeCompare(b.word));
  return sorted.slice(0, Number(config["rolling.top"]));
}

const outputs = { ranking: field<Entry[]>() };

/** Ranks its share of the words, so that the single total ranker has little to merge. */
export const intermediateRanker = basicBolt<Entry, typeof outputs>({
  outputs,
  create({ config }) {
    const latest = new Map<string, Entry>();
    return {
      execute(tuple) {
        const [word, count] = [tuple.get("word"), tuple.get("count")];
        if (count > 0) latest.set(word, { word, count });
        else latest.delete(word);
      },
      tick: (out) => void out.emit({ ranking: top(latest.values(), config) }),
    };
  },
});

/** Prints the top of each intermediate ranker's latest ranking. */
export const totalRanker = basicBolt<{ ranking: Entry[] }>({
  create({ config }) {
    const byTask = new Map<number, Entry[]>();
    return {
      execute: (tuple) => void byTask.set(tuple.task, tuple.get("ranking")),
      tick() {
        const ranking = top([...byTask.values()].flat(), config);
        if (ranking.length > 0) console.log(ranking.map(({ word, count }) => `${word} ${count}`).join(", "));
      },
    };
  },
});
