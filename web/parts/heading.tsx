import type { ComponentChildren } from "preact";

interface Props {
  readonly title: string;
  /** For a heading within a topology, whose name has the first level. */
  readonly isMinor?: boolean;
  readonly badges?: ComponentChildren;
  readonly facts?: readonly ComponentChildren[];
  /** Its controls. */
  readonly children?: ComponentChildren;
}

export function Heading({ title, isMinor, badges, facts = [], children }: Props) {
  const Title = isMinor ? "h2" : "h1";
  return (
    <div class="heading">
      <div>
        <div class="title">
          <Title>{title}</Title>
          {badges}
        </div>
        <ul class="facts">{facts.map((fact, place) => fact && <li key={place}>{fact}</li>)}</ul>
      </div>
      <div class="tools">{children}</div>
    </div>
  );
}
