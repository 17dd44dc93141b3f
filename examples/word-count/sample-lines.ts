const COMMON = `the of and to a in that it was he she for on with as at by from they but not had this were all one
  there when we you been would their so out up what into over then some time could little upon before after`;
const STEMS = `wind sand light water hand mark land call turn work sail storm cloud shadow dream wander gather hunt
  watch answer paint play trust fear doubt load pack camp march guard burn drift scatter whisper thunder
  harbor anchor spring flood frost plant root bloom sound talk walk climb reach hold break`;
const PREFIXES = ["", "re", "un", "over", "under", "out", "mis", "fore"];
const SUFFIXES = ["", "s", "ed", "ing", "er", "ers", "less", "ful", "able", "ward"];

/** In order of frequency. */
const VOCABULARY = [
  ...COMMON.split(/\s+/),
  ...PREFIXES.flatMap((prefix) =>
    SUFFIXES.flatMap((suffix) => STEMS.split(/\s+/).map((stem) => prefix + stem + suffix)),
  ),
];

/** About 4 MB of English-looking sentences, the same every time. */
export function* sampleLines(count = 50_000): Generator<string> {
  const random = seededRandom(2011);
  // A rank that is uniform in its logarithm follows Zipf's law, as words do.
  const word = () => VOCABULARY[Math.floor(VOCABULARY.length ** random()) - 1];
  for (let line = 0; line < count; line++) {
    const clause = () => Array.from({ length: 3 + Math.floor(8 * random()) }, word).join(" ");
    const sentence = `${clause()}, ${clause()}.`;
    yield sentence.charAt(0).toUpperCase() + sentence.slice(1);
  }
}

/** Park and Miller's minimal standard generator. */
function seededRandom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}
