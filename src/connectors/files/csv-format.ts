import type { Buffer } from "node:buffer";
import { type CsvError, parse } from "csv-parse/sync";
import { plural } from "../../engine/errors.ts";
import { describe } from "../../topology/describe.ts";
import { ValueError } from "../../values/value.ts";
import { BadFile, type Format } from "./format.ts";
import type { ReadOptions } from "./format-options.ts";

const QUOTE = 34;

const QUOTING_FAULTS: Partial<Record<CsvError["code"], string>> = {
  CSV_QUOTE_NOT_CLOSED: "a quote is opened and never closed",
  CSV_INVALID_CLOSING_QUOTE: "a cell goes on after its closing quote",
  INVALID_OPENING_QUOTE: "a cell that does not begin with a quote has one inside",
};

const comparable = (name: string) => name.trim().normalize().toLowerCase();

export class CsvFormat implements Format {
  header: readonly string[] | undefined;
  readonly #delimiter: string;
  readonly #fields: readonly string[];
  #columns: readonly number[] | undefined;

  constructor({ delimiter, fields = [], header: hasHeader }: ReadOptions, header: readonly string[] | undefined) {
    this.#delimiter = delimiter;
    this.#fields = fields;
    this.header = hasHeader ? header : fields;
  }

  /** Rows are cut before they are parsed, so that a bad one costs only itself and each has its offset. */
  readonly continues = (line: Buffer, isContinued: boolean): boolean => {
    const delimiter = this.#delimiter.charCodeAt(0);
    let isQuoted = isContinued;
    for (let at = line.indexOf(QUOTE); at !== -1; at = line.indexOf(QUOTE, at + 1)) {
      if (!isQuoted) isQuoted = at === 0 || line[at - 1] === delimiter;
      else if (line[at + 1] === QUOTE) at++;
      else isQuoted = false;
    }
    return isQuoted;
  };

  decode(text: string): string[] | undefined {
    if (this.header === undefined) return this.#readHeader(text);
    const cells = this.#cellsOf(text);
    if (isEmptyRow(cells)) return undefined;
    const { header } = this;
    this.#columns ??= this.#columnsIn(header);
    const named = header.findLastIndex((name) => name.trim() !== "") + 1;
    if (cells.length < named || !isEmptyRow(cells.slice(header.length))) {
      throw new ValueError(`it has ${plural(cells.length, "cell")}, and the file has ${plural(named, "column")}`);
    }
    return this.#columns.map((column) => cells[column] as string);
  }

  #readHeader(text: string): undefined {
    let cells: string[];
    try {
      cells = this.#cellsOf(text);
    } catch (error) {
      throw new BadFile(`has a header, ${describe(text)}, in which ${(error as Error).message}. ${this.#fixFor(text)}`);
    }
    if (isEmptyRow(cells)) return;
    this.#columns = this.#columnsIn(cells);
    this.header = cells;
  }

  #columnsIn(header: readonly string[]): number[] {
    const names = header.map(comparable);
    return this.#fields.map((field) => {
      const isExact = header.includes(field);
      const [among, name] = isExact ? [header, field] : [names, comparable(field)];
      const column = among.indexOf(name);
      const found = `in its header, ${describe(header.join(this.#delimiter))}`;
      if (column === -1)
        throw new BadFile(`has no column ${describe(field)} ${found}. ${this.#fixFor(header.join(""))}`);
      if (column !== among.lastIndexOf(name)) throw new BadFile(`has ${describe(field)} twice ${found}. Rename one`);
      return column;
    });
  }

  #fixFor(header: string): string {
    if (/^sep=/i.test(header)) return 'Set "skipLines" to 1, and "delimiter" to what that line names';
    const other = [";", "\t", "|", ","].find((each) => each !== this.#delimiter && header.includes(each));
    if (other) return `If ${describe(other)} separates its cells, set "delimiter" to that`;
    return 'Correct "fields"; or set "skipLines" if a title comes first, or "header" to false if there is none';
  }

  #cellsOf(text: string): string[] {
    if (!text.includes('"')) return text.split(this.#delimiter);
    try {
      return parse(text, { delimiter: this.#delimiter, record_delimiter: "\n" })[0] ?? [];
    } catch (error) {
      throw new ValueError(QUOTING_FAULTS[(error as CsvError).code] ?? (error as CsvError).message);
    }
  }
}

function isEmptyRow(cells: readonly string[]): boolean {
  return cells.every((cell) => cell.trim() === "");
}
