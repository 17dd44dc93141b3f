// The section `trident` of a YAML file.
import { z } from "zod";

const name = z.string().min(1);
const names = z.union([name, z.array(name)], { error: "a field, or a list of fields" });
const parallelism = z.int().min(1).optional();
const config = z.record(z.string(), z.unknown()).optional();
const store = z
  .union([name, z.record(z.string(), z.unknown())], { error: 'the name of a store, or a map with its "type"' })
  .optional()
  .describe("Default: the setting `shamal.state.store`.");
const command = z.union([name, z.array(z.string()).min(1)], { error: "a command, as text or a list of words" });
const size = z.union([z.int().min(1), name], { error: 'a number of rows, or a duration such as "30s"' });

export const AGGREGATE = /^\s*(?:(count)(?:\(\))?|(sum|min|max)\(\s*(.+?)\s*\))\s*$/;
const AN_AGGREGATE = "count, sum(FIELD), min(FIELD) or max(FIELD)";
const aggregates = z
  .record(name, z.string({ error: AN_AGGREGATE }).regex(AGGREGATE, { error: AN_AGGREGATE }))
  .describe(`New fields, each with its aggregate: ${AN_AGGREGATE}.`);

const program = {
  command: command.describe("A multilang bolt. No shell runs it."),
  inputs: names.optional().describe("The fields that it is given. Default: all."),
  env: z.record(z.string(), z.string()).optional().describe("Added to its environment."),
  cwd: name.optional().describe("Its working directory, relative to the resources folder."),
  build: command.optional().describe("Run once, before it starts."),
};
const script = z.strictObject({ ...program, outputs: names.describe("The fields that it emits.") });

export const OPERATIONS = {
  each: script.describe("Appends what a program emits to the row that it was given."),
  flatMap: script.describe("Replaces each row with what a program emits."),
  filter: z.strictObject(program).describe("Keeps the rows for which a program emits."),
  project: names.describe("Keeps only these fields."),
  repartition: z.enum(["shuffle", "broadcast", "global", "batchGlobal"]).describe("Spreads the rows over new tasks."),
  partitionBy: names.describe("Sends equal values of these fields to the same task."),
  groupBy: names.describe("Makes the next step work for each value of these fields."),
  aggregate: aggregates,
  persistentAggregate: z
    .strictObject({
      name: name.describe("What the state is stored under, and queried by."),
      aggregates,
      store,
      kind: z.enum(["opaque", "transactional", "non-transactional"]).optional().describe("Default: `opaque`."),
    })
    .describe("Aggregates across batches, into a state. Later steps get its new values."),
  window: z
    .strictObject({
      length: size.describe("A number of rows, or a duration."),
      slide: size.optional().describe("Default: the length."),
      aggregates,
      name: name.optional().describe("What its rows are stored under. Default: `window`."),
      store,
    })
    .describe("Aggregates each window."),
  stateQuery: z
    .strictObject({
      state: name.describe("The name of a `persistentAggregate` further up."),
      key: names.optional().describe("The fields that hold the key. Default: the grouped fields."),
    })
    .describe("Appends what a state holds for each row's key, or nulls."),
  sink: z
    .strictObject({
      builtin: name.describe("A built-in bolt that only writes, such as `file` or `kafka`."),
      options: z.record(z.string(), z.unknown()).optional().describe("Its options."),
    })
    .describe("Writes the rows while their batch commits, and hands them on. A replay writes them again."),
};

export const stepSchema = z
  .strictObject(OPERATIONS)
  .partial()
  .extend({
    parallelism: parallelism.describe("The tasks of this step, and of those that are fused with it."),
    config: config.describe("Overrides the topology's config for them."),
  });

export const streamSchema = z.strictObject({
  id: name.optional().describe("What the source's position is stored under. Default: the source's name."),
  source: name.optional().describe("The spout that it starts from."),
  options: z.record(z.string(), z.unknown()).optional().describe("The options of the source."),
  drpc: name.optional().describe("In place of a source: the DRPC function whose requests it answers."),
  parallelism: parallelism.describe("The tasks of the source."),
  config: config.describe("Overrides the topology's config for them, and for the coordinator."),
  steps: z.array(stepSchema).optional().describe("In order. Each has one operation."),
});

export type DeclaredStep = z.input<typeof stepSchema>;
export type DeclaredStream = z.input<typeof streamSchema>;
