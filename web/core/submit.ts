import { useState } from "preact/hooks";
import { toApiError } from "./api.ts";

/** Sends a form once at a time, and keeps the server's refusal. */
export function useSubmit(send: (form: FormData) => Promise<void>) {
  const [isBusy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  function onSubmit(event: Event & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    setRefusal(undefined);
    send(new FormData(event.currentTarget))
      .catch((error: unknown) => setRefusal(toApiError(error).message))
      .finally(() => setBusy(false));
  }
  return { onSubmit, isBusy, refusal };
}
