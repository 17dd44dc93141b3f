import { z } from "zod";
import type { AnyTuple } from "../../topology/component.ts";
import { exactField, jsonObjectOf, payloadOf, textOf } from "./encode.ts";

const PART = /(\{\{|\}\}|\{[^{}]+\})/;

/** Text in which `{word}` stands for that field of a tuple, and `{{` and `}}` for braces. */
export const templateOption = z
  .string()
  .min(1)
  .refine((text) => text.split(PART).every((part, index) => index % 2 === 1 || !/[{}]/.test(part)), {
    error: 'text in which each field is in braces, as in "count:{word}", and any other brace is doubled',
  });

/** What a field holds is never read as a template in its turn. */
export function compileTemplate(template: string): (tuple: AnyTuple) => string {
  return compileQuoted(template, (text) => text);
}

/** `quote` keeps what a field holds a value in the text around it. */
export function compileQuoted(template: string, quote: (text: string) => string): (tuple: AnyTuple) => string {
  const parts = template.split(PART).map((part, index): ((tuple: AnyTuple) => string) => {
    if (index % 2 === 0) return () => part;
    if (part === "{{" || part === "}}") return () => part.slice(1);
    const field = part.slice(1, -1);
    return (tuple) => quote(textOf(exactField(tuple, field)));
  });
  return (tuple) => parts.reduce((text, part) => text + part(tuple), "");
}

export const valueOption = z
  .string()
  .min(1)
  .optional()
  .describe(
    "The field to store: text and bytes as they are, anything else as JSON. Unset: the tuple as a JSON object.",
  );

export function storedValueOf(tuple: AnyTuple, field: string | undefined): ReturnType<typeof payloadOf> {
  return field === undefined ? jsonObjectOf(tuple) : payloadOf(exactField(tuple, field));
}
