// Storm's Redis bolts. Each takes a mapper of the user's own, so they come over only by `shamal migrate`.
import { isIP } from "node:net";
import { nameOf } from "../../topology/describe.ts";
import type { Draft } from "../draft.ts";
import { beanOf, isBean, mapAt, partsOf, type Slot, scalarAt } from "../java-bean.ts";
import type { JavaClass } from "../java-object.ts";
import type { YamlNode } from "../yaml/node.ts";
import type { Reader } from "../yaml/reader.ts";
import { constructionOf, expectBean } from "./expect-bean.ts";

const POOL = "org.apache.storm.redis.common.config.JedisPoolConfig";

export const REDIS_BEANS = new Map<string, JavaClass<Slot>>([
  [POOL, { construct: beanOf(POOL, [["host", "port", "timeout", "password", "database"]]) }],
]);

const ADDRESS =
  'Set "type" to its data type, and "key" to a template such as "count:{word}". If it has an additional key, ' +
  'that is "key", and the template is "field".';

function redisBolt(name: string, rest: string): JavaClass<Draft> {
  return {
    construct: {
      forms: [["{ref: pool}", "{ref: mapper}"]],
      apply(draft, { args: [pool, mapper], location }, reader) {
        const owner = nameOf(draft);
        draft.builtin = { name, options: mapAt(location, connectionOf(pool, owner, reader)) };
        const found = isBean(mapper) ? `${constructionOf(mapper)}, which is Java` : "Java";
        reader.report(mapper ?? { location }, `the mapper of ${owner} is ${found}. ${ADDRESS} ${rest}`);
      },
    },
  };
}

function connectionOf(given: YamlNode | undefined, owner: string, reader: Reader) {
  const what = `the pool of ${owner}`;
  const pool = expectBean(given, [POOL], { what, instead: 'Set "url" to one server.' }, reader);
  if (!pool) return {};
  const parts = partsOf(pool);
  const [host = "", port, database] = ["host", "port", "database"].map(
    (part) => reader.text(parts[part], `the ${part} of ${what}`)?.value,
  );
  const url = `redis://${isIP(host) === 6 ? `[${host}]` : host}:${port}/${database}`;
  const { password } = parts;
  const hasPassword = password?.kind === "scalar" && password.value !== null && password.text !== "";
  return {
    url: scalarAt(pool.location, url),
    password: hasPassword ? scalarAt(pool.location, password.text) : undefined,
  };
}

const BOLTS = "org.apache.storm.redis.bolt";

export const REDIS_BOLTS = new Map([
  [`${BOLTS}.RedisStoreBolt`, redisBolt("redis-store", 'Set "value" to the field that it stored.')],
  [`${BOLTS}.RedisLookupBolt`, redisBolt("redis-lookup", 'Set "keep" and "as" to the fields that it emitted.')],
  [`${BOLTS}.RedisFilterBolt`, redisBolt("redis-filter", 'Set "keep" to the fields of its input.')],
]);
