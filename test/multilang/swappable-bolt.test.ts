import { expect, test } from "vitest";
import { SwappableBolt } from "../../src/multilang/watch/swappable-bolt.ts";
import { systemClock } from "../../src/worker/system-clock.ts";

/** Has room for one tuple at a time, and leaves two without a verdict when it retires. */
class Narrow {
  gathered = [];
  sent = [];
  async prepare(out) {
    this.out = out;
  }
  execute(tuple) {
    this.gathered.push(tuple);
    this.out.accept(false);
  }
  flush() {
    this.sent.push(...this.gathered.splice(0));
  }
  caughtUp = () => true;
  retire = async () => ["a", "b"];
  takeOver() {}
}

test("an inherited tuple is sent as soon as the new child has room for it", async () => {
  const { signal } = new AbortController();
  const children = [new Narrow(), new Narrow()];
  const unused = [...children];
  const bolt = new SwappableBolt({ clock: systemClock, signal }, () => unused.shift());
  await bolt.prepare({ accept() {} });
  await bolt.swap(signal);
  expect(children[1].sent).toEqual(["a"]);
  children[1].out.accept(true);
  expect(children[1].sent).toEqual(["a", "b"]);
});
