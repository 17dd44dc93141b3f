// Checked by `npm run types`: each marked line must be a compile error, and every other line must compile.
import { basicBolt, bolt, field, iterableSpout, run, shellBolt, shellSpout, spout, topology } from "shamal";

const lines = topology("types").spout(
  "lines",
  spout({
    outputs: { line: field<string>() },
    streams: { report: ["folder"] },
    create: () => ({
      next(out) {
        out.emit({ line: "a" }, { id: 1 });
        out.emit({ folder: 1 }, { stream: "report" });
        // @ts-expect-error a misspelt field
        out.emit({ lien: "a" });
        // @ts-expect-error the wrong type
        out.emit({ line: 1 });
        // @ts-expect-error a misspelt stream
        out.emit({ folder: 1 }, { stream: "reprot" });
        // @ts-expect-error another stream's field
        out.emit({ line: "a" }, { stream: "report" });
      },
    }),
  }),
);

const words = lines.bolt(
  "split",
  { from: "lines" },
  basicBolt({
    outputs: { word: field<string>() },
    create: () => ({
      execute(tuple, out) {
        for (const word of tuple.get("line").split(" ")) out.emit({ word });
        out.emit(tuple.values);
        // @ts-expect-error a misspelt field
        tuple.get("lien");
      },
    }),
  }),
);

words
  .bolt(
    "count",
    [
      { from: "split", grouping: { fields: ["word"] } },
      { from: "lines", stream: "report", grouping: "all" },
    ],
    bolt({
      outputs: ["word"],
      create: () => ({
        execute(tuple, out) {
          tuple.get("folder");
          out.emit({ word: tuple.get("word").toUpperCase() }, { anchors: tuple });
          out.ack(tuple);
          // @ts-expect-error a field of a stream that it does not subscribe to
          tuple.get("line");
        },
      }),
    }),
  )
  .connect({ from: "count", to: "split" });

const script = shellBolt({ command: ["cat"] });
words.bolt("script", { from: "split" }, script);
// @ts-expect-error a misspelt component
words.bolt("script", { from: "spilt" }, script);
// @ts-expect-error a misspelt grouping field
words.bolt("script", { from: "split", grouping: { fields: ["wrod"] } }, script);
// @ts-expect-error a misspelt stream
words.bolt("script", { from: "lines", stream: "reprot" }, script);

const needsWord = basicBolt<{ word: string }>({ create: () => ({ execute: (tuple) => void tuple.get("word") }) });
words.bolt("fits", { from: "split" }, needsWord);
// @ts-expect-error its input lacks the field
words.bolt("does not fit", { from: "lines" }, needsWord);

iterableSpout({ outputs: { n: field<number>() }, source: () => [{ n: 1 }] });
iterableSpout({ outputs: ["n"], source: () => new ReadableStream<{ n: number }>() });
// @ts-expect-error a misspelt field
iterableSpout({ outputs: { n: field<number>() }, source: () => [{ m: 1 }] });

// A topology of any graph can be run.
const runnable = topology("t").spout("s", shellSpout({ command: ["s"], outputs: ["n"] }));
export const runs = [run(runnable), run(() => runnable), run(async () => runnable)];
