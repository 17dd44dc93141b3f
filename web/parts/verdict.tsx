import type { ComponentChildren } from "preact";
import type { Tone } from "./badge.tsx";
import { Icon, type IconName } from "./icon.tsx";

interface Props {
  readonly topic: string;
  readonly tone: Tone;
  readonly icon: IconName;
  readonly headline: ComponentChildren;
  readonly children: ComponentChildren;
}

/** The answer to one of the questions that bring a user here. */
export function Verdict({ topic, tone, icon, headline, children }: Props) {
  return (
    <section class="verdict" data-tone={tone} aria-label={topic}>
      <Icon name={icon} />
      <div>
        <h2>{headline}</h2>
        {children}
      </div>
    </section>
  );
}
