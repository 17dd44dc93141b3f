import { Buffer } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { standingOf } from "../thrift/gate.ts";
import type { Access } from "../transport/access.ts";

export function senderStanding({ socket }: IncomingMessage, access: Access): ReturnType<typeof standingOf> {
  return standingOf({ host: socket.remoteAddress ?? "", usesTls: "encrypted" in socket }, access);
}

/** Empty if there is none. */
export function bearerOf({ headers }: IncomingMessage): string {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
}

/** Past `maxBytes` it gives undefined at once, and drops the rest, so that the sender gets to read the refusal. */
export function bodyOf(message: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let room = maxBytes;
    const take = (chunk: Buffer) => {
      chunks.push(chunk);
      room -= chunk.length;
      if (room >= 0) return;
      message.off("data", take).off("end", finish);
      resolve(undefined);
    };
    const finish = () => resolve(Buffer.concat(chunks));
    message.on("data", take).on("end", finish).on("error", reject);
  });
}
