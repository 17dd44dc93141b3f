import { expect, test } from "vitest";
import { whyUnplaced } from "../../src/placement/pins.ts";

test.each([
  [["127.0.0.1"], "127.0.0.1"],
  [[..."gfedcbaa"], "a, b, c, d, e and 2 more"],
])("a host that no supervisor has is answered with the names that they advertise: %#", (hosts, named) => {
  const machines = hosts.map((host, index) => ({ id: String(index), host, tags: [], ports: [6700] }));
  expect(whyUnplaced({ hosts: ["localhost"], tags: [] }, machines)).toBe(
    `no supervisor has the host localhost (there are: ${named})`,
  );
});
