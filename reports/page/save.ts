import type { TopLevelSpec } from 'vega-lite';
import { chartCsv } from './csv.js';
import { drawFigure, type Engines } from './view.js';

/** A figure of 600 pixels then has over 300 dots an inch in a paper. */
const PNG_SCALE = 3;

async function fileOf(format: string, spec: TopLevelSpec, remark?: string): Promise<Blob> {
  if (format === 'CSV') return new Blob([chartCsv(spec)], { type: 'text/csv' });
  const view = await drawFigure(globalThis as unknown as Engines, spec, remark);
  try {
    if (format === 'SVG') return new Blob([await view.toSVG()], { type: 'image/svg+xml' });
    const canvas = await view.toCanvas(PNG_SCALE);
    return await new Promise((done, fail) =>
      canvas.toBlob((blob) => (blob ? done(blob) : fail(new Error('The chart is too large for a PNG.')))),
    );
  } finally {
    view.finalize();
  }
}

/** Buttons that save a chart as it would stand in a paper, whatever the screen's width and colours. */
export function saveButtons(container: HTMLElement, spec: TopLevelSpec): HTMLElement {
  const { file = 'chart', remark } = container.dataset;
  const title = container.parentElement?.querySelector('h3')?.textContent ?? 'the chart';
  const buttons = ['SVG', 'PNG', 'CSV'].map((format) => {
    const button = Object.assign(document.createElement('button'), { textContent: format });
    button.setAttribute('aria-label', `Save as ${format}: ${title}`);
    button.addEventListener('click', async () => {
      const href = URL.createObjectURL(await fileOf(format, spec, remark));
      Object.assign(document.createElement('a'), { href, download: `${file}.${format.toLowerCase()}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
    return button;
  });
  const row = Object.assign(document.createElement('div'), { className: 'save' });
  row.append('Save as', ...buttons);
  return row;
}
