import { expect, test } from "vitest";
import { whyUnplaced } from "../../src/placement/pins.ts";
import { planRun } from "../../src/placement/plan.ts";
import { chooseStateHomes } from "../../src/placement/state-homes.ts";
import { machinesOf, specOf } from "./fixtures.ts";

const STATE = { "shamal.state": true };
const roomOn = () => 4;
const placesOf = (homes) => homes.map(({ component, supervisor }) => `${component} ${supervisor}`);

function seatsOf(workers, machines) {
  const spec = specOf({ "topology.workers": workers, "topology.acker.executors": 0 }, [[4], [4, STATE]]);
  const homes = chooseStateHomes(spec, [], machines, roomOn);
  const { seats } = planRun(spec, machines, 4 * machines.length, { homes, roomOn });
  return seats.map(({ tasks, pin }) => `${tasks} ${pin?.supervisor ?? "anywhere"}`);
}

test("state takes no more workers than topology.workers", () => {
  expect(seatsOf(1, machinesOf(3, 4))).toEqual(["1,2,3,4,5,6,7,8 s0"]);
  expect(seatsOf(2, machinesOf(1, 4))).toEqual(["1,3,5,7 s0", "2,4,6,8 s0"]);
  expect(seatsOf(3, machinesOf(3, 4))).toEqual(["1,3 anywhere", "2,4 anywhere", "5,6,7,8 s0"]);
});

test("only state on disk has a home, which components with the same pin share, now or later", () => {
  const chain = [
    [1, { ...STATE, "shamal.placement.hosts": ["host1"] }],
    [1, STATE],
    [1, { ...STATE, "shamal.state.store": "memory" }],
    [1, { ...STATE, "shamal.placement.each": true }],
  ];
  const first = chooseStateHomes(specOf({}, chain), [], machinesOf(3, 4), roomOn);
  expect(placesOf(first)).toEqual(["c0 s1", "c1 s0"]);
  const grown = specOf({}, [...chain, [1, { "shamal.state.opens": ["lmdb"] }]]);
  expect(placesOf(chooseStateHomes(grown, first, machinesOf(3, 4).slice(1), roomOn))).toEqual([
    "c0 s1",
    "c1 s0",
    "c4 s0",
  ]);
});

test("a component gets no place before it has a home, and none that its state is not at", () => {
  const spec = specOf({}, [[1, STATE]]);
  const [seat] = planRun(spec, [], 0, { homes: [], roomOn }).seats;
  expect([seat.pin.supervisor, whyUnplaced(seat.pin, [])]).toEqual(["", "no supervisor is running"]);
  const elsewhere = { hosts: ["host1"], tags: [], supervisor: "s0", stateHost: "host0" };
  expect(whyUnplaced(elsewhere, machinesOf(2, 1))).toContain(
    "its state is on host0, which its placement settings rule out",
  );
});
