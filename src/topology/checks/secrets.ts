import type { Blueprint } from "../blueprint.ts";
import { describe, nameOf } from "../describe.ts";
import { isMeantAsReference, parseReference, textsIn } from "../secret-reference.ts";
import { isSettingKey } from "../settings.ts";
import type { Findings } from "./finding.ts";

const EMBEDDED = /\bsecret:(env:\w|file:\/)/;

export function* checkSecrets({ spec }: Blueprint): Findings {
  for (const { text, name, path, configKey = "" } of textsIn(spec, isMeantAsReference)) {
    const is = `${name} is ${describe(text)}`;
    if (!parseReference(text)) {
      const fix = "Write secret:env:NAME, or secret:file:/PATH with an absolute path.";
      yield { path, message: `${is}, which is no reference to a secret. ${fix}` };
    } else if (isSettingKey(configKey) && configKey !== "topology.environment") {
      yield { path, message: `${is}, but Shamal's own settings cannot be secrets. Write the value itself.` };
    }
  }
  for (const [index, component] of spec.components.entries()) {
    for (const part of ["command", "build"] as const) {
      const words = component.shell?.[part];
      const at = Array.isArray(words)
        ? words.findIndex((word) => typeof word === "string" && parseReference(word))
        : -1;
      if (at < 0) continue;
      const holds = `"${part}" of ${nameOf(component)} holds ${describe(words?.[at])}`;
      const message = `${holds}, but any user of a machine can read a program's arguments. Pass it in "env".`;
      yield { path: ["components", index, "shell", part, at], message };
    }
  }
}

export function* warnOfEmbeddedSecrets({ spec }: Blueprint): Findings {
  // Our own keys may hold JSON that has references in it.
  for (const { text, name, path, configKey } of textsIn(spec, (each) => EMBEDDED.test(each))) {
    if (isMeantAsReference(text) || configKey?.startsWith("shamal.")) continue;
    const message = `${name} is ${describe(text)}, and stays as written. A reference to a secret must be the whole value.`;
    yield { path, message };
  }
}
