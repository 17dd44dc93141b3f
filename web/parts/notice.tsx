import type { ComponentChildren } from "preact";
import type { ApiError } from "../core/api.ts";
import { capitalised } from "../core/format.ts";
import type { Polled } from "../core/poll.ts";
import { Icon } from "./icon.tsx";

export function Notice({ children }: { children: string | undefined }) {
  if (children === undefined) return null;
  return (
    <p class="notice" role="alert">
      <Icon name="alert" />
      {capitalised(children)}
    </p>
  );
}

/** A server that does not answer at all has the banner instead. */
export function Refusal({ error }: { error: ApiError | undefined }) {
  return <Notice>{error?.status === undefined || error.status === 401 ? undefined : error.message}</Notice>;
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function Loaded<T>({ polled, children }: { polled: Polled<T>; children: (data: T) => ComponentChildren }) {
  const { data, error } = polled;
  return (
    <>
      <Refusal error={error} />
      {data === undefined ? !error && <Empty>Loading…</Empty> : children(data)}
    </>
  );
}
