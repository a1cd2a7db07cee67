import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser, Page, Viewport } from "puppeteer-core";
import { BROWSERS, launch } from "./browsers";

/** Text that would run, or break the page, wherever it were taken for markup. */
export const MARKUP = `</script><img src=x onerror="throw 1"><!--'&amp]]>`;

// Ubuntu's browsers are snaps, which cannot read the system's temporary folder.
export const folder = mkdtempSync(resolve("node_modules/.cache/pages-"));

export function write(name: string, content: string): void {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

/** Runs a shell script in the tests' folder, with the program under test in $WHYSLOW. */
export function shell(script: string): string {
  const env = { ...process.env, HOME: folder, XDG_CACHE_HOME: join(folder, "cache"), MARKUP };
  return execFileSync("sh", ["-ec", script], { cwd: folder, env, stdio: "pipe", encoding: "utf8" });
}

export const COMMIT = "git -c user.name=test -c user.email=test@localhost commit -q";

/** A file that is made when a test first asks for its path. */
export function made(name: string, make: () => void): () => string {
  let isMade = false;
  return () => {
    if (!isMade) make();
    isMade = true;
    return join(folder, name);
  };
}

interface Options {
  /** The part of the address after "#". */
  at?: string;
  phone?: boolean;
}

interface Visit extends Options {
  name: string;
  file: () => string;
  steps: (page: Page) => Promise<void>;
}

const visits: Visit[] = [];

/** Declares a test on one file. It also fails on any error in the console and on any request. */
export function visit(name: string, file: Visit["file"], options: Options, steps: Visit["steps"]): void {
  visits.push({ name, file, steps, ...options });
}

/** Older releases of Firefox take the size, and then refuse the screen's orientation. */
export const resize = (page: Page, viewport: Viewport) =>
  page.setViewport(viewport).catch((error) => {
    if (!String(error).includes("unknown command emulation.setScreenOrientationOverride")) throw error;
  });

async function carryOut(browser: Browser, { file, at = "", phone, steps }: Visit): Promise<void> {
  const address = pathToFileURL(file()).href;
  const page = await browser.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith(address) && !request.url().startsWith("data:")) faults.push(request.url());
  });
  try {
    if (phone) await resize(page, { width: 390, height: 720, hasTouch: true, isMobile: true });
    await page.goto(`${address}#${at}`);
    await steps(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

export async function runVisits(pattern: RegExp): Promise<void> {
  try {
    for (const name of BROWSERS) {
      const wanted = visits.filter((each) => pattern.test(`${name}: ${each.name}`));
      if (wanted.length === 0) continue;
      const browser = await launch(name, mkdtempSync(join(folder, name)));
      for (const each of wanted) await test(`${name}: ${each.name}`, () => carryOut(browser, each));
      await browser.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
