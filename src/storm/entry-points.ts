/** The entry points beside `shamal` that a user's module may import. Start-up time counts, so each is loaded on use. */
export const ENTRY_POINTS: Readonly<Record<string, () => Promise<object>>> = {
  "shamal/connectors": () => import("../connectors/index.ts"),
  "shamal/drpc": () => import("../drpc/index.ts"),
  "shamal/trident": () => import("../trident/index.ts"),
  "shamal/windowing": () => import("../windowing/index.ts"),
};
