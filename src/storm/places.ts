import type { SpecPath } from "../topology/blueprint.ts";
import type { Location } from "../topology/problem.ts";
import type { Placed } from "./yaml/reader.ts";

/** Where the parts of a spec, or of a piece of one, were written. */
export class Places {
  readonly #locations = new Map<string, Location>();

  /** Notes the place of a value on its way into the spec. */
  take<T>(path: SpecPath, { value, location }: Placed<T>): T {
    this.note(path, { location });
    return value;
  }

  takeList<T>(path: SpecPath, list: Placed<readonly Placed<T>[]>): T[] {
    return this.take(path, list).map((item, index) => this.take([...path, index], item));
  }

  note(path: SpecPath, { location }: { readonly location: Location }): void {
    this.#locations.set(JSON.stringify(path), location);
  }

  /** The place of `path`, or else of the nearest part around it. */
  find(path: SpecPath): Location | undefined {
    return this.#locations.get(JSON.stringify(path)) ?? (path.length > 0 ? this.find(path.slice(0, -1)) : undefined);
  }
}
