import { describe } from "../topology/describe.ts";
import type { Location } from "../topology/problem.ts";
import { nearest, suggest } from "../topology/suggest.ts";
import type { YamlNode } from "./yaml/node.ts";
import type { Placed, Reader, YamlRecord } from "./yaml/reader.ts";

export const OBJECT_KEYS = [
  "className",
  "constructorArgs",
  "properties",
  "configMethods",
  "factory",
  "factoryArgs",
] as const;

/** Flux's `components` by id, each as the plain data that it stands for; undefined for one that was refused. */
export type Refs = ReadonlyMap<string, YamlNode | undefined>;

/** A call of a constructor or a method, with its refs resolved. */
export interface JavaCall {
  /** For messages: `setEnv of bolt "split"`. */
  readonly what: string;
  readonly args: readonly YamlNode[];
  readonly location: Location;
}

/** What stands in for a constructor or method. Each form is one way to write the arguments. */
export interface Member<Target> {
  readonly forms: readonly (readonly string[])[];
  apply(target: Target, call: JavaCall, reader: Reader): void;
}

export interface JavaClass<Target> {
  /** Absent if only a factory makes one. */
  readonly construct?: Member<Target>;
  /** Its static methods that make an object. */
  readonly factories?: Readonly<Record<string, Member<Target>>>;
  readonly methods?: Readonly<Record<string, Member<Target>>>;
}

export interface ObjectScope<Target> {
  /** For messages: `bolt "split"`. */
  readonly owner: string;
  readonly classes: ReadonlyMap<string, JavaClass<Target>>;
  /** What to write in place of any other class. */
  readonly alternative: string;
  readonly refs: Refs;
  readonly reader: Reader;
}

export type ObjectRecord = YamlRecord<(typeof OBJECT_KEYS)[number]>;

/** Plays a Flux object on `target`, in Flux's order: constructor, properties, config methods. */
export function buildObject<Target>(
  target: Target,
  className: Placed<string>,
  object: ObjectRecord,
  scope: ObjectScope<Target>,
): void {
  const { owner, classes, reader } = scope;
  const known = classes.get(className.value);
  if (!known) {
    const likely = nearest(className.value, classes.keys(), 3) ?? [...classes.keys()].find(endsLike(className.value));
    const hint = likely ? `Did you mean "${likely}"?` : scope.alternative;
    reader.report(className, `${owner} needs the Java class "${className.value}", and Shamal runs no Java. ${hint}`);
    return;
  }
  const invoke = (
    member: Member<Target>,
    name: string,
    written: readonly YamlNode[],
    { location }: { location: Location },
  ) => {
    const what = `${name} of ${owner}`;
    const args = written.flatMap((argument) => resolveRefs(argument, scope) ?? []);
    if (args.length < written.length) return;
    if (member.forms.some((form) => form.length === args.length))
      return member.apply(target, { what, args, location }, reader);
    const forms = member.forms.map((form) => `[${form.join(", ")}]`).join(" or ");
    reader.report(
      { location },
      `${what} has ${args.length} argument${args.length === 1 ? "" : "s"}. It takes ${forms}.`,
    );
  };
  const maker = makerOf(known, className, object, scope);
  if (maker)
    invoke(
      maker.member,
      maker.name,
      reader.list(object[maker.key], `"${maker.key}" of ${owner}`),
      object[maker.key] ?? className,
    );
  const methods = new Map(Object.entries(known.methods ?? {}));
  for (const { name, args } of [...setterCalls(object, scope), ...methodCalls(object, scope)]) {
    const method = methods.get(name.value);
    if (method) invoke(method, name.value, args, name);
    else
      reader.report(
        name,
        `${owner} has no method ${describe(name.value)}. ${suggest(name.value, [...methods.keys()])}`,
      );
  }
}

