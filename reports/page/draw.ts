import type { View } from 'vega';
import { saveButtons } from './save.js';
import { SCREEN } from './theme.js';
import { drawView, type Engines } from './view.js';

// One chart is drawn at a time, with a pause between, so that the page is read and scrolled meanwhile.
let drawing = Promise.resolve();

for (const container of document.querySelectorAll<HTMLElement>('.chart')) {
  const source = container.querySelector('script')?.textContent ?? '{}';
  container.parentElement?.append(saveButtons(container, JSON.parse(source)));
  let view: View | undefined;
  let drawnWidth = 0;
  const redraw = async (): Promise<void> => {
    const width = container.clientWidth;
    // A chart in a closed fold has no width, and waits until it is opened.
    if (width === 0 || Math.abs(width - drawnWidth) < 20) return;
    drawnWidth = width;
    await new Promise((resume) => setTimeout(resume));
    view?.finalize();
    view = await drawView(globalThis as unknown as Engines, JSON.parse(source), { width, palette: SCREEN, container });
    container.setAttribute('role', 'img');
    container.querySelector('svg')?.setAttribute('aria-hidden', 'true');
    container.dataset.drawn = String(width);
  };
  new ResizeObserver(() => {
    drawing = drawing.then(redraw).catch(reportError);
  }).observe(container);
}
