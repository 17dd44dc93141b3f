import type { z } from "zod";
import type { Draft } from "./draft.ts";
import type { FluxScope } from "./module-export.ts";
import type { YamlNode } from "./yaml/node.ts";

/** A key of a bolt that adds to what it runs. A module with these two exports is one. */
export interface Section {
  /** For the JSON schema. */
  readonly schema: z.ZodType;
  /** `node` has its placeholders filled. A draft with neither `shell` nor `code` has named nothing else to run. */
  read(draft: Draft, node: YamlNode, scope: FluxScope): void | Promise<void>;
}

/** By key, in the order in which they are read. Each is loaded on use. */
export const SECTIONS: Readonly<Record<string, () => Promise<Section>>> = {
  state: () => import("./state-section.ts"),
  window: () => import("./window-section.ts"),
};
