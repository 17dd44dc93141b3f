import { statfsSync } from "node:fs";
import { constants } from "node:os";
import { ExplainedError, StartError } from "../../engine/errors.ts";

const NO_ROOM: readonly unknown[] = ["ENOSPC", "EDQUOT", constants.errno.ENOSPC, constants.errno.EDQUOT];

/** LMDB takes a write that the disk cuts short for an I/O error, and its binding may then hang. So we stop before that. */
const RESERVE_BYTES = 16 * 2 ** 20;

export function checkRoom(folder: string): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < RESERVE_BYTES) throw Object.assign(new Error("no room"), { code: "ENOSPC" });
}

/** Says what the system or LMDB refused, and that the folder is as the last commit left it. */
export function explainFailure(folder: string, action: "open" | "write to", error: unknown): Error {
  if (error instanceof ExplainedError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  const reason = NO_ROOM.includes(code)
    ? `its disk is full, or has less than ${RESERVE_BYTES / 2 ** 20} MiB left. Make room there`
    : `${message}. Put that right`;
  return new StartError(
    `cannot ${action} the state folder ${folder}: ${reason}, and start again. What was acked is safe.`,
  );
}
