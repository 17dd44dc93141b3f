import inter from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2";

/** The font is inside the script. As a file it would arrive after the first paint, and shift every line. */
export function addFont(): void {
  document.fonts.add(new FontFace("Inter", inter, { weight: "100 900" }));
}
