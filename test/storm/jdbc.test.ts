import { expect, test } from "vitest";
import { numberedParameters } from "../../src/storm/connectors/jdbc-sql.ts";
import { RECIPES } from "../../src/topology/recipe.ts";
import { loadFiles } from "../support/load-files.ts";

const JDBC = "org.apache.storm.jdbc";
const URL = "jdbc:postgresql://db/shop";
const make = (id, className, ...constructorArgs) => ({ id, className: `${JDBC}.${className}`, constructorArgs });
const BY_COLUMNS = make("mapper", "mapper.SimpleJdbcMapper", { reflist: ["column"] });
const BY_TABLE = make("mapper", "mapper.SimpleJdbcMapper", "t", { ref: "pool" });

async function loadBolt({ pool = { jdbcUrl: URL }, mapper = BY_COLUMNS, methods = { withTableName: "t" } }) {
  const configMethods = Object.entries(methods).map(([name, argument]) => ({ name, args: [argument] }));
  const { blueprint, problems, warnings } = await loadFiles(
    JSON.stringify({
      components: [
        make("pool", "common.HikariCPConnectionProvider", pool),
        make("column", "common.Column", "word", 12),
        mapper,
      ],
      spouts: [{ id: "words", builtin: "test-words" }],
      bolts: [{ ...make("it", "bolt.JdbcInsertBolt", { ref: "pool" }, { ref: "mapper" }), configMethods }],
      streams: [{ from: "words", to: "it" }],
    }),
  );
  return { options: blueprint && RECIPES.get(blueprint.natives.get("it"))?.options, problems, warnings };
}

test.each([
  [{}, { table: "t", columns: ["word"] }],
  [
    { mapper: BY_TABLE, methods: { withTableName: "t", withQueryTimeoutSecs: -1 } },
    { table: "t", queryTimeout: "0s" },
  ],
  [{ methods: { withInsertQuery: "CALL p(?)" } }, { statement: "CALL p($1)", parameters: ["word"] }],
  [
    { mapper: BY_TABLE, methods: { withInsertQuery: "CALL p(?)" } },
    { statement: "CALL p($1)", table: "t" },
  ],
])("JdbcInsertBolt with %j", async (given, options) => {
  expect(await loadBolt(given)).toEqual({ options: { url: URL, ...options }, problems: [], warnings: [] });
});

test("a data source's properties become a URL, and those with no effect are warned of", async () => {
  const own = {
    serverName: "db",
    databaseName: "shop",
    user: "app",
    password: 1234,
    sslMode: "require",
    colour: "red",
  };
  const pool = Object.fromEntries(Object.entries(own).map(([key, value]) => [`dataSource.${key}`, value]));
  const { options, warnings } = await loadBolt({ pool: { ...pool, maximumPoolSize: 4 } });
  expect(options).toMatchObject({
    url: "jdbc:postgresql://db:5432/shop?sslmode=require",
    username: "app",
    password: "1234",
  });
  expect(warnings).toEqual([expect.stringContaining('"dataSource.colour"')]);
});

test.each([
  [{ pool: { jdbcUrl: "jdbc:mysql://db/shop?password=hunter2" } }, 'is for "mysql"'],
  [{ pool: { dataSourceClassName: "org.h2.jdbcx.JdbcDataSource" } }, "PostgreSQL alone"],
  [{ pool: { jdbcUrl: URL, connectionInitSql: "SET ROLE x" } }, "has no equivalent here"],
  [{ pool: { jdbcUrl: `${URL}?password=hunter2&targetServerType=primary` } }, "parameters are among"],
  [{ methods: {} }, '"table"'],
])("%j is refused", async (given, message) => {
  const { problems } = await loadBolt(given);
  expect(problems).toEqual([expect.stringContaining(message)]);
  expect(problems.join()).not.toContain("hunter2");
});

test("only a question mark that is a parameter gets a number", () => {
  const quoted = `'?''?' "?" E'\\'?' $$?$$ $a$ $$ ? $a$ /* ? */ -- ?\n`;
  expect(numberedParameters(`?, ${quoted} doc ?? ? LIMIT?`)).toBe(`$1, ${quoted} doc ? $2 LIMIT $3`);
});
