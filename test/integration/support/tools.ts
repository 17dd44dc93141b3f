export * from "../../../scripts/tools.ts";
