// What the bundler makes of these files.
declare module "*.css";

declare module "*.woff2" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
