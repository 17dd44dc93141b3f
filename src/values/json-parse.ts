import {
  DEFAULT_MAX_DEPTH,
  type Entry,
  type Exact,
  ExactNumber,
  objectFromEntries,
  survivesJson,
  TooDeepError,
} from "./value.ts";

/** Finds every number that `JSON.parse` may alter, and integer-like keys. Text inside strings may match too. */
const SUSPECT = /[:,[]\s*(-?\d+[.eE][-+.\deE]*|-?\d{16,}|-0)|"\d+"\s*:/g;

/**
 * Parses an object or array without altering a value. Like Storm's parser, it also takes NaN, single quotes,
 * unquoted strings, trailing commas, leading zeros and raw control characters.
 */
export function parseJson(text: string, maxDepth = DEFAULT_MAX_DEPTH): Exact {
  if (survivesNativeParse(text)) {
    try {
      return JSON.parse(text);
    } catch {
      // Not strict JSON: the lenient parser either reads it or says where it goes wrong.
    }
  }
  return parseJsonExactly(text, maxDepth);
}

/** The slow path of `parseJson`, which also takes a bare scalar. */
export function parseJsonExactly(text: string, maxDepth = DEFAULT_MAX_DEPTH): Exact {
  return new Parser(text).document(maxDepth);
}

/** A JSON number, keeping its spelling where JavaScript would alter it. */
export function parseNumber(text: string): Exact {
  if (spellsItself(text)) return Number(text);
  return /^-?[1-9]\d*$/.test(text) ? BigInt(text) : new ExactNumber(text);
}

function spellsItself(numberText: string): boolean {
  const number = Number(numberText);
  return survivesJson(number) && String(number) === numberText;
}

export function survivesNativeParse(text: string): boolean {
  SUSPECT.lastIndex = 0;
  for (let match = SUSPECT.exec(text); match !== null; match = SUSPECT.exec(text)) {
    if (match[1] === undefined || !spellsItself(match[1])) return false;
  }
  return true;
}

const WORDS = new Map<string, Exact>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
  ["-Infinity", Number.NEGATIVE_INFINITY],
]);
const NUMBER = /^(-?)0*((?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)$/;
const SPACE = /[ \t\r\n]*/y;
const BARE_KEY = /[^:,{}[\]"\n]+/y;
const BARE_VALUE = /[^,{}[\]"\n]+/y;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|(.))/gs;
const ESCAPED: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  document(maxDepth: number): Exact {
    const value = this.#value(maxDepth);
    if (this.#peek() !== undefined) this.#expected("the end");
    return value;
  }

  #value(depthLeft: number): Exact {
    const first = this.#peek();
    if (first === '"' || first === "'") return this.#quoted(first);
    if (first !== "[" && first !== "{") return this.#scalar();
    if (depthLeft === 0) throw new TooDeepError();
    return first === "["
      ? this.#list("]", () => this.#value(depthLeft - 1))
      : objectFromEntries(this.#list("}", () => this.#entry(depthLeft - 1)));
  }

  #list<Item>(close: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    this.#at++;
    while (this.#peek() !== close) {
      items.push(readItem());
      const separator = this.#peek();
      if (separator === ",") this.#at++;
      else if (separator !== close) this.#expected(`"," or "${close}"`);
    }
    this.#at++;
    return items;
  }

  #entry(depthLeft: number): Entry {
    const first = this.#peek();
    const key = first === '"' || first === "'" ? this.#quoted(first) : this.#bare(BARE_KEY, "a key");
    if (this.#peek() !== ":") this.#expected('":"');
    this.#at++;
    return [key, this.#value(depthLeft)];
  }

  #scalar(): Exact {
    const word = this.#bare(BARE_VALUE, "a value");
    const number = NUMBER.exec(word);
    if (number) return parseNumber(`${number[1]}${number[2]}`);
    const known = WORDS.get(word);
    return known === undefined ? word : known;
  }

  #bare(pattern: RegExp, what: string): string {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text) ?? this.#expected(what);
    this.#at = pattern.lastIndex;
    return match[0].trimEnd();
  }

  #quoted(quote: string): string {
    const start = this.#at + 1;
    let end = this.#at;
    do end = this.#text.indexOf(quote, end + 1);
    while (end !== -1 && isEscaped(this.#text, end));
    if (end === -1) this.#expected("a closing quote for the string");
    this.#at = end + 1;
    return this.#text
      .slice(start, end)
      .replace(ESCAPE, (_, code: string | undefined, letter: string) =>
        code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[letter] ?? letter),
      );
  }

  #peek(): string | undefined {
    SPACE.lastIndex = this.#at;
    SPACE.test(this.#text);
    this.#at = SPACE.lastIndex;
    return this.#text[this.#at];
  }

  #expected(what: string): never {
    throw new SyntaxError(`expected ${what} at character ${this.#at + 1}`);
  }
}

/** Whether an odd number of backslashes stands before `index`. */
export function isEscaped(text: string, index: number): boolean {
  let before = index - 1;
  while (text[before] === "\\") before--;
  return (index - before) % 2 === 0;
}
