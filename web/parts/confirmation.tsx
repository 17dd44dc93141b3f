import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useSubmit } from "../core/submit.ts";
import { Notice } from "./notice.tsx";

interface Props {
  readonly question: string;
  readonly verb: string;
  readonly isDestructive: boolean;
  /** The dialog stays open, with the reason, if this rejects. */
  readonly confirm: (form: FormData) => Promise<void>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

export function Confirmation({ question, verb, isDestructive, confirm, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const cancel = useRef<HTMLButtonElement>(null);
  const close = () => dialog.current?.close();
  const { onSubmit, isBusy, refusal } = useSubmit((form) => confirm(form).then(close));
  useLayoutEffect(() => {
    dialog.current?.showModal();
    // A second press of Enter is not to confirm by accident.
    cancel.current?.focus();
  }, []);
  return (
    <dialog ref={dialog} class="card" aria-label={question} onClose={onClose}>
      <form class="form" onSubmit={onSubmit}>
        <h2>{question}</h2>
        {children}
        <Notice>{refusal}</Notice>
        <div class="tools">
          <button ref={cancel} type="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class={isDestructive ? "primary destructive" : "primary"} aria-busy={isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
