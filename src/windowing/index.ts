// The entry point `shamal/windowing`.
export { type WindowOptions, windowed } from "./windowed.ts";
