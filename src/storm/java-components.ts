import process from "node:process";
import type { ComponentDefinition } from "../topology/definition.ts";
import { nameOf } from "../topology/describe.ts";
import { DEFAULT_STREAM } from "../topology/spec.ts";
import { BUILTINS } from "./builtins.ts";
import type { Draft } from "./draft.ts";
import { buildObject, type JavaClass, type ObjectRecord } from "./java-object.ts";
import type { FluxScope } from "./module-export.ts";

const shell: JavaClass<Draft> = {
  construct: {
    forms: [["[command...]"], ["[command...]", "[fields...]"]],
    apply(draft, { args: [command, fields], what, location }, reader) {
      draft.setCommand(reader.texts(command, `the command in ${what}`));
      draft.setStream({ value: DEFAULT_STREAM, location }, fields, `the field list in ${what}`);
    },
  },
  methods: {
    setDefaultStream: {
      forms: [["[fields...]"]],
      apply(draft, { args: [fields], what, location }) {
        draft.setStream({ value: DEFAULT_STREAM, location }, fields, `the field list in ${what}`);
      },
    },
    setNamedStream: {
      forms: [["name", "[fields...]"]],
      apply(draft, { args: [name, fields], what }, reader) {
        const id = reader.text(name, `the name in ${what}`);
        if (id) draft.setStream(id, fields, `the field list in ${what}`);
      },
    },
    addComponentConfig: {
      forms: [["key", "value"]],
      apply(draft, { args: [name, value], what }, reader) {
        const key = reader.text(name, `the key in ${what}`);
        if (key && value) draft.setConfig(key, value);
      },
    },
    setEnv: {
      forms: [["{NAME: value}"]],
      apply: (draft, { args: [env], what }) => draft.setEnv(env, `the argument of ${what}`),
    },
    changeChildCWD: {
      forms: [["false"]],
      apply(draft, { args: [change], what, location }, reader) {
        const keepsHostCwd = reader.flag(change, `the argument of ${what}`) === false;
        draft.setCwd(keepsHostCwd ? { value: process.cwd(), location } : undefined);
      },
    },
  },
};

const testWordSpout: JavaClass<Draft> = {
  construct: {
    forms: [[], ["isDistributed"]],
    apply(draft, { args: [isDistributed], what }, reader) {
      draft.adopt(BUILTINS["test-words"]);
      if (reader.flag(isDistributed, `the argument of ${what}`) === false) {
        draft.config.set("topology.max.task.parallelism", 1);
      }
    },
  },
};

function builtin(definition: ComponentDefinition): JavaClass<Draft> {
  return { construct: { forms: [[]], apply: (draft) => draft.adopt(definition) } };
}

export type ComponentClasses = Readonly<Record<Draft["role"], ReadonlyMap<string, JavaClass<Draft>>>>;

const CORE_CLASSES: ComponentClasses = {
  spout: new Map([
    ["org.apache.storm.flux.wrappers.spouts.FluxShellSpout", shell],
    ["org.apache.storm.testing.TestWordSpout", testWordSpout],
  ]),
  bolt: new Map([
    ["org.apache.storm.flux.wrappers.bolts.FluxShellBolt", shell],
    ["org.apache.storm.flux.wrappers.bolts.LogInfoBolt", builtin(BUILTINS.log)],
    ["org.apache.storm.testing.TestWordCounter", builtin(BUILTINS["word-count"])],
    ["org.apache.storm.testing.TestGlobalCount", builtin(BUILTINS["global-count"])],
  ]),
};

const loadConnectors = async () => (await import("./connectors/classes.ts")).CONNECTOR_CLASSES;

/** By a part of a class's package. Start-up time counts, so each is loaded on use. */
const LIBRARIES: Readonly<Record<string, () => Promise<ComponentClasses>>> = {
  ".drpc.": async () => (await import("./java-drpc.ts")).DRPC_CLASSES,
  ".jdbc.": loadConnectors,
  ".kafka.": loadConnectors,
  ".redis.": loadConnectors,
};

/** The Java spouts and bolts that have an equivalent here, as far as `className` may be one of them. */
async function classesLike(className: string): Promise<ComponentClasses> {
  const [, load] = Object.entries(LIBRARIES).find(([part]) => className.includes(part)) ?? [];
  return load ? load() : CORE_CLASSES;
}

/** Fills in a draft as the Java object that `keys` describe would behave. */
export async function playClass(
  draft: Draft,
  keys: ObjectRecord,
  { refs, reader }: Pick<FluxScope, "refs" | "reader">,
) {
  const owner = nameOf(draft);
  const className = reader.text(keys.className, `"className" of ${owner}`);
  if (!className) return;
  const other = draft.role === "spout" ? "bolt" : "spout";
  const classes = await classesLike(className.value);
  if (classes[other].has(className.value)) {
    reader.report(
      className,
      `${owner} has the class "${className.value}", which is a ${other}. Move it to "${other}s".`,
    );
    return;
  }
  const alternative = 'Replace it with "command:" for a program, or "module:" for TypeScript.';
  buildObject(draft, className, keys, { owner, classes: classes[draft.role], alternative, refs, reader });
}
