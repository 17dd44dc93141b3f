// The format of conformance/, which docs/conformance.md specifies. Frames and values are JSON texts, to stay exact.

export type Role = "bolt" | "spout";
/** The argument that tells the command what to be. */
export type Component = Role | "idle-spout";

type OneOrMore = string | readonly string[];

/** A list of JSON texts, or a count that stands for the numbers from 1. */
export type Repetition = number | readonly string[];

export interface Step {
  readonly for?: Repetition;
  readonly tuple?: OneOrMore;
  readonly heartbeat?: true;
  readonly command?: string;
  readonly id?: string;
  readonly send?: OneOrMore;
  readonly trickle?: true;
  readonly close?: true;
  readonly several?: { readonly like: string; readonly atMost: number };
  readonly expect?: OneOrMore;
  readonly either?: readonly string[];
  readonly heard?: string;
  readonly pidFile?: true;
}

export interface Scenario {
  readonly id: string;
  readonly rule: string;
  readonly cause: string;
  readonly optional?: true;
  readonly component: Component;
  readonly dialect?: "plain" | "batched" | "both";
  readonly needs: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly handshake?: string;
  readonly script?: readonly (string | { readonly order: string; readonly for: Repetition })[];
  readonly routes?: Readonly<Record<string, readonly number[] | null>>;
  readonly ignore?: readonly string[];
  readonly steps: readonly Step[];
}

export interface Suite {
  /** The usual handshake of each role, and the `shamal` key that offers the batched dialect. */
  readonly handshakes: Readonly<Record<Role | "offer", string>>;
  /** Each comes after those that it needs. */
  readonly scenarios: readonly Scenario[];
}

export function roleOf({ component }: Scenario): Role {
  return component === "bolt" ? "bolt" : "spout";
}

export function listOf(texts: OneOrMore | undefined): readonly string[] {
  return typeof texts === "string" ? [texts] : (texts ?? []);
}

export function itemsOf(repetition: Repetition = 1): readonly string[] {
  return typeof repetition === "number" ? Array.from({ length: repetition }, (_, at) => String(at + 1)) : repetition;
}
