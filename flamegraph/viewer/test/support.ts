import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";

import { dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions, Page } from "playwright-core";
import { launchChromium } from "./chromium";

/** Text that would run, or break the page, wherever it were taken for markup. */
export const MARKUP = `</script><img src=x onerror="throw 1"><!--'&amp]]>`;

// Ubuntu's Chromium is a snap, which cannot read the system's temporary folder.
export const folder = mkdtempSync(resolve("node_modules/.cache/pages-"));
const browser = await launchChromium();

export async function cleanUp(): Promise<void> {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}

export function write(name: string, content: string): void {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

/** Runs a shell script in the tests' folder, with the program under test in $WHYSLOW. */
export function shell(script: string): void {
  const env = { ...process.env, HOME: folder, XDG_CACHE_HOME: join(folder, "cache"), MARKUP };
  execFileSync("sh", ["-ec", script], { cwd: folder, env, stdio: "pipe" });
}

interface Visit extends BrowserContextOptions {
  /** Makes the file. */
  prepare?: () => void;
}

/** A test on one file, given with its "#" part. It also fails on any error in the console and on any request. */
export function visit(name: string, file: string, options: Visit, steps: (page: Page) => Promise<void>) {
  return test(name, async () => {
    options.prepare?.();
    const page = await browser.newPage(options);
    const [path, hash = ""] = file.split("#");
    const address = pathToFileURL(join(folder, path)).href;
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(address) || faults.push(`request: ${request.url()}`));
    try {
      await page.goto(`${address}#${hash}`);
      await steps(page);
    } finally {
      await page.close();
      assert.deepEqual(faults, []);
    }
  });
}

/** Waits until an element that the selector finds has this text. */
export const shows = (page: Page, selector: string, hasText: string | RegExp) =>
  page.locator(selector, { hasText }).first().waitFor();

export const painted = (page: Page, canvas = "canvas") =>
  page.locator(`${canvas}[data-painted=whole]`).first().waitFor();

const ROW = 20;

/** Clicks a flame graph in a row, at a fraction of its width. */
export async function clickFrame(page: Page, canvas: string, row: number, across: number): Promise<void> {
  await painted(page, canvas);
  const width = await page.locator(canvas).evaluate((element) => element.clientWidth);
  await page.click(canvas, { position: { x: across * width, y: (row + 0.5) * ROW } });
}

/** The colour at the top of a row, clear of its label, as "rrggbb". */
export async function colorAt(page: Page, canvas: string, row: number, across: number): Promise<string> {
  await painted(page, canvas);
  return page.locator(canvas).evaluate(
    (element: HTMLCanvasElement, [x, y]) => {
      const pixel = element.getContext("2d")?.getImageData(x * element.width, y, 1, 1).data ?? [];
      return [...pixel.slice(0, 3)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    },
    [across, row * ROW + 2],
  );
}
