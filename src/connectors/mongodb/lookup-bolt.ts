import type { Db, Document } from "mongodb";
import { z } from "zod";
import { ExplainedError } from "../../engine/errors.ts";
import { builtin } from "../../topology/builtin.ts";
import { describe } from "../../topology/describe.ts";
import { suggest } from "../../topology/suggest.ts";
import { type Exact, entriesOf, ValueError } from "../../values/value.ts";
import { exactField } from "../shared/encode.ts";
import { keepOption, missingOption, queryBolt } from "../shared/query-bolt.ts";
import { connectionOptions, loadDriver, openMongo } from "./connection.ts";
import { checkSize, collectionNames, filterOf, keyOptions, PATH, PATH_RULE, warnOfNoIndex } from "./documents.ts";
import { fromBson } from "./values.ts";

/** @documented */
export const lookupOptions = z.strictObject({
  keep: keepOption.default([]),
  fields: z
    .array(z.string().regex(PATH, PATH_RULE))
    .min(1)
    .optional()
    .describe("What to emit of the document, after `keep`. Unset: all of it, as the field `document`."),
  missing: missingOption,
});

const options = connectionOptions.extend(keyOptions.shape).extend(lookupOptions.shape);

/** Adds to each tuple the document that MongoDB has for it. */
export const mongodbLookupBolt = builtin(
  {
    name: "mongodb-lookup",
    role: "bolt",
    summary: "Adds to each tuple the document that MongoDB has for it.",
    options,
  },
  (options) =>
    queryBolt([...options.keep, ...(options.fields ?? ["document"])], async (context) => {
      const [driver, link] = [await loadDriver(), await openMongo(options, context)];
      const run = <T>(use: (db: Db) => Promise<T>) => link.run("query", context, use);
      const { collection, keep, missing } = options;
      await link.startWith(() =>
        run((db) => expectCollection(db, collection).then(() => warnOfNoIndex(db, options, false, context))),
      );
      const paths = options.fields?.map((field) => field.split(".")) ?? [[]];
      const projection = options.fields && Object.fromEntries(paths.map(([first]) => [first, 1]));
      const how = { promoteValues: false, bsonRegExp: true, ...(projection && { projection }) };
      const find = (filter: Document) => run((db) => db.collection(collection).findOne(filter, how));
      return {
        async answer(tuple) {
          const [kept, filter] = [keep.map((field) => exactField(tuple, field)), filterOf(tuple, options, driver)];
          if (filter) checkSize(filter, tuple, driver);
          const found = fromBson(filter && (await find(filter)), driver);
          if (found === null && missing === "drop") return [];
          return [[...kept, ...paths.map((path) => path.reduce(memberOf, found))]];
        },
        blamesTuple: (error) => error instanceof ValueError,
        close: () => link.close(),
      };
    }),
);

/** The server would find nothing in it, and say nothing. */
async function expectCollection(db: Db, name: string): Promise<void> {
  const names = await collectionNames(db);
  if (names.includes(name)) return;
  throw new ExplainedError(
    `the database ${db.databaseName} has no collection ${describe(name)}. ${suggest(name, names)}`,
  );
}

function memberOf(value: Exact, name: string): Exact {
  const isContainer = typeof value === "object" && value !== null;
  return (isContainer ? entriesOf(value).find(([key]) => key === name)?.[1] : undefined) ?? null;
}
