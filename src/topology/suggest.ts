import { distance } from "fastest-levenshtein";

const MAX_LISTED = 20;

/** The known name that `written` is most likely a misspelling of, if any is close. */
export function nearest(
  written: string,
  known: Iterable<string>,
  maxEdits = allowedEdits(written),
): string | undefined {
  let best: string | undefined;
  let fewest = maxEdits + 1;
  for (const name of known) {
    const edits = editsBetween(written.toLowerCase(), name.toLowerCase());
    if (edits < fewest) [best, fewest] = [name, edits];
  }
  return best;
}

/** The end of a message about an unknown name: the likely one, or else those that exist. */
export function suggest(written: unknown, known: readonly string[]): string {
  const likely = typeof written === "string" ? nearest(written, known) : undefined;
  if (likely !== undefined) return `Did you mean "${likely}"?`;
  if (known.length === 0) return "There are none.";
  const listed = known.slice(0, MAX_LISTED).map((name) => `"${name}"`);
  return `There are: ${listed.join(", ")}${known.length > MAX_LISTED ? ` and ${known.length - MAX_LISTED} more` : ""}.`;
}

/** Two swapped letters are one slip of the fingers, though Levenshtein counts two edits. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join("") === [...b].sort().join("") ? 1 : edits;
}

function allowedEdits(written: string): number {
  return written.length <= 3 ? 1 : Math.max(2, Math.floor(written.length / 4));
}
