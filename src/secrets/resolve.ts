import { TaskError } from "../engine/errors.ts";
import { nameOf } from "../topology/describe.ts";
import { mapTexts, parseReference, placeName } from "../topology/secret-reference.ts";
import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";
import type { Exact } from "../values/value.ts";
import { conceal } from "./mask.ts";
import { type Reading, readSecret } from "./read-secret.ts";

/** Puts values in place of references, and has them masked from then on. */
export class Resolver {
  readonly #readings = new Map<string, Reading>();
  readonly #faults: string[] = [];

  /** Names every reference that could not be resolved, and so was left as written. */
  get error(): TaskError | undefined {
    return this.#faults.length > 0 ? new TaskError(this.#faults.join("\n")) : undefined;
  }

  /** Resolves the topology's config, and the components that are wanted. The result must never leave this process. */
  spec(spec: TopologySpec, isWanted: (component: ComponentSpec) => boolean = () => true): TopologySpec {
    if (!spec.components.some(isWanted)) return spec;
    const config = this.section("config", spec.config);
    return {
      ...spec,
      config,
      components: spec.components.map((each) => (isWanted(each) ? this.#component(each) : each)),
    };
  }

  section<T extends Readonly<Record<string, Exact>>>(section: "config" | "env", values: T, owner?: string): T {
    const entries = Object.entries(values).map(([key, value]) => [
      key,
      mapTexts(value, (text, at) => this.#resolve(text, () => placeName(section, key, at, owner))),
    ]);
    return Object.fromEntries(entries);
  }

  #component(component: ComponentSpec): ComponentSpec {
    const [{ shell }, owner] = [component, nameOf(component)];
    const config = this.section("config", component.config, owner);
    return { ...component, config, ...(shell && { shell: { ...shell, env: this.section("env", shell.env, owner) } }) };
  }

  #resolve(text: string, place: () => string): string {
    const source = parseReference(text);
    if (!source) return text;
    const reading = this.#readings.get(text) ?? readSecret(source);
    this.#readings.set(text, reading);
    if ("fault" in reading) {
      this.#faults.push(`${place()} is ${text}, but ${reading.fault}`);
      return text;
    }
    conceal(reading.value);
    return reading.value;
  }
}
