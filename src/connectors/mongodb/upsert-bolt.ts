import type { AnyBulkWriteOperation, Db } from "mongodb";
import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import { builtin } from "../../topology/builtin.ts";
import type { AnyTuple } from "../../topology/component.ts";
import { ValueError } from "../../values/value.ts";
import { batchedSink } from "../shared/batched-sink.ts";
import { refusalsOf } from "./bulk.ts";
import { connectionOptions, type Driver, loadDriver, openMongo } from "./connection.ts";
import {
  checkSize,
  collectionNames,
  documentOf,
  filterOf,
  keyOptions,
  pathsOption,
  warnOfNoIndex,
} from "./documents.ts";

/** @documented */
export const upsertOptions = z.strictObject({
  fields: pathsOption
    .optional()
    .describe(
      "The fields to set, or a map from a document's names to fields. Unset: all but those that `key` names, on either side.",
    ),
  batchSize: z.int().min(1).default(1000).describe("The most tuples in one write."),
});

const options = connectionOptions.extend(keyOptions.shape).extend(upsertOptions.shape);

/** Updates or makes a document in MongoDB for each tuple. */
export const mongodbUpsertBolt = builtin(
  { name: "mongodb-upsert", role: "bolt", summary: "Updates or makes a document in MongoDB for each tuple.", options },
  (options) =>
    batchedSink<AnyBulkWriteOperation>({
      batchSize: options.batchSize,
      async open(context) {
        const [driver, link] = [await loadDriver(), await openMongo(options, context)];
        const run = <T>(use: (db: Db) => Promise<T>) => link.run("write to", context, use);
        // Listing needs a login, which connecting does not.
        await link.startWith(() =>
          run((db) => collectionNames(db).then(() => warnOfNoIndex(db, options, true, context))),
        );
        return {
          encode: (tuple) => upsertOf(tuple, options, driver),
          async write(upserts) {
            const errors: Error[] = [];
            // In order, so that the last of a key wins. The server then stops at the first that it refuses.
            while (errors.length < upserts.length) {
              const rest = upserts.slice(errors.length);
              const [refusal] = await run((db) => refusalsOf(db.collection(options.collection), rest, true));
              if (!refusal) break;
              errors[errors.length + refusal.index] = new ExplainedError(`${link.name} refused it: ${refusal.errmsg}`);
            }
            return errors;
          },
          close: () => link.close(),
        };
      },
    }),
);

function upsertOf(tuple: AnyTuple, given: z.output<typeof options>, driver: Driver): AnyBulkWriteOperation {
  const filter = filterOf(tuple, given, driver);
  if (!filter) throw new ValueError("its key is null, which would match any document that lacks the key");
  const isOfKey = (field: string) => given.key.some((pair) => pair.includes(field));
  const mapped =
    given.fields ?? tuple.fields.filter((field) => !isOfKey(field)).map((field) => [field, field] as const);
  const updateOne = { filter, update: { $set: documentOf(tuple, mapped, given, driver) }, upsert: true };
  checkSize(updateOne, tuple, driver);
  return { updateOne };
}
