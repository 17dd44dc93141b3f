// Checked by tsc, and never run.
import storm = require("../storm/index.js");

export class Echo extends storm.BasicBolt {
  override process(tuple: storm.Tuple, done: () => void): void {
    this.emit({ tuple: tuple.values, anchorTupleId: tuple.id }, (taskIds) => this.log(taskIds.length));
    // @ts-expect-error: only a spout's emit has an id.
    this.emit({ tuple: [], id: 1 });
    done();
  }
}

storm.bolt(function* ({ line }: { line: string }) {
  yield* line.split(" ");
});

storm.spout(async function* ({ context }) {
  yield context.taskid;
});

// @ts-expect-error: a number is not iterable.
storm.spout(7);
