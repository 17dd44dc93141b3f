import type { Message } from "./frames.ts";

const HEAD = /^\{"command":"batch",(?:"done":(0|[1-9]\d{0,14}),)?"items":\[/;
const [QUOTE, BACKSLASH, COMMA, OPEN, CLOSE, ZERO, NINE, SPACE] = [0x22, 0x5c, 0x2c, 0x5b, 0x5d, 0x30, 0x39, 0x20];
/** V8 copies a slice of up to this length. A longer one would keep the whole frame alive. */
const MAX_TEXT_LENGTH = 12;
const MAX_DIGITS = 15;

/**
 * Reads the commonest batch: acks, and emits of short texts and whole numbers. Undefined for any other frame.
 * `JSON.parse` interns each short text, which costs more than all else that the host does with such a tuple.
 */
export function parseFlatBatch(text: string): Message | undefined {
  const head = HEAD.exec(text);
  if (head === null) return undefined;
  const items: (number | unknown[])[] = [];
  let at = head[0].length;
  let number = 0;

  function readNumber(): boolean {
    const start = at;
    number = 0;
    for (let unit = text.charCodeAt(at); unit >= ZERO && unit <= NINE; unit = text.charCodeAt(++at)) {
      number = 10 * number + unit - ZERO;
    }
    return at > start && at - start <= MAX_DIGITS && (at - start === 1 || text.charCodeAt(start) !== ZERO);
  }

  function readValue(): string | number | undefined {
    if (text.charCodeAt(at) !== QUOTE) return readNumber() ? number : undefined;
    const start = ++at;
    for (let unit = text.charCodeAt(at); unit !== QUOTE; unit = text.charCodeAt(++at)) {
      if (!(unit >= SPACE) || unit === BACKSLASH || at - start === MAX_TEXT_LENGTH) return undefined;
    }
    return text.slice(start, at++);
  }

  const skip = (unit: number) => text.charCodeAt(at) === unit && ++at > 0;

  do {
    const isEmit = skip(OPEN);
    if (!readNumber()) return undefined;
    const id = number;
    if (isEmit) {
      const first = skip(COMMA) && skip(OPEN) ? readValue() : undefined;
      if (first === undefined) return undefined;
      const values = [first];
      while (skip(COMMA)) {
        const value = readValue();
        if (value === undefined) return undefined;
        values.push(value);
      }
      if (!skip(CLOSE) || !skip(CLOSE)) return undefined;
      items.push([id, values]);
    } else {
      items.push(id);
    }
  } while (skip(COMMA));
  if (text.slice(at) !== "]}") return undefined;
  return { command: "batch", ...(head[1] !== undefined && { done: Number(head[1]) }), items } as Message;
}
