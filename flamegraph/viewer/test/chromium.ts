import { type Browser, chromium } from "playwright-core";

export function launchChromium(): Promise<Browser> {
  const executablePath = process.env.CHROMIUM;
  if (!executablePath) throw new Error("there is no Chromium on PATH: install it, or set CHROMIUM to its path");
  const args = ["--headless=new", "--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args, ignoreDefaultArgs: ["--headless", "--headless=old"] });
}
