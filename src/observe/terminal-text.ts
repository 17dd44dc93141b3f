// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape that starts a colour code
const COLOUR_CODE = /\x1b\[[\d;]*m/g;

/** Control characters but tab, line separators, and the marks that reorder text on a screen. */
const UNSAFE = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would obey instead of showing. Inside a JSON string, the result is still JSON. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The lines of someone else's text, safe to print. Colours are dropped, since spelt out they bury the words. */
export function printableLines(text: string): string[] {
  return text.replace(COLOUR_CODE, "").trimEnd().split(/\r?\n/).map(escapeControls);
}
