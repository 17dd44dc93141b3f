import type { NativeCode } from "./component.ts";

/** How to make a built-in's code again, as a jar must. */
export interface Recipe {
  readonly name: string;
  /** As they were given: with references to secrets, and without defaults. */
  readonly options: unknown;
}

export const RECIPES = new WeakMap<NativeCode, Recipe>();
