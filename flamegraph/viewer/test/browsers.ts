import puppeteer, { type Browser } from "puppeteer-core";

export const BROWSERS = ["chromium", "firefox"] as const;
export type BrowserName = (typeof BROWSERS)[number];

const CHROMIUM_OPTIONS = ["--disable-gpu", "--disable-quic", "--disable-component-update"];

/** Firefox is driven through WebDriver BiDi, so the distribution's own build will do. */
export function launch(name: BrowserName, folder?: string): Promise<Browser> {
  const variable = name.toUpperCase();
  const executablePath = process.env[variable];
  if (!executablePath) throw new Error(`there is no ${name} on PATH: install it, or set ${variable} to its path`);
  const shared = {
    executablePath,
    defaultViewport: { width: 1280, height: 800 },
    timeout: 120_000,
    ...(folder && { userDataDir: folder }),
  };
  if (name === "firefox") return puppeteer.launch({ ...shared, browser: "firefox" });
  // Chromium's sandbox refuses to start as root.
  return puppeteer.launch({
    ...shared,
    args: [...CHROMIUM_OPTIONS, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  });
}