/** The factory that an object names, or else its constructor. */
function makerOf<Target>(
  known: JavaClass<Target>,
  className: Placed<string>,
  object: ObjectRecord,
  { owner, reader }: Scope,
) {
  const factories = new Map(Object.entries(known.factories ?? {}));
  const written = object.factory ?? object.factoryArgs;
  if (written && factories.size === 0) {
    reader.report(written, `${owner} names a factory, but its class has none. Use "constructorArgs".`);
  }
  if (known.construct && (!written || factories.size === 0)) {
    return { member: known.construct, name: "the constructor", key: "constructorArgs" } as const;
  }
  const name = reader.text(object.factory, `"factory" of ${owner}`)?.value ?? "";
  const member = factories.get(name);
  if (member) return { member, name, key: "factoryArgs" } as const;
  return reader.report(
    written ?? className,
    `${owner} needs one of these as "factory": ${[...factories.keys()].join(", ")}.`,
  );
}

/** The arguments that an object of an unknown class is made with. */
export function argumentsOf({ constructorArgs, factoryArgs }: ObjectRecord, scope: Scope): YamlNode[] {
  const written = scope.reader.list(constructorArgs ?? factoryArgs, `the arguments of ${scope.owner}`);
  return written.flatMap((argument) => resolveRefs(argument, scope) ?? []);
}

/** Matches the class in another package, such as Storm's old `backtype.storm`. */
function endsLike(className: string): (known: string) => boolean {
  return (known) => known.endsWith(`.${className.split(".").at(-1)}`);
}

interface NamedCall {
  readonly name: Placed<string>;
  readonly args: readonly YamlNode[];
}

type Scope = Pick<ObjectScope<unknown>, "owner" | "refs" | "reader">;

function setterCalls({ properties }: ObjectRecord, scope: Scope): NamedCall[] {
  const { owner, reader } = scope;
  const what = `a property of ${owner}`;
  return reader.list(properties, `"properties" of ${owner}`).flatMap((node) => {
    const property = reader.record(node, what, ["name", "value", "ref"]);
    const name = reader.required(property.name, "name", node, what);
    if (name && !property.value === !property.ref) reader.report(node, `${what} needs either "value" or "ref".`);
    const value = property.value ?? follow(reader.text(property.ref, `"ref" of ${what}`), scope);
    if (!name || !value) return [];
    return {
      name: { ...name, value: `set${name.value.replace(/^./, (first) => first.toUpperCase())}` },
      args: [value],
    };
  });
}

function methodCalls({ configMethods }: ObjectRecord, { owner, reader }: Scope): NamedCall[] {
  const what = `a config method of ${owner}`;
  return reader.list(configMethods, `"configMethods" of ${owner}`).flatMap((node) => {
    const method = reader.record(node, what, ["name", "args"]);
    const name = reader.required(method.name, "name", node, what);
    return name ? { name, args: reader.list(method.args, `"args" of ${what}`) } : [];
  });
}

/** As in Flux, only a whole argument can be a ref; deeper down, `{ref: x}` is plain data. */
function resolveRefs(argument: YamlNode, scope: Scope): YamlNode | undefined {
  if (argument.kind !== "map" || argument.entries.size !== 1) return argument;
  const [ref, reflist] = [argument.entries.get("ref"), argument.entries.get("reflist")];
  if (ref) return follow(scope.reader.text(ref.value, `a ref of ${scope.owner}`), scope);
  if (!reflist) return argument;
  const ids = scope.reader.texts(reflist.value, `a reflist of ${scope.owner}`)?.value;
  const items = ids?.flatMap((id) => follow(id, scope) ?? []);
  return items && items.length === ids?.length ? { kind: "list", items, location: argument.location } : undefined;
}

function follow(id: Placed<string> | undefined, { owner, refs, reader }: Scope): YamlNode | undefined {
  if (!id || refs.has(id.value)) return id && refs.get(id.value);
  const hint = suggest(id.value, [...refs.keys()]);
  return reader.report(
    id,
    `${owner} refers to ${describe(id.value)}, which is no earlier entry of "components". ${hint}`,
  );
}
