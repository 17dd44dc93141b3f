import type { HostBoltOutput } from "../../engine/hosting.ts";
import type { EngineTuple } from "../../engine/tuple.ts";
import { encodeValuesJson } from "../../values/json-encode.ts";
import type { Tag } from "./messages.ts";
import type { Link } from "./sender.ts";

/** Gathers a DRPC request's last rows, and emits them as a JSON list, with the request's return info. */
export function replier(tag: Tag, anchor: () => EngineTuple | undefined, out: HostBoltOutput): Link {
  const texts: string[] = [];
  return {
    push(rows) {
      for (const row of rows) texts.push(encodeValuesJson(row));
    },
    end: () => void out.send([`[${texts.join(",")}]`, tag], undefined, undefined, anchor()),
  };
}
