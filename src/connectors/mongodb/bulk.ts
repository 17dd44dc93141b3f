import type { AnyBulkWriteOperation, Collection, Document, MongoBulkWriteError, WriteError } from "mongodb";
import { isPassingCode } from "./errors.ts";

/** The operations that the server refused. It rejects if the rest may not be durable, or a refusal may pass. */
export async function refusalsOf<Doc extends Document>(
  collection: Collection<Doc>,
  operations: readonly AnyBulkWriteOperation<Doc>[],
  ordered: boolean,
): Promise<WriteError[]> {
  try {
    await collection.bulkWrite(operations, { ordered });
    return [];
  } catch (error) {
    const { writeErrors = [], result } = error as Partial<MongoBulkWriteError>;
    const refusals = [writeErrors].flat() as WriteError[];
    const passing = result?.getWriteConcernError() ?? refusals.find(({ code }) => isPassingCode(code));
    if (passing) throw Object.assign(new Error(passing.errmsg), { code: passing.code });
    if (refusals.length === 0) throw error;
    return refusals;
  }
}
