import type { StormConf } from "../storm/storm-conf.ts";
import { MAX_PORT } from "../thrift/address.ts";
import { MAX_I32 } from "../thrift/types.ts";
import { isValidSetting } from "../topology/checks/config.ts";
import { refuse } from "../topology/problem.ts";
import { quotesHint } from "../topology/quotes-hint.ts";
import { isSettingKey, SETTINGS } from "../topology/settings.ts";
import { toPlain } from "../values/admit.ts";
import { preview } from "../values/json-encode.ts";

/** Typed values from a daemon's config. A wrong one throws an `InvalidTopologyError` that gives its line. */
export class ConfigReader {
  readonly #conf: Pick<StormConf, "config" | "locations">;

  constructor(conf: Pick<StormConf, "config" | "locations">) {
    this.#conf = conf;
  }

  get config(): StormConf["config"] {
    return this.#conf.config;
  }

  text(key: string): string | undefined {
    const value = this.#plain(key);
    if (value === undefined || (typeof value === "string" && value !== "")) return value;
    return this.wrong(key, "text that is not empty");
  }

  flag(key: string): boolean {
    const value = this.#plain(key) ?? false;
    return typeof value === "boolean" ? value : this.wrong(key, "true or false");
  }

  whole(key: string, fallback: number, max = MAX_I32): number {
    const value = this.#plain(key) ?? fallback;
    return isWhole(value, max) ? value : this.wrong(key, `a whole number from 1 to ${max}`);
  }

  port(key: string, fallback: number): number {
    return this.whole(key, fallback, MAX_PORT);
  }

  /** In milliseconds, from a key that is in seconds. */
  duration(key: string, fallbackSecs: number): number {
    return this.whole(key, fallbackSecs, Math.floor(MAX_I32 / 1000)) * 1000;
  }

  texts(key: string, fallback: readonly string[]): readonly string[] {
    const values = [this.#plain(key) ?? fallback].flat();
    if (values.every((each): each is string => typeof each === "string" && each !== "")) return values;
    return this.wrong(key, 'a list of names, such as ["a", "b"]');
  }

  ports(key: string, fallback: readonly number[]): readonly number[] {
    const values = [this.#plain(key) ?? fallback].flat();
    if (values.every((each) => isWhole(each, MAX_PORT)) && new Set(values).size === values.length) return values;
    return this.wrong(key, "a list of different ports, such as [6700, 6701]");
  }

  /** The entries that `isWanted` picks. Those that are a topology's settings too are checked. */
  entries(isWanted: (key: string) => boolean): StormConf["config"] {
    const entries = Object.entries(this.config).filter(([key]) => isWanted(key));
    for (const [key, value] of entries) {
      if (isSettingKey(key) && !isValidSetting(key, value)) this.wrong(key, SETTINGS[key].type.expected);
    }
    return Object.fromEntries(entries);
  }

  refuse(key: string, message: string): never {
    return refuse(message, this.#conf.locations.get(key));
  }

  wrong(key: string, rule: string): never {
    const [value, demand] = [this.#conf.config[key] ?? null, `must be ${rule}`];
    return this.refuse(key, `${key} ${demand}, and is ${preview(value)}.${quotesHint(value, demand)}`);
  }

  #plain(key: string): unknown {
    return toPlain(this.#conf.config[key] ?? null) ?? undefined;
  }
}

function isWhole(value: unknown, max: number): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= max;
}
