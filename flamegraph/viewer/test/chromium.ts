import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launchChromium(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("there is no Chromium on PATH: install it, or set CHROMIUM to its path");
  const args = ["--headless=new", "--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args, ignoreDefaultArgs: ["--headless", "--headless=old"] });
}
