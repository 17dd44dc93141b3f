import { constants } from "node:os";
import { ExplainedError, StartError } from "../../engine/errors.ts";

const NO_ROOM: readonly unknown[] = ["ENOSPC", "EDQUOT", constants.errno.ENOSPC, constants.errno.EDQUOT];

/** Says what the system or LMDB refused, and that the folder is as the last commit left it. */
export function explainFailure(folder: string, action: "open" | "write to", error: unknown): Error {
  if (error instanceof ExplainedError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  const reason = NO_ROOM.includes(code) ? "its disk is full. Make room there" : `${message}. Put that right`;
  return new StartError(
    `cannot ${action} the state folder ${folder}: ${reason}, and start again. What was acked is safe.`,
  );
}
