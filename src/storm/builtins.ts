import type { Fields } from "../topology/component.ts";
import { basicBolt, type ComponentDefinition, spout } from "../topology/definition.ts";
import { encodeJson, preview } from "../values/json-encode.ts";

const WORDS = ["nathan", "mike", "jackson", "golda", "bertels"];
const WORD_INTERVAL_MS = 100;

const testWords = spout({
  outputs: ["word"],
  create(context) {
    let dueMs = 0;
    return {
      next(out) {
        if (context.now() < dueMs) return;
        dueMs = context.now() + WORD_INTERVAL_MS;
        out.emit([WORDS[Math.floor(Math.random() * WORDS.length)] ?? ""]);
      },
    };
  },
});

/** Without it, ticks would reach `execute` and be taken for data. */
function tick(): void {}

const log = basicBolt<Fields>({
  create: (context) => ({
    tick,
    execute({ component, task, stream, values }) {
      context.log.info(`source: ${component}:${task}, stream: ${stream}, ${preview(values, Number.POSITIVE_INFINITY)}`);
    },
  }),
});

const wordCount = basicBolt({
  outputs: ["word", "count"],
  create() {
    const counts = new Map<string, number>();
    return {
      tick,
      execute({ values: [word = null] }, out) {
        const key = typeof word === "object" ? encodeJson(word, String) : `${typeof word} ${word}`;
        const count = (counts.get(key) ?? 0) + 1;
        counts.set(key, count);
        out.emit([word, count]);
      },
    };
  },
});

const globalCount = basicBolt({
  outputs: ["global-count"],
  create() {
    let count = 0;
    return { tick, execute: (_tuple, out) => void out.emit([++count]) };
  },
});

/** Native equivalents of the components in Storm's examples, by their names in the short form. */
export const BUILTINS = {
  "test-words": testWords,
  log,
  "word-count": wordCount,
  "global-count": globalCount,
} satisfies Record<string, ComponentDefinition>;
