import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { daemons } from "../daemons/support/daemons.ts";
import { Counter } from "./counter.ts";

beforeAll(() => daemons.start());
afterAll(() => daemons.stop());

test("on a cluster, state outlasts a replace, a kill and its supervisor, whose loss is said", {
  timeout: 400_000,
}, async () => {
  const counter = new Counter();
  const submit = async (parallelism, flags = "", edit = (text) => text) => {
    counter.declare(parallelism, 1);
    const file = join(counter.folder, "topology.yaml");
    const pinned = "builtin: tail, config: { shamal.placement.tags: [web] },";
    writeFileSync(file, edit(readFileSync(file, "utf8").replace("builtin: tail,", pinned)));
    const result = await daemons.shamal(`submit topology.yaml ${flags}`.trim(), counter.folder);
    expect(result.status, result.stderr).toBe(0);
    return result.stderr;
  };
  const kill = async () => {
    await daemons.shamal("kill counter");
    await daemons.until("the end of counter", async () => (await daemons.row("counter")) === undefined);
  };
  const words = counter.feed(2000);
  const countsOn = async (name) => new Set((await counter.counts(join(daemons.folder, name, "state"))).values());
  const reach = (name, count) =>
    daemons.until(`counts of ${count} on ${name}`, async () => `${[...(await countsOn(name))]}` === `${count}`);
  // The spout's offsets are on the first supervisor, so the second has more room.
  const home = "supervisor6710";

  await submit(2);
  await reach(home, 3);
  const logged = (text) =>
    `${text.replace("streams:", "  - { id: more, builtin: log }\nstreams:")}  - { from: count, to: more }`;
  await submit(3, "--replace", logged);
  counter.repeat(words);
  await reach(home, 4);
  await kill();

  await daemons.stopSupervisor(home);
  counter.repeat(words);
  const said = /no place for count: its state is on 10\.0\.0\.1, whose supervisor (\S+) is gone/;
  expect(await submit(1)).toMatch(said);
  for (const line of ["list", "get-errors counter"])
    expect(Object.values(await daemons.shamal(line)).join()).toMatch(said);
  await daemons.restartSupervisor(home);
  await reach(home, 5);
  await kill();

  await daemons.stopSupervisor(home);
  rmSync(join(daemons.folder, home), { recursive: true });
  await daemons.restartSupervisor(home);
  const [, id] = said.exec(await submit(1));
  expect(readdirSync(join(daemons.folder, home))).not.toContain("state");
  await submit(1, `--replace -c shamal.state.abandoned=["${id}"]`);
  await daemons.until("Nimbus's word", () => daemons.log("nimbus").includes("gives up the state of count"));
  counter.repeat(words);
  await reach(home, 1);
});
