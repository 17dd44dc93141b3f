import { expect, test } from "vitest";
import { freePort } from "../support/free-port.ts";
import { shamal } from "./shamal.ts";

const FILES = {
  "t.yaml": `
spouts: [{ id: calls, builtin: drpc, options: { function: echo } }]
bolts: [{ id: answer, builtin: drpc-result }]
streams: [{ from: calls, to: answer }]
`,
};

test("a run's UI and DRPC server need no secret on localhost", async () => {
  const ports = `-c ui.port=${await freePort()} -c drpc.http.port=${await freePort()} -c drpc.port=-1`;
  const binds = "-c shamal.ui.bind=localhost -c shamal.drpc.bind=localhost";
  const { status, stderr } = await shamal(`run t.yaml --ui --duration 0.1 ${ports} ${binds}`, FILES);
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringMatching(/http:\/\/localhost:\d+/) });
});
