// The reach of a link: how many different accounts follow someone who posted it.
// Run it, then: shamal drpc-client -f reach example.com/tides example.com/storms
import { basicBolt, field, shellBolt } from "shamal";
import { linearDrpc, requestBolt } from "shamal/drpc";

const POSTERS = new Map([
  ["example.com/tides", ["heron", "otter", "gull"]],
  ["example.com/storms", ["gull", "tern"]],
]);

const posters = basicBolt<{ request: string; args: string }, ["request", "poster"]>({
  outputs: ["request", "poster"],
  create: () => ({
    execute(tuple, out) {
      for (const poster of POSTERS.get(tuple.get("args")) ?? []) out.emit([tuple.get("request"), poster]);
    },
  }),
});

export default linearDrpc("reach")
  .bolt("posters", posters)
  .bolt("followers", shellBolt({ command: ["python3", "followers.py"], outputs: ["request", "follower"] }), {
    parallelism: 2,
  })
  .bolt(
    "distinct",
    requestBolt({
      outputs: { request: field<string>(), count: field<number>() },
      create(request) {
        const seen = new Set();
        return {
          execute: (tuple) => void seen.add(tuple.get("follower")),
          finish: (out) => void out.emit({ request, count: seen.size }),
        };
      },
    }),
    // Each follower goes to one task, so the tasks' counts can be added up.
    { grouping: { fields: ["request", "follower"] }, parallelism: 3 },
  )
  .bolt(
    "sum",
    requestBolt({
      outputs: ["request", "reach"],
      create(request) {
        let reach = 0;
        return {
          execute(tuple) {
            reach += tuple.get("count");
          },
          finish: (out) => void out.emit({ request, reach }),
        };
      },
    }),
  )
  .reply();
