// How HikariCP is told to connect, as our options.
import { isIP } from "node:net";
import { describe } from "../../topology/describe.ts";
import { isMeantAsReference } from "../../topology/secret-reference.ts";
import { partsOf, scalarAt } from "../java-bean.ts";
import type { YamlNode } from "../yaml/node.ts";
import { unshield } from "../yaml/placeholders.ts";
import type { Reader } from "../yaml/reader.ts";
import { expectBean } from "./expect-bean.ts";

export const PROVIDER = "org.apache.storm.jdbc.common.HikariCPConnectionProvider";

/** Properties of the driver that our URL takes as parameters. */
const IN_URL = ["currentSchema", "ssl", "sslmode", "sslrootcert", "sslcert", "sslkey"];
/** They tune the pool or the driver. */
const TUNING =
  /^(autoCommit|poolName|connectionTestQuery|registerMbeans)$|(Timeout|Size|Idle|time|Threshold)$|Prep|Batch/i;
/** Passing over one of these would change what is read or written. */
const NEEDS_JAVA = ["connectionInitSql", "dataSourceJNDI", "dataSource.options", "dataSource.sslfactory"];

export function jdbcAccess(given: YamlNode | undefined, owner: string, reader: Reader) {
  const what = `the connection provider of ${owner}`;
  const provider = expectBean(given, [PROVIDER], { what, instead: 'Set "url".' }, reader);
  if (!provider) return {};
  const left = new Map(reader.map(partsOf(provider).properties, `the properties of ${what}`));
  const take = (...keys: string[]) => {
    const found = keys.flatMap((key) => {
      // The driver's own names differ in letter case from those of its data source.
      const written = [...left.keys()].find((each) => each.toLowerCase() === key.toLowerCase()) ?? key;
      const text = reader.text(left.get(written)?.value, `"${written}" of ${what}`);
      left.delete(written);
      return text ? [scalarAt(text.location, text.value)] : [];
    });
    return found[0];
  };
  const driver = take("dataSourceClassName", "driverClassName");
  const [host = "localhost", port = "5432", database = ""] = ["serverName", "portNumber", "databaseName"].map(
    (key) => take(`dataSource.${key}`)?.text,
  );
  const byParts = `jdbc:postgresql://${isIP(host) === 6 ? `[${host}]` : host}:${port}/${database}`;
  const url = take("jdbcUrl", "dataSource.url") ?? scalarAt(provider.location, byParts);
  const kind = /^jdbc:(\w+):/.exec(url.text)?.[1] ?? "postgresql";
  const isOtherDriver = driver && !/postgres|\$\{/.test(unshield(driver.text));
  if (kind !== "postgresql" || isOtherDriver) {
    const fix = "Of JDBC's databases, Shamal has a connector for PostgreSQL alone: write to another from a script.";
    reader.report(driver ?? url, `${what} is for ${describe(driver?.text ?? kind)}. ${fix}`);
    return {};
  }
  const parameters = IN_URL.flatMap((name) => {
    const value = take(`dataSource.${name}`, ...(name === "currentSchema" ? ["schema"] : []));
    return value ? `${name}=${value.text.replace(/[%&#+]/g, encodeURIComponent)}` : [];
  }).join("&");
  if (parameters && isMeantAsReference(url.text))
    reader.report(url, `the URL of ${what} is a secret, so put this in it, and not beside it: ${parameters}`);
  const access = {
    url: parameters ? scalarAt(url.location, `${url.text}${url.text.includes("?") ? "&" : "?"}${parameters}`) : url,
    username: take("username", "dataSource.user"),
    password: take("password", "dataSource.password"),
  };
  for (const [key, entry] of left) {
    const property = `the property "${key}" of ${what}`;
    if (NEEDS_JAVA.includes(key)) reader.report(entry, `${property} has no equivalent here. Remove it.`);
    else if (!TUNING.test(key)) reader.warn(entry, `${property} has no effect here.`);
  }
  return access;
}
