import * as vega from 'vega';
import * as vegaLite from 'vega-lite';
import { drawFigure } from '../page/view.js';
import type { Chart } from '../report.js';
import { PgfCanvas } from './pgf.js';
import { widthOf } from './terminal-text.js';

interface TextItem {
  fontSize?: number;
}

/** With no canvas Vega takes each character as 0.8 em, which leaves wide margins and cuts labels that would fit. */
function estimateWidth({ fontSize = 11 }: TextItem, text: unknown): number {
  const label = String(text ?? '');
  const narrow = label.replace(/[^ijltfr .,:;'()-]/g, '').length;
  const broad = label.replace(/[^A-Zmw%]/g, '').length;
  return fontSize * (0.56 * widthOf(label) - 0.26 * narrow + 0.18 * broad);
}

/** A figure for a paper, with text as text. */
export async function renderFigure(chart: Chart, remark?: string): Promise<{ svg: string; pgf: string }> {
  const { textMetrics } = vega as unknown as { textMetrics: { width: typeof estimateWidth } };
  const measure = textMetrics.width;
  textMetrics.width = estimateWidth;
  try {
    const view = await drawFigure({ vega, vegaLite }, chart.spec, remark);
    const svg = await view.toSVG();
    const canvas = new PgfCanvas();
    await view.toCanvas(1, { externalContext: canvas });
    view.finalize();
    const [, width, height] = /width="([\d.]+)" height="([\d.]+)"/.exec(svg) ?? [];
    return { svg: `${svg}\n`, pgf: canvas.picture(Number(width), Number(height)) };
  } finally {
    textMetrics.width = measure;
  }
}
