import { createHash } from "node:crypto";

const MAX_LENGTH = 100;

/** A topology's name as one part of a path. Names that differ stay different. This is a stored format. */
export function folderNameOf(name: string): string {
  const plain = name.replace(/^\.|[^\w.-]/g, "_").slice(0, MAX_LENGTH);
  return plain === name ? name : `${plain}+${createHash("sha256").update(name).digest("hex").slice(0, 16)}`;
}
