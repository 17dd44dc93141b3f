import type { ComponentSpec } from "../../topology/spec.ts";
import type { ErrorView } from "../views.ts";
import type { Survey } from "./survey.ts";

const LAST_ERROR_LENGTH = 200;

/** Oldest first. */
export function errorRows(survey: Survey, { id }: ComponentSpec) {
  const errors = survey.layout.errors.filter(({ component }) => component === id);
  return errors.reverse().map((error) => ({ error: error.message, ...errorKeys(survey, error) }));
}

export function lastErrorKeys(survey: Survey, { id }: ComponentSpec) {
  const last = survey.layout.errors.find(({ component }) => component === id);
  return { lastError: last?.message.slice(0, LAST_ERROR_LENGTH) ?? "", ...errorKeys(survey, last) };
}

function errorKeys(survey: Survey, error: ErrorView | undefined) {
  return {
    errorHost: error?.host ?? "",
    errorPort: error?.port ?? null,
    errorWorkerLogLink: survey.logLink(error ?? {}),
    errorTime: error ? Math.floor(error.timeMs / 1000) : null,
    errorLapsedSecs: error ? Math.max(0, Math.floor((Date.now() - error.timeMs) / 1000)) : null,
  };
}
