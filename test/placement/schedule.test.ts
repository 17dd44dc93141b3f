import { expect, test } from "vitest";
import { whyUnplaced } from "../../src/placement/pins.ts";
import { planRun } from "../../src/placement/plan.ts";
import { schedule } from "../../src/placement/schedule.ts";
import { machinesOf, specOf } from "./fixtures.ts";

const NO_ACKERS = { "topology.acker.executors": 0 };

test("10,000 tasks are spread evenly over 500 supervisors, and a failure moves only its own", () => {
  const machines = machinesOf(500, 4);
  const { seats } = planRun(specOf({ ...NO_ACKERS, "topology.workers": 1000 }, Array(40).fill([250])), machines, 2000);
  expect(new Set(seats.flatMap(({ tasks }) => tasks)).size).toBe(10_000);
  expect(new Set(seats.map(({ tasks }) => tasks.length))).toEqual(new Set([10]));
  const [slots] = schedule([seats], machines);
  expect(new Set(machines.map(({ id }) => slots.filter(({ supervisor }) => supervisor === id).length))).toEqual(
    new Set([2]),
  );

  const claims = slots.map((slot) => ({ slot }));
  const [after] = schedule([claims], machines.slice(1));
  expect(
    slots.filter((slot, at) => JSON.stringify(slot) !== JSON.stringify(after[at])).map(({ supervisor }) => supervisor),
  ).toEqual(["s0", "s0"]);
  expect(new Set(after.map(({ supervisor, port }) => `${supervisor}:${port}`)).size).toBe(1000);
  expect(schedule([claims], machines.slice(1), new Set(["s0"]))).toEqual([slots]);
  expect(schedule([claims], machinesOf(600, 4))).toEqual([slots]);
});

test("a topology gets no more workers than there are free slots", () => {
  expect(planRun(specOf({ "topology.workers": 8 }, [[8]]), machinesOf(2, 2), 3).seats).toHaveLength(3);
});

test("pins are kept, and come before the seats that could go anywhere", () => {
  const machines = machinesOf(4, 1);
  const each = { "shamal.placement.tags": ["even"], "shamal.placement.each": true };
  const spec = specOf(NO_ACKERS, [[9, each], [2, { "shamal.placement.hosts": ["HOST1"] }], [1]]);
  const { seats } = planRun(spec, machines, 4);
  const [slots] = schedule([seats], machines);
  const placed = Object.fromEntries(seats.map(({ tasks }, at) => [slots[at].supervisor, tasks]));
  expect(placed).toEqual({ s0: [1], s2: [2], s1: [3, 4], s3: [5] });
});

test("what finds no slot says why", () => {
  const machines = machinesOf(2, 1);
  const pins = [
    { hosts: [], tags: ["gpu"] },
    { hosts: ["host0"], tags: [] },
    { hosts: ["host0"], tags: [] },
  ];
  expect(schedule([pins.map((pin) => ({ pin }))], machines)[0].map(Boolean)).toEqual([false, true, false]);
  expect(whyUnplaced(pins[0], machines)).toBe("no supervisor has the tag gpu");
  expect(whyUnplaced(pins[2], machines)).toBe("every slot is in use on host0");
});
