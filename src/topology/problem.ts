export interface Location {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
}

/** One mistake in a topology. The message says what is wrong, shows the value and gives the fix. */
export interface Problem {
  readonly message: string;
  readonly location?: Location | undefined;
}

/** A topology that cannot run, with everything that is wrong with it. */
export class InvalidTopologyError extends Error {
  override name = "InvalidTopologyError";
  readonly problems: readonly Problem[];
  /** Harmless alone, but one may be the cause of a problem, as an unresolved placeholder often is. */
  readonly warnings: readonly Problem[];

  constructor(problems: readonly Problem[], warnings: readonly Problem[] = []) {
    super([...problems.map(formatProblem), ...warnings.map((each) => `warning: ${formatProblem(each)}`)].join("\n"));
    this.problems = problems;
    this.warnings = warnings;
  }
}

export function refuse(message: string, location: Location | undefined): never {
  throw new InvalidTopologyError([{ message, location }]);
}

export function formatProblem({ location, message }: Problem): string {
  return location ? `${formatLocation(location)}: ${message}` : message;
}

export function formatLocation({ file, line, column }: Location): string {
  return [file, line, column].filter((part) => part !== undefined).join(":");
}

/** By file and from top to bottom, without the repeats that a YAML alias or a reused definition gives. */
export function inReadingOrder(problems: readonly Problem[]): Problem[] {
  const files = [...new Set(problems.map(({ location }) => location?.file))];
  const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
  return [...distinct.values()].sort(
    ({ location: a }, { location: b }) =>
      files.indexOf(a?.file) - files.indexOf(b?.file) ||
      (a?.line ?? 0) - (b?.line ?? 0) ||
      (a?.column ?? 0) - (b?.column ?? 0),
  );
}
