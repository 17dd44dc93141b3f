// Storm's JDBC bolts, as the built-in bolts `postgresql` and `postgresql-lookup`.
import { describe, nameOf } from "../../topology/describe.ts";
import type { Draft } from "../draft.ts";
import { beanOf, mapAt, partsOf, type Slot, scalarAt } from "../java-bean.ts";
import type { JavaClass } from "../java-object.ts";
import type { YamlNode } from "../yaml/node.ts";
import type { Reader } from "../yaml/reader.ts";
import { adding } from "./adding.ts";
import { expectBean } from "./expect-bean.ts";
import { jdbcAccess, PROVIDER } from "./jdbc-access.ts";
import { numberedParameters } from "./jdbc-sql.ts";

const JDBC = "org.apache.storm.jdbc";
const [COLUMN, MAPPER, LOOKUP_MAPPER] = [
  `${JDBC}.common.Column`,
  `${JDBC}.mapper.SimpleJdbcMapper`,
  `${JDBC}.mapper.SimpleJdbcLookupMapper`,
];

export const JDBC_BEANS = new Map<string, JavaClass<Slot>>([
  [PROVIDER, { construct: beanOf(PROVIDER, [["properties"]]) }],
  [
    COLUMN,
    {
      construct: beanOf(COLUMN, [
        ["name", "sqlType"],
        ["name", "value", "sqlType"],
      ]),
    },
  ],
  [MAPPER, { construct: beanOf(MAPPER, [["columns"], ["table", "provider"]]) }],
  [LOOKUP_MAPPER, { construct: beanOf(LOOKUP_MAPPER, [["fields", "columns"]]) }],
]);

/** The names of a list of columns. Their types are passed over, since the server knows them. */
function namesOf(columns: YamlNode | undefined, mapper: string, reader: Reader): YamlNode | undefined {
  const nameIn = (node: YamlNode) =>
    partsOf(expectBean(node, [COLUMN], { what: `a column of ${mapper}` }, reader)).name;
  const items = reader.list(columns, `the columns of ${mapper}`).flatMap((node) => nameIn(node) ?? []);
  return columns && { kind: "list", items, location: columns.location };
}

function sqlOf(node: YamlNode | undefined, owner: string, reader: Reader): YamlNode | undefined {
  const sql = reader.text(node, `the query of ${owner}`);
  return sql && scalarAt(sql.location, numberedParameters(sql.value));
}

const withQueryTimeoutSecs = adding("seconds", (node) => ({
  // For Storm, a number below zero is no limit too.
  queryTimeout: node.kind === "scalar" ? scalarAt(node.location, `${node.text.replace(/^-\d+$/, "0")}s`) : node,
}));

const insertBolt: JavaClass<Draft> = {
  construct: {
    forms: [["{ref: provider}", "{ref: mapper}"]],
    apply(draft, { args: [provider, mapper], location }, reader) {
      const what = `the mapper of ${nameOf(draft)}`;
      const instead = 'Set "columns" to the fields that it wrote, or with a "statement", "parameters".';
      const { table, columns } = partsOf(expectBean(mapper, [MAPPER], { what, instead }, reader));
      const options = {
        ...jdbcAccess(provider, nameOf(draft), reader),
        table,
        columns: namesOf(columns, what, reader),
      };
      draft.builtin = { name: "postgresql", options: mapAt(location, options) };
    },
  },
  methods: {
    withTableName: adding("table", (table, owner, reader, { table: mapped, statement }) => {
      const [written, other] = [table, mapped].map((node) => reader.text(node, `the table of ${owner}`)?.value);
      if (statement) reader.report(table, `${owner} has both a table's name and an insert query. Remove one.`);
      else if (
        other !== undefined &&
        written?.replaceAll('"', "").toLowerCase().split(".").at(-1) !== other.toLowerCase()
      )
        reader.warn(table, `${owner} writes the columns of ${describe(written)}, not those of ${describe(other)}.`);
      return { table };
    }),
    withInsertQuery: adding("query", (query, owner, reader, { columns }) => ({
      ...{ statement: sqlOf(query, owner, reader), parameters: columns },
      columns: null,
    })),
    withQueryTimeoutSecs,
  },
};

const lookupBolt: JavaClass<Draft> = {
  construct: {
    forms: [["{ref: provider}", "query", "{ref: mapper}"]],
    apply(draft, { args: [provider, query, mapper], location }, reader) {
      const owner = nameOf(draft);
      const what = `the mapper of ${owner}`;
      const instead = 'Set "parameters" to the fields that it gave the query, and "fields" to those that it emitted.';
      const { fields, columns } = partsOf(expectBean(mapper, [LOOKUP_MAPPER], { what, instead }, reader));
      const options = mapAt(location, {
        ...jdbcAccess(provider, owner, reader),
        ...{ query: sqlOf(query, owner, reader), parameters: namesOf(columns, what, reader), fields },
        missing: scalarAt(location, "drop"),
      });
      draft.builtin = { name: "postgresql-lookup", options };
    },
  },
  methods: { withQueryTimeoutSecs },
};

export const JDBC_BOLTS = new Map([
  [`${JDBC}.bolt.JdbcInsertBolt`, insertBolt],
  [`${JDBC}.bolt.JdbcLookupBolt`, lookupBolt],
]);
