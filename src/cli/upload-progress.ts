import type { Output } from "./output.ts";

/** Shows an upload's progress on a terminal, until all is sent. */
export function uploadProgress(output: Output): (sentBytes: number, totalBytes: number) => void {
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);
  return (sent, total) =>
    output.showProgress(sent < total ? [`uploading: ${megabytes(sent)} of ${megabytes(total)} MB`] : []);
}
