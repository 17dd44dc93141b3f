import type { ComponentChildren } from "preact";

interface Props {
  readonly title: string;
  readonly note?: ComponentChildren;
  readonly tools?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Card({ title, note, tools, children }: Props) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted">{note}</span>
        {tools && <div class="tools">{tools}</div>}
      </header>
      {children}
    </section>
  );
}
