import { expect, onTestFinished, test } from "vitest";
import { testTopology } from "../../src/testing/index.ts";
import { count, type State, sum, type TridentTopology, trident } from "../../src/trident/index.ts";
import { listSpout, PlainState } from "./support.ts";

async function start(topology: TridentTopology) {
  const running = await testTopology(topology);
  onTestFinished(async () => void (await running.stop()));
  return running;
}

const wordsOf = (topology: TridentTopology, name: string) =>
  topology.newDRPCStream(name).flatMap(["word"], ({ args }) =>
    args
      .split(" ")
      .filter(Boolean)
      .map((word) => [word]),
  );

test("a request reads a state by key, in whichever task holds it", async () => {
  const topology = trident("counts");
  const rows = ["a", "b", "a", "c", "d", "a"].map((word) => [word, 2]);
  const words = topology.newStream("words", listSpout<{ word: string; n: number }>(["word", "n"], [rows, rows]));
  const counts = words
    .groupBy("word")
    .persistentAggregate("counts", new PlainState(), { count: count(), total: sum("n") })
    .parallelismHint(3);
  const all = words.persistentAggregate("all", new PlainState(), { all: count() }).parallelismHint(2);
  topology.newDRPCStream("one").stateQuery(counts, "args");
  wordsOf(topology, "many")
    .parallelismHint(2)
    .groupBy("word")
    .stateQuery(counts)
    .aggregate({ sum: sum("count") });
  topology.newDRPCStream("all").stateQuery(all).project("all");
  topology
    .newDRPCStream("twice")
    .stateQuery(counts, "args")
    .project("args")
    .stateQuery(counts, "args")
    .project("total");
  const running = await start(topology);
  const calls = [
    ["one", "a"],
    ["one", "z"],
    ["many", "a b z d"],
    ["many", ""],
    ["all", ""],
    ["twice", "b"],
  ];
  const answers = await Promise.all(calls.map(([name, args]) => running.drpc(name, args)));
  expect(answers).toEqual(['[["a",6,12]]', '[["z",null,null]]', "[[10]]", "[[0]]", "[[12]]", "[[4]]"]);
});

test("a query of one's own is put to a static state, and no rows are an empty list", async () => {
  const topology = trident("followers");
  const open = (): State & { of: Record<string, string[]> } => ({ of: { ann: ["bo", "cy"] } });
  const followers = topology.newStaticState("followers", { kind: "non-transactional", open }).parallelismHint(2);
  topology.newDRPCStream("followers").stateQuery(followers, {
    outputs: ["follower"],
    async query(state, rows, emit) {
      for (const [index, { args }] of rows.entries()) for (const name of state.of[args] ?? []) emit(index, [name]);
    },
  });
  const running = await start(topology);
  expect(await running.drpc("followers", "ann")).toBe('[["ann","bo"],["ann","cy"]]');
  expect(await running.drpc("followers", "dee")).toBe("[]");
});

test("a throw fails that request alone, and only the log has the error", async () => {
  const topology = trident("throwing");
  wordsOf(topology, "echo")
    .shuffle()
    .peek(({ word }) => {
      if (word === "bad") throw new Error("private detail");
    })
    .name("check")
    .parallelismHint(2);
  const running = await start(topology);
  const failure = await running.drpc("echo", "good bad").catch((error) => error.message);
  expect(failure).toContain(`peek() in "check" failed. The topology's log says why`);
  expect(failure).not.toContain("private");
  expect(running.logs.map(({ message }) => message).join()).toMatch(
    /failed a request for "echo" in peek.*private detail/,
  );
  expect(await running.drpc("echo", "good")).toBe('[["good"]]');
});
