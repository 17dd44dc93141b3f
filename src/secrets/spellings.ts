/** A shorter line of a value, such as a brace, would be found everywhere and gives nothing away. */
const MIN_LINE_LENGTH = 4;

/** The ways in which a value comes to be printed. A child's output is logged line by line, so each line counts. */
export function spellingsOf(value: string): string[] {
  const lines = value.split("\n").map((line) => line.trim());
  const plain = [value, value.trim(), ...lines.filter(({ length }) => length >= MIN_LINE_LENGTH)];
  const quoted = plain.flatMap((text) => [asJson(text), asAsciiJson(text), asPythonRepr(text)]);
  // Our own messages quote a child's JSON, which escapes it twice.
  return [...plain, ...quoted, ...quoted.map(asJson), ...inUrls(value)].filter((text) => text !== "");
}

function asJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function asAsciiJson(text: string): string {
  return asJson(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Python escapes an apostrophe only where both kinds of quote occur. Otherwise its spelling is JSON's. */
function asPythonRepr(text: string): string {
  return asJson(text).replaceAll('\\"', '"').replaceAll("'", "\\'");
}

function inUrls(text: string): string[] {
  const lenient = encodeURIComponent(text);
  const strict = lenient.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [lenient, strict, strict.replaceAll("%20", "+"), strict.replaceAll("%2F", "/")];
}
