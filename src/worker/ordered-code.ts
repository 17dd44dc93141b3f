import { isDeepStrictEqual } from "node:util";
import type { Blueprint } from "../topology/blueprint.ts";
import { refuse } from "../topology/problem.ts";
import type { TopologySpec } from "../topology/spec.ts";
import { decodeConfig, decodeSpec } from "../topology/spec-text.ts";
import type { Orders } from "./orders.ts";

const NO_CODE = { natives: new Map(), groupings: new Map(), problems: [], locate: () => undefined };

/** The ordered spec, with the native code that it names. Rejects with an `InvalidTopologyError`. */
export async function blueprintFor({ spec: text, code, resources }: Orders): Promise<Blueprint> {
  const spec = decodeSpec(text);
  const hasCustom = spec.components.some(({ inputs }) => inputs.some(({ grouping }) => grouping.type === "custom"));
  const hasHooks = spec.config["shamal.hooks"] === true;
  if (!hasCustom && !hasHooks && spec.components.every(({ shell }) => shell)) return { ...NO_CODE, spec };
  if (!code)
    return refuse("this topology has native components or hooks, and its jar holds no code for them.", undefined);
  const config = decodeConfig(code.given);
  const loaded =
    code.file === undefined
      ? await (await import("../storm/package/open-package.ts")).openPackage(
          resources,
          config,
          (await import("./public-api.ts")).shamal,
        )
      : (await (await import("./load.ts")).loadTopology(code.file, { ...code.options, config })).blueprint;
  if (!isDeepStrictEqual(shapeOf(loaded.spec), shapeOf(spec))) {
    const fix = "Each worker loads it anew, so it must give the same components and streams for the same config.";
    refuse(`this topology has changed since the run began. ${fix}`, loaded.locate([]));
  }
  return { ...loaded, spec };
}

/** What native code relies on. Parallelism and config may have been changed on purpose. */
function shapeOf({ components }: TopologySpec): unknown {
  return JSON.parse(JSON.stringify(components.map(({ id, shell, streams, inputs }) => [id, !shell, streams, inputs])));
}
