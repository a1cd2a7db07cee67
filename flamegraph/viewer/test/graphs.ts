import assert from "node:assert/strict";
import { MARKUP, clickFrame, colorAt, painted, shell, shows, visit, write } from "./support";

export const FOLDED = `main;parse;parse;parse;scan 500
main;render;scan 100
main;render;std::sort<Row*>;std::__introsort_loop;compare 300
main;${MARKUP} 100
`;

function drawn(name: string, folded: string) {
  return {
    prepare() {
      write(`${name}.folded`, folded);
      shell(`"$WHYSLOW" flamegraph ${name}.folded -o ${name}.html`);
    },
  };
}

export async function testGraphs(): Promise<void> {
  await visit("a zoom survives a reload, and Back undoes it", "small.html", drawn("small", FOLDED), async (page) => {
    await clickFrame(page, "#graph", 2, 0.7);
    await shows(page, ".status", "render 400 samples, 40%");
    await page.reload();
    await clickFrame(page, "#graph", 3, 0.9);
    await shows(page, ".status", "scan 100 samples, 10%");
    await page.goBack();
    await shows(page, ".status", "render 400");
    await page.goBack();
    await shows(page, ".status", "all 1,000 samples");
  });

  await visit("a search counts each stack once, and filters the table", "small.html", {}, async (page) => {
    await painted(page);
    await page.keyboard.press("/");
    await page.keyboard.type("^(parse|scan)");
    await shows(page, "#matched", "600 samples, 60%");
    assert.deepEqual(await page.locator("tbody code").allTextContents(), ["scan", "parse"]);
    await page.fill("#search", "sort<row*>");
    await shows(page, "#matched", "300 samples");
    await page.fill("#search", MARKUP);
    await shows(page, "tbody code", "script");
    await shows(page, "#matched", "100 samples");
  });

  await visit("the keyboard reaches every frame, bottom-up and folded", "small.html", {}, async (page) => {
    const after = async (keys: string[], text: string) => {
      await painted(page);
      for (const key of keys) await page.press("#graph", key);
      await shows(page, ".status", text);
    };
    await page.check("#fold-recursion");
    await after(["ArrowDown", "ArrowDown", "ArrowDown"], "scan 500");
    await page.check("#fold-libraries");
    await after(["ArrowDown", "ArrowDown", "ArrowRight", "Enter", "ArrowDown"], "std::sort<Row*> 300");
    await after(["ArrowDown"], "compare 300");
    await after(["Escape"], "all 1,000");
    await page.click("text=Bottom-up");
    await after(["ArrowDown"], "scan 600");
    await after(["ArrowDown", "ArrowRight"], "render 100");
  });

  await visit("a function has callers and callees", "small.html", {}, async (page) => {
    await page.click("tbody >> text=scan");
    await clickFrame(page, "#callers", 1, 0.95);
    await shows(page, "#function .status", "render 100");
    await page.click("tbody >> text=render");
    await clickFrame(page, "#callees", 1, 0.1);
    await shows(page, "#function .status", "std::sort<Row*> 300");
  });

  await visit("Enter steps through the matches, the costliest first", "small.html#direction=up", {}, async (page) => {
    await page.fill("#search", "scan");
    for (const [key, position, frame] of [
      ["Enter", "1 of 2", "scan 500"],
      ["Enter", "2 of 2", "scan 100"],
      ["Shift+Enter", "1 of 2", "scan 500"],
    ]) {
      await page.press("#search", key);
      await shows(page, ".matches", position);
      await shows(page, ".status", frame);
    }
    await page.check("#fold-recursion");
    await page.click("#next-match");
    await shows(page, ".status", "scan 500");
  });

  await visit("a function's stacks can be left out and brought back", "small.html", {}, async (page) => {
    await clickFrame(page, "#graph", 3, 0.85);
    await shows(page, ".status", "scan 100");
    await page.click("text=Leave out");
    await shows(page, ".status", "all 400 samples");
    await page.reload();
    await page.click(".chip");
    await shows(page, ".status", "all 1,000 samples");
  });

  const own = drawn("own", "walk 10\nwalk;walk 20\nwalk;walk;visit 70\n");
  await visit("a frame's self cost includes what is folded into it", "own.html", own, async (page) => {
    const selfIs = async (text: string) => {
      await painted(page);
      await page.hover("#graph", { position: { x: 50, y: 30 } });
      await shows(page, ".tooltip", `Self: ${text}`);
    };
    await selfIs("10 samples");
    await page.check("#fold-recursion");
    await selfIs("30 samples");
  });

  const twoColumns = drawn("diff", "grown 1000 3000\nsame 2000 2010\ngone 1000 0\n");
  await visit("the difference shows growth, noise and vanished code", "diff.html", twoColumns, async (page) => {
    const colors = await Promise.all([0.1, 0.45, 0.7, 0.95].map((across) => colorAt(page, "#graph", 1, across)));
    assert.deepEqual(colors, ["f4884a", "fbdcc6", "dedcd8", "5aa7e8"]);
    await page.click("text=Side by side");
    await clickFrame(page, "#head", 1, 0.1);
    await shows(page, ".pane:has(#base) .status", "grown 1,000");
    assert.equal(await colorAt(page, "#base", 1, 0.5), "000000", "the base is a third as wide, on the shared scale");
  });

  const many = Array.from({ length: 40_000 }, (_, at) => `main;f${at % 200};g${at} 1\n`).join("");
  const deep = `${Array.from({ length: 3000 }, (_, at) => `d${at}`).join(";")} 50000\n`;
  await visit("a large, deep profile loses nothing", "large.html", drawn("large", many + deep), async (page) => {
    await painted(page);
    await page.fill("#search", "^g39999$");
    await shows(page, "#matched", "Matched: 1 samples");
    await page.locator(".flame").evaluate((element) => {
      element.scrollIntoView();
      element.scrollTo(0, element.scrollHeight);
    });
    const box = await page.locator(".flame").boundingBox();
    assert.ok(box);
    await page.mouse.click(box.x + 20, box.y + box.height - 5);
    await shows(page, ".status", "d2999 50,000");
  });
}
