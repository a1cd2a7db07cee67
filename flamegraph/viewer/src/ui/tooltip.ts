import { type Child, fill, html } from "../shared/dom";

const tooltip = html("div", { class: "tooltip", role: "tooltip" });

export function showTooltip({ clientX, clientY }: MouseEvent, content: Child): void {
  fill(tooltip, content);
  document.body.append(tooltip);
  const { offsetWidth, offsetHeight } = tooltip;
  const below = clientY + offsetHeight + 24 < innerHeight;
  const x = Math.max(4, Math.min(clientX + 12, document.documentElement.clientWidth - offsetWidth - 4));
  tooltip.style.translate = `${x}px ${below ? clientY + 18 : clientY - offsetHeight - 10}px`;
}

export const hideTooltip = () => tooltip.remove();
