import type { NativeCode } from "../topology/component.ts";
import type { ComponentDefinition, Front } from "../topology/definition.ts";
import type { ComponentSpec, InputSpec, LineFormat, ShellSpec, StreamSpec } from "../topology/spec.ts";
import type { Exact } from "../values/value.ts";
import { Places } from "./places.ts";
import { exactOf, type YamlMap, type YamlNode } from "./yaml/node.ts";
import type { Placed, Reader } from "./yaml/reader.ts";

/** A spout or bolt while it is being read. Flux's methods and the short form's keys fill in the same draft. */
export class Draft {
  readonly id: string;
  readonly role: ComponentSpec["role"];
  readonly places = new Places();
  readonly streams: StreamSpec[] = [];
  readonly config = new Map<string, Exact>();
  parallelism = 1;
  shell: ShellSpec | undefined;
  code: NativeCode | undefined;
  front: Front | undefined;
  /** Set by a Java class that is only another way to write a built-in with these options. */
  builtin: { readonly name: string; readonly options: YamlMap } | undefined;
  /** False once a problem may have hidden one of its streams. */
  isReadable = true;
  readonly #reader: Reader;

  constructor(id: string, role: ComponentSpec["role"], reader: Reader) {
    this.id = id;
    this.role = role;
    this.#reader = reader;
  }

  adopt({ shell, code, front, streams, config }: ComponentDefinition): void {
    this.shell = shell;
    this.code = code;
    this.front = front;
    this.streams.push(...streams);
    for (const [key, value] of Object.entries(config)) this.config.set(key, value);
  }

  setCommand(command: Placed<readonly Placed<string>[]> | undefined): void {
    if (command) this.shell = { command: this.places.takeList(["shell", "command"], command), env: {} };
  }

  setEnv(node: YamlNode | undefined, what: string): void {
    const variables = [...this.#reader.map(node, what)].flatMap(([name, { value }]) => {
      const text = this.#reader.text(value, `"${name}" in ${what}`);
      return text ? [[name, this.places.take(["shell", "env", name], text)]] : [];
    });
    if (this.shell) this.shell = { ...this.shell, env: Object.fromEntries(variables) };
  }

  setCwd(cwd: Placed<string> | undefined): void {
    if (!this.shell) return;
    const { cwd: _, ...rest } = this.shell;
    this.shell = cwd ? { ...rest, cwd: this.places.take(["shell", "cwd"], cwd) } : rest;
  }

  setBuild(build: Placed<readonly Placed<string>[]> | undefined): void {
    if (this.shell && build) this.shell = { ...this.shell, build: this.places.takeList(["shell", "build"], build) };
  }

  setLines(format: Placed<string> | undefined): void {
    if (!this.shell || !format) return;
    this.shell = { ...this.shell, lines: this.places.take(["shell", "lines"], format).toLowerCase() as LineFormat };
  }

  /** A repeat replaces, as in Flux. */
  setStream(id: Placed<string>, node: YamlNode | undefined, what: string): void {
    const fields = this.#reader.texts(node, what);
    if (!fields) return;
    const existing = this.streams.findIndex((stream) => stream.id === id.value);
    const at = ["streams", existing === -1 ? this.streams.length : existing] as const;
    this.streams[at[1]] = {
      id: this.places.take(at, id),
      fields: this.places.takeList([...at, "fields"], fields),
      direct: false,
    };
  }

  setConfig(key: Placed<string>, value: YamlNode): void {
    this.config.set(this.places.take(["config", key.value], key), exactOf(value));
  }

  toSpec(inputs: readonly InputSpec[]): ComponentSpec {
    const { id, role, shell, streams, parallelism } = this;
    return { id, role, ...(shell && { shell }), streams, inputs, parallelism, config: Object.fromEntries(this.config) };
  }
}
