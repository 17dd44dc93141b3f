import type { Log } from "../../../topology/component.ts";
import { FatalInput } from "../../shared/source-spout.ts";
import type { ReadSettings } from "../options.ts";

/** The offset of a log's first record, and the one after its last. */
export interface Bounds {
  readonly earliest: number;
  readonly latest: number;
}

/** Where to read a partition, if `wanted` is to be next. It says so, or throws, when that has to be somewhere else. */
export function withinLog(bounds: Bounds, name: string, wanted: number, policy: ReadSettings["outOfRange"], log: Log) {
  const { earliest, latest } = bounds;
  if (earliest <= wanted && wanted <= latest) return wanted;
  const why =
    wanted < earliest
      ? `offsets ${wanted} to ${earliest - 1} of ${name} were deleted before they were read`
      : `${name} ends at offset ${latest}, short of ${wanted}, so it was cut back or made anew`;
  if (policy === "fail") throw new FatalInput(`${why}. To go on all the same, set "outOfRange" to "earliest"`);
  log.warn(`${why}. Going on from offset ${bounds[policy]}`);
  return bounds[policy];
}
