// The layout of a record batch, version 2. The library's own codec makes several objects for each field of a record.

/** Byte offsets in a batch. */
export const AT = {
  ...{ baseOffset: 0, length: 8, leaderEpoch: 12, magic: 16, crc: 17, attributes: 21, lastOffsetDelta: 23 },
  ...{ baseTimestamp: 27, maxTimestamp: 35, producerId: 43, producerEpoch: 51, baseSequence: 53, count: 57 },
  records: 61,
} as const;

/** Bits of `attributes`. */
export const FLAG = { compression: 7, logAppendTime: 8, transactional: 16, control: 32 } as const;

export const MAGIC = 2;
