import { drpcResult } from "../drpc/result-bolt.ts";
import { drpcSpout } from "../drpc/spout.ts";
import type { ComponentClasses } from "./java-components.ts";

export const DRPC_CLASSES: ComponentClasses = {
  spout: new Map([
    [
      "org.apache.storm.drpc.DRPCSpout",
      {
        construct: {
          forms: [["function"]],
          apply(draft, { args: [given], what }, reader) {
            const name = reader.text(given, `the function in ${what}`);
            if (name?.value === "") reader.report(name, `the function in ${what} is empty. Give it a name.`);
            else if (name) draft.adopt(drpcSpout({ function: name.value }));
          },
        },
      },
    ],
  ]),
  bolt: new Map([
    [
      "org.apache.storm.drpc.ReturnResults",
      { construct: { forms: [[]], apply: (draft) => draft.adopt(drpcResult({})) } },
    ],
  ]),
};
