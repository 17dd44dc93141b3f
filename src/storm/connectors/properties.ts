import { describe } from "../../topology/describe.ts";
import { scalarAt } from "../java-bean.ts";
import type { YamlNode, YamlScalar } from "../yaml/node.ts";
import { unshield } from "../yaml/placeholders.ts";
import type { Reader } from "../yaml/reader.ts";

/** They tune Java's clients, or ask for less than ours always give. */
const TUNING = /\.(ms|bytes|size|memory|level)$|^(acks|retries|max\..*|enable\.idempotence|check\.crcs|client\..*)$/;
/** Passing over one of these would change what is read or written. */
const NEEDS_JAVA = /\.class(es)?$|^transactional\.id$/;

type Choices<T> = Readonly<Record<string, T>>;

/** What stands here for a name of Storm's or Kafka's. Letter case does not matter. */
export function choose<T>(node: YamlNode | undefined, what: string, choices: Choices<T>, reader: Reader) {
  const written = reader.text(node, what);
  const key = Object.keys(choices).find((each) => each.toLowerCase() === written?.value.trim().toLowerCase());
  if (key !== undefined || !written) return key === undefined ? undefined : choices[key];
  const isUnfilled = unshield(written.value).includes("${");
  const fix = isUnfilled
    ? "Other options depend on it, so give it a value with --filter or --env-filter."
    : `It must be one of ${Object.keys(choices).join(", ")}.`;
  return reader.report(written, `${what} is ${describe(written.value)}. ${fix}`);
}

/** Milliseconds as a duration. It is made as text, so that a placeholder survives. */
export function millisecondsOf(node: YamlNode | undefined): YamlNode | undefined {
  return node?.kind === "scalar" ? scalarAt(node.location, `${node.text}ms`) : node;
}

/** The properties of a Kafka client. Each is taken as it is translated, so that what is left can be reported. */
export class Properties {
  readonly owner: string;
  readonly reader: Reader;
  readonly #left: Map<string, YamlNode>;

  constructor(node: YamlNode | undefined, owner: string, reader: Reader) {
    this.owner = owner;
    this.reader = reader;
    const entries = reader.map(node, `the Kafka properties of ${owner}`);
    this.#left = new Map([...entries].map(([key, { value }]) => [key, value]));
  }

  take(key: string): YamlNode | undefined {
    const node = this.#left.get(key);
    this.#left.delete(key);
    return node;
  }

  hasAny(prefix: string): boolean {
    return [...this.#left.keys()].some((key) => key.startsWith(prefix));
  }

  takeText(key: string): YamlScalar | undefined {
    const text = this.reader.text(this.take(key), this.nameOf(key));
    return text && scalarAt(text.location, text.value);
  }

  /** A choice of undefined stands for our default. */
  takeChoice(key: string, choices: Choices<string | undefined>): YamlScalar | undefined {
    const node = this.take(key);
    const chosen = choose(node, this.nameOf(key), choices, this.reader);
    return node && chosen !== undefined ? scalarAt(node.location, chosen) : undefined;
  }

  nameOf(key: string): string {
    return `the property "${key}" of ${this.owner}`;
  }

  reportRest(): void {
    for (const [key, node] of this.#left) {
      const what = this.nameOf(key);
      if (NEEDS_JAVA.test(key)) this.reader.report(node, `${what} has no equivalent here. Remove it.`);
      else if (!TUNING.test(key)) this.reader.warn(node, `${what} has no effect here.`);
    }
  }
}
