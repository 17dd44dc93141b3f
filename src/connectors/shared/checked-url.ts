import { z } from "zod";
import { isMeantAsReference } from "../../topology/secret-reference.ts";

/** A URL as a message may show it. Some clients take a password in the query. */
export function withoutCredentials(url: string): string {
  // Such a password may hold an `@`, and one before the host may hold a `?`.
  if (/[?,;#].*=.*@/s.test(url)) return url.replace(/^([\w:+]+:\/\/)?.*/s, "$1***");
  return url.replace(/^([\w:+]+:\/\/)?.*@/s, "$1***@").replace(/([?,;#]).*/s, "$1***");
}

/** `faultOf` completes "It must be ...", or gives undefined for a URL that will do. */
export function checkedUrl(faultOf: (url: string) => string | undefined) {
  return z.string().superRefine((text, context) => {
    const message = isMeantAsReference(text) ? undefined : faultOf(text);
    if (message) context.addIssue({ code: "custom", input: withoutCredentials(text), message });
  });
}
