import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { hasSelectionIn } from "../core/dom.ts";

interface Props<T> {
  readonly items: readonly T[];
  readonly children: (items: readonly T[]) => ComponentChildren;
}

/** Holds a live list still while the user points at it, has the keyboard in it, or has selected some of it. */
export function Steady<T>({ items, children }: Props<T>) {
  const box = useRef<HTMLDivElement>(null);
  const shown = useRef(items);
  const isInUse = box.current?.matches(":hover, :has(:focus-visible)") || hasSelectionIn(box.current);
  const isHeld = isInUse && shown.current.length > 0;
  if (!isHeld) shown.current = items;
  return (
    <div ref={box} class="steady">
      {isHeld && <span class="badge held">Held while you read</span>}
      {children(shown.current)}
    </div>
  );
}
