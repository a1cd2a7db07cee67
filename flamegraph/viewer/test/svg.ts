import assert from "node:assert/strict";
import { boxOf, clickText, press, shows, texts, withText } from "./actions";
import { FOLDED, chain, drawn } from "./graphs";
import { MARKUP, visit } from "./support";

for (const [name, option, inward] of [
  ["flame", "", "ArrowUp"],
  ["icicle", "--inverted", "ArrowDown"],
] as const) {
  const file = drawn(`${name}.svg`, () => `${FOLDED}main;render;sliver 0.5\n`, `--title "$MARKUP" ${option}`);
  visit(`the ${name} SVG zooms, searches and keeps markup as text`, file, {}, async (page) => {
    const has = async (text: string) => (await texts(page, "#frames rect")).some((title) => title.includes(text));
    assert.deepEqual(await texts(page, "#title"), [MARKUP]);
    assert.deepEqual([await has(MARKUP), await has("sliver")], [true, false]);
    await clickText(page, "#frames rect", "render");
    assert.deepEqual([await has("parse"), await has("sliver")], [false, true], "a frame that was too narrow appears");
    await (await withText(page, "#frames rect", "compare")).hover();
    await shows(page, "#details", "compare (300 samples");
    await page.click("#reset");
    await press(page, inward, inward, "ArrowRight", "Enter");
    await shows(page, "#details", "parse (500 samples");
    assert.ok((await boxOf(page, "#cursor")).width > 1170);
    await press(page, "Escape");
    page.once("dialog", (dialog) => dialog.accept("parse|scan"));
    await page.click("#search");
    await shows(page, "#matched", "600 samples, 60%");
    await shows(page, "#frames rect.faint", "compare");
  });
}

const deep = drawn("deep.svg", () => `${chain("f", 400)} 9\n${"解析".repeat(40)} 1\n`);
for (const phone of [false, true]) {
  visit(`the controls of a deep SVG stay in view on a ${phone ? "phone" : "desk"}`, deep, { phone }, async (page) => {
    await page.evaluate(() => scrollTo(0, 2000));
    await page.waitForFunction(() => {
      const { top, bottom, right, height } = document.getElementById("search")?.getBoundingClientRect() as DOMRect;
      const seen = visualViewport as VisualViewport;
      const isInView = top > seen.offsetTop && bottom < seen.offsetTop + seen.height + 1;
      return isInView && right < seen.offsetLeft + seen.width + 1 && height * seen.scale > 28;
    });
    const label = await (await withText(page, "#frames text", "解析")).evaluate((text) => text.textContent ?? "");
    assert.equal(label, `${"解析".repeat(3)}解…`, "16 columns fit the frame");
  });
}
