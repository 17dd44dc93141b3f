import { distance } from "fastest-levenshtein";

/** The known name that `written` is most likely a misspelling of, if any is close. */
export function nearest(
  written: string,
  known: Iterable<string>,
  maxEdits = allowedEdits(written),
): string | undefined {
  let best: string | undefined;
  let fewest = maxEdits + 1;
  for (const name of known) {
    const edits = distance(written.toLowerCase(), name.toLowerCase());
    if (edits < fewest) [best, fewest] = [name, edits];
  }
  return best;
}

/** The end of a message about an unknown name: the likely one, or else those that exist. */
export function suggest(written: string, known: readonly string[]): string {
  const likely = nearest(written, known);
  if (likely !== undefined) return `Did you mean "${likely}"?`;
  return known.length === 0 ? "There are none." : `There are: ${known.map((name) => `"${name}"`).join(", ")}.`;
}

function allowedEdits(written: string): number {
  return written.length <= 3 ? 1 : Math.max(2, Math.floor(written.length / 4));
}
