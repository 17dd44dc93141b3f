import { execFileSync } from "node:child_process";

const WRITE = `
import json, sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as jar:
    for name, content in json.load(sys.stdin):
        info = zipfile.ZipInfo(name)
        if isinstance(content, dict):
            info.external_attr, content = 0o120777 << 16, content["link"]
        jar.writestr(info, content)`;

const READ = `
import json, sys, zipfile
jar = zipfile.ZipFile(sys.argv[1])
assert jar.testzip() is None
json.dump({name: jar.read(name).decode(errors="replace") for name in jar.namelist()}, sys.stdout)`;

/** Python's zipfile makes it, with no mode bits and no check of names. A content of `{ link }` is a symbolic link. */
export function zip(path, entries) {
  execFileSync("python3", ["-W", "ignore", "-c", WRITE, path], { input: JSON.stringify(Object.entries(entries)) });
  return path;
}

export function unzipped(path) {
  return JSON.parse(execFileSync("python3", ["-c", READ, path], { encoding: "utf8", maxBuffer: 2 ** 26 }));
}
