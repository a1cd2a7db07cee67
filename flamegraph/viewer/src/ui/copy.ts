import { html } from "../shared/dom";

/** Copies the text of `source`. Where the browser refuses, it shows and selects the text instead. */
export function copyButton(label: string, source: HTMLElement): HTMLElement {
  const button = html("button", { class: "link copy" }, label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      source.hidden = false;
      getSelection()?.selectAllChildren(source);
      button.textContent = "Press Ctrl-C";
    }
  };
  return button;
}
