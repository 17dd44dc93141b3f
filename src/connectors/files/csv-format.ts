import type { Buffer } from "node:buffer";
import { type CsvError, parse } from "csv-parse/sync";
import { plural } from "../../engine/errors.ts";
import { describe } from "../../topology/describe.ts";
import { ValueError } from "../../values/value.ts";
import { BadFile, type Format } from "./format.ts";
import type { ReadOptions } from "./format-options.ts";

const TAB = 9;
const SPACE = 32;
const QUOTE = 34;

const QUOTING_FAULTS: Partial<Record<CsvError["code"], string>> = {
  CSV_QUOTE_NOT_CLOSED: "a quote is opened and never closed",
  CSV_INVALID_CLOSING_QUOTE: "a cell goes on after its closing quote",
  CSV_NON_TRIMABLE_CHAR_AFTER_CLOSING_QUOTE: "a cell goes on after its closing quote",
  INVALID_OPENING_QUOTE: "a cell that does not begin with a quote has one inside",
};

const comparable = (name: string) => name.trim().normalize().toLowerCase();

export class CsvFormat implements Format {
  header: readonly string[] | undefined;
  readonly #delimiter: string;
  readonly #fields: readonly string[];
  readonly #trim: boolean | undefined;
  readonly #hasHeader: boolean;
  readonly #warn: (problem: string) => void;
  #columns: readonly number[] | undefined;

  /** `warn` takes the rest of a sentence about the file. */
  constructor(options: ReadOptions, header: readonly string[] | undefined, warn: (problem: string) => void) {
    const { delimiter, fields = [], header: hasHeader, trim } = options;
    this.#trim = trim;
    this.#hasHeader = hasHeader;
    this.#warn = warn;
    this.#delimiter = delimiter;
    this.#fields = fields;
    this.header = hasHeader ? header : fields;
  }

  /** Rows are cut before they are parsed, so that a bad one costs only itself and each has its offset. */
  readonly continues = (line: Buffer, isContinued: boolean): boolean => {
    let isQuoted = isContinued;
    for (let at = line.indexOf(QUOTE); at !== -1; at = line.indexOf(QUOTE, at + 1)) {
      if (!isQuoted) isQuoted = this.#beginsCell(line, at);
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
    if (this.#repeats(header, cells)) throw new ValueError("it repeats the header, as when files are joined");
    const named = header.findLastIndex((name) => name.trim() !== "") + 1;
    if (cells.length < named || !isEmptyRow(cells.slice(header.length))) {
      throw new ValueError(`it has ${plural(cells.length, "cell")}, and the file has ${plural(named, "column")}`);
    }
    return this.#columns.map((column) => cells[column] as string);
  }

  #beginsCell(line: Buffer, offset: number): boolean {
    const delimiter = this.#delimiter.charCodeAt(0);
    let at = offset - 1;
    while (this.#trim && line[at] !== delimiter && (line[at] === SPACE || line[at] === TAB)) at--;
    return at < 0 || line[at] === delimiter;
  }

  /** A lone column may well hold its own name as a value. */
  #repeats(header: readonly string[], cells: readonly string[]): boolean {
    return (
      cells[0] === header[0] && this.#hasHeader && header.length > 1 && header.every((name, at) => name === cells[at])
    );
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
    if (this.#trim === undefined && cells.slice(1).some((name) => /^\s+\S/.test(name))) {
      this.#warn(
        'has spaces after the delimiters of its header, and cells keep theirs. Set "trim" to true, or to false',
      );
    }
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
    if (!this.#trim && header.includes(`${this.#delimiter} "`)) return 'Set "trim" to true';
    const other = [";", "\t", "|", ","].find((each) => each !== this.#delimiter && header.includes(each));
    if (other) return `If ${describe(other)} separates its cells, set "delimiter" to that`;
    return 'Correct "fields"; or set "skipLines" if a title comes first, or "header" to false if there is none';
  }

  #cellsOf(text: string): string[] {
    if (!text.includes('"')) {
      const cells = text.split(this.#delimiter);
      return this.#trim ? cells.map((cell) => cell.trim()) : cells;
    }
    try {
      return parse(text, { delimiter: this.#delimiter, record_delimiter: "\n", trim: this.#trim === true })[0] ?? [];
    } catch (error) {
      throw new ValueError(QUOTING_FAULTS[(error as CsvError).code] ?? (error as CsvError).message);
    }
  }
}

function isEmptyRow(cells: readonly string[]): boolean {
  return cells.every((cell) => cell.trim() === "");
}
