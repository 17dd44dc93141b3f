import { Buffer } from "node:buffer";
import type { EngineTuple, Origin } from "../engine/tuple.ts";
import { sourceOf } from "../values/admit.ts";
import { encodeJson, encodeValuesJson } from "../values/json-encode.ts";
import { encodeMsgpack } from "../values/msgpack-encode.ts";
import type { Exact, Values } from "../values/value.ts";
import type { FrameWriter } from "./frames.ts";

export const END = "\nend\n";
const NON_ASCII = /[\u0080-\uffff]+/g;
const MAX_RUN_LENGTH = 1024;

/** Plain multilang. Everything is ASCII, since stock clients decode their input by the locale. */
export class JsonWriter implements FrameWriter {
  #text = "";
  #origin: Origin | undefined;
  #originText = "";

  message(message: Exact): void {
    this.#text += encodeJson(message) + END;
  }

  tuple(id: number, { origin, values }: EngineTuple): void {
    if (origin !== this.#origin) [this.#origin, this.#originText] = [origin, originText(origin)];
    this.#text += `{"id":"${id}",${this.#originText},"tuple":${encodeValuesJson(values)}}${END}`;
  }

  taskIds(taskIds: readonly number[]): void {
    this.#text += `[${taskIds.length === 1 ? taskIds[0] : taskIds}]${END}`;
  }

  take(): string | undefined {
    const text = this.#text;
    this.#text = "";
    return text === "" ? undefined : text.replace(NON_ASCII, escapeUnits);
  }
}

/** The batched dialect: UTF-8, with a run of tuples from one stream in one message. */
export class BatchWriter implements FrameWriter {
  #text = "";
  #run: Values[] = [];
  #runOrigin: Origin | undefined;
  #runFirstId = 0;
  /** The run so far, once a tuple in it needs more care than `JSON.stringify` takes. */
  #runTexts: string[] | undefined;

  message(message: Exact): void {
    this.#add(encodeJson(message));
  }

  tuple(id: number, { origin, values }: EngineTuple): void {
    const exactText = sourceOf(values) === undefined ? undefined : encodeJson(values);
    const count = this.#run.length;
    if (origin !== this.#runOrigin || id !== this.#runFirstId + count || count === MAX_RUN_LENGTH) {
      this.#endRun();
      this.#runOrigin = origin;
      this.#runFirstId = id;
    }
    if (exactText !== undefined) this.#runTexts ??= this.#run.map(encodeValuesJson);
    this.#runTexts?.push(exactText ?? JSON.stringify(values));
    this.#run.push(values);
  }

  taskIds(taskIds: readonly number[]): void {
    this.#add(`[${taskIds}]`);
  }

  take(): string | undefined {
    this.#endRun();
    const text = this.#text;
    this.#text = "";
    return text === "" ? undefined : text;
  }

  #add(frame: string): void {
    this.#endRun();
    this.#text += frame + END;
  }

  #endRun(): void {
    if (this.#runOrigin === undefined) return;
    const tuples = this.#runTexts ? `[${this.#runTexts}]` : JSON.stringify(this.#run);
    this.#text += `{"command":"tuples","id":${this.#runFirstId},${originText(this.#runOrigin)},"tuples":${tuples}}${END}`;
    this.#run = [];
    this.#runOrigin = this.#runTexts = undefined;
  }
}

export class MsgpackWriter implements FrameWriter {
  #frames: Uint8Array[] = [];

  message(message: Exact): void {
    this.#frames.push(encodeMsgpack(message));
  }

  tuple(id: number, { component, stream, task, values }: EngineTuple): void {
    this.message({ id: String(id), comp: component, stream, task, tuple: values });
  }

  taskIds(taskIds: readonly number[]): void {
    this.message(taskIds);
  }

  take(): Uint8Array | undefined {
    const frames = this.#frames;
    this.#frames = [];
    return frames.length === 0 ? undefined : Buffer.concat(frames);
  }
}

function originText({ component, stream, task }: Origin): string {
  return `"comp":${JSON.stringify(component)},"stream":${JSON.stringify(stream)},"task":${task}`;
}

function escapeUnits(run: string): string {
  return Buffer.from(run, "utf16le").swap16().toString("hex").replace(/.{4}/g, "\\u$&");
}
