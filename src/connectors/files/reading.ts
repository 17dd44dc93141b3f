import { Buffer } from "node:buffer";
import type { HostContext } from "../../engine/hosting.ts";
import type { Fields } from "../../topology/component.ts";
import { type Exact, ValueError } from "../../values/value.ts";
import { AckedRun, type Link } from "../shared/acked-run.ts";
import { decodeText } from "../shared/decode.ts";
import { Reject } from "../shared/rejects.ts";
import { reasonOf } from "../shared/retry.ts";
import { Delivery } from "../shared/source.ts";
import { CHUNK_BYTES } from "./content.ts";
import { CsvFormat } from "./csv-format.ts";
import { type Cursor, type Cut, Cutter, START } from "./cutter.ts";
import { BadFile, type Format, jsonFormat, textFormat } from "./format.ts";
import type { ReadOptions } from "./format-options.ts";

/** All that is needed to go on in the middle of a file. */
export interface Progress extends Cursor {
  readonly header?: readonly string[] | undefined;
}

export interface Receipt {
  readonly reading: Reading;
  readonly line: number;
  readonly link: Link<Cursor>;
}

export type FileDelivery = Delivery<Receipt>;

/** The part of a `Source` that all files share. */
export const RECEIPTS = {
  positionOf: ({ reading, line }: Receipt): Fields => ({ file: reading.file, line }),
  acked: ({ reading, link }: Receipt): void => reading.run.ack(link),
};

/** One pass over one file: bytes in, records out, and how far they are acked. */
export class Reading {
  readonly file: string;
  readonly run: AckedRun<Cursor>;
  readonly #options: ReadOptions;
  readonly #format: Format;
  readonly #cutter: Cutter;
  /** All that has been read, until it is known to be text that can be cut into lines. */
  #beginning: Buffer | undefined;

  constructor(file: string, options: ReadOptions, context: HostContext, from: Progress = START) {
    this.file = file;
    this.run = new AckedRun(from);
    this.#options = options;
    this.#format = formatOf(file, options, context, from);
    this.#cutter = new Cutter(from, options.maxRecordBytes, this.#format.continues);
    this.#beginning = from.offset === 0 ? Buffer.alloc(0) : undefined;
  }

  get progress(): Progress {
    // The lines before a header are read again, so that a corrected `skipLines` can find it among them.
    const { offset, lines } = this.#awaitsHeader ? START : this.run.mark;
    return { offset, lines, header: offset > 0 ? this.#format.header : undefined };
  }

  /** The records that a chunk completes; without one, the last. Throws a `BadFile` if the file cannot be read at all. */
  take(chunk?: Buffer): FileDelivery[] {
    if (this.#beginning) {
      const beginning = chunk ? Buffer.concat([this.#beginning, chunk]) : this.#beginning;
      this.#beginning = isJudged(beginning, chunk === undefined) ? undefined : beginning;
    }
    const deliveries: FileDelivery[] = [];
    for (const cut of chunk ? this.#cutter.push(chunk) : this.#cutter.end()) {
      const content = cut.line > this.#options.skipLines ? this.#contentOf(cut) : undefined;
      const cursor = { offset: cut.offset, lines: cut.lines };
      if (content === undefined) this.run.skipTo(cursor);
      else deliveries.push(new Delivery(content, { reading: this, line: cut.line, link: this.run.add(cursor) }));
    }
    return deliveries;
  }

  /** Reports the file as a whole on `errors`. It moves no offset. */
  reject(reason: string): FileDelivery {
    const { file } = this;
    const line = this.run.latest.lines + 1;
    const reject = new Reject(null, `${file} ${reason}`, { file, line });
    return new Delivery(reject, { reading: this, line, link: this.run.add(this.run.latest) });
  }

  get #awaitsHeader(): boolean {
    return this.#options.format === "csv" && this.#format.header === undefined;
  }

  #contentOf({ bytes, line, lines, isTooLong }: Cut): Exact[] | Reject | undefined {
    try {
      if (isTooLong) throw new ValueError(`it is longer than maxRecordBytes, ${this.#options.maxRecordBytes}`);
      const values = this.#format.decode(decodeText(bytes));
      if (this.#options.position) values?.push(this.file, line);
      return values;
    } catch (error) {
      if (error instanceof BadFile) throw error;
      if (this.#awaitsHeader) throw new BadFile(`has a header that cannot be read: ${(error as Error).message}`);
      // A quote that was opened by mistake takes good rows with it.
      const span = lines > line ? `; a quoted cell makes lines ${line} to ${lines} one record` : "";
      return new Reject(bytes, reasonOf(error) + span, { file: this.file, line });
    }
  }
}

function formatOf(file: string, options: ReadOptions, { settings, log }: HostContext, { header }: Progress): Format {
  if (options.format === "csv")
    return new CsvFormat(options, header, (problem) => log.warnOnce(problem, `${file} ${problem}`));
  return options.format === "json" ? jsonFormat(options, settings["shamal.value.max.depth"]) : textFormat(options);
}

/** Throws at files that would otherwise pass for one long line, or for lines that are full of NULs. False if it needs more. */
function isJudged(beginning: Buffer, isWhole: boolean): boolean {
  const start = beginning.toString("latin1", 0, 4096);
  if (/^(\xFF\xFE|\xFE\xFF|([^\0]\0){2}|(\0[^\0]){2})/.test(start)) {
    throw new BadFile("is UTF-16. Save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8");
  }
  if (beginning.includes("\n")) return true;
  // A pipe or a live log may be in the middle of a progress bar, which is a line with CRs in it.
  if (!isWhole && beginning.length < CHUNK_BYTES) return false;
  if (/\r[^\r]/.test(start)) {
    throw new BadFile("ends its lines with CR alone. Save it with LF or CRLF, or convert it with tr '\\r' '\\n'");
  }
  return true;
}
