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

  constructor(problems: readonly Problem[]) {
    super(problems.map(formatProblem).join("\n"));
    this.problems = problems;
  }
}

export function formatProblem({ location, message }: Problem): string {
  if (!location) return message;
  const place = [location.file, location.line, location.column].filter((part) => part !== undefined);
  return `${place.join(":")}: ${message}`;
}
