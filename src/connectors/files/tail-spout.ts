import { z } from "zod";
import { LOCAL_INPUT } from "../../topology/checks/local-input.ts";
import { duration } from "../../topology/options.ts";
import { Bookmarks } from "./bookmarks.ts";
import { FollowedLogs, type LogMark } from "./followed-logs.ts";
import { checkFields, READ_OPTIONS } from "./format-options.ts";
import { pathOption, warnOfAbsent } from "./paths.ts";
import { readerBuiltin } from "./reader-builtin.ts";

/** @documented */
export const tailOptions = z.strictObject({
  path: pathOption,
  poll: duration.prefault("100ms").describe("How often it looks for new lines and files."),
  linger: duration.prefault("5s").describe("How long a rotated file must be quiet before it is closed."),
});

const options = tailOptions.extend(READ_OPTIONS).superRefine(checkFields);

/** Follows logs as they grow, through rotation and truncation. */
export const tailSpout = readerBuiltin(
  { name: "tail", summary: "Follows logs as they grow, through rotation and truncation.", options },
  (options) => ({
    config: { [LOCAL_INPUT]: "files", "shamal.state": true },
    async open(context) {
      await warnOfAbsent(options.path, context);
      return new FollowedLogs(options, context, await Bookmarks.open<LogMark>(context));
    },
  }),
);
